#include "core/write/btree.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"

#include <assert.h>

/* Offsets in the file's header. The page count is believed only if the two counters agree, and
 * SQLite forgets the pages that it has cached when they change. */
enum {
    PAGE_SIZE_AT = 16,
    RESERVED_BYTES_AT = 20,
    CHANGE_COUNTER_AT = 24,
    PAGE_COUNT_AT = 28,
    COUNTER_COPY_AT = 92,
};

/* The page that holds this byte is kept for locks. */
#define LOCK_BYTE_AT (UINT32_C(1) << 30)

enum page_type {
    PAGE_INTERIOR = 5,
    PAGE_LEAF = 13
};

enum {
    LEAF_HEADER_BYTES = 8,
    INTERIOR_HEADER_BYTES = 12, /* it also has the last child */
    CELL_POINTER_BYTES = 2,
    PAGE_NUMBER_BYTES = 4,
    MAX_VARINT_BYTES = 5, /* for 32 bits */
    MAX_COLUMNS = 127 / MAX_VARINT_BYTES,
};

/* How a record's header says what a value is. 1 to 6 are integers of 1, 2, 3, 4, 6 and 8 bytes. */
enum serial_type {
    SERIAL_NULL = 0,
    SERIAL_REAL = 7,
    SERIAL_ZERO = 8,
    SERIAL_BLOB = 12
};

struct btree_child {
    uint32_t page, last_id;
};

/* The database, while SQLite has no transaction in it. */
struct page_file {
    struct db *db;
    sqlite3_file *file;
    uint8_t header[SQLITE_HEADER_BYTES];
    size_t page_bytes, usable_bytes; /* Apple's SQLite reserves the end of each page */
    uint32_t page_count;
};

static uint8_t *put_be(uint8_t *out, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width; i++)
        out[i] = (uint8_t)(number >> 8 * (width - 1 - i));
    return out + width;
}

/* The same in one store, which overwrites eight bytes. */
static inline uint8_t *put_be_quickly(uint8_t *out, uint64_t number, size_t width)
{
    store_le64(out, __builtin_bswap64(number << (64 - 8 * width)));
    return out + width;
}

static inline size_t varint_bytes(uint32_t number)
{
    size_t count = 1;
    while (number >>= 7)
        count++;
    return count;
}

/* SQLite's varints have the high group first. */
static inline uint8_t *put_varint(uint8_t *out, uint32_t number)
{
    for (size_t shift = 7 * (varint_bytes(number) - 1); shift; shift -= 7)
        *out++ = (uint8_t)(number >> shift | 0x80);
    *out++ = number & 0x7F;
    return out;
}

static void check(struct page_file *file, int code)
{
    if (code != SQLITE_OK)
        error_set(&file->db->error, "%s", sqlite3_errstr(code));
}

static uint32_t header_field(const struct page_file *file, size_t offset, size_t width)
{
    struct bytes field = bytes_at(KEY_OF(file->header), offset);
    return (uint32_t)bytes_be(&field, width);
}

static bool file_take(struct page_file *file, struct db *db)
{
    *file = (struct page_file){db};
    db_commit(db);
    check(file, sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file->file));
    if (db_ok(db))
        check(file, file->file->pMethods->xRead(file->file, file->header, sizeof file->header, 0));
    file->page_bytes = header_field(file, PAGE_SIZE_AT, 2);
    file->usable_bytes = file->page_bytes - header_field(file, RESERVED_BYTES_AT, 1);
    file->page_count = header_field(file, PAGE_COUNT_AT, 4);
    return db_ok(db);
}

static void write_at(struct page_file *file, uint32_t page, const uint8_t *bytes, size_t count)
{
    const sqlite3_int64 offset = (sqlite3_int64)(page - 1) * (sqlite3_int64)file->page_bytes;
    if (db_ok(file->db))
        check(file, file->file->pMethods->xWrite(file->file, bytes, (int)count, offset));
}

static void file_give_back(struct page_file *file)
{
    const uint32_t counter = header_field(file, CHANGE_COUNTER_AT, 4) + 1;
    put_be(file->header + CHANGE_COUNTER_AT, counter, 4);
    put_be(file->header + COUNTER_COPY_AT, counter, 4);
    put_be(file->header + PAGE_COUNT_AT, file->page_count, 4);
    write_at(file, 1, file->header, sizeof file->header);
    db_script(file->db, "BEGIN");
}

static uint32_t new_page(struct page_file *file)
{
    file->page_count += file->page_count == LOCK_BYTE_AT / file->page_bytes;
    return ++file->page_count;
}

