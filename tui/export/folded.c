/* Folded stacks: a line for each stack, outermost first, and its weight in the trace's unit.
 *
 *   main;load;read 12000000 */
#include "core/base/utf8.h"
#include "tui/export/export.h"

#include <inttypes.h>

/* The siblings yet to be written at one depth, and the length of the line above them. */
struct folded_level {
    struct node_span rest;
    size_t line_length;
};

/* The format has no escapes, so a semicolon, as in Rust's [u8; 4], becomes a colon. */
static void add_frame(struct buffer *line, const struct calltree *tree, node_id id)
{
    struct buffer name = {0};
    calltree_describe(tree, id, &name);
    if (line->length)
        buffer_add_char(line, ';');
    const size_t start = line->length;
    const struct text trimmed = text_trim(buffer_text(&name));
    utf8_add_printable(line, trimmed.length ? trimmed : TEXT("(unknown)"));
    for (char *semicolon = line->data + start; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ':';
    buffer_clear(&name);
}

bool export_folded(struct report *report, FILE *file)
{
    struct calltree *tree = &report->tree;
    struct pace pace = {&report->progress, "Exporting"};
    struct buffer line = {0};
    ARRAY(struct folded_level) levels = {0};
    ARRAY_PUSH(&levels, (struct folded_level){calltree_children(tree, ROOT_NODE)});
    while (levels.count && pace_step(&pace) && !ferror(file)) {
        struct folded_level *level = &levels.items[levels.count - 1];
        if (!level->rest.count--) {
            levels.count--;
            continue;
        }
        const node_id id = level->rest.first++;
        buffer_truncate(&line, level->line_length);
        add_frame(&line, tree, id);
        /* An empty frame in front keeps the line from being taken for a comment. */
        const bool is_like_comment =
            line.data[0] == '#' && (line.length == 1 || line.data[1] == ' ');
        if (calltree_node(tree, id)->self)
            fprintf(file, "%s%s %" PRId64 "\n", is_like_comment ? ";" : "", line.data,
                    calltree_node(tree, id)->self);
        ARRAY_PUSH(&levels, (struct folded_level){calltree_children(tree, id), line.length});
    }
    ARRAY_CLEAR(&levels);
    buffer_clear(&line);
    return !pace.is_cancelled;
}
