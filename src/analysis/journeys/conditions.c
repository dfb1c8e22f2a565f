#include "analysis/journeys/conditions.h"

#include "analysis/journeys/journeys.h"
#include "util/duration.h"

/* Sets the call's flags. A pattern's activities are those of all sessions. */
static bool evaluate(const Study *study, MatchesCall *call, GError **error)
{
    int64_t within_us = NO_LIMIT;
    if (call->within && !duration_parse(call->within, &within_us, error))
        return false;
    const char *pattern = call->pattern;
    g_autoptr(Journeys) journeys =
        journeys_open(study, (JourneyRequest){.patterns = &pattern, .pattern_count = 1}, error);
    g_autoptr(PatternMatcher) matcher =
        journeys ? journeys_matcher(journeys, 0, within_us, error) : NULL;
    if (!matcher)
        return false;
    g_autoptr(GArray) runs = pattern_matcher_run(matcher, journeys->segments->items, study->job);
    call->id_limit = journeys->log->id_limit;
    call->flags = g_new0(bool, call->id_limit + 1);
    for (size_t i = 0; i < runs->len; i++) {
        const MatchRun *run = &g_array_index(runs, MatchRun, i);
        for (uint32_t k = 0; run->match.found && k < run->sessions.count; k++)
            call->flags[run->sessions.variant->session_ids[run->sessions.members[k]]] = true;
    }
    return job_check(study->job, error);
}

/* The condition's calls (MatchesCall), with their answers. */
static GArray *evaluate_calls(const Study *study, const char *condition, GError **error)
{
    g_autoptr(GArray) calls = where_matches_calls(condition, error);
    for (size_t i = 0; calls && i < calls->len; i++)
        if (!evaluate(study, &g_array_index(calls, MatchesCall, i), error))
            g_clear_pointer(&calls, g_array_unref);
    if (!calls && error && error_is(*error, ERROR_USAGE))
        g_prefix_error(error, "--where: ");
    return g_steal_pointer(&calls);
}

Selection *study_select(const Study *study, const char *condition, GError **error)
{
    if (!condition)
        return selection_load_all(study->workspace, error);
    g_autoptr(GArray) calls = evaluate_calls(study, condition, error);
    return calls ? selection_load(study->workspace, condition, calls, error) : NULL;
}

CacheLease study_choose_ids(const Study *study, const char *condition, GError **error)
{
    CacheLease lease =
        object_cache_acquire(study->cache, CACHE_CHOSEN_IDS,
                             g_strdup_printf("%" G_GINT64_FORMAT " %s",
                                             workspace_cache_token(study->workspace), condition),
                             (GDestroyNotify)chosen_ids_free);
    g_autoptr(GArray) calls = lease.value ? NULL : evaluate_calls(study, condition, error);
    if (calls)
        lease.value = chosen_ids_load(study->workspace, condition, calls, error);
    return lease;
}
