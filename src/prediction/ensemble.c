#include "prediction/ensemble.h"

#include "base/packing.h"
#include "base/random.h"
#include "learn/elimination.h"
#include "prediction/inputs.h"

enum {
    HELD_OUT_EVERY = 3,
    SMALL_STUDY = 4000,
    MOST_HELD_OUT = 12000,
    MOST_FOR_ELIMINATION = 20000,
    KEPT_PERCENT = 20
};

static const GuesserKind *const kinds[GUESSERS] = {&sequence_guesser,  &action_forest,
                                                   &action_bayes,      &gaze_forest,
                                                   &basic_gaze_forest, &gaze_bayes};

static const struct {
    const char *name;
    GuesserName of_actions, of_gaze;
    FusionRule rule;
} methods[METHODS] = {
    {"blend", SEQUENCES, GAZE_FOREST, FUSION_PRODUCT},
    {"forest", ACTION_FOREST, GAZE_FOREST, FUSION_MEAN},
    {"basic-gaze", ACTION_FOREST, BASIC_GAZE_FOREST, FUSION_MEAN},
    {"bayes", ACTION_BAYES, GAZE_BAYES, FUSION_MEAN},
};

const char *method_name(Method method)
{
    return methods[method].name;
}

Method method_named(const char *name)
{
    Method method = 0;
    while (method < METHODS && !g_str_equal(name, methods[method].name))
        method++;
    return method;
}

GuesserName method_guesser(Method method, bool of_gaze)
{
    return of_gaze ? methods[method].of_gaze : methods[method].of_actions;
}

const char *source_name(Source source)
{
    return source == FROM_ACTIONS ? "A" : source == FROM_GAZE ? "G" : "AG";
}

Source source_named(const char *name)
{
    Source source = 0;
    while (source < SOURCES && !g_str_equal(name, source_name(source)))
        source++;
    return source;
}

static void dismiss_guessers(Ensemble *ensemble)
{
    for (GuesserName name = 0; name < GUESSERS; name++)
        g_clear_pointer(&ensemble->guessers[name], guesser_free);
}

void ensemble_free(Ensemble *ensemble)
{
    dismiss_guessers(ensemble);
    g_free(ensemble->frequencies);
    g_free(ensemble);
}

static Ensemble *ensemble_new(size_t classes)
{
    Ensemble *ensemble = g_new(Ensemble, 1);
    *ensemble = (Ensemble){.classes = classes, .frequencies = g_new0(float, classes + 1)};
    return ensemble;
}

typedef struct {
    Ensemble *ensemble;
    const EnsembleRecipe *recipe;
    const Trails *trails;
    bool wanted[GUESSERS];
    bool has_gaze;
    Tuning tunings[GUESSERS];
    FusionTrial trials[METHODS];
    const GArray *columns;
    Job *job;
} Fitting;

/* Those whose sessions have gaze. The caller frees them. */
static GArray *points_with_gaze(const Trails *trails, const GArray *points)
{
    GArray *kept = g_array_new(false, false, sizeof(Point));
    for (size_t i = 0; i < points->len; i++)
        if (trail_has_gaze(trails, g_array_index(points, Point, i).trail))
            g_array_append_vals(kept, &g_array_index(points, Point, i), 1);
    return kept;
}

static bool needs_choosing(const Fitting *fitting, GuesserName name)
{
    bool sized = fitting->recipe->size.trees && fitting->recipe->size.depth;
    return kinds[name]->tune && (name == SEQUENCES || !sized);
}

