/* forecast: the UI element that comes next. */
#include "commands/forecast.h"

#include "commands/arguments.h"
#include "stats/metrics.h"

const Option known_option = {.name = "known",
                             OPTION_TEXT,
                             "CONDITION",
                             "take candidates only from the sessions that meet this"};
const Option candidates_option = {.name = "candidates",
                                  OPTION_COUNT,
                                  "N",
                                  "how many to choose among (default 10, or the adapter's)",
                                  .min = 1,
                                  .max = MAX_CANDIDATES};
const Option summaries_option = {
    .name = "summaries",
    OPTION_TEXT,
    "none|rules|MODEL|ADAPTER|URL",
    "what summarises the actions so far (default: the built-in adapter, or as tuned)",
    .completion = COMPLETE_PATH};

NextElementDataset *next_elements_from_options(CommandContext *context, const Selection *known,
                                               size_t candidates, uint64_t step, GError **error)
{
    const char *condition = option_text(context, "known");
    g_autoptr(Selection) chosen = NULL;
    if (condition || !known)
        known = chosen = selection_load(context->study.workspace, condition, error);
    if (!known)
        g_prefix_error(error, "--known, like ");
    g_autoptr(NextElementDataset) points =
        known ? next_elements_read(&context->study, (NextElementConfig){known, candidates, step},
                                   error)
              : NULL;
    if (!points || points->examples->len > 0)
        return g_steal_pointer(&points);
    fail_as(error, ERROR_NO_DATA, "%s\n  `predict` and `guess` take commands and keys",
            step ? "there is no action on a labelled UI element up to that step"
                 : "no session has more than five actions on labelled UI elements");
    return NULL;
}

static void note_missing_summaries(Result *result, size_t count, const char *cause)
{
    if (count > 0)
        result_note(result, "no summary was used at %s: %s", text_quantity(count, "point").text,
                    cause);
}

bool summarise_histories(CommandContext *context, NextElementDataset *points, const char *with,
                         GError **error)
{
    if (g_str_equal(with, "none"))
        return true;
    bool by_rules = g_str_equal(with, BY_RULES);
    for (size_t i = 0; by_rules && i < points->examples->len; i++) {
        NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        g_autoptr(Summary) summary = summary_by_rules(&point->history, NULL, (ScreenBounds){0});
        point->summary = g_steal_pointer(&summary->sentence);
    }
    if (by_rules)
        return true;
    g_autoptr(TextGenerator) generator = generator_from_options(context, with, error);
    SummaryCounts counts = {0};
    if (!generator ||
        !next_elements_summarise(points, generator, &counts, context->study.job, error))
        return false;
    note_missing_summaries(context->result, counts.truncated,
                           "the model ran out of tokens; --tokens gives a server more");
    note_missing_summaries(context->result, counts.unfinished,
                           "the server filtered, refused or broke off its answer");
    note_missing_summaries(context->result, counts.blank, "the model wrote none");
    note_missing_summaries(context->result, counts.unsupported_script,
                           "the model cannot spell the labels");
    return true;
}

static AdapterFiles *open_forecaster(const char *name, GError **error)
{
    g_autoptr(AdapterFiles) files = adapter_exists(name) ? adapter_files_open(name, error) : NULL;
    if (files ? !files->forecasts : !*error)
        fail_as(error, ERROR_USAGE,
                "%s is no adapter for forecasts\n  `tune FOLDER --for forecasts` makes one", name);
    return *error ? NULL : g_steal_pointer(&files);
}

static const char *summariser_for(const CommandContext *context, const AdapterFiles *files)
{
    return option_given(context, "summaries")
               ? option_text(context, "summaries")
               : safetensors_metadata(files->weights, "summaries", "none");
}

static ChoiceScores *ask_model(CommandContext *context, const AdapterFiles *files,
                               NextElementDataset *points, GError **error)
{
    const char *with = summariser_for(context, files);
    if (is_url(with) &&
        !option_given(context, "summaries")) { /* no log goes where the user has not sent it */
        fail_as(error, ERROR_USAGE,
                "this adapter was tuned on a server's summaries\n  give its URL with --summaries");
        return NULL;
    }
    g_autoptr(LanguageModel) model =
        summarise_histories(context, points, with, error)
            ? language_model_open(files->base, files, false, context->study.job, error)
            : NULL;
    return model ? multiple_choice_answer(model, points, files->format.wording, context->study.job,
                                          error)
                 : NULL;
}

