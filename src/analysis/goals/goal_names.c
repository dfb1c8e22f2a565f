#include "analysis/goals/goal_names.h"

#include "analysis/goals/event_goals.h"
#include "analysis/goals/known_goals.h"
#include "analysis/goals/span_vectors.h"
#include "analysis/summaries/summaries.h"
#include "text/event_phrases.h"
#include "text/words.h"

enum { SAMPLED_ROUTES = 32, SAMPLED_STEPS = 40, OWN_CANDIDATES = 4, MAX_PHRASE_WORDS = 6 };

#define MIN_KNOWN_SUPPORT 0.5 /* the share of the routes that must fit a built-in name */
#define MIN_KNOWN_COSINE 0.3
#define SUPPORT_WEIGHT 0.3 /* beside a cosine */
/* A route's own words always lie near it, even those that say nothing of its goal. */
#define KNOWN_BONUS 0.1
#define MIN_RELATIVE_SUPPORT 0.5 /* of a phrase, beside that of the group's best phrase */

/* A name is everyone's, as "log in" may be, unless a group has this many times an even share of it.
 */
#define MIN_LIFT 1.5
#define MIN_GROUPS_FOR_LIFT 4

#define CHOICE_ROLES "checkbox radio option label gridcell"
#define FILLERS                                                                                    \
    "back home menu close more all view show see select filter filters sort next previous page "   \
    "results list button icon link toggle here now continue cancel main"

typedef struct {
    uint32_t text;  /* in the namer's `texts` */
    bool is_known;  /* a built-in name */
    double support; /* from the routes, 0 to 1 */
    double own;     /* the share of its support in all the groups that is this one's */
    double score;
} Candidate;

typedef struct {
    GPtrArray *sample;  /* of const Span * */
    GArray *candidates; /* of Candidate */
} Group;

typedef struct {
    const Spans *spans;
    KnownGoals *known;
    GArray *groups;      /* of Group */
    StringTable *texts;  /* of all the candidates */
    GArray *spread;      /* of double, by text: the sum of its support over all the groups */
    StringTable *typed;  /* the values that were typed in any span, by text_fold() */
    GHashTable *phrases; /* the phrase of each step that has been seen, or an empty text */
} Namer;

static void group_clear(void *data)
{
    g_ptr_array_unref(((Group *)data)->sample);
    g_array_unref(((Group *)data)->candidates);
}

static void namer_clear(Namer *namer)
{
    known_goals_free(namer->known);
    g_array_unref(namer->groups);
    string_table_free(namer->texts);
    g_array_unref(namer->spread);
    string_table_free(namer->typed);
    g_hash_table_unref(namer->phrases);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Namer, namer_clear)

static void add_words(StringTable *table, const char *text)
{
    g_autoptr(GPtrArray) words = words_split(text ? text : "");
    for (size_t i = 0; i < words->len; i++)
        string_table_add(table, words->pdata[i]);
}

/* Whether a label brings back a word that its route typed, perhaps completed, as a suggestion or a
 * result does. */
static bool repeats_typing(const char *label, const StringTable *typed)
{
    g_autoptr(GPtrArray) words = words_split(typed->count > 0 ? label : "");
    for (size_t i = 0; i < words->len; i++)
        for (size_t k = 0; k < typed->count; k++)
            if (strlen(typed->items[k]) > 2 ? g_str_has_prefix(words->pdata[i], typed->items[k])
                                            : g_str_equal(words->pdata[i], typed->items[k]))
                return true;
    return false;
}

static bool is_typing(const Route *route, size_t index)
{
    const Event *step = &route->steps[index];
    return step->value && !g_str_equal(step->name, "select") &&
           !action_is_partial_input(route->steps, route->count, index);
}

/* The caller frees them. */
static StringTable *typed_values(const Spans *spans)
{
    StringTable *typed = string_table_new();
    for (size_t i = 0; i < spans->actions->len; i++) {
        const GArray *actions = spans->actions->pdata[i];
        Route route = {NULL, (const Event *)(void *)actions->data, actions->len};
        for (size_t k = 0; k < route.count; k++) {
            g_autofree char *folded = is_typing(&route, k) ? text_fold(route.steps[k].value) : NULL;
            if (folded)
                string_table_add(typed, folded);
        }
    }
    return typed;
}

