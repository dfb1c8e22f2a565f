/* sweep: encodings by windows, over one setting or many. */
#include "commands/recognition_options.h"

#include "commands/recognition_tables.h"
#include "stats/significance.h"

enum { MAX_SETTINGS = 1000 };

/* Its plans are, for each window, each encoding and each setting: the test, and after it the
 * validation if there are settings to choose among. */
typedef struct {
    GPtrArray *settings; /* of Invocation of `recognise`, without window or encoding */
    GPtrArray *labels;   /* of char *: what is varied in each */
    char **windows, **encodings;
    GArray *plans;
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    g_ptr_array_unref(sweep->settings);
    g_ptr_array_unref(sweep->labels);
    g_strfreev(sweep->windows);
    g_strfreev(sweep->encodings);
    g_array_unref(sweep->plans);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static size_t plans_of_a_setting(const Sweep *sweep)
{
    return sweep->settings->len > 1 ? 2 : 1;
}

/* The items between commas, each once. The caller frees them. */
static char **split_list(const char *list)
{
    g_autofree char *lower = g_ascii_strdown(*list ? list : " ", -1);
    g_auto(GStrv) items = g_strsplit(lower, ",", -1);
    g_autoptr(StringTable) seen = string_table_new();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **item = items; *item; item++)
        if (string_table_find(seen, g_strstrip(*item)) == NO_STRING) {
            string_table_add(seen, *item);
            g_strv_builder_add(builder, *item);
        }
    return g_strv_builder_end(builder);
}

/* Multiplies the settings by the values of "NAME=A,B". */
static bool vary(Sweep *sweep, const char *variation, GError **error)
{
    g_auto(GStrv) pair = g_strsplit(variation, "=", 2);
    if (g_strv_length(pair) < 2 || !word_in_list(pair[0], NETWORK_OPTION_NAMES " features"))
        return fail_as(error, ERROR_USAGE,
                       "--vary takes NAME=A,B, not \"%s\"\n  the names are features %s",
                       text_excerpt(variation).text, NETWORK_OPTION_NAMES);
    g_auto(GStrv) values = split_list(pair[1]);
    g_autoptr(GPtrArray) settings = g_steal_pointer(&sweep->settings);
    g_autoptr(GPtrArray) labels = g_steal_pointer(&sweep->labels);
    sweep->settings = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free);
    sweep->labels = g_ptr_array_new_with_free_func(g_free);
    if (invocation_value(settings->pdata[0], pair[0]))
        return fail_as(error, ERROR_USAGE, "%s is both varied and set, or varied twice", pair[0]);
    for (size_t i = 0; i < settings->len; i++) {
        for (char **value = values; *value; value++) {
            if (!option_check(command_find_option(&recognise_command, pair[0]), *value, error))
                return false;
            Invocation *setting = invocation_copy(settings->pdata[i]);
            const char *label = labels->pdata[i];
            invocation_set(setting, pair[0], *value);
            g_ptr_array_add(sweep->settings, setting);
            g_ptr_array_add(sweep->labels,
                            g_strconcat(label, *label ? " " : "", pair[0], "=", *value, NULL));
        }
    }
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
        invocation_set(base, (*option)->name, option_text(context, (*option)->name));
    g_autoptr(GPtrArray) variations = option_list(context, "vary");
    bool of_features = option_given(context, "features");
    for (size_t i = 0; i < variations->len; i++)
        of_features |= g_str_has_prefix(variations->pdata[i], "features=");
    if (!option_given(context, "model"))
        invocation_set(base, "model", of_features ? "linear" : "transformer");
    static const char *const grid[] = {"layers=2,4,6", "width=16,64", "rate=0.001,0.0001"};
    for (size_t i = 0; option_given(context, "grid") && i < G_N_ELEMENTS(grid); i++)
        g_ptr_array_add(variations, (char *)grid[i]);
    for (size_t i = 0; i < variations->len; i++)
        if (!vary(sweep, variations->pdata[i], error))
            return false;
    return true;
}

static bool add_plans(const CommandContext *context, Sweep *sweep, const char *window,
                      const char *encoding, GError **error)
{
    if (!option_check(&window_option, window, error))
        return false;
    for (size_t i = 0; i < sweep->settings->len; i++) {
        g_autoptr(Invocation) invocation = invocation_copy(sweep->settings->pdata[i]);
        invocation_set(invocation, "window", window);
        invocation_set(invocation, "encoding", encoding);
        RecognitionConfig config;
        if (!recognition_config_read(&context->study, invocation, &config, error))
            return false;
        if (config.model == RECOGNISER_LINEAR && sweep->settings->len == 1 && sweep->encodings[1] &&
            !(config.features & (FEATURE_BIT(FEATURES_ACTIVITIES) | FEATURE_BIT(FEATURES_PARTS))))
            return fail_as(error, ERROR_USAGE,
                           "those --features do not use the encoding, so there is nothing to "
                           "compare\n  add activities, or name one of --encodings");
        for (size_t kind = 0; kind < plans_of_a_setting(sweep); kind++) {
            config.validating = kind == 1;
            g_array_append_val(sweep->plans, config);
        }
    }
    return true;
}

