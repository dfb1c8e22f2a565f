#include "analysis/summaries/summaries.h"

#include "util/text.h"

char *session_site(const Session *session)
{
    GString *place = g_string_new(session->interface);
    if (session->domain)
        text_append_item(place, ", ", session->domain);
    if (session->subdomain)
        text_append_item(place, ", ", session->subdomain);
    return g_string_free(place, false);
}

void summary_store(const Study *study, const Session *session, const Timeline *timeline,
                   Summary *summary, SummaryProvenance provenance)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < summary->subgoals->len; i++)
        text_append_item(
            lines, "\n",
            g_strdelimit(g_array_index(summary->subgoals, Subgoal, i).text, "\n\x01\x02", ' '));
    g_autofree char *place = session_site(session);
    Value id = value_int(session->id);
    query_run(study->workspace, "summary.add",
              VALUES(id, value_text(provenance.sentence), value_text(summary->sentence),
                     value_text(lines->str), value_text(summary->actions->str), value_text(place),
                     value_text(provenance.subgoals)));
    for (size_t i = 0; i < summary->subgoals->len; i++) {
        const Subgoal *subgoal = &g_array_index(summary->subgoals, Subgoal, i);
        size_t steps = 0;
        for (size_t k = subgoal->first; k <= subgoal->last; k++)
            steps += session->counts[CHANNEL_ACTIONS] ? timeline->events[k].kind == EVENT_ACTION
                                                      : timeline->events[k].kind != EVENT_GAZE;
        query_run(study->workspace, "subgoal.add",
                  VALUES(id, value_count(subgoal->first + 1), value_count(subgoal->last + 1),
                         value_text(subgoal->text), value_count(steps)));
    }
}

SummaryProvenance summary_provenance(const Study *study, const Session *session)
{
    g_auto(Query) query =
        query_start(study->workspace, "summary.makers", VALUES(value_int(session->id)));
    bool stored = query_next(&query);
    return (SummaryProvenance){g_strdup(stored ? query_text(&query, 0) : BY_RULES),
                               g_strdup(stored ? query_text(&query, 1) : BY_RULES)};
}

void provenance_clear(SummaryProvenance *provenance)
{
    g_free(provenance->sentence);
    g_free(provenance->subgoals);
}

/* Keeps a model's sentence if `data` is not NULL. */
static void summarise(const Study *study, const Session *session, void *data)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    g_autoptr(Summary) summary =
        summary_by_rules(timeline, session->interface, study_screen(study, session));
    g_auto(SummaryProvenance) kept =
        data ? summary_provenance(study, session) : (SummaryProvenance){0};
    char *sentence = data ? summary_of(study, session) : NULL;
    if (sentence) {
        g_free(summary->sentence);
        summary->sentence = sentence;
    }
    summary_store(study, session, timeline, summary,
                  (SummaryProvenance){sentence ? kept.sentence : BY_RULES, BY_RULES});
}

bool summaries_revert(const Study *study, bool subgoals_alone, GError **error)
{
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    for (size_t i = 0; i < study->selection->count; i++) {
        g_auto(SummaryProvenance) provenance =
            summary_provenance(study, &study->selection->sessions[i]);
        if (!g_str_equal(provenance.subgoals, BY_RULES) ||
            (!subgoals_alone && !g_str_equal(provenance.sentence, BY_RULES)))
            g_ptr_array_add(sessions, &study->selection->sessions[i]);
    }
    return study_derive(study, sessions, "summarising", summarise, subgoals_alone ? sessions : NULL,
                        error);
}

bool summaries_ensure(const Study *study, GError **error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    const Selection *selection = study->selection;
    if (selection->count == 0)
        return true;
    g_auto(Query) query =
        query_start(study->workspace, "summaries.missing",
                    VALUES(value_int(selection->sessions[0].id),
                           value_int(selection->sessions[selection->count - 1].id)));
    while (query_next(&query)) {
        const Session *session = selection_find(selection, query_int(&query, 0));
        if (session)
            g_ptr_array_add(missing, (void *)session);
    }
    return study_derive(study, missing, "summarising", summarise, NULL, error);
}

bool summaries_ensure_all(const Study *study, GError **error)
{
    if (!study->selection->condition)
        return summaries_ensure(study, error);
    g_autoptr(Selection) all = selection_load(study->workspace, NULL, error);
    Study whole = study_with_selection(study, all);
    return all && summaries_ensure(&whole, error);
}

char *summary_of(const Study *study, const Session *session)
{
    return query_string(study->workspace, "summary.get", VALUES(value_int(session->id)));
}

Summary *summary_get(const Study *study, const Session *session, const Timeline *timeline)
{
    char *sentence = summary_of(study, session);
    if (!sentence)
        return summary_by_rules(timeline, session->interface, study_screen(study, session));
    Summary *summary = summary_new();
    summary->sentence = sentence;
    summary_list_actions(summary, timeline);
    g_auto(Query) query =
        query_start(study->workspace, "subgoals.get", VALUES(value_int(session->id)));
    while (query_next(&query))
        subgoals_add(summary->subgoals, (size_t)query_int(&query, 0) - 1,
                     (size_t)query_int(&query, 1) - 1, g_strdup(query_text(&query, 2)));
    return summary;
}

const char *summary_without_site(const char *summary, const Session *session)
{
    g_autofree char *opening =
        g_strconcat("On ", session->interface ? session->interface : "", ", ", NULL);
    return summary + (g_str_has_prefix(summary, opening) ? strlen(opening) : 0);
}