/* The words that a route typed, without stop words. The caller frees them. */
static StringTable *typed_words(const Route *route)
{
    StringTable *typed = string_table_new();
    for (size_t i = 0; i < route->count; i++) {
        g_autoptr(GPtrArray) words = words_split(is_typing(route, i) ? route->steps[i].value : "");
        for (size_t k = 0; k < words->len; k++)
            if (!is_stop_word(words->pdata[k]))
                string_table_add(typed, words->pdata[k]);
    }
    return typed;
}

/* Whether a step's label is short, has no number or list, and is no value that someone typed
 * elsewhere. Unless it is a field's, it must also say more than how to get around. */
static bool may_name(const Namer *namer, const Event *step)
{
    g_autoptr(GPtrArray) words = words_split(step->label);
    g_autofree char *folded = text_fold(step->label);
    bool has_content = false;
    for (size_t i = 0; i < words->len; i++)
        has_content |= step->value || (is_content_word(words->pdata[i]) &&
                                       !word_in_list(words->pdata[i], FILLERS));
    return has_content && words->len <= MAX_PHRASE_WORDS &&
           !strpbrk(step->label, G_CSET_DIGITS "@,") &&
           string_table_find(namer->typed, folded) == NO_STRING;
}

/* The label on one line, and in lower case if it shouts. A short word in capitals may be an
 * acronym. The caller frees it. */
static char *plain_label(const char *label)
{
    g_autofree char *line = text_on_one_line(label);
    g_autofree char *upper = g_utf8_strup(line, -1);
    return g_str_equal(line, upper) && g_utf8_strlen(line, -1) > 4 ? g_utf8_strdown(line, -1)
                                                                   : g_steal_pointer(&line);
}

/* What a step on a labelled element is for, after the rules' wording; NULL if it only confirms or
 * focuses. The caller frees it. */
static char *ui_phrase(const Event *step)
{
    g_autofree char *label = plain_label(step->label);
    g_autofree char *folded = text_fold(label);
    if (g_str_has_prefix(folded, "sort"))
        return g_strdup("sort a list");
    if (g_str_equal(step->name, "select") && step->value)
        return g_strconcat("set ", label, NULL);
    if (g_str_equal(step->name, "type") && strstr(folded, "search"))
        return g_strdup("search");
    Event bare = {NO_TIME, .kind = EVENT_ACTION, .name = step->name, .role = step->role,
                  .label = label};
    g_autofree char *clause = route_summary(&(Route){NULL, &bare, 1});
    g_autofree char *verb = g_strndup(clause, strcspn(clause, " "));
    const char *object = clause + strlen(verb);
    if (word_in_list(verb, "click hover enter select"))
        return NULL;
    if (!*object || !word_in_list(verb, "open choose"))
        return g_steal_pointer(&clause);
    /* A button says what it does, in whatever language; anything else is a thing to look for. */
    return g_strcmp0(step->role, "button") == 0 ? g_strdup(object + 1)
                                                : g_strconcat("find", object, NULL);
}

/* The step as a candidate name, or an empty text. The namer owns it. */
static const char *step_phrase(const Namer *namer, const Event *step, bool is_story)
{
    if (is_story ? event_name_is_leaving(step->name) : !step->label)
        return "";
    const char *target = step_target(step);
    g_autofree char *key =
        g_strdup_printf("%d%d%s\x1f%s\x1f%s", is_story, step->value != NULL, step->name,
                        step->role ? step->role : "", target ? target : "");
    char *phrase = g_hash_table_lookup(namer->phrases, key);
    if (phrase)
        return phrase;
    if (is_story)
        phrase = event_goal_name(step);
    else if (may_name(namer, step))
        phrase = ui_phrase(step);
    phrase = phrase ? phrase : g_strdup("");
    g_hash_table_insert(namer->phrases, g_steal_pointer(&key), phrase);
    return phrase;
}

/* How much a group's routes support each of some texts. */
typedef struct {
    StringTable *texts;
    GArray *candidates; /* of Candidate, by text */
} Tally;

