#include "analysis/forecast/multiple_choice.h"

#include "nn/generation.h"

#include <math.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum { HISTORY_LINES = 6, ANSWER_TOKENS = 2 };

typedef struct {
    GPtrArray *examples; /* of NextElementExample, for each prompt */
    SummaryCounts *counts;
    Job *job;
} HistorySummaries;

static bool take_summary(size_t index, const char *text, FinishReason finish_question, void *data,
                         GError **error G_GNUC_UNUSED)
{
    const HistorySummaries *summaries = data;
    NextElementExample *point = summaries->examples->pdata[index];
    g_autofree char *summary = intention_parse(text);
    if (*summary)
        point->summary = g_steal_pointer(&summary);
    else
        summary_counts_add_unused(summaries->counts, finish_question);
    job_advance(summaries->job, 1);
    return true;
}

/* If a history needs several prompts, only its last part is summarised: it says most about what
 * comes next. */
bool next_elements_summarise(NextElementDataset *points, TextGenerator *generator,
                             SummaryCounts *counts, Job *job, GError **error)
{
    if (!generator_load(generator, job, error))
        return false;
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) source_texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < points->examples->len; i++) {
        NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        g_autoptr(PromptTrace) trace =
            prompt_trace_by_rules(point->session, &point->history, generator->format);
        if (!generator_can_read(generator, trace)) {
            counts->unsupported_script++;
            continue;
        }
        g_autoptr(GArray) parts =
            generator_split_trace(generator, trace, PROMPT_FOR_INTENTION, error);
        if (!parts)
            return false;
        if (parts->len == 0)
            continue;
        g_ptr_array_add(examples, point);
        g_ptr_array_add(prompts, generator_prompt(generator, trace,
                                                  g_array_index(parts, LineRange, parts->len - 1),
                                                  PROMPT_FOR_INTENTION, point->session->name));
        g_ptr_array_add(source_texts, prompt_trace_source_text(trace));
    }
    job_begin_stage(job, prompts->len, "summarising histories");
    return generator_run(generator,
                         &(GenerationRequest){PROMPT_FOR_INTENTION, prompts, source_texts,
                                              take_summary,
                                              &(HistorySummaries){examples, counts, job}},
                         job, error);
}

void next_elements_summarise_by_rules(NextElementDataset *points)
{
    for (size_t i = 0; i < points->examples->len; i++) {
        NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        g_autoptr(Summary) summary = summary_by_rules(&point->history, NULL, (ScreenBounds){0});
        point->summary = g_steal_pointer(&summary->sentence);
    }
}

/* The tokens of a question that shows the last `shown` lines of the trace. */
static GArray *encode_question(const LanguageModel *model, const NextElementExample *point,
                               const PromptTrace *trace, size_t shown)
{
    g_autoptr(GString) question = g_string_new(NULL);
    g_string_printf(question, "Site: %s\n", trace->site);
    for (size_t i = trace->lines->len - shown; i < trace->lines->len; i++)
        g_string_append_printf(question, "%s\n", g_array_index(trace->lines, PromptLine, i).text);
    if (point->summary)
        g_string_append_printf(question, "The user's task: %s\n", point->summary);
    g_string_append(question, "Next:\nA none of the above\n");
    for (size_t i = 0; i < point->candidates->len; i++) {
        const CandidateElement *candidate = &g_array_index(point->candidates, CandidateElement, i);
        g_string_append_printf(question, "%c %s%s%s\n", LETTERS[i + 1],
                               text_excerpt(candidate->role).text, *candidate->label ? " " : "",
                               text_excerpt(candidate->label).text);
    }
    return language_model_encode(model, g_string_append(question, "Answer:\n")->str);
}

/* Leaves out the earliest actions while the question is too long for the model. NULL if it is too
 * long even without any. */
static GArray *question_of(const LanguageModel *model, const NextElementExample *point,
                           ActionWording wording, GError **error)
{
    g_autoptr(PromptTrace) trace =
        prompt_trace_by_rules(point->session, &point->history, (PromptFormat){wording, false});
    for (size_t shown = MIN(trace->lines->len, HISTORY_LINES);; shown--) {
        g_autoptr(GArray) ids = encode_question(model, point, trace, shown);
        if (ids->len + ANSWER_TOKENS <= model->net->config.max_positions)
            return g_steal_pointer(&ids);
        if (shown == 0) {
            fail(error,
                 "the model takes %zu tokens at once, and a question has %u\n  choose fewer "
                 "--candidates",
                 model->net->config.max_positions, ids->len);
            return NULL;
        }
    }
}

/* The token that a word ends with in the middle of a text. */
static uint32_t last_token(const LanguageModel *model, const char *word)
{
    g_autoptr(GArray) ids = g_array_append_vals(token_ids_new(), &model->eos_token, 1);
    tokenizer_encode(model->tokenizer, word, ids);
    return g_array_index(ids, uint32_t, ids->len - 1);
}

