/* sweep: compares encodings at each window size, choosing among hyperparameter settings. */
#include "analysis/recognition/model_selection.h"
#include "commands/completed_runs.h"
#include "commands/recognition_options.h"
#include "commands/recognition_tables.h"

enum { MAX_SETTINGS = 1000 };

/* The grid. A cell is one window size with one encoding, and has a candidate for each setting. */
typedef struct {
    char **windows, **encodings;
    GPtrArray *settings; /* of Invocation: a `recognise` without --window and --encoding */
    GPtrArray *labels;   /* of char *: for each setting, the values that were varied */
    GArray *candidates;  /* of RecognitionConfig: by window, then encoding, then setting */
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    g_strfreev(sweep->windows);
    g_strfreev(sweep->encodings);
    g_ptr_array_unref(sweep->settings);
    g_ptr_array_unref(sweep->labels);
    g_array_unref(sweep->candidates);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static const RecognitionConfig *candidate_at(const Sweep *sweep, size_t index)
{
    return &g_array_index(sweep->candidates, RecognitionConfig, index);
}

/* The distinct items between commas, in lower case. The caller frees them. */
static char **split_list(const char *list)
{
    g_autofree char *lower = g_ascii_strdown(*list ? list : " ", -1);
    g_auto(GStrv) items = g_strsplit(lower, ",", -1);
    g_autoptr(StringTable) distinct = string_table_new();
    for (char **item = items; *item; item++)
        string_table_add(distinct, g_strstrip(*item));
    char **result = g_new0(char *, distinct->count + 1);
    for (size_t i = 0; i < distinct->count; i++)
        result[i] = g_strdup(distinct->items[i]);
    return result;
}

/* Replaces each setting by one for each value of "NAME=A,B". */
static bool vary(Sweep *sweep, const char *variation, GError **error)
{
    g_auto(GStrv) pair = g_strsplit(variation, "=", 2);
    const char *name = pair[0];
    if (g_strv_length(pair) < 2 || !word_in_list(name, NETWORK_OPTION_NAMES " features"))
        return fail_as(error, ERROR_USAGE,
                       "--vary takes NAME=A,B, not \"%s\"\n  the names are features %s",
                       text_excerpt(variation).text, NETWORK_OPTION_NAMES);
    if (invocation_value(sweep->settings->pdata[0], name))
        return fail_as(error, ERROR_USAGE, "%s is both varied and set, or varied twice", name);
    g_auto(GStrv) values = split_list(pair[1]);
    unsigned old_count = sweep->settings->len;
    for (size_t i = 0; i < old_count; i++) {
        const char *label = sweep->labels->pdata[i];
        for (char **value = values; *value; value++) {
            if (!option_check(command_find_option(&recognise_command, name), *value, error))
                return false;
            Invocation *setting = invocation_copy(sweep->settings->pdata[i]);
            invocation_set(setting, name, *value);
            g_ptr_array_add(sweep->settings, setting);
            g_ptr_array_add(sweep->labels,
                            g_strconcat(label, *label ? " " : "", name, "=", *value, NULL));
        }
    }
    g_ptr_array_remove_range(sweep->settings, 0, old_count);
    g_ptr_array_remove_range(sweep->labels, 0, old_count);
    return sweep->settings->len <= MAX_SETTINGS ||
           fail_as(error, ERROR_USAGE, "that is over %d settings", MAX_SETTINGS);
}

static bool read_settings(const CommandContext *context, Sweep *sweep, GError **error)
{
    Invocation *base = invocation_new(&recognise_command);
    g_ptr_array_add(sweep->settings, base);
    g_ptr_array_add(sweep->labels, g_strdup(""));
    invocation_inherit(base, context->invocation);
    for (const Option *const *option = OPTIONS(RECOGNISER_OPTIONS); *option; option++)
        invocation_set(base, (*option)->name,
                       invocation_value(context->invocation, (*option)->name));

    g_autoptr(GPtrArray) variations = option_list(context, "vary");
    bool names_features = option_given(context, "features");
    for (size_t i = 0; i < variations->len; i++)
        names_features |= g_str_has_prefix(variations->pdata[i], "features=");
    if (!option_given(context, "model"))
        invocation_set(base, "model", names_features ? "linear" : "transformer");

    static const char *const grid[] = {"layers=2,4,6", "width=16,64", "rate=0.001,0.0001"};
    if (option_given(context, "grid"))
        for (size_t i = 0; i < G_N_ELEMENTS(grid); i++)
            g_ptr_array_add(variations, (char *)grid[i]);
    for (size_t i = 0; i < variations->len; i++)
        if (!vary(sweep, variations->pdata[i], error))
            return false;
    return true;
}

/* Reads a setting as `recognise` would. */
static bool read_config(const CommandContext *context, const Invocation *setting,
                        RecognitionConfig *config, GError **error)
{
    CommandContext recognise = *context;
    recognise.invocation = setting;
    return recognition_config_read(&recognise, config, error);
}

/* --windows, or else the standard sizes up to that of the default configuration. */
static char **read_windows(const CommandContext *context, const RecognitionConfig *defaults)
{
    if (option_given(context, "windows"))
        return split_list(option_text(context, "windows"));
    const size_t *sizes = standard_windows(defaults->modality);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < WINDOW_SIZES && sizes[i] <= defaults->window; i++)
        text_append_item(list, ",", small_printf("%zu", sizes[i]).text);
    return split_list(list->str);
}

