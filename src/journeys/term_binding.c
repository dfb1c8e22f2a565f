#include "journeys/term_binding.h"

#include "data/value.h"
#include "util/pattern.h"
#include "util/text.h"

enum { NAMES_OFFERED = 5, MAX_COMPARED_BYTES = 100 };

/* An activity, ready for the Knuth-Morris-Pratt search. */
typedef struct {
    StepKinds kinds;   /* the atoms of its modality; other steps are passed over */
    bool ends_session; /* its last atom, which is not among the items, is END_ATOM */
    uint32_t length;
    struct {
        uint32_t atom;
        uint32_t border; /* the longest proper prefix that is a suffix of the atoms up to here */
    } items[];
} ActivitySearch;

unsigned modality_step_channels(Modality modality)
{
    if (modality == MODALITY_GESTURES)
        return 1U << GESTURE_CHANNEL;
    unsigned channels = 0;
    for (Channel channel = 0; channel < CHANNELS; channel++)
        channels |= modality_includes(modality, channel) ? 1U << channel : 0;
    return channels;
}

static ActivitySearch *activity_search_new(const ActionTest *test, const ActionLog *log)
{
    uint32_t length = g_strv_length(test->atoms);
    ActivitySearch *search = g_malloc0(sizeof *search + (length + 1) * sizeof *search->items);
    search->ends_session = length > 1 && g_str_equal(test->atoms[length - 1], END_ATOM);
    search->length = length -= search->ends_session;
    search->kinds = modality_step_channels(test->modality) << CHANNELS;
    for (uint32_t i = 0, border = 0; i < length; i++) {
        uint32_t atom = search->items[i].atom = string_table_find(log->atoms, test->atoms[i]);
        while (border > 0 && search->items[border].atom != atom)
            border = search->items[border - 1].border;
        border += i > 0 && search->items[border].atom == atom;
        search->items[i].border = border;
    }
    return search;
}

static void find_activity(const ActivitySearch *search, const ActionLog *log,
                          const Variant *variant, GArray *spans)
{
    g_autofree uint32_t *recent =
        g_new(uint32_t, search->length); /* a ring of the last atoms' positions */
    StepSpan latest = {0}; /* the occurrence that ends at the latest atom, if any does */
    for (uint32_t position = 1, atoms = 0, matched = 0; position <= variant->length; position++) {
        const StepType *type = variant_step(log, variant, position);
        if (!(step_kinds(type) & search->kinds))
            continue;
        recent[atoms++ % search->length] = position;
        while (matched > 0 && search->items[matched].atom != type->atom)
            matched = search->items[matched - 1].border;
        matched += search->items[matched].atom == type->atom;
        latest = matched == search->length ? (StepSpan){recent[atoms % search->length], position}
                                           : (StepSpan){0};
        if (!latest.last)
            continue;
        if (!search->ends_session)
            g_array_append_val(spans, latest);
        matched = search->items[matched - 1].border;
    }
    if (search->ends_session && latest.last)
        g_array_append_val(spans, latest);
}

static int compare_ends(const void *a, const void *b)
{
    return ORDER(((const StepSpan *)a)->last, ((const StepSpan *)b)->last);
}

void term_find(const BoundTerm *term, const ActionLog *log, const Variant *variant, GArray *spans)
{
    StepSpan *found = (StepSpan *)(void *)g_array_set_size(spans, variant->length + 1)->data;
    unsigned count = 0;
    for (uint32_t position = 1; position <= variant->length; position++) {
        found[count] = (StepSpan){position, position};
        count += term->accepts[variant->symbols[position - 1]];
    }
    g_array_set_size(spans, count);
    for (size_t i = 0; i < term->activities->len; i++)
        find_activity(term->activities->pdata[i], log, variant, spans);
    if (term->activities->len + (count > 0) > 1)
        g_array_sort(spans, compare_ends);
}

static bool has_name(const Action *action, const char *folded)
{
    return g_str_equal(action->folded_name, folded) || g_str_equal(action->folded_title, folded) ||
           g_strcmp0(action->folded_label, folded) == 0;
}

bool action_log_has_name(const ActionLog *log, const char *name)
{
    g_autofree char *folded = g_utf8_casefold(name, -1);
    for (size_t i = 0; i < log->action_count; i++)
        if (has_name(&log->actions[i], folded))
            return true;
    return false;
}

/* The fewest edits that turn `word` into some part of `text` (Sellers' algorithm), and a fraction
 * for the rest of that text. */
