#include "core/live/meter.h"

#include "core/base/units.h"

#define READING_PERIOD_NS (500 * NS_PER_MS)

void meter_start(struct meter *meter, int64_t now_ns)
{
    meter->since_ns = meter->caught_up_ns = meter->previewed_until_ns = now_ns;
}

void meter_note_lull(struct meter *meter, int64_t now_ns, bool has_unshown_bytes)
{
    meter->caught_up_ns = now_ns;
    if (!has_unshown_bytes)
        meter->previewed_until_ns = now_ns;
}

void meter_note_preview(struct meter *meter)
{
    meter->oldest_unshown_ns = meter->previewed_until_ns;
    meter->previewed_until_ns = meter->caught_up_ns;
}

void meter_note_shown(struct meter *meter, int64_t now_ns)
{
    const int64_t wait_ns = now_ns - meter->oldest_unshown_ns;
    int64_t longest_ns = meter->longest_wait_ns;
    while (wait_ns > longest_ns &&
           !atomic_compare_exchange_weak(&meter->longest_wait_ns, &longest_ns, wait_ns))
        continue;
}

bool meter_read(struct meter *meter, int64_t now_ns, int64_t event_count,
                struct meter_reading *reading)
{
    const int64_t elapsed_ns = now_ns - meter->since_ns;
    if (elapsed_ns < READING_PERIOD_NS)
        return false;
    *reading = (struct meter_reading){
        (double)(event_count - meter->event_count_then) * NS_PER_S / (double)elapsed_ns,
        atomic_exchange(&meter->longest_wait_ns, 0),
    };
    meter->since_ns = now_ns;
    meter->event_count_then = event_count;
    return true;
}