static char **read_encodings(const CommandContext *context, RecogniserKind model)
{
    if (option_given(context, "encodings"))
        return split_list(option_text(context, "encodings"));
    return split_list(model == RECOGNISER_LINEAR ? "none,bpe-300,bpe-600,bpe-900"
                                                 : "none,ae-1,ae-2,ae-3,bpe-300,bpe-600,bpe-900");
}

static bool add_candidates(const CommandContext *context, Sweep *sweep, const char *window,
                           const char *encoding, GError **error)
{
    if (!option_check(&window_option, window, error))
        return false;
    bool only_encodings_vary = sweep->settings->len == 1 && sweep->encodings[1];
    for (size_t i = 0; i < sweep->settings->len; i++) {
        g_autoptr(Invocation) invocation = invocation_copy(sweep->settings->pdata[i]);
        invocation_set(invocation, "window", window);
        invocation_set(invocation, "encoding", encoding);
        RecognitionConfig config;
        if (!read_config(context, invocation, &config, error))
            return false;
        if (only_encodings_vary && config.model == RECOGNISER_LINEAR &&
            !(config.features & VOCABULARY_FEATURE_GROUPS))
            return fail_as(error, ERROR_USAGE,
                           "those --features do not use the encoding, so there is nothing to "
                           "compare\n  add activities, or name one of --encodings");
        g_array_append_val(sweep->candidates, config);
    }
    return true;
}

static bool read_sweep(const CommandContext *context, Sweep *sweep, GError **error)
{
    RecognitionConfig defaults;
    if (!read_settings(context, sweep, error) ||
        !read_config(context, sweep->settings->pdata[0], &defaults, error))
        return false;
    sweep->windows = read_windows(context, &defaults);
    sweep->encodings = read_encodings(context, defaults.model);
    for (char **window = sweep->windows; *window; window++)
        for (char **encoding = sweep->encodings; *encoding; encoding++)
            if (!add_candidates(context, sweep, *window, *encoding, error))
                return false;
    return true;
}

typedef struct {
    Table *scores, *anova, *tukey, *settings;
} SweepTables;

