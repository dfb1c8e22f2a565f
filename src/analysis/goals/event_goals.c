#include "analysis/goals/event_goals.h"

#include "text/event_phrases.h"
#include "text/words.h"

/* A step is on the way to a goal if this share of the sessions that take it reach the goal. */
#define MIN_ONWARD_SHARE (1 / 3.0)
/* Unless the session stopped there, that share must also be this many times the goal's share of all
 * the sessions: a login comes before everything. */
#define MIN_LIFT 1.5
/* A page or label that a smaller share of the sessions have is a value, such as one product. */
#define MIN_TARGET_SHARE 0.01

/* A step finishes a task if its name tells of a deed and this share of its sessions end with it. */
#define MIN_FINAL_SHARE 0.9
#define DEEDS                                                                                      \
    "accepted added applied canceled cancelled changed created deleted downloaded exported "       \
    "installed invited joined logged posted published registered saved scheduled sent shared "     \
    "started "                                                                                     \
    "submitted updated uploaded"

enum { MIN_FINAL_SESSIONS = 5 };

char *event_goal_name(const Event *action)
{
    const char *target = step_target(action);
    if (target && event_name_is_page_view(action->name))
        return g_strconcat("view ", target, NULL);
    g_autofree char *spaced = words_space_names(action->name);
    g_autofree char *words = text_on_one_line(g_strdelimit(spaced, "_$", ' '));
    g_autofree char *name = strchr(action->name, ' ') || !strchr(words, ' ')
                                ? g_strdup(words)
                                : g_utf8_strdown(words, -1);
    return g_strconcat(*name ? name : action->name, target ? " " : NULL, target, NULL);
}

/* A distinct step: an event's name with its page or label. */
typedef struct {
    const Event *event;
    EventSense sense;
    uint32_t last_route; /* the last route that was counted, from 1 */
    size_t sessions;     /* that take it */
    size_t last_of;      /* sessions that take no other step after it, but for bookkeeping */
    size_t goal_of;      /* sessions whose conversion or completion it is */
    uint32_t leads_to;   /* the goal that most of its sessions reach, or NO_STRING */
    size_t onward;       /* those sessions */
} Step;

typedef struct {
    StringTable *keys;
    GArray *steps;     /* of Step, by key */
    Sequences *routes; /* by route: its steps without repeats, the last first */
    size_t *uses;      /* by route: its sessions of named events */
    size_t sessions;
} Steps;

