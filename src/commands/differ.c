/* differ: whether two groups of participants do, by Mann-Whitney U tests. */
#include "commands/measures.h"
#include "commands/plans.h"

#include "analysis/recognition.h"
#include "learn/significance.h"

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
static bool read_sides(const Call *call, Sides *sides, GError **error)
{
    const Selection *selection = call->study.selection;
    g_autofree bool *in_a = group_members(call, call_argument(call, 0), error);
    g_autofree bool *in_b = in_a ? group_members(call, call_argument(call, 1), error) : NULL;
    if (!in_b)
        return false;
    g_autoptr(Names) of_a = names_new();
    g_autoptr(Names) shared = names_new();
    for (size_t i = 0; i < selection->count; i++)
        if (in_a[i])
            names_add(of_a, selection->sessions[i].participant);
    for (size_t i = 0; i < selection->count; i++)
        if (in_b[i] && names_find(of_a, selection->sessions[i].participant) != NO_NAME)
            names_add(shared, selection->sessions[i].participant);
    for (size_t side = 0; side < 2; side++) {
        sides->sides[side] = g_new0(const char *, selection->count + 1);
        bool any = false;
        for (size_t i = 0; i < selection->count; i++) {
            const char *participant = selection->sessions[i].participant;
            if ((side ? in_b : in_a)[i] && names_find(shared, participant) == NO_NAME) {
                sides->sides[side][i] = participant;
                any = true;
            }
        }
        if (!any)
            return fail_as(
                error, ERROR_NO_DATA,
                "everyone in \"%s\" is in the other group too, and the test is for groups of "
                "different people\n  `measures --by KEY` and `compare` set tasks side by side",
                call_argument(call, side));
    }
    if (shared->count > 0)
        result_note(call->result, "left out %s that both groups have",
                    text_quantity(shared->count, "participant").text);
    return true;
}

static void add_test(Table *table, const char *key, const char *name, ColumnFormat format,
                     GArray *const samples[2])
{
    Group a = {(const double *)(void *)samples[0]->data, samples[0]->len};
    Group b = {(const double *)(void *)samples[1]->data, samples[1]->len};
    MannWhitney test = mann_whitney(a, b);
    if (a.count > 0 && b.count > 0)
        table_add(
            table,
            VALUES(value_text(key), value_text(name), value_count(a.count), value_count(b.count),
                   value_real(group_median(a)), value_real(group_median(b)),
                   value_text(value_display(value_real(group_median(a)), format, &(Short){""})),
                   value_text(value_display(value_real(group_median(b)), format, &(Short){""})),
                   value_real(test.u), value_real(test.p)));
}

static bool test_measures(const Call *call, const Sides *sides, Table *table, GError **error)
{
    g_autoptr(Names) a = names_new();
    g_autoptr(Names) b = names_new();
    g_autofree MeasureTally *of_a = measures_by(&call->study, sides->sides[0], a, error);
    g_autofree MeasureTally *of_b =
        of_a ? measures_by(&call->study, sides->sides[1], b, error) : NULL;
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
            double value = measure_of(i < a->count ? &of_a[i] : &of_b[i - a->count], measure);
            if (!isnan(value))
                g_array_append_val(i < a->count ? first : second, value);
        }
        const Column *column = &measure_columns[measure];
        add_test(table, column->key, column->heading, column->format, (GArray *[]){first, second});
    }
    return of_b != NULL;
}

/* Those of a side who have a labelled session of the modality, in byte order. */
static Names *people_of(const Selection *selection, const char *const *side, Modality modality)
{
    Names *people = names_new();
    for (size_t i = 0; i < selection->count; i++)
        if (side[i] && selection->sessions[i].task &&
            session_speaks(&selection->sessions[i], modality))
            names_add(people, side[i]);
    g_free(names_sort(people));
    return people;
}

/* Each fold's score among `size` people of a side, drawn at random. */
static GArray *scores_among(Call *call, const Plan *plan, const char *const *side, size_t size,
                            Random *random, GError **error)
{
    const Selection *selection = call->study.selection;
    g_autoptr(Names) people = people_of(selection, side, plan->modality);
    g_autofree uint32_t *ranks = g_new0(uint32_t, people->count + 1);
    for (uint32_t i = 0; i < people->count; i++)
        ranks[i] = i;
    random_shuffle(random, ranks, people->count);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (size_t i = 0; i < selection->count; i++) {
        uint32_t person = side[i] ? names_find(people, side[i]) : NO_NAME;
        if (person != NO_NAME && ranks[person] < size)
            text_append_item(ids, ",",
                             text_short("%" G_GINT64_FORMAT, selection->sessions[i].id).text);
    }
    g_autofree char *condition = g_strconcat("id IN (", ids->str, ")", NULL);
    g_autoptr(Selection) drawn = selection_load(call->study.workspace, condition, error);
    Study study = study_narrowed(&call->study, drawn);
    g_autoptr(Recognition) recognition =
        drawn && plans_run(call, &study, plan, 1, false, &(bool){false}, error)
            ? recognition_read(&study, plan, 0, error)
            : NULL;
    return recognition ? recognition_scores(recognition, false) : NULL;
}

