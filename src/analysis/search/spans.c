#include "analysis/search/spans.h"

#include "analysis/journeys/session_marks.h"
#include "analysis/summaries/summaries.h"
#include "store/search.h"
#include "text/logins.h"
#include "text/route_text.h"

enum { MAX_WINDOWS = 250000 };

char *span_name(const Span *span)
{
    if (span->first_step == 0)
        return g_strdup(span->session->reference);
    return g_strdup_printf("%s:%u-%u", span->session->reference, span->first_step, span->last_step);
}

Route span_task_steps(const Span *span)
{
    return span->first_step == 0 && !span_is_story(span) ? route_without_login(&span->route)
                                                         : span->route;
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
    string_table_free(spans->routes);
    string_table_free(spans->outcomes);
    g_ptr_array_unref(spans->timelines);
    g_ptr_array_unref(spans->actions);
    g_free(spans);
}

/* One session's actions. */
typedef struct {
    Spans *spans;
    GArray *first_spans; /* of uint32_t: for each route, the index of its first span */
    const Session *session;
    bool is_story;
    const Event *actions;
    const uint32_t *steps; /* each action's position in the timeline, from 1 */
    size_t count;
} SessionActions;

/* Adds the span of the actions from `first` up to `end`, without a text. Sets `same` to the
 * first span that has its route, which may be itself. */
static Span *append_span(const SessionActions *source, size_t first, size_t end, const Span **same)
{
    Spans *spans = source->spans;
    Route route = {source->session->interface, source->actions + first, end - first};
    g_autofree char *key = route_key(&route);
    uint32_t id = string_table_add(spans->routes, key);
    if (id == source->first_spans->len)
        g_array_append_val(source->first_spans, spans->all->len);
    g_array_append_vals(spans->all,
                        &(Span){source->session, source->steps[first], source->steps[end - 1],
                                .route = route, .route_id = id, .outcome = NO_STRING},
                        1);
    *same = &g_array_index(spans->all, Span, g_array_index(source->first_spans, uint32_t, id));
    return &g_array_index(spans->all, Span, spans->all->len - 1);
}

/* Adds a span on labelled elements, with the rules' summary if `text` is NULL. Returns NULL, and
 * adds nothing, if no action has a label. */
static Span *add_span(const SessionActions *source, size_t first, size_t end, const char *text)
{
    if (!route_has_label(&(Route){NULL, source->actions + first, end - first}))
        return NULL;
    Span *span = append_span(source, first, end, &(const Span *){NULL});
    g_autofree char *made = text ? NULL : route_summary(&span->route);
    span->text = string_table_add(source->spans->texts, text ? text : made);
    return span;
}

/* Adds a span of named events. The later spans of a route share all that the first has.
 * A window's outcome includes its first step, or its own tail would be its synonym. */
static Span *add_story(const SessionActions *source, size_t first, size_t end, bool is_window)
{
    const Span *same = NULL;
    Span *span = append_span(source, first, end, &same);
    if (same->outcome != NO_STRING) {
        span->route = same->route;
        span->text = same->text;
        span->outcome = same->outcome;
        return span;
    }
    Event *events = (Event *)span->route.steps;
    const Timeline *timeline = &(Timeline){events, span->route.count, NULL};
    g_autofree char *start = is_window ? story_outcome(&(Timeline){events, 1, NULL}) : NULL;
    g_autofree char *ending = story_outcome(timeline);
    g_autofree char *outcome = start ? g_strconcat(start, ", later ", ending, NULL) : NULL;
    span->outcome = string_table_add(source->spans->outcomes, outcome ? outcome : ending);
    g_autofree char *outline = story_outline(timeline);
    span->text = string_table_add(source->spans->texts, outline);
    return span;
}

