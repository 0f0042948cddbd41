#include "import/xctrace/tags.h"

#include <fnmatch.h>

/* Names may hold wildcards. The first match wins. */
static const struct {
    struct tag tag;
    const char *names[12];
} known_tags[] = {
    {{SHAPE_STRUCTURE}, {"row", "schema", "node", "trace-query-result", "trace-toc"}},
    {{SHAPE_NULL}, {"sentinel"}},

    {{SHAPE_NUMBER, CELL_TIME}, {"sample-time", "start-time", "event-time", "*timestamp"}},
    {{SHAPE_NUMBER, CELL_DURATION}, {"duration"}},
    {{SHAPE_NUMBER, CELL_CPU_TIME}, {"duration-on-core", "duration-waiting", "weight"}},
    {{SHAPE_NUMBER, CELL_CYCLES}, {"cycle-weight"}},
    {{SHAPE_NUMBER, CELL_EVENTS}, {"pmc-event"}},
    {{SHAPE_NUMBER, CELL_CORE}, {"core"}},
    {{SHAPE_NUMBER, CELL_BYTES_PER_SECOND}, {"*size-in-bytes-per-second"}},
    {{SHAPE_NUMBER, CELL_BYTES}, {"*size-in-bytes"}},
    {{SHAPE_NUMBER, CELL_PERCENT}, {"*percent", "percent*"}},
    {{SHAPE_NUMBER, CELL_REAL}, {"fixed-decimal"}},
    {{SHAPE_NUMBER, CELL_HEX},
     {"address", "kdebug-arg", "syscall-arg", "os-signpost-identifier", "vnode", "uint*-hex*"}},
    {{SHAPE_NUMBER, CELL_INTEGER}, {"boolean", "uint32", "uint64", "sched-priority"}},
    {{SHAPE_NUMBER, CELL_INTEGER, ITEM_PID}, {"pid"}},
    {{SHAPE_NUMBER, CELL_INTEGER, ITEM_TID}, {"tid"}},
    {{SHAPE_NUMBER, CELL_HEX, ITEM_PC}, {"text-address"}},

    {{SHAPE_PROCESS, CELL_PROCESS}, {"process"}},
    {{SHAPE_THREAD, CELL_THREAD}, {"thread"}},
    {{SHAPE_THREAD_NAME, CELL_TEXT}, {"thread-name"}},

    {{SHAPE_STACK, CELL_STACK}, {"*backtrace", "kperf-bt"}},
    {{SHAPE_ADDRESSES}, {"text-addresses"}},
    {{SHAPE_FRAME}, {"frame"}},
    {{SHAPE_BINARY}, {"binary"}},
    {{SHAPE_SOURCE}, {"source"}},

    {{SHAPE_MESSAGE, CELL_TEXT}, {"narrative", "os-log-metadata", "formatted-label"}},
    {{SHAPE_WORD, CELL_TEXT}, {"syscall", "kdebug-func", "time-sample-kind"}},
    {{SHAPE_TEXT, CELL_TEXT},
     {"*string", "*-name", "*-text", "*-state", "*-label", "*path", "subsystem", "category",
      "event-type", "event-concept", "pmc-events"}},
};

static struct tag find_tag(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_tags); i++)
        for (const char *const *pattern = known_tags[i].names; *pattern; pattern++)
            if (fnmatch(*pattern, name, 0) == 0)
                return known_tags[i].tag;
    return (struct tag){SHAPE_UNKNOWN};
}

struct tag tag_named(struct text name)
{
    struct tag tag = find_tag(label_printf("%.*s", TEXT_ARGS(name)).text);
    if (!tag.role)
        tag.role = ITEM_VALUE;
    return tag;
}
