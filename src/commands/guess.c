/* guess: given these actions, what comes next, and towards which goal. */
#include "commands/predict.h"

#include "commands/saved_models.h"
#include "commands/values.h"

#include <poll.h>
#include <unistd.h>

enum { CANCEL_POLL_MS = 100 };

static Predictor *load_predictor(Call *call, GError **error)
{
    g_autoptr(GBytes) bytes = saved_model_get(call, &predict_command, error);
    Predictor *predictor = bytes ? predictor_unpack(value_bytes(bytes)) : NULL;
    if (bytes && !predictor)
        saved_model_damaged(call, error);
    return predictor;
}

/* The default, of the actions alone, so that it takes a moment. It leaves out the session's own
 * participant, whose later actions it would otherwise know. */
static Predictor *fit_predictor(Call *call, const Session *session, Loan *loan, GError **error)
{
    const Study *study = &call->study;
    TrailReading reading = {0};
    if (!call_has_sessions(call, error) ||
        !call_action_modality(call, session, &reading.modality, error))
        return NULL;
    EnsembleRecipe recipe = {.methods = 1U << METHOD_BLEND, .seed = call_seed(call)};
    const char *excepted = session ? session->participant : NULL;
    bool others = !session;
    for (size_t i = 0; session && i < study->selection->count; i++)
        others |= !g_str_equal(study->selection->sessions[i].participant, excepted) &&
                  session_speaks(&study->selection->sessions[i], reading.modality);
    if (!others)
        result_note(call->result,
                    "there is no other participant to learn from, so this rests only on the "
                    "earlier actions of \"%s\"",
                    excepted);
    char *key =
        g_strdup_printf("%" G_GINT64_FORMAT " %s %d %s", workspace_stamp(study->workspace),
                        study->selection->digest, reading.modality, excepted ? excepted : "");
    *loan = shelf_lend(study->shelf, SLOT_PREDICTOR, key, (GDestroyNotify)predictor_free);
    g_autoptr(Trails) trails = loan->thing ? NULL : call_trails(call, reading, false, NULL, error);
    if (trails)
        loan->thing = predictor_fit(trails, reading.modality, recipe, excepted, study->job, error);
    return loan->thing;
}

static void add_guesses(Result *result, const Call *call, Predictor *predictor,
                        const Trails *trails, const char *title, bool goes_on)
{
    Table *table = result_add_table(result, title,
                                    COLUMNS(COLUMN("aim"), COLUMN("guess", .prose = true),
                                            COLUMN("probability", FORMAT_PERCENT)));
    table->chart =
        (Chart){.kind = CHART_BARS, .group = "aim", .label = "guess", .value = "probability"};
    for (Aim aim = 0; aim < AIMS; aim++) {
        g_autoptr(GArray) guesses = predictor_guess(
            predictor, aim, trails, call_count(call, "top", 3), goes_on, call->study.job);
        for (size_t i = 0; i < guesses->len; i++) {
            Guess guess = g_array_index(guesses, Guess, i);
            bool types = aim == AIM_NEXT &&
                         (predictor->modality == MODALITY_KEYBOARD || key_is_printable(guess.name));
            table_add(table, VALUES(value_text(aim_name(aim)),
                                    value_secret_if(types, value_text(guess.name)),
                                    value_real(guess.probability)));
        }
    }
}

/* An action may be typed in any letter case, and with spaces for underscores. */
static void add_typed(Result *result, const Predictor *predictor, Trails *trails, const char *typed)
{
    const Names *known = predictor->classes[AIM_NEXT];
    g_autofree char *joined = g_strdelimit(g_strdup(typed), " ", '_');
    uint32_t number = names_find(known, joined);
    for (uint32_t i = 0; number == NO_NAME && i < known->count; i++)
        number = g_ascii_strcasecmp(known->items[i], joined) == 0 ? i : number;
    if (number == NO_NAME && names_find(trails->actions, joined) == NO_NAME)
        result_note(result, "the model has never seen the action \"%s\"", text_excerpt(typed).text);
    trails_append(trails, number == NO_NAME ? joined : known->items[number]);
}

/* The next line of standard input, without waiting for any more than that. False at its end. */
static bool read_line(GString *waiting, char **line, const Job *job)
{
    for (ssize_t got = 1;
         got > 0 && !memchr(waiting->str, '\n', waiting->len) && !job_cancelled(job);) {
        char bytes[4096];
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, CANCEL_POLL_MS) <= 0)
            continue;
        got = read(STDIN_FILENO, bytes, sizeof bytes);
        g_string_append_len(waiting, bytes, MAX(got, 0));
    }
    const char *end = memchr(waiting->str, '\n', waiting->len);
    size_t length = end ? (size_t)(end - waiting->str) + 1 : waiting->len;
    *line = g_strstrip(g_utf8_make_valid(waiting->str, (gssize)length));
    g_string_erase(waiting, 0, (gssize)length);
    return length > 0 && !job_cancelled(job);
}

