#include "analysis/forecast/transition_model.h"

#include "data/value.h"
#include "text/words.h"
#include "util/random.h"
#include "util/string_table.h"
#include "util/text.h"

#include <math.h>

enum {
    MAX_LAG = 4,       /* transitions are counted between elements up to this many steps apart */
    OPENING_STEPS = 3, /* uses this early in a trace say little about later steps */
};

/* The weights of score_of(). */
#define LATE_USE_WEIGHT 0.3
#define ANY_USE_WEIGHT 0.01
#define OTHER_LAG_WEIGHT 0.2
#define RECENCY_DECAY 0.4

#define CONTROLS                                                                                   \
    "a link button input textbox searchbox combobox select option checkbox radio tab menuitem "    \
    "label"

const char *const operation_names[UI_OPERATION_COUNT] = {"click", "select", "type"};

UiOperation operation_of(const Event *action)
{
    if (g_str_equal(action->name, "type"))
        return OPERATION_TYPE;
    return g_str_equal(action->name, "select") ? OPERATION_SELECT : OPERATION_CLICK;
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
    int late_uses; /* after the first OPENING_STEPS of a trace */
} Element;

/* `counts[k]` is how often one element came k + 1 steps after another. */
typedef struct {
    int64_t pair; /* the earlier element's number in the high half, the later one's in the low */
    int counts[MAX_LAG];
} Transition;

struct TransitionModel {
    StringTable *keys;       /* numbers the elements by role and label */
    GArray *elements;        /* of Element, by number */
    GHashTable *by_label;    /* label -> GArray of element numbers */
    GHashTable *transitions; /* the set of Transition, looked up by pair */
    int traces;
};

static unsigned hash_transition(const void *transition)
{
    return (unsigned)random_mix((uint64_t)((const Transition *)transition)->pair);
}

TransitionModel *transition_model_new(void)
{
    TransitionModel *model = g_new(TransitionModel, 1);
    *model = (TransitionModel){
        string_table_new(), g_array_new(false, false, sizeof(Element)),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(hash_transition, g_int64_equal, g_free, NULL), 0};
    return model;
}

void transition_model_free(TransitionModel *model)
{
    string_table_free(model->keys);
    g_array_unref(model->elements);
    g_hash_table_unref(model->by_label);
    g_hash_table_unref(model->transitions);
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

static Transition transition_between(uint32_t from, uint32_t to)
{
    return (Transition){.pair = (int64_t)((uint64_t)from << 32 | to)};
}

void transition_model_count(TransitionModel *model, const Event *actions, size_t count, int sign)
{
    g_autofree uint32_t *numbers = g_new(uint32_t, count + 1);
    model->traces += sign;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = add_element(model, candidate_of(&actions[i]));
        Element *element = &g_array_index(model->elements, Element, numbers[i]);
        element->uses[operation_of(&actions[i])] += sign;
        element->late_uses += i >= OPENING_STEPS ? sign : 0;
        for (size_t back = 1; back <= MIN(i, MAX_LAG); back++) {
            Transition fresh = transition_between(numbers[i - back], numbers[i]);
            Transition *transition = g_hash_table_lookup(model->transitions, &fresh);
            if (!transition)
                g_hash_table_add(model->transitions, transition = g_memdup2(&fresh, sizeof fresh));
            transition->counts[back - 1] += sign;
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
    const TransitionModel *model;
    bool is_baseline;
    uint32_t recent[MAX_LAG]; /* element numbers, the last action first */
    bool *used;               /* for each element: it occurs in the history */
} RankingContext;

static Transition transition_to(const RankingContext *context, size_t back, uint32_t number)
{
    Transition none = transition_between(context->recent[back], number);
    const Transition *transition = g_hash_table_lookup(context->model->transitions, &none);
    return transition ? *transition : none;
}

/* A popularity prior, plus the smoothed transition frequencies from each of the last MAX_LAG
 * elements, with older ones decayed. A transition counts fully at its own lag and a little at any
 * other. An element that the history has used already is less likely. */
static double score_of(const RankingContext *context, uint32_t number)
{
    const TransitionModel *model = context->model;
    double uses = uses_of(model, number);
    if (context->is_baseline)
        return transition_to(context, 0, number).counts[0] + uses / (uses + 1);
    double score = (LATE_USE_WEIGHT * g_array_index(model->elements, Element, number).late_uses +
                    ANY_USE_WEIGHT * uses) /
                   model->traces;
    for (size_t back = 0; back < MAX_LAG; back++) {
        Transition transition = transition_to(context, back, number);
        for (size_t distance = 0; distance < MAX_LAG; distance++)
            score += transition.counts[distance] * (distance == back ? 1 : OTHER_LAG_WEIGHT) *
                     pow(RECENCY_DECAY, (double)back) /
                     (uses_of(model, context->recent[back]) + 0.5);
    }
    return context->used[number] ? score / 4 : score;
}

/* Raises the candidate's score to that of a known element, and then takes that element's usual
 * operation. */
static void score_known(const RankingContext *context, uint32_t number, CandidateElement *candidate)
{
    const int *uses = g_array_index(context->model->elements, Element, number).uses;
    double score = uses_of(context->model, number) > 0 ? score_of(context, number) : 0;
    if (score <= candidate->score)
        return;
    candidate->score = score;
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        if (uses[operation] > uses[candidate->operation])
            candidate->operation = operation;
}

/* A page gives HTML tags and not roles, so its elements are matched with known ones by label. An
 * element gets a bonus for being a control, and for sharing words with what was just typed. */
static void score_on_page(const RankingContext *context, const StringTable *typed,
                          CandidateElement *candidate)
{
    const GArray *same_label =
        *candidate->label ? g_hash_table_lookup(context->model->by_label, candidate->label) : NULL;
    for (size_t i = 0; same_label && i < same_label->len; i++)
        score_known(context, g_array_index(same_label, uint32_t, i), candidate);
    if (context->is_baseline)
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

static GArray *rank(const TransitionModel *model, const Event *history, size_t count,
                    const GArray *page, bool is_baseline)
{
    g_autofree bool *used = g_new0(bool, model->elements->len + 1);
    RankingContext context = {
        model, is_baseline, {NO_STRING, NO_STRING, NO_STRING, NO_STRING}, used};
    for (size_t i = 0; i < count; i++) {
        uint32_t number = number_of(model, candidate_of(&history[i]));
        used[MIN(number, model->elements->len)] = true;
        if (count - i <= MAX_LAG)
            context.recent[count - i - 1] = number;
    }
    GArray *ranked = g_array_sized_new(false, false, sizeof(CandidateElement), 1);
    g_autoptr(StringTable) typed =
        query_terms(history[count - 1].value ? history[count - 1].value : "");
    for (uint32_t i = 0; i < (page ? page : model->elements)->len; i++) {
        CandidateElement candidate = page ? g_array_index(page, CandidateElement, i)
                                          : g_array_index(model->elements, Element, i).candidate;
        if (page)
            score_on_page(&context, typed, &candidate);
        else
            score_known(&context, i, &candidate);
        g_array_append_vals(ranked, &candidate, page || candidate.score > 0);
    }
    g_array_sort(ranked, by_score);
    return ranked;
}

GArray *transition_model_rank(const TransitionModel *model, const Event *history, size_t count,
                              const GArray *page)
{
    return rank(model, history, count, page, false);
}

GArray *transition_model_rank_baseline(const TransitionModel *model, const Event *history,
                                       size_t count, const GArray *page)
{
    return rank(model, history, count, page, true);
}
