#include "import/instruments/tables/table.h"

#define CUTS "<>^"

struct phrase_part {
    enum {
        PHRASE_WORDS,
        PHRASE_CELL,
        PHRASE_LEGEND,
        PHRASE_END, /* of an alternative */
    } kind;
    struct text words;
    size_t column;
    const char *cuts; /* up to a closing brace */
};

static struct text take_until(const char **source, const char *stops)
{
    const struct text taken = {*source, strcspn(*source, stops)};
    *source += taken.length;
    return taken;
}

static struct phrase_part take_part(const char **source, const struct table *table)
{
    if (**source == '|') {
        ++*source;
        return (struct phrase_part){PHRASE_END};
    }
    if (**source != '{')
        return (struct phrase_part){PHRASE_WORDS, take_until(source, "{|")};
    struct phrase_part part = {*++*source == '@' ? PHRASE_LEGEND : PHRASE_CELL};
    *source += part.kind == PHRASE_LEGEND;
    part.column = table_find_column(table, take_until(source, CUTS "}"));
    part.cuts = *source;
    *source = strchr(*source, '}') + 1;
    return part;
}

void phrase_init(struct phrase *phrase, const struct table *table, const char *source)
{
    *phrase = (struct phrase){0};
    if (!source)
        return;
    while (*source)
        ARRAY_PUSH(&phrase->parts, take_part(&source, table));
    ARRAY_PUSH(&phrase->parts, (struct phrase_part){PHRASE_END});
}

void phrase_clear(struct phrase *phrase)
{
    ARRAY_CLEAR(&phrase->parts);
    buffer_clear(&phrase->said);
    buffer_clear(&phrase->cell);
}

static struct text cut(struct text text, char how, struct text mark)
{
    struct text kept = how == '<' ? text : TEXT("");
    for (size_t i = 0; i + mark.length <= text.length; i++) {
        if (!text_equal((struct text){text.data + i, mark.length}, mark))
            continue;
        kept = how == '<' ? (struct text){text.data, i} : text_skip(text, i + mark.length);
        if (how != '^')
            break;
    }
    return kept;
}

static struct text say_part(struct phrase *phrase, const struct phrase_part *part,
                            const struct table *table)
{
    if (part->kind == PHRASE_WORDS)
        return part->words;
    if (part->column == NO_COLUMN)
        return NO_TEXT;
    buffer_truncate(&phrase->cell, 0);
    if (part->kind == PHRASE_LEGEND) {
        const struct legend_entry entry = legend_look_up(table, part->column);
        buffer_add(&phrase->cell, writer_name_text(table->writer, entry.text));
        phrase->unit = entry.unit;
    } else {
        cell_render(&table->row[part->column], table->writer, &phrase->cell);
    }
    struct text text = buffer_text(&phrase->cell);
    for (const char *cuts = part->cuts; *cuts != '}';) {
        const char how = *cuts++;
        text = cut(text, how, take_until(&cuts, CUTS "}"));
    }
    return text_trim(text);
}

struct text phrase_say(struct phrase *phrase, const struct table *table)
{
    bool is_whole = true;
    buffer_truncate(&phrase->said, 0);
    ARRAY_EACH (const struct phrase_part, part, &phrase->parts) {
        if (part->kind == PHRASE_END && is_whole)
            return buffer_text(&phrase->said);
        if (part->kind == PHRASE_END) {
            buffer_truncate(&phrase->said, 0);
            is_whole = true;
        } else if (is_whole) {
            const struct text text = say_part(phrase, part, table);
            buffer_add(&phrase->said, text);
            is_whole = text.length > 0;
        }
    }
    return NO_TEXT;
}
