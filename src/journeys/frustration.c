#include "journeys/frustration.h"

#include "data/visit.h"

/* PostHog's rule for a rage click. */
enum { RAGE_CLICKS = 3, RAGE_MS = 1000, RAGE_PIXELS = 30 };

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool is_one_of(const char *text, const char *const *names)
{
    for (; text && *names; names++)
        if ((*text | ' ') == (**names | ' ') && g_ascii_strcasecmp(text, *names) == 0)
            return true;
    return false;
}

EventKind kind_of_clicks(const Event *events, size_t count)
{
    EventKind kind = EVENT_CLICK;
    for (size_t i = 0; i < count && kind != EVENT_ACTION; i++)
        if (event_is_logged_action(&events[i]) || events[i].kind == EVENT_MOUSE_DOWN)
            kind = events[i].kind;
    return kind;
}

/* Without positions, two clicks are in one place if they are on one element. */
static bool is_repeat(const Event *earlier, const Event *click)
{
    if (!earlier || !(ms_between(earlier, click) < RAGE_MS))
        return false;
    double pixels = fabs(click->x - earlier->x) + fabs(click->y - earlier->y);
    return isnan(pixels) ? click->label && g_strcmp0(click->label, earlier->label) == 0
                         : pixels < RAGE_PIXELS;
}

/* Returns whether some click has a time and a place, so that a burst would show. */
static bool mark_clicks(const Event *events, size_t count, uint8_t *marks)
{
    bool is_reported = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = events[i].kind == EVENT_ACTION ? events[i].name : NULL;
        if (is_one_of(name, NAMES("$rageclick", "rageclick", "rage_click", "rage click",
                                  "$mp_rage_click")))
            marks[i] |= MARK_RAGE;
        if (is_one_of(name, NAMES("$dead_click", "deadclick", "dead_click", "dead click",
                                  "$mp_dead_click")))
            marks[i] |= MARK_DEAD;
        is_reported |= marks[i] & MARK_RAGE;
    }
    EventKind kind = kind_of_clicks(events, count);
    const Event *last = NULL;
    bool is_placed = false;
    for (size_t i = 0, burst = 0; i < count && !is_reported; i++) {
        const Event *event = &events[i];
        if (event->kind != kind || (kind == EVENT_ACTION &&
                                    !is_one_of(event->name, NAMES("click", "tap", "$autocapture"))))
            continue;
        burst = is_repeat(last, event) ? burst + 1 : 1;
        marks[i] |= burst == RAGE_CLICKS ? MARK_RAGE : 0;
        last = event;
        is_placed |= event->time_us != NO_TIME && (event->label || !isnan(event->x + event->y));
    }
    return is_placed;
}

static const char *page_of(const Event *event, const EventContext *context)
{
    if (context && context->page)
        return context->page;
    if (!is_one_of(event->name, NAMES("open")))
        return NULL;
    return event->label ? event->label : event->value;
}

/* Where a session names no pages, each of its named events stands for one. */
static void mark_returns(const Event *events, const EventContext *contexts, size_t count,
                         uint8_t *marks)
{
    bool has_pages = false;
    for (size_t i = 0; i < count && !has_pages; i++)
        has_pages =
            events[i].kind == EVENT_ACTION && page_of(&events[i], contexts ? &contexts[i] : NULL);
    const char *current = NULL;
    const char *before = NULL;
    bool pressed_back = false; /* the action before this one */
    for (size_t i = 0; i < count; i++) {
        const Event *event = &events[i];
        if (!event_is_logged_action(event))
            continue;
        const char *const *words = NAMES("back", "go back", "go_back", "goback", "browser_back");
        bool is_back = is_one_of(event->name, words) || is_one_of(event->label, words);
        const char *page = page_of(event, contexts ? &contexts[i] : NULL);
        if (!has_pages && !is_back && !event->label && !event->role)
            page = event->name;
        bool moves = page && g_strcmp0(page, current) != 0;
        if (is_back || (moves && !pressed_back && g_strcmp0(page, before) == 0))
            marks[i] |= MARK_BACK;
        if (moves) {
            before = marks[i] & MARK_BACK || pressed_back ? NULL : current;
            current = page;
        }
        pressed_back = is_back;
    }
}

unsigned frustration_mark(const Event *events, const EventContext *contexts, size_t count,
                          uint8_t *marks)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = contexts && contexts[i].dead ? MARK_DEAD : 0;
    unsigned known = mark_clicks(events, count, marks) ? MARK_RAGE : 0;
    for (size_t i = 0; i < count; i++)
        known |= marks[i] | (contexts && contexts[i].judged ? MARK_DEAD : 0U);
    mark_returns(events, contexts, count, marks);
    return known;
}
