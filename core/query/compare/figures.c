#include "core/query/compare/figures.h"

#include "core/base/arith.h"

const char *figure_kind_name(enum figure_kind kind)
{
    static const char *const names[FIGURE_KIND_LIMIT] = {
        [FIGURE_TOTAL] = "total",   [FIGURE_SIGNPOST] = "signpost", [FIGURE_EVENT] = "event",
        [FIGURE_HANGS] = "hangs",   [FIGURE_HITCHES] = "hitches",   [FIGURE_LAUNCH] = "launch",
        [FIGURE_MEMORY] = "memory", [FIGURE_LEAKS] = "leaks",       [FIGURE_FUNCTION] = "function",
    };
    return names[kind];
}

void comparison_clear(struct comparison *comparison)
{
    ARRAY_EACH (struct figure, figure, &comparison->figures) {
        free((char *)figure->name.name);
        free((char *)figure->name.image);
        free((char *)figure->name.subsystem);
        free((char *)figure->name.category);
        free(figure->source);
        ARRAY_CLEAR(&figure->readings);
    }
    ARRAY_CLEAR(&comparison->figures);
    ARRAY_CLEAR(&comparison->recordings);
    interner_clear(&comparison->names);
}

void comparison_add_recording(struct comparison *comparison, struct recording recording)
{
    ARRAY_PUSH(&comparison->recordings, recording);
}

static const char *copy_of(const char *string)
{
    return string ? xstrdup(string) : NULL;
}

static figure_id find_or_add(struct comparison *comparison, const struct figure *like)
{
    const struct figure_name *name = &like->name;
    const char *const parts[] = {figure_kind_name(name->kind),
                                 name->measure,
                                 name->name,
                                 name->image,
                                 name->subsystem,
                                 name->category};
    struct buffer key = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add(&key, text_of(parts[i]));
        buffer_add_char(&key, '\0');
    }
    const figure_id id = interner_add(&comparison->names, buffer_text(&key), NULL);
    buffer_clear(&key);
    if (id > comparison->figures.count) {
        const struct figure_name copy = {name->kind,
                                         name->measure,
                                         copy_of(name->name),
                                         copy_of(name->image),
                                         copy_of(name->subsystem),
                                         copy_of(name->category)};
        ARRAY_PUSH(&comparison->figures,
                   (struct figure){copy, like->model, like->unit, like->whole, like->is_share});
    }
    return id;
}

figure_id comparison_add_reading(struct comparison *comparison, const struct figure *like,
                                 struct reading reading)
{
    const figure_id id = find_or_add(comparison, like);
    struct figure *figure = comparison_figure(comparison, id);
    ARRAY_RESIZE(&figure->readings, comparison->recordings.count);
    struct reading *known = &figure->readings.items[figure->readings.count - 1];
    /* Two images may have one name, and so may two launches. */
    if (known->is_taken && figure->model <= MODEL_STOCK) {
        known->value += reading.value;
        known->squares += reading.squares;
    } else if (!known->is_taken || reading.value > known->value) {
        *known = reading;
    }
    known->is_taken = true;
    return id;
}

struct reading figure_reading(const struct figure *figure, size_t recording)
{
    return recording < figure->readings.count ? figure->readings.items[recording]
                                              : (struct reading){0};
}

size_t comparison_count_recordings(const struct comparison *comparison, enum recording_side side)
{
    size_t count = 0;
    ARRAY_EACH (const struct recording, recording, &comparison->recordings)
        count += recording->side == side;
    return count;
}

struct exposure comparison_exposure(const struct comparison *comparison, enum recording_side side)
{
    const size_t count = comparison_count_recordings(comparison, side);
    struct exposure mean = {0};
    double duration_ns = 0;
    ARRAY_EACH (const struct recording, recording, &comparison->recordings) {
        if (recording->side != side)
            continue;
        if (!recording->exposure.duration_ns)
            return (struct exposure){0};
        duration_ns += (double)recording->exposure.duration_ns / (double)count;
        mean.instance_count += recording->exposure.instance_count / (double)count;
        mean.ending = MAX(mean.ending, recording->exposure.ending);
    }
    mean.duration_ns = rounded_figure(duration_ns);
    return mean;
}
