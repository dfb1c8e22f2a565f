#include "analysis/recognition/top_features.h"

#include "data/privacy.h"
#include "lexicon/describe.h"

enum { ACTIVITIES_PER_TASK = 5, OTHER_FEATURES_PER_TASK = 4 };

typedef struct {
    size_t column;
    double weight;
} WeightedColumn;

static int compare_heaviest_first(const void *a, const void *b)
{
    return ORDER(((const WeightedColumn *)b)->weight, ((const WeightedColumn *)a)->weight);
}

/* Appends to `chosen` the `limit` heaviest of the columns from `first` to before `end`. */
static void add_heaviest(GArray *chosen, const LogisticRegression *regression, size_t task,
                         size_t first, size_t end, unsigned limit)
{
    g_autoptr(GArray) positive = g_array_new(false, false, sizeof(WeightedColumn));
    for (size_t column = first; column < end; column++) {
        double weight = regression->weights[column * regression->class_count + task];
        if (weight > 0)
            g_array_append_vals(positive, &(WeightedColumn){column, weight}, 1);
    }
    g_array_sort(positive, compare_heaviest_first); /* stable, so ties stay in column order */
    g_array_append_vals(chosen, positive->data, MIN(positive->len, limit));
}

static const char *participant_of(const Corpus *corpus, size_t sequence)
{
    return ((const Session *)corpus->sessions->pdata[sequence])->participant;
}

/* Whether too few participants have an n-gram of strokes for it to be shown. */
static bool ngram_is_rare(const Corpus *corpus, const EventKind *kinds, WindowFeature ngram)
{
    g_autoptr(StringTable) participants = string_table_new();
    g_autoptr(GArray) ngrams = g_array_new(false, false, sizeof(WindowFeature));
    for (size_t s = 0; s < corpus->sequences->count && privacy_is_rare(participants->count); s++) {
        g_array_set_size(ngrams, 0);
        extract_stroke_features(sequence_at(corpus->sequences, s),
                                sequence_length(corpus->sequences, s), kinds, ngrams);
        for (size_t i = 0; i < ngrams->len; i++)
            if (g_array_index(ngrams, WindowFeature, i) == ngram)
                string_table_add(participants, participant_of(corpus, s));
    }
    return privacy_is_rare(participants->count);
}

/* The same for an atom or an activity of the vocabulary. */
static bool symbol_is_rare(const Corpus *corpus, const Lexicon *lexicon, Symbol symbol)
{
    size_t atom_count = lexicon->vocabulary->atom_count;
    if (symbol >= atom_count)
        return privacy_is_rare(lexicon->participants[symbol - atom_count]);
    g_autoptr(StringTable) participants = string_table_new();
    for (size_t s = 0; s < corpus->sequences->count && privacy_is_rare(participants->count); s++)
        for (size_t i = 0; i < sequence_length(corpus->sequences, s); i++)
            if (sequence_at(corpus->sequences, s)[i] == symbol)
                string_table_add(participants, participant_of(corpus, s));
    return privacy_is_rare(participants->count);
}

/* Rare typing is secret however short it is, since several n-grams together could spell a word. */
static Activity describe_feature(const Corpus *corpus, const EventKind *kinds,
                                 WindowFeature feature)
{
    if (feature_group(feature) != FEATURES_STROKES)
        return (Activity){.description = feature_describe(feature)};
    Symbol symbols[MAX_NGRAM];
    Atom atoms[MAX_NGRAM];
    size_t count = feature_strokes(feature, symbols);
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        atoms[i] = atom_parse(corpus->atoms->items[symbols[i]], corpus->modality);
        text_append_item(names, " ", corpus->atoms->items[symbols[i]]);
    }
    g_autofree char *typed = printable_keys(atoms, count);
    return (Activity){.atoms = g_string_free(names, false),
                      .abbreviated = abbreviate_atoms(atoms, count),
                      .description = describe_atoms(atoms, count),
                      .secret = *typed && ngram_is_rare(corpus, kinds, feature)};
}

static Activity describe_symbol(const Corpus *corpus, const Lexicon *lexicon, Symbol symbol)
{
    Activity activity = lexicon_activity(lexicon, symbol);
    activity.secret |= activity.has_printable_keys && symbol_is_rare(corpus, lexicon, symbol);
    return activity;
}

static void top_feature_clear(void *data)
{
    activity_clear(&((TopFeature *)data)->activity);
}

GArray *top_features(const Study *study, const TaskModel *model, const Lexicon *lexicon,
                     GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, model->modality, error);
    if (!corpus)
        return NULL;
    g_autofree EventKind *kinds = atom_kinds(corpus->atoms, corpus->modality);
    const LogisticRegression *regression = model->linear->model;
    size_t symbols = vocabulary_size(model->vocabulary);
    GArray *result = g_array_new(false, false, sizeof(TopFeature));
    g_array_set_clear_func(result, top_feature_clear);
    for (size_t task = 0; task < regression->class_count; task++) {
        g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(WeightedColumn));
        add_heaviest(chosen, regression, task, 0, symbols, ACTIVITIES_PER_TASK);
        add_heaviest(chosen, regression, task, symbols, regression->feature_count,
                     OTHER_FEATURES_PER_TASK);
        for (size_t i = 0; i < chosen->len; i++) {
            WeightedColumn heavy = g_array_index(chosen, WeightedColumn, i);
            TopFeature top = {.task = model->tasks->items[task], .weight = heavy.weight};
            if (heavy.column < symbols) {
                top.group = FEATURES_ACTIVITIES;
                top.activity = describe_symbol(corpus, lexicon, (Symbol)heavy.column);
            } else {
                WindowFeature feature =
                    g_array_index(model->linear->features, WindowFeature, heavy.column - symbols);
                top.group = feature_group(feature);
                top.activity = describe_feature(corpus, kinds, feature);
            }
            g_array_append_val(result, top);
        }
    }
    return result;
}
