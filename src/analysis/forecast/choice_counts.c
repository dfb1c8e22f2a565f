#include "analysis/forecast/choice_counts.h"

#include "ml/probabilities.h"
#include "util/random.h"

enum {
    MAX_LAG = 4,       /* transitions are counted between elements up to this many steps apart */
    OPENING_STEPS = 3, /* uses this early in a trace say little about later steps */
    MAX_SHOWN = 64,    /* of a larger page, only an even sample is counted as shown */
    PAIRED_WORDS = 3,  /* of each of two labels */
    FIRST_SLOTS = 1024,
};

/* The weights of choice_counts_transitions(). */
#define LATE_USE_WEIGHT 0.3F
#define ANY_USE_WEIGHT 0.01F
#define OTHER_LAG_WEIGHT 0.2F
#define RECENCY_DECAY 0.4F

/* What rate_of() adds to its counts. */
#define PRIOR_TAKEN 0.05F
#define PRIOR_CHANCES 1.5F
/* How many steps a broader context's operations count for. Under 1, so that one step outweighs it.
 */
#define BACKOFF_WEIGHT 0.9F

/* What is known of the situation. Those without ANYWHERE hold within one interface. */
typedef enum {
    ANYWHERE,
    ANYWHERE_AFTER_KIND, /* the last step's role and action */
    ANYWHERE_AFTER_SHAPE,
    ON_INTERFACE,
    ON_PAGE,
    ON_PAGE_AFTER_ONE,
    AFTER_KIND,
    AFTER_TWO_KINDS,
    AFTER_SHAPE,
    AFTER_ONE, /* the last step's element and action */
    AFTER_TWO,
    AFTER_THREE,
    AFTER_SECOND_LAST,
    CONTEXTS,
} Context;

/* What is known of the candidate. */
typedef enum {
    ELEMENT,
    ELEMENT_AND_USE, /* and how lately the session used it */
    ELEMENT_AND_AGE, /* and whether it is new on the page */
    LABEL,
    SHAPE,
    FORM,
    ROLE,
    ROLE_AND_USE,
    ROLE_AND_OFFSET,
    ROLE_AND_RANK,
    TRAITS,
} Trait;

static const struct {
    Context context;
    Trait trait;
} pairs[] = {
    {ON_INTERFACE, ELEMENT},
    {ON_INTERFACE, ELEMENT_AND_USE},
    {ON_INTERFACE, ELEMENT_AND_AGE},
    {ON_INTERFACE, SHAPE},
    {ON_INTERFACE, FORM},
    {ON_INTERFACE, ROLE_AND_RANK},
    {ON_PAGE, ELEMENT},
    {ON_PAGE_AFTER_ONE, ELEMENT},
    {AFTER_ONE, ELEMENT},
    {AFTER_ONE, ELEMENT_AND_USE},
    {AFTER_ONE, FORM},
    {AFTER_ONE, ROLE_AND_RANK},
    {AFTER_TWO, ELEMENT},
    {AFTER_THREE, ELEMENT},
    {AFTER_SECOND_LAST, ELEMENT},
    {AFTER_SHAPE, SHAPE},
    {AFTER_KIND, ELEMENT_AND_USE},
    {AFTER_KIND, ROLE},
    {AFTER_KIND, ROLE_AND_OFFSET},
    {AFTER_TWO_KINDS, SHAPE},
    {AFTER_TWO_KINDS, ROLE_AND_USE},
    {ANYWHERE, LABEL},
    {ANYWHERE_AFTER_KIND, ROLE_AND_USE},
    {ANYWHERE_AFTER_KIND, ROLE_AND_OFFSET},
    {ANYWHERE_AFTER_KIND, FORM},
    {ANYWHERE_AFTER_SHAPE, SHAPE},
};
G_STATIC_ASSERT(G_N_ELEMENTS(pairs) == COUNTED_PAIRS);

/* The first part of a key. */
enum {
    KEY_STEPS,
    KEY_TRACES,
    KEY_USES,
    KEY_SUCCESSION,
    KEY_LABEL_USES,
    KEY_LATE_USES,
    KEY_TRANSITION,
    KEY_WORD,
    KEY_WORD_PAIR,
    KEY_OPERATION,
};

/* A key is a 64-bit hash of what is counted, and is taken to be unique. */
typedef struct {
    uint64_t key; /* 0 in a free slot */
    int taken, shown;
} Tally;