/* A first fit, with `held_out` points to be tuned on, leaves out what has nothing to choose. */
static bool fit_guessers(Fitting *fitting, const bool *taught, const GArray *held_out,
                         GError **error)
{
    const Trails *trails = fitting->trails;
    Ensemble *ensemble = fitting->ensemble;
    Aim aim = fitting->recipe->aim;
    g_autoptr(GArray) points = trails_points(trails, aim, HISTORY, taught);
    g_autoptr(GArray) seen = points_with_gaze(trails, points);
    g_autoptr(GArray) seen_out = held_out ? points_with_gaze(trails, held_out) : NULL;
    dismiss_guessers(ensemble);
    memset(ensemble->frequencies, 0, ensemble->classes * sizeof(float));
    for (size_t i = 0; i < seen->len; i++)
        ensemble->frequencies[point_truth(trails, aim, g_array_index(seen, Point, i))] +=
            1 / (float)seen->len;
    for (GuesserName name = 0; name < GUESSERS; name++) {
        const GuesserKind *kind = kinds[name];
        bool of_gaze = kind->reads != READS_ACTIONS;
        if (!fitting->wanted[name] ||
            (of_gaze && (seen->len == 0 || (seen_out && seen_out->len == 0))) ||
            (held_out && !fitting->has_gaze && !needs_choosing(fitting, name)))
            continue;
        double started = clock_seconds();
        Lessons lessons = {trails,           aim,
                           taught,           of_gaze ? seen : points,
                           fitting->columns, random_mix(fitting->recipe->seed) + name};
        Guesser *guesser = ensemble->guessers[name] =
            kind->fit(kind, &lessons, &fitting->tunings[name], fitting->job, error);
        lessons.points = of_gaze ? seen_out : held_out;
        if (!guesser || (held_out && needs_choosing(fitting, name) &&
                         !kind->tune(guesser, &lessons, fitting->job, error)))
            return false;
        fitting->tunings[name] = guesser->tuning;
        ensemble->seconds[name] += clock_seconds() - started;
    }
    return job_check(fitting->job, error);
}

static Fusion fusion_of(const Ensemble *ensemble, Method method)
{
    return (Fusion){methods[method].rule, ensemble->classes, ensemble->frequencies};
}

static void try_weights(Fitting *fitting, const GArray *held_out)
{
    Ensemble *ensemble = fitting->ensemble;
    g_autoptr(GArray) seen = points_with_gaze(fitting->trails, held_out);
    g_auto(Ballot) ballot = ballot_new(ensemble, fitting->trails, seen, false);
    while (ballot_next(&ballot, fitting->job)) {
        for (Method method = 0; method < METHODS; method++) {
            Fusion fusion = fusion_of(ensemble, method);
            if (fitting->recipe->methods & 1U << method &&
                ensemble->guessers[methods[method].of_gaze])
                fusion_try(&fusion, &fitting->trials[method],
                           ballot_row(&ballot, method, FROM_ACTIONS),
                           ballot_row(&ballot, method, FROM_GAZE),
                           point_truth(fitting->trails, fitting->recipe->aim, ballot.point));
        }
    }
    for (Method method = 0; method < METHODS; method++)
        ensemble->weights[method] = fusion_weight(&fitting->trials[method]);
}

/* Holds out every third participant who has points, or every third such trail of a lone one. */
static bool try_third(Fitting *fitting, const bool *taught, const GArray *points, size_t third,
                      GError **error)
{
    const Trails *trails = fitting->trails;
    const Point *all = &g_array_index(points, Point, 0);
    bool alone = trail_at(trails, all[0].trail)->person ==
                 trail_at(trails, all[points->len - 1].trail)->person;
    g_autofree bool *held_units = g_new0(bool, trails->all->len + 1);
    for (size_t i = 0, count = 0, last = SIZE_MAX; i < points->len; i++) {
        size_t unit = alone ? all[i].trail : trail_at(trails, all[i].trail)->person;
        if (unit != last)
            held_units[unit] = count++ % HELD_OUT_EVERY == third;
        last = unit;
    }
    g_autofree bool *held = g_new0(bool, trails->all->len + 1);
    g_autofree bool *rest = g_new0(bool, trails->all->len + 1);
    for (size_t i = 0; i < trails->all->len; i++) {
        held[i] = taught[i] && held_units[alone ? i : trail_at(trails, i)->person];
        rest[i] = taught[i] && !held[i];
    }
    g_autoptr(GArray) held_out =
        points_thin(trails_points(trails, fitting->recipe->aim, HISTORY, held), MOST_HELD_OUT);
    g_autoptr(GArray) kept = trails_points(trails, fitting->recipe->aim, HISTORY, rest);
    if (held_out->len == 0 || kept->len == 0)
        return true;
    if (!fit_guessers(fitting, rest, held_out, error))
        return false;
    try_weights(fitting, held_out);
    return true;
}

