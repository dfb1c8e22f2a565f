#include "prediction/elements.h"

#include "base/names.h"
#include "base/random.h"
#include "base/text.h"
#include "base/value.h"
#include "language/words.h"

enum { REACH = 4, OPENING = 3 }; /* steps: that an element is linked over; that start a trace */

#define CONTROLS                                                                                   \
    "a link button input textbox searchbox combobox select option checkbox radio tab menuitem "    \
    "label"

const char *const operation_names[OPERATIONS] = {"click", "select", "type"};

Operation operation_of(const Event *action)
{
    return g_str_equal(action->name, "type")     ? OPERATION_TYPE
           : g_str_equal(action->name, "select") ? OPERATION_SELECT
                                                 : OPERATION_CLICK;
}

static Candidate candidate_of(const Event *action)
{
    return (Candidate){.role = action->role ? action->role : "",
                       .label = action->label ? action->label : ""};
}

bool candidate_is(const Candidate *candidate, const Event *action)
{
    Candidate other = candidate_of(action);
    return g_str_equal(candidate->role, other.role) && g_str_equal(candidate->label, other.label);
}

typedef struct {
    Candidate candidate;
    int uses[OPERATIONS];
    int late_uses; /* after a trace's opening */
} Element;

/* How often one element came each number of steps after another. */
typedef struct {
    int64_t pair;
    int counts[REACH];
} Link;

struct Atlas {
    Names *keys;
    GArray *elements;     /* of Element, by their keys' numbers */
    GHashTable *by_label; /* of GArray of those numbers */
    GHashTable *links;    /* of Link */
    int traces;
};

static unsigned hash_link(const void *link)
{
    return (unsigned)random_mix((uint64_t)((const Link *)link)->pair);
}

Atlas *atlas_new(void)
{
    Atlas *atlas = g_new(Atlas, 1);
    *atlas =
        (Atlas){names_new(), g_array_new(false, false, sizeof(Element)),
                g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
                g_hash_table_new_full(hash_link, g_int64_equal, g_free, NULL), 0};
    return atlas;
}

void atlas_free(Atlas *atlas)
{
    names_free(atlas->keys);
    g_array_unref(atlas->elements);
    g_hash_table_unref(atlas->by_label);
    g_hash_table_unref(atlas->links);
    g_free(atlas);
}

static char *key_of(Candidate candidate)
{
    return g_strconcat(candidate.role, "\t", candidate.label, NULL);
}

static uint32_t number_of(const Atlas *atlas, Candidate candidate)
{
    g_autofree char *key = key_of(candidate);
    return names_find(atlas->keys, key);
}

static uint32_t add_element(Atlas *atlas, Candidate candidate)
{
    g_autofree char *key = key_of(candidate);
    uint32_t number = names_add(atlas->keys, key);
    if (number < atlas->elements->len)
        return number;
    g_array_append_vals(atlas->elements, &(Element){.candidate = candidate}, 1);
    if (!g_hash_table_contains(atlas->by_label, candidate.label))
        g_hash_table_insert(atlas->by_label, (char *)candidate.label,
                            g_array_new(false, false, sizeof(uint32_t)));
    g_array_append_vals(g_hash_table_lookup(atlas->by_label, candidate.label), &number, 1);
    return number;
}

static Link link_between(uint32_t from, uint32_t to)
{
    return (Link){.pair = (int64_t)((uint64_t)from << 32 | to)};
}

void atlas_count(Atlas *atlas, const Event *actions, size_t count, int sign)
{
    g_autofree uint32_t *numbers = g_new(uint32_t, count + 1);
    atlas->traces += sign;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = add_element(atlas, candidate_of(&actions[i]));
        Element *element = &g_array_index(atlas->elements, Element, numbers[i]);
        element->uses[operation_of(&actions[i])] += sign;
        element->late_uses += i >= OPENING ? sign : 0;
        for (size_t back = 1; back <= MIN(i, REACH); back++) {
            Link fresh = link_between(numbers[i - back], numbers[i]);
            Link *link = g_hash_table_lookup(atlas->links, &fresh);
            if (!link)
                g_hash_table_add(atlas->links, link = g_memdup2(&fresh, sizeof fresh));
            link->counts[back - 1] += sign;
        }
    }
}

