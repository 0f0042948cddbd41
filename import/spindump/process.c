#include "import/spindump/process.h"

#include "import/common/slices.h"

struct listed_image {
    uint32_t path; /* its number in `paths`, or 0 */
    bool has_uuid;
    uint8_t uuid[UUID_BYTES];
    image_id id; /* once a frame is in it */
};

void spin_process_add_call(struct spin_process *process, const struct spin_row *row, size_t indent,
                           int64_t line_number)
{
    const struct spin_call call = {
        .kind = row->kind,
        .is_in_kernel = row->is_in_kernel,
        .indent = (uint32_t)indent + row->is_in_kernel,
        .label = interner_add(&process->labels, row->label, NULL),
        .state = row->state.length ? writer_name(process->writer, row->state) : 0,
        .address = row->address,
        .count = row->count,
        .last_step = row->last_step,
        .line_number = line_number,
    };
    ARRAY_PUSH(&process->calls, call);
}

void spin_process_add_image(struct spin_process *process, const struct spin_image *image)
{
    struct listed_image listed = {0};
    if (image->path.length)
        listed.path = interner_add(&process->paths, image->path, NULL);
    listed.has_uuid = parse_uuid(image->uuid, listed.uuid);
    ARRAY_PUSH(&process->images, listed);
    map_put(&process->image_at, image->start, (uint32_t)process->images.count);
}

/* On a Mac, nobody else can put a program in these. */
static bool is_apples_tool(struct text path)
{
    return text_starts_with(path, "/bin/") || text_starts_with(path, "/sbin/") ||
           text_starts_with(path, "/usr/bin/") || text_starts_with(path, "/usr/sbin/");
}

/* By where it starts, since the list may have a bundle's identifier for the frame's name. */
static image_id image_of(struct spin_process *process, const struct spin_call *call,
                         const struct spin_frame *frame)
{
    const uint32_t position =
        frame->has_offset ? map_get(&process->image_at, call->address - frame->offset) : 0;
    struct listed_image unlisted = {0};
    struct listed_image *image = position ? &process->images.items[position - 1] : &unlisted;
    if (image->id)
        return image->id;
    struct text name = frame->image, uuid;
    if (!image->has_uuid && cut_enclosed(&name, "<", ">", &uuid))
        image->has_uuid = parse_uuid(uuid, image->uuid);
    if (!image->has_uuid && process->has_uuid &&
        text_equal(frame->image, buffer_text(&process->name))) {
        image->has_uuid = true;
        memcpy(image->uuid, process->uuid, UUID_BYTES);
    }

    const struct text stated =
        image->path ? interner_key(&process->paths, image->path) : frame->image;
    struct buffer path = {0};
    buffer_add_string(&path, call->is_in_kernel || is_apples_tool(stated) ? SYSTEM_FOLDER : "");
    buffer_add(&path, stated);
    image->id = writer_image(
        process->writer, &(struct image){buffer_text(&path), image->has_uuid ? image->uuid : NULL});
    buffer_clear(&path);
    return image->id;
}

frame_id spin_process_frame(struct spin_process *process, const struct spin_call *call,
                            enum pc_kind pc_kind)
{
    const uint64_t key = map_key(call->label, pc_kind);
    frame_id id = map_get(&process->frame_of_label, key);
    if (id)
        return id;
    struct spin_frame parsed = spin_parse_frame(interner_key(&process->labels, call->label));
    if (!parsed.image.length && (call->is_in_kernel || !call->address))
        parsed.image = text_of(call->is_in_kernel ? "kernel" : SPINDUMP_IMAGE);
    const struct frame frame = {
        .raw_symbol = parsed.symbol,
        .image = parsed.image.length ? image_of(process, call, &parsed) : 0,
        .has_offset = parsed.has_offset,
        .image_offset = parsed.offset,
        .address = call->address,
        .file = parsed.file,
        .line = parsed.line,
        .pc_kind = pc_kind,
    };
    id = writer_frame(process->writer, &frame);
    map_put(&process->frame_of_label, key, id);
    return id;
}

void spin_process_clear(struct spin_process *process)
{
    buffer_clear(&process->name);
    process->has_uuid = false;
    ARRAY_CLEAR(&process->blocks);
    ARRAY_CLEAR(&process->calls);
    interner_clear(&process->labels);
    map_clear(&process->frame_of_label);
    map_clear(&process->image_at);
    interner_clear(&process->paths);
    ARRAY_CLEAR(&process->images);
}
