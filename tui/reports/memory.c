/* `memory`: Allocations by category, by generation, block by block, or as a call tree.
 *
 * The queries take one range. Signposts select several, which are asked about in turn and added up,
 * so a block is persistent if it outlives the instance that created it. */
#include "core/query/memory/memory.h"
#include "core/query/memory/during.h"
#include "core/query/memory/profile.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"

#include <inttypes.h>

#define MEMORY_ROWS 25
#define STACK_BYTES_IN_TABLE 40

#define BYTE_TREE_OPTIONS                                                                  \
    OPTION_INVERT, OPTION_TOP_FUNCTIONS, OPTION_HIDE_SYSTEM, OPTION_FOCUS, OPTION_FLATTEN, \
        OPTION_HEAVIEST, OPTION_DEPTH, OPTION_MIN_PERCENT

static const char *const kind_words[] = {"heap", "vm", "other-vm", "total"};
static const char *const scope_words[MEMORY_SCOPE_LIMIT] = {"all", "heap", "vm", "regions"};
static const char *const lifespan_words[LIFESPAN_LIMIT] = {"all", "persistent", "transient"};

/* The position of the option's value among the words: 0 if it is not given, `count` if unknown. */
static size_t word_of(const struct invocation *invocation, enum option option,
                      const char *const *words, size_t count)
{
    const char *value = option_value(&invocation->arguments, option);
    size_t position = 0;
    while (value && position < count && strcmp(value, words[position]) != 0)
        position++;
    return position;
}

static bool accept(const struct report *report, struct memory_answer answer)
{
    return answer.status == MEMORY_ANSWERED ||
           FAIL(&report->invocation->error, "%s: %s", report_trace(report)->title, answer.remark);
}

/* A script must hear the remark too, so other formats get it on stderr. */
static void print_title(const struct report *report, const struct memory_filter *filter,
                        const char *finding, const char *remark)
{
    const char *generation = option_value(&report->invocation->arguments, OPTION_GENERATION);
    struct buffer selected = {0};
    report_describe_selection(report, &selected);
    report_say(report, "%s%s%s: %s, %s%s", buffer_string(&selected), generation ? ", " : "",
               generation ? generation : "",
               filter->category ? filter->category : memory_scope_name(filter->scope),
               lifespan_name(filter->lifespan), finding);
    report_say(report, "Level: %s", allocation_level_name(memory_level(report_trace(report))));
    command_hide_progress(report->invocation);
    if (remark && report_is_table(report))
        report_say(report, "%s", remark);
    else if (remark)
        print_line(report->invocation->err, "lanescope: %s: %s", report_trace(report)->title,
                   remark);
    report_skip_line(report);
    buffer_clear(&selected);
}

static struct label describe_amount(struct memory_amount amount)
{
    return label_printf(": %s in %s", format_bytes((double)amount.bytes).text,
                        format_counted(amount.count, "block").text);
}

/* ---- Categories and generations ---- */

#define FIGURE_COLUMNS(is_net, kept)                                           \
    {"persistent_bytes", (is_net) ? NULL : (kept), CELL_STYLE_WEIGHT},         \
        {"persistent_count", (is_net) ? NULL : "#", CELL_STYLE_COUNT},         \
        {"transient_bytes", (is_net) ? NULL : "Transient", CELL_STYLE_WEIGHT}, \
        {"transient_count", (is_net) ? NULL : "#", CELL_STYLE_COUNT},          \
        {"net_bytes", (is_net) ? "Net change" : NULL, CELL_STYLE_WEIGHT},      \
        {"net_count", (is_net) ? "# Net" : NULL, CELL_STYLE_COUNT},            \
        {"total_bytes", "Total", CELL_STYLE_WEIGHT},                           \
    {                                                                          \
        "total_count", "#", CELL_STYLE_COUNT                                   \
    }

#define AMOUNT_VALUES(amount, is_known)                  \
    (is_known) ? int_value((amount).bytes) : NULL_VALUE, \
        (is_known) ? int_value((amount).count) : NULL_VALUE

#define FIGURE_VALUES(is_net, figures)                              \
    AMOUNT_VALUES((figures).of[LIFESPAN_PERSISTENT], !(is_net)),    \
        AMOUNT_VALUES((figures).of[LIFESPAN_TRANSIENT], !(is_net)), \
        AMOUNT_VALUES((figures).of[LIFESPAN_PERSISTENT], is_net),   \
        AMOUNT_VALUES((figures).of[LIFESPAN_ALL], true)

