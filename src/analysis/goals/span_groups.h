/* Groups the spans of UI actions that have one goal, with no number of groups given: average
 * linkage over their distinct texts, cut at a threshold that is taken from the spans themselves.
 * Time is O(n log n) once the texts are embedded. */
#pragma once

#include "analysis/goals/span_vectors.h"

#define NO_GROUP UINT32_MAX

typedef struct {
    SearchMode mode;
    double threshold; /* the least mean similarity at which groups are joined; NaN to choose it */
} GroupingConfig;

typedef struct {
    Spans *spans;
    DenseMatrix vectors; /* by text; see span_vectors.h */
    uint32_t *group_of;  /* by span; NO_GROUP for named events */
    size_t count;        /* all groups' numbers are below it, though some may be unused */
    size_t grouped;      /* the spans of UI actions */
    double threshold;    /* the one that was used */
} SpanGroups;

/* Reads the study's spans as spans_read() does, and groups them. The caller frees the result. */
SpanGroups *span_groups_new(const Study *study, SpanKind kind, size_t max_length,
                            GroupingConfig config, GError **error);
void span_groups_free(SpanGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpanGroups, span_groups_free)

static inline const float *span_groups_vector(const SpanGroups *groups, const Span *span)
{
    return dense_row(groups->vectors, span->text);
}

/* For each of `count` groups, an array of the spans (const Span *) that `group_of` puts in it, in
 * their order. The caller frees the outer array, which owns the others. */
GPtrArray *spans_by_group(const Spans *spans, const uint32_t *group_of, size_t count);
/* Cuts some spans (const Span *) in two, by what tells them apart. Returns two arrays as above.
 * Fails if the spans all have one text. */
GPtrArray *span_groups_bisect(const SpanGroups *groups, const GPtrArray *members, Job *job,
                              GError **error);