static void suggest(const CommandContext *context, const NextElementExample *point,
                    const ChoiceScores *verdict)
{
    Table *table = result_add_table(
        context->result,
        small_printf("the next element, after step %zu", point->history.count).text,
        COLUMNS(COLUMN("rank", FORMAT_COUNT), COLUMN("role"), COLUMN("label", .long_text = true),
                COLUMN("operation"), COLUMN("probability", FORMAT_PERCENT), COLUMN("happened")));
    size_t count = point->candidates->len;
    bool listed[MAX_CANDIDATES] = {0};
    for (size_t rank = 1; rank <= MIN(count, option_count_or(context, "top", 5)); rank++) {
        size_t best = NO_CANDIDATE;
        for (size_t i = 0; i < count; i++)
            if (!listed[i] &&
                (best == NO_CANDIDATE ||
                 (verdict && verdict->probabilities[i] > verdict->probabilities[best])))
                best = i;
        listed[best] = true;
        const CandidateElement *candidate =
            &g_array_index(point->candidates, CandidateElement, best);
        table_add(table, VALUES(value_count(rank), value_text(candidate->role),
                                value_text(candidate->label),
                                value_text(operation_names[candidate->operation]),
                                value_real(verdict ? verdict->probabilities[best] : NAN),
                                value_text(best == point->truth ? "yes" : NULL)));
    }
    if (count == 0)
        result_note(context->result,
                    "no other session has used this interface, so none of its elements is known");
    if (point->summary)
        result_note(context->result, "so far: %s", point->summary);
}

typedef enum { BY_SUCCESSOR, BY_RANKING, BY_MODEL } Forecaster;

static void add_grades(Table *table, const NextElementDataset *points, Forecaster forecaster,
                       const ChoiceScores *verdicts)
{
    size_t count = points->examples->len;
    uint64_t confusion[UI_OPERATION_COUNT * UI_OPERATION_COUNT] = {0};
    double right = 0;
    double listed = 0;
    double known = 0;
    for (size_t i = 0; i < count; i++) {
        const NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        UiOperation operation =
            forecaster == BY_MODEL       ? verdicts[i].operation
            : forecaster == BY_SUCCESSOR ? point->baseline_operation
            : point->candidates->len
                ? g_array_index(point->candidates, CandidateElement, 0).operation
                : OPERATION_CLICK;
        confusion[operation_of(point->next) * UI_OPERATION_COUNT + operation]++;
        right += forecaster == BY_SUCCESSOR ? point->baseline_is_right
                                            : point->truth != NO_CANDIDATE &&
                                                  point->truth == (verdicts ? verdicts[i].best : 0);
        listed += point->truth != NO_CANDIDATE;
        known += point->was_known;
    }
    static const char *const names[] = {"most frequent successor", "ranking", "language model"};
    table_add(
        table,
        VALUES(value_text(names[forecaster]), value_count(count), value_real(right / (double)count),
               value_real(confusion_macro_f1(&(ConfusionMatrix){UI_OPERATION_COUNT, confusion})),
               value_real(listed / (double)count), value_real(known / (double)count)));
}

static void grade(const CommandContext *context, const NextElementDataset *points,
                  const ChoiceScores *verdicts)
{
    Table *table =
        result_add_table(context->result, "forecasts of the next element",
                         COLUMNS(COLUMN("method"), COLUMN("points", FORMAT_COUNT),
                                 COLUMN("element", FORMAT_SCORE, .heading = "element accuracy"),
                                 COLUMN("operation_f1", FORMAT_SCORE, .heading = "operation F1"),
                                 COLUMN("recall", FORMAT_SCORE, .heading = "a candidate"),
                                 COLUMN("known", FORMAT_SCORE, .heading = "known")));
    if (verdicts)
        add_grades(table, points, BY_MODEL, verdicts);
    add_grades(table, points, BY_RANKING, NULL);
    add_grades(table, points, BY_SUCCESSOR, NULL);
}

