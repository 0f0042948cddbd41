#include "core/query/source/annotation.h"

#include "core/base/arith.h"

#include <inttypes.h>

struct ranked_line {
    struct line_weight weight;
    int64_t file_rank; /* the total of its file's heaviest line */
};

struct ranked_lines {
    struct ranked_line *items;
    size_t count, capacity;
};

static bool is_at(const struct line_weight *line, const struct frame_info *frame)
{
    return line->line == frame->line && strcmp(line->file, frame->file) == 0;
}

static int compare_lines(const void *left, const void *right)
{
    const struct ranked_line *a = left, *b = right;
    if (!a->weight.line != !b->weight.line)
        return a->weight.line ? -1 : 1;
    if (a->file_rank != b->file_rank)
        return COMPARE(b->file_rank, a->file_rank);
    const int order = strcmp(a->weight.file, b->weight.file);
    return order ? order : COMPARE(a->weight.line, b->weight.line);
}

/* The end of the run of known lines that are in the same file as that at `start`. */
static size_t end_of_file(const struct ranked_lines *lines, size_t start)
{
    size_t end = start + 1;
    while (end < lines->count && lines->items[end].weight.line &&
           strcmp(lines->items[end].weight.file, lines->items[start].weight.file) == 0)
        end++;
    return end;
}

static void rank_lines(struct ranked_lines *lines, const struct breakdown *breakdown,
                       struct frames *frames, frame_id anchor)
{
    const struct frame_info *info = frames_get(frames, anchor);
    bool lacks_anchor = anchor && info->line;
    ARRAY_EACH (const struct line_weight, line, &breakdown->lines) {
        ARRAY_PUSH(lines, (struct ranked_line){*line});
        lacks_anchor &= !is_at(line, info);
    }
    if (lacks_anchor)
        ARRAY_PUSH(lines, (struct ranked_line){{info->file, info->line, anchor}});
    ARRAY_SORT(lines, compare_lines);
    for (size_t start = 0, end; start < lines->count; start = end) {
        end = end_of_file(lines, start);
        int64_t rank = 0;
        for (size_t i = start; i < end; i++)
            rank = MAX(rank, lines->items[i].weight.total);
        for (size_t i = start; i < end; i++)
            lines->items[i].file_rank = rank;
    }
    ARRAY_SORT(lines, compare_lines);
}

static void add_line(struct annotation *annotation, const struct source_file *file,
                     struct line_weight weight)
{
    const struct annotated_line *last =
        annotation->lines.count ? &annotation->lines.items[annotation->lines.count - 1] : NULL;
    const bool has_text = file && weight.line <= file->lines.count;
    const struct annotated_line line = {
        file, weight, has_text ? file->lines.items[weight.line - 1] : NO_TEXT,
        has_text && last && (last->file != file || last->weight.line + 1 != weight.line)};
    ARRAY_PUSH(&annotation->lines, line);
}

static void add_file(struct annotation *annotation, const struct source_file *file,
                     const struct ranked_line *lines, size_t count, int64_t context_count)
{
    const int64_t length = file ? (int64_t)file->lines.count : 0;
    int64_t next = 1;
    for (size_t i = 0; i < count; i++) {
        const struct line_weight *line = &lines[i].weight;
        const int64_t following = i + 1 < count ? lines[i + 1].weight.line : INT64_MAX;
        next = MAX(next, line->line - context_count);
        for (; next < line->line && next <= length; next++)
            add_line(annotation, file, (struct line_weight){line->file, (uint32_t)next});
        add_line(annotation, file, *line);
        /* A short way to the next is shown whole, since a gap would save little. */
        const bool is_near = following - line->line <= 4 * context_count;
        const int64_t last = MIN(is_near ? following - 1 : line->line + context_count, length);
        for (next = line->line + INT64_C(1); next <= last; next++)
            add_line(annotation, file, (struct line_weight){line->file, (uint32_t)next});
    }
    if (!file || annotation->remark.length)
        return;
    if (length && lines[count - 1].weight.line > length)
        buffer_printf(&annotation->remark,
                      "%s has no line %" PRIu32 ", so it is not the file that was compiled",
                      file->shown_path, lines[count - 1].weight.line);
    else
        buffer_add(&annotation->remark, buffer_text(&file->remark));
}

void annotation_make(struct annotation *annotation, const struct breakdown *breakdown,
                     struct frames *frames, struct source_files *files, frame_id anchor,
                     uint32_t context_count)
{
    annotation_clear(annotation);
    struct ranked_lines lines = {0};
    rank_lines(&lines, breakdown, frames, anchor);
    for (size_t start = 0, end; start < lines.count; start = end) {
        const struct line_weight *first = &lines.items[start].weight;
        end = end_of_file(&lines, start);
        if (!first->line) {
            annotation->lineless = saturating_add(annotation->lineless, first->total);
            add_line(annotation, NULL, *first);
            continue;
        }
        const struct source_file *file =
            annotation->file_count++ < MAX_ANNOTATED_FILES
                ? source_files_get(files, frames_get(frames, first->frame))
                : NULL;
        add_file(annotation, file, &lines.items[start], end - start, context_count);
    }
    if (lines.count && !annotation->file_count)
        buffer_add_string(
            &annotation->remark,
            lines.items[0].weight.frame >= FIRST_NAMED_FRAME
                ? "It is an event's name and not code, so it has no lines"
                : "Its lines are not known; --symbols takes its dSYM or its debug build");
    ARRAY_CLEAR(&lines);

    for (size_t i = 0; i < annotation->lines.count; i++) {
        const struct line_weight *line = &annotation->lines.items[i].weight;
        const struct line_weight *best = &annotation->lines.items[annotation->hottest].weight;
        if (line->line && line->frame && (!best->frame || line->rank > best->rank))
            annotation->hottest = i;
    }
}

void annotation_clear(struct annotation *annotation)
{
    ARRAY_CLEAR(&annotation->lines);
    buffer_clear(&annotation->remark);
    *annotation = (struct annotation){0};
}

size_t annotation_find(const struct annotation *annotation, const struct frame_info *frame)
{
    for (size_t i = 0; i < annotation->lines.count; i++)
        if (frame->line && is_at(&annotation->lines.items[i].weight, frame))
            return i;
    return annotation->hottest;
}
