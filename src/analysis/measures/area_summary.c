#include "analysis/measures/area_summary.h"

#include "util/intern_table.h"

double area_totals_mean(const AreaTotals *totals, AreaMeasure measure)
{
    return totals->sums[measure] /
           (measure >= AREA_FIRST_FIXATION_MS ? totals->looked : totals->sessions);
}

/* The summary's rows so far. Each table numbers the keys of an array's rows. */
typedef struct {
    AreaSummary summary;
    InternTable *area_rows, *transition_rows;
} Summing;

static AreaTotals *totals_of(Summing *summing, uint32_t group, uint32_t name)
{
    GArray *rows = summing->summary.areas;
    uint32_t key[] = {group, name};
    uint32_t row = intern_table_add(summing->area_rows, key, sizeof key);
    if (row == rows->len)
        g_array_append_vals(rows, &(AreaTotals){.group = group, .name = name}, 1);
    return &g_array_index(rows, AreaTotals, row);
}

static void add_measures(Summing *summing, uint32_t group, const Session *session,
                         const AreaMeasures *own)
{
    AreaTotals *totals = totals_of(summing, group, own->name);
    totals->session = totals->session ? totals->session : session;
    totals->sessions++;
    totals->looked += !isnan(own->values[AREA_FIRST_FIXATION_MS]);
    for (AreaMeasure measure = 0; measure < AREA_MEASURES; measure++)
        totals->sums[measure] += isnan(own->values[measure]) ? 0 : own->values[measure];
}

static void add_transition(Summing *summing, uint32_t group, uint32_t from, uint32_t to)
{
    GArray *rows = summing->summary.transitions;
    uint32_t key[] = {group, from, to};
    uint32_t row = intern_table_add(summing->transition_rows, key, sizeof key);
    if (row == rows->len)
        g_array_append_vals(rows, &(AreaTransition){.group = group, .from = from, .to = to}, 1);
    g_array_index(rows, AreaTransition, row).count++;
    totals_of(summing, group, from)->departures++;
}

static int compare_areas(const void *a, const void *b)
{
    const AreaTotals *one = a;
    const AreaTotals *other = b;
    return one->group != other->group ? ORDER(one->group, other->group)
                                      : ORDER(one->name, other->name);
}

static int compare_transitions(const void *a, const void *b)
{
    const AreaTransition *one = a;
    const AreaTransition *other = b;
    return one->group != other->group ? ORDER(one->group, other->group)
                                      : ORDER(other->count, one->count);
}

/* Some sessions that were left out for one reason. */
typedef struct {
    size_t count;
    const Session *example;
} LeftOut;

static void note_left_out(Result *notes, LeftOut left_out, const char *reason)
{
    if (left_out.count > 0)
        result_note(notes, "left out %s, such as %s: %s",
                    text_quantity(left_out.count, "session").text, left_out.example->reference,
                    reason);
}

AreaSummary area_summary(const Study *study, const AreaIndex *index, const GArray *scanpaths,
                         const uint32_t *groups, Result *notes)
{
    g_autoptr(InternTable) area_rows = intern_table_new();
    g_autoptr(InternTable) transition_rows = intern_table_new();
    Summing summing = {{g_array_new(false, false, sizeof(AreaTotals)),
                        g_array_new(false, false, sizeof(AreaTransition)), true},
                       area_rows,
                       transition_rows};
    LeftOut unscaled = {0};
    LeftOut without_areas = {0};
    for (size_t s = 0; s < scanpaths->len; s++) {
        const Scanpath *scanpath = &g_array_index(scanpaths, Scanpath, s);
        const Session *session = scanpath->session;
        uint32_t group = groups[session - study->selection->sessions];
        if (group == NO_STRING || scanpath->looks->len == 0)
            continue;
        g_auto(AreaGaze) gaze = scanpath_area_gaze(index, scanpath);
        if (gaze.measures->len == 0) {
            LeftOut *left_out =
                isnan(scanpath_area_scale(index, scanpath).x) ? &unscaled : &without_areas;
            left_out->example = left_out->count++ ? left_out->example : session;
            continue;
        }
        for (size_t i = 0; i < gaze.measures->len; i++)
            add_measures(&summing, group, session, &g_array_index(gaze.measures, AreaMeasures, i));
        for (size_t i = 1; i < gaze.visits->len; i++)
            add_transition(&summing, group, g_array_index(gaze.visits, AreaVisit, i - 1).name,
                           g_array_index(gaze.visits, AreaVisit, i).name);
        summing.summary.only_visits &= session->counts[CHANNEL_ACTIONS] == gaze.visits->len;
    }
    note_left_out(
        notes, unscaled,
        "areas in fractions need the screen's size, which `label --set screen=WxH` gives");
    note_left_out(notes, without_areas, "no area is given for that stimulus");
    AreaSummary summary = summing.summary;
    for (size_t i = 0; i < summary.transitions->len; i++) {
        AreaTransition *row = &g_array_index(summary.transitions, AreaTransition, i);
        row->share = row->count / totals_of(&summing, row->group, row->from)->departures;
    }
    g_array_sort(summary.areas, compare_areas);
    g_array_sort(summary.transitions, compare_transitions);
    return summary;
}

void area_summary_keep(AreaSummary *summary, uint32_t name)
{
    unsigned kept = 0;
    for (size_t i = 0; i < summary->areas->len; i++) {
        AreaTotals row = g_array_index(summary->areas, AreaTotals, i);
        if (row.name == name)
            g_array_index(summary->areas, AreaTotals, kept++) = row;
    }
    g_array_set_size(summary->areas, kept);
    kept = 0;
    for (size_t i = 0; i < summary->transitions->len; i++) {
        AreaTransition row = g_array_index(summary->transitions, AreaTransition, i);
        if (row.from == name || row.to == name)
            g_array_index(summary->transitions, AreaTransition, kept++) = row;
    }
    g_array_set_size(summary->transitions, kept);
}

void area_summary_clear(AreaSummary *summary)
{
    g_array_unref(summary->areas);
    g_array_unref(summary->transitions);
}
