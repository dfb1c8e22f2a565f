#include "import/overlap.h"

#include "store/events.h"

typedef struct {
    int64_t time_us;
    uint64_t digest;
    size_t index; /* in the timeline */
} EventKey;

static bool has_only_dated_actions(const EventTotals *totals)
{
    return totals->counts[CHANNEL_ACTIONS] == event_totals_count(totals) &&
           time_is_date(totals->start_us);
}

static int compare_keys(const void *a, const void *b)
{
    const EventKey *one = a;
    const EventKey *other = b;
    return one->time_us != other->time_us ? ORDER(one->time_us, other->time_us)
                                          : ORDER(one->digest, other->digest);
}

/* The sorted keys (EventKey) of the events that came from `file`. The caller frees them. */
static GArray *keys_of_file(const Timeline *timeline, int64_t file)
{
    GArray *keys = g_array_new(false, false, sizeof(EventKey));
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->file == file)
            g_array_append_vals(keys, &(EventKey){event->time_us, digest_event(0, event), i}, 1);
    }
    g_array_sort(keys, compare_keys);
    return keys;
}

/* How two files' events compare. */
typedef struct {
    size_t shared;
    size_t own[2]; /* that only one file has, within the times that both cover */
} Comparison;

/* Sets `repeated` for each event of the first file that the second has too. */
static Comparison compare_files(GArray *const keys[2], TimeSpan common, bool *repeated)
{
    Comparison result = {0};
    size_t at[2] = {0};
    while (at[0] < keys[0]->len && at[1] < keys[1]->len) {
        const EventKey *next[2] = {&g_array_index(keys[0], EventKey, at[0]),
                                   &g_array_index(keys[1], EventKey, at[1])};
        int order = compare_keys(next[0], next[1]);
        size_t side = order > 0;
        if (order == 0) {
            repeated[next[0]->index] = true;
            result.shared++;
            at[1]++;
        } else if (next[side]->time_us > common.first_us && next[side]->time_us < common.last_us) {
            result.own[side]++;
        }
        at[side]++;
    }
    return result;
}

bool overlap_join(FileLoad *load, PendingSession *pending, const SessionFileTotals *earlier)
{
    const EventTotals *own = &pending->totals;
    const EventTotals *other = &earlier->totals;
    if (!has_only_dated_actions(own) || !has_only_dated_actions(other))
        return false;
    g_autoptr(Timeline) timeline = events_load(load->workspace, pending->stream.session, 0);
    g_autoptr(GArray) own_keys = keys_of_file(timeline, load->file.id);
    g_autoptr(GArray) other_keys = keys_of_file(timeline, earlier->file);
    g_autofree bool *repeated = g_new0(bool, timeline->count + 1);
    TimeSpan common = {MAX(own->start_us, other->start_us), MIN(own->end_us, other->end_us)};
    Comparison comparison = compare_files((GArray *[]){own_keys, other_keys}, common, repeated);
    bool same_times = own_keys->len == other_keys->len && own->start_us == other->start_us &&
                      own->end_us == other->end_us && own->start_us < own->end_us;
    if ((comparison.shared > 0 && comparison.own[0] > 0 && comparison.own[1] > 0) ||
        (same_times && comparison.shared < own_keys->len))
        return false;
    if (comparison.shared == 0)
        return true;
    EventTotals totals = NO_EVENTS;
    totals.digest = own->digest;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        if (repeated[i])
            continue;
        if (timeline->events[i].file == load->file.id)
            event_totals_add(&totals, &timeline->events[i]);
        timeline->events[kept++] = timeline->events[i];
    }
    events_store(load->workspace, pending->stream.session, 0, timeline->events, kept);
    pending->totals = totals;
    load->sink->skipped += comparison.shared;
    event_sink_note(load->sink, "left out the events that an overlapping file has given already");
    return true;
}
