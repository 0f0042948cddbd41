/* The files of data/, built into the program as terminated strings by embed.sh. */
#ifndef DATA_EMBEDDED_H
#define DATA_EMBEDDED_H

extern const char embedded_schema_sql[];
extern const char embedded_summary_sql[];
extern const char embedded_allocations_sql[];
extern const char embedded_views_sql[];
extern const char embedded_migrate_1_sql[];
extern const char embedded_kdebug_codes[];
extern const char embedded_demo_swift[];

/* A checksum of the code that makes databases, so that no cache entry outlives its importer. */
extern const char embedded_importer_version[];

#endif
