#include "import/instruments/metadata/listed_symbols.h"

#include "core/base/arith.h"

/* These bound the work for one address. Real chains have a dozen members, and a function's
 * instances overlap only where it is inlined within itself. */
#define MAX_CHAIN_LENGTH 64
#define MAX_OVERLAPPING_INSTANCES 8

struct symbol_listing {
    uint32_t symbol, line;
    uint32_t earlier; /* for the same address; a position in `listings`, from 1 */
};

struct inlined_instance {
    uint32_t symbol, host;
    uint64_t start, length;
    uint64_t latest_walk;
};

/* Innermost first. */
struct symbol_chain {
    uint32_t symbols[MAX_CHAIN_LENGTH];
    size_t count;
};

uint32_t listed_symbols_meet(struct listed_symbols *table, const void *object)
{
    const struct listed_symbol unread = {object};
    return MAP_POSITION(&table->positions, (uintptr_t)object, &table->symbols, unread) - 1;
}

void listed_symbols_add_address(struct listed_symbols *table, uint32_t symbol, uint64_t address,
                                uint32_t line)
{
    ARRAY_PUSH(&table->listings,
               (struct symbol_listing){symbol, line, map_get(&table->latest_listings, address)});
    map_put(&table->latest_listings, address, (uint32_t)table->listings.count);
}

void listed_symbols_add_instance(struct listed_symbols *table, uint32_t symbol, uint64_t start,
                                 uint64_t length, const void *host)
{
    if (!host)
        return;
    ARRAY_PUSH(&table->instances,
               (struct inlined_instance){symbol, listed_symbols_meet(table, host), start, length});
    table->is_sorted = false;
}

/* Name, file, owner, flags, count, that many pairs of address and line, start, length, and from
 * version 6 the instances: start, length, host. */
static void read_keyed(struct listed_symbols *table, const struct keyed *form, uint32_t position)
{
    struct listed_symbol *symbol = &table->symbols.items[position];
    struct plist_nodes fields = {0}, instances = {0};
    keyed_list_positional(form, (plist_t)symbol->object, &fields);
    symbol->name = keyed_text(form, node_at(&fields, 0));
    symbol->file = keyed_text(form, node_at(&fields, 1));
    symbol->image_path = keyed_text(form, keyed_get(form, node_at(&fields, 2), "$1"));
    symbol->is_inlined = keyed_number(form, node_at(&fields, 3), 0) & SYMBOL_IS_INLINED;
    size_t at = 5;
    for (uint64_t left = keyed_number(form, node_at(&fields, 4), 0); left && at + 1 < fields.count;
         left--, at += 2)
        listed_symbols_add_address(table, position, keyed_number(form, fields.items[at], 0),
                                   (uint32_t)keyed_number(form, fields.items[at + 1], 0));
    keyed_list_items(form, node_at(&fields, at + 2), &instances);
    ARRAY_EACH (plist_t, instance, &instances)
        listed_symbols_add_instance(table, position,
                                    keyed_number(form, keyed_get(form, *instance, "$0"), 0),
                                    keyed_number(form, keyed_get(form, *instance, "$1"), 0),
                                    keyed_get(form, *instance, "$2"));
    ARRAY_CLEAR(&instances);
    ARRAY_CLEAR(&fields);
}

/* $4 is a count, and the symbols follow. */
void listed_symbols_add_keyed(struct listed_symbols *table, const struct keyed *form,
                              const struct plist_nodes *members)
{
    uint32_t unread = (uint32_t)table->symbols.count;
    const uint64_t count = keyed_number(form, node_at(members, 4), 0);
    for (size_t i = 0; i < count && 5 + i < members->count; i++)
        listed_symbols_meet(table, members->items[5 + i]);
    while (unread < table->symbols.count)
        read_keyed(table, form, unread++);
}

static int compare_instances(const void *left, const void *right)
{
    const struct inlined_instance *a = left, *b = right;
    if (a->symbol != b->symbol)
        return COMPARE(a->symbol, b->symbol);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->length != b->length ? COMPARE(b->length, a->length) : COMPARE(a->host, b->host);
}

