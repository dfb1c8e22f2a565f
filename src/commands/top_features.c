#include "commands/top_features.h"

#include "commands/activities.h"
#include "data/privacy.h"
#include "lexicon/describe.h"

enum { ACTIVITIES_OF_A_TASK = 5, TRAITS_OF_A_TASK = 4 };

static void add_heaviest(GArray *chosen, const LogisticRegression *weights, size_t task,
                         size_t first, size_t end, size_t most)
{
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ScoredSymbol));
    for (size_t column = first; column < end; column++)
        if (weights->weights[column * weights->class_count + task] > 0)
            g_array_append_vals(
                best,
                &(ScoredSymbol){(Symbol)column,
                                weights->weights[column * weights->class_count + task]},
                1);
    scored_symbols_keep_top(best, most);
    g_array_append_vals(chosen, best->data, best->len);
}

/* Whether the strokes are of too few people to be shown. It looks only until it knows. */
static bool is_rare(const Corpus *corpus, const EventKind *kinds, WindowFeature trait)
{
    g_autoptr(StringTable) people = string_table_new();
    g_autoptr(GArray) traits = g_array_new(false, false, sizeof(WindowFeature));
    for (size_t s = 0; s < corpus->sequences->count && privacy_is_rare(people->count); s++) {
        extract_stroke_features(sequence_at(corpus->sequences, s),
                                sequence_length(corpus->sequences, s), kinds,
                                g_array_set_size(traits, 0));
        for (size_t i = 0; i < traits->len; i++)
            if (g_array_index(traits, WindowFeature, i) == trait)
                string_table_add(people,
                                 ((const Session *)corpus->sessions->pdata[s])->participant);
    }
    return privacy_is_rare(people->count);
}

/* The markers of one person's typing would between them spell a secret, however short each is. */
static Activity trait_as_activity(const Corpus *corpus, const EventKind *kinds, WindowFeature trait)
{
    if (feature_group(trait) != FEATURES_STROKES)
        return (Activity){.description = feature_describe(trait)};
    Symbol symbols[3];
    Atom atoms[3];
    size_t count = feature_strokes(trait, symbols);
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        atoms[i] = atom_parse(corpus->atoms->items[symbols[i]], corpus->modality);
        text_append_item(names, " ", corpus->atoms->items[symbols[i]]);
    }
    g_autofree char *typed = printable_keys(atoms, count);
    return (Activity){.atoms = g_string_free(names, false),
                      .abbreviated = abbreviate_atoms(atoms, count),
                      .description = describe_atoms(atoms, count),
                      .secret = *typed && is_rare(corpus, kinds, trait)};
}

static Activity symbol_as_activity(const Corpus *corpus, const Lexicon *lexicon, Symbol symbol)
{
    Activity activity = lexicon_activity(lexicon, symbol);
    size_t atom_count = lexicon->vocabulary->atom_count;
    g_autoptr(StringTable) people = string_table_new();
    for (size_t s = 0; activity.has_printable_keys && symbol < atom_count &&
                       s < corpus->sequences->count && privacy_is_rare(people->count);
         s++)
        for (size_t i = 0; i < sequence_length(corpus->sequences, s); i++)
            if (sequence_at(corpus->sequences, s)[i] == symbol)
                string_table_add(people,
                                 ((const Session *)corpus->sessions->pdata[s])->participant);
    activity.secret |=
        activity.has_printable_keys &&
        privacy_is_rare(symbol < atom_count ? people->count
                                            : lexicon->participants[symbol - atom_count]);
    return activity;
}

bool top_features_table(CommandContext *context, const RecognitionConfig *config,
                        const TaskModel *model, GError **error)
{
    g_autoptr(Lexicon) lexicon = lexicon_for(context, config->modality, config->merges, error);
    g_autoptr(Corpus) corpus =
        lexicon ? corpus_load(&context->study, config->modality, error) : NULL;
    if (!corpus)
        return false;
    g_autofree EventKind *kinds = atom_kinds(corpus->atoms, corpus->modality);
    Table *table =
        result_add_table(context->result, "what marks each task",
                         COLUMNS(COLUMN("task"), COLUMN("feature", .use = USE_DATA),
                                 COLUMN("id", .dim = true), ACTIVITY_COLUMNS(true),
                                 COLUMN("weight", FORMAT_RATE), OPEN_COLUMN, PREVIEW_COLUMN));
    table->chart =
        (Chart){.kind = CHART_BARS, .group = "task", .label = "description", .value = "weight"};
    const LogisticRegression *weights = model->linear->model;
    size_t symbols = vocabulary_size(model->vocabulary);
    for (size_t task = 0; task < weights->class_count; task++) {
        g_autoptr(GArray) best = g_array_new(false, false, sizeof(ScoredSymbol));
        add_heaviest(best, weights, task, 0, symbols, ACTIVITIES_OF_A_TASK);
        add_heaviest(best, weights, task, symbols, weights->feature_count, TRAITS_OF_A_TASK);
        for (size_t i = 0; i < best->len; i++) {
            ScoredSymbol ranked = g_array_index(best, ScoredSymbol, i);
            WindowFeature trait = ranked.symbol < symbols
                                      ? 0
                                      : g_array_index(model->linear->features, WindowFeature,
                                                      ranked.symbol - symbols);
            g_auto(Activity) activity = trait ? trait_as_activity(corpus, kinds, trait)
                                              : symbol_as_activity(corpus, lexicon, ranked.symbol);
            table_add(table, VALUES(value_text(model->tasks->items[task]),
                                    value_text(feature_group_name(feature_group(trait))),
                                    value_text(*activity.id.text ? activity.id.text : NULL),
                                    ACTIVITY_CELLS(&activity), value_real(ranked.score),
                                    ACTIVITY_LINKS(table, &activity, NULL)));
        }
    }
    return true;
}