static bool leave_out_learnt(const CommandContext *context, const AdapterFiles *files,
                             NextElementDataset *points, GError **error)
{
    const char *with = summariser_for(context, files);
    g_autoptr(AdapterFiles) summariser =
        adapter_exists(with) ? adapter_files_open(with, NULL) : NULL;
    size_t before = points->examples->len;
    for (unsigned i = points->examples->len; i > 0; i--) {
        const NextElementExample *point =
            &g_array_index(points->examples, NextElementExample, i - 1);
        if (adapter_trained_on(files, point->session->name, point->timeline) ||
            (summariser && adapter_trained_on(summariser, point->session->name, point->timeline)))
            g_array_remove_index(points->examples, i - 1);
    }
    if (points->examples->len < before)
        result_note(context->result, "left out %s of sessions that an adapter has learnt from",
                    text_quantity(before - points->examples->len, "point").text);
    return points->examples->len > 0 ||
           fail_as(error, ERROR_NO_DATA,
                   "an adapter has learnt from all these sessions, so they cannot grade it");
}

/* Grades every point if `step` is 0. */
static bool forecast(CommandContext *context, uint64_t step, GError **error)
{
    const char *with = option_text(context, "with");
    if (!with && option_given(context, "summaries"))
        return fail_as(error, ERROR_USAGE, "--summaries goes with an adapter, after --with");
    g_autoptr(AdapterFiles) files = with ? open_forecaster(with, error) : NULL;
    if (with && !files)
        return false;
    size_t tuned =
        files ? g_ascii_strtoull(safetensors_metadata(files->weights, "candidates", ""), NULL, 10)
              : DEFAULT_CANDIDATES;
    g_autoptr(NextElementDataset) points = next_elements_from_options(
        context, NULL, option_count_or(context, "candidates", CLAMP(tuned, 1, MAX_CANDIDATES)),
        step, error);
    if (!points || (files && !step && !leave_out_learnt(context, files, points, error)))
        return false;
    g_autofree ChoiceScores *verdicts = files ? ask_model(context, files, points, error) : NULL;
    if (files && !verdicts)
        return false;
    size_t by_ranking = 0;
    for (size_t i = 0; verdicts && i < points->examples->len; i++)
        by_ranking += verdicts[i].is_by_ranking;
    if (by_ranking > 0)
        result_note(context->result,
                    "the model cannot spell the candidates at %s, so the ranking chose there",
                    text_quantity(by_ranking, "point").text);
    if (step)
        suggest(context, &g_array_index(points->examples, NextElementExample, 0), verdicts);
    else
        grade(context, points, verdicts);
    return true;
}

static bool run_forecast(CommandContext *context, GError **error)
{
    if (!option_given(context, "at"))
        return forecast(context, 0, error);
    StepRange steps = {0};
    g_autoptr(Selection) one =
        session_range_load(context, option_text(context, "at"), &steps, error);
    CommandContext narrowed = *context;
    narrowed.study.selection = one;
    return one && forecast(&narrowed, steps.last ? steps.last : one->sessions->events, error);
}

const Command forecast_command = {
    .name = "forecast",
    .summary = "say which UI element comes next, or grade such forecasts",
    .details =
        "Candidates are the page's own where the log has them, and otherwise the elements that "
        "the workspace's other sessions used on that interface. They are ranked, and with an "
        "adapter a language model then chooses among them. Without --at, every action that has "
        "five before it is graded.",
    .options =
        OPTIONS(OPTION("at", OPTION_TEXT, "SESSION:STEP", "suggest what follows this step",
                       .completion = COMPLETE_SESSION),
                OPTION("with", OPTION_TEXT, "ADAPTER",
                       "the folder that `tune --for forecasts` wrote", .completion = COMPLETE_PATH),
                &known_option, &candidates_option, &summaries_option,
                OPTION("top", OPTION_COUNT, "N", "how many suggestions (default 5)", .min = 1,
                       .max = MAX_CANDIDATES),
                &context_option, SERVER_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_forecast,
};