/* In a small study one third says too little of the weights, so each is held out in turn. */
static bool choose(Fitting *fitting, const bool *taught, const GArray *points, GError **error)
{
    size_t turns = fitting->has_gaze && points->len < SMALL_STUDY ? HELD_OUT_EVERY : 1;
    for (size_t turn = 1; turn <= turns; turn++)
        if (!try_third(fitting, taught, points, turn % HELD_OUT_EVERY, error))
            return false;
    return true;
}

static GArray *eliminate(const Fitting *fitting, const GArray *points, GError **error)
{
    double started = clock_seconds();
    g_autoptr(GArray) some =
        points_thin(points_with_gaze(fitting->trails, points), MOST_FOR_ELIMINATION);
    Lessons lessons = {.trails = fitting->trails, .aim = fitting->recipe->aim, .points = some};
    g_auto(Dense) inputs = lessons_inputs(&lessons, READS_GAZE);
    g_autofree uint32_t *truths = lessons_truths(&lessons);
    GArray *columns =
        eliminate_features(inputs, truths, fitting->ensemble->classes,
                           (inputs.columns * KEPT_PERCENT + 50) / 100, fitting->job, error);
    fitting->ensemble->seconds[GAZE_FOREST] = fitting->ensemble->seconds[GAZE_BAYES] =
        clock_seconds() - started;
    return columns;
}

Ensemble *ensemble_fit(const Trails *trails, const bool *taught, const EnsembleRecipe *recipe,
                       Job *job, GError **error)
{
    g_autoptr(Ensemble) ensemble = ensemble_new(trails_classes(trails, recipe->aim)->count);
    g_autoptr(GArray) points = trails_points(trails, recipe->aim, HISTORY, taught);
    Fitting fitting = {.ensemble = ensemble, .recipe = recipe, .trails = trails, .job = job};
    for (size_t i = 0; i < points->len; i++)
        fitting.has_gaze |= trail_has_gaze(trails, g_array_index(points, Point, i).trail);
    for (Method method = 0; method < METHODS; method++) {
        fitting.wanted[methods[method].of_actions] |= (recipe->methods & 1U << method) != 0;
        fitting.wanted[methods[method].of_gaze] |=
            recipe->methods & 1U << method && fitting.has_gaze;
    }
    for (GuesserName name = 0; name < GUESSERS; name++)
        fitting.tunings[name] =
            (Tuning){recipe->size, gate_default(), .order = 1, .temperature = 2};
    bool eliminating = fitting.wanted[GAZE_FOREST] || fitting.wanted[GAZE_BAYES];
    g_autoptr(GArray) columns = eliminating ? eliminate(&fitting, points, error) : NULL;
    fitting.columns = columns;
    return (columns || !eliminating) &&
                   (points->len == 0 || choose(&fitting, taught, points, error)) &&
                   fit_guessers(&fitting, taught, NULL, error)
               ? g_steal_pointer(&ensemble)
               : NULL;
}

Ballot ballot_new(Ensemble *ensemble, const Trails *trails, const GArray *points, bool goes_on)
{
    Ballot ballot = {.ensemble = ensemble,
                     .trails = trails,
                     .points = points,
                     .fused = g_new0(float, ensemble->classes + 1)};
    for (GuesserName name = 0; name < GUESSERS; name++) {
        Guesser *guesser = ensemble->guessers[name];
        if (guesser)
            ballot.rows[name] =
                dense_new(MIN(points->len, points_at_once(ensemble->classes)), ensemble->classes);
        if (guesser && guesser->kind->rewind && !goes_on)
            guesser->kind->rewind(guesser);
    }
    return ballot;
}