static uint32_t letter_token(const LanguageModel *model, size_t candidate)
{
    return last_token(model,
                      (char[]){LETTERS[candidate == NO_CANDIDATE ? 0 : candidate + 1], '\0'});
}

bool multiple_choice_example(const LanguageModel *model, const NextElementExample *point,
                             ActionWording wording, FinetuneExample *example, GError **error)
{
    GArray *ids = question_of(model, point, wording, error);
    if (!ids)
        return false;
    const uint32_t answer[] = {letter_token(model, point->outcome.truth),
                               last_token(model, operation_names[point->next_operation])};
    *example = (FinetuneExample){ids, ids->len,
                                 g_memdup2((const float[]){1, 1}, ANSWER_TOKENS * sizeof(float))};
    g_array_append_vals(ids, answer, ANSWER_TOKENS);
    return true;
}

typedef struct {
    const NextElementDataset *points;
    ChoiceScores *choices;
    bool *has_letter; /* for each question: the answer's first token has been chosen */
    uint32_t none, letters[MAX_CANDIDATES], operations[UI_OPERATION_COUNT];
    Job *job;
} ChoiceDecoder;

/* Scores the options by a softmax over the logits of their letters, and then picks the operation.
 * "None" is never a right forecast, so `best` is the likeliest candidate even if "none" is
 * likelier. */
static size_t choose_token(size_t index, const float *logits, size_t beams G_GNUC_UNUSED,
                           Continuation *next, void *data)
{
    const ChoiceDecoder *decoder = data;
    ChoiceScores *choice = &decoder->choices[index];
    if (decoder->has_letter[index]) {
        for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
            if (logits[decoder->operations[operation]] >
                logits[decoder->operations[choice->operation]])
                choice->operation = operation;
        return 0;
    }
    decoder->has_letter[index] = true;
    size_t count =
        g_array_index(decoder->points->examples, NextElementExample, index).candidates->len;
    float letter_logits[MAX_CANDIDATES + 1];
    for (size_t i = 0; i <= count; i++)
        letter_logits[i] = logits[i < count ? decoder->letters[i] : decoder->none];
    uint32_t likeliest = logits_argmax(letter_logits, count + 1);
    float sum = 0;
    for (size_t i = 0; i <= count; i++)
        sum += expf(letter_logits[i] - letter_logits[likeliest]);
    for (size_t i = 0; i < count; i++)
        choice->probabilities[i] = expf(letter_logits[i] - letter_logits[likeliest]) / sum;
    choice->best = count ? logits_argmax(letter_logits, count) : NO_CANDIDATE;
    *next = (Continuation){0, likeliest < count ? decoder->letters[likeliest] : decoder->none};
    return 1;
}

static bool finish_question(size_t index G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED)
{
    job_advance(((const ChoiceDecoder *)data)->job, 1);
    return true;
}

/* If the tokenizer lacks the candidates' script they all look alike to the model, so the ranking
 * decides. */
static void defer_to_ranking(const LanguageModel *model, const GArray *candidates,
                             ChoiceScores *choice)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    for (size_t i = 0; i < candidates->len; i++)
        g_string_append(labels,
                        text_excerpt(g_array_index(candidates, CandidateElement, i).label).text);
    if (language_model_covers(model, labels->str))
        return;
    *choice = (ChoiceScores){.operation = g_array_index(candidates, CandidateElement, 0).operation,
                             .is_by_ranking = true};
    for (size_t i = 0; i < candidates->len; i++)
        choice->probabilities[i] = NAN;
}

ChoiceScores *multiple_choice_answer(const LanguageModel *model, const NextElementDataset *points,
                                     ActionWording wording, Job *job, GError **error)
{
    size_t count = points->examples->len;
    g_autoptr(GPtrArray) questions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        GArray *question = question_of(
            model, &g_array_index(points->examples, NextElementExample, i), wording, error);
        if (!question)
            return NULL;
        g_ptr_array_add(questions, question);
    }
    g_autofree ChoiceScores *choices = g_new0(ChoiceScores, count + 1);
    g_autofree bool *has_letter = g_new0(bool, count + 1);
    ChoiceDecoder decoder = {.points = points,
                             .choices = choices,
                             .has_letter = has_letter,
                             .none = letter_token(model, NO_CANDIDATE),
                             .job = job};
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        decoder.letters[i] = letter_token(model, i);
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        decoder.operations[operation] = last_token(model, operation_names[operation]);
    job_begin_stage(job, count, "choosing");
    if (!generation_run(model->net, model->adapter,
                        &(GenerationBatch){questions, 1, ANSWER_TOKENS, choose_token,
                                           finish_question, &decoder},
                        job, error))
        return NULL;
    for (size_t i = 0; i < count; i++)
        defer_to_ranking(model, g_array_index(points->examples, NextElementExample, i).candidates,
                         &choices[i]);
    return g_steal_pointer(&choices);
}
