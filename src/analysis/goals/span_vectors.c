#include "analysis/goals/span_vectors.h"

#include "analysis/summaries/summaries.h"
#include "ml/tfidf.h"
#include "text/route_text.h"
#include "text/words.h"
#include "util/random.h"

#include <libstemmer.h>

#define WORDS_SHARE 0.3F /* of a similarity by both */
/* That of a word in one of 200 texts. Rarer words are mostly values, and would drown the rest in a
 * large log. */
#define MAX_IDF 5.6
/* The mean embedding is what all the routes share, such as their site. Only this part of it is
 * taken away: in a log with one goal, the mean is that goal, and the rest is noise. */
#define CENTRING (1 / 3.0)
#define UNTUNED_CENTRING                                                                           \
    (2 / 3.0) /* without an adapter for goals, all routes lie closer together */
/* The mean is also shrunk as if this many more routes lay at the origin, since a few routes have no
 * mean to speak of. */
#define MEAN_PRIOR_ROUTES 10
/* Routes on one interface share its menus, whatever their goals. This part of what sets an
 * interface's mean apart from the whole mean is taken away too. */
#define INTERFACE_CENTRING 0.5

/* The words get a column each, or share columns (feature hashing) if that would take more than
 * about WORD_CELLS floats. */
enum { WORD_CELLS = 1 << 23, MIN_WORD_COLUMNS = 256, MAX_WORD_COLUMNS = 2048 };

uint32_t *span_text_uses(const Spans *spans)
{
    uint32_t *uses = g_new0(uint32_t, spans->texts->count + 1);
    for (size_t i = 0; i < spans->all->len; i++)
        uses[span_at(spans, i)->text] += !span_is_story(span_at(spans, i));
    return uses;
}

/* The distinct stems of each text's content words, by the Snowball English stemmer. */
typedef struct {
    struct sb_stemmer *stemmer;
    StringTable *words, *stems;
    GArray *stem_of;      /* of Symbol, by word: its stem, or NO_STRING for a stop word */
    GArray *last_text;    /* of size_t, by stem: the last text that had it, from 1 */
    Sequences *documents; /* the stems of each text */
    GArray *emphases;     /* of float: one for each of those, text after text */
} Stems;

static void stems_clear(Stems *stems)
{
    sb_stemmer_delete(stems->stemmer);
    string_table_free(stems->words);
    string_table_free(stems->stems);
    g_array_unref(stems->stem_of);
    g_array_unref(stems->last_text);
    sequences_free(stems->documents);
    g_array_unref(stems->emphases);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stems, stems_clear)

static Symbol stem_of(Stems *stems, const char *word)
{
    uint32_t id = string_table_add(stems->words, word);
    if (id == stems->stem_of->len) {
        const sb_symbol *stem =
            sb_stemmer_stem(stems->stemmer, (const sb_symbol *)word, (int)strlen(word));
        Symbol symbol =
            is_content_word(word) ? string_table_add(stems->stems, (const char *)stem) : NO_STRING;
        g_array_append_val(stems->stem_of, symbol);
        g_array_set_size(stems->last_text, stems->stems->count);
    }
    return g_array_index(stems->stem_of, Symbol, id);
}

/* Adds to the text's `document` (of Symbol) those stems of a phrase that it lacks. */
static void add_phrase(Stems *stems, const char *phrase, float emphasis, GArray *document)
{
    g_autoptr(GPtrArray) words = words_split(phrase);
    size_t text = stems->documents->count + 1;
    for (size_t i = 0; i < words->len; i++) {
        Symbol stem = stem_of(stems, words->pdata[i]);
        if (stem == NO_STRING || g_array_index(stems->last_text, size_t, stem) == text)
            continue;
        g_array_index(stems->last_text, size_t, stem) = text;
        g_array_append_val(document, stem);
        g_array_append_val(stems->emphases, emphasis);
    }
}

/* A route's last steps say most about where it was going. `site` may be empty. */
static void add_route(Stems *stems, const Route *route, const char *site)
{
    g_autoptr(GArray) document = g_array_sized_new(false, false, sizeof(Symbol), 1);
    add_phrase(stems, site, 1, document);
    g_autoptr(GPtrArray) steps = route_step_texts(route);
    for (size_t from_end = 1; from_end <= steps->len; from_end++)
        add_phrase(stems, steps->pdata[steps->len - from_end], 1 / sqrtf((float)from_end),
                   document);
    sequences_append(stems->documents, &g_array_index(document, Symbol, 0), document->len);
}

