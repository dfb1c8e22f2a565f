#include "prediction/predictor.h"

#include "base/packing.h"
#include "base/unversioned.h"
#include "prediction/trial.h"

#define PACKED_KIND "predictor"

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
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "modality", "s", modality_name(predictor->modality));
    g_variant_dict_insert(fields, "method", "s", method_name(predictor->method));
    g_variant_dict_insert(fields, "gaze_delay_ms", "d", predictor->patience_ms);
    for (Aim aim = 0; aim < AIMS && predictor->ensembles[aim]; aim++) {
        g_autoptr(GVariantDict) own = g_variant_dict_new(NULL);
        g_variant_dict_insert_value(own, "classes", pack_names(predictor->classes[aim]));
        ensemble_pack(predictor->ensembles[aim], predictor->method, own);
        g_variant_dict_insert_value(fields, aim_name(aim), g_variant_dict_end(own));
    }
    return packing_write(PACKED_KIND, fields);
}

static bool unpack_aim(Predictor *predictor, Aim aim, GVariant *fields)
{
    g_autoptr(GVariant) own = g_variant_lookup_value(fields, aim_name(aim), G_VARIANT_TYPE_VARDICT);
    if (!own)
        return aim == AIM_INTENT; /* which is absent without two tasks */
    Names *classes = predictor->classes[aim];
    if (!unpack_names(own, "classes", classes) || (aim == AIM_INTENT && classes->count == 0))
        return false;
    predictor->ensembles[aim] = ensemble_unpack(own, predictor->method, aim, classes->count);
    return predictor->ensembles[aim] != NULL;
}

Predictor *predictor_unpack(Value blob)
{
    g_autoptr(GVariant) fields =
        packing_version(blob) ? packing_read(PACKED_KIND, blob) : unversioned_predictor(blob);
    const char *modality = NULL;
    const char *method = NULL;
    if (!fields || !g_variant_lookup(fields, "modality", "&s", &modality) ||
        !g_variant_lookup(fields, "method", "&s", &method))
        return NULL;
    g_autoptr(Predictor) predictor = predictor_new(modality_named(modality), method_named(method));
    bool sound = predictor->modality < MODALITIES && predictor->method < METHODS &&
                 g_variant_lookup(fields, "gaze_delay_ms", "d", &predictor->patience_ms) &&
                 unpack_aim(predictor, AIM_NEXT, fields) &&
                 unpack_aim(predictor, AIM_INTENT, fields);
    return sound ? g_steal_pointer(&predictor) : NULL;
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
