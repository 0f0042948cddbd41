/* The call tree's options and ways of moving, on stacks small enough to check by eye. */
#include "core/query/compare/changes.h"
#include "tests/support/sketch.h"

static const struct progress unwatched;

struct scene {
    struct trace *trace;
    struct frames frames;
    struct stack_table stacks;
    struct profile profile;
    struct calltree tree;
    struct buffer text;
};

static void read_scene(struct scene *scene, struct trace *trace)
{
    *scene = (struct scene){trace, {trace}, {&scene->frames}};
    struct selection selection;
    selection_init(&selection, scene->trace, ALL_TIME);
    assert_true(profile_add_samples(&scene->profile, &selection, &unwatched));
    selection_clear(&selection);
}

static void open_scene(struct scene *scene)
{
    struct writer *writer = sketch_begin("tree.db");
    const owner_id one = sketch_thread(writer, 1, 11, "one");
    const owner_id two = sketch_thread(writer, 1, 12, "two");
    sketch_samples(writer, one, STATE_RUNNING, 0, 5, "main;walk;walk;sys`copy");
    sketch_samples(writer, one, STATE_RUNNING, 10 * MS, 3, "main;walk;sys`sort;walk");
    sketch_samples(writer, one, STATE_BLOCKED, 20 * MS, 7, "main;sys`read");
    sketch_samples(writer, two, STATE_RUNNING, 0, 2, "sys`start;sys`copy");
    sketch_samples(writer, two, STATE_RUNNING, 10 * MS, 1, "");
    read_scene(scene, finish_database(writer, "tree.db"));
}

static void close_scene(struct scene *scene)
{
    buffer_clear(&scene->text);
    calltree_clear(&scene->tree);
    profile_clear(&scene->profile);
    stack_table_clear(&scene->stacks);
    frames_clear(&scene->frames);
    trace_close(scene->trace);
}

/* "name total/self(children)" */
static void spell(struct calltree *tree, node_id id, struct buffer *out)
{
    const struct node_span children = calltree_children(tree, id);
    const struct tree_node node = *calltree_node(tree, id);
    assert_int_equal(node.has_children, children.count > 0);
    assert_int_equal(node.total, node.count * MS);
    calltree_describe(tree, id, out);
    buffer_printf(out, node.self ? " %d/%d" : " %d", (int)node.count, (int)node.self_count);
    for (uint32_t i = 0; i < children.count; i++) {
        buffer_add_string(out, i ? ", " : "(");
        spell(tree, children.first + i, out);
    }
    buffer_add_string(out, children.count ? ")" : "");
}

static const char *built(struct scene *scene, struct tree_options options)
{
    assert_true(
        calltree_build(&scene->tree, &scene->stacks, &scene->profile, &options, &unwatched));
    buffer_truncate(&scene->text, 0);
    spell(&scene->tree, ROOT_NODE, &scene->text);
    return buffer_string(&scene->text);
}

static function_id function_named(struct scene *scene, const char *name)
{
    built(scene, (struct tree_options){.all_states = true});
    return calltree_node(&scene->tree, calltree_search(&scene->tree, 0, text_of(name), false))
        ->function;
}

TEST(shapes)
{
    struct scene scene;
    open_scene(&scene);
    assert_string_equal(built(&scene, (struct tree_options){0}),
                        "All 11(main 8(walk 8(walk 5(copy 5/5), sort 3(walk 3/3))),"
                        " start 2(copy 2/2), (no stack) 1/1)");
    assert_string_equal(built(&scene, (struct tree_options){TREE_INVERTED}),
                        "All 11(copy 7/7(walk 5(walk 5(main 5)), start 2),"
                        " walk 3/3(sort 3(walk 3(main 3))), (no stack) 1/1)");
    assert_string_equal(built(&scene, (struct tree_options){TREE_TOP_FUNCTIONS}),
                        "All 11(main 8(walk 8(walk 5(copy 5/5), sort 3(walk 3/3))),"
                        " walk 8/3(walk 5(copy 5/5), sort 3(walk 3/3)), copy 7/7,"
                        " sort 3(walk 3/3), start 2(copy 2/2), (no stack) 1/1)");
    close_scene(&scene);
}

