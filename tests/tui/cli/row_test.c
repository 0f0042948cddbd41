/* One description of some columns, as each medium shows it. */
#include "tests/support/testing.h"
#include "tui/cli/printer.h"
#include "tui/widgets/list.h"

struct job {
    const char *name, *note;
    int64_t total_ns;
    bool is_sampled;
    double percent;
};

static const struct job jobs[] = {
    {"=load", NULL, 31400000, false, 2.0 / 3},
    {"idle", "", 0, false, 0},
    {"draw", "late", 5000000, true, 99.999},
};

static void describe_job(struct row *row, void *context, const void *item)
{
    (void)context;
    const struct job *job = item;
    struct row_cell total = duration_cell(job->total_ns);
    total.is_estimate = job->is_sampled;
    ROW_ADD(row, text_cell(job->name), "name", "Job");
    ROW_ADD(row, total, "total_ns", "Total");
    ROW_ADD(row, percent_cell(job->percent), "percent", "%", IN_PRINT);
    ROW_ADD(row, count_cell(job->is_sampled), "is_sampled");
    ROW_ADD(row, text_cell(job->note), "note", "Note", .is_optional = true);
    ROW_ADD(row, count_cell(1234), NULL, "Runs", ON_SCREEN);
}

static struct rows first_jobs(size_t count)
{
    return (struct rows){describe_job, NULL, jobs, sizeof *jobs, count};
}

static void assert_printed(enum output_format format, struct rows rows, const char *wanted)
{
    struct printer printer = {fopen("rows", "w"), format};
    assert_true(printer_add_rows(&printer, rows));
    printer_finish(&printer);
    fclose(printer.file);
    struct buffer text = {0};
    read_file("rows", &text);
    assert_string_equal(buffer_string(&text), wanted);
    buffer_clear(&text);
}

TEST(scripts_get_plain_values_under_the_fields)
{
    assert_printed(FORMAT_CSV, first_jobs(3),
                   "name,total_ns,percent,is_sampled,note\n"
                   "'=load,31400000,0.67,0,\n"
                   "idle,0,0,0,\n"
                   "draw,5000000,100,1,late\n");
    assert_printed(FORMAT_JSON, first_jobs(1),
                   "[\n{\"name\":\"=load\",\"total_ns\":31400000,\"percent\":0.67,"
                   "\"is_sampled\":0,\"note\":null}\n]\n");
}

TEST(a_table_has_units_and_only_the_optional_columns_that_say_something)
{
    assert_printed(FORMAT_TABLE, first_jobs(3),
                   "Job       Total       %  Note\n"
                   "=load   31.4 ms    0.7%\n"
                   "idle          -    0.0%\n"
                   "draw   ~5.00 ms  100.0%  late\n");
    assert_printed(FORMAT_TABLE, first_jobs(2),
                   "Job      Total     %\n"
                   "=load  31.4 ms  0.7%\n"
                   "idle         -  0.0%\n");
}

TEST(no_rows_still_have_their_header)
{
    assert_printed(FORMAT_TSV, first_jobs(0), "name\ttotal_ns\tpercent\tis_sampled\tnote\n");
    assert_printed(FORMAT_TABLE, first_jobs(0), "Job  Total  %\n");
    assert_printed(FORMAT_JSON, first_jobs(0), "[]\n");
}

TEST(a_list_shows_the_same_rows_in_its_own_order)
{
    struct rows rows = first_jobs(2);
    rows.order = (const uint32_t[]){2, 1};
    struct list list = {0};
    struct buffer text = {0};
    list_show(&list, rows);
    list_measure(&list);
    list_print(&list, 0, rows.count, &text);
    assert_string_equal(text.data, "Job\tTotal\tNote\tRuns\n"
                                   "draw\t≈ 5.00 ms\tlate\t1,234\n"
                                   "idle\t0 ns\t\t1,234\n");
    assert_ptr_equal(list_selection(&list), &jobs[2]);
    buffer_clear(&text);
    list_clear(&list);
}

RUN_TESTS(cmocka_unit_test(scripts_get_plain_values_under_the_fields),
          cmocka_unit_test(a_table_has_units_and_only_the_optional_columns_that_say_something),
          cmocka_unit_test(no_rows_still_have_their_header),
          cmocka_unit_test(a_list_shows_the_same_rows_in_its_own_order))
