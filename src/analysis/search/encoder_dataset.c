#include "analysis/search/encoder_dataset.h"

#include "analysis/search/spans.h"
#include "text/route_text.h"

#define SEARCH_STEP_DROPOUT 0.1
#define GOALS_STEP_DROPOUT 0.25
#define SITE_DROPOUT 0.3  /* half of these keep the interface, and half nothing of the site */
#define SUMMARY_SHARE 0.5 /* of the documents for search, which are otherwise routes */

enum { QUERIES_DRAWN = 4 };

typedef struct {
    const char *interface; /* may be NULL */
    char *site, *summary;
    GPtrArray *steps;   /* of char *: see route_step_texts() */
    GPtrArray *targets; /* of const char *: the queries, or the goal's name */
    uint32_t group;     /* sessions with one goal, or with the same first query, share it */
    uint32_t pool;      /* the index of the sessions from which its partner is drawn */
} Example;

/* The training sessions, or those that are held out. */
typedef struct {
    EncoderPurpose purpose;
    GArray *all;       /* of Example */
    StringTable *keys; /* of the pools: interfaces, or goals */
    GPtrArray *pools;  /* of GArray of uint32_t, which are indices in `all` */
} ExampleSet;

struct EncoderDataset {
    ExampleSet training, held_out;
    StringTable *groups;
    GString *fingerprints;
    size_t unsampled;
};

static void example_clear(void *data)
{
    Example *example = data;
    g_free(example->site);
    g_free(example->summary);
    g_ptr_array_unref(example->steps);
    g_ptr_array_unref(example->targets);
}

static ExampleSet example_set_new(EncoderPurpose purpose)
{
    GArray *all = g_array_new(false, false, sizeof(Example));
    g_array_set_clear_func(all, example_clear);
    return (ExampleSet){purpose, all, string_table_new(),
                        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
}

static void example_set_clear(ExampleSet set)
{
    g_array_unref(set.all);
    string_table_free(set.keys);
    g_ptr_array_unref(set.pools);
}

void encoder_dataset_free(EncoderDataset *dataset)
{
    example_set_clear(dataset->training);
    example_set_clear(dataset->held_out);
    string_table_free(dataset->groups);
    g_string_free(dataset->fingerprints, true);
    g_free(dataset);
}

static void example_set_add(ExampleSet set, Example example)
{
    const char *interface = example.interface ? example.interface : "";
    example.pool = string_table_add(
        set.keys, set.purpose == ENCODER_FOR_GOALS ? example.targets->pdata[0] : interface);
    if (example.pool == set.pools->len)
        g_ptr_array_add(set.pools, g_array_new(false, false, sizeof(uint32_t)));
    g_array_append_vals(set.pools->pdata[example.pool], &(uint32_t){set.all->len}, 1);
    g_array_append_val(set.all, example);
}

static void add_session(EncoderDataset *dataset, const Study *study, const Session *session,
                        GPtrArray *targets, double held_out)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    g_autoptr(GArray) actions = timeline_actions(timeline, 1, timeline->count);
    g_autoptr(GPtrArray) steps =
        route_step_texts(&(Route){NULL, &g_array_index(actions, Event, 0), actions->len});
    if (steps->len == 0)
        return;
    g_autoptr(Summary) summary = summary_get(study, session, timeline);
    Example example = {.interface = session->interface,
                       .site = session_site(session),
                       .summary = g_strdup(summary->sentence),
                       .steps = g_steal_pointer(&steps),
                       .targets = g_ptr_array_ref(targets),
                       .group = string_table_add(dataset->groups, targets->pdata[0])};
    size_t kept_out = dataset->held_out.all->len;
    if ((double)(kept_out + 1) <= held_out * (double)(dataset->training.all->len + kept_out + 1)) {
        example_set_add(dataset->held_out, example);
        return;
    }
    example_set_add(dataset->training, example);
    text_append_item(dataset->fingerprints, " ", trace_fingerprint(session->name, timeline).text);
}