TEST(filters)
{
    struct scene scene;
    open_scene(&scene);
    assert_string_equal(built(&scene, (struct tree_options){.hides_system = true}),
                        "All 11(main 8(walk 8(walk 8/8)), (system libraries) 2/2, (no stack) 1/1)");
    assert_contains(built(&scene, (struct tree_options){.flattens_recursion = true}),
                    "main 8(walk 8(copy 5/5, sort 3(walk 3/3)))");
    assert_contains(
        built(&scene, (struct tree_options){.hides_system = true, .flattens_recursion = true}),
        "main 8(walk 8/8)");
    const function_id walk = function_named(&scene, "walk"), copy = function_named(&scene, "copy");
    assert_string_equal(built(&scene, (struct tree_options){.focus = walk}),
                        "All 8(walk 8(walk 5(copy 5/5), sort 3(walk 3/3)))");
    assert_string_equal(built(&scene, (struct tree_options){.focus = copy, .hides_system = true}),
                        "All 7(copy 7/7)");
    assert_string_equal(built(&scene, (struct tree_options){.focus = walk, .by_thread = true}),
                        "All 8(one (App1) 8(walk 8(walk 5(copy 5/5), sort 3(walk 3/3))))");
    close_scene(&scene);
}

TEST(groups)
{
    struct scene scene;
    open_scene(&scene);
    assert_true(profile_has_waits(&scene.profile));
    assert_contains(built(&scene, (struct tree_options){.all_states = true}),
                    "All 18(main 15(walk 8(walk 5(copy 5/5), sort 3(walk 3/3)), read 7/7),");
    assert_string_equal(
        built(&scene, (struct tree_options){TREE_INVERTED, .by_thread = true, .by_state = true}),
        "All 18(one (App1) 15(Running 8(copy 5/5(walk 5(walk 5(main 5))),"
        " walk 3/3(sort 3(walk 3(main 3)))), Blocked 7(read 7/7(main 7))),"
        " two (App1) 3(Running 3(copy 2/2(start 2), (no stack) 1/1)))");
    close_scene(&scene);
}

TEST(search_visits_matches_in_order_and_wraps)
{
    struct scene scene;
    open_scene(&scene);
    const int expected_counts[] = {
        [TREE_TOP_DOWN] = 3, [TREE_INVERTED] = 4, [TREE_TOP_FUNCTIONS] = 7};
    for (enum tree_shape shape = 0; shape <= TREE_TOP_FUNCTIONS; shape++) {
        struct calltree *tree = &scene.tree;
        calltree_build(tree, &scene.stacks, &scene.profile, &(struct tree_options){shape},
                       &unwatched);
        const node_id first = calltree_search(tree, ROOT_NODE, TEXT("WAL"), false);
        int count = 0;
        for (node_id id = first; !count || id != first; count++) {
            const node_id next = calltree_search(tree, id, TEXT("wal"), false);
            assert_int_equal(calltree_search(tree, next, TEXT("wal"), true), id);
            id = next;
        }
        assert_int_equal(count, expected_counts[shape]);
        assert_int_equal(calltree_search(tree, first, TEXT("read"), false), 0);
    }
    close_scene(&scene);
}

TEST(heaviest_stack_and_counterpart)
{
    struct scene scene;
    open_scene(&scene);
    built(&scene, (struct tree_options){.all_states = true});
    const node_id end = calltree_heaviest(&scene.tree, ROOT_NODE);
    assert_int_equal(calltree_node(&scene.tree, end)->depth, 4);
    assert_int_equal(calltree_node(&scene.tree, end)->self, 5 * MS);

    struct calltree running = {0};
    calltree_build(&running, &scene.stacks, &scene.profile, &(struct tree_options){0}, &unwatched);
    const node_id twin = calltree_counterpart(&running, &scene.tree, end);
    assert_int_equal(twin, calltree_heaviest(&running, ROOT_NODE));
    const node_id read = calltree_search(&scene.tree, ROOT_NODE, TEXT("read"), false);
    assert_int_equal(calltree_counterpart(&running, &scene.tree, read), 0);
    calltree_clear(&running);
    close_scene(&scene);
}

TEST(stack_test_agrees_with_the_total)
{
    struct scene scene;
    open_scene(&scene);
    built(&scene, (struct tree_options){.all_states = true});
    struct function_list functions = {0};
    calltree_functions(&scene.tree, &functions);
    assert_int_equal(functions.count, 7);
    ARRAY_EACH (const struct function_weight, function, &functions) {
        struct stack_test test = {&scene.stacks, function->function};
        int64_t total = 0;
        ARRAY_EACH (const struct strand, strand, &scene.profile.strands)
            ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks)
                total += stack_test_passes(&test, stack->stack) ? stack->weight : 0;
        assert_int_equal(total, function->total);
        stack_test_clear(&test);
    }
    ARRAY_CLEAR(&functions);
    close_scene(&scene);
}

static bool cancel_at_once(void *context, const char *stage, double fraction)
{
    (void)context, (void)stage, (void)fraction;
    return false;
}

