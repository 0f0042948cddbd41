/* Each image is a byte that says whether it has a UUID, the UUID if so, and its terminated path. */
#include "core/load/image_paths.h"

#include "core/base/bytes.h"

#define MAX_PATH_BYTES 4096

void image_paths_add(struct image_paths *list, const struct image *image)
{
    if (list->count == MAX_LISTED_IMAGES)
        return;
    const struct text path = image->path;
    list->count++;
    buffer_add_char(&list->bytes, (char)(image->uuid != NULL));
    if (image->uuid)
        buffer_add(&list->bytes, (struct text){(const char *)image->uuid, UUID_BYTES});
    if (path.length && path.length < MAX_PATH_BYTES && !memchr(path.data, '\0', path.length))
        buffer_add(&list->bytes, path);
    buffer_add_char(&list->bytes, '\0');
}

void image_paths_add_stored(struct image_paths *list, struct db *db, bool lack_lines)
{
    sqlite3_stmt *row = DB_QUERY(db,
                                 "SELECT name, uuid FROM ls_image WHERE NOT ? OR id IN"
                                 " (SELECT image FROM ls_frame GROUP BY 1 HAVING count(line) = 0)",
                                 int_value(lack_lines));
    for (uint8_t uuid[UUID_BYTES]; db_step(db, row);)
        if (parse_uuid(db_text(row, 1), uuid))
            image_paths_add(list, &(struct image){text_basename(db_text(row, 0)), uuid});
}

bool image_paths_next(const struct image_paths *list, size_t *position, struct image *image)
{
    struct bytes in = bytes_at(buffer_text(&list->bytes), *position);
    image->uuid = bytes_u8(&in) ? (const uint8_t *)bytes_take(&in, UUID_BYTES).data : NULL;
    image->path = text_of((const char *)in.next);
    bytes_take(&in, image->path.length + 1);
    *position = list->bytes.length - in.left;
    return !in.failed;
}

void image_paths_clear(struct image_paths *list)
{
    buffer_clear(&list->bytes);
    list->count = 0;
}
