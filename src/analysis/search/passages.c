#include "analysis/search/passages.h"

#include "store/search.h"
#include "text/embedding_text.h"

#include <math.h>

/* A sub-goal must be this much nearer to the query than the whole summary, to be preferred. */
#define SUBGOAL_PENALTY 0.15F
#define COUNT_BONUS 0.015F /* for each doubling of the times that a thing was done */

enum { MAX_ROUTE_CHARACTERS = 1500 }; /* the encoder would read only the start of a longer one */

typedef struct {
    uint32_t session_index; /* in the selection */
    uint32_t vector;        /* its row in the vector index */
    float bias;             /* added to its cosine */
    uint32_t first_step, last_step, steps;
} Passage;

struct PassageIndex {
    GArray *all;      /* of Passage */
    uint32_t *routes; /* each session's route, as a row in the vector index; or NO_STRING */
    VectorIndex *vectors;
    size_t session_count, vector_count, width;
};

void passages_free(PassageIndex *passages)
{
    g_array_unref(passages->all);
    g_free(passages->routes);
    g_clear_pointer(&passages->vectors, vector_index_free);
    g_free(passages);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PassageIndex, passages_free)

/* A sub-goal of raw input lists several things. Each phrase also becomes a passage of its own,
 * since the others would dilute its embedding. */
static void add_phrases(GArray *all, StringTable *texts, Passage subgoal, const char *description)
{
    g_auto(GStrv) phrases = input_summary_phrases(description);
    for (char **phrase = phrases; *phrase; phrase++) {
        Passage passage = subgoal;
        passage.vector = string_table_add(texts, *phrase);
        passage.bias += COUNT_BONUS * log2f((float)input_phrase_count(*phrase));
        g_array_append_val(all, passage);
    }
}

typedef struct {
    const Selection *selection;
    GArray *all;      /* of Passage, whose `vector` is for now an index into `texts` */
    uint32_t *routes; /* likewise */
    StringTable *texts;
} PassageCollector;

static void collect_route(const StoredPassage *route, void *data)
{
    const PassageCollector *collector = data;
    const Session *session = selection_find(collector->selection, route->session);
    if (session)
        collector->routes[session - collector->selection->sessions] =
            string_table_add(collector->texts, route->text);
}

static void collect_passage(const StoredPassage *stored, void *data)
{
    const PassageCollector *collector = data;
    const Session *session = selection_find(collector->selection, stored->session);
    if (!session)
        return;
    Passage passage = {.session_index = (uint32_t)(session - collector->selection->sessions),
                       .vector = string_table_add(collector->texts, stored->text),
                       .bias = stored->first_step ? -SUBGOAL_PENALTY : 0,
                       .first_step = stored->first_step,
                       .last_step = stored->last_step,
                       .steps = stored->steps};
    g_array_append_val(collector->all, passage);
    if (passage.first_step && session->counts[CHANNEL_ACTIONS] == 0)
        add_phrases(collector->all, collector->texts, passage, stored->text);
}

PassageIndex *passages_read(const Study *study, SentenceEncoder *encoder, bool of_intentions,
                            GError **error)
{
    g_autoptr(PassageIndex) passages = g_new(PassageIndex, 1);
    *passages = (PassageIndex){.all = g_array_new(false, false, sizeof(Passage)),
                               .routes = g_new(uint32_t, study->selection->count + 1),
                               .session_count = study->selection->count,
                               .width = encoder_dimensions(encoder)};
    g_autoptr(StringTable) texts = string_table_new();
    uint32_t *routes = passages->routes;
    for (size_t i = 0; i < passages->session_count; i++)
        routes[i] = NO_STRING;
    PassageCollector collector = {study->selection, passages->all, routes, texts};
    search_visit_passages(study->workspace, of_intentions, collect_passage, &collector);
    if (encoder_adapter(encoder) && !of_intentions)
        search_visit_routes(study->workspace, MAX_ROUTE_CHARACTERS, collect_route, &collector);
    Passage *all = &g_array_index(passages->all, Passage, 0);
    g_autofree uint32_t *rows = g_new(uint32_t, texts->count + 1);
    g_autofree int64_t *owners = g_new0(int64_t, texts->count + 1);
    for (size_t i = 0; i < passages->all->len; i++)
        owners[all[i].vector] = study->selection->sessions[all[i].session_index].id;
    for (size_t i = 0; i < passages->session_count; i++)
        if (routes[i] != NO_STRING)
            owners[routes[i]] = study->selection->sessions[i].id;
    g_autofree VectorElement *vectors = embeddings_of_summaries(study, encoder, texts, owners, rows,
                                                                &passages->vector_count, error);
    if (!vectors)
        return NULL;
    for (size_t i = 0; i < passages->all->len; i++)
        all[i].vector = rows[all[i].vector];
    for (size_t i = 0; i < passages->session_count; i++)
        if (routes[i] != NO_STRING)
            routes[i] = rows[routes[i]];
    passages->vectors =
        vector_index_new(vectors, passages->vector_count, passages->width, 1, 1, study->job, error);
    return passages->vectors ? g_steal_pointer(&passages) : NULL;
}

bool passages_compare(PassageIndex *passages, const float *vector, NearestPassage *nearest,
                      GError **error)
{
    g_autofree VectorElement *quantized = g_new(VectorElement, passages->width);
    vector_quantize(vector, passages->width, quantized);
    g_autofree float *cosines = g_new(float, passages->vector_count + 1);
    vector_index_compare(passages->vectors, quantized, 1, passages->vector_count, cosines);
    for (size_t i = 0; i < passages->session_count; i++)
        nearest[i] = (NearestPassage){.similarity = NAN};
    for (size_t i = 0; i < passages->all->len; i++) {
        const Passage *passage = &g_array_index(passages->all, Passage, i);
        float similarity = cosines[passage->vector] + passage->bias;
        uint32_t route = passages->routes[passage->session_index];
        if (!passage->first_step && route != NO_STRING)
            similarity = (similarity + cosines[route]) / 2;
        NearestPassage *best = &nearest[passage->session_index];
        if (!(similarity <= best->similarity) ||
            (similarity == best->similarity && passage->steps > best->steps))
            *best = (NearestPassage){similarity, passage->first_step, passage->last_step,
                                     passage->steps};
    }
    return vector_index_check(passages->vectors, error);
}
