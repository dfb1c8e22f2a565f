#include "text/routes.h"

#include "text/event_phrases.h"
#include "text/words.h"

enum { MAX_STEP_PAIRS = 4000000 };

const char *synonym_kind_name(SynonymKind kind)
{
    static const char *const names[] = {"same", "strategy", "usability", "pattern"};
    return names[kind];
}

const char *step_target(const Event *step)
{
    if (step->label)
        return step->label;
    return step->value && event_name_is_page_view(step->name) ? step->value : NULL;
}

static bool same_step(const Event *a, const Event *b)
{
    return g_str_equal(a->name, b->name) && g_strcmp0(step_target(a), step_target(b)) == 0;
}

SynonymKind routes_kind(const Route *a, const Route *b)
{
    bool same_interface = g_strcmp0(a->interface, b->interface) == 0;
    bool alike = a->count == b->count;
    for (size_t i = 0; alike && i < a->count; i++)
        alike = same_interface ? same_step(&a->steps[i], &b->steps[i])
                               : g_str_equal(a->steps[i].name, b->steps[i].name);
    if (same_interface)
        return alike ? SYNONYM_NONE : SYNONYM_STRATEGY;
    return alike ? SYNONYM_PATTERN : SYNONYM_USABILITY;
}

bool route_has_label(const Route *route)
{
    for (size_t i = 0; i < route->count; i++)
        if (route->steps[i].label)
            return true;
    return false;
}

char *route_key(const Route *route)
{
    GString *key = g_string_new(route->interface);
    for (size_t i = 0; i < route->count; i++) {
        const char *target = step_target(&route->steps[i]);
        g_string_append(g_string_append_c(key, '\x1e'), route->steps[i].name);
        g_string_append(g_string_append_c(key, '\x1f'), target ? target : "");
    }
    return g_string_free(key, false);
}

/* For each step, the words of its label and value, without stop words. */
static GPtrArray *step_words(const Route *route)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < route->count; i++) {
        g_autofree char *text = g_strconcat(route->steps[i].label ? route->steps[i].label : "", " ",
                                            route->steps[i].value, NULL);
        GPtrArray *words = words_split(text);
        for (unsigned k = words->len; k-- > 0;)
            if (is_stop_word(words->pdata[k]))
                g_ptr_array_remove_index_fast(words, k);
        g_ptr_array_add(all, words);
    }
    return all;
}

typedef struct {
    StepMatch match;
    uint32_t score; /* one good match outweighs two poor ones */
} StepScore;

static StepScore score_steps(const Event *a, const Event *b, const GPtrArray *a_words,
                             GPtrArray *b_words)
{
    if (same_step(a, b) && g_strcmp0(a->value, b->value) == 0 &&
        (a->label || g_strcmp0(a->role, b->role) == 0))
        return (StepScore){STEP_MATCH_SAME, 32};
    uint32_t shared = 0;
    for (size_t i = 0; i < a_words->len; i++)
        shared +=
            g_ptr_array_find_with_equal_func(b_words, a_words->pdata[i], g_str_equal, NULL) ? 1 : 0;
    bool same_operation = g_str_equal(a->name, b->name);
    if (shared > 0)
        return (StepScore){STEP_MATCH_WORDS, (3 + 12 * shared / MAX(a_words->len, b_words->len)) *
                                                 (same_operation ? 2 : 1)};
    return same_operation ? (StepScore){STEP_MATCH_OPERATION, 2} : (StepScore){STEP_MATCH_NONE, 0};
}

GArray *routes_align(const Route *a, const Route *b, GError **error)
{
    if (a->count * b->count > MAX_STEP_PAIRS) {
        fail(error,
             "routes of %zu and %zu steps are too long to align\n  name parts of them, as in "
             "SESSION:1-500",
             a->count, b->count);
        return NULL;
    }
    g_autoptr(GPtrArray) a_words = step_words(a);
    g_autoptr(GPtrArray) b_words = step_words(b);
    size_t width = b->count + 1;
    /* Needleman-Wunsch with no gap penalty. best[i][j] is the score of the best alignment of the
     * steps from i and from j onwards, so the traceback runs forwards. */
    g_autofree uint32_t *best = g_new0(uint32_t, (a->count + 1) * width);
    for (size_t i = a->count; i-- > 0;) {
        for (size_t j = b->count; j-- > 0;) {
            uint32_t paired =
                score_steps(&a->steps[i], &b->steps[j], a_words->pdata[i], b_words->pdata[j])
                    .score +
                best[(i + 1) * width + j + 1];
            uint32_t apart = MAX(best[(i + 1) * width + j], best[i * width + j + 1]);
            best[i * width + j] = MAX(paired, apart);
        }
    }
    GArray *aligned = g_array_new(false, false, sizeof(AlignedStep));
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        StepScore pairing =
            i < a->count && j < b->count
                ? score_steps(&a->steps[i], &b->steps[j], a_words->pdata[i], b_words->pdata[j])
                : (StepScore){STEP_MATCH_NONE, 0};
        AlignedStep step = {0};
        if (pairing.match != STEP_MATCH_NONE &&
            best[i * width + j] == pairing.score + best[(i + 1) * width + j + 1])
            step = (AlignedStep){&a->steps[i++], &b->steps[j++], pairing.match};
        else if (i < a->count && best[i * width + j] == best[(i + 1) * width + j])
            step.a = &a->steps[i++];
        else
            step.b = &b->steps[j++];
        g_array_append_val(aligned, step);
    }
    return aligned;
}
