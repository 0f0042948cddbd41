/* The table of contents, from `xctrace export --toc`: a recording's runs, and what each holds. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_TOC_H
#define IMPORT_INSTRUMENTS_XCTRACE_TOC_H

#include "core/base/alloc.h"
#include "import/instruments/tables/mapping.h"
#include "import/instruments/xctrace/xml.h"

enum toc_fact {
    TOC_TARGET,
    TOC_TEMPLATE,
    TOC_DEVICE,
    TOC_SYSTEM,
    TOC_INSTRUMENTS,
    TOC_END_REASON,
    TOC_COUNTERS,
    TOC_SAMPLED_EVENT,
    TOC_FACT_LIMIT,
};

struct toc_process {
    int64_t pid;
    char *name;
};

struct toc_detail {
    char *track, *name;
};

struct toc_run {
    int number;
    int64_t start_unix_ns, duration_ns, target_pid;
    char *facts[TOC_FACT_LIMIT];
    ARRAY(struct toc_process) processes;
    ARRAY(char *) schemas; /* of its tables, in order */
    ARRAY(struct toc_detail) details;
};

/* A zeroed one has no runs. */
struct toc {
    ARRAY(struct toc_run) runs;
};

/* With the scanner at <trace-toc>, reads to its end. False if there is none. */
bool toc_read(struct toc *toc, struct xml *xml);
void toc_clear(struct toc *toc);

/* The number of the run that an xpath calls run[position]. */
int toc_run_number(const struct toc *toc, int position);

/* Tells the writer of every run, and all that is known of the loaded one. */
void toc_describe(const struct toc *toc, int loaded_run, struct writer *writer);

/* The events of CPU Counters are named nowhere else. */
void toc_name_counters(const struct toc *toc, int position, struct mapping *mapping,
                       struct writer *writer);

/* For a table of contents that came alone: says how to export what it lists. */
void toc_advise(const struct toc *toc, int position, struct writer *writer);

#endif
