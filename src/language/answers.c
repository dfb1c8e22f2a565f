/* Reads what a model has written after the prompts of account.c. */
#include "language/account.h"

#include "base/text.h"
#include "language/grounding.h"
#include "language/words.h"

/* Without a bullet, a number or a heading before it, or quotes around it. */
static char *bare_line(const char *line)
{
    g_autofree char *safe = text_printable(line, false);
    g_autoptr(GRegex) wrapping = g_regex_new(
        "^[\\s*]*(?:[-•]\\s+|\\d+[.)]\\s+)?\\**(?:(?:The user's task|Sub-goals):[\\s*]*)?"
        "(?|\"([^\"]*)\"|(.*?))[\\s*]*$",
        G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace(wrapping, safe, -1, 0, "\\1", 0, NULL);
}

/* As opposed to a chat model's courtesies. */
static bool is_substance(const char *line)
{
    return !g_regex_match_simple("^$|:$|^(Sure|Certainly|Of course|Here is|Here's|Here are)\\b",
                                 line, 0, 0);
}

/* A reasoning model thinks aloud first. */
static char **lines_of(const char *written)
{
    const char *thought = g_strrstr(written, "</think>");
    g_autoptr(GString) text = g_string_new(thought ? thought + strlen("</think>")
                                           : strstr(written, "<think>") ? ""
                                                                        : written);
    g_string_replace(text, "; - ", "\n", 0); /* as T5 lists things */
    return g_strsplit_set(text->str, "\r\n", -1);
}

char *intention_read(const char *written)
{
    g_auto(GStrv) lines = lines_of(written);
    for (char **line = lines; *line; line++) {
        g_autofree char *bare = bare_line(*line);
        if (is_substance(bare))
            return g_steal_pointer(&bare);
    }
    return g_strdup("");
}

static size_t words_shared(const char *a, const char *b)
{
    g_autoptr(Names) wanted = words_to_find(a);
    g_autoptr(Names) present = words_to_find(b);
    size_t shared = 0;
    for (size_t i = 0; i < wanted->count; i++)
        shared += names_find(present, wanted->items[i]) != NO_NAME;
    return shared;
}

bool subgoals_read(const Account *account, Portion part, const char *list, GArray *subgoals)
{
    const AccountLine *actions = &g_array_index(account->lines, AccountLine, part.first);
    size_t count = part.end - part.first;
    g_auto(GStrv) lines = lines_of(list);
    g_autoptr(Names) goals = names_new();
    g_autofree char *trace = account_grounds(account);
    g_autoptr(Grounds) grounds = grounds_new(trace);
    for (char **line = lines; *line && goals->count < count; line++) {
        g_autofree char *bare = bare_line(*line);
        if (is_substance(bare) && grounds_lack(grounds, bare, false) == 0)
            names_add(goals, bare);
    }
    if (goals->count == 0)
        return false;
    /* The most words shared, plus one, when action a belongs to goal g; 0 where that cannot be. */
    size_t row = goals->count + 1;
    g_autofree size_t *best = g_new0(size_t, (count + 1) * row);
    best[0] = 1;
    for (size_t a = 1; a <= count; a++)
        for (size_t g = 1; g <= MIN(a, goals->count); g++)
            best[a * row + g] = MAX(best[(a - 1) * row + g], best[(a - 1) * row + g - 1]) +
                                words_shared(goals->items[g - 1], actions[a - 1].text);
    g_autofree size_t *starts = g_new0(size_t, row);
    starts[goals->count] = count;
    for (size_t a = count, g = goals->count; g > 0; a--)
        if (best[(a - 1) * row + g - 1] > best[(a - 1) * row + g])
            starts[--g] = a - 1;
    for (size_t g = 0; g < goals->count; g++) {
        size_t last = actions[starts[g + 1] - 1].event;
        Subgoal *before =
            subgoals->len ? &g_array_index(subgoals, Subgoal, subgoals->len - 1) : NULL;
        if (before && before->last == last) { /* the lines of one long action */
            g_autofree char *earlier = before->text;
            before->text = g_strconcat(earlier, "; ", goals->items[g], NULL);
        } else {
            subgoals_add(subgoals, before ? before->last + 1 : actions[starts[g]].event, last,
                         g_strdup(goals->items[g]));
        }
    }
    return true;
}
