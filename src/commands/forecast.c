/* forecast: the UI element that comes next. */
#include "commands/forecast.h"

#include "analysis/forecast/evaluation.h"
#include "commands/arguments.h"

const Option known_option = {
    .name = "known",
    .type = OPTION_TEXT,
    .value_name = "CONDITION",
    .help = "learn the ranking only from the sessions that meet this condition"};
const Option candidates_option = {.name = "candidates",
                                  .type = OPTION_COUNT,
                                  .value_name = "N",
                                  .help = "how many candidate elements to choose among, unless the "
                                          "adapter was tuned with another number",
                                  .min = 1,
                                  .max = MAX_CANDIDATES,
                                  .default_value = "10"};

NextElementDataset *next_elements_from_options(CommandContext *context, NextElementConfig config,
                                               GError **error)
{
    const char *condition = option_text(context, "known");
    if (!command_prepare_condition(context, condition, error))
        return NULL;
    g_autoptr(Selection) chosen = NULL;
    if (condition || !config.known)
        config.known = chosen = study_select(&context->study, condition, error);
    if (!config.known) {
        g_prefix_error(error, "--known, like ");
        return NULL;
    }
    config.seed = option_seed(context);
    g_autoptr(NextElementDataset) points = next_elements_read(&context->study, config, error);
    if (points && points->is_sampled)
        result_note(context->result, "learnt from a sample of %s of the known sessions",
                    text_count((int64_t)points->known_traces).text);
    if (!points || points->examples->len > 0)
        return g_steal_pointer(&points);
    fail_as(error, ERROR_NO_DATA, "%s\n  `predict` and `guess` take commands and keys",
            config.step ? "there is no action on a labelled UI element up to that step"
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
    if (g_str_equal(with, BY_RULES)) {
        next_elements_summarise_by_rules(points);
        return true;
    }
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
    if (adapter_exists(name)) {
        g_autoptr(AdapterFiles) adapter = adapter_files_open(name, error);
        if (!adapter || adapter->forecasts)
            return g_steal_pointer(&adapter);
    }
    fail_as(error, ERROR_USAGE,
            "%s is no adapter for forecasts\n  `tune FOLDER --for forecasts` makes one", name);
    return NULL;
}

static const char *summariser_for(const CommandContext *context, const AdapterFiles *adapter)
{
    return option_given(context, "summaries") ? option_text(context, "summaries")
                                              : adapter->summariser;
}

/* The adapter's answer for each example. The caller frees the array. */
static ChoiceScores *ask_model(CommandContext *context, const AdapterFiles *adapter,
                               NextElementDataset *points, GError **error)
{
    Job *job = context->study.job;
    const char *with = summariser_for(context, adapter);
    /* Logs go to a server only if the user names it, never because an adapter does. */
    if (is_url(with) && !option_given(context, "summaries")) {
        fail_as(error, ERROR_USAGE,
                "this adapter was tuned on a server's summaries\n  give its URL with --summaries");
        return NULL;
    }
    if (!summarise_histories(context, points, with, error))
        return NULL;
    g_autoptr(LanguageModel) model = language_model_open(adapter->base, adapter, false, job, error);
    ChoiceScores *choices =
        model ? multiple_choice_answer(model, adapter, points, job, error) : NULL;
    size_t by_ranking = 0;
    for (size_t i = 0; choices && i < points->examples->len; i++)
        by_ranking += choices[i].is_by_ranking;
    if (by_ranking > 0)
        result_note(context->result,
                    "the model cannot spell the candidates at %s, so the ranking chose there",
                    text_quantity(by_ranking, "point").text);
    return choices;
}

/* `choice` is NULL without an adapter. */
static void add_suggestions(const CommandContext *context, const NextElementExample *point,
                            const ChoiceScores *choice)
{
    Table *table = result_add_table(
        context->result, small_printf("the next element, after step %zu", point->step).text,
        COLUMNS(COLUMN("rank", FORMAT_COUNT), COLUMN("role"), COLUMN("label", .long_text = true),
                COLUMN("operation"), COLUMN("probability", FORMAT_PERCENT),
                COLUMN("happened", .heading = "actual")));
    size_t count = point->candidates->len;
    size_t order[MAX_CANDIDATES];
    forecast_order_candidates(point, choice, order);
    for (size_t i = 0; i < MIN(count, option_count(context, "top")); i++) {
        const CandidateElement *candidate =
            &g_array_index(point->candidates, CandidateElement, order[i]);
        table_add(
            table,
            VALUES(value_count(i + 1), value_text(candidate->role), value_text(candidate->label),
                   value_text(operation_names[candidate->operation]),
                   value_real(choice ? choice->probabilities[order[i]] : candidate->probability),
                   value_text(order[i] == point->outcome.truth ? "yes" : NULL)));
    }
    if (point->outcome.is_new_interface && !point->has_page)
        result_note(context->result, "no known session has used this interface, so the candidates "
                                     "are only those that this one has used");
    if (point->summary)
        result_note(context->result, "so far: %s", point->summary);
}

static void add_method(Table *table, const char *name, const NextElementDataset *points,
                       ForecastScores scores)
{
    table_add(table, VALUES(value_text(name), value_count(points->examples->len),
                            value_real(scores.element_accuracy), value_real(scores.operation_f1),
                            value_real(scores.recall), value_real(scores.coverage),
                            value_real(scores.page_accuracy)));
}

/* `choices` is NULL without an adapter. */
static void add_scores(const CommandContext *context, const NextElementDataset *points,
                       const ChoiceScores *choices)
{
    Table *table =
        result_add_table(context->result, "forecasts of the next element",
                         COLUMNS(COLUMN("method"), COLUMN("points", FORMAT_COUNT),
                                 COLUMN("element", FORMAT_SCORE, .heading = "element accuracy"),
                                 COLUMN("operation_f1", FORMAT_SCORE, .heading = "operation F1"),
                                 COLUMN("recall", FORMAT_SCORE, .heading = "recall@k"),
                                 COLUMN("known", FORMAT_SCORE, .heading = "coverage"),
                                 COLUMN("element_on_pages", FORMAT_SCORE, .heading = "on pages")));
    if (choices)
        add_method(table, "language model", points,
                   forecast_evaluate(points, FORECAST_BY_MODEL, choices));
    add_method(table, "ranking", points, forecast_evaluate(points, FORECAST_BY_RANKING, NULL));
    add_method(table, "most frequent successor", points,
               forecast_evaluate(points, FORECAST_BY_SUCCESSOR, NULL));
}

static bool drop_training_sessions(const CommandContext *context, const AdapterFiles *adapter,
                                   NextElementDataset *points, GError **error)
{
    size_t dropped = next_elements_drop_trained(points, adapter, summariser_for(context, adapter));
    if (dropped > 0)
        result_note(context->result, "left out %s of sessions that an adapter has learnt from",
                    text_quantity(dropped, "point").text);
    return points->examples->len > 0 ||
           fail_as(error, ERROR_NO_DATA,
                   "an adapter has learnt from all these sessions, so they cannot grade it");
}

/* Suggests what follows `step` or, if that is 0, scores the forecasts at every point. */
static bool forecast(CommandContext *context, uint64_t step, GError **error)
{
    const char *with = option_text(context, "with");
    if (!with && option_given(context, "summaries"))
        return fail_as(error, ERROR_USAGE, "--summaries goes with an adapter, after --with");
    g_autoptr(AdapterFiles) adapter = with ? open_forecaster(with, error) : NULL;
    if (with && !adapter)
        return false;
    size_t candidates = option_count(context, "candidates");
    if (adapter && !option_given(context, "candidates"))
        candidates = CLAMP(adapter->candidates, 1, MAX_CANDIDATES);
    NextElementConfig config = {
        .candidates = candidates, .step = step, .only_grades = !adapter && !step};
    g_autoptr(NextElementDataset) points = next_elements_from_options(context, config, error);
    if (!points || (adapter && !step && !drop_training_sessions(context, adapter, points, error)))
        return false;
    g_autofree ChoiceScores *choices = adapter ? ask_model(context, adapter, points, error) : NULL;
    if (adapter && !choices)
        return false;
    if (step)
        add_suggestions(context, &g_array_index(points->examples, NextElementExample, 0), choices);
    else
        add_scores(context, points, choices);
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
    .group = GROUP_PREDICTION,
    .summary = "say which UI element comes next, or grade such forecasts",
    .details =
        "Candidates are the page's own where the log has them, and otherwise the elements that "
        "this and other sessions used on that interface. Boosted trees learn from the other "
        "sessions "
        "to rank them, and with an adapter a language model then chooses among the first. Without "
        "--at, every action that has five before it is graded.",
    .example = "forecast --at railhop-7:3",
    .compare = "`forecast` is for labelled UI elements, as on web pages. For logs of commands and "
               "keys, `predict` evaluates and `guess` suggests.",
    .options = OPTIONS(OPTION("at", OPTION_TEXT, "SESSION:STEP", "suggest what follows this step",
                              .completion = COMPLETE_SESSION),
                       OPTION("with", OPTION_TEXT, "ADAPTER",
                              "the LoRA adapter that `tune --for forecasts` wrote",
                              .completion = COMPLETE_PATH),
                       &known_option, &candidates_option,
                       OPTION("summaries", OPTION_TEXT, SUMMARISER_NAMES,
                              "what summarises the actions so far, if not the same as in tuning",
                              .completion = COMPLETE_PATH),
                       OPTION("top", OPTION_COUNT, "N", "how many suggestions to list", .min = 1,
                              .max = MAX_CANDIDATES, .default_value = "5"),
                       &context_option, SERVER_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_forecast,
};
