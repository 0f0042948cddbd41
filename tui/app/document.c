#include "tui/app/document.h"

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

struct range document_extent(const struct document *document)
{
    const struct range extent = document->trace->extent;
    const struct live *live = &document->live;
    return live->stream ? (struct range){extent.start_ns, live->horizon_ns} : extent;
}