/* The innermost that holds the address, of those that the current walk has not been through. */
static struct inlined_instance *instance_holding(const struct listed_symbols *table,
                                                 uint32_t symbol, uint64_t address)
{
    struct inlined_instance *instances = table->instances.items;
    const struct inlined_instance last = {symbol, UINT32_MAX, address};
    size_t end = 0;
    for (size_t limit = table->instances.count; end < limit;) {
        const size_t middle = end + (limit - end) / 2;
        if (compare_instances(&instances[middle], &last) <= 0)
            end = middle + 1;
        else
            limit = middle;
    }
    for (size_t i = end; i-- > end - MIN(end, MAX_OVERLAPPING_INSTANCES);)
        if (instances[i].symbol == symbol && address - instances[i].start < instances[i].length &&
            instances[i].latest_walk != table->walk_count)
            return &instances[i];
    return NULL;
}

static struct symbol_chain walk_outwards(struct listed_symbols *table, uint32_t symbol,
                                         uint64_t address)
{
    struct symbol_chain chain = {{symbol}, 1};
    table->walk_count++;
    for (struct inlined_instance *instance;
         chain.count < MAX_CHAIN_LENGTH && (instance = instance_holding(table, symbol, address));) {
        instance->latest_walk = table->walk_count;
        symbol = chain.symbols[chain.count++] = instance->host;
    }
    return chain;
}

static bool is_better(const struct listed_symbols *table, const struct symbol_chain *chain,
                      const struct symbol_chain *best)
{
    const struct listed_symbol *symbols = table->symbols.items;
    if (chain->count != best->count)
        return chain->count > best->count;
    return symbols[best->symbols[best->count - 1]].is_inlined &&
           !symbols[chain->symbols[chain->count - 1]].is_inlined;
}

static bool has_name(const struct listed_symbols *table, const struct symbol_chain *chain,
                     struct text name)
{
    for (size_t i = 0; i < chain->count; i++)
        if (text_equal(table->symbols.items[chain->symbols[i]].name, name))
            return true;
    return false;
}

static uint32_t line_in(const struct symbol_listing *listings, size_t count, uint32_t symbol)
{
    for (size_t i = 0; i < count; i++)
        if (listings[i].symbol == symbol)
            return listings[i].line;
    return 0;
}

const struct listed_symbol *listed_symbols_describe(struct listed_symbols *table,
                                                    struct frame *frame, struct inlined_call *room)
{
    if (!table->is_sorted)
        ARRAY_SORT(&table->instances, compare_instances);
    table->is_sorted = true;

    struct symbol_listing listings[MAX_CHAIN_LENGTH];
    struct symbol_chain best = {0};
    size_t count = 0;
    for (uint32_t position = map_get(&table->latest_listings, frame->address);
         position && count < MAX_CHAIN_LENGTH; position = listings[count++].earlier) {
        listings[count] = table->listings.items[position - 1];
        const struct symbol_chain chain =
            walk_outwards(table, listings[count].symbol, frame->address);
        if (!count || is_better(table, &chain, &best))
            best = chain;
    }
    if (!count)
        return NULL;

    const struct listed_symbol *symbols = table->symbols.items;
    const uint32_t real = best.symbols[best.count - 1];
    frame->raw_symbol = symbols[real].name;
    frame->file = symbols[real].file;
    frame->line = frame->file.length ? line_in(listings, count, real) : 0;
    frame->inlined = room;
    frame->inlined_count = 0;
    /* An inlined symbol's file is often that of another function, and so is left out. */
    for (size_t i = best.count - 1; i-- > 0;)
        room[frame->inlined_count++] = (struct inlined_call){
            symbols[best.symbols[i]].name, .line = line_in(listings, count, best.symbols[i])};
    /* One that lists the address but has no instance there lies further in than the rest. */
    for (size_t i = 0; i < count; i++) {
        const struct listed_symbol *stray = &symbols[listings[i].symbol];
        if (stray->is_inlined && !has_name(table, &best, stray->name)) {
            room[frame->inlined_count++] =
                (struct inlined_call){stray->name, .line = listings[i].line};
            break;
        }
    }
    return &symbols[real];
}

void listed_symbols_clear(struct listed_symbols *table)
{
    ARRAY_CLEAR(&table->symbols);
    map_clear(&table->positions);
    ARRAY_CLEAR(&table->listings);
    map_clear(&table->latest_listings);
    ARRAY_CLEAR(&table->instances);
}