static SweepTables add_tables(Result *result, const RecognitionConfig *config)
{
    SweepTables tables;
    SmallString title =
        small_printf("%s · %s · macro F1 over folds, mean and sd", modality_name(config->modality),
                     recognition_config_model_name(config));
    tables.scores =
        result_add_table(result, title.text,
                         COLUMNS(COLUMN("model", .use = USE_DATA), COLUMN("window", FORMAT_COUNT),
                                 COLUMN("encoding"), COLUMN("f1", FORMAT_SCORE, .heading = "F1"),
                                 COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"),
                                 COLUMN("f1_best_on_test", FORMAT_SCORE, .heading = "best on test"),
                                 COLUMN("setting", .heading = "most often chosen",
                                        .long_text = true, .optional = true),
                                 OPEN_COLUMN));
    tables.scores->chart = (Chart){.kind = CHART_BARS,
                                   .group = "window",
                                   .label = "encoding",
                                   .value = "f1",
                                   .error = "f1_sd",
                                   .value_title = "macro F1",
                                   .error_title = "SD over folds",
                                   .colour_by_label = true};
    tables.anova = result_add_table(
        result, "one-way ANOVA of encodings",
        COLUMNS(COLUMN("window", FORMAT_COUNT), COLUMN("f", FORMAT_SCORE, .heading = "F"),
                COLUMN("df_between", FORMAT_COUNT, .heading = "df"),
                COLUMN("df_within", FORMAT_COUNT, .heading = "df"), COLUMN("p", FORMAT_P_VALUE)));
    tables.tukey = result_add_table(result, "Tukey HSD",
                                    COLUMNS(COLUMN("window", FORMAT_COUNT, .heading = "win."),
                                            COLUMN("higher"), COLUMN("lower"),
                                            COLUMN("difference", FORMAT_SCORE, .heading = "by"),
                                            COLUMN("p", FORMAT_P_VALUE)));
    tables.settings =
        result_add_table(result, "every setting",
                         COLUMNS(COLUMN("window", FORMAT_COUNT), COLUMN("encoding"),
                                 COLUMN("setting", .long_text = true),
                                 COLUMN("f1_validation", FORMAT_SCORE, .heading = "validation"),
                                 COLUMN("f1_test", FORMAT_SCORE, .heading = "test"),
                                 COLUMN("chosen", FORMAT_COUNT, .heading = "folds"), OPEN_COLUMN));
    return tables;
}

static void add_score_row(Table *table, const Sweep *sweep, const ModelSelection *cell)
{
    const RecognitionConfig *chosen = &cell->candidates[cell->most_chosen];
    MeanSd f1 = sample_mean_sd(sample_of_array(cell->fold_f1s));
    Value best_on_test = value_null();
    Value setting = value_null();
    if (cell->count > 1) {
        best_on_test = value_real(cell->scores[cell->best_on_test].test_f1);
        setting = value_text(sweep->labels->pdata[cell->most_chosen]);
    }
    table_add(table,
              VALUES(value_text(recognition_config_model_name(chosen)), value_count(chosen->window),
                     value_text(recognition_config_encoding(chosen).text), value_real(f1.mean),
                     value_real(f1.sd), best_on_test, setting, recognise_link(table, chosen)));
}

static void add_setting_rows(Table *table, const Sweep *sweep, const ModelSelection *cell)
{
    for (size_t i = 0; i < cell->count; i++) {
        const RecognitionConfig *candidate = &cell->candidates[i];
        CandidateScore score = cell->scores[i];
        table_add(table, VALUES(value_count(candidate->window),
                                value_text(recognition_config_encoding(candidate).text),
                                value_text(sweep->labels->pdata[i]),
                                value_real(score.validation_f1), value_real(score.test_f1),
                                value_count(score.times_chosen), recognise_link(table, candidate)));
    }
}

static const RecognitionConfig *config_of_cell(const GPtrArray *cells, size_t index)
{
    return ((const ModelSelection *)cells->pdata[index])->candidates;
}

/* `cells` has a ModelSelection for each encoding at one window size. */
static void add_test_rows(const SweepTables *tables, const GPtrArray *cells)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(TukeyPair));
    Anova anova = model_selections_compare(cells, pairs);
    Value window = value_count(config_of_cell(cells, 0)->window);
    table_add(tables->anova, VALUES(window, value_real(anova.f), value_count(anova.between),
                                    value_count(anova.within), value_real(anova.p)));
    for (size_t i = 0; i < pairs->len; i++) {
        TukeyPair pair = g_array_index(pairs, TukeyPair, i);
        SmallString higher = recognition_config_encoding(config_of_cell(cells, pair.higher));
        SmallString lower = recognition_config_encoding(config_of_cell(cells, pair.lower));
        table_add(tables->tukey, VALUES(window, value_text(higher.text), value_text(lower.text),
                                        value_real(pair.difference), value_real(pair.p)));
    }
}

