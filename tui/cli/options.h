/* The one list of options. Parsing, --help and the manual all read it. */
#ifndef TUI_CLI_OPTIONS_H
#define TUI_CLI_OPTIONS_H

#include "core/state/typed_range.h"

/* X(id, name, short name or 0, its value or NULL, help) */
#define OPTIONS(X)                                                                                 \
    X(RUN, "run", 0, "N", "load run N instead of the last")                                        \
    X(SYMBOLS, "symbols", 0, "PATH",                                                               \
      "add names and lines from a dSYM, a program, a zip or a folder")                             \
    X(PACKAGE, "package", 0, "FILE", "run a custom Instruments package (.instrpkg) on the trace")  \
    X(CODES, "codes", 0, "FILE", "name kdebug events from a table such as trace.codes")            \
    X(TIMEBASE, "timebase", 0, "N/D",                                                              \
      "a kdebug tick is N/D ns: 125/3 on Apple silicon, 1/1 on Intel")                             \
    X(NO_CACHE, "no-cache", 0, NULL, "neither read nor write the cache")                           \
    X(OUTPUT, "output", 'o', "OUT", "write the database, capture or export to OUT")                \
    X(FORCE, "force", 0, NULL, "replace OUT even if it is another kind of file")                   \
    X(BASELINE, "baseline", 0, "FILE", "show how the trace differs from this recording")           \
    X(BASELINE_RUN, "baseline-run", 0, "N", "compare with run N, of the baseline or the trace")    \
    X(BASELINE_RANGE, "baseline-range", 0, "FROM..TO", "compare with only this time")              \
    X(BASELINE_SIGNPOST, "baseline-signpost", 0, "NAME",                                           \
      "compare this signpost's instances with its others")                                         \
    X(FOLLOW, "follow", 0, NULL, "keep reading as the file grows")                                 \
    X(MAX_DISK, "max-disk", 0, "SIZE", "stop loading a stream at this much disk (default 4G)")     \
    X(LIVE, "live", 0, NULL, "play the demo at its own pace, as if it were being recorded")        \
    X(PID, "pid", 0, "N", "record this process")                                                   \
    X(DURATION, "duration", 0, "TIME", "stop recording after this long, such as 10s")              \
    X(EVENTS, "events", 0, "LIST", "any of states,samples,waits,calls,faults,disk,dyld,signposts") \
    X(LOGS, "logs", 0, NULL, "also record os_log lines")                                           \
    X(ALL_SIGNPOSTS, "all-signposts", 0, NULL, "also record other processes' os_signposts")        \
    X(SELF_TEST, "self-test", 0, NULL, "record a known workload, and say what came out right")     \
    X(WORKLOAD, "workload", 0, NULL, "only run that workload, for ten seconds")                    \
    X(CLASS, "class", 0, "CLASS[.SUB]",                                                            \
      "also record this class of kdebug events, or this subclass")                                 \
    X(SAMPLE_EVERY, "sample-every", 0, "TIME", "the time between samples (default 1ms)")           \
    X(BUFFER, "buffer", 0, "RECORDS",                                                              \
      "room in the kernel, and again in the queue (default 1000000)")                              \
    X(SPEED, "speed", 0, "FACTOR", "play this many times as fast, such as 0.1 or 20")              \
    X(TO, "to", 0, "FORMAT", "chrome or folded")                                                   \
    X(FORMAT, "format", 0, "FORMAT", "table, markdown, tsv, csv or json")                          \
    X(RANGE, "range", 0, "FROM..TO", "only this time, such as 1.2s..1.5s, or a bookmark: @NAME")   \
    X(SIGNPOST, "signpost", 0, "NAME", "only this signpost, and the time that it covers")          \
    X(DURING, "during", 0, "KIND[:NAME]",                                                          \
      "only the time of these events, such as hangs or launch")                                    \
    X(OWN_THREAD, "own-thread", 0, NULL, "count a thread only in the instances that it began")     \
    X(METRIC, "metric", 0, "NAME", "weigh samples by this metric; top takes several, or all")      \
    X(THREAD, "thread", 0, "NAME|TID", "only this thread")                                         \
    X(PROCESS, "process", 0, "NAME|PID", "only the threads of this process")                       \
    X(KIND, "kind", 0, "KIND", "these events: an intervals.kind, signposts, logs or samples")      \
    X(BY_COUNT, "by-count", 0, NULL, "count the events, and do not weigh their lengths")           \
    X(FILTER, "filter", 0, "WORDS", "only rows with these words, as in 'read !errno=0 >1ms'")      \
    X(GROUP_BY, "group-by", 0, "COLUMN",                                                           \
      "sum the events by this column or field; may be repeated")                                   \
    X(SUM, "sum", 0, "FIELD", "add up this field for each group too")                              \
    X(SCOPE, "scope", 0, "SCOPE", "all (heap and anonymous VM), heap, vm or regions")              \
    X(LIFESPAN, "lifespan", 0, "LIFESPAN", "all, persistent or transient")                         \
    X(CATEGORY, "category", 0, "NAME", "only this category of memory")                             \
    X(GENERATION, "generation", 0, "NAME", "only the blocks created in this generation")           \
    X(GENERATIONS, "generations", 0, NULL, "list the growth of each generation")                   \
    X(LEAKS, "leaks", 0, NULL, "sum the leaks by type and responsible frame")                      \
    X(BLOCKS, "blocks", 0, NULL, "list the largest blocks, with their stacks")                     \
    X(TREE, "tree", 0, NULL, "print the call tree, weighed in bytes")                              \
    X(ALL_STATES, "all-states", 0, NULL, "count the samples of waiting threads too")               \
    X(HIDE_SYSTEM, "hide-system", 0, NULL, "charge system libraries to their callers")             \
    X(NO_INLINE, "no-inline", 0, NULL, "show real functions only, and none that was inlined")      \
    X(FOCUS, "focus", 0, "FUNCTION", "only this function and what it calls")                       \
    X(CHARGE, "charge", 0, "NAME", "give this function's or image's weight to its callers")        \
    X(PRUNE, "prune", 0, "NAME", "leave out the stacks that hold this function or image")          \
    X(BY_IMAGE, "by-image", 0, NULL, "sum by image, and not by function")                          \
    X(SOURCES, "sources", 0, "DIR", "look for source files here, as in the working folder")        \
    X(INVERT, "invert", 0, NULL, "put the innermost functions first, above their callers")         \
    X(TOP_FUNCTIONS, "top-functions", 0, NULL, "put every function first, above what it calls")    \
    X(BY_THREAD, "by-thread", 0, NULL, "one tree for each thread")                                 \
    X(BY_STATE, "by-state", 0, NULL, "one tree for each state")                                    \
    X(FLATTEN, "flatten", 0, NULL, "show a function that calls itself once")                       \
    X(FOLD_RECURSION, "fold-recursion", 0, NULL, "also fold recursion through other functions")    \
    X(HEAVIEST, "heaviest", 0, NULL, "show only the heaviest stack")                               \
    X(DEPTH, "depth", 0, "N", "show N levels at most")                                             \
    X(MIN_PERCENT, "min-percent", 0, "PERCENT",                                                    \
      "leave out lighter calls (default 0.5 in a table)")                                          \
    X(BY_TOTAL, "by-total", 0, NULL, "sort by total, and not by self")                             \
    X(WAITS, "waits", 0, NULL, "list only the longest waits")                                      \
    X(STEPS, "steps", 0, NULL, "list the path in order, and not summed")                           \
    X(SLOWEST, "slowest", 0, NULL, "show how the slowest instance differs from the others")        \
    X(FAIL_OVER, "fail-over", 0, "PERCENT", "exit with 3 if something got this much slower")       \
    X(FAIL_IF, "fail-if", 0, "CONDITION",                                                          \
      "exit with 3 if a row meets this, as in 'p95_ns > 16ms'")                                    \
    X(PER, "per", 0, "WHAT", "compare sums per run, second or instance")                           \
    X(ANYWAY, "anyway", 0, NULL, "judge recordings that are incomplete or unlike")                 \
    X(LIMIT_ROWS, "limit", 0, "N", "print N rows at most; 0 for all")                              \
    X(SIZE, "size", 0, "COLSxROWS", "size of the screen (default 120x40)")                         \
    X(VIEW, "view", 0, "NAME", "open this view, such as tree, flame, events, why or source")       \
    X(AT, "at", 0, "PLACE", "open at this place, as the key Y writes it")                          \
    X(KEYS, "keys", 0, "KEYS", "keys to press first, such as ']<Enter>w'")                         \
    X(ASCII, "ascii", 0, NULL, "draw with ASCII characters only")                                  \
    X(UNICODE, "unicode", 0, NULL, "draw with Unicode, whatever the locale says")                  \
    X(COLOR, "color", 0, NULL, "use colour, even if NO_COLOR is set")                              \
    X(NO_COLOR, "no-color", 0, NULL, "use no colour")                                              \
    X(NO_MOUSE, "no-mouse", 0, NULL, "leave the mouse to the terminal, for selecting text")        \
    X(HELP, "help", 'h', NULL, "show this help")                                                   \
    X(VERSION, "version", 0, NULL, "show the version")

