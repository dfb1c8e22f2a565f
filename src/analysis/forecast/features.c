#include "analysis/forecast/features.h"

/* The weights of prior_of(). */
#define LEAST_PRIOR 0.01F
#define CONTROL_BONUS 0.01F
#define TYPED_BONUS 0.5F
#define USED_FACTOR 0.5F
#define HABIT_BONUS 0.1F

#define OTHER_ELEMENTS_PRIOR 0.5F
#define PRIOR_POWER 0.5F /* flattens the priors, so that the trees have less to undo */

enum { COMPARED_STEPS = 12 }; /* whose words are compared with a candidate's */

/* What is the same for all candidates. A tree uses it to decide which other features to trust. */
typedef struct {
    float steps, candidates;
    float last_operation, last_role_operation, last_uses, last_has_page;
    float run;         /* how many steps in a row used the last element */
    float repeat_rate; /* the share of the steps that used the element of the step before */
    float return_rate; /* the share that used one of an earlier step */
    float since_typing;
    float anchor_recency, new_count, new_share;
    float last_move; /* between the positions of the last two steps on their pages */
    float best_prior, prior_sum;
} PointFeatures;

/* What the session's own history and the page say of a candidate; see also Candidate. */
typedef struct {
    float uses, recency, follows_last, follows_recency;
    float same_role, same_shape, same_form; /* as the last step's element */
    float same_as_second_last_form;
    float shape_uses, role_uses; /* recent steps on other elements of its shape, and on its role */
    float age, sightings, offset;
    float move; /* its position, less that of the last step's element on its own page */
    float position, relative_position, from_end;
    float role_rank, peer_rank, role_count;
    float new_rank, fields_before; /* how many before it are new too; and are unused fields */
    float previous_recency, next_recency; /* of its neighbours on the page */
    float operation, is_control, label_length;
} OwnFeatures;

typedef struct {
    float last_value, any_value, last_label, other_labels; /* the label's overlap() with these */
    float last_value_start; /* 2 if the label starts with the last value, and 1 if it holds it */
    float last_value_rank;  /* how many candidates before it hold that value */
} WordFeatures;

typedef struct {
    float is_other; /* the row stands for all elements that are no candidates */
    float transitions, prior_share, prior_to_best;
    PointFeatures point;
    OwnFeatures own;
    WordFeatures words;
    Votes votes;
    ChoiceRates rates;
} Features;

size_t candidate_feature_count(void)
{
    return sizeof(Features) / sizeof(float);
}

static PointFeatures point_features(const Situation *situation)
{
    const ElementStep *last = situation_step(situation, 1);
    const ElementStep *second_last = situation_step(situation, 2);
    float candidates = (float)situation->candidates->len;
    PointFeatures point = {
        .steps = (float)situation->count,
        .candidates = candidates,
        .last_operation = (float)last->operation,
        .last_role_operation = (float)log_element(situation->log, last->element)->operation,
        .last_has_page = (float)(last->page != NO_PAGE),
        .since_typing = HISTORY_STEPS,
        .anchor_recency = (float)situation->anchor_recency,
        .new_count = (float)situation->new_count,
        .new_share = (float)situation->new_count / MAX(candidates, 1),
        .last_move = last->chosen == NO_CANDIDATE || second_last->chosen == NO_CANDIDATE
                         ? NO_OFFSET
                         : (float)last->chosen - (float)second_last->chosen};
    size_t steps = MIN(situation->count, HISTORY_STEPS);
    for (size_t back = steps; back > 0; back--) {
        const ElementStep *step = situation_step(situation, back);
        point.last_uses += (float)(step->element == last->element);
        point.run = step->element == last->element ? point.run + 1 : 0;
        if (step->operation == OPERATION_TYPE)
            point.since_typing = (float)back;
        size_t earlier = back + 1;
        while (earlier <= steps && situation_step(situation, earlier)->element != step->element)
            earlier++;
        if (earlier <= steps)
            *(earlier == back + 1 ? &point.repeat_rate : &point.return_rate) += 1 / (float)steps;
    }
    return point;
}

static float recency_at(const Situation *situation, size_t index)
{
    if (index >= situation->candidates->len)
        return -1;
    uint32_t recency = situation_candidate(situation, index)->recency;
    return recency ? (float)recency : HISTORY_STEPS + 1;
}

static OwnFeatures own_features(const Situation *situation, size_t index)
{
    const ElementLog *log = situation->log;
    const Candidate *candidate = situation_candidate(situation, index);
    const UiElement *element = log_element(log, candidate->element);
    const Phrase *label = log_phrase(log, element->label);
    OwnFeatures own = {.uses = (float)candidate->uses,
                       .recency = recency_at(situation, index),
                       .follows_last = (float)candidate->follows_last,
                       .follows_recency = (float)candidate->follows_recency,
                       .age = (float)candidate->age,
                       .sightings = (float)candidate->sightings,
                       .operation = (float)element->operation,
                       .is_control = element->is_control,
                       .label_length = (float)strlen(label->text)};
    for (size_t back = 1; back <= MIN(situation->count, COMPARED_STEPS); back++) {
        uint32_t used = situation_step(situation, back)->element;
        bool same_role = log_element(log, used)->role == element->role;
        bool same_shape = same_role && log_label(log, used)->shape == label->shape;
        bool same_form = same_role && log_label(log, used)->form == label->form;
        own.role_uses += (float)same_role;
        own.shape_uses += (float)(same_shape && used != candidate->element);
        if (back == 1) {
            own.same_role = same_role;
            own.same_shape = same_shape;
            own.same_form = same_form;
        } else if (back == 2) {
            own.same_as_second_last_form = same_form;
        }
    }
    if (situation->page == NO_PAGE)
        return own;
    size_t last_position = situation_step(situation, 1)->chosen;
    own.offset = (float)candidate->offset;
    own.move = last_position == NO_CANDIDATE ? NO_OFFSET : (float)index - (float)last_position;
    own.position = (float)index;
    own.from_end = (float)(situation->candidates->len - index);
    own.relative_position = own.position / (float)situation->candidates->len;
    own.role_rank = (float)candidate->role_rank;
    own.peer_rank = (float)candidate->peer_rank;
    own.role_count = (float)candidate->role_count;
    own.previous_recency = recency_at(situation, index - 1);
    own.next_recency = recency_at(situation, index + 1);
    return own;
}