static bool print_categories(struct report *report, struct memory_filter filter)
{
    struct memory_categories categories = {0};
    const struct memory_answer answer = memory_categories_during(
        report_trace(report), &filter, &report->selection.time, &report->progress, &categories);
    if (!accept(report, answer))
        return false;
    const bool is_net = categories.is_net;
    const struct column columns[] = {
        {"category"}, {"kind"}, FIGURE_COLUMNS(is_net, "Persistent"), {NULL, "Category"}};
    struct printout printout;
    print_title(report, &filter, "", answer.remark);
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns), UNIT_BYTES);
    const size_t count = categories.rows.count - categories.sum_count;
    for (size_t i = 0; i < categories.sum_count + MIN(count, report->settings.row_limit); i++) {
        const struct memory_category *row = &categories.rows.items[i];
        if (!PRINTOUT_ROW(&printout, string_value(row->name), string_value(kind_words[row->kind]),
                          FIGURE_VALUES(is_net, row->figures), string_value(row->name)))
            break;
    }
    printout_end(&printout);
    report_note_limit(report, count);
    memory_categories_clear(&categories);
    return true;
}

static bool print_generations(struct report *report, struct memory_filter filter)
{
    struct memory_generations generations = {0};
    const struct memory_answer answer =
        memory_generations(report_trace(report), &filter, &report->progress, &generations);
    if (!accept(report, answer))
        return false;
    const bool is_net = generations.is_net;
    const struct column columns[] = {{"generation", "Generation"},
                                     {"start_ns", "From", CELL_STYLE_DURATION},
                                     {"end_ns", "To", CELL_STYLE_DURATION},
                                     FIGURE_COLUMNS(is_net, "Growth")};
    struct printout printout;
    print_title(report, &filter, "", answer.remark);
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns), UNIT_BYTES);
    for (size_t i = 0; i < MIN(generations.rows.count, report->settings.row_limit); i++) {
        const struct memory_generation *row = &generations.rows.items[i];
        if (!PRINTOUT_ROW(&printout, string_value(row->name), int_value(row->range.start_ns),
                          int_value(row->range.end_ns), FIGURE_VALUES(is_net, row->figures)))
            break;
    }
    printout_end(&printout);
    report_note_limit(report, generations.rows.count);
    memory_generations_clear(&generations);
    return true;
}

/* ---- Blocks and their stacks ---- */

/* A table has room only for the innermost few of the program's own functions. */
static void describe_stack(struct report *report, stack_id stack, struct buffer *out)
{
    struct frame_list frames = {0};
    frames_of_stack(&report->document->frames, stack, &frames);
    const bool is_brief = report_is_table(report);
    for (size_t depth = is_brief ? memory_caller_depth(&report->document->frames, &frames) : 0;
         depth < frames.count && !(is_brief && out->length > STACK_BYTES_IN_TABLE); depth++)
        buffer_printf(out, "%s%s", out->length ? " < " : "",
                      frames_get(&report->document->frames, frames.items[depth])->name);
    ARRAY_CLEAR(&frames);
}

static bool print_block(struct report *report, struct printout *printout,
                        const struct allocation *block)
{
    struct buffer stack = {0};
    describe_stack(report, block->stack, &stack);
    const struct label address = label_printf("0x%" PRIx64, block->address);
    const struct label created = format_time(block->start_ns, NS_PER_US);
    const struct label freed = format_time(block->end_ns, NS_PER_US);
    const bool goes_on = PRINTOUT_ROW(
        printout, int_value(block->size_bytes), int_or_null(block->start_ns, NO_TIME),
        int_or_null(block->end_ns, NO_TIME), string_value(block->start_ns < 0 ? "-" : created.text),
        string_value(block->end_ns < 0 ? "-" : freed.text), string_value(address.text),
        string_value(kind_words[block->kind]),
        name_value(trace_string(report_trace(report), block->category)), name_value(stack.data));
    buffer_clear(&stack);
    return goes_on;
}

static bool print_blocks(struct report *report, struct memory_filter filter)
{
    static const struct column columns[] = {
        {"size", "Size", CELL_STYLE_WEIGHT},
        {"start_ns"},
        {"end_ns"},
        {NULL, "Created", CELL_STYLE_FIGURE},
        {NULL, "Freed", CELL_STYLE_FIGURE},
        {"address", "Address"},
        {"kind"},
        {"category", "Category"},
        {"stack", "Stack"},
    };
    struct memory_blocks blocks = {0};
    const struct memory_answer answer =
        memory_blocks_during(report_trace(report), &filter, &report->selection.time,
                             report->settings.row_limit, &report->progress, &blocks);
    if (!accept(report, answer))
        return false;
    struct printout printout;
    print_title(report, &filter, describe_amount(blocks.matched).text, answer.remark);
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns), UNIT_BYTES);
    for (size_t i = 0;
         i < blocks.rows.count && print_block(report, &printout, &blocks.rows.items[i]);)
        i++;
    printout_end(&printout);
    report_note_limit(report, (size_t)blocks.matched.count);
    memory_blocks_clear(&blocks);
    return true;
}

