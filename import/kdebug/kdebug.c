/* Feeds the decoder a file, or the raw capture in a bundle that Instruments never analysed. */
#include "import/kdebug/kdebug.h"

#include "import/instruments/bundle/problems.h"
#include "import/instruments/bundle/runs.h"
#include "import/instruments/metadata/bundle.h"
#include "import/kdebug/container.h"
#include "import/kdebug/decoder.h"

#define MAX_CODES_BYTES (64 << 20)

/* N for .../TraceN.run/.../NAME.atrc, and otherwise 0. */
static int run_of_capture(const struct folder_file *file)
{
    const char *suffix = strstr(file->path, ".run/");
    if (!suffix || !text_ends_with(text_of(file->path), ".atrc"))
        return 0;
    const struct text folder =
        text_basename((struct text){file->path, (size_t)(suffix - file->path)});
    return runs_number_of_folder(text_of(folder.data));
}

static bool is_unanalysed_bundle(const struct folder *folder)
{
    bool has_capture = false;
    ARRAY_EACH (const struct folder_file, file, &folder->files) {
        if (strstr(file->path, "corespace/run") &&
            text_ends_with(text_of(file->path), "/schema.xml"))
            return false;
        has_capture |= run_of_capture(file) != 0;
    }
    return has_capture;
}

static bool probe(const struct input *input)
{
    return input->folder ? is_unanalysed_bundle(input->folder) : container_probe(input->head);
}

static bool add_codes(struct decoder *decoder, const char *path, struct error *error)
{
    struct buffer table = {0};
    struct source *source = source_open(path, error);
    source = source ? source_decode(source) : NULL;
    bool is_added = source && source_read_all(source, &table, MAX_CODES_BYTES, error);
    if (is_added && !decoder_add_codes(decoder, buffer_text(&table)))
        is_added = FAIL(error, "no line holds a hexadecimal event id and a name, such as "
                               "\"0x40c000c BSC_read\"");
    if (!is_added) {
        error_prefix(error, path);
        error_prefix(error, "--codes");
    }
    source_close(source);
    buffer_clear(&table);
    return is_added;
}

bool kdebug_read_timebase(const struct import_options *options, struct timebase *timebase,
                          struct error *error)
{
    const char *value = import_option_value(options, "timebase");
    const size_t slash = value ? strcspn(value, "/") : 0;
    int numerator = 0, denominator = 0;
    if (value && !(text_to_positive((struct text){value, slash}, &numerator) &&
                   text_to_positive(text_skip(text_of(value), slash + 1), &denominator)))
        return FAIL(error, "--timebase takes a fraction such as 125/3, not '%s'", value);
    *timebase = (struct timebase){(uint32_t)numerator, (uint32_t)denominator};
    return true;
}

/* NULL if an option is wrong. */
static struct decoder *make_decoder(struct import *import, struct error *error)
{
    const struct load_request *request = import->request;
    const struct path_list codes = import_option_values(&request->options, "codes");
    struct decoder_options options = {.symbols = request->symbols,
                                      .inputs = request->inputs,
                                      .is_watched = request->feed.goes_on != NULL,
                                      .clocks = &import->clocks,
                                      .has_parts = !import_is_alone(import)};
    if (!kdebug_read_timebase(&request->options, &options.timebase, error))
        return NULL;
    if (import->kdebug_observer)
        options.observer = *import->kdebug_observer;
    struct decoder *decoder = decoder_new(import->writer, &options);
    for (size_t i = 0; i < codes.count; i++) {
        if (!add_codes(decoder, codes.items[i], error)) {
            decoder_free(decoder);
            return NULL;
        }
    }
    return decoder;
}

static bool load_capture(struct import *import, struct source *source, int run, struct error *error)
{
    struct decoder *decoder = *import->gathered ? *import->gathered : make_decoder(import, error);
    if (!decoder)
        return false;
    const bool is_loaded = decoder_read(decoder, source, error);
    if (import_is_alone(import)) {
        writer_add_run(import->writer,
                       &(struct run){run, true, NO_TEXT, NO_TIME, decoder_duration_ns(decoder)});
        decoder_free(decoder);
    } else {
        *import->gathered = decoder;
    }
    return is_loaded;
}

static bool load_from_bundle(struct import *import, struct folder *folder, struct error *error)
{
    const int wanted = import->request->run;
    const struct folder_file *chosen = NULL;
    int capture_count = 0;
    ARRAY_EACH (const struct folder_file, file, &folder->files) {
        const int run = run_of_capture(file);
        if (!run)
            continue;
        if (++capture_count > MAX_BUNDLE_RUNS)
            return FAIL(error, "it holds more than the limit of %d runs", MAX_BUNDLE_RUNS);
        writer_add_run(import->writer, &(struct run){run, false, NO_TEXT, NO_TIME, NO_DURATION});
        if (wanted == LAST_RUN ? !chosen || run > run_of_capture(chosen) : run == wanted)
            chosen = file;
    }
    if (!chosen)
        return FAIL(error, "there is no raw capture of a run %d; `lanescope info` lists the runs",
                    wanted);
    const int run = run_of_capture(chosen);
    import->has_chosen_run = clocks_current(&import->clocks)->is_whole = true;
    writer_add_run(import->writer, &(struct run){run, true, NO_TEXT, NO_TIME, NO_DURATION});
    writer_warn(import->writer, "bundle-not-analysed",
                "Instruments never analysed this recording, so its raw capture was read; it has "
                "no symbols or os_signposts");

    const size_t run_length =
        (size_t)(strstr(chosen->path, ".run/") - chosen->path) + strlen(".run");
    problems_report(folder, (struct text){chosen->path, run_length}, import->writer,
                    &(struct error){0});

    struct source *source = folder_open_file(folder, chosen, error);
    const bool is_loaded = source && load_capture(import, source, run, error);
    if (!is_loaded)
        error_prefix(error, chosen->path);
    source_close(source);
    return is_loaded;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    if (input->folder)
        return load_from_bundle(import, input->folder, error);
    struct source *ahead = source_read_ahead(input->source);
    const bool is_loaded = load_capture(import, ahead ? ahead : input->source, 1, error);
    source_close(ahead);
    return is_loaded;
}

static bool write_gathered(void *decoder, struct error *error)
{
    return decoder_finish(decoder, error);
}

static void free_gathered(void *decoder)
{
    decoder_free(decoder);
}

const struct importer kdebug_importer = {
    .description = "kdebug captures",
    .probe = probe,
    .load = load,
    .streams = true,
    .origin = &kdebug_origin,
    .clock = ON_MACHINE_CLOCK,
    .write_gathered = write_gathered,
    .free_gathered = free_gathered,
};
