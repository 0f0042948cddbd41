#include "core/write/dyld.h"

#include "core/write/internal.h"
#include "data/embedded.h"

void writer_add_dyld_table(struct writer *writer)
{
    bulk_sync(writer->bulk);
    db_script(&writer->db, embedded_dyld_sql);
}
