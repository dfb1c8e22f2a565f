/* The guessers that some methods call for, fitted together. A method is a guesser of actions, one
 * of gaze, and their fusion; methods share guessers.
 *
 * Whatever is to be chosen (a forest's size, the gate, the weight of gaze) is chosen by a first fit
 * on two thirds of the participants that is tried on the rest. Then all are fitted again on
 * everyone. */
#pragma once

#include "learn/fusion.h"
#include "prediction/guesser.h"

#define METHOD_NAMES "blend forest basic-gaze bayes"

typedef enum { METHOD_BLEND, METHOD_FOREST, METHOD_BASIC_GAZE, METHOD_BAYES, METHODS } Method;
typedef enum { FROM_ACTIONS, FROM_GAZE, FROM_BOTH, SOURCES } Source;
typedef enum {
    SEQUENCES,
    ACTION_FOREST,
    ACTION_BAYES,
    GAZE_FOREST,
    BASIC_GAZE_FOREST,
    GAZE_BAYES,
    GUESSERS
} GuesserName;

typedef unsigned Methods; /* a bit for each */

const char *method_name(Method method);
/* METHODS for any other name. */
Method method_named(const char *name);
GuesserName method_guesser(Method method, bool of_gaze);
/* "A", "G" or "AG"; and back, or SOURCES. */
const char *source_name(Source source);
Source source_named(const char *name);

typedef struct {
    Aim aim;
    Methods methods;
    ForestSize size; /* either is 0 to search the grid for it */
    uint64_t seed;
} EnsembleRecipe;

typedef struct {
    size_t classes;
    Guesser *guessers[GUESSERS]; /* NULL where not called for, or without gaze */
    double seconds[GUESSERS];    /* of fitting, choosing included */
    double weights[METHODS];     /* of gaze */
    float *frequencies;          /* of the classes in training */
} Ensemble;

/* Unless the method is the blend, the taught trails must have a point. */
Ensemble *ensemble_fit(const Trails *trails, const bool *taught, const EnsembleRecipe *recipe,
                       Job *job, GError **error);
void ensemble_free(Ensemble *ensemble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ensemble, ensemble_free)

/* Each guesser's probabilities for some points, a block at a time:
 *
 *     g_auto(Ballot) ballot = ballot_new(ensemble, trails, points, false);
 *     while (ballot_next(&ballot, job))
 *         use(ballot.point, ballot_row(&ballot, METHOD_FOREST, FROM_BOTH));
 */
typedef struct {
    Ensemble *ensemble;
    const Trails *trails;
    const GArray *points;
    size_t next; /* among those */
    Point point;
    Dense rows[GUESSERS];
    float *fused;
} Ballot;

/* With `goes_on`, the trails are those of the ensemble's last ballot, perhaps longer. */
Ballot ballot_new(Ensemble *ensemble, const Trails *trails, const GArray *points, bool goes_on);
bool ballot_next(Ballot *ballot, Job *job);
/* Good until the next call. In a session without gaze, both is the actions alone, and gaze is NULL.
 */
const float *ballot_row(Ballot *ballot, Method method, Source source);
void ballot_clear(Ballot *ballot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ballot, ballot_clear)

/* Adds one method, which must not be naive Bayes, to fields for saving (see packing.h). */
void ensemble_pack(const Ensemble *ensemble, Method method, GVariantDict *fields);
/* The reverse. NULL if the fields are damaged. */
Ensemble *ensemble_unpack(GVariant *fields, Method method, Aim aim, size_t classes);
