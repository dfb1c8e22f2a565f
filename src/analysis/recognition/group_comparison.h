/* Compares two groups of participants by Mann-Whitney U tests: on any values, and on how well their
 * tasks are recognised.
 *
 * Call participant_groups_new(), then the tests, then participant_groups_clear(). */
#pragma once

#include "analysis/recognition/experiment.h"
#include "stats/significance.h"

typedef struct {
    /* For each group, an entry for each session of the selection: the session's participant if the
     * session is in the group, or else NULL. */
    const char **members[2];
    size_t session_counts[2];
    size_t excluded; /* how many participants were in both groups */
} ParticipantGroups;

/* `in_a` and `in_b` say which sessions each group has. The test needs independent samples, so a
 * participant who has sessions in both groups is excluded from both. */
ParticipantGroups participant_groups_new(const Selection *selection, const bool *in_a,
                                         const bool *in_b);
void participant_groups_clear(ParticipantGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ParticipantGroups, participant_groups_clear)

typedef struct {
    size_t counts[2];
    double medians[2];
    MannWhitney test;
} GroupTest;

/* Tests two arrays of double. */
GroupTest group_test(const GArray *a, const GArray *b);

/* How many participants of group 0 or 1 have a labelled session of the modality. */
size_t group_labelled_participants(const Selection *selection, const ParticipantGroups *groups,
                                   size_t group, Modality modality);

/* Cross-validates recognition within each group, and tests the folds' macro F1. More training data
 * would favour the larger group, so that group is subsampled at random to the size of the smaller,
 * five times over. Returns a GroupTest for each draw (one, if the groups are of equal size), as an
 * array that the caller frees. Folds are stored, as in any cross-validation. */
GArray *groups_test_recognition(const Study *study, const ParticipantGroups *groups,
                                const RecognitionConfig *config, LossObserver *observer,
                                GError **error);