static int uses_of(const Atlas *atlas, uint32_t number)
{
    const int *uses = number == NO_NAME ? (const int[OPERATIONS]){0}
                                        : g_array_index(atlas->elements, Element, number).uses;
    return uses[OPERATION_CLICK] + uses[OPERATION_SELECT] + uses[OPERATION_TYPE];
}

typedef struct {
    const Atlas *atlas;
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
    const Atlas *atlas = outlook->atlas;
    double uses = uses_of(atlas, number);
    if (outlook->is_baseline)
        return link_to(outlook, 0, number).counts[0] + uses / (uses + 1);
    double score = (0.3 * g_array_index(atlas->elements, Element, number).late_uses + 0.01 * uses) /
                   atlas->traces;
    for (size_t back = 0; back < REACH; back++) {
        Link link = link_to(outlook, back, number);
        for (size_t distance = 0; distance < REACH; distance++)
            score += link.counts[distance] * (distance == back ? 1 : 0.2) * pow(0.4, (double)back) /
                     (uses_of(atlas, outlook->recent[back]) + 0.5);
    }
    return outlook->used[number] ? score / 4 : score;
}

static void judge(const Outlook *outlook, uint32_t number, Candidate *candidate)
{
    const int *uses = g_array_index(outlook->atlas->elements, Element, number).uses;
    double score = uses_of(outlook->atlas, number) > 0 ? score_of(outlook, number) : 0;
    if (score <= candidate->score)
        return;
    candidate->score = score;
    for (Operation operation = 0; operation < OPERATIONS; operation++)
        if (uses[operation] > uses[candidate->operation])
            candidate->operation = operation;
}

/* A page calls an element's role by its tag, so it is known by its label. One that is new counts
 * for more if it is a control, and if it shows what has just been typed. */
static void judge_on_page(const Outlook *outlook, const Names *typed, Candidate *candidate)
{
    const GArray *namesakes =
        *candidate->label ? g_hash_table_lookup(outlook->atlas->by_label, candidate->label) : NULL;
    for (size_t i = 0; namesakes && i < namesakes->len; i++)
        judge(outlook, g_array_index(namesakes, uint32_t, i), candidate);
    if (outlook->is_baseline)
        return;
    g_autoptr(Names) words = words_to_find(candidate->label);
    for (size_t i = 0; i < words->count; i++)
        candidate->score += names_find(typed, words->items[i]) == NO_NAME
                                ? 0
                                : 0.5 / MAX(words->count, typed->count);
    candidate->score += text_among(candidate->role, CONTROLS) ? 0.01 : 0;
}

static int by_score(const void *a, const void *b)
{
    const Candidate *left = a;
    const Candidate *right = b;
    int order = ORDER(right->score, left->score);
    order = order ? order : ORDER(left->place, right->place);
    order = order ? order : strcmp(left->label, right->label);
    return order ? order : strcmp(left->role, right->role);
}

static GArray *rank(const Atlas *atlas, const Event *past, size_t count, const GArray *page,
                    bool is_baseline)
{
    g_autofree bool *used = g_new0(bool, atlas->elements->len + 1);
    Outlook outlook = {atlas, is_baseline, {NO_NAME, NO_NAME, NO_NAME, NO_NAME}, used};
    for (size_t i = 0; i < count; i++) {
        uint32_t number = number_of(atlas, candidate_of(&past[i]));
        used[MIN(number, atlas->elements->len)] = true;
        if (count - i <= REACH)
            outlook.recent[count - i - 1] = number;
    }
    GArray *ranked = g_array_sized_new(false, false, sizeof(Candidate), 1);
    g_autoptr(Names) typed = words_to_find(past[count - 1].value ? past[count - 1].value : "");
    for (uint32_t i = 0; i < (page ? page : atlas->elements)->len; i++) {
        Candidate candidate = page ? g_array_index(page, Candidate, i)
                                   : g_array_index(atlas->elements, Element, i).candidate;
        if (page)
            judge_on_page(&outlook, typed, &candidate);
        else
            judge(&outlook, i, &candidate);
        g_array_append_vals(ranked, &candidate, page || candidate.score > 0);
    }
    g_array_sort(ranked, by_score);
    return ranked;
}

GArray *atlas_rank(const Atlas *atlas, const Event *past, size_t count, const GArray *page)
{
    return rank(atlas, past, count, page, false);
}

GArray *atlas_successors(const Atlas *atlas, const Event *past, size_t count, const GArray *page)
{
    return rank(atlas, past, count, page, true);
}