EncoderDataset *encoder_dataset_new(const Study *study, EncoderPurpose purpose,
                                    const GArray *targets, double held_out, GError **error)
{
    g_autoptr(GHashTable) by_session =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < targets->len; i++) {
        const ReferenceText *target = &g_array_index(targets, ReferenceText, i);
        if (!g_hash_table_contains(by_session, target->session))
            g_hash_table_insert(by_session, (void *)target->session,
                                g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(by_session, target->session), g_strdup(target->text));
    }
    size_t offered = g_hash_table_size(by_session);
    size_t wanted = MIN(offered, MAX_TUNING_SESSIONS);
    g_autoptr(EncoderDataset) dataset = g_new(EncoderDataset, 1);
    *dataset = (EncoderDataset){example_set_new(purpose), example_set_new(purpose),
                                string_table_new(), g_string_new(NULL), offered - wanted};
    /* Selection sampling (Knuth's Algorithm S). */
    Random random = {0};
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &study->selection->sessions[i];
        GPtrArray *own = g_hash_table_lookup(by_session, session);
        if (own && random_below(&random, (uint32_t)offered--) < wanted) {
            add_session(dataset, study, session, own, held_out);
            wanted--;
        }
    }
    if (!job_check(study->job, error) || !workspace_check(study->workspace, error))
        return NULL;
    if (dataset->groups->count >= 2 && dataset->training.all->len >= 2)
        return g_steal_pointer(&dataset);
    fail_as(error, ERROR_NO_DATA,
            "tuning needs sessions with actions and at least two different %s",
            purpose == ENCODER_FOR_GOALS ? "goals" : "intentions or queries");
    return NULL;
}

/* The route without some of its steps, and perhaps with less of its site. The caller frees it. */
static char *draw_route(const Example *example, double step_dropout, Random *random)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (size_t i = 0; i < example->steps->len; i++)
        if (random_unit(random) >= step_dropout)
            g_ptr_array_add(kept, example->steps->pdata[i]);
    const char *site = example->site;
    double chance = random_unit(random);
    if (chance < SITE_DROPOUT)
        site = chance < SITE_DROPOUT / 2 ? NULL : example->interface;
    return route_text_of_steps(site, kept->len > 0 ? kept : example->steps);
}

static void draw_for_search(const Example *example, Random *random, TextBatch batch)
{
    char *document = random_unit(random) < SUMMARY_SHARE
                         ? g_strdup(example->summary)
                         : draw_route(example, SEARCH_STEP_DROPOUT, random);
    grouped_texts_add(batch.documents, document, example->group);
    const GPtrArray *queries = example->targets;
    for (size_t i = 0, wanted = MIN(QUERIES_DRAWN, queries->len); wanted > 0; i++) {
        if (random_below(random, (uint32_t)(queries->len - i)) < wanted) {
            grouped_texts_add(batch.queries, g_strdup(queries->pdata[i]), example->group);
            wanted--;
        }
    }
}

/* Another example of the same pool, or the example itself if it is alone there. */
static const Example *draw_partner(const ExampleSet *set, size_t index, Random *random)
{
    const GArray *pool = set->pools->pdata[g_array_index(set->all, Example, index).pool];
    size_t partner = index;
    while (pool->len > 1 && partner == index)
        partner = g_array_index(pool, uint32_t, random_below(random, pool->len));
    return &g_array_index(set->all, Example, partner);
}

static void draw(const void *examples, size_t index, Random *random, TextBatch batch)
{
    const ExampleSet *set = examples;
    const Example *example = &g_array_index(set->all, Example, index);
    const Example *partner = draw_partner(set, index, random);
    if (set->purpose == ENCODER_FOR_SEARCH) {
        draw_for_search(example, random, batch);
        if (partner != example)
            draw_for_search(partner, random, batch);
        return;
    }
    grouped_texts_add(batch.documents, draw_route(example, GOALS_STEP_DROPOUT, random),
                      example->group);
    grouped_texts_add(batch.documents, draw_route(partner, GOALS_STEP_DROPOUT, random),
                      example->group);
    grouped_texts_add(batch.queries, g_strdup(example->targets->pdata[0]), example->group);
}

ContrastiveExamples encoder_dataset_training(const EncoderDataset *dataset)
{
    return (ContrastiveExamples){dataset->training.all->len, draw, &dataset->training};
}

ContrastiveExamples encoder_dataset_held_out(const EncoderDataset *dataset)
{
    return (ContrastiveExamples){dataset->held_out.all->len, draw, &dataset->held_out};
}

const char *encoder_dataset_fingerprints(const EncoderDataset *dataset)
{
    return dataset->fingerprints->str;
}

size_t encoder_dataset_unsampled(const EncoderDataset *dataset)
{
    return dataset->unsampled;
}
