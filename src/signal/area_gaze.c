#include "signal/area_gaze.h"

#include "data/value.h"

/* The measures of one name, while the looks are gone through. */
typedef struct {
    AreaMeasures measures;
    double onset_ms;   /* when the first of its areas appears */
    double counted_ms; /* up to when the dwell has been counted; its areas may overlap */
    const Look *last;  /* the latest look in it, or NULL */
    bool in_first;     /* that look is part of the first fixation */
} Tally;

static int compare_starts(const void *a, const void *b)
{
    return ORDER((*(const Area *const *)a)->start_ms, (*(const Area *const *)b)->start_ms);
}

static int compare_names(const void *a, const void *b)
{
    return ORDER(((const AreaMeasures *)a)->name, ((const AreaMeasures *)b)->name);
}

/* Maps each name to its Tally. `areas` are in order of their starts. */
static GHashTable *start_tallies(const GPtrArray *areas)
{
    GHashTable *tallies = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free);
    for (size_t i = 0; i < areas->len; i++) {
        const Area *area = areas->pdata[i];
        if (g_hash_table_contains(tallies, &area->name))
            continue;
        Tally tally = {.measures.name = area->name,
                       .onset_ms = fmax(area->start_ms, 0),
                       .counted_ms = -INFINITY};
        tally.measures.values[AREA_FIRST_FIXATION_MS] = NAN;
        tally.measures.values[AREA_FIRST_FIXATION_DURATION_MS] = NAN;
        g_hash_table_insert(tallies, (void *)&area->name, g_memdup2(&tally, sizeof tally));
    }
    return tallies;
}

/* A look's areas must come in order of their starts. */
static void count_look(Tally *tally, const Look *look, const Area *area)
{
    double *values = tally->measures.values;
    double from_ms = fmax(look->start_ms, area->start_ms);
    if (tally->last != look) {
        bool follows = tally->last && tally->last + 1 == look;
        values[AREA_FIXATIONS] += look->kind == GAZE_FIXATION;
        values[AREA_VISITS] += !follows || look->after_gap;
        tally->in_first = !tally->last || (tally->in_first && follows && look->continues);
        tally->counted_ms = from_ms;
    }
    if (!tally->last) {
        values[AREA_FIRST_FIXATION_MS] = from_ms - tally->onset_ms;
        values[AREA_FIRST_FIXATION_DURATION_MS] = 0;
    }
    double to_ms = fmin(look->start_ms + look->duration_ms, area->end_ms);
    double added_ms = fmax(to_ms - fmax(from_ms, tally->counted_ms), 0);
    values[AREA_DWELL_MS] += added_ms;
    values[AREA_FIRST_FIXATION_DURATION_MS] += tally->in_first ? added_ms : 0;
    tally->counted_ms = fmax(tally->counted_ms, to_ms);
    tally->last = look;
}

/* Counts the look in each of the `present` areas that it is in, and returns the smallest of them,
 * or NULL. Removes the areas that have ended. */
static const Area *place_look(const Look *look, AreaPoint at, GPtrArray *present,
                              GHashTable *tallies)
{
    const Area *smallest = NULL;
    int kept = 0;
    for (size_t i = 0; i < present->len; i++) {
        const Area *area = present->pdata[i];
        if (area->end_ms <= look->start_ms)
            continue;
        present->pdata[kept++] = (void *)area;
        if (!area_contains(area, at))
            continue;
        count_look(g_hash_table_lookup(tallies, &area->name), look, area);
        if (!smallest || area->size < smallest->size)
            smallest = area;
    }
    g_ptr_array_set_size(present, kept);
    return smallest;
}

static GArray *finish_tallies(GHashTable *tallies, double total_ms)
{
    GArray *measures = g_array_new(false, false, sizeof(AreaMeasures));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tallies);
    for (void *tally = NULL; g_hash_table_iter_next(&iterator, NULL, &tally);) {
        AreaMeasures own = ((const Tally *)tally)->measures;
        own.values[AREA_DWELL_SHARE] = own.values[AREA_DWELL_MS] / total_ms;
        g_array_append_val(measures, own);
    }
    g_array_sort(measures, compare_names);
    return measures;
}

AreaGaze area_gaze_measure(const GArray *looks, const GPtrArray *areas, AreaPoint scale)
{
    g_autoptr(GPtrArray) coming = g_ptr_array_new();
    g_ptr_array_extend(coming, (GPtrArray *)areas, NULL, NULL);
    g_ptr_array_sort(coming, compare_starts);
    g_autoptr(GHashTable) tallies = start_tallies(coming);
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    GArray *visits = g_array_new(false, false, sizeof(AreaVisit));
    const Area *before = NULL; /* of the look before */
    double total_ms = 0;
    for (size_t i = 0, next = 0; i < looks->len; i++) {
        const Look *look = &g_array_index(looks, Look, i);
        while (next < coming->len && ((const Area *)coming->pdata[next])->start_ms <= look->end_ms)
            g_ptr_array_add(present, coming->pdata[next++]);
        const Area *area =
            place_look(look, (AreaPoint){look->x * scale.x, look->y * scale.y}, present, tallies);
        if (area && (!before || before->name != area->name || look->after_gap))
            g_array_append_vals(visits,
                                &(AreaVisit){area->name, fmax(look->start_ms, area->start_ms)}, 1);
        before = area;
        total_ms += look->duration_ms;
    }
    return (AreaGaze){finish_tallies(tallies, total_ms), visits};
}

void area_gaze_clear(AreaGaze *gaze)
{
    g_clear_pointer(&gaze->measures, g_array_unref);
    g_clear_pointer(&gaze->visits, g_array_unref);
}
