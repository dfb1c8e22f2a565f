#include "analysis/recognition/top_features.h"

#include "analysis/vocabulary/occurrences.h"
#include "data/privacy.h"
#include "lexicon/describe.h"

enum { ACTIVITIES_PER_TASK = 5, OTHER_FEATURES_PER_TASK = 4, SAMPLES_PER_SESSION = 50 };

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

/* What describes features from their occurrences in one task. The corpus and the lexicon have the
 * same sessions. */
typedef struct {
    const Corpus *corpus;
    const EventKind *kinds; /* of the corpus's atoms */
    const Lexicon *lexicon;
    OccurrenceFinder *finder;
    const GArray *sessions; /* the task's, as a group of the lexicon */
} TaskSessions;

/* Whether the n-gram starts at the stroke `atoms[at]`. If so, `states` has each stroke's state,
 * which for a run of moves is that of its middle. */
static bool read_ngram(const TaskSessions *task, size_t session, size_t at, const Symbol *ngram,
                       size_t count, AtomState *states)
{
    const Symbol *atoms = sequence_at(task->corpus->sequences, session);
    size_t length = sequence_length(task->corpus->sequences, session);
    for (size_t n = 0; n < count; n++) {
        if (at == length || atoms[at] != ngram[n])
            return false;
        size_t first = at++;
        while (at < length && !starts_stroke(atoms, at, task->kinds))
            at++;
        size_t middle =
            task->kinds[atoms[first]] == EVENT_MOUSE_MOVE ? (first + at - 1) / 2 : first;
        /* Strokes leave releases out, so keys would all seem to overlap. */
        states[n] = occurrences_states(task->finder, session)[middle] | STATE_NO_RELEASES;
    }
    return true;
}

/* The states of an n-gram's first occurrences in each session, as describe_atoms() takes them. The
 * caller frees the array. */
static GPtrArray *sample_ngram(const TaskSessions *task, const Symbol *ngram, size_t count)
{
    GPtrArray *samples = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < task->sessions->len; i++) {
        size_t session = g_array_index(task->sessions, size_t, i);
        const Symbol *atoms = sequence_at(task->corpus->sequences, session);
        size_t length = sequence_length(task->corpus->sequences, session);
        AtomState states[MAX_NGRAM];
        for (size_t at = 0, limit = samples->len + SAMPLES_PER_SESSION;
             at < length && samples->len < limit; at++)
            if (starts_stroke(atoms, at, task->kinds) &&
                read_ngram(task, session, at, ngram, count, states))
                g_ptr_array_add(samples, g_memdup2(states, count));
    }
    return samples;
}

/* Rare typing is secret however short it is, since several n-grams together could spell a word. */
static Activity describe_feature(const TaskSessions *task, WindowFeature feature)
{
    if (feature_group(feature) != FEATURES_STROKES)
        return (Activity){.description = feature_describe(feature)};
    const Corpus *corpus = task->corpus;
    Symbol symbols[MAX_NGRAM];
    Atom atoms[MAX_NGRAM];
    size_t count = feature_strokes(feature, symbols);
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        atoms[i] = atom_parse(corpus->atoms->items[symbols[i]], corpus->modality);
        atoms[i].state = STATE_NO_RELEASES;
        text_append_item(names, " ", corpus->atoms->items[symbols[i]]);
    }
    g_autofree char *typed = printable_keys(atoms, count);
    g_autoptr(GPtrArray) samples = sample_ngram(task, symbols, count);
    return (Activity){.atoms = g_string_free(names, false),
                      .abbreviated = abbreviate_atoms(atoms, count),
                      .description = describe_atoms(atoms, count, samples),
                      .secret = *typed && ngram_is_rare(corpus, task->kinds, feature)};
}

static Activity describe_symbol(const TaskSessions *task, const StateSamples *samples,
                                Symbol symbol)
{
    Activity activity = lexicon_activity_in(task->lexicon, symbol, samples);
    activity.secret |=
        activity.has_printable_keys && symbol_is_rare(task->corpus, task->lexicon, symbol);
    return activity;
}

static void top_feature_clear(void *data)
{
    activity_clear(&((TopFeature *)data)->activity);
}

static void add_task(GArray *result, const TaskModel *model, size_t task,
                     const TaskSessions *sessions)
{
    const LogisticRegression *regression = model->linear->model;
    size_t symbols = vocabulary_size(model->vocabulary);
    g_autoptr(StateSamples) samples = occurrences_sample(sessions->finder, sessions->sessions);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(WeightedColumn));
    add_heaviest(chosen, regression, task, 0, symbols, ACTIVITIES_PER_TASK);
    add_heaviest(chosen, regression, task, symbols, regression->feature_count,
                 OTHER_FEATURES_PER_TASK);
    for (size_t i = 0; i < chosen->len; i++) {
        WeightedColumn heavy = g_array_index(chosen, WeightedColumn, i);
        TopFeature top = {.task = model->tasks->items[task], .weight = heavy.weight};
        if (heavy.column < symbols) {
            top.group = FEATURES_ACTIVITIES;
            top.activity = describe_symbol(sessions, samples, (Symbol)heavy.column);
        } else {
            WindowFeature feature =
                g_array_index(model->linear->features, WindowFeature, heavy.column - symbols);
            top.group = feature_group(feature);
            top.activity = describe_feature(sessions, feature);
        }
        g_array_append_val(result, top);
    }
}

GArray *top_features(const Study *study, const TaskModel *model, Lexicon *lexicon, GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, model->modality, error);
    g_autoptr(OccurrenceFinder) finder = corpus ? occurrences_new(study, lexicon, error) : NULL;
    if (!finder)
        return NULL;
    g_autofree EventKind *kinds = atom_kinds(corpus->atoms, corpus->modality);
    GArray *result = g_array_new(false, false, sizeof(TopFeature));
    g_array_set_clear_func(result, top_feature_clear);
    for (size_t task = 0; task < model->tasks->count; task++) {
        g_autoptr(GArray) sessions = g_array_new(false, false, sizeof(size_t));
        for (size_t i = 0; i < corpus->sessions->len; i++)
            if (g_strcmp0(((const Session *)corpus->sessions->pdata[i])->task,
                          model->tasks->items[task]) == 0)
                g_array_append_val(sessions, i);
        add_task(result, model, task, &(TaskSessions){corpus, kinds, lexicon, finder, sessions});
    }
    return result;
}
