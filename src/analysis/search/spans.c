#include "analysis/search/spans.h"

#include "analysis/summaries/summaries.h"
#include "store/search.h"

enum { MAX_WINDOWS = 250000 };

char *span_name(const Span *span)
{
    if (span->first_step == 0)
        return g_strdup(span->session->reference);
    return g_strdup_printf("%s:%u-%u", span->session->reference, span->first_step, span->last_step);
}

GArray *timeline_actions(const Timeline *timeline, uint64_t first, uint64_t last)
{
    GArray *actions = g_array_sized_new(false, false, sizeof(Event), 1);
    for (uint64_t step = MAX(first, 1); step <= MIN(last, timeline->count); step++)
        if (timeline->events[step - 1].kind == EVENT_ACTION)
            g_array_append_val(actions, timeline->events[step - 1]);
    return actions;
}

char *route_summary(const Route *route)
{
    g_autoptr(Summary) summary = summary_by_rules(
        &(Timeline){(Event *)route->steps, route->count, NULL}, NULL, (ScreenBounds){0});
    char *sentence = g_strndup(summary->sentence, strlen(summary->sentence) - 1);
    *sentence = g_ascii_tolower(*sentence);
    return sentence;
}

void spans_free(Spans *spans)
{
    g_array_unref(spans->all);
    string_table_free(spans->texts);
    g_ptr_array_unref(spans->timelines);
    g_ptr_array_unref(spans->actions);
    g_free(spans);
}

/* One session's actions. */
typedef struct {
    Spans *spans;
    const Session *session;
    const Event *actions;
    const uint32_t *steps; /* each action's position in the timeline, from 1 */
    size_t count;
} SessionActions;

/* Adds the span of the actions from `first` up to `end`, with the rules' summary if `text` is
 * NULL. Returns NULL, and adds nothing, if no action has a label. */
static Span *add_span(const SessionActions *source, size_t first, size_t end, const char *text)
{
    Route route = {source->session->interface, source->actions + first, end - first};
    if (!route_has_label(&route))
        return NULL;
    g_autofree char *made = text ? NULL : route_summary(&route);
    Spans *spans = source->spans;
    uint32_t number = string_table_add(spans->texts, text ? text : made);
    g_array_append_vals(spans->all,
                        &(Span){source->session, source->steps[first], source->steps[end - 1],
                                spans->texts->items[number], number, route},
                        1);
    return &g_array_index(spans->all, Span, spans->all->len - 1);
}

static void add_whole(const Study *study, const SessionActions *source, Timeline *timeline)
{
    g_autofree char *summary = summary_of(study, source->session);
    Span *span =
        summary ? add_span(source, 0, source->count, summary_without_site(summary, source->session))
                : NULL;
    if (span) {
        span->summary = g_string_chunk_insert(timeline->strings, summary);
        span->first_step = span->last_step = 0;
    }
}

static void add_subgoals(const Study *study, const SessionActions *source)
{
    g_autoptr(GArray) subgoals = subgoals_load(study->workspace, source->session->id);
    size_t end = 0;
    for (size_t i = 0; i < subgoals->len; i++) {
        const StoredSubgoal *subgoal = &g_array_index(subgoals, StoredSubgoal, i);
        size_t first = end;
        while (first < source->count && source->steps[first] < subgoal->first_step)
            first++;
        end = first;
        while (end < source->count && source->steps[end] <= subgoal->last_step)
            end++;
        if (end - first >= 2)
            add_span(source, first, end, subgoal->text);
    }
}

static void add_windows(const SessionActions *source, size_t max_length, const Job *job)
{
    for (size_t first = 0; first < source->count && !job_cancelled(job); first++)
        for (size_t end = first + 2; end <= source->count && end - first <= max_length; end++)
            add_span(source, first, end, NULL);
}

static void add_session(const Study *study, Spans *spans, const Session *session, SpanKind kind,
                        size_t max_length)
{
    Timeline *timeline = session_timeline(study->workspace, session);
    GArray *actions = timeline_actions(timeline, 1, timeline->count);
    g_ptr_array_add(spans->timelines, timeline);
    g_ptr_array_add(spans->actions, actions);
    g_autofree uint32_t *steps = g_new0(uint32_t, actions->len + 1);
    SessionActions source = {spans, session, &g_array_index(actions, Event, 0), steps, 0};
    for (uint32_t i = 0; i < timeline->count; i++)
        if (timeline->events[i].kind == EVENT_ACTION)
            steps[source.count++] = i + 1;
    if (kind == SPANS_SESSIONS)
        add_whole(study, &source, timeline);
    else if (kind == SPANS_SUBGOALS)
        add_subgoals(study, &source);
    else
        add_windows(&source, max_length, study->job);
}

static bool has_labels(const Study *study, const Session *session)
{
    return session->counts[CHANNEL_ACTIONS] > 0 &&
           session_has_labelled_event(study->workspace, session->id);
}

bool study_has_labels(const Study *study)
{
    for (size_t i = 0; i < study->selection->count; i++)
        if (has_labels(study, &study->selection->sessions[i]))
            return true;
    return false;
}

/* A selection of the sessions that have a label, which borrows copies of them from `sessions`. */
static Selection select_labelled(const Study *study, GArray *sessions)
{
    for (size_t i = 0; i < study->selection->count; i++) {
        const Session *session = &study->selection->sessions[i];
        if (has_labels(study, session))
            g_array_append_vals(sessions, session, 1);
    }
    return (Selection){.sessions = (Session *)(void *)sessions->data, .count = sessions->len};
}

static bool check_window_count(const Selection *selection, size_t max_length, GError **error)
{
    uint64_t windows = 0;
    for (size_t i = 0; i < selection->count; i++) {
        uint64_t actions = selection->sessions[i].counts[CHANNEL_ACTIONS];
        uint64_t lengths = MIN(max_length, actions) - 1;
        windows += lengths * (2 * actions - lengths - 1) / 2;
    }
    return windows <= MAX_WINDOWS ||
           fail(error,
                "that is %s, and at most %s can be compared\n  give --windows a longest length, "
                "such as 6, or choose sessions with --where",
                text_quantity(windows, "window").text, text_count(MAX_WINDOWS).text);
}

Spans *spans_read(const Study *study, SpanKind kind, size_t max_length, GError **error)
{
    g_autoptr(GArray) sessions = g_array_new(false, false, sizeof(Session));
    Selection labelled = select_labelled(study, sessions);
    Study narrowed = study_with_selection(study, &labelled);
    if ((kind == SPANS_WINDOWS && !check_window_count(&labelled, max_length, error)) ||
        !summaries_ensure(&narrowed, error))
        return NULL;
    Spans *spans = g_new(Spans, 1);
    *spans = (Spans){g_array_new(false, false, sizeof(Span)), string_table_new(),
                     g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    job_begin_stage(study->job, labelled.count, "reading routes");
    for (size_t i = 0; i < labelled.count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1))
        add_session(study, spans, selection_find(study->selection, labelled.sessions[i].id), kind,
                    max_length);
    if (job_check(study->job, error))
        return spans;
    spans_free(spans);
    return NULL;
}
