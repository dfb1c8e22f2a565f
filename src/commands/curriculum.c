#include "commands/curriculum.h"

void curriculum_clear(Curriculum *curriculum)
{
    g_clear_pointer(&curriculum->model, language_model_free);
    g_clear_pointer(&curriculum->exercises, g_array_unref);
    g_clear_pointer(&curriculum->held_out, g_array_unref);
    if (curriculum->traces)
        g_string_free(curriculum->traces, true);
}

static bool begin(Call *call, Syllabus syllabus, Curriculum *curriculum, GError **error)
{
    *curriculum =
        (Curriculum){language_model_open(syllabus.base, NULL, true, call->study.job, error),
                     exercises_new(), exercises_new(), g_string_new(NULL)};
    return curriculum->model != NULL;
}

/* Sessions are held out at even intervals. Returns where the exercises of the one with this index
 * go. */
static GArray *file_session(Curriculum *curriculum, Syllabus syllabus, size_t index,
                            const Session *session, const Timeline *timeline)
{
    if (floor((double)(index + 1) * syllabus.held_out + 1e-9) >
        floor((double)index * syllabus.held_out + 1e-9))
        return curriculum->held_out;
    text_append_item(curriculum->traces, " ", trace_mark(session->name, timeline).text);
    return curriculum->exercises;
}

Exercise summary_exercise(const LanguageModel *model, const char *prompt, const char *intention,
                          const char *details, double lambda)
{
    GArray *ids = language_model_encode(model, prompt);
    size_t answer = ids->len;
    g_autofree char *sentence = text_on_one_line(intention);
    g_autofree char *spaced = g_strconcat(" ", sentence, NULL);
    tokenizer_encode(model->tokenizer, spaced, ids);
    g_array_append_val(ids, model->end);
    g_autoptr(GArray) of_details = g_array_append_vals(tokens_new(), &(uint32_t){NO_TOKEN}, 1);
    g_auto(GStrv) lines = g_strsplit(details, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *detail = g_strconcat(" ", *line, NULL);
        tokenizer_encode(model->tokenizer, detail, of_details);
    }
    float *emphases = g_new(float, ids->len - answer);
    for (size_t i = answer; i < ids->len; i++) {
        emphases[i - answer] = 1;
        for (size_t k = 0; k < of_details->len; k++)
            if (g_array_index(of_details, uint32_t, k) == g_array_index(ids, uint32_t, i))
                emphases[i - answer] = (float)lambda;
    }
    return (Exercise){ids, answer, emphases};
}

static char *intention_of(const Study *study, const Session *session)
{
    return query_string(study->workspace, "intention.get", VALUES(value_int(session->id)));
}

bool curriculum_of_summaries(Call *call, Syllabus syllabus, Curriculum *curriculum, GError **error)
{
    const Study *study = &call->study;
    g_autoptr(GPtrArray) sessions = sessions_with_traces(study);
    for (unsigned i = sessions->len; i > 0; i--) {
        g_autofree char *intention = intention_of(study, sessions->pdata[i - 1]);
        if (!intention)
            g_ptr_array_remove_index(sessions, i - 1);
    }
    if (sessions->len == 0)
        return fail_as(
            error, ERROR_NO_DATA,
            "no session has both labelled UI actions and a stated intention\n  import a column "
            "\"intention\", or use `label SESSION --set intention=TEXT`");
    bool by_model =
        syllabus.manner.has_subgoals && !g_str_equal(call_text(call, "subgoals"), BY_RULES);
    if ((by_model && !call_subgoals(call, error)) || !begin(call, syllabus, curriculum, error))
        return false;
    size_t too_long = 0;
    for (size_t i = 0; i < sessions->len && !job_cancelled(study->job); i++) {
        const Session *session = sessions->pdata[i];
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        g_autoptr(Account) account = by_model
                                         ? account_of(study, session, timeline, syllabus.manner)
                                         : account_by_rules(session, timeline, syllabus.manner);
        g_autofree char *prompt = intention_prompt(account, (Portion){0, account->lines->len});
        g_autofree char *intention = intention_of(study, session);
        Exercise exercise = summary_exercise(curriculum->model, prompt, intention,
                                             account->details->str, syllabus.lambda);
        if (exercise.ids->len <= MIN(syllabus.context, curriculum->model->net->shape.positions)) {
            g_array_append_vals(file_session(curriculum, syllabus, i - too_long, session, timeline),
                                &exercise, 1);
        } else {
            exercise_clear(&exercise);
            too_long++;
        }
    }
    if (too_long > 0)
        result_note(call->result, "left out %s longer than the context",
                    text_quantity(too_long, "session").text);
    return job_check(study->job, error) &&
           (curriculum->exercises->len > 0 ||
            fail(error, "every session is longer than the context\n  give a larger --context"));
}

bool curriculum_of_forecasts(Call *call, Syllabus syllabus, Curriculum *curriculum, GError **error)
{
    g_autoptr(Crossroads) crossroads =
        call_crossroads(call, call->study.selection, syllabus.candidates, 0, error);
    if (!crossroads || !call_summarise_pasts(call, crossroads, syllabus.summaries, error) ||
        !begin(call, syllabus, curriculum, error))
        return false;
    GArray *pile = NULL;
    for (size_t i = 0, sessions = 0; i < crossroads->all->len; i++) {
        const Crossing *crossing = &g_array_index(crossroads->all, Crossing, i);
        if (i == 0 || crossing->session != crossing[-1].session)
            pile =
                file_session(curriculum, syllabus, sessions++, crossing->session, crossing->whole);
        Exercise exercise;
        if (!choice_exercise(curriculum->model, crossing, syllabus.manner.wording, &exercise,
                             error))
            return false;
        g_array_append_val(pile, exercise);
    }
    return true;
}