static double distance_to_part(const char *word, const char *text)
{
    size_t length = MIN(strlen(word), MAX_COMPARED_BYTES);
    size_t edits[MAX_COMPARED_BYTES + 1];
    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    size_t fewest = length;
    for (const char *at = text; *at; at++) {
        for (size_t i = 1, diagonal = 0; i <= length; i++) {
            size_t replaced = diagonal + (word[i - 1] != *at);
            diagonal = edits[i];
            edits[i] = MIN(replaced, MIN(edits[i], edits[i - 1]) + 1);
        }
        fewest = MIN(fewest, edits[length]);
    }
    return (double)fewest + 1 - 1 / (1 + fabs((double)strlen(text) - (double)length));
}

typedef struct {
    const char *name;
    double distance;
} NearName;

static int compare_distances(const void *a, const void *b)
{
    return ORDER(((const NearName *)a)->distance, ((const NearName *)b)->distance);
}

static bool fail_unknown(const SequencePattern *pattern, const ActionTest *test,
                         const ActionLog *log, GError **error)
{
    g_autofree char *folded = g_utf8_casefold(test->text, -1);
    g_autoptr(GArray) near = g_array_new(false, false, sizeof(NearName));
    for (const Action *action = log->actions; action < log->actions + log->action_count; action++) {
        NearName name = {action->title, distance_to_part(folded, action->folded_title)};
        g_array_append_val(near, name);
    }
    g_array_sort(near, compare_distances);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < MIN(near->len, NAMES_OFFERED); i++)
        g_ptr_array_add(names, pattern_quote(g_array_index(near, NearName, i).name));
    g_autofree char *list = text_list(names, " and ");
    fail_as(error, ERROR_USAGE, "no action is called \"%s\"", text_excerpt(test->text).text);
    if (pattern->terms->len > 1 || ((const GArray *)pattern->terms->pdata[0])->len > 1)
        pattern_point_at(pattern->text, test->offset, error);
    return names->len > 0 &&
           error_hint(error, "the nearest %s %s", names->len > 1 ? "are" : "is", list);
}

/* Sets the flag of each action that a name or a regular expression accepts. */
static bool choose_actions(const SequencePattern *pattern, const ActionTest *test,
                           const ActionLog *log, bool *chosen, GError **error)
{
    g_autoptr(Pattern) regex =
        test->kind == TEST_REGEX ? pattern_new(test->text, CASE_IGNORED, error) : NULL;
    if (test->kind == TEST_REGEX && !regex)
        return pattern_point_at(pattern->text, test->offset, error);
    g_autofree char *folded = g_utf8_casefold(test->text, -1);
    bool any = false;
    for (size_t i = 0; i < log->action_count; i++) {
        const Action *action = &log->actions[i];
        bool fits = regex ? pattern_matches(regex, action->name) ||
                                (action->label && (pattern_matches(regex, action->label) ||
                                                   pattern_matches(regex, action->title)))
                          : has_name(action, folded);
        chosen[i] |= fits;
        any |= fits;
    }
    return any || regex || fail_unknown(pattern, test, log, error);
}

BoundTerm *term_bind(const SequencePattern *pattern, int term, const ActionLog *log, GError **error)
{
    const GArray *tests = pattern->terms->pdata[term];
    g_autofree bool *chosen = g_new0(bool, log->action_count + 1);
    g_autoptr(GPtrArray) activities = g_ptr_array_new_with_free_func(g_free);
    StepKinds kinds = 0;
    unsigned marks = 0;
    bool any = false;
    for (size_t i = 0; i < tests->len; i++) {
        const ActionTest *test = &g_array_index(tests, ActionTest, i);
        marks |= test->mark;
        any |= test->kind == TEST_ANY;
        if (test->kind == TEST_ACTIVITY) {
            ActivitySearch *search = activity_search_new(test, log);
            kinds |= search->kinds;
            g_ptr_array_add(activities, search);
        } else if (test->kind <= TEST_REGEX && !choose_actions(pattern, test, log, chosen, error)) {
            return NULL;
        }
    }
    BoundTerm *bound = g_new(BoundTerm, 1);
    *bound = (BoundTerm){g_new0(bool, log->type_count + 1), g_steal_pointer(&chosen),
                         g_steal_pointer(&activities), kinds};
    for (size_t i = 0; i < log->type_count; i++) {
        const StepType *type = &log->types[i];
        bound->accepts[i] =
            type->action != NO_ACTION && (any || bound->names[type->action] || type->marks & marks);
        bound->kinds |= bound->accepts[i] ? 1U << type->channel : 0;
    }
    return bound;
}

void bound_term_free(BoundTerm *term)
{
    g_free(term->accepts);
    g_free(term->names);
    g_ptr_array_unref(term->activities);
    g_free(term);
}
