#include "prediction/predictor.h"

#include "prediction/trial.h"

#define PACKED_TYPE "(ssda(asv))"

static Predictor *predictor_new(Modality modality, Method method)
{
    Predictor *predictor = g_new(Predictor, 1);
    *predictor = (Predictor){modality, method, {names_new(), names_new()}, {NULL}, 0};
    return predictor;
}

void predictor_free(Predictor *predictor)
{
    for (Aim aim = 0; aim < AIMS; aim++) {
        names_free(predictor->classes[aim]);
        g_clear_pointer(&predictor->ensembles[aim], ensemble_free);
    }
    g_free(predictor);
}

static int compare_floats(const void *a, const void *b)
{
    return ORDER(*(const float *)a, *(const float *)b);
}

/* The lower quartile of the waits at the points that have gaze. */
static double patience_of(const Trails *trails, const bool *taught)
{
    g_autoptr(GArray) points = trails_points(trails, AIM_NEXT, HISTORY, taught);
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(float));
    for (size_t i = 0; i < points->len; i++)
        if (trail_has_gaze(trails, g_array_index(points, Point, i).trail))
            g_array_append_val(
                waits, trails->waited_ms[point_row(trails, g_array_index(points, Point, i))]);
    g_array_sort(waits, compare_floats);
    return waits->len > 0 ? g_array_index(waits, float, waits->len / 4) : 0;
}

Predictor *predictor_fit(const Trails *trails, Modality modality, EnsembleRecipe recipe,
                         const char *excepted, Job *job, GError **error)
{
    g_autoptr(Predictor) predictor =
        predictor_new(modality, (Method)g_bit_nth_lsf(recipe.methods, -1));
    g_autofree bool *taught = g_new0(bool, trails->all->len + 1);
    for (size_t i = 0; i < trails->all->len; i++)
        taught[i] = g_strcmp0(trail_at(trails, i)->session->participant, excepted) != 0;
    predictor->patience_ms = patience_of(trails, taught);
    /* The default needs no seven actions to learn from. */
    bool lenient = predictor->method == METHOD_BLEND;
    if (!lenient && !trails_can_teach(trails, AIM_NEXT, error))
        return NULL;
    for (recipe.aim = 0; recipe.aim < AIMS; recipe.aim++) {
        const Names *classes = trails_classes(trails, recipe.aim);
        if (recipe.aim == AIM_INTENT &&
            (lenient ? classes->count < 2 : !trails_can_teach(trails, AIM_INTENT, NULL)))
            break;
        for (size_t i = 0; i < classes->count; i++)
            names_add(predictor->classes[recipe.aim], classes->items[i]);
        job_stage(job, 0, "learning to predict the %s",
                  recipe.aim == AIM_NEXT ? "next action" : "intent");
        predictor->ensembles[recipe.aim] = ensemble_fit(trails, taught, &recipe, job, error);
        if (!predictor->ensembles[recipe.aim])
            return NULL;
    }
    return g_steal_pointer(&predictor);
}

GBytes *predictor_pack(const Predictor *predictor)
{
    GVariantBuilder aims;
    g_variant_builder_init(&aims, G_VARIANT_TYPE("a(asv)"));
    for (Aim aim = 0; aim < AIMS && predictor->ensembles[aim]; aim++)
        g_variant_builder_add(
            &aims, "(@asv)",
            g_variant_new_strv((const char *const *)predictor->classes[aim]->items,
                               predictor->classes[aim]->count),
            ensemble_pack(predictor->ensembles[aim], predictor->method));
    g_autoptr(GVariant) packed = g_variant_ref_sink(
        g_variant_new(PACKED_TYPE, modality_name(predictor->modality),
                      method_name(predictor->method), predictor->patience_ms, &aims));
    return g_variant_get_data_as_bytes(packed);
}

Predictor *predictor_unpack(Value blob)
{
    g_autoptr(GBytes) bytes = g_bytes_new(blob.blob, blob.type == VALUE_BLOB ? blob.size : 0);
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), bytes, false));
    const char *modality = NULL;
    const char *method = NULL;
    double patience_ms = 0;
    g_autoptr(GVariant) aims = NULL;
    g_variant_get(packed, "(&s&sd@a(asv))", &modality, &method, &patience_ms, &aims);
    g_autoptr(Predictor) predictor = predictor_new(modality_named(modality), method_named(method));
    predictor->patience_ms = patience_ms;
    size_t count = g_variant_n_children(aims);
    if (predictor->modality == MODALITIES || predictor->method == METHODS || count == 0 ||
        count > AIMS)
        return NULL;
    for (Aim aim = 0; aim < count; aim++) {
        g_autofree const char **names = NULL;
        g_autoptr(GVariant) own = NULL;
        g_variant_get_child(aims, aim, "(^a&sv)", &names, &own);
        for (const char **name = names; *name; name++)
            names_add(predictor->classes[aim], *name);
        predictor->ensembles[aim] =
            ensemble_unpack(own, predictor->method, aim, predictor->classes[aim]->count);
        if (!predictor->ensembles[aim])
            return NULL;
    }
    return g_steal_pointer(&predictor);
}

bool predictor_reads_gaze(const Predictor *predictor)
{
    for (Aim aim = 0; aim < AIMS; aim++)
        if (predictor->ensembles[aim] && predictor->ensembles[aim]->weights[predictor->method] > 0)
            return true;
    return false;
}

bool predictor_sees(const Predictor *predictor, const Trails *trails)
{
    Point end = trails_end(trails);
    return trail_has_gaze(trails, end.trail) &&
           trails->waited_ms[point_row(trails, end)] >= predictor->patience_ms;
}

static int compare_guesses(const void *a, const void *b)
{
    return ORDER(((const Guess *)b)->probability, ((const Guess *)a)->probability);
}

GArray *predictor_guess(Predictor *predictor, Aim aim, const Trails *trails, size_t most,
                        bool goes_on, Job *job)
{
    GArray *guesses = g_array_new(false, false, sizeof(Guess));
    if (!predictor->ensembles[aim])
        return guesses;
    Point end = trails_end(trails);
    g_autoptr(GArray) points =
        g_array_append_vals(g_array_new(false, false, sizeof(Point)), &end, 1);
    g_auto(Ballot) ballot = ballot_new(predictor->ensembles[aim], trails, points, goes_on);
    const float *row =
        ballot_next(&ballot, job)
            ? ballot_row(&ballot, predictor->method,
                         predictor_sees(predictor, trails) ? FROM_BOTH : FROM_ACTIONS)
            : NULL;
    for (size_t k = 0; row && k < predictor->classes[aim]->count; k++)
        if (row[k] > 0)
            g_array_append_vals(guesses, &(Guess){predictor->classes[aim]->items[k], row[k]}, 1);
    g_array_sort(guesses, compare_guesses);
    return g_array_set_size(guesses, (unsigned)MIN(guesses->len, most));
}