TEST(a_cancelled_build_leaves_an_empty_tree_and_can_be_repeated)
{
    enum {
        DEPTH = 50000
    };
    struct writer *writer = sketch_begin("deep.db");
    const frame_id frame = writer_frame(writer, &(struct frame){TEXT("again")});
    stack_id stack = 0;
    for (int i = 0; i < DEPTH; i++)
        stack = writer_stack_push(writer, stack, frame);
    sketch_samples(writer, 0, STATE_NONE, 0, 1, "");
    struct scene scene = {finish_database(writer, "deep.db")};
    scene.frames.trace = scene.trace;
    scene.stacks.frames = &scene.frames;
    struct strand strand = {0};
    ARRAY_PUSH(&strand.stacks, (struct weighted_stack){stack, 1, 4096});
    ARRAY_PUSH(&scene.profile.strands, strand);

    const struct tree_options options = {0};
    const struct progress impatient = {cancel_at_once};
    assert_false(calltree_build(&scene.tree, &scene.stacks, &scene.profile, &options, &impatient));
    assert_int_equal(calltree_heaviest(&scene.tree, ROOT_NODE), ROOT_NODE);
    assert_true(calltree_build(&scene.tree, &scene.stacks, &scene.profile, &options, &unwatched));
    const node_id end = calltree_heaviest(&scene.tree, ROOT_NODE);
    assert_int_equal(calltree_node(&scene.tree, end)->depth, DEPTH);
    assert_int_equal(calltree_node(&scene.tree, end)->self, 4096);
    close_scene(&scene);
}

static struct trace *trace_with_inlining(void)
{
    struct writer *writer = sketch_begin("inlined.db");
    const owner_id thread = sketch_thread(writer, 1, 11, "one");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 5, "main|load;parse|step|sys`find");
    sketch_samples(writer, thread, STATE_RUNNING, 10 * MS, 3, "main|load;parse;step");
    sketch_samples(writer, thread, STATE_RUNNING, 20 * MS, 1, "main;find");
    return finish_database(writer, "inlined.db");
}

TEST(inlined_functions_are_frames_unless_hidden)
{
    struct scene scene;
    read_scene(&scene, trace_with_inlining());
    assert_string_equal(built(&scene, (struct tree_options){0}),
                        "All 9(main 9(load 8(parse 8(step 8/3(find 5/5))), find 1/1))");
    assert_string_equal(built(&scene, (struct tree_options){.hides_system = true}),
                        "All 9(main 9(load 8(parse 8(step 8/8)), find 1/1))");
    const stack_id first = scene.profile.strands.items[0].stacks.items[0].stack;
    struct stack_test test = {&scene.stacks, function_named(&scene, "step")};
    assert_true(stack_test_passes(&test, first));
    assert_string_equal(built(&scene, (struct tree_options){.focus = test.function}),
                        "All 8(step 8/3(find 5/5))");
    stack_test_clear(&test);
    buffer_truncate(&scene.text, 0);
    frames_describe_stack(&scene.frames, first, 100, &scene.text);
    assert_string_equal(scene.text.data, "find < step < parse < load < main");

    scene.frames.hides_inlined = true;
    assert_string_equal(built(&scene, (struct tree_options){0}),
                        "All 9(main 9(parse 8/5(step 3/3), find 1/1))");
    close_scene(&scene);
}

TEST(a_list_of_inlined_frames_counts_as_far_as_it_is_sound)
{
    static const char *const lists[] = {"id", "'x'", "'-1'", "'99999999999999999999,1'", "x'00'"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        trace_close(trace_with_inlining());
        sqlite3 *db;
        char *damage = string_printf("UPDATE ls_frame SET inlined = %s", lists[i]);
        assert_int_equal(sqlite3_open("inlined.db", &db), SQLITE_OK);
        assert_int_equal(sqlite3_exec(db, damage, NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(db);
        free(damage);

        struct scene scene;
        read_scene(&scene, trace_open("inlined.db", &(struct error){0}));
        assert_string_equal(built(&scene, (struct tree_options){0}),
                            "All 9(main 9(parse 8/5(step 3/3), find 1/1))");
        close_scene(&scene);
        remove("inlined.db");
    }
}

RUN_TESTS(cmocka_unit_test(inlined_functions_are_frames_unless_hidden),
          cmocka_unit_test(a_list_of_inlined_frames_counts_as_far_as_it_is_sound),
          cmocka_unit_test(shapes), cmocka_unit_test(filters), cmocka_unit_test(groups),
          cmocka_unit_test(search_visits_matches_in_order_and_wraps),
          cmocka_unit_test(heaviest_stack_and_counterpart),
          cmocka_unit_test(stack_test_agrees_with_the_total),
          cmocka_unit_test(a_cancelled_build_leaves_an_empty_tree_and_can_be_repeated))