struct ChoiceCounts {
    Situation *situation; /* of the step being counted */
    Tally *tallies;       /* open addressing, with linear probing */
    size_t size, used;    /* `size` is a power of two */
};

ChoiceCounts *choice_counts_new(const ElementLog *log)
{
    ChoiceCounts *counts = g_new(ChoiceCounts, 1);
    *counts = (ChoiceCounts){situation_new(log), g_new0(Tally, FIRST_SLOTS), FIRST_SLOTS, 0};
    return counts;
}

void choice_counts_free(ChoiceCounts *counts)
{
    situation_free(counts->situation);
    g_free(counts->tallies);
    g_free(counts);
}

void choice_counts_reset(ChoiceCounts *counts)
{
    memset(counts->tallies, 0, counts->size * sizeof(Tally));
    counts->used = 0;
}

static uint64_t key2(uint64_t a, uint64_t b)
{
    return random_mix((a + 1) * 0x9e3779b97f4a7c15U + b);
}

static uint64_t key3(uint64_t a, uint64_t b, uint64_t c)
{
    return key2(key2(a, b), c);
}

/* The key's tally, or the free slot where it would go, whose counts are 0. */
static Tally *tally_of(const ChoiceCounts *counts, uint64_t key)
{
    for (size_t at = key;; at++) {
        Tally *tally = &counts->tallies[at & (counts->size - 1)];
        if (tally->key == key || !tally->key)
            return tally;
    }
}

static int taken(const ChoiceCounts *counts, uint64_t key)
{
    return tally_of(counts, key)->taken;
}

static void add(ChoiceCounts *counts, Tally change)
{
    if (3 * counts->used >= 2 * counts->size) {
        g_autofree Tally *old = counts->tallies;
        counts->tallies = g_new0(Tally, counts->size *= 2);
        for (size_t i = 0; i < counts->size / 2; i++)
            if (old[i].key)
                *tally_of(counts, old[i].key) = old[i];
    }
    Tally *tally = tally_of(counts, change.key);
    counts->used += !tally->key;
    *tally = (Tally){change.key, tally->taken + change.taken, tally->shown + change.shown};
}

static uint64_t kind_of(const Situation *situation, size_t back)
{
    const ElementStep *step = situation_step(situation, back);
    return back > situation->count
               ? 0
               : key2(log_element(situation->log, step->element)->role, step->name);
}

/* The key under which the steps in each of a situation's contexts are counted. */
typedef struct {
    uint64_t of[CONTEXTS];
} ContextKeys;

static ContextKeys context_keys(const Situation *situation)
{
    const ElementStep *last = situation_step(situation, 1);
    uint32_t second_last = situation_step(situation, 2)->element;
    uint64_t interface = situation->interface;
    uint64_t kind = kind_of(situation, 1);
    uint64_t shape =
        situation->count ? key2(kind, log_label(situation->log, last->element)->shape) : 0;
    uint64_t contexts[CONTEXTS];
    contexts[ANYWHERE] = 0;
    contexts[ANYWHERE_AFTER_KIND] = kind;
    contexts[ANYWHERE_AFTER_SHAPE] = shape;
    contexts[ON_INTERFACE] = interface;
    contexts[ON_PAGE] = key2(interface, situation->page);
    contexts[AFTER_KIND] = key2(interface, kind);
    contexts[AFTER_TWO_KINDS] = key3(interface, kind, kind_of(situation, 2));
    contexts[AFTER_SHAPE] = key2(interface, shape);
    contexts[AFTER_ONE] = key3(interface, last->element, last->name);
    contexts[AFTER_TWO] = key2(contexts[AFTER_ONE], second_last);
    contexts[AFTER_THREE] = key2(contexts[AFTER_TWO], situation_step(situation, 3)->element);
    contexts[AFTER_SECOND_LAST] = key2(interface, second_last);
    contexts[ON_PAGE_AFTER_ONE] = key2(contexts[AFTER_ONE], situation->page);
    ContextKeys keys;
    for (Context context = 0; context < CONTEXTS; context++)
        keys.of[context] = key3(KEY_STEPS, context, contexts[context]);
    return keys;
}

/* 0 for an unused candidate, 1 or 2 if it was used that many steps ago, and 3 if earlier. */
static uint32_t use_of(const Candidate *candidate)
{
    return MIN(candidate->recency, 3);
}

