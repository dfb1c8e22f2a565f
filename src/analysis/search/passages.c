#include "analysis/search/passages.h"

#include "text/embedding_text.h"

/* docs/search.md says what these do. */
#define SUBGOAL_HANDICAP 0.15F
#define AMOUNT_BONUS 0.015F /* for each doubling */

typedef struct {
    uint32_t place; /* of its session in the selection */
    uint32_t vector;
    float bias; /* added to its cosine */
    uint32_t first_step, last_step, steps;
} Passage;

struct PassageIndex {
    GArray *all; /* of Passage */
    VectorIndex *vectors;
    size_t session_count, vector_count, width;
};

void passages_free(PassageIndex *passages)
{
    g_array_unref(passages->all);
    g_clear_pointer(&passages->vectors, vector_index_free);
    g_free(passages);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PassageIndex, passages_free)

/* A stretch of raw input is also each thing done in it, which its other doings would water down. */
static void add_phrases(GArray *all, StringTable *texts, Passage stretch, const char *description)
{
    g_auto(GStrv) phrases = input_summary_phrases(description);
    for (char **phrase = phrases; *phrase; phrase++) {
        Passage passage = stretch;
        passage.vector = string_table_add(texts, *phrase);
        passage.bias += AMOUNT_BONUS * log2f((float)input_phrase_count(*phrase));
        g_array_append_val(all, passage);
    }
}

static void read_texts(const Study *study, bool of_intentions, GArray *all, StringTable *texts)
{
    g_auto(Query) query = query_start(
        study->workspace, of_intentions ? "intentions.passages" : "search.passages", NO_VALUES);
    while (query_next(&query)) {
        const Session *session = selection_find(study->selection, query_int(&query, 0));
        if (!session)
            continue;
        Passage passage = {.place = (uint32_t)(session - study->selection->sessions),
                           .vector = string_table_add(texts, query_text(&query, 1)),
                           .first_step = (uint32_t)query_int(&query, 2),
                           .last_step = (uint32_t)query_int(&query, 3),
                           .steps = (uint32_t)query_int(&query, 4)};
        passage.bias = passage.first_step ? -SUBGOAL_HANDICAP : 0;
        g_array_append_val(all, passage);
        if (passage.first_step && session->counts[CHANNEL_ACTIONS] == 0)
            add_phrases(all, texts, passage, query_text(&query, 1));
    }
}

PassageIndex *passages_read(const Study *study, SentenceEncoder *encoder, bool of_intentions,
                            GError **error)
{
    g_autoptr(PassageIndex) passages = g_new(PassageIndex, 1);
    *passages = (PassageIndex){.all = g_array_new(false, false, sizeof(Passage)),
                               .session_count = study->selection->count,
                               .width = encoder_dimensions(encoder)};
    g_autoptr(StringTable) texts = string_table_new();
    read_texts(study, of_intentions, passages->all, texts);
    Passage *all = &g_array_index(passages->all, Passage, 0);
    g_autofree uint32_t *rows = g_new(uint32_t, texts->count + 1);
    g_autofree int64_t *owners = g_new0(int64_t, texts->count + 1);
    for (size_t i = 0; i < passages->all->len; i++)
        owners[all[i].vector] = study->selection->sessions[all[i].place].id;
    g_autofree VectorElement *vectors = embeddings_of_summaries(study, encoder, texts, owners, rows,
                                                                &passages->vector_count, error);
    if (!vectors)
        return NULL;
    for (size_t i = 0; i < passages->all->len; i++)
        all[i].vector = rows[all[i].vector];
    passages->vectors =
        vector_index_new(vectors, passages->vector_count, passages->width, 1, 1, study->job, error);
    return passages->vectors ? g_steal_pointer(&passages) : NULL;
}

bool passages_compare(PassageIndex *passages, const float *vector, NearestPassage *nearest,
                      GError **error)
{
    g_autofree VectorElement *rounded = g_new(VectorElement, passages->width);
    vector_quantize(vector, passages->width, rounded);
    g_autofree float *cosines = g_new(float, passages->vector_count + 1);
    vector_index_compare(passages->vectors, rounded, 1, passages->vector_count, cosines);
    for (size_t i = 0; i < passages->session_count; i++)
        nearest[i] = (NearestPassage){.similarity = NAN};
    for (size_t i = 0; i < passages->all->len; i++) {
        const Passage *passage = &g_array_index(passages->all, Passage, i);
        float nearness = cosines[passage->vector] + passage->bias;
        NearestPassage *best = &nearest[passage->place];
        if (!(nearness <= best->similarity) ||
            (nearness == best->similarity && passage->steps > best->steps))
            *best =
                (NearestPassage){nearness, passage->first_step, passage->last_step, passage->steps};
    }
    return vector_index_check(passages->vectors, error);
}
