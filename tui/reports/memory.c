/* `memory`: Allocations by category, by generation, block by block, or as a call tree.
 *
 * The queries take one range. Signposts select several, which are asked about in turn and added up,
 * so a block is persistent if it outlives the instance that created it. */
#include "core/base/arith.h"
#include "core/query/memory/during.h"
#include "core/query/memory/profile.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/views/memory/columns.h"

#define MEMORY_ROWS 25

#define BYTE_TREE_OPTIONS                                                                     \
    OPTION_INVERT, OPTION_TOP_FUNCTIONS, OPTION_HIDE_SYSTEM, OPTION_FOCUS, OPTION_FLATTEN,    \
        OPTION_FOLD_RECURSION, OPTION_CHARGE, OPTION_PRUNE, OPTION_BY_IMAGE, OPTION_HEAVIEST, \
        OPTION_DEPTH, OPTION_MIN_PERCENT

static const char *const scope_words[] = {"all", "heap", "vm", "regions", NULL};
static const char *const lifespan_words[] = {"all", "persistent", "transient", NULL};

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
    report_say(report, "%s%s%s: %s, %s%s", buffer_string(&report->subject), generation ? ", " : "",
               generation ? generation : "",
               filter->category ? filter->category : memory_scope_name(filter->scope),
               lifespan_name(filter->lifespan), finding);
    report_say(report, "Level: %s", allocation_level_name(memory_level(report_trace(report))));
    if (remark && report_is_table(report))
        report_say(report, "%s", remark);
    else if (remark)
        report_warn(report, remark);
    report_skip_line(report);
}

static struct label describe_amount(struct memory_amount amount)
{
    return label_printf(": %s in %s", format_bytes((double)amount.bytes).text,
                        format_counted(amount.count, "block").text);
}