static bool read_sweep(const CommandContext *context, Sweep *sweep, GError **error)
{
    RecognitionConfig first;
    if (!read_settings(context, sweep, error) ||
        !recognition_config_read(&context->study, sweep->settings->pdata[0], &first, error))
        return false;
    g_autoptr(GString) usual = g_string_new(NULL);
    for (size_t i = 0; i < WINDOW_SIZES && standard_windows(first.modality)[i] <= first.window; i++)
        text_append_item(usual, ",", small_printf("%zu", standard_windows(first.modality)[i]).text);
    sweep->windows =
        split_list(option_given(context, "windows") ? option_text(context, "windows") : usual->str);
    sweep->encodings = split_list(
        option_given(context, "encodings") ? option_text(context, "encodings")
        : first.model == RECOGNISER_LINEAR ? "none,bpe-300,bpe-600,bpe-900"
                                           : "none,ae-1,ae-2,ae-3,bpe-300,bpe-600,bpe-900");
    for (char **window = sweep->windows; *window; window++)
        for (char **encoding = sweep->encodings; *encoding; encoding++)
            if (!add_plans(context, sweep, *window, *encoding, error))
                return false;
    return true;
}

static DataSample as_group(const GArray *scores)
{
    return (DataSample){&g_array_index(scores, double, 0), scores->len};
}

/* An array of each fold's score for each of the plans, which the caller frees. */
static GPtrArray *read_scores(const CommandContext *context, const RecognitionConfig *configs,
                              size_t count, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(RecognitionResult) recognition =
            recognition_result_read(&context->study, &configs[i], 0, error);
        if (!recognition)
            return NULL;
        g_ptr_array_add(all, recognition_fold_f1s(recognition, false));
    }
    return g_steal_pointer(&all);
}

typedef struct {
    Table *scores, *anova, *tukey, *settings;
} Tables;

static Value recognise_link(Table *table, const RecognitionConfig *config)
{
    g_autofree char *options = recognition_config_options(config);
    return table_printf(table, "recognise %s", options);
}

/* Each fold takes the setting that validates best in that fold. Returns the test scores of those,
 * which the caller frees. `plans` and `scores` are of one window and encoding. */
static GArray *add_cell(const Tables *tables, const Sweep *sweep, const RecognitionConfig *configs,
                        const GPtrArray *scores)
{
    size_t step = plans_of_a_setting(sweep);
    GArray *chosen = g_array_copy(scores->pdata[0]);
    size_t flattering = 0;
    size_t usual = 0;
    g_autofree size_t *votes = g_new0(size_t, scores->len);
    for (size_t fold = 0; step > 1 && fold < chosen->len; fold++) {
        size_t best = 0;
        for (size_t i = 0; i < scores->len; i += step)
            best = as_group(scores->pdata[i + 1]).values[fold] >
                           as_group(scores->pdata[best + 1]).values[fold]
                       ? i
                       : best;
        g_array_index(chosen, double, fold) = as_group(scores->pdata[best]).values[fold];
        usual = ++votes[best] > votes[usual] ? best : usual;
    }
    Value window = value_count(configs->window);
    SmallString encoding = recognition_config_encoding(configs);
    for (size_t i = 0; step > 1 && i < scores->len; i += step) {
        double test = sample_mean(as_group(scores->pdata[i]));
        flattering = test > sample_mean(as_group(scores->pdata[flattering])) ? i : flattering;
        table_add(tables->settings,
                  VALUES(window, value_text(encoding.text),
                         value_text(sweep->labels->pdata[i / step]),
                         value_real(sample_mean(as_group(scores->pdata[i + 1]))), value_real(test),
                         value_count(votes[i]), recognise_link(tables->settings, &configs[i])));
    }
    MeanSd f1 = mean_sd(as_group(chosen).values, chosen->len);
    table_add(tables->scores,
              VALUES(value_text(recognition_config_model_name(configs)), window,
                     value_text(encoding.text), value_real(f1.mean), value_real(f1.sd),
                     step > 1 ? value_real(sample_mean(as_group(scores->pdata[flattering])))
                              : value_null(),
                     value_text(step > 1 ? sweep->labels->pdata[usual / step] : NULL),
                     recognise_link(tables->scores, &configs[usual])));
    return chosen;
}