/* Numbers the stems. If they are more than `limit`, those of one text, which add to no similarity,
 * get NO_STRING. The caller frees the array. */
static uint32_t *number_stems(const Stems *stems, size_t limit, size_t *numbered)
{
    size_t count = stems->stems->count;
    g_autofree size_t *frequencies = document_frequencies(stems->documents, count);
    uint32_t *numbers = g_new0(uint32_t, count + 1);
    uint32_t next = 0;
    for (size_t stem = 0; stem < count; stem++)
        numbers[stem] = count <= limit || frequencies[stem] > 1 ? next++ : NO_STRING;
    *numbered = next;
    return numbers;
}

static bool has_several_interfaces(const Spans *spans)
{
    for (size_t i = 1; i < spans->all->len; i++)
        if (g_strcmp0(span_at(spans, i)->route.interface, span_at(spans, 0)->route.interface) != 0)
            return true;
    return false;
}

/* Returns rows of `first_column` zeros and then tf-idf weights, of unit length with the stems that
 * have no column. A whole session's site counts among its words if there are several, and no
 * encoder reads them. */
static DenseMatrix word_vectors(const Spans *spans, size_t first_column, Job *job)
{
    const StringTable *texts = spans->texts;
    g_auto(Stems) stems = {sb_stemmer_new("english", NULL),
                           string_table_new(),
                           string_table_new(),
                           g_array_new(false, false, sizeof(Symbol)),
                           g_array_new(false, true, sizeof(size_t)),
                           sequences_new(0),
                           g_array_sized_new(false, false, sizeof(float), 1)};
    bool uses_sites = first_column == 0 && has_several_interfaces(spans);
    job_begin_stage(job, texts->count, "weighing words");
    for (size_t i = 0; i < spans->all->len && !job_cancelled(job); i++) {
        const Span *span = span_at(spans, i);
        if (span->text < stems.documents->count) /* texts are numbered as they come */
            continue;
        bool has_site = uses_sites && span->first_step == 0 && !span_is_story(span);
        g_autofree char *site = has_site ? session_site(span->session) : g_strdup("");
        Route task = span_task_steps(span);
        add_route(&stems, &task, site);
        job_advance(job, 1);
    }
    size_t affordable = CLAMP(WORD_CELLS / (texts->count + 1), MIN_WORD_COLUMNS, MAX_WORD_COLUMNS);
    size_t numbered = 0;
    g_autofree uint32_t *numbers = number_stems(&stems, affordable, &numbered);
    g_autofree double *idf = tfidf_fit(stems.documents, stems.stems->count);
    size_t width = CLAMP(numbered, 1, affordable);
    DenseMatrix vectors = dense_new(texts->count, first_column + width);
    const float *emphasis = &g_array_index(stems.emphases, float, 0);
    for (size_t text = 0; text < stems.documents->count; text++) {
        float *row = dense_row(vectors, text) + first_column;
        const Symbol *document = sequence_at(stems.documents, text);
        float unshared = 0;
        for (size_t i = 0; i < sequence_length(stems.documents, text); i++, emphasis++) {
            float weight = *emphasis * (float)fmin(idf[document[i]], MAX_IDF);
            uint32_t number = numbers[document[i]];
            if (number == NO_STRING)
                unshared += weight * weight;
            else
                row[number % width] += random_mix(number) & 1 ? weight : -weight;
        }
        dense_scale(row, 1 / sqrtf(dense_dot(row, row, width) + unshared + 1e-12F), width);
    }
    return vectors;
}

/* Embeds the texts that have uses, into the first columns of their rows. */
static bool embed_used_texts(const Study *study, SentenceEncoder *encoder, const Spans *spans,
                             const uint32_t *uses, DenseMatrix vectors, GError **error)
{
    g_autofree int64_t *owners = g_new0(int64_t, vectors.rows + 1);
    g_autofree const char **texts = g_new0(const char *, vectors.rows + 1);
    for (size_t i = 0; i < spans->all->len; i++)
        owners[span_at(spans, i)->text] = span_at(spans, i)->session->id;
    size_t count = 0;
    for (size_t text = 0; text < vectors.rows; text++) {
        if (uses[text] > 0) {
            owners[count] = owners[text];
            texts[count++] = spans->texts->items[text];
        }
    }
    g_autofree VectorElement *rows = embeddings_of(study, encoder, texts, owners, count, error);
    if (!rows)
        return false;
    size_t width = encoder_dimensions(encoder);
    for (size_t text = 0, row = 0; text < vectors.rows; text++)
        if (uses[text] > 0)
            embedding_to_floats(rows + width * row++, width, dense_row(vectors, text));
    return true;
}