static bool follow_stream(Call *call, Predictor *predictor, GError **error)
{
    const Front *front = &call->sitting->front;
    if (front->owns_input || !front->deliver)
        return fail_as(error, ERROR_USAGE,
                       "standard input is in use here; run `actlex guess -` from a shell");
    g_autoptr(Trails) trails = trails_new(predictor->classes[AIM_NEXT]);
    g_autoptr(GString) waiting = g_string_new(NULL);
    trails_begin(trails);
    job_rename(call->study.job, "");
    for (bool goes_on = false;; goes_on = true) {
        g_autofree char *line = NULL;
        if (!read_line(waiting, &line, call->study.job))
            break;
        g_autoptr(Result) result = result_new();
        if (*line)
            add_typed(result, predictor, trails, line);
        else
            trails_begin(trails);
        add_guesses(result, call, predictor, trails, NULL, goes_on);
        if (!front->deliver(call->invocation, result, front->data, error))
            return false;
    }
    return job_check(call->study.job, error);
}

static bool guess_at(Call *call, Predictor *predictor, const Session *session, uint64_t step,
                     GError **error)
{
    if (!session_speaks(session, predictor->modality))
        return fail_as(error, ERROR_NO_DATA, "%s has no %s", session->reference,
                       predictor->modality == MODALITY_ACTIONS ? "actions" : "keys");
    g_autofree char *condition = g_strdup_printf(
        "participant = (SELECT participant FROM sessions WHERE id = %" G_GINT64_FORMAT ")",
        session->id);
    g_autoptr(Selection) own = selection_load(call->study.workspace, condition, error);
    Call narrowed = *call;
    narrowed.study.selection = own;
    TrailReading reading = {.modality = predictor->modality,
                            .actions = predictor->classes[AIM_NEXT],
                            .stop = session,
                            .stop_step = step};
    g_autoptr(Trails) trails =
        own ? call_trails(&narrowed, reading, predictor_reads_gaze(predictor), NULL, error) : NULL;
    if (!trails)
        return false;
    g_autofree char *title =
        g_strdup_printf("after step %" G_GUINT64_FORMAT " of %s", step, session->reference);
    add_guesses(call->result, call, predictor, trails, title, false);
    if (trail_has_gaze(trails, trails_end(trails).trail) && !predictor_sees(predictor, trails))
        result_note(call->result,
                    "this is from the actions alone: gaze counts from %s after the last one",
                    text_duration(predictor->patience_ms).text);
    return job_check(call->study.job, error);
}

static bool guess_with_sessions(Call *call, GError **error)
{
    Range steps = {0};
    g_autoptr(Selection) one =
        call_flag(call, "at") ? span_load(call, call_text(call, "at"), &steps, error) : NULL;
    if (*error)
        return false;
    const Session *session = one ? one->sessions : NULL;
    g_auto(Loan) loan = {0};
    g_autoptr(Predictor) saved = call_flag(call, "apply") ? load_predictor(call, error) : NULL;
    Predictor *predictor =
        call_flag(call, "apply") ? saved : fit_predictor(call, session, &loan, error);
    if (!predictor)
        return false;
    if (session)
        return guess_at(call, predictor, session,
                        steps.last ? MIN(steps.last, session->events) : session->events, error);
    if (call->invocation->arguments->len == 1 && g_str_equal(call_argument(call, 0), "-"))
        return follow_stream(call, predictor, error);
    g_autoptr(Trails) trails = trails_new(predictor->classes[AIM_NEXT]);
    trails_begin(trails);
    for (size_t i = 0; call_argument(call, i); i++)
        add_typed(call->result, predictor, trails, call_argument(call, i));
    add_guesses(call->result, call, predictor, trails,
                text_short("after %s", text_quantity(trails_end(trails).at, "action").text).text,
                false);
    return job_check(call->study.job, error);
}

static bool run_guess(Call *call, GError **error)
{
    if (call_flag(call, "at") && call_argument(call, 0))
        return fail_as(error, ERROR_USAGE, "`guess` takes actions or --at, not both");
    if (call_flag(call, "apply") ? call_flag(call, "modality") : call_flag(call, "from"))
        return fail_as(error, ERROR_USAGE,
                       call_flag(call, "apply") ? "a saved model has its own --modality"
                                                : "--from goes with --apply");
    if (call_flag(call, "apply") && !call_flag(call, "at"))
        return guess_with_sessions(call, error);
    g_autoptr(Selection) selection = call_select(call, error);
    return selection && guess_with_sessions(call, error);
}

const Command guess_command = {
    .name = "guess",
    .arguments = "[ACTION...|-]",
    .most = ANY_NUMBER,
    .summary = "say what comes after some actions, and towards which task",
    .details = "Actions are named as `vocab` names them; keys as a, Space or Ctrl+S. With - it "
               "reads an action from each line of standard input "
               "and answers at once; an empty line starts a new session. Without --apply it first "
               "learns the default from the workspace's actions, "
               "leaving out the participant of --at.",
    .options = OPTIONS(
        OPTION("at", OPTION_TEXT, "SESSION:STEP", "after this step of a session",
               .completion = COMPLETE_SESSION),
        OPTION("apply", OPTION_TEXT, "NAME", "a model that `predict --save` kept",
               .completion = COMPLETE_MODEL),
        &from_option,
        OPTION("top", OPTION_COUNT, "N", "how many of each (default 3)", .least = 1, .most = 1e9),
        &action_modality_option, GEOMETRY_OPTIONS),
    .run = run_guess,
};
