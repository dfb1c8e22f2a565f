#include "analysis/measures/distances.h"

#include "signal/trajectory.h"
#include "util/random.h"

enum { MAX_PAIRS = 1000000 }; /* of two groups; of more, so many are drawn at random */

/* For each group, an array of the Trajectory of each of its sessions that has one. */
static GPtrArray *read_trajectories(const Study *study, const char *const *values,
                                    StringTable *groups)
{
    const Selection *selection = study->selection;
    for (size_t i = 0; i < selection->count; i++)
        if (values[i] && selection->sessions[i].counts[CHANNEL_MOUSE] > 1)
            string_table_add(groups, values[i]);
    g_free(string_table_sort(groups));
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (all->len < groups->count)
        g_ptr_array_add(all, g_array_new(false, false, sizeof(Trajectory)));
    job_begin_stage(study->job, selection->count, "reading trajectories");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &selection->sessions[i];
        g_autoptr(Timeline) timeline = values[i] && session->counts[CHANNEL_MOUSE] > 1
                                           ? session_timeline(study->workspace, session)
                                           : NULL;
        Trajectory trajectory;
        if (timeline && trajectory_read(timeline, study_screen(study, session), &trajectory))
            g_array_append_val(all->pdata[string_table_find(groups, values[i])], trajectory);
        job_advance(study->job, 1);
    }
    return all;
}

typedef struct {
    double pairs, sum, squares;
} DistanceSums;

static void add_pair(DistanceSums *sums, const GArray *first, size_t i, const GArray *second,
                     size_t k)
{
    double distance = trajectory_distance(&g_array_index(first, Trajectory, i),
                                          &g_array_index(second, Trajectory, k));
    sums->pairs++;
    sums->sum += distance;
    sums->squares += distance * distance;
}

/* The two arrays may be the same one. */
static DistanceSums sum_all_pairs(const GArray *first, const GArray *second)
{
    DistanceSums sums = {0};
    for (size_t i = 0; i < first->len; i++)
        for (size_t k = first == second ? i + 1 : 0; k < second->len; k++)
            add_pair(&sums, first, i, second, k);
    return sums;
}

static DistanceSums sum_random_pairs(const GArray *first, const GArray *second)
{
    DistanceSums sums = {0};
    Random random = {1};
    while (sums.pairs < MAX_PAIRS) {
        size_t i = random_below(&random, first->len);
        size_t k = random_below(&random, second->len);
        if (first != second || i != k)
            add_pair(&sums, first, i, second, k);
    }
    return sums;
}

static void add_distance(GArray *distances, const GPtrArray *trajectories, size_t a, size_t b,
                         Job *job)
{
    const GArray *first = trajectories->pdata[a];
    const GArray *second = trajectories->pdata[b];
    double pairs = first->len * (a == b ? (first->len - 1.0) / 2 : second->len);
    job_advance(job, 1);
    if (pairs <= 0 || job_cancelled(job))
        return;
    DistanceSums sums =
        pairs > MAX_PAIRS ? sum_random_pairs(first, second) : sum_all_pairs(first, second);
    double mean = sums.sum / sums.pairs;
    GroupDistance distance = {a, b, pairs, mean,
                              sqrt(fmax(sums.squares / sums.pairs - pow(mean, 2), 0))};
    g_array_append_val(distances, distance);
}

GArray *trajectory_distances(const Study *study, const char *const *values, StringTable *groups,
                             GError **error)
{
    g_autoptr(GPtrArray) trajectories = read_trajectories(study, values, groups);
    g_autoptr(GArray) distances = g_array_new(false, false, sizeof(GroupDistance));
    job_begin_stage(study->job, (uint64_t)trajectories->len * (trajectories->len + 1) / 2,
                    "comparing trajectories");
    for (size_t a = 0; a < trajectories->len; a++)
        for (size_t b = a + 1; b < trajectories->len; b++)
            add_distance(distances, trajectories, a, b, study->job);
    for (size_t a = 0; a < trajectories->len; a++)
        add_distance(distances, trajectories, a, a, study->job);
    return job_check(study->job, error) ? g_steal_pointer(&distances) : NULL;
}