static bool print_list(struct report *report, struct memory_filter filter)
{
    struct trace *trace = report_trace(report);
    const struct range_set *time = &report->selection.time;
    const size_t most = report->settings.row_limit;
    struct memory_table table = {&report->document->frames, filter};
    struct memory_answer answer;
    struct rows rows;
    struct label finding = {0};
    if (report_has_option(report, OPTION_GENERATIONS)) {
        answer = memory_generations(trace, &filter, &report->progress, &table.generations);
        rows = generation_rows(&table);
    } else if (report_has_option(report, OPTION_BLOCKS)) {
        answer = memory_blocks_during(trace, &filter, time, most, &report->progress, &table.blocks);
        rows = block_rows(&table);
        finding = describe_amount(table.blocks.matched);
    } else {
        answer =
            memory_categories_during(trace, &filter, time, &report->progress, &table.categories);
        rows = category_rows(&table);
    }
    const bool is_answered = accept(report, answer);
    if (is_answered) {
        /* The limit spares the sums, and the query has already cut the blocks to it. */
        const size_t sum_count = table.categories.sum_count;
        print_title(report, &filter, finding.text, answer.remark);
        report_print_first(report, rows, sum_count + MIN(rows.count, most));
        report_note_limit(report, MAX(rows.count - sum_count, (size_t)table.blocks.matched.count));
    }
    memory_table_clear(&table);
    return is_answered;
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

static bool print_leaks(struct report *report)
{
    const char *finding = leaks_finding(report_trace(report));
    if (!finding)
        return FAIL(&report->invocation->error, "%s has no recording of Leaks",
                    report_trace(report)->title);
    struct memory_table table = {&report->document->frames};
    report_say(report, "Leaks: %s", finding);
    report_skip_line(report);
    const bool is_done = leaks_find(table.frames, &report->progress, &table.leaks);
    const struct rows rows = leak_rows(&table);
    if (is_done) {
        report_print_first(report, rows, 1 + MIN(rows.count, report->settings.row_limit));
        report_note_limit(report, MAX(rows.count, 1) - 1);
    }
    memory_table_clear(&table);
    return is_done;
}

static bool print_memory(struct report *report)
{
    struct invocation *invocation = report->invocation;
    const char *generation = option_value(&invocation->arguments, OPTION_GENERATION);
    struct memory_filter filter = {
        report->settings.range,
        (enum memory_scope)option_choice(&invocation->arguments, OPTION_SCOPE, scope_words),
        (enum lifespan)option_choice(&invocation->arguments, OPTION_LIFESPAN, lifespan_words),
        option_value(&invocation->arguments, OPTION_CATEGORY),
    };
    const enum allocation_level level = memory_level(report_trace(report));
    if (report_has_option(report, OPTION_LEAKS))
        return print_leaks(report);
    if (level == LEVEL_NONE && leaks_finding(report_trace(report)))
        return FAIL(&invocation->error, "%s has no allocations; --leaks lists its leaks",
                    report_trace(report)->title);
    if (level == LEVEL_NONE)
        return report_lacks(report, "allocations", LACK_ALLOCATIONS);
    if (level == LEVEL_STATISTICS &&
        (generation || report_has_option(report, OPTION_RANGE) || report->instances.count))
        return FAIL(&invocation->error, "%s has %s, which are of the whole run and have no times",
                    report_trace(report)->title, allocation_level_name(level));
    if ((filter.category && !memory_find_category(report_trace(report), filter.category,
                                                  &report->progress, &invocation->error)) ||
        (generation && !memory_find_generation(report_trace(report), generation, &filter.generation,
                                               &invocation->error))) {
        error_prefix(&invocation->error, report_trace(report)->title);
        return false;
    }
    return (report_has_option(report, OPTION_TREE) ? print_tree : print_list)(report, filter);
}

static enum exit_status run_memory(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    if (options_given(arguments, OPTION_LIST(OPTION_GENERATIONS, OPTION_BLOCKS, OPTION_TREE)) > 1)
        return USAGE_ERROR(invocation, "choose one of --generations, --blocks and --tree");
    if (option_is_given(arguments, OPTION_LEAKS) &&
        options_given(arguments,
                      OPTION_LIST(OPTION_RANGE, OPTION_SIGNPOST, OPTION_DURING, OPTION_SCOPE,
                                  OPTION_LIFESPAN, OPTION_CATEGORY, OPTION_GENERATION,
                                  OPTION_GENERATIONS, OPTION_BLOCKS, OPTION_TREE)))
        return USAGE_ERROR(
            invocation,
            "--leaks is of the whole run, and goes with no option that picks or lists blocks");
    if (options_given(arguments, OPTION_LIST(BYTE_TREE_OPTIONS)) &&
        !option_is_given(arguments, OPTION_TREE))
        return USAGE_ERROR(invocation, "the options that shape a call tree need --tree");
    if (options_given(arguments, OPTION_LIST(OPTION_INVERT, OPTION_TOP_FUNCTIONS)) > 1)
        return USAGE_ERROR(invocation, "choose one of --invert and --top-functions");
    if (option_is_given(arguments, OPTION_GENERATIONS) &&
        options_given(arguments, OPTION_LIST(OPTION_SIGNPOST, OPTION_DURING, OPTION_GENERATION,
                                             OPTION_LIFESPAN)))
        return USAGE_ERROR(
            invocation,
            "--generations does not go with --signpost, --during, --generation or --lifespan");
    if (option_choice(arguments, OPTION_SCOPE, scope_words) == MEMORY_SCOPE_LIMIT)
        return USAGE_ERROR(invocation, "--scope takes all, heap, vm or regions");
    if (option_choice(arguments, OPTION_LIFESPAN, lifespan_words) == LIFESPAN_LIMIT)
        return USAGE_ERROR(invocation, "--lifespan takes all, persistent or transient");
    return report_run(invocation, (struct report_settings){MEMORY_ROWS}, print_memory);
}

const struct command memory_command = {
    .name = "memory",
    .synopsis = "FILE...",
    .summary = "sum the allocations by category, by generation or by caller",
    .options =
        OPTION_LIST(LOADING_OPTIONS, OPTION_FORMAT, OPTION_FAIL_IF, OPTION_ANYWAY, OPTION_NO_INLINE,
                    OPTION_RANGE, OPTION_SIGNPOST, OPTION_DURING, OPTION_SCOPE, OPTION_LIFESPAN,
                    OPTION_CATEGORY, OPTION_GENERATION, OPTION_GENERATIONS, OPTION_BLOCKS,
                    OPTION_TREE, OPTION_LEAKS, BYTE_TREE_OPTIONS, OPTION_LIMIT_ROWS),
    .run = run_memory,
};
