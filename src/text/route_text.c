#include "text/route_text.h"

#include "text/words.h"
#include "util/text.h"

enum {
    MAX_WORDS_OF_LABEL = 14, /* and of a value */
    MAX_STEPS = 36,
    KEPT_FIRST_STEPS = 12, /* of a longer route; the others are its last, which show the goal */
};

static void append_first_words(GString *step, const char *text)
{
    g_autofree char *line = text_on_one_line(text);
    size_t length = 0;
    for (size_t words = 0; line[length] && words < MAX_WORDS_OF_LABEL; words++)
        length += 1 + strcspn(line + length + 1, " ");
    line[length] = '\0';
    if (*line)
        text_append_item(step, " ", line);
}

/* An action on a UI element is known by its label, and a named event by its name's words. */
static char *step_text(const Event *action)
{
    GString *step = g_string_new(NULL);
    if (!event_has_element(action) && action->name) {
        g_autofree char *name = words_space_names(action->name);
        append_first_words(step, g_strdelimit(name, "_$", ' '));
    }
    append_first_words(step, action->label);
    append_first_words(step, action->value);
    return g_string_free(step, false);
}

GPtrArray *route_step_texts(const Route *route)
{
    GPtrArray *steps = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < route->count; i++) {
        if (action_is_partial_input(route->steps, route->count, i))
            continue;
        g_autofree char *step = step_text(&route->steps[i]);
        if (*step && !(steps->len > 0 && g_str_equal(step, steps->pdata[steps->len - 1])))
            g_ptr_array_add(steps, g_steal_pointer(&step));
    }
    if (steps->len > MAX_STEPS)
        g_ptr_array_remove_range(steps, KEPT_FIRST_STEPS, steps->len - MAX_STEPS);
    return steps;
}

char *route_text_of_steps(const char *site, const GPtrArray *steps)
{
    GString *text = g_string_new(site);
    for (size_t i = 0; i < steps->len; i++)
        text_append_item(text, i == 0 ? ": " : "; ", steps->pdata[i]);
    return g_string_free(text, false);
}

char *route_text(const char *site, const Route *route)
{
    g_autoptr(GPtrArray) steps = route_step_texts(route);
    return route_text_of_steps(site, steps);
}
