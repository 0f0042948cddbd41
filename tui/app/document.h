/* One open trace, with what its queries remember and where it came from. The app and each report
 * hold one. Documents share nothing, so any number can be open at once. */
#ifndef TUI_APP_DOCUMENT_H
#define TUI_APP_DOCUMENT_H

#include "core/query/calls/stack_table.h"
#include "core/query/source/files.h"
#include "core/state/bookmarks.h"
#include "tui/app/live.h"

struct document {
    struct trace *trace;
    struct frames frames;
    struct stack_table stacks;

    const struct loader *loader;
    struct load_request request; /* for loading another run, and to spare the inputs in saving */
    char *saved_path;            /* where :save last wrote, which it may replace */
    struct live live;
    struct path_list source_folders;

    struct bookmarks bookmarks;   /* empty until someone syncs them */
    struct fingerprint of_visits; /* which go from run to run */
    char *last_visit;             /* the keys that lead to where it ended, or NULL */
};

/* Takes the trace. The request's strings must outlive the document. */
struct document *document_new(struct trace *trace, const struct loader *loader,
                              const struct load_request *request);

/* Frees the document and gives its trace back, for the caller to close. NULL gives NULL. */
struct trace *document_release(struct document *document);

/* For when the frames have got new names. Nothing may still point to the old ones. */
void document_forget_stacks(struct document *document);

/* Closes the trace, and takes another in its place. */
void document_replace_trace(struct document *document, struct trace *trace);

/* Tells the bookmarks which recording they are of. Those of a growing trace are only read. */
struct fingerprint document_take_fingerprint(struct document *document);

/* With no file read yet. */
struct source_files document_source_files(const struct document *document);

/* The trace's extent, or for a stream, that part of it which views are to see for now. */
struct range document_extent(const struct document *document);

#endif
