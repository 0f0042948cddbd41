#include "tui/app/overlay.h"

#include "core/base/arith.h"
#include "core/query/overview.h"
#include "tui/app/app.h"
#include "tui/app/typed_commands.h"

#define FAR_ROWS 1000000
#define WHEEL_ROWS 3

static void add_heading(struct sheet *sheet, const char *heading)
{
    if (sheet->lines.count)
        sheet_add(sheet, "", STYLE_PLAIN, STYLE_PLAIN);
    sheet_add(sheet, heading, STYLE_BOLD, STYLE_PLAIN);
}

static void list_actions(struct sheet *sheet, const struct action *action)
{
    for (; action->help; action++) {
        if (!action->run)
            add_heading(sheet, action->help);
        else
            buffer_add_string(sheet_add(sheet,
                                        label_printf("  %s", action_keys_label(action).text).text,
                                        STYLE_ACCENT, STYLE_PLAIN),
                              action->help);
    }
}

static void write_help(struct app *app, struct sheet *sheet)
{
    const struct view *view = views[app->place.view];
    if (app_view_actions(app) != view->actions)
        list_actions(sheet, app_view_actions(app));
    list_actions(sheet, view->actions);
    list_actions(sheet, app_actions);
    add_heading(sheet, "Commands");
    for (const struct typed_command *command = typed_commands; command->name; command++)
        buffer_add_string(sheet_add(sheet,
                                    label_printf("  :%s %s", command->name, command->operand).text,
                                    STYLE_ACCENT, STYLE_PLAIN),
                          command->help);
    if (view->legend) {
        add_heading(sheet, "Reading the screen");
        for (const char *const *entry = view->legend; *entry; entry += 2) {
            char *sign = string_printf("  %s", entry[0]);
            buffer_add_string(sheet_add(sheet, sign, STYLE_ACCENT, STYLE_PLAIN), entry[1]);
            free(sign);
        }
    }
}

static void write_warnings(const struct trace *trace, const char *whose, struct sheet *sheet)
{
    add_heading(
        sheet, label_printf("%s%s", trace->warning_count ? "Warnings" : "No warnings", whose).text);
    for (size_t i = 0; i < trace->warnings.count; i++) {
        const struct warning_info *warning = &trace->warnings.items[i];
        if (i == trace->warning_count)
            add_heading(sheet, "Notes");
        buffer_printf(sheet_add(sheet, label_printf("  %s", warning->name).text,
                                warning->is_note ? STYLE_DIM : STYLE_WARNING, STYLE_PLAIN),
                      "%s× %s", format_count(warning->count).text, warning->detail);
    }
}

static void write_runs(const struct trace *trace, int chosen, struct sheet *sheet)
{
    ARRAY_EACH (const struct run_info, run, &trace->runs) {
        const bool is_chosen = run - trace->runs.items == chosen;
        const struct label label = label_printf("%c Run %d", is_chosen ? '>' : ' ', run->number);
        struct buffer *text =
            sheet_add(sheet, label.text, is_chosen ? STYLE_SELECTED : STYLE_PLAIN, STYLE_PLAIN);
        overview_describe_run(run, text);
        buffer_add_string(text, run->is_loaded ? "  (shown)" : "");
    }
}

/* 0 for a page that is only read. */
static int choice_count(const struct app *app)
{
    if (app->overlay.kind == OVERLAY_BOOKMARKS)
        return (int)app->document->bookmarks.all.count;
    return app->overlay.kind == OVERLAY_RUNS ? (int)app_trace(app)->runs.count : 0;
}

void overlay_open(struct app *app, enum overlay_kind kind)
{
    const struct run_info *loaded = trace_loaded_run(app_trace(app));
    overlay_close(&app->overlay);
    app->overlay =
        (struct overlay){.kind = kind, .chosen = (int)(loaded - app_trace(app)->runs.items)};
}

void overlay_close(struct overlay *overlay)
{
    sheet_clear(&overlay->sheet);
    overlay->kind = OVERLAY_NONE;
}

