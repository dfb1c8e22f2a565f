#include "store/word_index.h"

#include "store/connection.h"

#define SATURATION 1.2 /* BM25's k1 and b, as FTS5 has them */
#define LENGTH_EFFECT 0.75
#define UNSELECTED UINT32_MAX

enum { COMMON_USES = 2000 };

/* Of the columns summary, subgoals, actions and place. */
static const double column_weights[] = {1, 0.5, 1, 2};

typedef struct {
    int64_t id;
    uint32_t place; /* in the selection, or UNSELECTED */
    uint32_t length;
} Row;

typedef struct {
    uint32_t place;
    float score;
} Posting;

struct WordIndex {
    GArray *rows; /* of Row, in order of id */
    double mean_length;
    GHashTable *postings; /* stem -> array of Posting */
    bool warm;
};

/* FTS5 keeps a row's length as a varint for each column. */
static uint32_t sum_varints(Value blob)
{
    const uint8_t *bytes = blob.blob;
    uint32_t sum = 0;
    for (uint32_t i = 0, number = 0; blob.type == VALUE_BLOB && i < blob.size; i++) {
        number = number << 7 | (bytes[i] & 0x7fU);
        sum += bytes[i] < 0x80 ? number : 0;
        number = bytes[i] < 0x80 ? 0 : number;
    }
    return sum;
}

WordIndex *word_index_new(Workspace *workspace, const Selection *selection)
{
    WordIndex *index = g_new(WordIndex, 1);
    *index = (WordIndex){.rows = g_array_new(false, false, sizeof(Row)),
                         .postings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)g_array_unref)};
    g_auto(Query) query = query_start(workspace, "search.lengths", NO_VALUES);
    while (query_next(&query)) {
        const Session *session = selection_find(selection, query_int(&query, 0));
        Row row = {query_int(&query, 0),
                   session ? (uint32_t)(session - selection->sessions) : UNSELECTED,
                   sum_varints(query_value(&query, 1))};
        g_array_append_val(index->rows, row);
        index->mean_length += row.length;
    }
    index->mean_length /= MAX(index->rows->len, 1);
    return index;
}

void word_index_free(WordIndex *index)
{
    g_array_unref(index->rows);
    g_hash_table_unref(index->postings);
    g_free(index);
}

size_t word_index_size(const WordIndex *index)
{
    return index->rows->len;
}

void word_index_lengths(const WordIndex *index, float *lengths)
{
    for (size_t i = 0; i < index->rows->len; i++) {
        Row row = g_array_index(index->rows, Row, i);
        if (row.place != UNSELECTED)
            lengths[row.place] = (float)(row.length / MAX(index->mean_length, 1));
    }
}

static int compare_id(const void *id, const void *row)
{
    return ORDER(*(const int64_t *)id, ((const Row *)row)->id);
}

static GArray *read_postings(const WordIndex *index, Workspace *workspace, const char *stem)
{
    GArray *postings = g_array_new(false, false, sizeof(Posting));
    size_t having = 0;
    g_auto(Query) query = query_start(workspace, "search.uses", VALUES(value_text(stem)));
    for (bool more = index->rows->len > 0 && query_next(&query); more; having++) {
        int64_t id = query_int(&query, 0);
        double uses = 0;
        for (; more && query_int(&query, 0) == id; more = query_next(&query))
            uses += column_weights[query_int(&query, 1)];
        const Row *row = bsearch(&id, index->rows->data, index->rows->len, sizeof(Row), compare_id);
        if (!row || row->place == UNSELECTED)
            continue;
        double damping =
            SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * row->length / index->mean_length);
        g_array_append_vals(
            postings, &(Posting){row->place, (float)(uses * (SATURATION + 1) / (uses + damping))},
            1);
    }
    double rarity = log((index->rows->len - (double)having + 0.5) / ((double)having + 0.5));
    for (size_t i = 0; i < postings->len; i++)
        g_array_index(postings, Posting, i).score *= (float)(rarity > 0 ? rarity : 1e-6);
    return postings;
}

/* NULL if the workspace has failed. */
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
        query_strings(workspace, "search.common_stems", VALUES(value_int(COMMON_USES)));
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

/* As the table's own tokenizer gives them. The caller frees them. */
static GPtrArray *stems_of(Workspace *workspace, const char *word)
{
    GPtrArray *stems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) sql = statement_text("search.library");
    fts5_api *library = NULL;
    sqlite3_stmt *statement = NULL;
    if (connection_status(workspace,
                          sqlite3_prepare_v2(workspace->db, sql->str, -1, &statement, NULL))) {
        sqlite3_bind_pointer(statement, 1, (void *)&library, "fts5_api_ptr", NULL);
        connection_status(workspace, sqlite3_step(statement));
    }
    sqlite3_finalize(statement);
    fts5_tokenizer porter;
    void *data = NULL;
    Fts5Tokenizer *tokenizer = NULL;
    if (library &&
        connection_status(workspace, library->xFindTokenizer(library, "porter", &data, &porter)) &&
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
            scores[posting.place].score += posting.score;
            scores[posting.place].matched_terms += s == 0;
        }
    }
}
