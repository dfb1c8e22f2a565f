#include "analysis/goals/span_groups.h"

#include "ml/average_linkage.h"

/* Sub-goals and windows are so short that one shared word makes them look alike. */
#define MIN_THRESHOLD_OF_PARTS 0.4

void span_groups_free(SpanGroups *groups)
{
    g_clear_pointer(&groups->spans, spans_free);
    dense_clear(&groups->vectors);
    g_free(groups->group_of);
    g_free(groups);
}

/* The more goals a log has, the less likely two routes are to share one, and the more similar they
 * must be to show that they do. Routes share far fewer words than they share meaning. */
static double threshold_for(double goals, SearchMode mode)
{
    double threshold = 0.02 + 0.07 * log(goals);
    if (mode.encoder)
        threshold = (mode.by_words ? 0.3 : 0.45) + 0.04 * log(goals);
    return round(100 * threshold) / 100;
}

/* Follows the merges until one is below the threshold for the groups that there are by then. Their
 * effective number is one over the chance that two spans are in the same group. */
static double choose_threshold(const GArray *merges, const uint32_t *uses, size_t count,
                               SearchMode mode)
{
    g_autofree double *sizes = g_new0(double, count + 1);
    double total = 0;
    double squares = 0;
    for (size_t text = 0; text < count; text++) {
        sizes[text] = uses[text];
        total += sizes[text];
        squares += sizes[text] * sizes[text];
    }
    for (size_t i = 0;; i++) {
        double threshold = threshold_for(squares > 0 ? total * total / squares : 1, mode);
        const ClusterMerge *merge =
            i < merges->len ? &g_array_index(merges, ClusterMerge, i) : NULL;
        if (!merge || merge->similarity < threshold)
            return threshold;
        squares += 2 * sizes[merge->kept] * sizes[merge->absorbed];
        sizes[merge->kept] += sizes[merge->absorbed];
    }
}

SpanGroups *span_groups_new(const Study *study, SpanKind kind, size_t max_length,
                            GroupingConfig config, GError **error)
{
    g_autoptr(SpanGroups) groups = g_new0(SpanGroups, 1);
    const Spans *spans = groups->spans = spans_read(study, kind, max_length, error);
    if (!spans || !span_vectors(study, spans, config.mode, &groups->vectors, error))
        return NULL;
    g_autofree uint32_t *uses = span_text_uses(spans);
    g_autoptr(GArray) merges = average_linkage(groups->vectors, uses, 0, study->job, error);
    if (!merges)
        return NULL;
    size_t texts = spans->texts->count;
    groups->threshold = config.threshold;
    if (isnan(config.threshold))
        groups->threshold = fmax(choose_threshold(merges, uses, texts, config.mode),
                                 kind == SPANS_SESSIONS ? 0 : MIN_THRESHOLD_OF_PARTS);
    for (size_t text = 0; text < texts; text++)
        groups->grouped += uses[text];
    g_autofree uint32_t *clusters = g_new0(uint32_t, texts + 1);
    groups->count =
        dendrogram_cut(merges, dendrogram_merges_above(merges, groups->threshold), texts, clusters);
    groups->group_of = g_new0(uint32_t, spans->all->len + 1);
    for (size_t i = 0; i < spans->all->len; i++)
        groups->group_of[i] =
            span_is_story(span_at(spans, i)) ? NO_GROUP : clusters[span_at(spans, i)->text];
    return g_steal_pointer(&groups);
}

static GPtrArray *empty_groups(size_t count)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t group = 0; group < count; group++)
        g_ptr_array_add(groups, g_ptr_array_new());
    return groups;
}

GPtrArray *spans_by_group(const Spans *spans, const uint32_t *group_of, size_t count)
{
    GPtrArray *groups = empty_groups(count);
    for (size_t i = 0; i < spans->all->len; i++)
        if (group_of[i] != NO_GROUP)
            g_ptr_array_add(groups->pdata[group_of[i]], (void *)span_at(spans, i));
    return groups;
}

/* Once their own mean is taken away, the vectors point in opposite ways, so the last merge joins
 * two large parts and not one outlier to the rest. */
GPtrArray *span_groups_bisect(const SpanGroups *groups, const GPtrArray *members, Job *job,
                              GError **error)
{
    size_t texts = groups->vectors.rows;
    size_t width = groups->vectors.columns;
    g_autofree uint32_t *uses = g_new0(uint32_t, texts + 1);
    g_auto(DenseMatrix) vectors = dense_new(texts, width);
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        if (uses[span->text]++ == 0)
            memcpy(dense_row(vectors, span->text), span_groups_vector(groups, span),
                   width * sizeof(float));
    }
    vectors_centre(vectors, width, uses, 1, 0);
    g_autoptr(GArray) merges = average_linkage(vectors, uses, -INFINITY, job, error);
    if (!merges)
        return NULL;
    if (merges->len == 0) {
        fail(error, "nothing tells its routes apart");
        return NULL;
    }
    g_autofree uint32_t *clusters = g_new0(uint32_t, texts + 1);
    dendrogram_cut(merges, merges->len - 1, texts, clusters);
    GPtrArray *halves = empty_groups(2);
    uint32_t first = clusters[((const Span *)members->pdata[0])->text];
    for (size_t i = 0; i < members->len; i++)
        g_ptr_array_add(halves->pdata[clusters[((const Span *)members->pdata[i])->text] != first],
                        members->pdata[i]);
    return halves;
}
