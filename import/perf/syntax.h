/* The lines that `perf script` prints, taken apart. The layout follows tools/perf/builtin-script.c
 * and util/evsel_fprintf.c of Linux. An event is a heading, in which any field may be left out:
 *
 *     COMM  PID/TID  [CPU]  MISC  DATE CLOCK  SECONDS:  PERIOD  EVENT:  REST
 *
 * REST holds a tracepoint's arguments, or the one frame of a sample. A call chain follows, if there
 * is one, innermost frame first, each perhaps with its source line below it:
 *
 *     <tab>ADDRESS SYMBOL+0xOFFSET (IMAGE+0xFILE_OFFSET)
 *       FILE:LINE
 *
 * Nothing is quoted, and a COMM may hold spaces, digits and colons. So a heading is read outwards
 * from its time, and where the words leave a doubt, the widths that perf pads to settle it.
 * All texts here are parts of the line given. */
#ifndef IMPORT_PERF_SYNTAX_H
#define IMPORT_PERF_SYNTAX_H

#include "core/write/writer.h"
#include "import/common/slices.h"

struct perf_heading {
    struct text comm;
    int64_t pid;       /* or NO_PID */
    int64_t tid;       /* or NO_TID. A lone number is taken for this, as perf prints by default */
    bool has_id;       /* even if it is -1, as for a task that has exited */
    int32_t cpu;       /* or NO_CPU */
    int64_t clock_ns;  /* or NO_TIME */
    int64_t period;    /* or NO_PERIOD */
    struct text event; /* without its colon; a side-band record's is such as PERF_RECORD_EXIT */
    struct text rest;
};

#define NO_PERIOD INT64_C(-1)

/* `lacks_ids` says that the file prints none, so that a short number belongs to the COMM. */
bool perf_read_timed_heading(struct text line, bool lacks_ids, struct perf_heading *heading);

/* Much that is no heading passes for one here, so believe it only if it has frames. */
bool perf_read_untimed_heading(struct text line, bool lacks_ids, struct perf_heading *heading);

static inline bool perf_is_record(struct text event)
{
    return event.length && event.data[0] == 'P' && text_starts_with(event, "PERF_RECORD_");
}

/* Takes the frame off the end of a heading's rest. No text if there is none. */
struct text perf_take_frame(struct text *rest);

struct perf_frame {
    uint64_t address;
    struct text symbol, image, file; /* empty if perf did not know */
    uint32_t line;
    bool is_inlined;
    bool has_symbol_offset;
    uint64_t symbol_offset;
    uint64_t file_offset; /* of `-F +dsoff`, or 0 */
};

bool perf_read_frame(struct text line, struct perf_frame *frame);

/* Whether the line is a frame, laid out exactly as in a call chain. */
bool perf_is_padded_frame(struct text line);

/* Adds what the line below a frame says. False if it is no such line. */
bool perf_read_source_line(struct text line, struct perf_frame *frame);

/* Digits with a point among them. */
bool perf_read_seconds(struct text word, int64_t *ns);

/* Takes what comes before `mark` off `*rest`, and the mark too. False if there is none. */
static inline bool perf_take_until(struct text *rest, struct text mark, struct text *before)
{
    for (size_t i = 0; i + mark.length <= rest->length; i++) {
        const char *found =
            memchr(rest->data + i, mark.data[0], rest->length - mark.length + 1 - i);
        if (!found)
            break;
        i = (size_t)(found - rest->data);
        if (memcmp(found, mark.data, mark.length) == 0) {
            *before = (struct text){rest->data, i};
            *rest = (struct text){found + mark.length, rest->length - i - mark.length};
            return true;
        }
    }
    return false;
}

/* False for an empty word. */
bool perf_consists_of(struct text word, const char *letters);

/* The number at the very start of `text`, or NO_TID. */
int64_t perf_leading_id(struct text text);

#endif