static void steps_clear(Steps *steps)
{
    string_table_free(steps->keys);
    g_array_unref(steps->steps);
    sequences_free(steps->routes);
    g_free(steps->uses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Steps, steps_clear)

static Step *step_at(const Steps *steps, uint32_t index)
{
    return &g_array_index(steps->steps, Step, index);
}

static uint32_t add_step(Steps *steps, const Event *event)
{
    g_autofree char *key = g_strconcat(event->name, "\x1f", step_target(event), NULL);
    uint32_t index = string_table_add(steps->keys, key);
    if (index == steps->steps->len) {
        EventSense sense =
            event_name_is_leaving(event->name) ? SENSE_BOOKKEEPING : event_name_sense(event->name);
        g_array_append_vals(steps->steps, &(Step){event, sense, .leads_to = NO_STRING}, 1);
    }
    return index;
}

/* Adds the next route, for which `story` is a span of named events, or NULL if it has none. */
static void add_route(Steps *steps, const Span *story)
{
    g_autoptr(GArray) distinct = g_array_sized_new(false, false, sizeof(Symbol), 1);
    bool has_last = false;
    for (size_t i = story ? story->route.count : 0; i-- > 0;) {
        Symbol index = add_step(steps, &story->route.steps[i]);
        Step *step = step_at(steps, index);
        if (step->last_route != story->route_id + 1) {
            step->last_route = story->route_id + 1;
            step->sessions += steps->uses[story->route_id];
            if (!has_last && step->sense != SENSE_BOOKKEEPING) {
                step->last_of += steps->uses[story->route_id];
                has_last = true;
            }
            g_array_append_val(distinct, index);
        }
    }
    sequences_append(steps->routes, &g_array_index(distinct, Symbol, 0), distinct->len);
}

/* Finds the completions that only the log shows to be such, as `meal_logged` may be. */
static void mark_final_deeds(const Steps *steps)
{
    for (uint32_t i = 0; i < steps->steps->len; i++) {
        Step *step = step_at(steps, i);
        if (step->sense >= SENSE_COMPLETION || step->last_of < MIN_FINAL_SESSIONS ||
            (double)step->last_of < MIN_FINAL_SHARE * (double)step->sessions)
            continue;
        g_autofree char *spaced = words_space_names(step->event->name);
        g_autoptr(GPtrArray) words = words_split(spaced);
        if (words->len > 1 && word_in_list(words->pdata[words->len - 1], DEEDS))
            step->sense = SENSE_COMPLETION;
    }
}

static bool is_success(const Step *step)
{
    return step->sense >= SENSE_COMPLETION;
}

/* The route's last conversion, or completion, or plain step, or trouble, or other step. */
static uint32_t ending_of(const Steps *steps, uint32_t route)
{
    static const int ranks[] = {
        [SENSE_TROUBLE] = 1, [SENSE_PLAIN] = 2, [SENSE_COMPLETION] = 3, [SENSE_CONVERSION] = 4};
    const Symbol *own = sequence_at(steps->routes, route);
    uint32_t best = own[0];
    for (size_t i = 1; i < sequence_length(steps->routes, route); i++)
        if (ranks[step_at(steps, own[i])->sense] > ranks[step_at(steps, best)->sense])
            best = own[i];
    return best;
}

/* The failure that follows the route's `ending` with no success after it, or NULL. */
static const Step *final_failure(const Steps *steps, uint32_t route, uint32_t ending)
{
    for (const Symbol *own = sequence_at(steps->routes, route); *own != ending; own++) {
        const Step *step = step_at(steps, *own);
        if (is_success(step))
            return NULL;
        if (step->sense == SENSE_TROUBLE && event_name_is_failure(step->event->name))
            return step;
    }
    return NULL;
}

/* Whether the route's `ending` was only an attempt, as `pay` is before `payment_failed`. */
static bool is_named_as_failed(const Steps *steps, uint32_t route, uint32_t ending)
{
    const Step *failure = final_failure(steps, route, ending);
    return failure &&
           event_names_share_topic(failure->event->name, step_at(steps, ending)->event->name);
}

/* Sets each step's `goal_of`, `leads_to` and `onward`. */
static void count_onward(const Steps *steps)
{
    g_autoptr(StringTable) pairs = string_table_new();
    g_autoptr(GArray) counts = g_array_new(false, true, sizeof(size_t));
    for (uint32_t route = 0; route < steps->routes->count; route++) {
        size_t length = sequence_length(steps->routes, route);
        uint32_t goal = length > 0 ? ending_of(steps, route) : NO_STRING;
        if (goal == NO_STRING || !is_success(step_at(steps, goal)) ||
            is_named_as_failed(steps, route, goal))
            continue;
        step_at(steps, goal)->goal_of += steps->uses[route];
        for (size_t i = 0; i < length; i++) {
            Symbol index = sequence_at(steps->routes, route)[i];
            uint32_t pair = string_table_add(pairs, small_printf("%u %u", index, goal).text);
            size_t *count = &g_array_index(g_array_set_size(counts, pairs->count), size_t, pair);
            *count += steps->uses[route];
            if (*count > step_at(steps, index)->onward) {
                step_at(steps, index)->onward = *count;
                step_at(steps, index)->leads_to = goal;
            }
        }
    }
}

/* The goal that a route which ends at a plain step was on its way to, or NO_STRING. */
static uint32_t unreached_goal(const Steps *steps, uint32_t route, uint32_t ending)
{
    uint32_t goal = NO_STRING;
    double best = 0;
    for (size_t i = 0; i < sequence_length(steps->routes, route); i++) {
        Symbol index = sequence_at(steps->routes, route)[i];
        const Step *step = step_at(steps, index);
        double share = (double)step->onward / (double)step->sessions;
        if (share < MIN_ONWARD_SHARE || share <= best)
            continue;
        double usual = (double)step_at(steps, step->leads_to)->goal_of / (double)steps->sessions;
        if (index == ending || share >= MIN_LIFT * usual) {
            goal = step->leads_to;
            best = share;
        }
    }
    return goal;
}

static EventGoal goal_of_route(const Steps *steps, uint32_t route, StringTable *names)
{
    uint32_t ending = ending_of(steps, route);
    bool succeeds = is_success(step_at(steps, ending));
    uint32_t missed = succeeds ? NO_STRING : unreached_goal(steps, route, ending);
    if (succeeds && final_failure(steps, route, ending)) {
        const Step *attempt = step_at(steps, ending);
        bool leads_on = attempt->leads_to != ending &&
                        (double)attempt->onward >= MIN_ONWARD_SHARE * (double)attempt->sessions;
        missed = leads_on ? attempt->leads_to : NO_STRING;
        succeeds = !leads_on && !is_named_as_failed(steps, route, ending);
    }
    const Step *step = step_at(steps, missed == NO_STRING ? ending : missed);
    bool is_rare = (double)step->sessions < MIN_TARGET_SHARE * (double)steps->sessions;
    g_autofree char *name =
        event_goal_name(is_rare ? &(Event){.name = step->event->name} : step->event);
    EventGoal goal = {string_table_add(names, name), ENDING_UNKNOWN};
    if (is_success(step))
        goal.reached = succeeds ? ENDING_GOOD : ENDING_BAD;
    return goal;
}

EventGoal *event_goals(const Spans *spans, StringTable *names, Job *job)
{
    size_t count = spans->all->len;
    g_auto(Steps) steps = {string_table_new(), g_array_new(false, false, sizeof(Step)),
                           sequences_new(0), g_new0(size_t, spans->routes->count + 1), 0};
    g_autofree const Span **stories = g_new0(const Span *, spans->routes->count + 1);
    for (size_t i = 0; i < count; i++) {
        const Span *span = span_at(spans, i);
        if (span_is_story(span)) {
            stories[span->route_id] = span;
            steps.uses[span->route_id]++;
            steps.sessions++;
        }
    }
    for (size_t route = 0; route < spans->routes->count && !job_cancelled(job); route++)
        add_route(&steps, stories[route]);
    mark_final_deeds(&steps);
    count_onward(&steps);
    g_autofree EventGoal *by_route = g_new0(EventGoal, spans->routes->count + 1);
    for (uint32_t route = 0; route < spans->routes->count && !job_cancelled(job); route++)
        if (stories[route])
            by_route[route] = goal_of_route(&steps, route, names);
    EventGoal *goals = g_new0(EventGoal, count + 1);
    for (size_t i = 0; i < count; i++)
        goals[i] = span_is_story(span_at(spans, i)) ? by_route[span_at(spans, i)->route_id]
                                                    : (EventGoal){NO_GOAL, ENDING_UNKNOWN};
    return goals;
}