void overlay_draw(struct app *app, struct area area)
{
    struct overlay *overlay = &app->overlay;
    struct sheet *sheet = &overlay->sheet;
    overlay->page = area_part(area, 1, 1, area.width - 2, area.height - 2);
    sheet_clear(sheet);
    if (overlay->kind == OVERLAY_HELP) {
        write_help(app, sheet);
    } else if (overlay->kind == OVERLAY_WARNINGS) {
        write_warnings(app_trace(app), "", sheet);
        if (baseline_recording(app))
            write_warnings(app->place.baseline.trace, " in the baseline", sheet);
    } else if (overlay->kind == OVERLAY_BOOKMARKS) {
        const int x = area_text(area, 1, 0, TEXT("Bookmarks"), STYLE_BOLD);
        area_text(area, x + 2, 0, TEXT("reports take one as --range @NAME"), STYLE_DIM);
        bookmarking_write_list(app, sheet);
    } else {
        write_runs(app_trace(app), overlay->chosen, sheet);
    }
    if (choice_count(app))
        sheet->scroll =
            CLAMP(sheet->scroll, overlay->chosen - overlay->page.height + 1, overlay->chosen);
    int label_width = 0;
    ARRAY_EACH (const struct sheet_line, line, &sheet->lines)
        if (line->text.length)
            label_width = MAX(label_width, shown_width(text_of(line->label)) + 3);
    const int hidden = sheet_draw(sheet, overlay->page, CLAMP(label_width, 12, area.width / 2),
                                  !choice_count(app));
    if (hidden)
        area_printf(area, 1, area.height - 1, STYLE_DIM, "▼ %s",
                    format_counted(hidden, "more line").text);
}

static void move(struct app *app, int rows)
{
    struct overlay *overlay = &app->overlay;
    if (choice_count(app))
        overlay->chosen = CLAMP(overlay->chosen + rows, 0, choice_count(app) - 1);
    else
        overlay->sheet.scroll = CLAMP(overlay->sheet.scroll + rows, 0, FAR_ROWS);
}

static void move_by_pages(struct app *app, int pages)
{
    move(app, pages * app->overlay.page.height);
}

static void close_page(struct app *app, int unused)
{
    (void)unused;
    overlay_close(&app->overlay);
}

static void load_run(struct app *app, int unused)
{
    close_page(app, unused);
    app_load_run(app, app_trace(app)->runs.items[app->overlay.chosen].number);
}

static void compare_with_run(struct app *app, int unused)
{
    close_page(app, unused);
    baseline_open(app, NULL, app_trace(app)->runs.items[app->overlay.chosen].number);
}

/* clang-format off */
#define PAGE_ACTIONS                                                                          \
    {"j <Down>", NULL, "Down", move, 1, "j/k move"},                                          \
    {"k <Up>", NULL, "Up", move, -1},                                                         \
    {"<PgDn> <Space>", NULL, "Down a page", move_by_pages, 1},                                \
    {"<PgUp>", NULL, "Up a page", move_by_pages, -1},                                         \
    {"g <Home>", NULL, "To the top", move, -FAR_ROWS},                                        \
    {"G <End>", NULL, "To the bottom", move, FAR_ROWS},                                       \
    {"<Esc> <Backspace> <Enter> q ? ! @ '", NULL, "Close", close_page, .hint = "Esc close"},  \
    {0}
/* clang-format on */

/* The first of a list's is also what a click on a row does. */
const struct action *overlay_actions(const struct overlay *overlay)
{
    static const struct action of_pages[] = {PAGE_ACTIONS};
    static const struct action of_runs[] = {
        {"<Enter>", NULL, "Load the run", load_run, .hint = "Enter load"},
        {"V", NULL, "Compare with the run", compare_with_run, .hint = "V compare with it"},
        PAGE_ACTIONS,
    };
    static const struct action of_bookmarks[] = {
        {"<Enter>", NULL, "Go to the bookmark", bookmarking_go, .hint = "Enter go"},
        {"r", NULL, "Rename it", bookmarking_rename, .hint = "r rename"},
        {"D", NULL, "Delete it", bookmarking_delete, .hint = "D delete"},
        PAGE_ACTIONS,
    };
    if (overlay->kind == OVERLAY_BOOKMARKS)
        return of_bookmarks;
    return overlay->kind == OVERLAY_RUNS ? of_runs : of_pages;
}

void overlay_handle(struct app *app, const struct user_input *input)
{
    struct overlay *overlay = &app->overlay;
    const struct action *action = action_for_key(overlay_actions(overlay), input->key);
    const int line = input->y - overlay->page.y + overlay->sheet.scroll;
    if (action) {
        action->run(app, action->argument);
    } else if (input->key == MOUSE_WHEEL_UP || input->key == MOUSE_WHEEL_DOWN) {
        move(app, input->key == MOUSE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    } else if (input->key == MOUSE_PRESS && line >= 0 && line < choice_count(app)) {
        overlay->chosen = line;
        overlay_actions(overlay)->run(app, 0);
    } else if (input->key == MOUSE_PRESS) {
        overlay_close(overlay);
    }
}
