#include "core/load/naming.h"

#include "core/load/cache.h"

/* With no UUID, an image's file is of use only to vouch for one that the user gave. */
static void see_image(void *context, const struct image *image)
{
    struct naming *naming = context;
    if (image->uuid || (naming->request->symbols.count && text_starts_with(image->path, "/")))
        image_paths_add(&naming->images, image);
}

struct writer_options naming_writer_options(struct naming *naming, const char *title)
{
    return (struct writer_options){title, naming->loader->demangle, naming->request->progress,
                                   see_image, naming};
}

void naming_search(struct naming *naming)
{
    found_paths_clear(&naming->found);
    if (naming->images.bytes.length)
        naming->loader->find_symbols(naming->request, &naming->images, &naming->found);
    const uint64_t of_files = cache_identity(found_paths_list(&naming->found));
    const uint64_t of_images = hash_text(buffer_text(&naming->images.bytes));
    naming->identity = naming->found.count && !of_files ? 0 : hash_combine(of_images, of_files);
}

/* A saved database was copied and not written, so the writer saw no image. */
static void list_stored_images(struct naming *naming, const char *path)
{
    struct db db;
    db_open(&db, path, DB_WRITE);
    image_paths_add_stored(&naming->images, &db, false);
    db_close(&db);
}

bool naming_apply(struct naming *naming, const char *path, struct error *error)
{
    const struct load_request *request = naming->request;
    if (!naming->images.count)
        list_stored_images(naming, path);
    naming_search(naming);
    if (!request->symbols.count && !naming->found.count)
        return true;
    struct frame_namer *namer = frame_namer_begin(path, &request->progress, error);
    const bool is_done =
        namer &&
        naming->loader->symbolicate(request, found_paths_list(&naming->found), namer, error) &&
        frame_namer_finish(namer, error);
    frame_namer_free(namer);
    return is_done;
}

/* The second question reads every frame, so it is asked only if the first finds something. */
bool naming_could_add(struct naming *naming, struct db *saved)
{
    bool could_add = true;
    for (int lack_lines = false; could_add && lack_lines <= true; lack_lines++) {
        image_paths_add_stored(&naming->images, saved, lack_lines);
        naming_search(naming);
        could_add = naming->found.count > 0;
        naming_clear(naming);
    }
    return could_add;
}

void naming_clear(struct naming *naming)
{
    image_paths_clear(&naming->images);
    found_paths_clear(&naming->found);
    naming->identity = 0;
}
