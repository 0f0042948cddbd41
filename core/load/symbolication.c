#include "core/load/symbolication.h"

#include "core/load/cache.h"

/* With no UUID, an image's file is of use only to vouch for one that the user gave. */
static void see_image(void *context, const struct image *image)
{
    struct symbolication *symbolication = context;
    if (image->uuid ||
        (symbolication->request->symbols.count && text_starts_with(image->path, "/")))
        image_paths_add(&symbolication->images, image);
}

struct writer_options symbolication_writer_options(struct symbolication *symbolication,
                                                   const char *title)
{
    return (struct writer_options){title, symbolication->loader->demangle,
                                   symbolication->request->progress, see_image, symbolication};
}

void symbolication_search(struct symbolication *symbolication)
{
    found_paths_clear(&symbolication->found);
    if (symbolication->images.bytes.length)
        symbolication->loader->find_symbols(symbolication->request, &symbolication->images,
                                            &symbolication->found);
    const uint64_t of_files = cache_identity(found_paths_list(&symbolication->found));
    const uint64_t of_images = hash_text(buffer_text(&symbolication->images.bytes));
    symbolication->identity =
        symbolication->found.count && !of_files ? 0 : hash_combine(of_images, of_files);
}

/* A saved database was copied and not written, so the writer saw no image. */
static void list_stored_images(struct symbolication *symbolication, const char *path)
{
    struct db db;
    db_open(&db, path, DB_WRITE);
    image_paths_add_stored(&symbolication->images, &db, false);
    db_close(&db);
}

bool symbolication_apply(struct symbolication *symbolication, const char *path, struct error *error)
{
    const struct load_request *request = symbolication->request;
    if (!symbolication->images.count)
        list_stored_images(symbolication, path);
    symbolication_search(symbolication);
    if (!request->symbols.count && !symbolication->found.count)
        return true;
    struct frame_namer *namer = frame_namer_begin(path, &request->progress, error);
    const bool is_done = namer &&
                         symbolication->loader->symbolicate(
                             request, found_paths_list(&symbolication->found), namer, error) &&
                         frame_namer_finish(namer, error);
    frame_namer_free(namer);
    return is_done;
}

/* The second question reads every frame, so it is asked only if the first finds something. */
bool symbolication_could_add(struct symbolication *symbolication, struct db *saved)
{
    bool could_add = true;
    for (int lack_lines = false; could_add && lack_lines <= true; lack_lines++) {
        image_paths_add_stored(&symbolication->images, saved, lack_lines);
        symbolication_search(symbolication);
        could_add = symbolication->found.count > 0;
        symbolication_clear(symbolication);
    }
    return could_add;
}

void symbolication_clear(struct symbolication *symbolication)
{
    image_paths_clear(&symbolication->images);
    found_paths_clear(&symbolication->found);
    symbolication->identity = 0;
}