/* Returns whether the span needs the timeline, which a repeated route of named events does not. */
static bool add_whole(const SessionActions *source)
{
    Span *span = NULL;
    if (source->is_story) {
        span = add_story(source, 0, source->count, false);
    } else {
        g_autofree char *site = session_site(source->session);
        Route task = route_without_login(&(Route){NULL, source->actions, source->count});
        g_autofree char *text = route_text(site, &task);
        span = add_span(source, 0, source->count, text);
    }
    if (span)
        span->first_step = span->last_step = 0;
    return span && span->route.steps == source->actions;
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

static void add_window(const SessionActions *source, size_t first, size_t end)
{
    if (source->is_story)
        add_story(source, first, end, true);
    else
        add_span(source, first, end, NULL);
}

static void add_session(const Study *study, SessionActions source, SpanKind kind, size_t max_length)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, source.session);
    source.is_story = timeline_is_story(timeline);
    if (source.is_story && kind == SPANS_SUBGOALS)
        return;
    timeline_name_pages(study->workspace, timeline);
    g_autoptr(GArray) actions = timeline_actions(timeline, 1, timeline->count);
    g_autofree uint32_t *steps = g_new0(uint32_t, actions->len + 1);
    source.actions = &g_array_index(actions, Event, 0);
    source.steps = steps;
    for (uint32_t i = 0; i < timeline->count; i++)
        if (timeline->events[i].kind == EVENT_ACTION)
            steps[source.count++] = i + 1;
    if (kind == SPANS_SESSIONS && !add_whole(&source))
        return;
    if (kind == SPANS_SUBGOALS)
        add_subgoals(study, &source);
    for (size_t first = 0;
         kind == SPANS_WINDOWS && first < source.count && !job_cancelled(study->job); first++)
        for (size_t end = first + 2; end <= source.count && end - first <= max_length; end++)
            add_window(&source, first, end);
    g_ptr_array_add(source.spans->timelines, g_steal_pointer(&timeline));
    g_ptr_array_add(source.spans->actions, g_steal_pointer(&actions));
}

static bool has_labels(const Study *study, const Session *session)
{
    return session->counts[CHANNEL_ACTIONS] > 0 &&
           session_has_labelled_event(study->workspace, session->id);
}

static bool has_route(const Study *study, const Session *session)
{
    g_autoptr(Timeline) timeline =
        session->counts[CHANNEL_ACTIONS] > 0 ? session_timeline(study->workspace, session) : NULL;
    return timeline && (timeline_is_story(timeline) || has_labels(study, session));
}

static bool has_actions(const Study *study G_GNUC_UNUSED, const Session *session)
{
    return session->counts[CHANNEL_ACTIONS] > 0;
}

bool study_has_ui_routes(const Study *study)
{
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &study->selection->sessions[i];
        g_autoptr(Timeline) timeline =
            has_labels(study, session) ? session_timeline(study->workspace, session) : NULL;
        if (timeline && !timeline_is_story(timeline))
            return true;
    }
    return false;
}

char *session_sentence(const Study *study, const Session *session)
{
    char *stored = summary_of(study, session);
    if (stored)
        return stored;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    g_autoptr(Summary) summary = summary_get(study, session, timeline);
    return g_strdup(summary->sentence);
}

char *span_summary(const Study *study, const Spans *spans, const Span *span)
{
    if (span->first_step == 0)
        return session_sentence(study, span->session);
    return span_is_story(span) ? route_summary(&span->route)
                               : g_strdup(spans->texts->items[span->text]);
}

/* A selection of the sessions that pass a test, which borrows copies of them from `sessions`. */
static Selection select_sessions(const Study *study, bool (*test)(const Study *, const Session *),
                                 GArray *sessions)
{
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &study->selection->sessions[i];
        if (test(study, session))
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
    static bool (*const tests[])(const Study *, const Session *) = {
        [SPANS_SESSIONS] = has_actions, [SPANS_SUBGOALS] = has_labels, [SPANS_WINDOWS] = has_route};
    g_autoptr(GArray) sessions = g_array_new(false, false, sizeof(Session));
    Selection routed = select_sessions(study, tests[kind], sessions);
    Study narrowed = study_with_selection(study, &routed);
    if ((kind == SPANS_WINDOWS && !check_window_count(&routed, max_length, error)) ||
        (kind == SPANS_SUBGOALS && !summaries_ensure(&narrowed, error)))
        return NULL;
    Spans *spans = g_new(Spans, 1);
    *spans = (Spans){g_array_new(false, false, sizeof(Span)),
                     string_table_new(),
                     string_table_new(),
                     string_table_new(),
                     g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_autoptr(GArray) first_spans = g_array_new(false, false, sizeof(uint32_t));
    job_begin_stage(study->job, routed.count, "reading routes");
    for (size_t i = 0; i < routed.count && !job_cancelled(study->job); i++) {
        const Session *session = selection_find(study->selection, routed.sessions[i].id);
        add_session(study, (SessionActions){spans, first_spans, .session = session}, kind,
                    max_length);
        job_advance(study->job, 1);
    }
    if (job_check(study->job, error))
        return spans;
    spans_free(spans);
    return NULL;
}