/* The words in common, as a share of the longer phrase's. */
static float overlap(const Phrase *a, const Phrase *b)
{
    size_t shared = 0;
    for (size_t i = 0; i < a->word_count; i++)
        for (size_t k = 0; k < b->word_count; k++)
            shared += a->words[i] == b->words[k];
    return shared ? (float)shared / (float)MAX(a->word_count, b->word_count) : 0;
}

static WordFeatures word_features(const Situation *situation, uint32_t element)
{
    const ElementLog *log = situation->log;
    const Phrase *label = log_label(log, element);
    const ElementStep *last = situation_step(situation, 1);
    const Phrase *last_value = log_phrase(log, last->value);
    WordFeatures words = {.last_value = overlap(label, last_value),
                          .last_label = overlap(label, log_label(log, last->element))};
    const char *match = *last_value->folded ? strstr(label->folded, last_value->folded) : NULL;
    if (match)
        words.last_value_start = match == label->folded ? 2 : 1;
    for (size_t back = 1; back <= MIN(situation->count, COMPARED_STEPS); back++) {
        const ElementStep *step = situation_step(situation, back);
        words.any_value = fmaxf(words.any_value, overlap(label, log_phrase(log, step->value)));
        if (step->element != element)
            words.other_labels =
                fmaxf(words.other_labels, overlap(label, log_label(log, step->element)));
    }
    return words;
}

/* An element that the history has used already is less likely, unless it came after the same
 * element as now. On a page, controls are likelier, and so is an element that shows what was just
 * typed. */
static float prior_of(const Situation *situation, const Features *row)
{
    float prior = row->transitions * (row->own.uses > 0 ? USED_FACTOR : 1) + LEAST_PRIOR;
    if (row->own.follows_last > 0)
        prior += HABIT_BONUS;
    if (situation->page != NO_PAGE)
        prior += CONTROL_BONUS * row->own.is_control + TYPED_BONUS * row->words.last_value;
    return prior;
}

/* Counts, for each candidate of a page, those before it that are alike in some way. */
static void rank_on_page(const Situation *situation, Features *rows)
{
    float new = 0;
    float fields = 0;
    float matches = 0;
    for (size_t i = 0; i < situation->candidates->len; i++) {
        Features *row = &rows[i];
        row->own.new_rank = row->own.age == 0 ? new ++ : -1;
        row->words.last_value_rank = row->words.last_value_start > 0 ? matches++ : -1;
        row->own.fields_before = fields;
        fields += (float)(row->own.operation != OPERATION_CLICK && row->own.uses == 0);
    }
}

DenseMatrix candidate_features(const Situation *situation, const ChoiceCounts *counts,
                               RouteIndex *routes, GArray *priors)
{
    size_t count = situation->candidates->len;
    g_autofree float *scores = g_new(float, count + 1);
    g_autofree Votes *votes = g_new(Votes, count + 1);
    g_autofree ChoiceRates *rates = g_new(ChoiceRates, count + 1);
    choice_counts_transitions(counts, situation, scores);
    route_index_vote(routes, situation, votes);
    choice_counts_rates(counts, situation, rates);
    PointFeatures point = point_features(situation);
    DenseMatrix matrix = dense_new(count + (situation->page == NO_PAGE), candidate_feature_count());
    Features *rows = (Features *)(void *)matrix.values;
    for (size_t i = 0; i < count; i++) {
        rows[i] = (Features){
            .transitions = scores[i],
            .own = own_features(situation, i),
            .words = word_features(situation, situation_candidate(situation, i)->element),
            .votes = votes[i],
            .rates = rates[i]};
        scores[i] = prior_of(situation, &rows[i]);
        point.prior_sum += scores[i];
        point.best_prior = MAX(point.best_prior, scores[i]);
    }
    if (situation->page == NO_PAGE) {
        rows[count].is_other = 1;
        rows[count].votes.nearest = count ? votes[0].nearest : 0;
        scores[count] = OTHER_ELEMENTS_PRIOR;
    } else {
        rank_on_page(situation, rows);
    }
    g_array_set_size(priors, (unsigned)matrix.rows);
    for (size_t i = 0; i < matrix.rows; i++) {
        rows[i].point = point;
        rows[i].prior_share = i < count ? scores[i] / point.prior_sum : 0;
        rows[i].prior_to_best = i < count ? scores[i] / point.best_prior : 0;
        g_array_index(priors, double, i) = PRIOR_POWER * logf(scores[i]);
    }
    return matrix;
}
