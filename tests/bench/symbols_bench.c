/* Naming from DWARF. The program is one unit of optimised C++, linked many times over: compiling
 * 100 MB would take minutes. Every copy has DWARF and code of its own, but their names repeat. */
#include "import/symbols/binary/symbol_table.h"
#include "tests/support/bench.h"
#include "tests/support/macho_writer.h"

#include <inttypes.h>
#include <stdio.h>

#define DWARF_BYTES 100000000
#define ADDRESS_COUNT 100000
#define FILES_BESIDE 50000

/* The types are local, so that the linker keeps each copy of what is made from them. */
static const char source[] =
    "#include <algorithm>\n#include <deque>\n#include <map>\n#include <unordered_map>\n"
    "#include <vector>\n"
    "namespace {\n"
    "template <int N> struct Item {\n"
    "    long key[N];\n"
    "    bool operator<(const Item &other) const { return key[0] < other.key[0]; }\n"
    "};\n"
    "template <int N> long churn(long count) {\n"
    "    std::vector<Item<N>> items;\n"
    "    std::map<Item<N>, std::deque<Item<N>>> groups;\n"
    "    std::unordered_map<long, Item<N>> index;\n"
    "    for (long i = 0; i < count; i++) items.push_back({{i * 7919 % count}});\n"
    "    std::sort(items.begin(), items.end());\n"
    "    for (const auto &item : items) groups[item].push_back(index[item.key[0]] = item);\n"
    "    return groups.size();\n"
    "}\n"
    "}\n"
    "__attribute__((used)) static long both(long n) { return churn<1>(n) + churn<3>(n); }\n";

static bool shell(const char *command)
{
    return system(command) == 0; /* NOLINT(cert-env33-c): the commands are ours */
}

/* Returns the size of its DWARF. */
static uint64_t link_copies(uint64_t count, struct objects *objects)
{
    struct buffer list = {0};
    while (count--)
        buffer_add_string(&list, "unit.o\n");
    write_file("copies", buffer_text(&list));
    buffer_clear(&list);
    objects_clear(objects);
    assert_true(shell("ld.lld -shared --build-id @copies -o built/program"));
    assert_true(objects_list("built/program", objects, &(struct error){0}));
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        size_bytes += objects->items->dwarf[i].extent.size_bytes;
    return size_bytes;
}

static void write_addresses(const struct object *object)
{
    struct symbol_table table = {0};
    assert_true(symbol_table_read(&table, "built/program", object, &(struct error){0}));
    const uint64_t start = table.symbols.items[0].offset;
    const uint64_t step =
        (table.symbols.items[table.symbols.count - 1].offset - start) / ADDRESS_COUNT;
    uint64_t *offsets = xcalloc(ADDRESS_COUNT, sizeof *offsets);
    struct buffer list = {0};
    struct rng rng = {1};
    for (size_t i = 0; i < ADDRESS_COUNT; i++) {
        offsets[i] = start + i * step + (uint64_t)rng_below(&rng, (int64_t)step);
        buffer_printf(&list, "%" PRIu64 "\n", offsets[i]);
    }
    write_file("addresses", buffer_text(&list));
    write_unnamed_trace("trace.db", object->uuid, offsets, ADDRESS_COUNT);
    buffer_clear(&list);
    free(offsets);
    symbol_table_clear(&table);
}

static void measure_naming(void)
{
    struct objects objects = {0};
    write_file("built/.keep", TEXT(""));
    const uint64_t one_bytes = link_copies(1, &objects);
    const uint64_t copy_bytes = link_copies(2, &objects) - one_bytes;
    const uint64_t size_bytes = link_copies(DWARF_BYTES / copy_bytes + 1, &objects);
    write_addresses(objects.items);
    objects_clear(&objects);

    const struct cost cost =
        MEASURE(2, "lanescope", "import", "-o", "named.db", "trace.db", "--symbols", "built");
    const double lined_count =
        strtod(SQL("SELECT count FROM warnings WHERE name = 'symbols-lines'", "named.db"), NULL);
    const double call_count = strtod(SQL("SELECT count(*) FROM ls_frame", "named.db"), NULL);
    bench_show("DWARF, without the sections that naming does not read", (double)size_bytes / 1e6,
               "MB");
    bench_at_most("100,000 addresses: named and saved", cost.seconds, 3, "s");
    bench_at_most("  peak memory: twice that of the larger of two processes", 2 * cost.peak_mb, 500,
                  "MB");
    bench_at_least("  those that got a line (the rest are padding)", lined_count,
                   0.9 * ADDRESS_COUNT, "");
    bench_show("  calls at each", call_count / ADDRESS_COUNT, "");
    if (shell("command -v llvm-symbolizer >/dev/null")) {
        const struct cost baseline =
            MEASURE(1, "sh", "-c", "llvm-symbolizer -e built/program <addresses");
        bench_show("llvm-symbolizer, on the same", baseline.seconds, "s");
        bench_show("  peak memory", baseline.peak_mb, "MB");
    }
}

static void measure_looking(void)
{
    for (int i = 0; i < FILES_BESIDE; i++)
        write_file(label_printf("crowded/%d.txt", i).text, TEXT(""));
    write_unnamed_trace("crowded/trace.db", (uint8_t[UUID_BYTES]){1}, (uint64_t[]){1}, 1);
    bench_at_most("a trace among 50,000 files: opened",
                  MEASURE(3, "lanescope", "top", "crowded/trace.db").seconds, 0.1, "s");
}

int main(void)
{
    bench_begin("Symbols");
    write_file("unit.cpp", text_of(source));
    if (shell("command -v ld.lld >/dev/null && clang++ -O2 -g -fPIC -c unit.cpp"))
        measure_naming();
    else
        printf("  skipped: making the DWARF needs clang++ and lld\n");
    measure_looking();
    return bench_end();
}