static void put_page_header(uint8_t *page, enum page_type type, size_t cell_count,
                            size_t content_start)
{
    page[0] = (uint8_t)type;
    put_be(page + 3, cell_count, 2);
    put_be(page + 5, content_start, 2);
}

static void write_leaf(struct btree *tree, struct page_file *file, uint32_t page)
{
    put_page_header(tree->leaf, PAGE_LEAF, tree->leaf_cell_count, tree->leaf_content_start);
    write_at(file, page, tree->leaf, file->page_bytes);
    ARRAY_PUSH(&tree->children, (struct btree_child){page, tree->row_count});
    memset(tree->leaf, 0, file->page_bytes);
    tree->leaf_cell_count = 0;
    tree->leaf_content_start = file->usable_bytes;
}

/* A chain of pages, each of which begins with the number of the next. Returns the first. */
static uint32_t write_overflow(struct page_file *file, struct text rest)
{
    uint8_t *bytes = xcalloc(file->page_bytes, 1);
    const uint32_t first = new_page(file);
    for (uint32_t page = first, next; page; page = next) {
        const size_t count = MIN(rest.length, file->usable_bytes - PAGE_NUMBER_BYTES);
        next = count < rest.length ? new_page(file) : 0;
        memcpy(put_be(bytes, next, PAGE_NUMBER_BYTES), rest.data, count);
        write_at(file, page, bytes, file->page_bytes);
        rest = text_skip(rest, count);
    }
    free(bytes);
    return first;
}

/* How much of a record stays in its leaf. The formula is the format's. */
static inline size_t local_bytes(size_t record_bytes, size_t usable_bytes)
{
    const size_t most = usable_bytes - 35;
    if (record_bytes <= most)
        return record_bytes;
    const size_t least = (usable_bytes - 12) * 32 / 255 - 23;
    const size_t remainder = least + (record_bytes - least) % (usable_bytes - PAGE_NUMBER_BYTES);
    return remainder <= most ? remainder : least;
}

/* Cells fill a page from its end, and their pointers from its start. */
static void add_cell(struct btree *tree, struct page_file *file, struct text record)
{
    const uint32_t id = tree->row_count + 1;
    const size_t local = local_bytes(record.length, file->usable_bytes);
    const bool overflows = local < record.length;
    const size_t cell_bytes = varint_bytes((uint32_t)record.length) + varint_bytes(id) + local +
                              (overflows ? PAGE_NUMBER_BYTES : 0);
    if (LEAF_HEADER_BYTES + (tree->leaf_cell_count + 1) * CELL_POINTER_BYTES + cell_bytes >
        tree->leaf_content_start)
        write_leaf(tree, file, new_page(file));

    tree->leaf_content_start -= cell_bytes;
    put_be(tree->leaf + LEAF_HEADER_BYTES + tree->leaf_cell_count++ * CELL_POINTER_BYTES,
           tree->leaf_content_start, CELL_POINTER_BYTES);
    uint8_t *cell = tree->leaf + tree->leaf_content_start;
    cell = put_varint(put_varint(cell, (uint32_t)record.length), id);
    memcpy(cell, record.data, local);
    if (overflows)
        put_be(cell + local, write_overflow(file, text_skip(record, local)), PAGE_NUMBER_BYTES);
    tree->row_count = id;
}

/* Within a column the width seldom changes, so these branches cost less than counting bits. */
static inline uint8_t *put_integer(uint8_t *out, int64_t number, uint8_t *serial_type)
{
    const uint64_t bits = (uint64_t)number, magnitude = number < 0 ? ~bits : bits;
    if (bits <= 1) {
        *serial_type = (uint8_t)(SERIAL_ZERO + bits);
        return out;
    }
#pragma GCC unroll 5
    for (uint8_t type = 1; type <= 5; type++) {
        const size_t width = type < 5 ? type : 6;
        if (magnitude >> (8 * width - 1) == 0) {
            *serial_type = type;
            return put_be_quickly(out, bits, width);
        }
    }
    *serial_type = 6;
    return put_be_quickly(out, bits, sizeof bits);
}

static inline bool has_bytes(const struct value *value)
{
    return value->type == VALUE_TEXT || value->type == VALUE_BLOB;
}

static inline uint32_t serial_type_of_bytes(const struct value *value)
{
    return SERIAL_BLOB + 2 * (uint32_t)value->text.length + (value->type == VALUE_TEXT);
}

/* A record is the length of its header, a type for each value, and then the values. In `records`,
 * four bytes with its own length come first. */
