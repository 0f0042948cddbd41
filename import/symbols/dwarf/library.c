#include "import/symbols/dwarf/library.h"

#include "core/base/arith.h"
#include "core/write/writer.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Names may overlap in the file, so that a small one could hold gigabytes of them. */
#define SPARE_TEXT_BYTES (UINT64_C(16) << 20)

#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Obj_Access_Interface_a access_interface;
typedef Dwarf_Obj_Access_Methods_a access_methods;
typedef Dwarf_Obj_Access_Section_a access_section;
typedef Dwarf_Unsigned section_number;
typedef Dwarf_Small byte_order;
#define LITTLE_ENDIAN_ORDER DW_END_little
#define METHOD(name) .om_##name
#define SECTION_FIELD(name) .as_##name
#define FINISH(file) dwarf_object_finish((file)->library)
#else
typedef Dwarf_Obj_Access_Interface access_interface;
typedef Dwarf_Obj_Access_Methods access_methods;
typedef Dwarf_Obj_Access_Section access_section;
typedef Dwarf_Half section_number;
typedef Dwarf_Endianness byte_order;
#define LITTLE_ENDIAN_ORDER DW_OBJECT_LSB
#define METHOD(name) .name
#define SECTION_FIELD(name) .name
#define FINISH(file) dwarf_object_finish((file)->library, &(file)->failure)
#endif

struct debug_storage {
    access_interface interface;
    struct buffer inflated[DEBUG_SECTION_COUNT];
    void *mapping;
    size_t mapping_bytes;
};

/* ---- What the library asks ---- */

/* Sections count from 1, as in ELF. The library is shown no lists of ranges; see ranges.c. */
static int get_section_info(void *context, section_number number, access_section *section,
                            int *error)
{
    const struct debug_file *file = context;
    const bool is_shown = number && number - 1 != DEBUG_RANGES && number - 1 != DEBUG_RNGLISTS;
    const size_t size_bytes = is_shown ? file->sections[number - 1].length : 0;
    *section =
        (access_section){SECTION_FIELD(name) = size_bytes ? debug_section_names[number - 1] : "",
                         SECTION_FIELD(size) = size_bytes};
    *error = 0;
    return DW_DLV_OK;
}

static int load_section(void *context, section_number number, Dwarf_Small **data, int *error)
{
    const struct debug_file *file = context;
    *data = number ? (Dwarf_Small *)file->sections[number - 1].data : NULL;
    *error = 0;
    return *data ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}

static byte_order get_byte_order(void *context)
{
    (void)context;
    return LITTLE_ENDIAN_ORDER;
}

static Dwarf_Small get_word_size(void *context)
{
    return ((const struct debug_file *)context)->object->is_64_bit ? 8 : 4;
}

static Dwarf_Unsigned get_section_count(void *context)
{
    (void)context;
    return DEBUG_SECTION_COUNT + 1;
}

#ifdef DW_LIBDWARF_VERSION_MAJOR
static Dwarf_Unsigned get_filesize(void *context)
{
    return ((const struct debug_file *)context)->size_bytes;
}
#endif

static const access_methods methods = {
    METHOD(get_section_info) = get_section_info, METHOD(load_section) = load_section,
    METHOD(get_byte_order) = get_byte_order,     METHOD(get_length_size) = get_word_size,
    METHOD(get_pointer_size) = get_word_size,    METHOD(get_section_count) = get_section_count,
#ifdef DW_LIBDWARF_VERSION_MAJOR
    METHOD(get_filesize) = get_filesize,
#endif
};

/* ---- Opening ---- */

static bool inflate_section(struct debug_file *file, int descriptor, enum debug_section_id id)
{
    struct buffer *inflated = &file->storage->inflated[id];
    struct source *source =
        source_decompress(extent_source(descriptor, file->object->dwarf[id].extent));
    const bool is_read =
        (source->inner || FAIL(&file->error, "it is compressed in a way that is not known")) &&
        source_read_all(source, inflated, MAX_WHOLE_FILE_BYTES, &file->error);
    source_close(source);
    file->sections[id] = buffer_text(inflated);
    return is_read;
}

static bool find_section(struct debug_file *file, int descriptor, enum debug_section_id id)
{
    const struct debug_storage *storage = file->storage;
    const struct debug_section *section = &file->object->dwarf[id];
    if (section->is_compressed && !section->is_cut)
        return inflate_section(file, descriptor, id);
    struct extent extent;
    if (section->is_cut ||
        !extent_locate((struct extent){0, storage->mapping_bytes}, section->extent, &extent))
        return FAIL(&file->error, "it lies past the end of the file");
    file->sections[id] =
        (struct text){(const char *)storage->mapping + extent.offset, (size_t)extent.size_bytes};
    return true;
}

static bool find_sections(struct debug_file *file, int descriptor, struct extent whole)
{
    void *mapping = mmap(NULL, (size_t)whole.size_bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return FAIL(&file->error, "%s", strerror(errno));
    file->storage->mapping = mapping;
    file->storage->mapping_bytes = (size_t)whole.size_bytes;
    for (enum debug_section_id id = 0; id < DEBUG_SECTION_COUNT; id++) {
        if (!find_section(file, descriptor, id)) {
            error_prefix(&file->error, debug_section_names[id]);
            return false;
        }
        file->size_bytes += file->sections[id].length;
    }
    return true;
}

bool debug_file_open(struct debug_file *file, const char *path, const struct object *object)
{
    *file = (struct debug_file){.object = object, .storage = xcalloc(1, sizeof *file->storage)};
    struct extent whole;
    const int descriptor = extent_open(path, &whole, &file->error);
    const bool has_sections = find_sections(file, descriptor, whole);
    if (descriptor >= 0)
        close(descriptor);
    if (!has_sections)
        return false;

    /* The library would keep a tree of all that it hands out, in case some is never given back. */
    dwarf_set_de_alloc_flag(0);
    file->storage->interface = (access_interface){file, &methods};
    return debug_found(file,
                       dwarf_object_init_b(&file->storage->interface, NULL, NULL,
                                           DW_GROUPNUMBER_ANY, &file->library, &file->failure)) ||
           FAIL(&file->error, "it is empty");
}

void debug_file_close(struct debug_file *file)
{
    if (file->library)
        FINISH(file);
    if (file->storage->mapping)
        munmap(file->storage->mapping, file->storage->mapping_bytes);
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        buffer_clear(&file->storage->inflated[i]);
    free(file->storage);
    interner_clear(&file->texts);
}

bool debug_found(struct debug_file *file, int result)
{
    if (result == DW_DLV_ERROR)
        error_set(&file->error, "it is damaged (%s)",
                  file->failure ? dwarf_errmsg(file->failure) : "libdwarf gives no reason");
    if (file->failure)
        dwarf_dealloc_error(file->library, file->failure);
    file->failure = NULL;
    return result == DW_DLV_OK;
}

struct bytes debug_take_unit(struct bytes in, bool *is_64_bit)
{
    const uint32_t length = bytes_le32(&in);
    *is_64_bit = length == UINT32_MAX;
    return bytes_of(bytes_take(&in, *is_64_bit ? bytes_le64(&in) : length));
}

uint32_t debug_keep_text(struct debug_file *file, struct text text)
{
    if (file->texts.bytes.length > file->size_bytes + SPARE_TEXT_BYTES)
        error_set(&file->error, "its names are far larger than itself");
    text.length = MIN(text.length, MAX_TEXT_BYTES);
    return text.length && debug_ok(file) ? interner_add(&file->texts, text, NULL) : 0;
}
