#include "tui/app/document.h"

#include "core/base/arith.h"

#include <sys/stat.h>

struct document *document_new(struct trace *trace, const struct loader *loader,
                              const struct load_request *request)
{
    struct document *document = xcalloc(1, sizeof *document);
    *document = (struct document){trace, {trace}, {&document->frames}, loader, *request};
    return document;
}

struct trace *document_release(struct document *document)
{
    if (!document)
        return NULL;
    struct trace *trace = document->trace;
    document_forget_stacks(document);
    bookmarks_clear(&document->bookmarks);
    free(document->last_visit);
    free(document->saved_path);
    free(document);
    return trace;
}

void document_forget_stacks(struct document *document)
{
    stack_table_clear(&document->stacks);
    frames_clear(&document->frames);
    document->frames = (struct frames){document->trace, document->frames.hides_inlined};
}

void document_replace_trace(struct document *document, struct trace *trace)
{
    trace_choose_metric(trace, document->trace->metric_wish);
    trace_close(document->trace);
    document->trace = trace;
    document_forget_stacks(document);
}

struct fingerprint document_take_fingerprint(struct document *document)
{
    const struct live *live = &document->live;
    const bool is_part = live->stream && (live->status.ending != ENDING_OF_INPUT ||
                                          live->status.phase == STREAM_FAILED);
    struct load_request request = document->request;
    /* A followed file ends by itself only if it has been cut, and so holds something else. */
    if (live->is_only_copy)
        request.inputs.count = 0;
    return document->bookmarks.fingerprint = fingerprint_take(document->trace, &request, is_part);
}

/* A trace with no date is no younger than its file. */
static int64_t recorded_unix_ns(const struct document *document)
{
    const struct run_info *run = trace_loaded_run(document->trace);
    const struct path_list inputs = document->request.inputs;
    struct stat status;
    if (run->start_unix_ns != NO_TIME)
        return saturating_add(run->start_unix_ns, MAX(run->duration_ns, 0));
    if (inputs.count && stat(inputs.items[0], &status) == 0 && status.st_mtime >= 0 &&
        status.st_mtime < INT64_MAX / NS_PER_S)
        return status.st_mtime * NS_PER_S;
    return NO_TIME;
}

struct source_files document_source_files(const struct document *document)
{
    return (struct source_files){document->trace, document->source_folders.items,
                                 document->source_folders.count, recorded_unix_ns(document)};
}

struct range document_extent(const struct document *document)
{
    const struct range extent = document->trace->extent;
    const struct live *live = &document->live;
    return live->stream ? (struct range){extent.start_ns, live->horizon_ns} : extent;
}