void btree_encode(struct buffer *records, const struct value *row, size_t count)
{
    assert(count >= 2 && count <= MAX_COLUMNS); /* a cell has at least four bytes */
    size_t header_bytes = 1 + count, most_value_bytes = count * sizeof(int64_t);
    for (const struct value *value = row; value < row + count; value++) {
        if (has_bytes(value)) {
            header_bytes += varint_bytes(serial_type_of_bytes(value)) - 1;
            most_value_bytes += value->text.length;
        }
    }
    uint32_t length;
    char *const room = buffer_reserve(records, sizeof length + header_bytes + most_value_bytes);
    uint8_t *const start = (uint8_t *)room + sizeof length, *type = start;
    uint8_t *end = start + header_bytes;
    *type++ = (uint8_t)header_bytes;
    for (const struct value *value = row; value < row + count; value++) {
        if (value->type == VALUE_INTEGER) {
            end = put_integer(end, value->integer, type++);
        } else if (value->type == VALUE_NULL) {
            *type++ = SERIAL_NULL;
        } else if (has_bytes(value)) {
            type = put_varint(type, serial_type_of_bytes(value));
            if (value->text.length)
                memcpy(end, value->text.data, value->text.length);
            end += value->text.length;
        } else {
            *type++ = SERIAL_REAL;
            end = put_be_quickly(end, (uint64_t)value->integer, sizeof value->real);
        }
    }
    length = (uint32_t)(end - start);
    memcpy(room, &length, sizeof length);
    buffer_advance(records, sizeof length + length);
}

void btree_append(struct btree *tree, struct db *db, struct text records)
{
    struct page_file file;
    if (!file_take(&file, db))
        return;
    if (!tree->leaf) {
        tree->leaf = xcalloc(file.page_bytes, 1);
        tree->leaf_content_start = file.usable_bytes;
    }
    for (uint32_t length; records.length; records = text_skip(records, sizeof length + length)) {
        memcpy(&length, records.data, sizeof length);
        add_cell(tree, &file, (struct text){records.data + sizeof length, length});
    }
    file_give_back(&file);
}

static void write_interior(struct page_file *file, uint32_t page,
                           const struct btree_child *children, size_t count)
{
    uint8_t *bytes = xcalloc(file->page_bytes, 1), *pointer = bytes + INTERIOR_HEADER_BYTES;
    size_t content_start = file->usable_bytes;
    for (size_t i = 0; i + 1 < count; i++) {
        content_start -= PAGE_NUMBER_BYTES + varint_bytes(children[i].last_id);
        put_varint(put_be(bytes + content_start, children[i].page, PAGE_NUMBER_BYTES),
                   children[i].last_id);
        pointer = put_be(pointer, content_start, CELL_POINTER_BYTES);
    }
    put_page_header(bytes, PAGE_INTERIOR, count - 1, content_start);
    put_be(bytes + LEAF_HEADER_BYTES, children[count - 1].page, PAGE_NUMBER_BYTES);
    write_at(file, page, bytes, file->page_bytes);
    free(bytes);
}

/* Replaces the children by their parents. They are shared evenly, so none has a single child. */
static void add_level(struct btree *tree, struct page_file *file, uint32_t root)
{
    const size_t fan_out = (file->usable_bytes - INTERIOR_HEADER_BYTES) /
                           (CELL_POINTER_BYTES + PAGE_NUMBER_BYTES + MAX_VARINT_BYTES);
    const size_t count = tree->children.count, parent_count = (count + fan_out - 1) / fan_out;
    struct btree_child *children = tree->children.items;
    for (size_t i = 0; i < parent_count; i++) {
        const size_t first = i * count / parent_count, end = (i + 1) * count / parent_count;
        const uint32_t page = parent_count == 1 ? root : new_page(file);
        write_interior(file, page, children + first, end - first);
        children[i] = (struct btree_child){page, children[end - 1].last_id};
    }
    tree->children.count = parent_count;
}

static uint32_t root_page(struct db *db, const char *table)
{
    sqlite3_stmt *row =
        DB_QUERY(db, "SELECT rootpage FROM sqlite_master WHERE name = ?", string_value(table));
    if (!db_step(db, row))
        error_set(&db->error, "there is no table %s", table);
    return db_id(row, 0);
}

void btree_finish(struct btree *tree, struct db *db)
{
    const uint32_t root = tree->row_count ? root_page(db, tree->table) : 0;
    struct page_file file;
    if (root && file_take(&file, db)) {
        write_leaf(tree, &file, tree->children.count ? new_page(&file) : root);
        while (tree->children.count > 1)
            add_level(tree, &file, root);
        file_give_back(&file);
    }
    btree_clear(tree);
}

void btree_clear(struct btree *tree)
{
    free(tree->leaf);
    ARRAY_CLEAR(&tree->children);
    *tree = (struct btree){0};
}
