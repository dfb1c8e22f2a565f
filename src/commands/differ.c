/* differ: whether two groups of participants do, by Mann-Whitney U tests. */
#include "commands/measures.h"
#include "commands/recognition_options.h"

#include "analysis/recognition/results.h"
#include "stats/significance.h"

enum { DRAWS = 5 };

/* For each side, the participant of each of the study's sessions that is in it, or NULL. */
typedef struct {
    const char **sides[2];
} Sides;

static void sides_clear(Sides *sides)
{
    g_free(sides->sides[0]);
    g_free(sides->sides[1]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

/* The test takes its two samples to be of different people, so those in both are left out. */
static bool read_sides(const CommandContext *context, Sides *sides, GError **error)
{
    const Selection *selection = context->study.selection;
    g_autofree bool *in_a = group_members(context, command_argument(context, 0), error);
    g_autofree bool *in_b =
        in_a ? group_members(context, command_argument(context, 1), error) : NULL;
    if (!in_b)
        return false;
    g_autoptr(StringTable) of_a = string_table_new();
    g_autoptr(StringTable) shared = string_table_new();
    for (size_t i = 0; i < selection->count; i++)
        if (in_a[i])
            string_table_add(of_a, selection->sessions[i].participant);
    for (size_t i = 0; i < selection->count; i++)
        if (in_b[i] && string_table_find(of_a, selection->sessions[i].participant) != NO_STRING)
            string_table_add(shared, selection->sessions[i].participant);
    for (size_t side = 0; side < 2; side++) {
        sides->sides[side] = g_new0(const char *, selection->count + 1);
        bool any = false;
        for (size_t i = 0; i < selection->count; i++) {
            const char *participant = selection->sessions[i].participant;
            if ((side ? in_b : in_a)[i] && string_table_find(shared, participant) == NO_STRING) {
                sides->sides[side][i] = participant;
                any = true;
            }
        }
        if (!any)
            return fail_as(
                error, ERROR_NO_DATA,
                "everyone in \"%s\" is in the other group too, and the test is for groups of "
                "different people\n  `measures --by KEY` and `compare` set tasks side by side",
                command_argument(context, side));
    }
    if (shared->count > 0)
        result_note(context->result, "left out %s that both groups have",
                    text_quantity(shared->count, "participant").text);
    return true;
}

static void add_test(Table *table, const char *key, const char *name, ColumnFormat format,
                     GArray *const samples[2])
{
    DataSample a = {(const double *)(void *)samples[0]->data, samples[0]->len};
    DataSample b = {(const double *)(void *)samples[1]->data, samples[1]->len};
    MannWhitney test = mann_whitney(a, b);
    if (a.count > 0 && b.count > 0)
        table_add(
            table,
            VALUES(
                value_text(key), value_text(name), value_count(a.count), value_count(b.count),
                value_real(sample_median(a)), value_real(sample_median(b)),
                value_text(value_display(value_real(sample_median(a)), format, &(SmallString){""})),
                value_text(value_display(value_real(sample_median(b)), format, &(SmallString){""})),
                value_real(test.u), value_real(test.p)));
}

static bool test_measures(const CommandContext *context, const Sides *sides, Table *table,
                          GError **error)
{
    g_autoptr(StringTable) a = string_table_new();
    g_autoptr(StringTable) b = string_table_new();
    g_autofree MeasureSums *of_a = measures_by_group(&context->study, sides->sides[0], a, error);
    g_autofree MeasureSums *of_b =
        of_a ? measures_by_group(&context->study, sides->sides[1], b, error) : NULL;
    /* A total grows with a participant's number of sessions, so its mean per session comes first.
     */
    static const Measure tested[] = {MEASURE_KEYS_PER_SESSION,
                                     MEASURE_KEYS,
                                     MEASURE_HOLD_MS,
                                     MEASURE_KEYS_PER_MINUTE,
                                     MEASURE_PAUSES_PER_MINUTE,
                                     MEASURE_PAUSED_SHARE,
                                     MEASURE_CLICKS_PER_SESSION,
                                     MEASURE_CLICKS,
                                     MEASURE_PATH_PX_PER_SESSION,
                                     MEASURE_PATH_PX,
                                     MEASURE_FITTS_A_MS,
                                     MEASURE_FITTS_B_MS};
    for (size_t m = 0; of_b && m < G_N_ELEMENTS(tested); m++) {
        Measure measure = tested[m];
        g_autoptr(GArray) first = g_array_new(false, false, sizeof(double));
        g_autoptr(GArray) second = g_array_new(false, false, sizeof(double));
        for (size_t i = 0; i < (size_t)a->count + b->count; i++) {
            double value = measure_value(i < a->count ? &of_a[i] : &of_b[i - a->count], measure);
            if (!isnan(value))
                g_array_append_val(i < a->count ? first : second, value);
        }
        const Column *column = &measure_columns[measure];
        add_test(table, column->key, column->heading, column->format, (GArray *[]){first, second});
    }
    return of_b != NULL;
}

/* Those of a side who have a labelled session of the modality, in byte order. */
static StringTable *people_of(const Selection *selection, const char *const *side,
                              Modality modality)
{
    StringTable *people = string_table_new();
    for (size_t i = 0; i < selection->count; i++)
        if (side[i] && selection->sessions[i].task &&
            session_has_modality(&selection->sessions[i], modality))
            string_table_add(people, side[i]);
    g_free(string_table_sort(people));
    return people;
}

/* Each fold's score among `size` people of a side, drawn at random. */
static GArray *scores_among(CommandContext *context, const RecognitionConfig *config,
                            const char *const *side, size_t size, Random *random, GError **error)
{
    const Selection *selection = context->study.selection;
    g_autoptr(StringTable) people = people_of(selection, side, config->modality);
    g_autofree uint32_t *ranks = g_new0(uint32_t, people->count + 1);
    for (uint32_t i = 0; i < people->count; i++)
        ranks[i] = i;
    random_shuffle(random, ranks, people->count);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (size_t i = 0; i < selection->count; i++) {
        uint32_t person = side[i] ? string_table_find(people, side[i]) : NO_STRING;
        if (person != NO_STRING && ranks[person] < size)
            text_append_item(ids, ",",
                             small_printf("%" G_GINT64_FORMAT, selection->sessions[i].id).text);
    }
    g_autofree char *condition = g_strconcat("id IN (", ids->str, ")", NULL);
    g_autoptr(Selection) drawn = selection_load(context->study.workspace, condition, error);
    Study study = study_with_selection(&context->study, drawn);
    g_autoptr(RecognitionResult) recognition =
        drawn && run_recognitions(context, &study, config, 1, false, &(bool){false}, error)
            ? recognition_result_read(&study, config, 0, error)
            : NULL;
    return recognition ? recognition_fold_f1s(recognition, false) : NULL;
}

/* As in the paper: the larger group is cut to the size of the smaller, several times over. */
static bool test_recognition(CommandContext *context, const Sides *sides, Table *table,
                             GError **error)
{
    RecognitionConfig config;
    if (!recognition_config_read(&context->study, context->invocation, &config, error))
        return false;
    g_autoptr(StringTable) a =
        people_of(context->study.selection, sides->sides[0], config.modality);
    g_autoptr(StringTable) b =
        people_of(context->study.selection, sides->sides[1], config.modality);
    size_t size = MIN(a->count, b->count);
    if (size < 2)
        return fail_as(
            error, ERROR_NO_DATA,
            "recognition within \"%s\" needs two of its participants to have labelled sessions",
            command_argument(context, a->count > b->count));
    Random random = {config.seed};
    size_t draws = a->count == b->count ? 1 : DRAWS;
    for (size_t draw = 1; draw <= draws; draw++) {
        g_autoptr(GArray) first =
            scores_among(context, &config, sides->sides[0], size, &random, error);
        g_autoptr(GArray) second =
            first ? scores_among(context, &config, sides->sides[1], size, &random, error) : NULL;
        if (!second)
            return false;
        add_test(table, "f1", draws > 1 ? small_printf("F1, draw %zu", draw).text : "F1",
                 FORMAT_SCORE, (GArray *[]){first, second});
    }
    result_note(context->result, "F1 is of each fold, among %s of each group",
                text_quantity(size, "participant").text);
    return true;
}

static bool run_differ(CommandContext *context, GError **error)
{
    g_auto(Sides) sides = {0};
    if (!read_sides(context, &sides, error))
        return false;
    g_autofree char *title =
        g_strdup_printf("medians and Mann-Whitney U · a is %s, b is %s",
                        command_argument(context, 0), command_argument(context, 1));
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("measure", .use = USE_DATA),
                COLUMN("name", .use = USE_DISPLAY, .heading = "measure"),
                COLUMN("n_a", FORMAT_COUNT, .heading = "n a"),
                COLUMN("n_b", FORMAT_COUNT, .heading = "n b"), COLUMN("median_a", .use = USE_DATA),
                COLUMN("median_b", .use = USE_DATA),
                COLUMN("shown_a", FORMAT_NUMBER, USE_DISPLAY,
                       .heading = text_excerpt(command_argument(context, 0)).text),
                COLUMN("shown_b", FORMAT_NUMBER, USE_DISPLAY,
                       .heading = text_excerpt(command_argument(context, 1)).text),
                COLUMN("u", FORMAT_NUMBER, .heading = "U"), COLUMN("p", FORMAT_P_VALUE)));
    bool recognising = false;
    for (const Option *const *option = differ_command.options; *option; option++)
        recognising |= option_given(context, (*option)->name);
    if (!test_measures(context, &sides, table, error) ||
        (recognising && !test_recognition(context, &sides, table, error)))
        return false;
    if (table->row_count == 0)
        return fail_as(error, ERROR_NO_DATA, "the two groups have no measure in common");
    return completed_run_record(context, NULL, error);
}

const Command differ_command = {
    .name = "differ",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .summary = "test whether two groups of participants differ, by Mann-Whitney U",
    .details = "A group is KEY=VALUE, such as device=touchpad. Each of the `measures` is tested, "
               "with one value for each participant: for keys, clicks and path, both the mean per "
               "session and the total. p is two-sided and not corrected for the "
               "number of tests. With --f1, or any option of `recognise`, tasks are also "
               "recognised within each group and the folds' scores tested, after the larger group "
               "is cut at random to the smaller's size, five times over.",
    .options = OPTIONS(OPTION("f1", OPTION_FLAG, NULL, "test recognition too"), &window_option,
                       &encoding_option, RECOGNISER_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_differ,
};