/* `cells` has each encoding's scores at one window. */
static void add_tests(const Tables *tables, const RecognitionConfig *configs,
                      size_t plans_of_a_cell, const GPtrArray *cells)
{
    g_autofree DataSample *groups = g_new(DataSample, cells->len + 1);
    for (size_t i = 0; i < cells->len; i++)
        groups[i] = as_group(cells->pdata[i]);
    Anova anova = anova_one_way(groups, cells->len);
    Value window = value_count(configs->window);
    if (cells->len > 1)
        table_add(tables->anova, VALUES(window, value_real(anova.f), value_count(anova.between),
                                        value_count(anova.within), value_real(anova.p)));
    for (size_t a = 0; a < cells->len; a++) {
        for (size_t b = a + 1; b < cells->len; b++) {
            double difference = sample_mean(groups[a]) - sample_mean(groups[b]);
            table_add(tables->tukey,
                      VALUES(window,
                             value_text(recognition_config_encoding(
                                            &configs[(difference < 0 ? b : a) * plans_of_a_cell])
                                            .text),
                             value_text(recognition_config_encoding(
                                            &configs[(difference < 0 ? a : b) * plans_of_a_cell])
                                            .text),
                             value_real(fabs(difference)),
                             value_real(tukey_p(anova, groups[a], groups[b]))));
        }
    }
}

static Tables add_tables(Result *result, const RecognitionConfig *config)
{
    Tables tables;
    tables.scores = result_add_table(
        result,
        small_printf("%s · %s · macro F1 and its deviation over folds",
                     modality_name(config->modality), recognition_config_model_name(config))
            .text,
        COLUMNS(
            COLUMN("model", .use = USE_DATA), COLUMN("window", FORMAT_COUNT), COLUMN("encoding"),
            COLUMN("f1", FORMAT_SCORE, .heading = "F1"),
            COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"),
            COLUMN("f1_best_on_test", FORMAT_SCORE, .heading = "best on test"),
            COLUMN("setting", .heading = "most often chosen", .long_text = true, .optional = true),
            OPEN_COLUMN));
    tables.scores->chart = (Chart){.kind = CHART_BARS,
                                   .group = "window",
                                   .label = "encoding",
                                   .value = "f1",
                                   .error = "f1_sd",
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

static bool run_sweep(CommandContext *context, GError **error)
{
    g_auto(Sweep) sweep = {.settings =
                               g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free),
                           .labels = g_ptr_array_new_with_free_func(g_free),
                           .plans = g_array_new(false, false, sizeof(RecognitionConfig))};
    bool ran = false;
    if (!read_sweep(context, &sweep, error) ||
        !run_recognitions(context, &context->study,
                          &g_array_index(sweep.plans, RecognitionConfig, 0), sweep.plans->len,
                          false, &ran, error))
        return false;
    if (!ran)
        return true;
    const RecognitionConfig *configs = &g_array_index(sweep.plans, RecognitionConfig, 0);
    Tables tables = add_tables(context->result, configs);
    size_t plans_of_a_cell = sweep.settings->len * plans_of_a_setting(&sweep);
    for (char **window = sweep.windows; *window; window++) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        const RecognitionConfig *first = configs;
        for (char **encoding = sweep.encodings; *encoding; encoding++, configs += plans_of_a_cell) {
            g_autoptr(GPtrArray) scores = read_scores(context, configs, plans_of_a_cell, error);
            if (!scores)
                return false;
            g_ptr_array_add(cells, add_cell(&tables, &sweep, configs, scores));
        }
        add_tests(&tables, first, plans_of_a_cell, cells);
    }
    return completed_run_record(context, NULL, error);
}

const Command sweep_command = {
    .name = "sweep",
    .summary = "compare encodings at each size of window, with ANOVA and Tukey HSD",
    .details =
        "The default is the paper's comparison: a Transformer over bare atoms, three autoencoders "
        "and three vocabularies. It says first how long it will take, and goes on from the stored "
        "folds if it was stopped. Among several settings, each fold takes the one that does best "
        "on training participants held out for that; the figure that the best setting on the test "
        "folds gives, which flatters, stands beside it.",
    .options = OPTIONS(
        OPTION("encodings", OPTION_TEXT, "LIST", "such as none,bpe-300,ae-1"),
        OPTION("windows", OPTION_TEXT, "LIST", "such as 10,50,100"),
        OPTION("vary", OPTION_LIST, "NAME=A,B",
               "try each of these values of an option below; may be repeated"),
        OPTION("grid", OPTION_FLAG, NULL,
               "the paper's settings: 2, 4 and 6 layers, widths 16 and 64, rates 0.001 and 0.0001"),
        &estimate_option, SHARD_OPTIONS, RECOGNISER_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_sweep,
};
