#include "analysis/summaries/finetune_dataset.h"

void finetune_dataset_clear(FinetuneDataset *dataset)
{
    g_clear_pointer(&dataset->model, language_model_free);
    g_clear_pointer(&dataset->examples, g_array_unref);
    g_clear_pointer(&dataset->held_out, g_array_unref);
    if (dataset->fingerprints)
        g_string_free(dataset->fingerprints, true);
}

static bool begin(CommandContext *context, FinetuneDataConfig config, FinetuneDataset *dataset,
                  GError **error)
{
    *dataset =
        (FinetuneDataset){language_model_open(config.base, NULL, true, context->study.job, error),
                          finetune_examples_new(), finetune_examples_new(), g_string_new(NULL)};
    return dataset->model != NULL;
}

/* Sessions are held out at even intervals. Returns where the exercises of the one with this index
 * go. */
static GArray *file_session(FinetuneDataset *dataset, FinetuneDataConfig config, size_t index,
                            const Session *session, const Timeline *timeline)
{
    if (floor((double)(index + 1) * config.held_out + 1e-9) >
        floor((double)index * config.held_out + 1e-9))
        return dataset->held_out;
    text_append_item(dataset->fingerprints, " ", trace_fingerprint(session->name, timeline).text);
    return dataset->examples;
}

FinetuneExample summary_example(const LanguageModel *model, const char *prompt,
                                const char *intention, const char *details, double lambda)
{
    GArray *ids = language_model_encode(model, prompt);
    size_t answer = ids->len;
    g_autofree char *sentence = text_on_one_line(intention);
    g_autofree char *spaced = g_strconcat(" ", sentence, NULL);
    tokenizer_encode(model->tokenizer, spaced, ids);
    g_array_append_val(ids, model->eos_token);
    g_autoptr(GArray) of_details = g_array_append_vals(token_ids_new(), &(uint32_t){NO_TOKEN}, 1);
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
    return (FinetuneExample){ids, answer, emphases};
}

static char *intention_of(const Study *study, const Session *session)
{
    return query_string(study->workspace, "intention.get", VALUES(value_int(session->id)));
}

bool finetune_dataset_of_summaries(CommandContext *context, FinetuneDataConfig config,
                                   FinetuneDataset *dataset, GError **error)
{
    const Study *study = &context->study;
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
        config.format.has_subgoals && !g_str_equal(option_text(context, "subgoals"), BY_RULES);
    if ((by_model && !subgoals_from_options(context, error)) ||
        !begin(context, config, dataset, error))
        return false;
    size_t too_long = 0;
    for (size_t i = 0; i < sessions->len && !job_cancelled(study->job); i++) {
        const Session *session = sessions->pdata[i];
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        g_autoptr(PromptTrace) account =
            by_model ? prompt_trace_stored(study, session, timeline, config.format)
                     : prompt_trace_by_rules(session, timeline, config.format);
        g_autofree char *prompt = intention_prompt(account, (LineRange){0, account->lines->len});
        g_autofree char *intention = intention_of(study, session);
        FinetuneExample exercise = summary_example(dataset->model, prompt, intention,
                                                   account->details->str, config.lambda);
        if (exercise.ids->len <= MIN(config.context, dataset->model->net->config.max_positions)) {
            g_array_append_vals(file_session(dataset, config, i - too_long, session, timeline),
                                &exercise, 1);
        } else {
            finetune_example_clear(&exercise);
            too_long++;
        }
    }
    if (too_long > 0)
        result_note(context->result, "left out %s longer than the context",
                    text_quantity(too_long, "session").text);
    return job_check(study->job, error) &&
           (dataset->examples->len > 0 ||
            fail(error, "every session is longer than the context\n  give a larger --context"));
}

bool finetune_dataset_of_forecasts(CommandContext *context, FinetuneDataConfig config,
                                   FinetuneDataset *dataset, GError **error)
{
    g_autoptr(NextElementDataset) points =
        next_elements_from_options(context, context->study.selection, config.candidates, 0, error);
    if (!points || !summarise_histories(context, points, config.summaries, error) ||
        !begin(context, config, dataset, error))
        return false;
    GArray *pile = NULL;
    for (size_t i = 0, sessions = 0; i < points->examples->len; i++) {
        const NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        if (i == 0 || point->session != point[-1].session)
            pile = file_session(dataset, config, sessions++, point->session, point->timeline);
        FinetuneExample exercise;
        if (!multiple_choice_example(dataset->model, point, config.format.wording, &exercise,
                                     error))
            return false;
        g_array_append_val(pile, exercise);
    }
    return true;
}
