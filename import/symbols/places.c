/* Most frames have an offset. Those of perf's text have an address, which is one in the process or
 * one in the file, depending on perf's release and on whether there is a call chain.
 *
 * Either differs from the address that was linked by whole pages. So where perf gives the function
 * and how far into it the frame lies, that function is the symbol of the same name that begins at
 * the same place in a page. If there is none, this is another build.
 *
 * Where perf does not, the address is read in each way that it could be meant. */
#include "import/symbols/places.h"

#include "core/base/arith.h"

#define PAGE_BYTES 4096

struct place_search {
    struct frame_places *places;
    struct frame_namer *namer;
    const struct build *build;
};

static void add_place(struct place_search *search, struct stored_frame *frame, uint64_t offset)
{
    ARRAY_PUSH(search->places, (struct frame_place){offset - (frame->pc_kind == PC_RETURN), frame});
}

static bool is_alias_of(const struct place_search *search, const struct stored_frame *frame,
                        size_t position)
{
    return build_has_alias(search->build, position,
                           frame_namer_text(search->namer, frame->call.symbol));
}

/* perf makes up names for the stubs that call other libraries, and a vague frame may have
 * the name that only the DWARF gives it. */
static void note_misplaced(struct place_search *search, const struct stored_frame *frame)
{
    if (!search->places->is_proven && frame->pc_kind != PC_VAGUE &&
        !search->build->table_file->object.has_only_exports &&
        !text_ends_with(frame_namer_text(search->namer, frame->call.raw_symbol), "@plt"))
        search->places->misplaced = frame->call.symbol;
}

static bool goes_on(const struct place_search *search)
{
    const struct progress progress = frame_namer_progress(search->namer);
    return !search->places->misplaced &&
           progress_report(&progress, "Naming frames", FRACTION_UNKNOWN);
}

/* ---- By the function ---- */

struct function_sighting {
    struct stored_frame *frame;
    const struct table_symbol *symbol; /* NULL until it is known */
    bool is_ambiguous;
};

static int compare_sightings(const void *left, const void *right)
{
    const struct stored_frame *a = ((const struct function_sighting *)left)->frame;
    const struct stored_frame *b = ((const struct function_sighting *)right)->frame;
    return a->function_address != b->function_address
               ? COMPARE(a->function_address, b->function_address)
               : COMPARE(a->call.symbol, b->call.symbol);
}

/* Neighbouring addresses are nearly always of one mapping, and so are shifted alike. */
static void try_shift_of(const struct place_search *search,
                         const struct function_sighting *neighbour,
                         struct function_sighting *sighting)
{
    if (!neighbour || sighting->symbol)
        return;
    const struct symbol_table *table = &search->build->table;
    const uint64_t offset = sighting->frame->function_address -
                            (neighbour->frame->function_address - neighbour->symbol->offset);
    const size_t count = symbol_table_count_to(table, offset);
    if (count && table->symbols.items[count - 1].offset == offset &&
        is_alias_of(search, sighting->frame, count - 1))
        sighting->symbol = &table->symbols.items[count - 1];
}

/* The instances of a template share a name, and two of them may share a place in a page. */
static void search_table(const struct place_search *search, struct function_sighting *sighting)
{
    const struct symbol_table *table = &search->build->table;
    const uint64_t start =
        sighting->frame->function_address - search->build->table_file->object.load_address;
    for (size_t i = 0; i < table->symbols.count && !sighting->is_ambiguous; i++) {
        const struct table_symbol *symbol = &table->symbols.items[i];
        const bool is_last_alias =
            i + 1 == table->symbols.count || symbol[1].offset != symbol->offset;
        if ((start - symbol->offset) % PAGE_BYTES == 0 && is_last_alias &&
            is_alias_of(search, sighting->frame, i)) {
            sighting->is_ambiguous = sighting->symbol != NULL;
            sighting->symbol = sighting->is_ambiguous ? NULL : symbol;
        }
    }
}

static void place_in_symbol(struct place_search *search, const struct function_sighting *sighting)
{
    struct stored_frame *frame = sighting->frame;
    const struct table_symbol *symbol = sighting->symbol;
    const uint64_t distance = frame->address - frame->function_address;
    if (distance < symbol->end - symbol->offset)
        add_place(search, frame, symbol->offset + distance);
    else if (symbol->has_size)
        note_misplaced(search, frame);
}

