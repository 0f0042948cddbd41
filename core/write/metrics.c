/* The metrics that samples are weighed in, and which of them is the default. */
#include "core/base/arith.h"
#include "core/write/internal.h"

void metrics_init(struct writer *writer)
{
    ARRAY_PUSH(&writer->metrics.states, (struct metric_state){UNIT_SAMPLES});
    writer->metrics.plain_unit = UNIT_SAMPLES;
}

static bool outranks(const struct metric_pool *pool, metric_id a, metric_id b)
{
    const struct metric_state *states = pool->states.items;
    if (states[a].has_weight != states[b].has_weight)
        return states[a].has_weight;
    if (states[a].rank != states[b].rank)
        return states[a].rank > states[b].rank;
    const struct text first = interner_key(&pool->names, a), second = interner_key(&pool->names, b);
    const size_t length = MIN(first.length, second.length);
    const int order = first.data && second.data ? memcmp(first.data, second.data, length) : 0;
    return order ? order < 0 : first.length < second.length;
}

static void offer_as_default(struct metric_pool *pool, metric_id id)
{
    if (pool->states.items[id].has_samples &&
        (!pool->default_id || outranks(pool, id, pool->default_id)))
        pool->default_id = id;
}

metric_id writer_metric(struct writer *writer, const struct metric *metric)
{
    struct metric_pool *pool = &writer->metrics;
    const struct text name = writer_name_text(writer, writer_name(writer, metric->name));
    if (pool->states.count > MAX_METRICS && !interner_find(&pool->names, name))
        return MAX_METRICS + 1;
    bool is_new;
    const metric_id id = interner_add(&pool->names, name, &is_new);
    if (is_new)
        ARRAY_PUSH(&pool->states, (struct metric_state){metric->unit, metric->rank});
    if (pool->states.items[id].unit != metric->unit) {
        char *other = string_printf("%s of %.*s", unit_name(metric->unit), TEXT_ARGS(name));
        const metric_id other_id =
            writer_metric(writer, &(struct metric){text_of(other), metric->unit, metric->rank});
        free(other);
        return other_id;
    }
    pool->states.items[id].rank = MAX(pool->states.items[id].rank, metric->rank);
    offer_as_default(pool, id);
    return id;
}

void writer_set_weight_unit(struct writer *writer, enum unit unit)
{
    if (unit != writer->metrics.plain_unit)
        writer->metrics.plain_id = 0;
    writer->metrics.plain_unit = unit;
}

metric_id metrics_note_sample(struct writer *writer, const struct sample *sample)
{
    struct metric_pool *pool = &writer->metrics;
    const enum unit unit = pool->plain_unit;
    if (!sample->metric && !pool->plain_id)
        pool->plain_id = writer_metric(
            writer, unit == UNIT_NS ? &(struct metric){TEXT("time"), unit, RANK_OF_TIME}
                                    : &(struct metric){text_of(unit_name(unit)), unit});
    const metric_id id = sample->metric ? sample->metric : pool->plain_id;
    if (id > MAX_METRICS) {
        writer_warn_of_loss(writer, "too-many-metrics",
                            "samples of more than the limit of %d metrics were dropped",
                            MAX_METRICS);
        return 0;
    }
    struct metric_state *state = &pool->states.items[id];
    if (!state->has_weight) {
        state->has_samples = true;
        state->has_weight = sample->weight > 0;
        offer_as_default(pool, id);
    }
    return id;
}

void metrics_store(struct writer *writer)
{
    const struct metric_pool *pool = &writer->metrics;
    for (metric_id id = 1; id < pool->states.count; id++)
        if (pool->states.items[id].has_samples)
            BULK_ADD(bulk_shared_table(writer->bulk, "ls_metric"), id_value(id),
                     text_value(interner_key(&pool->names, id)),
                     string_value(unit_name(pool->states.items[id].unit)),
                     int_value(id == pool->default_id));
}

void metrics_clear(struct writer *writer)
{
    ARRAY_EACH (struct metric_state, state, &writer->metrics.states)
        spacing_clear(&state->spacing);
    ARRAY_CLEAR(&writer->metrics.states);
    interner_clear(&writer->metrics.names);
}