static void tally_add(Tally tally, const char *text, bool is_known, double support)
{
    uint32_t id = string_table_add(tally.texts, text);
    Candidate *candidate =
        &g_array_index(g_array_set_size(tally.candidates, tally.texts->count), Candidate, id);
    candidate->text = id;
    candidate->is_known |= is_known;
    candidate->support += support;
}

/* Adds what one route supports, where it counts for `share` of its group. A step counts for less
 * the earlier it comes, and if it chooses a value. */
static void tally_route(const Namer *namer, const Span *span, double share, Tally tally)
{
    Route task = span_task_steps(span);
    size_t count = MIN(task.count, SAMPLED_STEPS);
    const Event *steps = task.steps + task.count - count;
    g_autoptr(StringTable) typed = typed_words(&span->route);
    g_autoptr(StringTable) words = string_table_new();
    g_autoptr(StringTable) seen = string_table_new();
    for (size_t i = count; i-- > 0;) {
        const Event *step = &steps[i];
        if (step->label && repeats_typing(step->label, typed))
            continue;
        add_words(words, step->label);
        const char *phrase = step_phrase(namer, step, span_is_story(span));
        double weight = 1 / sqrt((double)seen->count + 1);
        bool is_value = step->value || (step->role && word_in_list(step->role, CHOICE_ROLES));
        if (*phrase && string_table_find(seen, phrase) == NO_STRING) {
            string_table_add(seen, phrase);
            tally_add(tally, phrase, false, share * weight * (is_value ? 0.5 : 1));
        }
    }
    if (span->first_step > 0 || span_is_story(span)) /* the built-in names are of whole tasks */
        return;
    g_autofree char *site = session_site(span->session);
    add_words(words, site);
    g_autoptr(GArray) fitting = known_goals_fitting(namer->known, words);
    for (size_t i = 0; i < fitting->len; i++)
        tally_add(tally, known_goal_names(namer->known)->items[g_array_index(fitting, uint32_t, i)],
                  true, share);
}

static void add_group(Namer *namer, const GPtrArray *members)
{
    Group group = {g_ptr_array_new(), g_array_new(false, true, sizeof(Candidate))};
    g_autoptr(StringTable) texts = string_table_new();
    size_t count = MIN(members->len, SAMPLED_ROUTES);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(group.sample, members->pdata[i * members->len / count]);
        tally_route(namer, group.sample->pdata[i], 1 / (double)count,
                    (Tally){texts, group.candidates});
    }
    for (unsigned i = group.candidates->len; i-- > 0;) {
        Candidate *candidate = &g_array_index(group.candidates, Candidate, i);
        if (candidate->is_known && candidate->support < MIN_KNOWN_SUPPORT - 1e-9) {
            g_array_remove_index_fast(group.candidates, i);
            continue;
        }
        candidate->support = fmin(candidate->support, 1);
        candidate->text = string_table_add(namer->texts, texts->items[candidate->text]);
        g_array_set_size(namer->spread, namer->texts->count);
        g_array_index(namer->spread, double, candidate->text) += candidate->support;
    }
    g_array_append_val(namer->groups, group);
}

static int compare_scores(const void *first, const void *second)
{
    const Candidate *a = first;
    const Candidate *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->text, b->text);
}

/* Scores the candidates by their support, less for those that other groups have too and for a
 * phrase of few routes, which may well be a value. Keeps only the best of the phrases. */
static void score_by_support(const Namer *namer, const Group *group)
{
    double routes = group->sample->len;
    for (size_t i = 0; i < group->candidates->len; i++) {
        Candidate *candidate = &g_array_index(group->candidates, Candidate, i);
        candidate->own = candidate->support / g_array_index(namer->spread, double, candidate->text);
        candidate->score = candidate->support * (1 + candidate->own) / 2 *
                           (candidate->is_known ? 1 : 0.9 * routes / (routes + 2));
    }
    g_array_sort(group->candidates, compare_scores);
    double groups = namer->groups->len;
    for (unsigned i = group->candidates->len; groups >= MIN_GROUPS_FOR_LIFT && i-- > 0;)
        if (group->candidates->len > 1 &&
            g_array_index(group->candidates, Candidate, i).own * groups < MIN_LIFT)
            g_array_remove_index(group->candidates, i);
    unsigned kept = 0;
    double best_phrase = 0;
    for (size_t i = 0, phrases = 0; i < group->candidates->len; i++) {
        Candidate candidate = g_array_index(group->candidates, Candidate, i);
        if (!candidate.is_known) {
            best_phrase = fmax(best_phrase, candidate.score);
            if (++phrases > OWN_CANDIDATES || candidate.score < MIN_RELATIVE_SUPPORT * best_phrase)
                continue;
        }
        g_array_index(group->candidates, Candidate, kept++) = candidate;
    }
    g_array_set_size(group->candidates, kept);
}