static void traits_of(const Situation *situation, const Candidate *candidate,
                      uint64_t traits[TRAITS])
{
    const UiElement *element = log_element(situation->log, candidate->element);
    const Phrase *label = log_phrase(situation->log, element->label);
    uint64_t role_and_age = key2(element->role, candidate->age == 0);
    int offset = candidate->offset == NO_OFFSET ? NO_OFFSET : CLAMP(candidate->offset, -2, 3);
    traits[ELEMENT] = candidate->element;
    traits[ELEMENT_AND_USE] = key2(candidate->element, use_of(candidate));
    traits[ELEMENT_AND_AGE] = key2(candidate->element, candidate->age == 0);
    traits[LABEL] = element->label;
    traits[SHAPE] = key2(element->role, label->shape);
    traits[FORM] = key2(element->role, label->form);
    traits[ROLE] = element->role;
    traits[ROLE_AND_USE] = key2(element->role, use_of(candidate));
    traits[ROLE_AND_OFFSET] = key2(role_and_age, (uint64_t)offset);
    traits[ROLE_AND_RANK] = key3(role_and_age, candidate->uses > 0, MIN(candidate->peer_rank, 3));
}

/* Fills in the candidate's key for each pair, and starts to fetch their tallies from memory. */
static void pair_keys(const ChoiceCounts *counts, const Situation *situation,
                      const ContextKeys *contexts, const Candidate *candidate,
                      uint64_t keys[COUNTED_PAIRS])
{
    uint64_t traits[TRAITS];
    traits_of(situation, candidate, traits);
    for (size_t i = 0; i < COUNTED_PAIRS; i++) {
        keys[i] = key2(contexts->of[pairs[i].context] + i, traits[pairs[i].trait]);
        __builtin_prefetch(&counts->tallies[keys[i] & (counts->size - 1)]);
    }
}

/* Fills in a key for each pair of a word of the last step's label and one of `label`, and returns
 * how many there are. */
static size_t word_pair_keys(const Situation *situation, const Phrase *label,
                             uint64_t keys[PAIRED_WORDS * PAIRED_WORDS])
{
    if (situation->count == 0)
        return 0;
    const Phrase *last = log_label(situation->log, situation_step(situation, 1)->element);
    size_t count = 0;
    for (size_t i = 0; i < MIN(last->word_count, PAIRED_WORDS); i++)
        for (size_t k = 0; k < MIN(label->word_count, PAIRED_WORDS); k++)
            keys[count++] = key3(KEY_WORD_PAIR, last->words[i], label->words[k]);
    return count;
}

/* Adds `change`, whose key is ignored, to each of the candidate's tallies. */
static void count_candidate(ChoiceCounts *counts, const ContextKeys *contexts,
                            const Candidate *candidate, Tally change)
{
    const Phrase *label = log_label(counts->situation->log, candidate->element);
    uint64_t keys[COUNTED_PAIRS + MAX_LABEL_WORDS + PAIRED_WORDS * PAIRED_WORDS];
    pair_keys(counts, counts->situation, contexts, candidate, keys);
    size_t count = COUNTED_PAIRS;
    for (size_t i = 0; i < label->word_count; i++)
        keys[count++] = key2(KEY_WORD, label->words[i]);
    count += word_pair_keys(counts->situation, label, keys + count);
    for (size_t i = 0; i < count; i++)
        add(counts, (Tally){keys[i], change.taken, change.shown});
}

/* A page may give HTML tags where the actions have roles, so transitions go by label. */
static uint64_t label_key(const Situation *situation, uint32_t element)
{
    const UiElement *described = log_element(situation->log, element);
    bool has_label = *log_phrase(situation->log, described->label)->text;
    return key3(situation->interface, described->label, has_label ? NO_STRING : described->role);
}

/* `lag` is 0 for the sum over all lags. */
static uint64_t transition_key(uint64_t from, size_t lag, uint64_t to)
{
    return key2(key3(KEY_TRANSITION, from, lag), to);
}

static uint64_t succession_key(const Situation *situation, uint32_t element)
{
    return key2(key3(KEY_SUCCESSION, situation->interface, situation_step(situation, 1)->element),
                element);
}

