/* What dyld does at launch and for dlopen(), after its Tracing.h. In every interval the first
 * argument numbers the pair. The view `dyld_images` sums these rows by name and detail. */
#include "import/kdebug/machine.h"

#include <inttypes.h>

enum {
    EVENT_MAP_IMAGE = 0x1F070008,

    /* An image is announced by one of these, and then by the following code. */
    EVENT_IMAGE_MAPPED = 0x1F050000,
    EVENT_IMAGE_UNMAPPED = 0x1F050014,
    EVENT_SHARED_CACHE = 0x1F050028,
    SECOND_RECORD = 4,
};

/* What an activity is about. */
enum subject {
    ABOUT_NOTHING,
    ABOUT_IMAGE,    /* the second argument is its load address */
    ABOUT_FUNCTION, /* likewise, and the third is a function */
    ABOUT_PATH,     /* the second is a string */
    ABOUT_SYMBOL,   /* the third is a string */
    ABOUT_ADDRESS,  /* the second is an address or a handle */
};

static const struct activity {
    uint32_t event;
    enum subject subject;
    const char *name;
} activities[] = {
    {0x1F070000, ABOUT_FUNCTION, "static initializer"},
    {0x1F070004, ABOUT_IMAGE, "launch executable"},
    {EVENT_MAP_IMAGE, ABOUT_PATH, "map image"},
    {0x1F07000C, ABOUT_IMAGE, "apply fixups"},
    {0x1F070010, ABOUT_NOTHING, "attach signature"},
    {0x1F070014, ABOUT_NOTHING, "build closure"},
    {0x1F070018, ABOUT_FUNCTION, "add-image callback"},
    {0x1F07001C, ABOUT_FUNCTION, "remove-image callback"},
    {0x1F070020, ABOUT_IMAGE, "objc init"},
    {0x1F070024, ABOUT_NOTHING, "objc map"},
    {0x1F070028, ABOUT_NOTHING, "apply interposing"},
    {0x1F07002C, ABOUT_NOTHING, "notify debugger"},
    {0x1F070030, ABOUT_NOTHING, "notify remote"},
    {0x1F070034, ABOUT_NOTHING, "bootstrap start"},
    {0x1F070038, ABOUT_NOTHING, "validate closure"},
    {0x1F080000, ABOUT_PATH, "dlopen"},
    {0x1F080004, ABOUT_PATH, "dlopen_preflight"},
    {0x1F080008, ABOUT_ADDRESS, "dlclose"},
    {0x1F08000C, ABOUT_SYMBOL, "dlsym"},
    {0x1F080010, ABOUT_ADDRESS, "dladdr"},
};

static struct activity activity_of(uint32_t event)
{
    for (size_t i = 0; i < COUNT_OF(activities); i++)
        if (activities[i].event == event)
            return activities[i];
    return (struct activity){event, ABOUT_NOTHING, NULL};
}

void dyld_step(struct machine *machine, const struct record *record)
{
    struct span *span = spans_step(machine, &machine->thread->spans, SPAN_DYLD, record);
    const enum subject subject = span ? activity_of(span->event).subject : ABOUT_NOTHING;
    if (subject != ABOUT_PATH && subject != ABOUT_SYMBOL)
        return;
    /* Now, since the next record clears the id. */
    const uint64_t id = span->args[subject == ABOUT_PATH ? 1 : 2];
    const struct text text = string_table_get(&machine->strings, id);
    if (text.data)
        span->text = text_copy(text);
    else if (id)
        writer_warn(machine->writer, "kdebug-string-missing",
                    "dyld names strings that are not in the capture, such as 0x%" PRIx64, id);
}

/* Its path, or failing that its address. */
static void add_image(struct machine *machine, int64_t pid, uint64_t address)
{
    const struct loaded_image *image = images_find(&machine->images, pid, address);
    if (image && image->address == address && image->path)
        buffer_add(&machine->detail, writer_name_text(machine->writer, image->path));
    else if (address)
        add_hex(&machine->detail, address);
}

void dyld_add_image(struct machine *machine, int64_t pid, const struct loaded_image *image)
{
    if (!images_add(&machine->images, pid, image))
        writer_warn(machine->writer, "kdebug-too-many-images",
                    "images past the first %d of a process are known by address alone",
                    MAX_IMAGES_IN_PROCESS);
}

/* Older versions give the load address at the end, and no path when they announce the image. */
static void note_mapping(struct machine *machine, const struct span *span, uint64_t address)
{
    const struct loaded_image image = {address, constant_name(machine, span->text)};
    if (address)
        dyld_add_image(machine, span->thread->pid, &image);
    if (!span->text)
        add_image(machine, span->thread->pid, address);
}

const struct interval_kind *describe_dyld(struct machine *machine, const struct span *span,
                                          const struct record *end, struct interval *row)
{
    const struct activity activity = activity_of(span->event);
    row->name =
        activity.name ? constant_name(machine, activity.name) : event_name(machine, span->event);
    if (span->text)
        buffer_add_string(&machine->detail, span->text);
    if (span->event == EVENT_MAP_IMAGE && end)
        note_mapping(machine, span, end->args[1]);
    if (activity.subject == ABOUT_IMAGE || activity.subject == ABOUT_FUNCTION)
        add_image(machine, span->thread->pid, span->args[1]);
    if (activity.subject == ABOUT_FUNCTION)
        add_field(machine, "function", (int64_t)span->args[2]);
    if (activity.subject == ABOUT_ADDRESS)
        add_hex(&machine->detail, span->args[1]);
    if (end && end->args[1])
        add_field(machine, "result", (int64_t)end->args[1]);
    return &machine->kinds.dyld;
}

static void announce(struct machine *machine, const struct record *first,
                     const struct record *second)
{
    const uint32_t event = debugid_event(first->debugid);
    const int64_t pid = machine->thread->pid;
    struct loaded_image image = {
        .address = first->args[2],
        .path = writer_name(machine->writer, string_table_get(&machine->strings, second->args[1])),
        .has_uuid = true,
    };
    for (size_t i = 0; i < UUID_BYTES; i++)
        image.uuid[i] = (uint8_t)(first->args[i / 8] >> i % 8 * 8);
    if (event == EVENT_IMAGE_MAPPED)
        dyld_add_image(machine, pid, &image);

    struct interval point = {
        .start_ns = machine->now_ns,
        .duration_ns = NO_DURATION,
        .name = constant_name(machine, event == EVENT_IMAGE_MAPPED     ? "image mapped"
                                       : event == EVENT_IMAGE_UNMAPPED ? "image unmapped"
                                                                       : "shared cache"),
        .detail = image.path,
        .owner = machine->thread->owner,
        .cpu = machine->cpu->number,
    };
    if (!image.path)
        add_image(machine, pid, image.address);
    add_field(machine, "address", (int64_t)image.address);
    buffer_printf(&machine->fields, ",\"uuid\":\"%s\"", format_uuid(image.uuid).text);
    write_described(machine, &machine->kinds.dyld, &point);
    if (event == EVENT_IMAGE_UNMAPPED)
        images_remove(&machine->images, pid, image.address);
}

bool dyld_read_image(struct machine *machine, const struct record *record)
{
    struct record *first = &machine->thread->image_record;
    const uint32_t event = debugid_event(record->debugid);
    if (event == EVENT_IMAGE_MAPPED || event == EVENT_IMAGE_UNMAPPED ||
        event == EVENT_SHARED_CACHE) {
        *first = *record;
        return true;
    }
    if (event != debugid_event(first->debugid) + SECOND_RECORD)
        return false;
    announce(machine, first, record);
    first->debugid = 0;
    return true;
}
