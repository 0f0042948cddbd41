#include "import/instruments/metadata/bundle.h"

#include "import/instruments/metadata/form.h"

struct text bundle_path(const struct bundle *bundle, const struct folder_file *file)
{
    const struct text path = text_of(file->path);
    return text_starts_with(path, bundle->root) ? text_skip(path, strlen(bundle->root)) : NO_TEXT;
}

bool bundle_form_describes(const struct bundle *bundle, int run)
{
    return keyed_get(&bundle->form, form_run(bundle, run), "runInfo") ||
           keyed_get(&bundle->form, form_run(bundle, run), "recordingInfoSummary");
}

bool bundle_read_keyed(const struct bundle *bundle, const struct folder_file *file,
                       struct keyed *archive, struct error *error)
{
    struct buffer bytes = {0};
    *archive = (struct keyed){0};
    const bool is_read = folder_read_file(bundle->folder, file, &bytes, error) &&
                         keyed_init(archive, buffer_text(&bytes), error);
    buffer_clear(&bytes);
    return is_read;
}
