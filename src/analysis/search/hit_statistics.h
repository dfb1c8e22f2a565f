/* Answers "how many people did this, and in how many steps?" from the hits of a search. */
#pragma once

#include "analysis/search/ranking.h"

typedef struct {
    GArray *relevant;                /* of SearchHit, the shortest route first; may be empty */
    size_t participants, interfaces; /* distinct ones among those, leaving out the unknown */
    double median_steps;
} HitStatistics;

/* `hits` comes from search_sessions(). Clear the result. */
HitStatistics hit_statistics(const GArray *hits);
void hit_statistics_clear(HitStatistics *statistics);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HitStatistics, hit_statistics_clear)

/* The name of the hit's route, as span_name() gives it. The caller frees it. */
char *hit_route_name(const SearchHit *hit);
