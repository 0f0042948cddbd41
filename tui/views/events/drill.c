#include "tui/views/events/drill.h"

#include "core/base/arith.h"

/* Nobody scrolls further. Groups take all, or their figures would be wrong. */
#define MAX_LISTED_EVENTS 4000000

static void drop_steps(struct drill *drill, size_t kept_count)
{
    while (drill->steps.count > kept_count) {
        struct drill_step *step = &drill->steps.items[--drill->steps.count];
        free(step->own_name);
        buffer_clear(&step->filter);
        buffer_clear(&step->key);
        buffer_clear(&step->value);
        buffer_clear(&step->group_filter);
    }
}

void drill_clear(struct drill *drill)
{
    drop_steps(drill, 0);
    ARRAY_CLEAR(&drill->steps);
    ARRAY_EACH (char *, name, &drill->summed)
        free(*name);
    ARRAY_CLEAR(&drill->summed);
    listing_clear(&drill->listing);
}

void drill_ungroup(struct drill *drill)
{
    drop_steps(drill, drill->depth);
}

void drill_group(struct drill *drill, enum event_field field, struct text filter)
{
    struct drill_step step = {field};
    if (field >= FIELD_OWN)
        step.own_name = xstrdup(listing_own_field(&drill->listing, field)->name);
    buffer_add(&step.filter, filter); /* it may be that of the step which goes */
    drill_ungroup(drill);
    ARRAY_PUSH(&drill->steps, step);
}

enum event_field drill_field_in(const struct drill *drill, size_t step, struct listing *listing)
{
    const char *own_name = drill->steps.items[step].own_name;
    return own_name ? listing_field_named(listing, own_name) : drill->steps.items[step].field;
}

enum event_field drill_field(struct drill *drill, size_t step)
{
    return drill_field_in(drill, step, &drill->listing);
}

static enum event_field usual_key(enum lane_kind kind)
{
    return kind == LANE_SIGNPOSTS     ? FIELD_LANE
           : kind == LANE_LOGS        ? FIELD_SUBSYSTEM
           : is_kind_of_samples(kind) ? FIELD_THREAD
                                      : FIELD_NAME;
}

void drill_enter(struct drill *drill, const struct group *group)
{
    struct trace *trace = drill->listing.frames->trace;
    struct drill_step *step = &drill->steps.items[drill->depth];
    listing_spell(&drill->listing, group->example, drill_field(drill, drill->depth), &step->key);
    step->identity = group->identity;
    drill->depth++;
    if (step->field == FIELD_KIND) {
        event_source_named(&drill->entered_kind, trace,
                           lane_event_kind(trace, group->example->lane), &(struct error){0});
        drill_group(drill, usual_key(drill->entered_kind.kind), NO_TEXT);
    }
}

static char **find_sum(const struct drill *drill, const char *own_name)
{
    ARRAY_EACH (char *, name, &drill->summed)
        if (strcmp(*name, own_name) == 0)
            return name;
    return NULL;
}

bool drill_sums(const struct drill *drill, const char *own_name)
{
    return find_sum(drill, own_name);
}

void drill_toggle_sum(struct drill *drill, const char *own_name)
{
    char **name = find_sum(drill, own_name);
    if (name) {
        free(*name);
        *name = drill->summed.items[--drill->summed.count];
    } else {
        ARRAY_PUSH(&drill->summed, xstrdup(own_name));
    }
}

/* An interrupted reading goes on, unless a stream has since rewritten the ends of tracks. */
static bool load(struct drill *drill, struct pane *pane, const struct progress *progress)
{
    struct document *document = pane->app->document;
    struct listing *listing = &drill->listing;
    const struct event_source source = drill_source(drill);
    /* A lane that was made on demand may have given its id to another. */
    const bool may_be_gone =
        listing->is_loaded && source.lane >= document->trace->stored_lane_limit;
    if (!listing->frames || may_be_gone || !ranges_are_equal(pane->range, listing->range) ||
        !event_sources_are_equal(listing->source, source) ||
        drill->revision != document->trace->revision ||
        (listing->is_cut_short && drill->steps.count)) {
        listing_clear(listing);
        listing_init(listing, &document->frames, source, pane->range);
        drill->revision = document->trace->revision;
    }
    listing->spells_names = baseline_recording(pane->app) != NULL;
    listing->most_events =
        drill->steps.count ? UINT32_MAX : MAX(MAX_LISTED_EVENTS, listing->events.count);
    return listing_load(listing, progress);
}

bool drill_narrow(const struct drill *drill, struct listing *listing,
                  const struct progress *progress)
{
    listing_keep_all(listing);
    for (size_t i = 0; i <= drill->depth && i < drill->steps.count; i++) {
        const struct drill_step *step = &drill->steps.items[i];
        const struct row_filter filter = row_filter_read(buffer_text(&step->filter), true);
        if (step->filter.length && !listing_keep_matches(listing, &filter, progress))
            return false;
        if (i < drill->depth && step->field != FIELD_KIND &&
            !listing_keep_group(listing, drill_field_in(drill, i, listing), buffer_text(&step->key),
                                progress))
            return false;
    }
    return true;
}

bool drill_prepare(struct drill *drill, struct pane *pane, const struct progress *progress)
{
    for (size_t i = 0; i <= drill->depth && i < drill->steps.count; i++)
        if (drill->steps.items[i].filter.length)
            buffer_printf(&pane->caveat, "%s%s", pane->caveat.length ? " " : "only &",
                          drill->steps.items[i].filter.data);
    return load(drill, pane, progress) && drill_narrow(drill, &drill->listing, progress);
}