static bool show_sweep(CommandContext *context, const Sweep *sweep, GError **error)
{
    const RecognitionConfig *candidates = candidate_at(sweep, 0);
    size_t per_cell = sweep->settings->len;
    SweepTables tables = add_tables(context->result, candidates);
    job_begin_stage(context->study.job, sweep->candidates->len, "scoring");
    for (char **window = sweep->windows; *window; window++) {
        g_autoptr(GPtrArray) cells =
            g_ptr_array_new_with_free_func((GDestroyNotify)model_selection_free);
        for (char **encoding = sweep->encodings; *encoding; encoding++, candidates += per_cell) {
            ModelSelection *cell =
                model_selection_read(&context->study, candidates, per_cell, error);
            if (!cell)
                return false;
            job_advance(context->study.job, per_cell);
            g_ptr_array_add(cells, cell);
            add_score_row(tables.scores, sweep, cell);
            if (per_cell > 1)
                add_setting_rows(tables.settings, sweep, cell);
        }
        if (cells->len > 1)
            add_test_rows(&tables, cells);
        const RecognitionConfig *first = config_of_cell(cells, 0);
        g_autoptr(RecognitionResult) recognition =
            recognition_result_read(&context->study, first, 0, error);
        if (!recognition)
            return false;
        recognition_notes(context, first, recognition);
    }
    return true;
}

static bool run_sweep(CommandContext *context, GError **error)
{
    g_auto(Sweep) sweep = {.settings =
                               g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free),
                           .labels = g_ptr_array_new_with_free_func(g_free),
                           .candidates = g_array_new(false, false, sizeof(RecognitionConfig))};
    if (!read_sweep(context, &sweep, error))
        return false;
    g_autoptr(GArray) configs = g_array_new(false, false, sizeof(RecognitionConfig));
    for (size_t first = 0; first < sweep.candidates->len; first += sweep.settings->len)
        model_selection_add_configs(configs, candidate_at(&sweep, first), sweep.settings->len);
    RecognitionRequest request = {.configs = &g_array_index(configs, RecognitionConfig, 0),
                                  .count = configs->len};
    if (!run_recognitions(context, request, error))
        return false;
    if (!crossval_shows_scores(context))
        return true;
    return show_sweep(context, &sweep, error) && completed_run_record(context, NULL, error);
}

const Command sweep_command = {
    .name = "sweep",
    .group = GROUP_RECOGNITION,
    .summary = "compare encodings at each window size, with ANOVA and Tukey HSD",
    .details =
        "By default it trains a Transformer on bare atoms, three autoencoders and three "
        "vocabularies. It first says how long it will take, and resumes from the stored folds if "
        "it "
        "was stopped. With several settings, each fold uses the one that does best on validation "
        "participants held out of its training set (nested cross-validation). The score of the "
        "setting that is best on the test folds stands beside it, and is too optimistic.",
    .example = "sweep --model linear --modality keyboard --windows 20,50",
    .compare = "Use `recognise` for one configuration in detail, and `curve` to vary the amount of "
               "training data.",
    .options = OPTIONS(
        OPTION("encodings", OPTION_TEXT, "LIST",
               "the encodings to compare, such as none,bpe-300,ae-1"),
        OPTION("windows", OPTION_TEXT, "LIST", "the window sizes in atoms, such as 10,50,100"),
        OPTION(
            "vary", OPTION_LIST, "NAME=A,B",
            "try each of these values of --features or of a Transformer's option; may be repeated"),
        OPTION(
            "grid", OPTION_FLAG, NULL,
            "search the published grid: 2, 4 and 6 layers, hidden sizes 16 and 64, learning rates "
            "0.001 and 0.0001"),
        &estimate_option, SHARD_OPTIONS, RECOGNISER_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_sweep,
};
