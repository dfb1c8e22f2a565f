#include "analysis/forecast/transition_model.h"

#include "data/value.h"
#include "text/words.h"
#include "util/random.h"
#include "util/string_table.h"
#include "util/text.h"

enum { REACH = 4, OPENING = 3 }; /* steps: that an element is linked over; that start a trace */

#define CONTROLS                                                                                   \
    "a link button input textbox searchbox combobox select option checkbox radio tab menuitem "    \
    "label"

const char *const operation_names[UI_OPERATION_COUNT] = {"click", "select", "type"};

UiOperation operation_of(const Event *action)
{
    return g_str_equal(action->name, "type")     ? OPERATION_TYPE
           : g_str_equal(action->name, "select") ? OPERATION_SELECT
                                                 : OPERATION_CLICK;
}

static CandidateElement candidate_of(const Event *action)
{
    return (CandidateElement){.role = action->role ? action->role : "",
                              .label = action->label ? action->label : ""};
}

bool candidate_is(const CandidateElement *candidate, const Event *action)
{
    CandidateElement other = candidate_of(action);
    return g_str_equal(candidate->role, other.role) && g_str_equal(candidate->label, other.label);
}

typedef struct {
    CandidateElement candidate;
    int uses[UI_OPERATION_COUNT];
    int late_uses; /* after a trace's opening */
} Element;

/* How often one element came each number of steps after another. */
typedef struct {
    int64_t pair;
    int counts[REACH];
} Link;

struct TransitionModel {
    StringTable *keys;
    GArray *elements;     /* of Element, by their keys' numbers */
    GHashTable *by_label; /* of GArray of those numbers */
    GHashTable *links;    /* of Link */
    int traces;
};

static unsigned hash_link(const void *link)
{
    return (unsigned)random_mix((uint64_t)((const Link *)link)->pair);
}

TransitionModel *transition_model_new(void)
{
    TransitionModel *model = g_new(TransitionModel, 1);
    *model = (TransitionModel){
        string_table_new(), g_array_new(false, false, sizeof(Element)),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(hash_link, g_int64_equal, g_free, NULL), 0};
    return model;
}

void transition_model_free(TransitionModel *model)
{
    string_table_free(model->keys);
    g_array_unref(model->elements);
    g_hash_table_unref(model->by_label);
    g_hash_table_unref(model->links);
    g_free(model);
}

static char *key_of(CandidateElement candidate)
{
    return g_strconcat(candidate.role, "\t", candidate.label, NULL);
}

static uint32_t number_of(const TransitionModel *model, CandidateElement candidate)
{
    g_autofree char *key = key_of(candidate);
    return string_table_find(model->keys, key);
}

static uint32_t add_element(TransitionModel *model, CandidateElement candidate)
{
    g_autofree char *key = key_of(candidate);
    uint32_t number = string_table_add(model->keys, key);
    if (number < model->elements->len)
        return number;
    g_array_append_vals(model->elements, &(Element){.candidate = candidate}, 1);
    if (!g_hash_table_contains(model->by_label, candidate.label))
        g_hash_table_insert(model->by_label, (char *)candidate.label,
                            g_array_new(false, false, sizeof(uint32_t)));
    g_array_append_vals(g_hash_table_lookup(model->by_label, candidate.label), &number, 1);
    return number;
}

static Link link_between(uint32_t from, uint32_t to)
{
    return (Link){.pair = (int64_t)((uint64_t)from << 32 | to)};
}

void transition_model_count(TransitionModel *model, const Event *actions, size_t count, int sign)
{
    g_autofree uint32_t *numbers = g_new(uint32_t, count + 1);
    model->traces += sign;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = add_element(model, candidate_of(&actions[i]));
        Element *element = &g_array_index(model->elements, Element, numbers[i]);
        element->uses[operation_of(&actions[i])] += sign;
        element->late_uses += i >= OPENING ? sign : 0;
        for (size_t back = 1; back <= MIN(i, REACH); back++) {
            Link fresh = link_between(numbers[i - back], numbers[i]);
            Link *link = g_hash_table_lookup(model->links, &fresh);
            if (!link)
                g_hash_table_add(model->links, link = g_memdup2(&fresh, sizeof fresh));
            link->counts[back - 1] += sign;
        }
    }
}

static int uses_of(const TransitionModel *model, uint32_t number)
{
    const int *uses = number == NO_STRING ? (const int[UI_OPERATION_COUNT]){0}
                                          : g_array_index(model->elements, Element, number).uses;
    return uses[OPERATION_CLICK] + uses[OPERATION_SELECT] + uses[OPERATION_TYPE];
}

