#include "analysis/search/hit_statistics.h"

#include "analysis/search/spans.h"

#include <gsl/gsl_statistics_double.h>

static int compare_steps(const void *a, const void *b)
{
    int order = ORDER(((const SearchHit *)a)->steps, ((const SearchHit *)b)->steps);
    return order ? order : search_hit_compare(a, b);
}

HitStatistics hit_statistics(const GArray *hits)
{
    GArray *relevant = search_hits_relevant(hits);
    g_array_sort(relevant, compare_steps);
    g_autoptr(GHashTable) participants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) interfaces = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree double *steps = g_new(double, relevant->len);
    for (size_t i = 0; i < relevant->len; i++) {
        const SearchHit *hit = &g_array_index(relevant, SearchHit, i);
        steps[i] = hit->steps;
        if (!g_str_equal(hit->session->participant, UNKNOWN_PARTICIPANT))
            g_hash_table_add(participants, (char *)hit->session->participant);
        if (hit->session->interface)
            g_hash_table_add(interfaces, (char *)hit->session->interface);
    }
    return (HitStatistics){relevant, g_hash_table_size(participants), g_hash_table_size(interfaces),
                           gsl_stats_median_from_sorted_data(steps, 1, relevant->len)};
}

void hit_statistics_clear(HitStatistics *statistics)
{
    g_array_unref(statistics->relevant);
}

char *hit_route_name(const SearchHit *hit)
{
    return span_name(&(Span){.session = hit->session,
                             .first_step = hit->route_is_subgoal ? hit->first_step : 0,
                             .last_step = hit->last_step});
}
