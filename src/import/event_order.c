/* A "run" here is a stretch of events whose times never fall. */
#include "import/event_order.h"

#include "data/event_totals.h"
#include "util/string_table.h"

enum {
    MIN_RECORDING_EVENTS = 10, /* in a run that could be a recording of its own */
    FAR_APART = 10,            /* times their lengths, for two runs to be on different clocks */
};

#define MIN_SETBACK_US ((int64_t)60 * G_USEC_PER_SEC) /* of runs that do not overlap */

typedef struct {
    Event *events;
    size_t count;
} Run;

static Run run_from(const Timeline *timeline, size_t first)
{
    Event *events = timeline->events;
    size_t end = first + 1;
    while (end < timeline->count && events[end].time_us >= events[end - 1].time_us)
        end++;
    return (Run){events + first, end - first};
}

static size_t count_runs(const Timeline *timeline)
{
    size_t runs = 0;
    for (size_t i = 0; i < timeline->count; runs++)
        i += run_from(timeline, i).count;
    return runs;
}

static bool reverse_if_newest_first(Timeline *timeline)
{
    Event *events = timeline->events;
    for (size_t i = 1; i < timeline->count; i++)
        if (events[i].time_us > events[i - 1].time_us)
            return false;
    for (size_t low = 0, high = timeline->count - 1; low < high; low++, high--) {
        Event swapped = events[low];
        events[low] = events[high];
        events[high] = swapped;
    }
    return true;
}

/* Whether the run opens with events that were seen before, at two times or more. One equal event is
 * no proof: on a coarse clock, someone can do a thing twice at one time. */
static bool opens_with_repeats(Run run, const uint64_t *digests, GHashTable *seen)
{
    for (size_t i = 0; i < run.count && g_hash_table_contains(seen, &digests[i]); i++)
        if (run.events[i].time_us > run.events->time_us)
            return true;
    return false;
}

/* Overlapping exports, or a logger that sends its buffer again, repeat a stretch of rows. */
static size_t remove_repeats(Timeline *timeline)
{
    g_autofree uint64_t *digests = g_new(uint64_t, timeline->count);
    for (size_t i = 0; i < timeline->count; i++)
        digests[i] =
            digest_text(digest_event(0, &timeline->events[i]), timeline->events[i].properties);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t kept = 0;
    for (size_t first = 0; first < timeline->count;) {
        Run run = run_from(timeline, first);
        bool repeats = opens_with_repeats(run, digests + first, seen);
        for (size_t i = 0; i < run.count; i++)
            if (!repeats || !g_hash_table_contains(seen, &digests[first + i]))
                timeline->events[kept++] = run.events[i];
        for (size_t i = 0; i < run.count; i++)
            g_hash_table_add(seen, &digests[first++]);
    }
    size_t removed = timeline->count - kept;
    timeline->count = kept;
    return removed;
}

/* The kinds of event in the run, a bit each; 0 if it cannot be a device's recording on a clock of
 * its own. */
static unsigned recorded_kinds(Run run)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < run.count; i++)
        kinds |= 1U << run.events[i].kind;
    bool is_dated = run.events[run.count - 1].time_us >= YEAR_1980_US;
    return kinds != 1U << EVENT_ACTION && !is_dated && run.count >= MIN_RECORDING_EVENTS ? kinds
                                                                                         : 0;
}

/* A table that is sorted by its keys or buttons has runs that share none. */
static bool have_common_names(Run earlier, Run later)
{
    g_autoptr(StringTable) names = string_table_new();
    for (size_t i = 0; i < earlier.count; i++)
        string_table_add(names, earlier.events[i].name ? earlier.events[i].name : "");
    size_t common = 0;
    for (size_t i = 0; i < later.count; i++)
        common +=
            string_table_find(names, later.events[i].name ? later.events[i].name : "") != NO_STRING;
    return 4 * common > later.count;
}

/* Whether sorting would shuffle the two runs together, and not just put stretches of them in turn,
 * as it does for a table that is sorted by page or region. */
static bool would_shuffle(Run one, Run other)
{
    size_t turns = 0;
    bool was_other = false;
    for (size_t i = 0, k = 0; i < one.count && k < other.count;) {
        bool is_other = other.events[k].time_us < one.events[i].time_us;
        turns += is_other != was_other;
        was_other = is_other;
        k += is_other;
        i += !is_other;
    }
    return 2 * turns > MIN(one.count, other.count);
}

static double length_us(Run run)
{
    return (double)run.events[run.count - 1].time_us - (double)run.events->time_us;
}

/* One device cannot record two things at once, so two runs of it that overlap are on different
 * clocks. So are two that lie much further apart than they last. */
static bool is_set_back(Run earlier, Run later)
{
    unsigned kinds = recorded_kinds(earlier);
    if (!kinds || kinds != recorded_kinds(later) || !have_common_names(earlier, later))
        return false;
    double apart_us =
        (double)earlier.events->time_us - (double)later.events[later.count - 1].time_us;
    return would_shuffle(earlier, later) ||
           apart_us > fmax(FAR_APART * (length_us(earlier) + length_us(later)), MIN_SETBACK_US);
}

/* Lets each run whose clock was set back go on, one mean interval after the run before it. */
static int64_t undo_setbacks(Timeline *timeline)
{
    int64_t first_setback_us = 0;
    int64_t shift_us = 0;
    Run run = run_from(timeline, 0);
    for (size_t next = run.count; run.count > 0; next += run.count) {
        Run later = next < timeline->count ? run_from(timeline, next) : (Run){0};
        int64_t end_us = run.events[run.count - 1].time_us;
        int64_t setback_us =
            later.count && is_set_back(run, later) ? end_us - later.events->time_us : 0;
        int64_t interval_us =
            setback_us ? (end_us - run.events->time_us) / (int64_t)MAX(run.count - 1, 1) : 0;
        for (size_t i = 0; shift_us && i < run.count && run.events[i].time_us != NO_TIME; i++)
            run.events[i].time_us += shift_us;
        first_setback_us = first_setback_us ? first_setback_us : setback_us;
        if (setback_us < YEAR_1980_US && shift_us < YEAR_1980_US)
            shift_us += setback_us + interval_us;
        run = later;
    }
    return first_setback_us;
}

OrderRepair events_put_in_order(Timeline *timeline, bool may_reverse)
{
    OrderRepair repair = {0};
    if (timeline->count < 2)
        return repair;
    repair.reversed = may_reverse && reverse_if_newest_first(timeline);
    size_t runs = count_runs(timeline);
    if (runs > 1 && 2 * runs <= timeline->count)
        repair.repeats = remove_repeats(timeline);
    if (runs > 1 && MIN_RECORDING_EVENTS * runs <= timeline->count)
        repair.setback_us = undo_setbacks(timeline);
    timeline_sort(timeline);
    return repair;
}
