#include "analysis/summaries/finetune_dataset.h"

#include <math.h>

void finetune_dataset_clear(FinetuneDataset *dataset)
{
    g_clear_pointer(&dataset->model, language_model_free);
    g_clear_pointer(&dataset->examples, g_array_unref);
    g_clear_pointer(&dataset->held_out, g_array_unref);
    if (dataset->fingerprints)
        g_string_free(dataset->fingerprints, true);
}

static bool dataset_init(FinetuneDataset *dataset, const char *base, Job *job, GError **error)
{
    *dataset = (FinetuneDataset){.model = language_model_open(base, NULL, true, job, error),
                                 .examples = finetune_examples_new(),
                                 .held_out = finetune_examples_new(),
                                 .fingerprints = g_string_new(NULL)};
    return dataset->model != NULL;
}

/* Assigns session number `index` to training or validation, and returns the array for its
 * examples. Sessions are held out at even intervals. */
static GArray *assign_split(FinetuneDataset *dataset, FinetuneDataConfig config, size_t index,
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
    bool starts_line = model->chat.after && g_str_has_suffix(model->chat.after, "\n");
    g_autofree char *spaced = g_strconcat(starts_line ? "" : " ", sentence, NULL);
    tokenizer_encode(model->tokenizer, spaced, ids);
    g_array_append_val(ids, model->eos_token);
    /* The dummy first id stops the tokenizer from treating a detail as the start of an input. */
    g_autoptr(GArray) detail_ids = g_array_append_vals(token_ids_new(), &(uint32_t){NO_TOKEN}, 1);
    g_auto(GStrv) lines = g_strsplit(details, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *detail = g_strconcat(" ", *line, NULL);
        tokenizer_encode(model->tokenizer, detail, detail_ids);
    }
    float *weights = g_new(float, ids->len - answer);
    for (size_t i = answer; i < ids->len; i++) {
        weights[i - answer] = 1;
        for (size_t k = 0; k < detail_ids->len; k++)
            if (g_array_index(detail_ids, uint32_t, k) == g_array_index(ids, uint32_t, i))
                weights[i - answer] = (float)lambda;
    }
    return (FinetuneExample){ids, answer, weights};
}

GPtrArray *sessions_with_targets(const Study *study)
{
    g_autoptr(GPtrArray) traces = sessions_with_traces(study);
    GPtrArray *sessions = g_ptr_array_new();
    for (size_t i = 0; i < traces->len; i++) {
        const Session *session = traces->pdata[i];
        g_autofree char *intention = session_intention(study->workspace, session->id);
        if (intention)
            g_ptr_array_add(sessions, (void *)session);
    }
    return sessions;
}

bool finetune_dataset_of_summaries(const Study *study, const GPtrArray *sessions,
                                   FinetuneDataConfig config, FinetuneDataset *dataset,
                                   GError **error)
{
    if (!dataset_init(dataset, config.base, study->job, error))
        return false;
    size_t max_tokens = MIN(config.max_tokens, dataset->model->net->config.max_positions);
    for (size_t i = 0; i < sessions->len && !job_cancelled(study->job); i++) {
        const Session *session = sessions->pdata[i];
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        g_autoptr(PromptTrace) trace =
            config.uses_stored_subgoals
                ? prompt_trace_stored(study, session, timeline, config.format)
                : prompt_trace_by_rules(session, timeline, config.format);
        g_autofree char *prompt = intention_prompt(trace, (LineRange){0, trace->lines->len});
        g_autofree char *intention = session_intention(study->workspace, session->id);
        FinetuneExample example =
            summary_example(dataset->model, prompt, intention, trace->details->str, config.lambda);
        if (example.ids->len <= max_tokens) {
            GArray *split = assign_split(dataset, config, i - dataset->too_long, session, timeline);
            g_array_append_val(split, example);
        } else {
            finetune_example_clear(&example);
            dataset->too_long++;
        }
    }
    return job_check(study->job, error);
}

bool finetune_dataset_of_forecasts(const Study *study, const NextElementDataset *points,
                                   FinetuneDataConfig config, FinetuneDataset *dataset,
                                   GError **error)
{
    if (!dataset_init(dataset, config.base, study->job, error))
        return false;
    GArray *split = NULL;
    for (size_t i = 0, sessions = 0; i < points->examples->len; i++) {
        const NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        if (i == 0 || point->session != point[-1].session)
            split = assign_split(dataset, config, sessions++, point->session, point->timeline);
        FinetuneExample example;
        if (!multiple_choice_example(dataset->model, point, config.format.wording, &example, error))
            return false;
        g_array_append_val(split, example);
    }
    return true;
}