/* The embeddings of all the candidates and sampled routes. */
typedef struct {
    StringTable *texts;
    VectorElement *rows;
    size_t width;
} Embedded;

static void add_to_embed(StringTable *texts, GArray *owners, const char *text, const Span *owner)
{
    if (string_table_add(texts, text) == owners->len)
        g_array_append_val(owners, owner->session->id);
}

static void embedded_vector(Embedded embedded, const char *text, float *vector)
{
    embedding_to_floats(embedded.rows + string_table_find(embedded.texts, text) * embedded.width,
                        embedded.width, vector);
}

/* Adds to each candidate's score its cosine with the mean of the routes. */
static void score_by_meaning(const Namer *namer, const Group *group, Embedded embedded)
{
    size_t width = embedded.width;
    g_autofree float *mean = g_new0(float, width);
    g_autofree float *vector = g_new0(float, width);
    for (size_t i = 0; i < group->sample->len; i++) {
        const Span *span = group->sample->pdata[i];
        embedded_vector(embedded, namer->spans->texts->items[span->text], vector);
        dense_add_scaled(mean, vector, 1, width);
    }
    dense_set_length(mean, 1, width);
    for (unsigned i = group->candidates->len; i-- > 0;) {
        Candidate *candidate = &g_array_index(group->candidates, Candidate, i);
        embedded_vector(embedded, namer->texts->items[candidate->text], vector);
        double cosine = dense_dot(mean, vector, width);
        candidate->score =
            cosine + SUPPORT_WEIGHT * candidate->score + (candidate->is_known ? KNOWN_BONUS : 0);
        if (candidate->is_known && cosine < MIN_KNOWN_COSINE)
            g_array_remove_index_fast(group->candidates, i);
    }
    g_array_sort(group->candidates, compare_scores);
}

static bool rank_by_meaning(const Namer *namer, const Study *study, SentenceEncoder *encoder,
                            GError **error)
{
    g_autoptr(StringTable) texts = string_table_new();
    g_autoptr(GArray) owners = g_array_sized_new(false, false, sizeof(int64_t), 1);
    for (size_t i = 0; i < namer->groups->len; i++) {
        const Group *group = &g_array_index(namer->groups, Group, i);
        for (size_t k = 0; k < group->sample->len; k++) {
            const Span *span = group->sample->pdata[k];
            add_to_embed(texts, owners, namer->spans->texts->items[span->text], span);
        }
        for (size_t k = 0; k < group->candidates->len; k++)
            add_to_embed(texts, owners,
                         namer->texts->items[g_array_index(group->candidates, Candidate, k).text],
                         group->sample->pdata[0]);
    }
    g_autofree VectorElement *rows =
        embeddings_of(study, encoder, (const char *const *)texts->items,
                      &g_array_index(owners, int64_t, 0), texts->count, error);
    for (size_t i = 0; rows && i < namer->groups->len && !job_cancelled(study->job); i++)
        score_by_meaning(namer, &g_array_index(namer->groups, Group, i),
                         (Embedded){texts, rows, encoder_dimensions(encoder)});
    return rows != NULL;
}

/* The interface of all the sampled routes, or NULL. */
static const char *only_interface(const Group *group)
{
    const char *interface = ((const Span *)group->sample->pdata[0])->route.interface;
    for (size_t i = 1; i < group->sample->len; i++)
        if (g_strcmp0(interface, ((const Span *)group->sample->pdata[i])->route.interface) != 0)
            return NULL;
    return interface;
}

