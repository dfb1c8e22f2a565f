#include "analysis/synonyms.h"

#include "analysis/summaries.h"
#include "language/similarity.h"

char *span_name(const Span *span)
{
    if (span->first_step == 0)
        return g_strdup(span->session->reference);
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, span->session->reference,
                           span->first_step, span->last_step);
}

GArray *timeline_actions(const Timeline *timeline, uint64_t first, uint64_t last)
{
    GArray *actions = g_array_sized_new(false, false, sizeof(Event), 1);
    for (uint64_t step = MAX(first, 1); step <= MIN(last, timeline->count); step++)
        if (timeline->events[step - 1].kind == EVENT_ACTION)
            g_array_append_val(actions, timeline->events[step - 1]);
    return actions;
}

void synonyms_free(Synonyms *synonyms)
{
    g_array_unref(synonyms->pairs);
    g_array_unref(synonyms->spans);
    g_ptr_array_unref(synonyms->timelines);
    g_ptr_array_unref(synonyms->routes);
    g_free(synonyms);
}

static void add_span(Synonyms *synonyms, Timeline *timeline, Span span)
{
    GArray *steps = timeline_actions(timeline, span.first_step,
                                     span.first_step ? span.last_step : timeline->count);
    g_ptr_array_add(synonyms->routes, steps);
    span.route = (Route){span.session->interface, &g_array_index(steps, Event, 0), steps->len};
    if (!span.summary || !route_has_label(&span.route) || (span.first_step > 0 && steps->len < 2))
        return;
    span.summary = g_string_chunk_insert(timeline->strings, span.summary);
    g_array_append_val(synonyms->spans, span);
}

static void add_spans(const Study *study, Synonyms *synonyms, const Session *session,
                      bool of_subgoals)
{
    Timeline *timeline = session_timeline(study->workspace, session);
    g_ptr_array_add(synonyms->timelines, timeline);
    if (!of_subgoals) {
        g_autofree char *summary = summary_of(study, session);
        add_span(synonyms, timeline, (Span){.session = session, .summary = summary});
        return;
    }
    g_auto(Query) query =
        query_start(study->workspace, "subgoals.get", VALUES(value_int(session->id)));
    while (query_next(&query))
        add_span(synonyms, timeline,
                 (Span){session,
                        (uint64_t)query_int(&query, 0),
                        (uint64_t)query_int(&query, 1),
                        query_text(&query, 2),
                        {0}});
}

/* Where it was done is no part of what was done. */
static const char *without_place(const Span *span)
{
    g_autofree char *opening =
        g_strconcat("On ", span->session->interface ? span->session->interface : "", ", ", NULL);
    return span->summary + (g_str_has_prefix(span->summary, opening) ? strlen(opening) : 0);
}

static bool routes_differ(size_t a, size_t b, void *spans)
{
    return routes_kind(&g_array_index((GArray *)spans, Span, a).route,
                       &g_array_index((GArray *)spans, Span, b).route) != SYNONYM_NONE;
}

/* The sessions that have an action on a labelled element. */
static Selection with_labels(const Study *study, GArray *sessions)
{
    for (size_t i = 0; i < study->selection->count; i++) {
        const Session *session = &study->selection->sessions[i];
        if (session->counts[CHANNEL_ACTIONS] > 0 &&
            query_number(study->workspace, "session.has_label", VALUES(value_int(session->id))))
            g_array_append_vals(sessions, session, 1);
    }
    return (Selection){.sessions = (Session *)(void *)sessions->data, .count = sessions->len};
}

Synonyms *synonyms_find(const Study *study, bool of_subgoals, double threshold, size_t most,
                        GError **error)
{
    g_autoptr(GArray) sessions = g_array_new(false, false, sizeof(Session));
    Selection labelled = with_labels(study, sessions);
    if (!summaries_ensure(&(Study){study->workspace, &labelled, study->job}, error))
        return NULL;
    g_autoptr(Synonyms) synonyms = g_new(Synonyms, 1);
    *synonyms = (Synonyms){
        .pairs = g_array_new(false, false, sizeof(Synonym)),
        .spans = g_array_new(false, false, sizeof(Span)),
        .timelines = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
        .routes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
    };
    for (size_t i = 0; i < labelled.count; i++)
        add_spans(study, synonyms, selection_find(study->selection, labelled.sessions[i].id),
                  of_subgoals);
    GArray *spans = synonyms->spans;
    g_autofree const char **texts = g_new(const char *, spans->len + 1);
    for (size_t i = 0; i < spans->len; i++)
        texts[i] = without_place(&g_array_index(spans, Span, i));
    g_autoptr(GArray) pairs =
        similar_pairs(&(SimilaritySearch){texts, spans->len, threshold, most, routes_differ, spans},
                      &synonyms->total, study->job, error);
    if (!pairs)
        return NULL;
    for (size_t i = 0; i < pairs->len; i++) {
        SimilarPair pair = g_array_index(pairs, SimilarPair, i);
        const Span *a = &g_array_index(spans, Span, pair.a);
        const Span *b = &g_array_index(spans, Span, pair.b);
        g_array_append_vals(synonyms->pairs,
                            &(Synonym){a, b, pair.similarity, routes_kind(&a->route, &b->route)},
                            1);
    }
    return g_steal_pointer(&synonyms);
}
