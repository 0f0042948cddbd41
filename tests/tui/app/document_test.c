/* Two traces, open at once. Their stacks, frames and lanes have the same ids, and mean different
 * things, so anything that the documents shared would show. */
#include "core/query/calls/calltree.h"
#include "core/query/events/signposts.h"
#include "tests/support/sketch.h"
#include "tui/app/app.h"

static struct trace *write_job(const char *path, const char *stack, int length_ms)
{
    remove(path);
    struct writer *writer = sketch_begin(path);
    const owner_id thread = sketch_thread(writer, 1, 1, "main");
    sketch_samples(writer, thread, STATE_RUNNING, 0, length_ms, stack);
    sketch_signpost(writer, thread, "c", "job", (struct range){0, length_ms * MS});
    return finish_database(writer, path);
}

static struct document *open_job(const char *path, const char *stack, int length_ms)
{
    return document_new(write_job(path, stack, length_ms), NULL, &(struct load_request){0});
}

static void assert_job(struct document *document, const char *function, int length_ms)
{
    const struct progress progress = {0};
    struct selection selection;
    struct signpost_summary signposts = {0};
    struct profile profile = {0};
    struct calltree tree = {0};
    selection_init(&selection, document->trace, document_extent(document));
    assert_true(signposts_summarize(&signposts, &document->frames, &selection,
                                    &(struct lane_list){0}, &progress));
    assert_int_equal(signposts.grouping.groups.count, 1);
    assert_int_equal(signposts.grouping.groups.items[0].total_ns, length_ms * MS);

    assert_true(profile_add_samples(&profile, &selection, &progress));
    assert_true(
        calltree_build(&tree, &document->stacks, &profile, &(struct tree_options){0}, &progress));
    const node_id heaviest = calltree_heaviest(&tree, ROOT_NODE);
    const struct tree_node *leaf = calltree_node(&tree, heaviest);
    assert_string_equal(stack_table_function(&document->stacks, leaf->function).name, function);
    assert_string_equal(frames_get(&document->frames, leaf->frame)->name, function);
    assert_int_equal(leaf->self, length_ms * MS);

    calltree_clear(&tree);
    profile_clear(&profile);
    signpost_summary_clear(&signposts);
    selection_clear(&selection);
}

TEST(each_document_answers_for_its_own_trace)
{
    struct document *old = open_job("old.db", "main;parse", 10);
    struct document *new = open_job("new.db", "main;scan", 30);
    assert_job(old, "parse", 10);
    assert_job(new, "scan", 30);
    assert_job(old, "parse", 10);

    document_replace_trace(old, write_job("other.db", "main;load;decode", 20));
    assert_job(old, "decode", 20);
    trace_close(document_release(old));
    assert_job(new, "scan", 30);
    trace_close(document_release(new));
}

TEST(a_document_is_queried_beside_the_one_that_the_app_shows)
{
    struct document *baseline = open_job("old.db", "main;parse", 10);
    struct app app;
    struct grid grid = {0};
    app_init(&app, open_job("new.db", "main;scan", 30));
    for (enum view_id view = 0; view < TABBED_VIEW_LIMIT; view++) {
        app_show_view(&app, view);
        app_draw(&app, &grid, 80, 24);
        assert_job(baseline, "parse", 10);
        assert_job(app.document, "scan", 30);
    }
    grid_clear(&grid);
    trace_close(app_finish(&app));
    trace_close(document_release(baseline));
}

RUN_TESTS(cmocka_unit_test(each_document_answers_for_its_own_trace),
          cmocka_unit_test(a_document_is_queried_beside_the_one_that_the_app_shows))