typedef struct {
    const TransitionModel *atlas;
    bool is_baseline;
    uint32_t recent[REACH]; /* the last element first */
    bool *used;             /* in this trace, for each element */
} Outlook;

static Link link_to(const Outlook *outlook, size_t back, uint32_t number)
{
    Link none = link_between(outlook->recent[back], number);
    const Link *link = g_hash_table_lookup(outlook->atlas->links, &none);
    return link ? *link : none;
}

/* A link counts fully at its own distance, and a little at any other. */
static double score_of(const Outlook *outlook, uint32_t number)
{
    const TransitionModel *model = outlook->atlas;
    double uses = uses_of(model, number);
    if (outlook->is_baseline)
        return link_to(outlook, 0, number).counts[0] + uses / (uses + 1);
    double score = (0.3 * g_array_index(model->elements, Element, number).late_uses + 0.01 * uses) /
                   model->traces;
    for (size_t back = 0; back < REACH; back++) {
        Link link = link_to(outlook, back, number);
        for (size_t distance = 0; distance < REACH; distance++)
            score += link.counts[distance] * (distance == back ? 1 : 0.2) * pow(0.4, (double)back) /
                     (uses_of(model, outlook->recent[back]) + 0.5);
    }
    return outlook->used[number] ? score / 4 : score;
}

static void judge(const Outlook *outlook, uint32_t number, CandidateElement *candidate)
{
    const int *uses = g_array_index(outlook->atlas->elements, Element, number).uses;
    double score = uses_of(outlook->atlas, number) > 0 ? score_of(outlook, number) : 0;
    if (score <= candidate->score)
        return;
    candidate->score = score;
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        if (uses[operation] > uses[candidate->operation])
            candidate->operation = operation;
}

/* A page calls an element's role by its tag, so it is known by its label. One that is new counts
 * for more if it is a control, and if it shows what has just been typed. */
static void judge_on_page(const Outlook *outlook, const StringTable *typed,
                          CandidateElement *candidate)
{
    const GArray *namesakes =
        *candidate->label ? g_hash_table_lookup(outlook->atlas->by_label, candidate->label) : NULL;
    for (size_t i = 0; namesakes && i < namesakes->len; i++)
        judge(outlook, g_array_index(namesakes, uint32_t, i), candidate);
    if (outlook->is_baseline)
        return;
    g_autoptr(StringTable) words = query_terms(candidate->label);
    for (size_t i = 0; i < words->count; i++)
        candidate->score += string_table_find(typed, words->items[i]) == NO_STRING
                                ? 0
                                : 0.5 / MAX(words->count, typed->count);
    candidate->score += word_in_list(candidate->role, CONTROLS) ? 0.01 : 0;
}

static int by_score(const void *a, const void *b)
{
    const CandidateElement *left = a;
    const CandidateElement *right = b;
    int order = ORDER(right->score, left->score);
    order = order ? order : ORDER(left->page_position, right->page_position);
    order = order ? order : strcmp(left->label, right->label);
    return order ? order : strcmp(left->role, right->role);
}

static GArray *rank(const TransitionModel *model, const Event *past, size_t count,
                    const GArray *page, bool is_baseline)
{
    g_autofree bool *used = g_new0(bool, model->elements->len + 1);
    Outlook outlook = {model, is_baseline, {NO_STRING, NO_STRING, NO_STRING, NO_STRING}, used};
    for (size_t i = 0; i < count; i++) {
        uint32_t number = number_of(model, candidate_of(&past[i]));
        used[MIN(number, model->elements->len)] = true;
        if (count - i <= REACH)
            outlook.recent[count - i - 1] = number;
    }
    GArray *ranked = g_array_sized_new(false, false, sizeof(CandidateElement), 1);
    g_autoptr(StringTable) typed = query_terms(past[count - 1].value ? past[count - 1].value : "");
    for (uint32_t i = 0; i < (page ? page : model->elements)->len; i++) {
        CandidateElement candidate = page ? g_array_index(page, CandidateElement, i)
                                          : g_array_index(model->elements, Element, i).candidate;
        if (page)
            judge_on_page(&outlook, typed, &candidate);
        else
            judge(&outlook, i, &candidate);
        g_array_append_vals(ranked, &candidate, page || candidate.score > 0);
    }
    g_array_sort(ranked, by_score);
    return ranked;
}

GArray *transition_model_rank(const TransitionModel *model, const Event *past, size_t count,
                              const GArray *page)
{
    return rank(model, past, count, page, false);
}

GArray *transition_model_rank_baseline(const TransitionModel *model, const Event *past,
                                       size_t count, const GArray *page)
{
    return rank(model, past, count, page, true);
}
