#include "core/query/advice.h"

/* Each may be the cause of those below it. */
static const struct {
    const char *warning, *lead;
} causes[] = {
    {WARNING_RECORDING_FAILED, "the recording failed. "},
    {WARNING_NOT_FETCHED, "part of it is missing: "},
    {WARNING_STORE_DAMAGED, "part of it is missing: "},
    {WARNING_ARCHIVE_DAMAGED, "part of it is missing: "},
};

const char *advice_remedy(struct trace *trace, enum lack lack)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db, "SELECT remedy FROM ls_remedy WHERE lack = ?", int_value(lack));
    const char *remedy = db_step(&trace->db, row) ? db_text(row, 0).data : NULL;
    return remedy ? remedy : "";
}

void advice_add(struct buffer *out, struct trace *trace, enum lack lack)
{
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        ARRAY_EACH (const struct warning_info, warning, &trace->warnings) {
            if (!text_starts_with(text_of(warning->name), causes[i].warning))
                continue;
            buffer_printf(out, "%s%s", causes[i].lead, warning->detail);
            if (text_ends_with(buffer_text(out), "."))
                buffer_truncate(out, out->length - 1);
            return;
        }
    }
    const char *remedy = advice_remedy(trace, lack);
    buffer_add_string(out,
                      *remedy ? remedy
                      : lack == LACK_WAKE_UPS
                          ? "record with a tool that traces the scheduler, such as System Trace"
                          : "`lanescope info` lists what it holds");
}
