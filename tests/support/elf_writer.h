/* ELF files that hold only what naming needs, with DWARF 4 of one unit. Their code lies from
 * CODE_START to CODE_END, and all of it came from /src/app.c. */
#ifndef TESTS_SUPPORT_ELF_WRITER_H
#define TESTS_SUPPORT_ELF_WRITER_H

#include "tests/support/macho_writer.h"

#define CODE_FILE_OFFSET 0x3000 /* where the code would be in the file */

enum fixture_entry_kind {
    ENTRY_FUNCTION = 2,
    ENTRY_INLINED,
    ENTRY_ABSTRACT, /* only a name */
    ENTRY_LINK,     /* only a reference */
};

struct fixture_entry {
    enum fixture_entry_kind kind;
    int depth; /* 0 directly in the unit */
    const char *name;
    uint64_t start, end;
    size_t origin; /* the index of this entry or an earlier one */
    uint32_t call_line;
};

/* A line of 0 ends a sequence. */
struct fixture_row {
    uint64_t offset;
    uint32_t line;
};

struct fixture_function {
    const char *name;
    uint64_t start, end;
};

struct fixture_elf {
    uint8_t build_id[20];
    bool is_32_bit, is_compressed;
    bool lacks_code;                      /* as a separate debug file does */
    uint64_t load_address;                /* 0 for a program that may be loaded anywhere */
    struct fixture_function functions[8]; /* up to one with no name */
    const struct fixture_entry *entries;  /* up to one of no kind; NULL for no DWARF */
    struct fixture_row rows[16];          /* up to two zeros */
};

/* main (0x1000, line 20) has run() inlined at line 21, which calls at line 15 and is past that call
 * at 0x1020. work (0x1100, line 10) has stir() inlined at line 11, and that has mix() at line 6,
 * whose line 2 is at 0x1120. */
extern const struct fixture_elf fixture_program;

void add_elf(struct buffer *out, const struct fixture_elf *elf);
void write_elf(const char *path, const struct fixture_elf *elf);

#endif