static void place_by_function(struct place_search *search, const struct stored_frames *frames)
{
    ARRAY(struct function_sighting) sightings = {0};
    ARRAY_EACH (struct stored_frame, frame, frames)
        if (!frame->has_offset && frame->function_address && frame->call.symbol)
            ARRAY_PUSH(&sightings, (struct function_sighting){frame});
    ARRAY_SORT(&sightings, compare_sightings);

    const struct function_sighting *neighbour = NULL;
    for (size_t i = 0; i < sightings.count && goes_on(search); i++) {
        struct function_sighting *sighting = &sightings.items[i];
        if (i && compare_sightings(sighting - 1, sighting) == 0) {
            sighting->symbol = sighting[-1].symbol;
            sighting->is_ambiguous = sighting[-1].is_ambiguous;
            continue;
        }
        try_shift_of(search, neighbour, sighting);
        if (!sighting->symbol)
            search_table(search, sighting);
        if (sighting->symbol)
            neighbour = sighting;
        else if (!sighting->is_ambiguous)
            note_misplaced(search, sighting->frame);
    }
    for (size_t i = sightings.count; i-- > 0 && goes_on(search);) {
        struct function_sighting *sighting = &sightings.items[i];
        if (sighting->is_ambiguous)
            try_shift_of(search, neighbour, sighting);
        if (sighting->symbol)
            place_in_symbol(search, neighbour = sighting);
    }
    ARRAY_CLEAR(&sightings);
}

/* ---- By the address ---- */

enum address_reading {
    READING_STATED,  /* the recording gave an offset in the file */
    READING_IN_FILE, /* the address is that offset */
    READING_LINKED,  /* the address is the one that was linked */
    READING_COUNT,
};

/* It takes the program itself to tell, since a separate debug file has none of the code. */
static uint64_t offset_of_file_offset(const struct build *build, uint64_t file_offset)
{
    for (size_t i = 0; i < build->count; i++)
        ARRAY_EACH (const struct object_section, section, &build->files[i].object.sections)
            if (section->file_offset && file_offset - section->file_offset < section->size_bytes)
                return section->offset + file_offset - section->file_offset;
    return 0;
}

/* The offset, or 0 if it is not in code, or not in the function that the frame names. */
static uint64_t read_address(const struct place_search *search, const struct stored_frame *frame,
                             enum address_reading reading)
{
    const struct build *build = search->build;
    const struct object *object = &build->files->object;
    uint64_t offset = frame->address - object->load_address;
    if (reading != READING_LINKED)
        offset = offset_of_file_offset(build, reading == READING_STATED ? frame->file_offset
                                                                        : frame->address);
    else if (!object->is_fixed || !object_has_code_at(object, offset))
        offset = 0;
    const size_t count = symbol_table_count_to(&build->table, offset);
    return !frame->call.symbol || (count && is_alias_of(search, frame, count - 1)) ? offset : 0;
}

struct frame_readings {
    struct stored_frame *frame;
    uint64_t offsets[READING_COUNT];
};

/* The one offset that the readings of a set give, or 0. */
static uint64_t agreed_offset(const struct frame_readings *readings, unsigned set)
{
    uint64_t agreed = 0;
    for (size_t i = 0; i < READING_COUNT; i++) {
        const uint64_t offset = set & 1U << i ? readings->offsets[i] : 0;
        if (offset && agreed && offset != agreed)
            return 0;
        agreed = offset ? offset : agreed;
    }
    return agreed;
}

static void place_by_address(struct place_search *search, const struct stored_frames *frames)
{
    const unsigned all_readings = (1U << READING_COUNT) - 1;
    unsigned fit_every_frame = all_readings;
    ARRAY(struct frame_readings) list = {0};
    ARRAY_EACH (struct stored_frame, frame, frames) {
        if (frame->has_offset || frame->function_address || !frame->address || !goes_on(search))
            continue;
        struct frame_readings readings = {frame};
        unsigned fitting = 0;
        for (enum address_reading reading = 0; reading < READING_COUNT; reading++) {
            readings.offsets[reading] = read_address(search, frame, reading);
            fitting |= readings.offsets[reading] ? 1U << reading : 0;
        }
        if (fitting) {
            fit_every_frame &= fitting;
            ARRAY_PUSH(&list, readings);
        } else if (frame->call.symbol &&
                   (offset_of_file_offset(search->build, frame->file_offset) ||
                    offset_of_file_offset(search->build, frame->address))) {
            note_misplaced(search, frame);
        }
    }
    ARRAY_EACH (const struct frame_readings, readings, &list) {
        const uint64_t offset =
            agreed_offset(readings, fit_every_frame ? fit_every_frame : all_readings);
        if (offset)
            add_place(search, readings->frame, offset);
    }
    ARRAY_CLEAR(&list);
}

static int compare_places(const void *left, const void *right)
{
    const struct frame_place *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset)
                                  : COMPARE(a->frame->id, b->frame->id);
}

void places_find(struct frame_places *places, struct frame_namer *namer,
                 const struct stored_image *image, const struct build *build)
{
    struct place_search search = {places, namer, build};
    places->is_proven = image->has_uuid;
    ARRAY_EACH (struct stored_frame, frame, &image->frames)
        if (frame->has_offset && image->has_uuid)
            add_place(&search, frame, frame->image_offset);
    if (build->files->object.format == OBJECT_ELF) {
        place_by_function(&search, &image->frames);
        place_by_address(&search, &image->frames);
    }
    ARRAY_SORT(places, compare_places);
}
