/* The typing and pointing measures of signal/measures.h, summed over groups of a study's sessions.
 * Nothing is cached: every event of those sessions is read. */
#pragma once

#include "analysis/measures/gaze.h"
#include "signal/measures.h"

/* Numbered groups of a study's sessions. */
typedef struct {
    uint32_t *of; /* by session of the selection: its group, or NO_STRING if it is in none */
    size_t count;
} Partition;

/* `values` names the group of each session of the study, or is NULL for a session to leave out.
 * Adds the distinct names to `groups` in order of appearance. The caller clears the result. */
Partition partition_by_values(const Study *study, const char *const *values, StringTable *groups);
void partition_clear(Partition *partition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Partition, partition_clear)

typedef struct {
    double pause_ms;
    /* The field or attribute with the text that was to be copied. If this is NULL, an attribute
     * with a usual name is taken. */
    const char *text_key;
    /* Only variables.h reads these two. The notes say what had to be assumed of the gaze. */
    GazeSettings gaze;
    Result *gaze_notes;
} MeasureOptions;

typedef void GroupSumsVisitor(size_t group, const MeasureSums *sums, void *data);

/* Visits each group that has a session, as soon as its last session is measured. */
bool measures_visit(const Study *study, Partition groups, MeasureOptions options,
                    GroupSumsVisitor *visit, void *data, GError **error);

/* The sums of each group of partition_by_values(), with the default options. The caller frees the
 * array. */
MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error);