static void count_transitions(ChoiceCounts *counts, uint32_t element, int sign)
{
    const Situation *situation = counts->situation;
    uint64_t to = label_key(situation, element);
    add(counts, (Tally){key3(KEY_USES, situation->interface, element), sign, 0});
    add(counts, (Tally){succession_key(situation, element), sign, 0});
    add(counts, (Tally){key2(KEY_LABEL_USES, to), sign, 0});
    if (situation->count >= OPENING_STEPS)
        add(counts, (Tally){key2(KEY_LATE_USES, to), sign, 0});
    for (size_t lag = 1; lag <= MIN(situation->count, MAX_LAG); lag++) {
        uint64_t from = label_key(situation, situation_step(situation, lag)->element);
        add(counts, (Tally){transition_key(from, lag, to), sign, 0});
        add(counts, (Tally){transition_key(from, 0, to), sign, 0});
    }
}

enum { OPERATION_LEVELS = 5 };

static uint64_t usual_operation_key(uint32_t interface, uint32_t element)
{
    return key2(key3(KEY_OPERATION, 2, interface), element);
}

/* The contexts in which operations are counted, from the broadest to the narrowest. */
static void operation_keys(const Situation *situation, const Candidate *candidate,
                           uint64_t keys[OPERATION_LEVELS])
{
    const ElementStep *last = situation_step(situation, 1);
    uint32_t role = log_element(situation->log, candidate->element)->role;
    uint64_t repeat = candidate->recency == 1 ? last->name : NO_STRING;
    keys[0] = key2(key3(KEY_OPERATION, 0, role), repeat);
    keys[1] = key3(key3(KEY_OPERATION, 1, role), repeat, situation->interface);
    keys[2] = usual_operation_key(situation->interface, candidate->element);
    keys[3] = key3(keys[2], repeat, situation->page == NO_PAGE);
    keys[4] = key3(keys[3], last->element, last->name);
}

void choice_counts_update(ChoiceCounts *counts, const ElementTrace *trace, size_t at, int sign)
{
    Situation *situation = counts->situation;
    const ElementStep *step = &trace->steps[at];
    situation_begin(situation, trace, at);
    situation_add(situation, step->element);
    situation_describe(situation);
    size_t truth =
        step->chosen == NO_CANDIDATE ? situation_find(situation, step->element) : step->chosen;
    ContextKeys contexts = context_keys(situation);
    count_candidate(counts, &contexts, situation_candidate(situation, truth),
                    (Tally){.taken = sign, .shown = sign});
    size_t stride = (situation->candidates->len + MAX_SHOWN - 1) / MAX_SHOWN;
    for (size_t i = key2((uint64_t)trace->session->id, at) % stride; i < situation->candidates->len;
         i += stride)
        if (i != truth)
            count_candidate(counts, &contexts, situation_candidate(situation, i),
                            (Tally){.shown = sign * (int)stride});
    for (Context context = 0; context < CONTEXTS; context++)
        add(counts, (Tally){contexts.of[context], sign, 0});
    if (at == 0)
        add(counts, (Tally){key2(KEY_TRACES, trace->interface), sign, 0});
    count_transitions(counts, step->element, sign);
    uint64_t keys[OPERATION_LEVELS];
    operation_keys(situation, situation_candidate(situation, truth), keys);
    for (size_t level = 0; level < OPERATION_LEVELS; level++)
        add(counts, (Tally){key2(keys[level], step->operation), sign, 0});
}

int choice_counts_traces(const ChoiceCounts *counts, uint32_t interface)
{
    return taken(counts, key2(KEY_TRACES, interface));
}

int choice_counts_uses(const ChoiceCounts *counts, uint32_t interface, uint32_t element)
{
    return taken(counts, key3(KEY_USES, interface, element));
}

int choice_counts_successions(const ChoiceCounts *counts, const Situation *situation,
                              uint32_t element)
{
    return taken(counts, succession_key(situation, element));
}

/* A popularity prior, plus the smoothed transition frequencies from each of the last MAX_LAG
 * elements, with older ones decayed. A transition counts fully at its own lag and a little at any
 * other. */
