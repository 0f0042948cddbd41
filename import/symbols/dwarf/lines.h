/* A unit's table of lines, and the files that it numbers. */
#ifndef IMPORT_SYMBOLS_DWARF_LINES_H
#define IMPORT_SYMBOLS_DWARF_LINES_H

#include "import/symbols/dwarf/ranges.h"

/* The code that came from one line. The line is 0 for code that the compiler made up. */
struct line_span {
    struct code_range code;
    uint64_t file_number;
    uint32_t line;
};

struct line_row {
    uint64_t address, file_number;
    uint32_t line;
};

struct line_table {
    struct debug_file *file;
    unsigned version;
    uint8_t instruction_bytes, line_range, first_special;
    int line_base;
    struct text operand_counts; /* by opcode, less one */
    struct bytes program;       /* what is left of it */

    struct line_row row, last_row;
    bool is_in_sequence, is_linked;

    char **paths;
    Dwarf_Signed path_count;
    struct map path_texts; /* by file number */
};

/* That of a unit with no table is empty. */
void line_table_open(struct line_table *table, const struct debug_unit *unit);
void line_table_close(struct line_table *table);

bool line_table_next(struct line_table *table, struct line_span *span);

/* The text of a file's path, or 0. */
uint32_t line_table_path(struct line_table *table, uint64_t file_number);

#endif
