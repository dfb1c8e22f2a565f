#include "analysis/measures/mean_trajectories.h"

#include "stats/descriptive.h"

/* The sum of one participant's trajectories in one group. */
typedef struct {
    double x[TRAJECTORY_POINTS], y[TRAJECTORY_POINTS];
    size_t sessions;
} TrajectorySum;

/* `sums` maps each participant to a TrajectorySum, and `in_order` lists the same sums. */
typedef struct {
    GHashTable *sums;
    GPtrArray *in_order;
} GroupSums;

static void add_trajectory(GroupSums *group, const char *participant, const Trajectory *trajectory)
{
    TrajectorySum *sum = g_hash_table_lookup(group->sums, participant);
    if (!sum) {
        sum = g_new0(TrajectorySum, 1);
        g_hash_table_insert(group->sums, (char *)participant, sum);
        g_ptr_array_add(group->in_order, sum);
    }
    sum->sessions++;
    for (size_t point = 0; point < TRAJECTORY_POINTS; point++) {
        sum->x[point] += trajectory->x[point];
        sum->y[point] += trajectory->y[point];
    }
}

static void average(const GPtrArray *sums, MeanTrajectory *mean)
{
    mean->participants = sums->len;
    for (size_t i = 0; i < sums->len; i++)
        mean->sessions += ((const TrajectorySum *)sums->pdata[i])->sessions;
    g_autofree double *x = g_new(double, sums->len + 1);
    g_autofree double *y = g_new(double, sums->len + 1);
    for (size_t point = 0; point < TRAJECTORY_POINTS; point++) {
        for (size_t i = 0; i < sums->len; i++) {
            const TrajectorySum *sum = sums->pdata[i];
            x[i] = sum->x[point] / (double)sum->sessions;
            y[i] = sum->y[point] / (double)sum->sessions;
        }
        mean->x[point] = sample_mean((DataSample){x, sums->len});
        mean->y[point] = sample_mean((DataSample){y, sums->len});
        mean->x_margin[point] = sample_margin((DataSample){x, sums->len});
        mean->y_margin[point] = sample_margin((DataSample){y, sums->len});
    }
}

MeanTrajectory *mean_trajectories(const Study *study, Partition groups, GError **error)
{
    g_autofree GroupSums *sums = g_new0(GroupSums, groups.count + 1);
    for (size_t group = 0; group < groups.count; group++)
        sums[group] = (GroupSums){g_hash_table_new(g_str_hash, g_str_equal),
                                  g_ptr_array_new_with_free_func(g_free)};
    job_begin_stage(study->job, study->selection->count, "reading trajectories");
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job); i++) {
        job_advance(study->job, 1);
        const Session *session = &study->selection->sessions[i];
        if (groups.of[i] == NO_STRING || session->counts[CHANNEL_MOUSE] < 2)
            continue;
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        Trajectory trajectory;
        if (trajectory_read_remapped(timeline, &trajectory))
            add_trajectory(&sums[groups.of[i]], session->participant, &trajectory);
    }
    g_autofree MeanTrajectory *means = g_new0(MeanTrajectory, groups.count + 1);
    for (size_t group = 0; group < groups.count; group++) {
        average(sums[group].in_order, &means[group]);
        g_hash_table_unref(sums[group].sums);
        g_ptr_array_unref(sums[group].in_order);
    }
    return job_check(study->job, error) ? g_steal_pointer(&means) : NULL;
}