/* As in the paper: the larger group is cut to the size of the smaller, several times over. */
static bool test_recognition(Call *call, const Sides *sides, Table *table, GError **error)
{
    Plan plan;
    if (!plan_read(&call->study, call->invocation, &plan, error))
        return false;
    g_autoptr(Names) a = people_of(call->study.selection, sides->sides[0], plan.modality);
    g_autoptr(Names) b = people_of(call->study.selection, sides->sides[1], plan.modality);
    size_t size = MIN(a->count, b->count);
    if (size < 2)
        return fail_as(
            error, ERROR_NO_DATA,
            "recognition within \"%s\" needs two of its participants to have labelled sessions",
            call_argument(call, a->count > b->count));
    Random random = {plan.seed};
    size_t draws = a->count == b->count ? 1 : DRAWS;
    for (size_t draw = 1; draw <= draws; draw++) {
        g_autoptr(GArray) first = scores_among(call, &plan, sides->sides[0], size, &random, error);
        g_autoptr(GArray) second =
            first ? scores_among(call, &plan, sides->sides[1], size, &random, error) : NULL;
        if (!second)
            return false;
        add_test(table, "f1", draws > 1 ? text_short("F1, draw %zu", draw).text : "F1",
                 FORMAT_SCORE, (GArray *[]){first, second});
    }
    result_note(call->result, "F1 is of each fold, among %s of each group",
                text_quantity(size, "participant").text);
    return true;
}

static bool run_differ(Call *call, GError **error)
{
    g_auto(Sides) sides = {0};
    if (!read_sides(call, &sides, error))
        return false;
    g_autofree char *title = g_strdup_printf("medians and Mann-Whitney U · a is %s, b is %s",
                                             call_argument(call, 0), call_argument(call, 1));
    Table *table = result_add_table(
        call->result, title,
        COLUMNS(COLUMN("measure", .use = USE_DATA),
                COLUMN("name", .use = USE_DISPLAY, .heading = "measure"),
                COLUMN("n_a", FORMAT_COUNT, .heading = "n a"),
                COLUMN("n_b", FORMAT_COUNT, .heading = "n b"), COLUMN("median_a", .use = USE_DATA),
                COLUMN("median_b", .use = USE_DATA),
                COLUMN("shown_a", FORMAT_NUMBER, USE_DISPLAY,
                       .heading = text_excerpt(call_argument(call, 0)).text),
                COLUMN("shown_b", FORMAT_NUMBER, USE_DISPLAY,
                       .heading = text_excerpt(call_argument(call, 1)).text),
                COLUMN("u", FORMAT_NUMBER, .heading = "U"), COLUMN("p", FORMAT_CHANCE)));
    bool recognising = false;
    for (const Option *const *option = differ_command.options; *option; option++)
        recognising |= call_flag(call, (*option)->name);
    if (!test_measures(call, &sides, table, error) ||
        (recognising && !test_recognition(call, &sides, table, error)))
        return false;
    if (table->row_count == 0)
        return fail_as(error, ERROR_NO_DATA, "the two groups have no measure in common");
    return finding_remember(call, NULL, error);
}

const Command differ_command = {
    .name = "differ",
    .arguments = "A B",
    .least = 2,
    .most = 2,
    .summary = "test whether two groups of participants differ, by Mann-Whitney U",
    .details = "A group is KEY=VALUE, such as device=touchpad. Each of the `measures` is tested, "
               "with one value for each participant: for keys, clicks and path, both the mean per "
               "session and the total. p is two-sided and not corrected for the "
               "number of tests. With --f1, or any option of `recognise`, tasks are also "
               "recognised within each group and the folds' scores tested, after the larger group "
               "is cut at random to the smaller's size, five times over.",
    .options = OPTIONS(OPTION("f1", OPTION_FLAG, NULL, "test recognition too"), &window_option,
                       &encoding_option, SETTING_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_differ,
};
