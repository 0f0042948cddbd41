#include "core/query/events/signposts.h"

#include "core/query/suggestions.h"
#include "core/store/format.h"

static bool lane_is_one_signpost(const struct lane *lane)
{
    return lane->kind == LANE_SIGNPOSTS && !lane->first_child && lane->drawn_from;
}

struct signpost_name signpost_name_of(const struct trace *trace, lane_id lane)
{
    const struct lane *name = trace_lane(trace, lane), *category = trace_lane(trace, name->parent);
    return (struct signpost_name){trace_lane(trace, category->parent)->name, category->name,
                                  name->name};
}

bool signpost_instances(struct instance_list *instances, const struct selection *selection,
                        lane_id lane, const struct progress *progress)
{
    struct pace pace = {progress, "Reading signposts"};
    struct db *db = &selection->trace->db;
    struct scan scan = {trace_tracks(selection->trace, lane), &selection->time, &pace};
    for (const struct mark *mark; (mark = scan_next(&scan));) {
        sqlite3_stmt *row =
            DB_QUERY(db, "SELECT owner FROM ls_signpost" OPEN_OR_ENDED, id_value(mark->event));
        const owner_id owner = db_step(db, row) ? db_id(row, 0) : 0;
        if (selection_has_owner(selection, owner))
            ARRAY_PUSH(instances, (struct instance){*mark, owner});
    }
    scan_clear(&scan);
    return !pace.is_cancelled;
}

/* By lane_id. The caller frees it. */
static bool *mark_members(const struct lane_list *lanes, const struct trace *trace)
{
    bool *is_member = xcalloc(trace_lane_limit(trace), sizeof *is_member);
    ARRAY_EACH (const lane_id, lane, lanes)
        is_member[trace_lane(trace, *lane)->id] = true;
    return is_member;
}

bool signposts_summarize(struct signpost_summary *summary, struct frames *frames,
                         const struct selection *selection, const struct lane_list *lanes,
                         const struct progress *progress)
{
    struct listing *listing = &summary->listing;
    listing_init(listing, frames, signposts_under(lanes->count == 1 ? lanes->items[0] : ROOT_LANE),
                 range_set_hull(&selection->time));
    summary->grouping = (struct grouping){listing};
    ARRAY_PUSH(&summary->grouping.keys, FIELD_LANE);
    if (!listing_load(listing, progress) || !listing_keep_selected(listing, selection, progress))
        return false;
    bool *is_wanted = mark_members(lanes, selection->trace);
    size_t count = 0;
    ARRAY_EACH (const uint32_t, position, &listing->kept)
        if (!lanes->count ||
            is_wanted[trace_lane(selection->trace, listing->events.items[*position].lane)->id])
            listing->kept.items[count++] = *position;
    listing->kept.count = count;
    free(is_wanted);
    return grouping_build(&summary->grouping, selection, progress);
}

void signpost_summary_clear(struct signpost_summary *summary)
{
    grouping_clear(&summary->grouping);
    listing_clear(&summary->listing);
}

/* Narrows the selection to the other instances, and returns how many their time is worth. */
static double keep_others(struct selection *selection, struct instance_list *instances,
                          const struct mark *one)
{
    double count = 0, total_ns = 0;
    ARRAY_EACH (const struct instance, other, instances) {
        if (other->mark.shape == MARK_SPAN && !mark_is_same_event(&other->mark, one)) {
            count++;
            total_ns += (double)other->mark.duration_ns;
        }
    }
    selection->time.count = 0;
    range_set_add(&selection->time, (struct range){0, one->start_ns});
    range_set_add(&selection->time, (struct range){mark_end(one), ALL_TIME.end_ns});
    range_set_tidy(&selection->time);
    selection_keep_instances(selection, instances);
    return total_ns > 0 ? count * ((double)range_set_length(&selection->time) / total_ns) : 0;
}

bool signpost_profile_instance(struct instance_profiles *profiles, struct trace *trace,
                               const struct mark *instance, const struct progress *progress)
{
    struct selection one, others;
    struct instance_list instances = {0};
    selection_init(&one, trace, mark_range(instance));
    selection_init(&others, trace, ALL_TIME);
    bool is_done = signpost_instances(&instances, &others, instance->lane, progress);
    profiles->other_count = keep_others(&others, &instances, instance);
    is_done = is_done && profile_add_samples(&profiles->instance, &one, progress) &&
              profile_add_samples(&profiles->others, &others, progress);
    ARRAY_CLEAR(&instances);
    selection_clear(&one);
    selection_clear(&others);
    return is_done;
}

void instance_profiles_clear(struct instance_profiles *profiles)
{
    profile_clear(&profiles->instance);
    profile_clear(&profiles->others);
}

static bool matches_signpost(struct trace *trace, struct signpost_name identity, const char *wanted)
{
    const char *subsystem = trace_string(trace, identity.subsystem);
    const char *name = trace_string(trace, identity.name);
    char *whole =
        string_printf("%s:%s:%s", subsystem, trace_string(trace, identity.category), name);
    const bool is_match = strcmp(wanted, name) == 0 || strcmp(wanted, whole) == 0 ||
                          strcmp(wanted, whole + strlen(subsystem) + 1) == 0;
    free(whole);
    return is_match;
}

bool signposts_find(struct lane_list *lanes, struct trace *trace, const char *name,
                    struct error *error)
{
    if (!trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS))
        return FAIL(error, "there are no signposts, so none is named '%s'", name);
    struct suggestions suggestions = {name};
    bool *is_listed = mark_members(lanes, trace);
    bool is_found = false;
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        if (!lane_is_one_signpost(trace_lane(trace, id)))
            continue;
        const struct signpost_name identity = signpost_name_of(trace, id);
        suggestions_add(&suggestions, trace_string(trace, identity.name));
        if (!matches_signpost(trace, identity, name))
            continue;
        is_found = true;
        if (!is_listed[id])
            ARRAY_PUSH(lanes, id);
    }
    free(is_listed);
    return suggestions_finish(&suggestions, is_found, "signpost", error);
}
