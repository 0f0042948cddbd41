/* The lines of the Source view, and how one is painted. */
#include "core/base/arith.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/outline.h"
#include "tui/views/source/study.h"
#include "tui/views/source/syntax.h"

#define MIN_CODE_COLUMNS 44
#define MIN_COMPARED_CODE_COLUMNS 38
#define MIN_COLUMNS_FOR_FULL_INDENT 72
#define MIN_CALLEE_COLUMNS 14
#define MAX_CALLEE_COLUMNS 48

static void paint_callee(struct app *app, const struct line_weight *line, struct area cell, int x,
                         enum style style)
{
    const int room = MIN(cell.width - x - 4, MAX_CALLEE_COLUMNS);
    if (!line->call_count || room < MIN_CALLEE_COLUMNS)
        return;
    const struct neighbour *call = &study_of(app)->breakdown.line_calls.items[line->first_call];
    struct buffer text = {0};
    buffer_add_string(&text, "→ ");
    abridge_name(&text, text_of(call->name), room);
    if (line->call_count > 1)
        buffer_printf(&text, " +%zu", line->call_count - 1);
    if (x)
        area_text_right(area_part(cell, x + 2, 0, cell.width, 1), 0, buffer_text(&text), style);
    else
        area_text(cell, 0, 0, buffer_text(&text), style);
    buffer_clear(&text);
}

static void paint_code(void *context, const void *item, struct area cell)
{
    const struct study *study = study_of(context);
    const struct annotated_line *line = item;
    const bool is_lit = area_glyph(cell, 0, 0)->style == STYLE_SELECTED;
    struct buffer code = {0};
    describe_code(&code, line);
    struct text rest = buffer_text(&code);
    const bool matches = study->search.length && text_contains(rest, buffer_text(&study->search));
    if (cell.width < MIN_COLUMNS_FOR_FULL_INDENT)
        rest = text_skip(rest, strspn(rest.data, " ") / 2);

    bool is_in_comment = study->starts_in_comment.items[line - study->annotation.lines.items];
    int x = -study->first_column;
    while (rest.length && x <= cell.width) {
        const struct code_token token = syntax_next(&rest, &is_in_comment);
        const enum style style = is_lit ? STYLE_SELECTED : matches ? STYLE_WARNING : token.style;
        const bool is_cut = x + shown_width(token.text) > cell.width;
        x = area_text(cell, x, 0, token.text, style) + is_cut;
        if (is_cut)
            area_put(cell, cell.width - 1, 0, U'…', is_lit ? STYLE_SELECTED : STYLE_DIM);
    }
    paint_callee(context, &line->weight, cell, code.length ? MAX(x, 0) : 0,
                 is_lit ? STYLE_SELECTED : STYLE_LOAD);
    buffer_clear(&code);
}

static void describe(struct row *row, void *context, const void *item)
{
    const bool is_compared = breakdown_is_compared(&study_of(context)->table);
    add_line_columns(row, &study_of(context)->table, item);
    describe_code(
        ROW_ADD_TEXT(row, NULL, "Source",
                     .cut_width = is_compared ? MIN_COMPARED_CODE_COLUMNS : MIN_CODE_COLUMNS,
                     .paint = paint_code, .paint_width = ALL_THE_ROOM),
        item);
}

static int compare_hot_lines(const void *left, const void *right)
{
    const struct annotated_line *a = ((const struct hot_line *)left)->line,
                                *b = ((const struct hot_line *)right)->line;
    return a->weight.rank != b->weight.rank ? COMPARE(b->weight.rank, a->weight.rank)
                                            : COMPARE(a, b);
}

static void index_lines(struct study *study)
{
    bool is_in_comment = false;
    study->starts_in_comment.count = study->hot_lines.count = 0;
    ARRAY_EACH (const struct annotated_line, line, &study->annotation.lines) {
        is_in_comment &= line->weight.line > 1 && line->text.data;
        ARRAY_PUSH(&study->starts_in_comment, is_in_comment);
        const bool may_change = text_contains(line->text, TEXT("*"));
        for (struct text rest = line->text; may_change && rest.length;)
            syntax_next(&rest, &is_in_comment);
        if (line->weight.total || line->weight.before.total)
            ARRAY_PUSH(&study->hot_lines, (struct hot_line){line});
    }
    ARRAY_SORT(&study->hot_lines, compare_hot_lines);
}

void study_list_lines(struct app *app)
{
    struct study *study = study_of(app);
    struct place *place = &app->place;
    struct frames *frames = &app->document->frames;
    if (study->annotated_frame != place->subject.frame) {
        annotation_make(&study->annotation, &study->breakdown, frames, &study->files,
                        place->subject.frame, WHOLE_FILES);
        if (baseline_recording(app) && study->annotation.file_count &&
            !study->annotation.remark.length)
            buffer_add_string(&study->annotation.remark,
                              "Lines are matched by number, so edits shift the old weights");
        study->annotated_frame = place->subject.frame;
        index_lines(study);
        list_forget_widths(&study->lines);
        study->must_centre = true;
    }
    if (!place->row_number) {
        place->row_number =
            1 + (place->subject.is_at_line
                     ? annotation_find(&study->annotation, frames_get(frames, place->subject.frame))
                     : study->annotation.hottest);
        study->must_centre = true;
    }
    list_show(&study->lines, ROWS(describe, app, &study->annotation.lines));
    list_select(&study->lines, place->row_number - 1);
}