void choice_counts_transitions(const ChoiceCounts *counts, const Situation *situation,
                               float *scores)
{
    size_t lags = MIN(situation->count, MAX_LAG);
    uint64_t from[MAX_LAG];
    float weights[MAX_LAG];
    for (size_t i = 0; i < lags; i++) {
        from[i] = label_key(situation, situation_step(situation, i + 1)->element);
        weights[i] = powf(RECENCY_DECAY, (float)i) /
                     ((float)taken(counts, key2(KEY_LABEL_USES, from[i])) + 0.5F);
    }
    float traces = (float)choice_counts_traces(counts, situation->interface);
    for (size_t index = 0; index < situation->candidates->len; index++) {
        uint64_t to = label_key(situation, situation_candidate(situation, index)->element);
        int uses = taken(counts, key2(KEY_LABEL_USES, to));
        scores[index] = 0;
        if (uses == 0)
            continue;
        scores[index] = (LATE_USE_WEIGHT * (float)taken(counts, key2(KEY_LATE_USES, to)) +
                         ANY_USE_WEIGHT * (float)uses) /
                        traces;
        for (size_t i = 0; i < lags; i++) {
            int at_any_lag = taken(counts, transition_key(from[i], 0, to));
            int at_own_lag = at_any_lag ? taken(counts, transition_key(from[i], i + 1, to)) : 0;
            scores[index] += weights[i] * ((float)at_own_lag +
                                           OTHER_LAG_WEIGHT * (float)(at_any_lag - at_own_lag));
        }
    }
}

/* Smoothed, so that of two candidates that were never taken, the one with fewer chances leads. */
static float rate_of(const ChoiceCounts *counts, const Situation *situation, uint64_t key,
                     int steps)
{
    const Tally *tally = tally_of(counts, key);
    int chances = situation->page == NO_PAGE ? steps : tally->shown;
    return ((float)tally->taken + PRIOR_TAKEN) / ((float)chances + PRIOR_CHANCES);
}

/* `steps` are those on all interfaces. */
static void rate_words(const ChoiceCounts *counts, const Situation *situation, const Phrase *label,
                       int steps, ChoiceRates *rates)
{
    for (size_t i = 0; i < label->word_count; i++) {
        float rate = rate_of(counts, situation, key2(KEY_WORD, label->words[i]), steps);
        rates->best_word = MAX(rates->best_word, rate);
        rates->mean_word += rate / (float)label->word_count;
    }
    uint64_t keys[PAIRED_WORDS * PAIRED_WORDS];
    size_t count = word_pair_keys(situation, label, keys);
    for (size_t i = 0; i < count; i++) /* the steps after each word are not counted */
        rates->word_pairs +=
            rate_of(counts, situation, keys[i], taken(counts, keys[i])) / (float)count;
}

void choice_counts_rates(const ChoiceCounts *counts, const Situation *situation, ChoiceRates *rates)
{
    ContextKeys contexts = context_keys(situation);
    int steps[CONTEXTS];
    for (Context context = 0; context < CONTEXTS; context++)
        steps[context] = taken(counts, contexts.of[context]);
    for (size_t index = 0; index < situation->candidates->len; index++) {
        const Candidate *candidate = situation_candidate(situation, index);
        uint64_t keys[COUNTED_PAIRS];
        pair_keys(counts, situation, &contexts, candidate, keys);
        rates[index] = (ChoiceRates){0};
        for (size_t i = 0; i < COUNTED_PAIRS; i++)
            rates[index].of_pair[i] = rate_of(counts, situation, keys[i], steps[pairs[i].context]);
        rate_words(counts, situation, log_label(situation->log, candidate->element),
                   steps[ANYWHERE], &rates[index]);
    }
}

/* Each context's frequencies are smoothed towards those of the broader one before it. */
UiOperation choice_counts_operation(const ChoiceCounts *counts, const Situation *situation,
                                    const Candidate *candidate)
{
    uint64_t keys[OPERATION_LEVELS];
    operation_keys(situation, candidate, keys);
    float shares[UI_OPERATION_COUNT] = {0};
    shares[log_element(situation->log, candidate->element)->operation] = BACKOFF_WEIGHT;
    for (size_t level = 0; level < OPERATION_LEVELS; level++) {
        float sum = 0;
        for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
            sum += shares[operation] += (float)taken(counts, key2(keys[level], operation));
        for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
            shares[operation] *= BACKOFF_WEIGHT / sum;
    }
    return probabilities_argmax(shares, UI_OPERATION_COUNT);
}

UiOperation choice_counts_usual_operation(const ChoiceCounts *counts, uint32_t interface,
                                          uint32_t element)
{
    float uses[UI_OPERATION_COUNT];
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        uses[operation] =
            (float)taken(counts, key2(usual_operation_key(interface, element), operation));
    return probabilities_argmax(uses, UI_OPERATION_COUNT);
}
