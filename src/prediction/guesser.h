/* One classifier of one input. Each kind has a table of functions, and its own state follows a
 * Guesser. One thread at a time uses a guesser. */
#pragma once

#include "learn/forest.h"
#include "learn/mixture.h"
#include "prediction/trails.h"

/* What a guesser is to learn, and from what. */
typedef struct {
    const Trails *trails;
    Aim aim;
    const bool *taught;    /* for each trail */
    const GArray *points;  /* of those */
    const GArray *columns; /* of uint32_t: the gaze features that elimination kept */
    uint64_t seed;
} Lessons;

/* The settings that are chosen on held-out participants. */
typedef struct {
    ForestSize size; /* either is 0 until it is chosen */
    Gate gate;
    uint32_t order;
    double temperature;
} Tuning;

typedef struct Guesser Guesser;
typedef struct GuesserKind GuesserKind;

typedef enum { READS_ACTIONS, READS_GAZE, READS_BASIC_GAZE } Reads;

struct GuesserKind {
    Reads reads;
    Guesser *(*fit)(const GuesserKind *kind, const Lessons *lessons, const Tuning *tuning, Job *job,
                    GError **error);
    /* Chooses the guesser's tuning on points of other trails. May be NULL. */
    bool (*tune)(Guesser *guesser, const Lessons *held_out, Job *job, GError **error);
    /* A row of probabilities for each point. It is fastest if they come in order, also from call to
     * call; before points of other trails, call `rewind`, unless that is NULL. */
    void (*guess)(Guesser *guesser, const Trails *trails, const Point *points, Dense rows,
                  Job *job);
    void (*rewind)(Guesser *guesser);
    void (*free)(Guesser *guesser);
    /* For saving: floating fields (see packing.h), and back, which gives NULL if they are damaged.
     * Both are NULL if this kind cannot be saved. */
    GVariant *(*pack)(const Guesser *guesser);
    Guesser *(*unpack)(const GuesserKind *kind, GVariant *fields, Aim aim, size_t classes);
};

struct Guesser {
    const GuesserKind *kind;
    Tuning tuning;
    size_t classes;
};

extern const GuesserKind sequence_guesser, action_forest, gaze_forest, basic_gaze_forest,
    action_bayes, gaze_bayes;

static inline void guesser_free(Guesser *guesser)
{
    guesser->kind->free(guesser);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guesser, guesser_free)

/* How many points' rows of probabilities to hold at once. */
static inline size_t points_at_once(size_t classes)
{
    return CLAMP(2000000 / (classes + 1), 1, 8192);
}