/* The names so far, and the interface of the group that has each. */
typedef struct {
    StringTable *names;
    GHashTable *interfaces; /* by a best candidate: the interface of the first group that had it */
    GHashTable *numbers;    /* by a best candidate: the last number that was put after it */
} Taken;

static bool is_free(Taken taken, const char *name)
{
    return string_table_find(taken.names, name) == NO_STRING;
}

/* The phrase, other than the best candidate, that most sets the group apart; or NULL. */
static const char *distinguishing_phrase(const Namer *namer, const Group *group)
{
    const char *phrase = NULL;
    double best = 0;
    for (size_t i = 1; i < group->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(group->candidates, Candidate, i);
        double weight = candidate->support * candidate->own * candidate->own;
        if (!candidate->is_known && weight > best) {
            best = weight;
            phrase = namer->texts->items[candidate->text];
        }
    }
    return phrase && g_str_has_prefix(phrase, "find ") ? phrase + strlen("find ") : phrase;
}

/* The best candidate. If that is taken, it is followed by the interface, by the best of the other
 * phrases, or by a number. The caller frees the name. */
static char *free_name(const Namer *namer, const Group *group, Taken taken)
{
    const Candidate *candidates = (const Candidate *)(void *)group->candidates->data;
    const char *best =
        group->candidates->len > 0 ? namer->texts->items[candidates->text] : "something else";
    const char *interface = only_interface(group);
    if (is_free(taken, best)) {
        g_hash_table_insert(taken.interfaces, (void *)best, (void *)interface);
        return g_strdup(best);
    }
    g_autoptr(GString) name = g_string_new(best);
    void *first_interface = NULL;
    if (interface && g_hash_table_lookup_extended(taken.interfaces, best, NULL, &first_interface) &&
        g_strcmp0(interface, first_interface) != 0)
        g_string_printf(name, "%s on %s", best, interface);
    const char *phrase = distinguishing_phrase(namer, group);
    if (phrase && !is_free(taken, name->str))
        g_string_printf(name, "%s (%s)", best, phrase);
    for (unsigned number = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(taken.numbers, best)), 1) + 1;
         !is_free(taken, name->str); number++) {
        g_string_printf(name, "%s (%u)", best, number);
        g_hash_table_insert(taken.numbers, (void *)best, GUINT_TO_POINTER(number));
    }
    return g_strdup(name->str);
}

static int compare_sizes(const void *a, const void *b, void *data)
{
    GPtrArray **groups = data;
    return ORDER(groups[*(const size_t *)b]->len, groups[*(const size_t *)a]->len);
}

GPtrArray *goal_names(const Study *study, SentenceEncoder *encoder, const Spans *spans,
                      const GPtrArray *groups, StringTable *taken, GError **error)
{
    g_auto(Namer) namer = {spans,
                           known_goals_new(),
                           g_array_new(false, false, sizeof(Group)),
                           string_table_new(),
                           g_array_new(false, true, sizeof(double)),
                           typed_values(spans),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_array_set_clear_func(namer.groups, group_clear);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < groups->len; i++)
        if (((const GPtrArray *)groups->pdata[i])->len > 0)
            g_array_append_val(order, i);
    g_array_sort_with_data(order, compare_sizes, groups->pdata); /* the largest chooses first */
    job_begin_stage(study->job, order->len, "naming goals");
    for (size_t i = 0; i < order->len && !job_cancelled(study->job);
         i++, job_advance(study->job, 1))
        add_group(&namer, groups->pdata[g_array_index(order, size_t, i)]);
    for (size_t i = 0; i < namer.groups->len; i++)
        score_by_support(&namer, &g_array_index(namer.groups, Group, i));
    if (!job_check(study->job, error) ||
        (encoder && !rank_by_meaning(&namer, study, encoder, error)) ||
        !job_check(study->job, error))
        return NULL;
    g_autoptr(GHashTable) interfaces = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(names, (int)groups->len);
    for (size_t i = 0; i < order->len; i++) {
        char *name = free_name(&namer, &g_array_index(namer.groups, Group, i),
                               (Taken){taken, interfaces, numbers});
        string_table_add(taken, name);
        names->pdata[g_array_index(order, size_t, i)] = name;
    }
    return names;
}