void embedding_to_floats(const VectorElement *embedding, size_t width, float *vector)
{
    for (size_t i = 0; i < width; i++)
        vector[i] = embedding[i];
    dense_set_length(vector, 1, width);
}

void vectors_centre(DenseMatrix vectors, size_t width, const uint32_t *uses, double part,
                    double prior)
{
    g_autofree float *sum = g_new0(float, width + 1);
    double total = prior;
    for (size_t row = 0; row < vectors.rows; row++) {
        dense_add_scaled(sum, dense_row(vectors, row), (float)uses[row], width);
        total += uses[row];
    }
    for (size_t row = 0; row < vectors.rows; row++) {
        if (uses[row] > 0) {
            dense_add_scaled(dense_row(vectors, row), sum, (float)(-part / total), width);
            dense_set_length(dense_row(vectors, row), 1, width);
        }
    }
}

/* Each text's interface, as a number below `*count`. Sub-goals and windows are worded without their
 * interface, so they all have one number. The caller frees the array. */
static uint32_t *number_interfaces(const Spans *spans, size_t *count)
{
    g_autoptr(StringTable) names = string_table_new();
    uint32_t *numbers = g_new0(uint32_t, spans->texts->count + 1);
    for (size_t i = 0; i < spans->all->len; i++) {
        const Span *span = span_at(spans, i);
        const char *name = span->first_step == 0 ? span->route.interface : NULL;
        numbers[span->text] = string_table_add(names, name ? name : "");
    }
    *count = names->count;
    return numbers;
}

/* Takes a part of each interface's own mean from the first `width` columns of its texts. */
static void centre_interfaces(const Spans *spans, const uint32_t *uses, DenseMatrix vectors,
                              size_t width)
{
    size_t count = 0;
    g_autofree uint32_t *interfaces = number_interfaces(spans, &count);
    g_auto(DenseMatrix) sums = dense_new(count + 1, width); /* the last row is that of all */
    g_autofree double *totals = g_new0(double, count + 1);
    for (size_t text = 0; text < vectors.rows; text++) {
        dense_add_scaled(dense_row(sums, interfaces[text]), dense_row(vectors, text),
                         (float)uses[text], width);
        dense_add_scaled(dense_row(sums, count), dense_row(vectors, text), (float)uses[text],
                         width);
        totals[interfaces[text]] += uses[text];
        totals[count] += uses[text];
    }
    for (size_t text = 0; text < vectors.rows; text++) {
        if (uses[text] == 0)
            continue;
        double own = totals[interfaces[text]];
        double part = INTERFACE_CENTRING / (own + MEAN_PRIOR_ROUTES);
        dense_add_scaled(dense_row(vectors, text), dense_row(sums, interfaces[text]), (float)-part,
                         width);
        dense_add_scaled(dense_row(vectors, text), dense_row(sums, count),
                         (float)(part * own / totals[count]), width);
    }
}

bool span_vectors(const Study *study, const Spans *spans, SearchMode mode, DenseMatrix *vectors,
                  GError **error)
{
    size_t width = mode.encoder ? encoder_dimensions(mode.encoder) : 0;
    *vectors = word_vectors(spans, width, study->job);
    if (!mode.encoder)
        return job_check(study->job, error);
    g_autofree uint32_t *uses = span_text_uses(spans);
    if (!job_check(study->job, error) ||
        !embed_used_texts(study, mode.encoder, spans, uses, *vectors, error))
        return false;
    centre_interfaces(spans, uses, *vectors, width);
    double centring = encoder_adapter(mode.encoder) ? CENTRING : UNTUNED_CENTRING;
    vectors_centre(*vectors, width, uses, centring, MEAN_PRIOR_ROUTES);
    float words_share = mode.by_words ? WORDS_SHARE : 0;
    for (size_t text = 0; text < vectors->rows; text++) {
        float *row = dense_row(*vectors, text);
        if (uses[text] > 0) {
            dense_scale(row, sqrtf(1 - words_share), width);
            dense_scale(row + width, sqrtf(words_share), vectors->columns - width);
        }
    }
    return true;
}
