#include "tests/support/strict_vfs.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static sqlite3_vfs *usual_vfs;
static const sqlite3_io_methods *usual_methods;
static sqlite3_io_methods strict_methods;

static void check_in_place(sqlite3_file *file)
{
    int has_moved = 0;
    usual_methods->xFileControl(file, SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved) {
        fputs("a database was moved or removed while it was open\n", stderr);
        abort();
    }
}

static int read_strictly(sqlite3_file *file, void *into, int count, sqlite3_int64 offset)
{
    check_in_place(file);
    return usual_methods->xRead(file, into, count, offset);
}

static int write_strictly(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    check_in_place(file);
    return usual_methods->xWrite(file, bytes, count, offset);
}

static int close_strictly(sqlite3_file *file)
{
    check_in_place(file);
    return usual_methods->xClose(file);
}

static int open_strictly(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                         int *flags_out)
{
    (void)vfs;
    const int code = usual_vfs->xOpen(usual_vfs, name, file, flags, flags_out);
    if (code != SQLITE_OK || !name || !(flags & SQLITE_OPEN_MAIN_DB))
        return code;
    if (!usual_methods) {
        usual_methods = file->pMethods;
        strict_methods = *usual_methods;
        strict_methods.xRead = read_strictly;
        strict_methods.xWrite = write_strictly;
        strict_methods.xClose = close_strictly;
    }
    file->pMethods = &strict_methods;
    return code;
}

void strict_vfs_install(void)
{
    static sqlite3_vfs strict;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS,
                   0); /* as db_open() would, for which it is then too late */
    usual_vfs = sqlite3_vfs_find(NULL);
    strict = *usual_vfs;
    strict.zName = "strict";
    strict.xOpen = open_strictly;
    sqlite3_vfs_register(&strict, 1);
}
