/* forecast: the UI element that comes next. */
#include "commands/forecast.h"

#include "commands/values.h"
#include "learn/metrics.h"

const Option known_option = {.name = "known",
                             OPTION_TEXT,
                             "CONDITION",
                             "take candidates only from the sessions that meet this"};
const Option candidates_option = {.name = "candidates",
                                  OPTION_COUNT,
                                  "N",
                                  "how many to choose among (default 10, or the adapter's)",
                                  .least = 1,
                                  .most = MOST_CANDIDATES};
const Option summaries_option = {
    .name = "summaries",
    OPTION_TEXT,
    "none|rules|MODEL|ADAPTER|URL",
    "what summarises the actions so far (default: the built-in adapter, or as tuned)",
    .completion = COMPLETE_PATH};

Crossroads *call_crossroads(Call *call, const Selection *known, size_t candidates, uint64_t step,
                            GError **error)
{
    const char *condition = call_text(call, "known");
    g_autoptr(Selection) chosen = NULL;
    if (condition || !known)
        known = chosen = selection_load(call->study.workspace, condition, error);
    if (!known)
        g_prefix_error(error, "--known, like ");
    g_autoptr(Crossroads) crossroads =
        known ? crossroads_read(&call->study, (Surveying){known, candidates, step}, error) : NULL;
    if (!crossroads || crossroads->all->len > 0)
        return g_steal_pointer(&crossroads);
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

bool call_summarise_pasts(Call *call, Crossroads *crossroads, const char *with, GError **error)
{
    if (g_str_equal(with, "none"))
        return true;
    bool by_rules = g_str_equal(with, BY_RULES);
    for (size_t i = 0; by_rules && i < crossroads->all->len; i++) {
        Crossing *crossing = &g_array_index(crossroads->all, Crossing, i);
        g_autoptr(Summary) summary = summary_by_rules(&crossing->past, NULL, (Frame){0});
        crossing->summary = g_steal_pointer(&summary->sentence);
    }
    if (by_rules)
        return true;
    g_autoptr(Author) author = call_author(call, with, error);
    Authored authored = {0};
    if (!author || !choices_summarise(crossroads, author, &authored, call->study.job, error))
        return false;
    note_missing_summaries(call->result, authored.cut,
                           "the model ran out of tokens; --tokens gives a server more");
    note_missing_summaries(call->result, authored.unfinished,
                           "the server filtered, refused or broke off its answer");
    note_missing_summaries(call->result, authored.blank, "the model wrote none");
    note_missing_summaries(call->result, authored.foreign, "the model cannot spell the labels");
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

static const char *summariser_for(const Call *call, const AdapterFiles *files)
{
    return call_flag(call, "summaries") ? call_text(call, "summaries")
                                        : safetensors_remark(files->weights, "summaries", "none");
}

static Verdict *ask_model(Call *call, const AdapterFiles *files, Crossroads *crossroads,
                          GError **error)
{
    const char *with = summariser_for(call, files);
    if (is_url(with) &&
        !call_flag(call, "summaries")) { /* no log goes where the user has not sent it */
        fail_as(error, ERROR_USAGE,
                "this adapter was tuned on a server's summaries\n  give its URL with --summaries");
        return NULL;
    }
    g_autoptr(LanguageModel) model =
        call_summarise_pasts(call, crossroads, with, error)
            ? language_model_open(files->base, files, false, call->study.job, error)
            : NULL;
    return model ? choices_answer(model, crossroads, files->manner.wording, call->study.job, error)
                 : NULL;
}

static void suggest(const Call *call, const Crossing *crossing, const Verdict *verdict)
{
    Table *table = result_add_table(
        call->result, text_short("the next element, after step %zu", crossing->past.count).text,
        COLUMNS(COLUMN("rank", FORMAT_COUNT), COLUMN("role"), COLUMN("label", .prose = true),
                COLUMN("operation"), COLUMN("probability", FORMAT_PERCENT), COLUMN("happened")));
    size_t count = crossing->candidates->len;
    bool listed[MOST_CANDIDATES] = {0};
    for (size_t rank = 1; rank <= MIN(count, call_count(call, "top", 5)); rank++) {
        size_t best = NO_CANDIDATE;
        for (size_t i = 0; i < count; i++)
            if (!listed[i] &&
                (best == NO_CANDIDATE || (verdict && verdict->chances[i] > verdict->chances[best])))
                best = i;
        listed[best] = true;
        const Candidate *candidate = &g_array_index(crossing->candidates, Candidate, best);
        table_add(table, VALUES(value_count(rank), value_text(candidate->role),
                                value_text(candidate->label),
                                value_text(operation_names[candidate->operation]),
                                value_real(verdict ? verdict->chances[best] : NAN),
                                value_text(best == crossing->truth ? "yes" : NULL)));
    }
    if (count == 0)
        result_note(call->result,
                    "no other session has used this interface, so none of its elements is known");
    if (crossing->summary)
        result_note(call->result, "so far: %s", crossing->summary);
}

typedef enum { BY_SUCCESSOR, BY_RANKING, BY_MODEL } Forecaster;

static void add_grades(Table *table, const Crossroads *crossroads, Forecaster forecaster,
                       const Verdict *verdicts)
{
    size_t count = crossroads->all->len;
    uint64_t confusion[OPERATIONS * OPERATIONS] = {0};
    double right = 0;
    double listed = 0;
    double known = 0;
    for (size_t i = 0; i < count; i++) {
        const Crossing *crossing = &g_array_index(crossroads->all, Crossing, i);
        Operation operation = forecaster == BY_MODEL       ? verdicts[i].operation
                              : forecaster == BY_SUCCESSOR ? crossing->baseline_operation
                              : crossing->candidates->len
                                  ? g_array_index(crossing->candidates, Candidate, 0).operation
                                  : OPERATION_CLICK;
        confusion[operation_of(crossing->next) * OPERATIONS + operation]++;
        right += forecaster == BY_SUCCESSOR
                     ? crossing->baseline_is_right
                     : crossing->truth != NO_CANDIDATE &&
                           crossing->truth == (verdicts ? verdicts[i].best : 0);
        listed += crossing->truth != NO_CANDIDATE;
        known += crossing->was_known;
    }
    static const char *const names[] = {"most frequent successor", "ranking", "language model"};
    table_add(table, VALUES(value_text(names[forecaster]), value_count(count),
                            value_real(right / (double)count),
                            value_real(confusion_macro_f1(&(Confusion){OPERATIONS, confusion})),
                            value_real(listed / (double)count), value_real(known / (double)count)));
}

static void grade(const Call *call, const Crossroads *crossroads, const Verdict *verdicts)
{
    Table *table =
        result_add_table(call->result, "forecasts of the next element",
                         COLUMNS(COLUMN("method"), COLUMN("points", FORMAT_COUNT),
                                 COLUMN("element", FORMAT_SCORE, .heading = "element accuracy"),
                                 COLUMN("operation_f1", FORMAT_SCORE, .heading = "operation F1"),
                                 COLUMN("recall", FORMAT_SCORE, .heading = "a candidate"),
                                 COLUMN("known", FORMAT_SCORE, .heading = "known")));
    if (verdicts)
        add_grades(table, crossroads, BY_MODEL, verdicts);
    add_grades(table, crossroads, BY_RANKING, NULL);
    add_grades(table, crossroads, BY_SUCCESSOR, NULL);
}

static bool leave_out_learnt(const Call *call, const AdapterFiles *files, Crossroads *crossroads,
                             GError **error)
{
    const char *with = summariser_for(call, files);
    g_autoptr(AdapterFiles) summariser =
        adapter_exists(with) ? adapter_files_open(with, NULL) : NULL;
    size_t before = crossroads->all->len;
    for (unsigned i = crossroads->all->len; i > 0; i--) {
        const Crossing *crossing = &g_array_index(crossroads->all, Crossing, i - 1);
        if (adapter_has_learnt(files, crossing->session->name, crossing->whole) ||
            (summariser &&
             adapter_has_learnt(summariser, crossing->session->name, crossing->whole)))
            g_array_remove_index(crossroads->all, i - 1);
    }
    if (crossroads->all->len < before)
        result_note(call->result, "left out %s of sessions that an adapter has learnt from",
                    text_quantity(before - crossroads->all->len, "point").text);
    return crossroads->all->len > 0 ||
           fail_as(error, ERROR_NO_DATA,
                   "an adapter has learnt from all these sessions, so they cannot grade it");
}

/* Grades every point if `step` is 0. */
static bool forecast(Call *call, uint64_t step, GError **error)
{
    const char *with = call_text(call, "with");
    if (!with && call_flag(call, "summaries"))
        return fail_as(error, ERROR_USAGE, "--summaries goes with an adapter, after --with");
    g_autoptr(AdapterFiles) files = with ? open_forecaster(with, error) : NULL;
    if (with && !files)
        return false;
    size_t tuned =
        files ? g_ascii_strtoull(safetensors_remark(files->weights, "candidates", ""), NULL, 10)
              : USUAL_CANDIDATES;
    g_autoptr(Crossroads) crossroads = call_crossroads(
        call, NULL, call_count(call, "candidates", CLAMP(tuned, 1, MOST_CANDIDATES)), step, error);
    if (!crossroads || (files && !step && !leave_out_learnt(call, files, crossroads, error)))
        return false;
    g_autofree Verdict *verdicts = files ? ask_model(call, files, crossroads, error) : NULL;
    if (files && !verdicts)
        return false;
    size_t by_ranking = 0;
    for (size_t i = 0; verdicts && i < crossroads->all->len; i++)
        by_ranking += verdicts[i].is_by_ranking;
    if (by_ranking > 0)
        result_note(call->result,
                    "the model cannot spell the candidates at %s, so the ranking chose there",
                    text_quantity(by_ranking, "point").text);
    if (step)
        suggest(call, &g_array_index(crossroads->all, Crossing, 0), verdicts);
    else
        grade(call, crossroads, verdicts);
    return true;
}

static bool run_forecast(Call *call, GError **error)
{
    if (!call_flag(call, "at"))
        return forecast(call, 0, error);
    Range steps = {0};
    g_autoptr(Selection) one = span_load(call, call_text(call, "at"), &steps, error);
    Call narrowed = *call;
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
                OPTION("top", OPTION_COUNT, "N", "how many suggestions (default 5)", .least = 1,
                       .most = MOST_CANDIDATES),
                &context_option, SERVER_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_forecast,
};
