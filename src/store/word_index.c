#include "store/word_index.h"

#include "store/connection.h"
#include "store/query.h"

#define BM25_K1 1.2 /* the parameters of FTS5's own bm25() */
#define BM25_B 0.75
#define UNSELECTED UINT32_MAX

enum { COMMON_TERM_COUNT = 2000 };

/* How much an occurrence counts in each FtsColumn: summary, sub-goals, actions and site. */
static const double column_weights[] = {1, 0.5, 1, 2};

typedef struct {
    int64_t id;
    uint32_t position; /* in the selection, or UNSELECTED */
    uint32_t length;   /* in tokens */
} Document;

typedef struct {
    uint32_t position;
    float score;
} Posting;

struct WordIndex {
    GArray *documents; /* of Document, in order of id */
    double mean_length;
    GHashTable *postings; /* stem -> array of Posting */
    bool warm;            /* the common terms have been read */
};

/* A row of FTS5's docsize table holds one big-endian varint for each column: its number of tokens.
 * The xColumnSize() API gives the same numbers, but only in a scan that also reads every text. */
static uint32_t sum_varints(Value blob)
{
    const uint8_t *bytes = blob.blob;
    uint32_t sum = 0;
    uint32_t number = 0;
    for (size_t i = 0; blob.type == VALUE_BLOB && i < blob.size; i++) {
        number = number << 7 | (bytes[i] & 0x7fU);
        if (bytes[i] < 0x80) {
            sum += number;
            number = 0;
        }
    }
    return sum;
}

WordIndex *word_index_new(Workspace *workspace, const Selection *selection)
{
    WordIndex *index = g_new(WordIndex, 1);
    *index = (WordIndex){.documents = g_array_new(false, false, sizeof(Document)),
                         .postings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)g_array_unref)};
    g_auto(Query) query = query_start(workspace, "search.lengths", NO_VALUES);
    while (query_next(&query)) {
        const Session *session = selection_find(selection, query_int(&query, 0));
        Document document = {query_int(&query, 0),
                             session ? (uint32_t)(session - selection->sessions) : UNSELECTED,
                             sum_varints(query_value(&query, 1))};
        g_array_append_val(index->documents, document);
        index->mean_length += document.length;
    }
    index->mean_length /= MAX(index->documents->len, 1);
    return index;
}

void word_index_free(WordIndex *index)
{
    g_array_unref(index->documents);
    g_hash_table_unref(index->postings);
    g_free(index);
}

size_t word_index_size(const WordIndex *index)
{
    return index->documents->len;
}

void word_index_lengths(const WordIndex *index, float *lengths)
{
    for (size_t i = 0; i < index->documents->len; i++) {
        Document document = g_array_index(index->documents, Document, i);
        if (document.position != UNSELECTED)
            lengths[document.position] = (float)(document.length / MAX(index->mean_length, 1));
    }
}

static int compare_id(const void *id, const void *document)
{
    return ORDER(*(const int64_t *)id, ((const Document *)document)->id);
}

/* The posting list of a stem, with each BM25 score complete. The caller frees it. */
static GArray *read_postings(const WordIndex *index, Workspace *workspace, const char *stem)
{
    GArray *postings = g_array_new(false, false, sizeof(Posting));
    size_t document_frequency = 0;
    g_auto(Query) query = query_start(workspace, "search.occurrences", VALUES(value_text(stem)));
    for (bool more = index->documents->len > 0 && query_next(&query); more; document_frequency++) {
        int64_t id = query_int(&query, 0);
        double term_frequency = 0;
        for (; more && query_int(&query, 0) == id; more = query_next(&query))
            term_frequency += column_weights[query_int(&query, 1)];
        const Document *document = bsearch(&id, index->documents->data, index->documents->len,
                                           sizeof(Document), compare_id);
        if (!document || document->position == UNSELECTED)
            continue;
        double length_norm =
            BM25_K1 * (1 - BM25_B + BM25_B * document->length / index->mean_length);
        g_array_append_vals(postings,
                            &(Posting){document->position, (float)(term_frequency * (BM25_K1 + 1) /
                                                                   (term_frequency + length_norm))},
                            1);
    }
    double idf = log((index->documents->len - (double)document_frequency + 0.5) /
                     ((double)document_frequency + 0.5));
    for (size_t i = 0; i < postings->len; i++)
        g_array_index(postings, Posting, i).score *= (float)(idf > 0 ? idf : 1e-6);
    return postings;
}

/* The cached posting list. Returns NULL if the workspace has failed. */
static const GArray *postings_of(WordIndex *index, Workspace *workspace, const char *stem)
{
    GArray *postings = g_hash_table_lookup(index->postings, stem);
    if (postings)
        return postings;
    postings = read_postings(index, workspace, stem);
    if (workspace->failure) {
        g_array_unref(postings);
        return NULL;
    }
    g_hash_table_insert(index->postings, g_strdup(stem), postings);
    return postings;
}

void word_index_warm(WordIndex *index, Workspace *workspace, Job *job)
{
    if (index->warm)
        return;
    job_begin_stage(job, 0, "indexing words");
    g_autoptr(GPtrArray) stems =
        query_strings(workspace, "search.common_stems", VALUES(value_int(COMMON_TERM_COUNT)));
    for (size_t i = 0; i < stems->len; i++)
        postings_of(index, workspace, stems->pdata[i]);
    index->warm = !workspace->failure;
}

static int keep_stem(void *stems, int flags G_GNUC_UNUSED, const char *stem, int size,
                     int start G_GNUC_UNUSED, int end G_GNUC_UNUSED)
{
    g_ptr_array_add(stems, g_strndup(stem, (size_t)size));
    return SQLITE_OK;
}

/* The word's stems, from the same tokenizer as the index uses. The caller frees them. */
static GPtrArray *stems_of(Workspace *workspace, const char *word)
{
    GPtrArray *stems = g_ptr_array_new_with_free_func(g_free);
    fts5_api *api = connection_fts5(workspace);
    fts5_tokenizer porter;
    void *data = NULL;
    Fts5Tokenizer *tokenizer = NULL;
    if (api && connection_status(workspace, api->xFindTokenizer(api, "porter", &data, &porter)) &&
        connection_status(workspace,
                          porter.xCreate(data, (const char *[]){"unicode61"}, 1, &tokenizer))) {
        porter.xTokenize(tokenizer, stems, FTS5_TOKENIZE_QUERY, word, (int)strlen(word), keep_stem);
        porter.xDelete(tokenizer);
    }
    return stems;
}

void word_index_score(WordIndex *index, Workspace *workspace, const char *word, WordScore *scores)
{
    g_autoptr(GPtrArray) stems = stems_of(workspace, word);
    for (size_t s = 0; s < stems->len; s++) {
        const GArray *postings = postings_of(index, workspace, stems->pdata[s]);
        for (size_t i = 0; postings && i < postings->len; i++) {
            Posting posting = g_array_index(postings, Posting, i);
            scores[posting.position].score += posting.score;
            scores[posting.position].matched_terms += s == 0;
        }
    }
}

void intentions_score_word(Workspace *workspace, const Selection *selection, const char *word,
                           WordScore *scores)
{
    g_autofree char *quoted = g_strconcat("\"", word, "\"", NULL);
    g_auto(Query) row = query_start(workspace, "intentions.rank", VALUES(value_text(quoted)));
    while (query_next(&row)) {
        const Session *session = selection_find(selection, query_int(&row, 0));
        if (!session)
            continue;
        WordScore *score = &scores[session - selection->sessions];
        score->score += (float)query_real(&row, 1);
        score->matched_terms++;
    }
}
