/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for memmem() */
#define _GNU_SOURCE

#include "tests/fuzz/pack.h"

#include "tests/support/archiving.h"

#include <sys/stat.h>
#include <zlib.h>

#define HEADING "\n==>"
#define MAX_PACKED_BYTES (1 << 20)
#define ZEROS_MARK "\xFE\xDA"

static const char zeros[128];

void pack_add(struct pack *pack, const char *path, struct text content)
{
    ARRAY_PUSH(pack, (struct packed_file){xstrdup(path)});
    buffer_add(&pack->items[pack->count - 1].content, content);
}

/* Takes the folder. */
static bool add_folder(struct pack *pack, struct folder *folder, const char *prefix)
{
    bool is_added = folder != NULL;
    for (size_t i = 0; is_added && i < folder->files.count; i++) {
        const struct folder_file *file = &folder->files.items[i];
        struct buffer content = {0};
        struct error error = {0};
        is_added = folder_read_file(folder, file, &content, &error);
        const struct text bytes = buffer_text(&content);
        char *path =
            string_printf("%s%s%s", prefix, file->path, folder_looks_like_zip(bytes) ? "/" : "");
        if (folder_looks_like_zip(bytes))
            is_added = add_folder(pack, folder_open_zip_bytes(bytes, &error), path);
        else
            pack_add(pack, path, bytes);
        free(path);
        buffer_clear(&content);
    }
    folder_close(folder);
    return is_added;
}

bool pack_add_input(struct pack *pack, const char *path)
{
    struct stat status;
    struct error error = {0};
    if (stat(path, &status) != 0)
        return false;
    if (S_ISDIR(status.st_mode))
        return add_folder(pack, folder_open_directory(path, &error), "");
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_PACKED_BYTES)
        return false;
    struct buffer content = {0};
    read_file(path, &content);
    const bool is_zip = folder_looks_like_zip(buffer_text(&content));
    if (!is_zip)
        pack_add(pack, pack->count ? path : "", buffer_text(&content));
    buffer_clear(&content);
    return !is_zip || add_folder(pack, folder_open_zip(path, &error), "");
}

/* Takes off all up to the next `mark`, and the mark too. */
static struct text take_until(struct text *rest, struct text mark)
{
    const char *found =
        rest->data ? memmem(rest->data, rest->length, mark.data, mark.length) : NULL;
    const struct text taken = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
    *rest = found ? text_skip(*rest, taken.length + mark.length) : NO_TEXT;
    return taken;
}

static void add_replacing(struct buffer *out, struct text text, struct text from, struct text to)
{
    while (text.length) {
        buffer_add(out, take_until(&text, from));
        if (text.data)
            buffer_add(out, to);
    }
}

void pack_encode(const struct pack *pack, struct buffer *out)
{
    ARRAY_EACH (const struct packed_file, file, pack) {
        if (file->path[0])
            buffer_printf(out, HEADING "%s\n", file->path);
        add_replacing(out, buffer_text(&file->content), KEY_OF(zeros), TEXT(ZEROS_MARK));
    }
}

void pack_decode(struct pack *pack, struct text bytes)
{
    for (bool is_first = true; bytes.length; is_first = false) {
        struct text content = take_until(&bytes, TEXT(HEADING));
        if (!content.length)
            continue;
        struct packed_file file = {
            text_copy(is_first ? NO_TEXT : take_until(&content, TEXT("\n")))};
        add_replacing(&file.content, content, TEXT(ZEROS_MARK), KEY_OF(zeros));
        ARRAY_PUSH(pack, file);
    }
}

/* libzip would deflate, and write through a temporary file. A zeroed zip is empty. */
struct stored_zip {
    struct buffer bytes, directory;
    size_t count;
};

static void add_zip_description(struct buffer *out, struct text name, struct text content)
{
    add_le(out, 10, 2); /* the version needed */
    add_le(out, 0, 8);  /* flags, method and date */
    add_le(out, crc32(0, (const Bytef *)content.data, (uInt)content.length), 4);
    add_le(out, content.length, 4);
    add_le(out, content.length, 4);
    add_le(out, name.length, 4);
}

static void zip_store(struct stored_zip *zip, struct text name, struct text content)
{
    buffer_add(&zip->directory, TEXT("PK\1\2\0\0"));
    add_zip_description(&zip->directory, name, content);
    buffer_add(&zip->directory, (struct text){zeros, 10});
    add_le(&zip->directory, zip->bytes.length, 4);
    buffer_add(&zip->directory, name);

    buffer_add(&zip->bytes, TEXT("PK\3\4"));
    add_zip_description(&zip->bytes, name, content);
    buffer_add(&zip->bytes, name);
    buffer_add(&zip->bytes, content);
    zip->count++;
}

/* Leaves only `bytes` to clear. */
static struct text zip_end(struct stored_zip *zip)
{
    const size_t directory_offset = zip->bytes.length;
    buffer_add(&zip->bytes, buffer_text(&zip->directory));
    buffer_add(&zip->bytes, TEXT("PK\5\6\0\0\0\0"));
    add_le(&zip->bytes, zip->count, 2);
    add_le(&zip->bytes, zip->count, 2);
    add_le(&zip->bytes, zip->directory.length, 4);
    add_le(&zip->bytes, directory_offset, 6);
    buffer_clear(&zip->directory);
    return buffer_text(&zip->bytes);
}

static void store_file(struct stored_zip *zip, const struct packed_file *file)
{
    const char *slash = strstr(file->path, ".zip/");
    if (!slash) {
        zip_store(zip, text_of(file->path), buffer_text(&file->content));
        return;
    }
    slash += strlen(".zip");
    struct stored_zip inner = {0};
    zip_store(&inner, text_of(slash + 1), buffer_text(&file->content));
    zip_store(zip, (struct text){file->path, (size_t)(slash - file->path)}, zip_end(&inner));
    buffer_clear(&inner.bytes);
}

struct load_request pack_unpack(const struct pack *pack)
{
    static const char *const inputs[] = {"input", "input.zip"};
    static const char *const package = "package", *const codes = "codes";
    struct load_request request = {.options = {{{"package"}, {"codes"}}}, .skips_cache = true};
    struct stored_zip zip = {0};
    bool has_plain = false;
    ARRAY_EACH (const struct packed_file, file, pack) {
        const struct text content = buffer_text(&file->content);
        if (!file->path[0]) {
            write_file(inputs[0], content);
            has_plain = true;
        } else if (strcmp(file->path, "--package") == 0) {
            write_file(package, content);
            request.options.items[0].values = (struct path_list){&package, 1};
        } else if (strcmp(file->path, "--codes") == 0) {
            write_file(codes, content);
            request.options.items[1].values = (struct path_list){&codes, 1};
        } else {
            store_file(&zip, file);
        }
    }
    const bool has_zip = zip.count || !has_plain;
    if (has_zip)
        write_file(inputs[1], zip_end(&zip));
    buffer_clear(&zip.bytes);
    request.inputs = (struct path_list){inputs + !has_plain, (size_t)has_plain + has_zip};
    return request;
}

void pack_clear(struct pack *pack)
{
    ARRAY_EACH (struct packed_file, file, pack) {
        free(file->path);
        buffer_clear(&file->content);
    }
    ARRAY_CLEAR(pack);
}
