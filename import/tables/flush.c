#include "import/tables/flush.h"

#include "import/tables/table.h"

void mapping_write_signposts(struct mapping *mapping)
{
    pairing_finish(&mapping->signposts, mapping->writer);
}