enum option {
#define X(id, ...) OPTION_##id,
    OPTIONS(X)
#undef X
    OPTION_LIMIT
};

/* Makes an array of options that ends with OPTION_LIMIT. The groups below may be among them. */
#define OPTION_LIST(...) ((const enum option[]){__VA_ARGS__, OPTION_LIMIT})

#define LOADING_OPTIONS \
    OPTION_RUN, OPTION_SYMBOLS, OPTION_PACKAGE, OPTION_CODES, OPTION_TIMEBASE, OPTION_NO_CACHE

#define OUTPUT_OPTIONS OPTION_OUTPUT, OPTION_FORCE

bool option_list_has(const enum option *list, enum option option);

struct option_spec {
    const char *name;
    char short_name;
    const char *value_name;
    const char *help;
};

extern const struct option_spec option_specs[OPTION_LIMIT];

/* A parsed command line. It borrows the strings of argv. */
struct arguments {
    ARRAY(const char *) words;                /* all that are no option */
    ARRAY(const char *) command;              /* to be launched, with its arguments */
    ARRAY(const char *) values[OPTION_LIMIT]; /* one for each time that it was given */
};

/* Options may come before or after the words, and `--` ends them. For the commands that launch
 * another, what follows it is that other. */
bool arguments_parse(struct arguments *arguments, int argc, const char *const *argv,
                     struct error *error);
void arguments_clear(struct arguments *arguments);

/* The option's last value ("" for one that takes none), or NULL if it was not given. */
const char *option_value(const struct arguments *arguments, enum option option);
struct path_list option_values(const struct arguments *arguments, enum option option);

bool option_is_given(const struct arguments *arguments, enum option option);

/* The position of its value in a list of words: 0 if it was not given, the NULL's if unknown. */
size_t option_choice(const struct arguments *arguments, enum option option,
                     const char *const *list);

/* How many of a list's options were given. */
size_t options_given(const struct arguments *arguments, const enum option *list);

struct import_options option_for_import(const struct arguments *arguments);

/* -o and --force. The path is NULL if there is no -o, or if it names stdout as "-". */
struct output_request option_output(const struct arguments *arguments);

/* Leaves the range as it is if there is no --range. Until there are bookmarks, pass NULL: a value
 * that names one is then let through. Only a bookmark can give an empty range. */
bool option_read_range(const struct arguments *arguments, const struct bookmarks *bookmarks,
                       struct range *range, struct error *error);

bool option_read_run(const char *value, int *run, struct error *error);

#endif