static bool print_tree(struct report *report, struct memory_filter filter)
{
    struct profile profile = {0};
    struct memory_answer answer = {0};
    for (size_t i = 0; i < report->selection.time.count && answer.status == MEMORY_ANSWERED; i++) {
        filter.range = report->selection.time.items[i];
        answer = profile_add_blocks(&profile, report_trace(report), &filter, &report->progress);
    }
    const bool is_built = accept(report, answer) && report_build_tree_of(report, &profile);
    profile_clear(&profile);
    if (is_built) {
        const struct tree_node *root = calltree_node(&report->tree, ROOT_NODE);
        const struct memory_amount amount = {root->total, root->count};
        print_title(report, &filter, describe_amount(amount).text, answer.remark);
        report_print_tree(report, UNIT_BYTES);
    }
    return is_built;
}

static bool print_memory(struct report *report)
{
    struct invocation *invocation = report->invocation;
    const char *generation = option_value(&invocation->arguments, OPTION_GENERATION);
    struct memory_filter filter = {
        report->settings.range,
        (enum memory_scope)word_of(invocation, OPTION_SCOPE, scope_words, MEMORY_SCOPE_LIMIT),
        (enum lifespan)word_of(invocation, OPTION_LIFESPAN, lifespan_words, LIFESPAN_LIMIT),
        option_value(&invocation->arguments, OPTION_CATEGORY),
    };
    const enum allocation_level level = memory_level(report_trace(report));
    if (level == LEVEL_NONE)
        return report_lacks(report, "allocations", LACK_ALLOCATIONS);
    if (level == LEVEL_STATISTICS && (generation || report_has_option(report, OPTION_RANGE) ||
                                      report_has_option(report, OPTION_SIGNPOST)))
        return FAIL(&invocation->error, "%s has %s, which are of the whole run and have no times",
                    report_trace(report)->title, allocation_level_name(level));
    if ((filter.category && !memory_find_category(report_trace(report), filter.category,
                                                  &report->progress, &invocation->error)) ||
        (generation && !memory_find_generation(report_trace(report), generation, &filter.generation,
                                               &invocation->error))) {
        error_prefix(&invocation->error, report_trace(report)->title);
        return false;
    }
    if (report_has_option(report, OPTION_GENERATIONS))
        return print_generations(report, filter);
    if (report_has_option(report, OPTION_BLOCKS))
        return print_blocks(report, filter);
    return (report_has_option(report, OPTION_TREE) ? print_tree : print_categories)(report, filter);
}

static enum exit_status run_memory(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    if (options_given(arguments, OPTION_LIST(OPTION_GENERATIONS, OPTION_BLOCKS, OPTION_TREE)) > 1)
        return USAGE_ERROR(invocation, "choose one of --generations, --blocks and --tree");
    if (options_given(arguments, OPTION_LIST(BYTE_TREE_OPTIONS)) &&
        !option_is_given(arguments, OPTION_TREE))
        return USAGE_ERROR(invocation, "the options that shape a call tree need --tree");
    if (options_given(arguments, OPTION_LIST(OPTION_INVERT, OPTION_TOP_FUNCTIONS)) > 1)
        return USAGE_ERROR(invocation, "choose one of --invert and --top-functions");
    if (option_is_given(arguments, OPTION_GENERATIONS) &&
        options_given(arguments, OPTION_LIST(OPTION_SIGNPOST, OPTION_GENERATION, OPTION_LIFESPAN)))
        return USAGE_ERROR(invocation,
                           "--generations does not go with --signpost, --generation or --lifespan");
    if (word_of(invocation, OPTION_SCOPE, scope_words, MEMORY_SCOPE_LIMIT) == MEMORY_SCOPE_LIMIT)
        return USAGE_ERROR(invocation, "--scope takes all, heap, vm or regions");
    if (word_of(invocation, OPTION_LIFESPAN, lifespan_words, LIFESPAN_LIMIT) == LIFESPAN_LIMIT)
        return USAGE_ERROR(invocation, "--lifespan takes all, persistent or transient");
    return report_run(invocation, (struct report_settings){MEMORY_ROWS}, print_memory);
}

const struct command memory_command = {
    .name = "memory",
    .synopsis = "FILE...",
    .summary = "sum the allocations by category, by generation or by caller",
    .options =
        OPTION_LIST(LOADING_OPTIONS, OPTION_FORMAT, OPTION_RANGE, OPTION_SIGNPOST, OPTION_SCOPE,
                    OPTION_LIFESPAN, OPTION_CATEGORY, OPTION_GENERATION, OPTION_GENERATIONS,
                    OPTION_BLOCKS, OPTION_TREE, BYTE_TREE_OPTIONS, OPTION_LIMIT_ROWS),
    .run = run_memory,
};
