/* Tables that name the numbers of others, as gpu-counter-info does each `counter-id`. */
#include "import/instruments/tables/table.h"

struct legend_key {
    uint64_t mnemonic, number;
};

static bool key_of(const struct table *table, size_t column, struct legend_key *key)
{
    if (column == NO_COLUMN || !cell_is_integer(&table->row[column]))
        return false;
    *key = (struct legend_key){hash_text(text_of(table->columns[column].mnemonic)),
                               table->row[column].number};
    return true;
}

static enum unit stated_unit(const struct table *table)
{
    const char *mnemonic = table->rule->legend.unit_column;
    const size_t column = mnemonic ? table_find_column(table, text_of(mnemonic)) : NO_COLUMN;
    const bool is_percent = column != NO_COLUMN && table->row[column].type == CELL_TEXT &&
                            text_is(table->row[column].text, "Percentage");
    return is_percent ? UNIT_PERCENT : UNIT_COUNT;
}

void legend_add_row(struct table *table)
{
    const char *mnemonic = table->rule->legend.key;
    struct legend_key key;
    if (!mnemonic || !key_of(table, table_find_column(table, text_of(mnemonic)), &key))
        return;
    struct legends *legends = &table->mapping->legends;
    const struct legend_entry entry = {
        writer_name(table->writer, phrase_say(&table->legend, table)), stated_unit(table)};
    bool is_new;
    interner_add(&legends->keys, KEY_OF(key), &is_new);
    if (is_new)
        ARRAY_PUSH(&legends->entries, entry);
}

struct legend_entry legend_look_up(const struct table *table, size_t column)
{
    const struct legends *legends = &table->mapping->legends;
    struct legend_key key;
    const uint32_t number =
        key_of(table, column, &key) ? interner_find(&legends->keys, KEY_OF(key)) : 0;
    return number ? legends->entries.items[number - 1] : (struct legend_entry){0};
}