void ballot_clear(Ballot *ballot)
{
    for (GuesserName name = 0; name < GUESSERS; name++)
        dense_clear(&ballot->rows[name]);
    g_free(ballot->fused);
}

bool ballot_next(Ballot *ballot, Job *job)
{
    if (ballot->next == ballot->points->len)
        return false;
    const Point *points = &g_array_index(ballot->points, Point, ballot->next);
    for (GuesserName name = 0; name < GUESSERS; name++) {
        Guesser *guesser = ballot->ensemble->guessers[name];
        Dense rows = ballot->rows[name];
        if (guesser && ballot->next % rows.rows == 0)
            guesser->kind->guess(guesser, ballot->trails, points,
                                 (Dense){rows.cells,
                                         MIN(rows.rows, ballot->points->len - ballot->next),
                                         rows.columns},
                                 job);
    }
    ballot->point = *points;
    ballot->next++;
    return !job_cancelled(job);
}

static const float *row_of(const Ballot *ballot, GuesserName name)
{
    return dense_row(ballot->rows[name], (ballot->next - 1) % ballot->rows[name].rows);
}

const float *ballot_row(Ballot *ballot, Method method, Source source)
{
    const Ensemble *ensemble = ballot->ensemble;
    bool sees = ensemble->guessers[methods[method].of_gaze] &&
                trail_has_gaze(ballot->trails, ballot->point.trail);
    if (source == FROM_GAZE)
        return sees ? row_of(ballot, methods[method].of_gaze) : NULL;
    if (source == FROM_ACTIONS || !sees)
        return row_of(ballot, methods[method].of_actions);
    Fusion fusion = fusion_of(ensemble, method);
    fusion_apply(&fusion, ensemble->weights[method], row_of(ballot, methods[method].of_actions),
                 row_of(ballot, methods[method].of_gaze), ballot->fused);
    return ballot->fused;
}

static const char *guesser_key(bool of_gaze)
{
    return of_gaze ? "gaze" : "actions";
}

void ensemble_pack(const Ensemble *ensemble, Method method, GVariantDict *fields)
{
    g_variant_dict_insert(fields, "gaze_weight", "d", ensemble->weights[method]);
    g_variant_dict_insert_value(fields, "frequencies",
                                pack_32_bit(ensemble->frequencies, ensemble->classes));
    for (int of_gaze = 0; of_gaze <= (ensemble->weights[method] > 0); of_gaze++) {
        const Guesser *guesser = ensemble->guessers[method_guesser(method, of_gaze)];
        g_variant_dict_insert_value(fields, guesser_key(of_gaze), guesser->kind->pack(guesser));
    }
}

Ensemble *ensemble_unpack(GVariant *fields, Method method, Aim aim, size_t classes)
{
    double weight = 0;
    g_autoptr(GArray) frequencies = unpack_32_bit(fields, "frequencies");
    if (!frequencies || frequencies->len != classes ||
        !g_variant_lookup(fields, "gaze_weight", "d", &weight) || !(weight >= 0 && weight <= 1))
        return NULL;
    g_autoptr(Ensemble) ensemble = ensemble_new(classes);
    ensemble->weights[method] = weight;
    memcpy(ensemble->frequencies, frequencies->data, classes * sizeof(float));
    for (int of_gaze = 0; of_gaze <= (weight > 0); of_gaze++) {
        GuesserName name = method_guesser(method, of_gaze);
        g_autoptr(GVariant) own =
            g_variant_lookup_value(fields, guesser_key(of_gaze), G_VARIANT_TYPE_VARDICT);
        if (own && kinds[name]->unpack)
            ensemble->guessers[name] = kinds[name]->unpack(kinds[name], own, aim, classes);
        if (!ensemble->guessers[name])
            return NULL;
    }
    return g_steal_pointer(&ensemble);
}
