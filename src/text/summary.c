#include "text/summary.h"

#include "data/visit.h"
#include "text/words.h"
#include "util/text.h"

static void subgoal_clear(void *data)
{
    g_free(((Subgoal *)data)->text);
}

void subgoals_add(GArray *subgoals, size_t first, size_t last, char *text)
{
    Subgoal subgoal = {first, last, NULL};
    subgoal.text = text;
    g_array_append_val(subgoals, subgoal);
}

typedef struct {
    size_t by_channel[CHANNELS];
    size_t on_elements, keystrokes, visits; /* among the actions */
} EventCounts;

static EventCounts count_events(const Timeline *timeline)
{
    EventCounts counts = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        counts.by_channel[event_channel(event->kind)]++;
        counts.visits += event_is_visit(event);
        counts.on_elements += event_has_element(event);
        counts.keystrokes +=
            event->kind == EVENT_ACTION && event->time_us != NO_TIME &&
            (key_is_printable(event->name) || g_str_equal(event->name, "Backspace"));
    }
    return counts;
}

/* Taps on an on-screen keyboard are logged as actions, but are typing like any other. */
static char *summarise_taps(const Timeline *timeline, ScreenBounds screen, GArray *subgoals)
{
    g_autofree Event *events = g_memdup2(timeline->events, timeline->count * sizeof(Event));
    for (size_t i = 0; i < timeline->count; i++)
        if (events[i].kind == EVENT_ACTION)
            events[i].kind = EVENT_KEY_DOWN;
    return summarise_input(&(Timeline){events, timeline->count, NULL}, screen, subgoals);
}

static void list_actions(const Timeline *timeline, GString *lines)
{
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->kind != EVENT_ACTION ||
            action_is_partial_input(timeline->events, timeline->count, i))
            continue;
        const char *subject = event_has_element(event) ? event->label : event->name;
        g_autofree char *spaced =
            subject && !event_has_element(event) ? words_space_names(subject) : NULL;
        bool is_camel_case = spaced && !g_str_equal(spaced, subject);
        g_autofree char *line = g_strconcat(
            subject ? subject : "", is_camel_case ? " " : "", is_camel_case ? spaced : "",
            subject && event->value ? ": " : "", event->value, NULL);
        if (*line)
            text_append_item(lines, "\n", g_strdelimit(line, "\n\x01\x02", ' '));
    }
}

Summary *summary_new(void)
{
    Summary *summary = g_new0(Summary, 1);
    summary->subgoals = g_array_new(false, false, sizeof(Subgoal));
    g_array_set_clear_func(summary->subgoals, subgoal_clear);
    summary->actions = g_string_new(NULL);
    return summary;
}

/* A copy of the events in which a click on a labelled element is an action, and in which
 * looks do not come between actions. */
static Event *with_labelled_clicks(const Timeline *timeline)
{
    Event *events = g_memdup2(timeline->events, timeline->count * sizeof(Event));
    for (size_t i = 0; i < timeline->count; i++) {
        if (events[i].kind == EVENT_CLICK && events[i].label) {
            events[i].kind = EVENT_ACTION;
            events[i].name = "click";
        }
    }
    timeline_hide_visits(&(Timeline){events, timeline->count, NULL});
    return events;
}

/* Whether most of the actions are taps on an on-screen keyboard. */
static bool is_typing(EventCounts counts)
{
    return 2 * counts.keystrokes > counts.by_channel[CHANNEL_ACTIONS] - counts.visits;
}

bool timeline_is_trace(const Timeline *timeline)
{
    bool labelled = false;
    for (size_t i = 0; i < timeline->count; i++)
        labelled |= timeline->events[i].kind == EVENT_ACTION && timeline->events[i].label;
    EventCounts counts = count_events(timeline);
    return labelled && !is_typing(counts) &&
           (2 * counts.on_elements >= counts.by_channel[CHANNEL_ACTIONS] ||
            !timeline_is_story(timeline));
}

bool timeline_is_typing(const Timeline *timeline)
{
    return is_typing(count_events(timeline));
}

void summary_list_actions(Summary *summary, const Timeline *logged)
{
    g_autofree Event *events = with_labelled_clicks(logged);
    const Timeline *timeline = &(Timeline){events, logged->count, NULL};
    if (!is_typing(count_events(timeline)))
        list_actions(timeline, summary->actions);
}

Summary *summary_by_rules(const Timeline *logged, const char *interface, ScreenBounds screen)
{
    return summary_abridged(logged, interface, screen, NULL);
}

Summary *summary_abridged(const Timeline *logged, const char *interface, ScreenBounds screen,
                          const StepCounts *step_counts)
{
    g_autofree Event *events = with_labelled_clicks(logged);
    const Timeline *timeline = &(Timeline){events, logged->count, NULL};
    Summary *summary = summary_new();
    EventCounts counts = count_events(timeline);
    size_t actions = counts.by_channel[CHANNEL_ACTIONS];
    bool has_input = counts.by_channel[CHANNEL_KEYS] + counts.by_channel[CHANNEL_MOUSE] +
                         counts.by_channel[CHANNEL_SCROLL] >
                     0;
    g_autofree char *body = NULL;
    g_autofree char *input = NULL;
    if (is_typing(counts)) {
        body = summarise_taps(timeline, screen, summary->subgoals);
    } else if (actions > 0) {
        if (timeline_is_story(timeline))
            body = story_tell(timeline, step_counts, summary->subgoals);
        else if (counts.on_elements > 0)
            body = summarise_ui(timeline, summary->subgoals);
        else
            body = summarise_commands(timeline, summary->subgoals);
        input = has_input ? summarise_input(logged, screen, NULL) : NULL;
        list_actions(timeline, summary->actions);
    } else if (has_input) {
        body = summarise_input(timeline, screen, summary->subgoals);
    } else {
        body = g_strdup_printf("look at the screen (%s)",
                               text_quantity(counts.by_channel[CHANNEL_GAZE], "gaze sample").text);
    }
    GString *sentence = g_string_new(NULL);
    if (interface)
        g_string_printf(sentence, "On %s, ", interface);
    g_string_append_printf(sentence, "%s%s%s.", body, input ? "; in all, " : "",
                           input ? input : "");
    sentence->str[0] = g_ascii_toupper(sentence->str[0]);
    summary->sentence = g_string_free(sentence, false);
    return summary;
}

void summary_free(Summary *summary)
{
    g_free(summary->sentence);
    g_array_unref(summary->subgoals);
    g_string_free(summary->actions, true);
    g_free(summary);
}
