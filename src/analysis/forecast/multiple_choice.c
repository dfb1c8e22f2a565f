#include "analysis/forecast/multiple_choice.h"

#include "ml/probabilities.h"
#include "nn/generation.h"

#include <math.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

#define NONE "none"
#define SEPARATOR ";"

enum { HISTORY_LINES = 6, MAX_ANSWER_TOKENS = 24, USUAL_ANSWER_TOKENS = 5 };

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
    return generator_run(
        generator,
        &(GenerationRequest){PROMPT_FOR_INTENTION, prompts, source_texts, take_summary,
                             &(HistorySummaries){examples, counts, job}, prompts->len},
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

typedef struct {
    const LanguageModel *model;
    ActionWording wording;
    bool has_letters; /* see AdapterFiles */
} QuestionFormat;

/* The caller frees the text. */
static char *candidate_in_words(const NextElementExample *point, size_t index)
{
    const CandidateElement *candidate = &g_array_index(point->candidates, CandidateElement, index);
    return g_strconcat(text_excerpt(candidate->role).text, *candidate->label ? " " : "",
                       text_excerpt(candidate->label).text, NULL);
}

static void append_lettered_options(GString *question, const NextElementExample *point)
{
    g_string_append(question, "Next:\nA none of the above\n");
    for (size_t i = 0; i < point->candidates->len; i++) {
        g_autofree char *option = candidate_in_words(point, i);
        g_string_append_printf(question, "%c %s\n", LETTERS[i + 1], option);
    }
}

static void append_options(GString *question, const NextElementExample *point)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < point->candidates->len; i++)
        g_ptr_array_add(options, candidate_in_words(point, i));
    g_ptr_array_sort(options, text_compare);
    g_string_append(question, "What does the user act on next? Options:\n");
    for (size_t i = 0; i < options->len; i++)
        g_string_append_printf(question, "%s" SEPARATOR "\n", (const char *)options->pdata[i]);
    g_string_append(question, NONE SEPARATOR "\n");
}

/* The tokens of a question that shows the last `shown` lines of the trace. */
static GArray *encode_question(QuestionFormat format, const NextElementExample *point,
                               const PromptTrace *trace, size_t shown)
{
    g_autoptr(GString) question = g_string_new(NULL);
    g_string_printf(question, "Site: %s\n", trace->site);
    for (size_t i = trace->lines->len - shown; i < trace->lines->len; i++)
        g_string_append_printf(question, "%s\n", g_array_index(trace->lines, PromptLine, i).text);
    if (point->summary)
        g_string_append_printf(question, "The user's task: %s\n", point->summary);
    if (format.has_letters)
        append_lettered_options(question, point);
    else
        append_options(question, point);
    return language_model_encode(format.model, g_string_append(question, "Answer:\n")->str);
}

/* Leaves out the earliest actions while the question is too long for the model. NULL if it is too
 * long even without any. */
static GArray *question_of(QuestionFormat format, const NextElementExample *point, GError **error)
{
    size_t positions = format.model->net->config.max_positions;
    g_autoptr(PromptTrace) trace = prompt_trace_by_rules(point->session, &point->history,
                                                         (PromptFormat){format.wording, false});
    for (size_t shown = MIN(trace->lines->len, HISTORY_LINES);; shown--) {
        g_autoptr(GArray) ids = encode_question(format, point, trace, shown);
        if (ids->len + MAX_ANSWER_TOKENS <= positions)
            return g_steal_pointer(&ids);
        if (shown == 0) {
            fail(error,
                 "the model takes %zu tokens at once, and a question and its answer have up to "
                 "%u\n  choose fewer --candidates",
                 positions, ids->len + MAX_ANSWER_TOKENS);
            return NULL;
        }
    }
}

/* The tokens of a text in the middle of a longer one. The caller frees them. */
static GArray *encode_within(const LanguageModel *model, const char *text)
{
    GArray *ids = g_array_append_vals(token_ids_new(), &model->eos_token, 1);
    tokenizer_encode(model->tokenizer, text, ids);
    return g_array_remove_index(ids, 0);
}

static uint32_t last_token(const LanguageModel *model, const char *word)
{
    g_autoptr(GArray) ids = encode_within(model, word);
    return ids->len ? g_array_index(ids, uint32_t, ids->len - 1) : model->eos_token;
}

/* The tokens that choose a candidate, or none if `index` is no candidate's. They leave room for the
 * operation's, and the caller frees them. */
static GArray *answer_of(QuestionFormat format, const NextElementExample *point, size_t index)
{
    bool is_none = index >= point->candidates->len;
    if (format.has_letters) {
        uint32_t letter =
            last_token(format.model, (char[]){LETTERS[is_none ? 0 : index + 1], '\0'});
        return g_array_append_val(token_ids_new(), letter);
    }
    g_autofree char *option = is_none ? g_strdup(NONE) : candidate_in_words(point, index);
    GArray *ids = encode_within(format.model, option);
    g_array_set_size(ids, MIN(ids->len, MAX_ANSWER_TOKENS - 2));
    return g_array_append_vals(ids, &(uint32_t){last_token(format.model, SEPARATOR)}, 1);
}

bool multiple_choice_example(const LanguageModel *model, const NextElementExample *point,
                             ActionWording wording, FinetuneExample *example, GError **error)
{
    QuestionFormat format = {.model = model, .wording = wording};
    GArray *ids = question_of(format, point, error);
    if (!ids)
        return false;
    g_autoptr(GArray) answer = answer_of(format, point, point->outcome.truth);
    g_array_append_vals(answer,
                        &(uint32_t){last_token(model, operation_names[point->next_operation])}, 1);
    *example = (FinetuneExample){ids, ids->len, g_new(float, answer->len)};
    for (size_t i = 0; i < answer->len; i++)
        example->token_weights[i] = 1;
    g_array_append_vals(ids, answer->data, answer->len);
    return true;
}

/* One option of a question, whose answer the model is made to write (teacher forcing). */
typedef struct {
    GArray *answer; /* NULL if the question has fewer options */
    size_t written; /* how many of its tokens */
    uint32_t beam;
    bool has_ended;
    double log_likelihood;
    UiOperation operation; /* the likeliest after the answer */
} ScoredOption;

static void option_clear(void *option)
{
    g_clear_pointer(&((ScoredOption *)option)->answer, g_array_unref);
}

typedef struct {
    const LanguageModel *model;
    const NextElementDataset *points;
    GArray
        *options; /* of ScoredOption: `width` for each question, with "none" after its candidates */
    size_t width;
    uint32_t operations[UI_OPERATION_COUNT]; /* their tokens */
    ChoiceScores *choices;
    Job *job;
} ChoiceDecoder;

static ScoredOption *option_at(const ChoiceDecoder *decoder, size_t question, size_t index)
{
    return &g_array_index(decoder->options, ScoredOption, question * decoder->width + index);
}

/* The log probability of the option's next token, among the tokens with which any option goes on
 * from the same start (constrained decoding). Over the whole vocabulary, every token would cost a
 * little, and short answers would win. */
static double next_token_log_probability(const ChoiceDecoder *decoder, size_t question,
                                         const ScoredOption *option, const float *logits)
{
    size_t at = option->written;
    uint32_t tokens[MAX_CANDIDATES + 1] = {g_array_index(option->answer, uint32_t, at)};
    double logs[MAX_CANDIDATES + 1] = {logits[tokens[0]]};
    size_t count = 1;
    for (size_t index = 0; index < decoder->width; index++) {
        const GArray *other = option_at(decoder, question, index)->answer;
        if (!other || other->len <= at ||
            memcmp(other->data, option->answer->data, at * sizeof(uint32_t)) != 0)
            continue;
        uint32_t token = g_array_index(other, uint32_t, at);
        size_t seen = 0;
        while (seen < count && tokens[seen] != token)
            seen++;
        if (seen == count) {
            tokens[count] = token;
            logs[count++] = logits[token];
        }
    }
    float probabilities[MAX_CANDIDATES + 1];
    probabilities_softmax(logs, count, 1, probabilities);
    return log((double)probabilities[0]);
}

static UiOperation likeliest_operation(const ChoiceDecoder *decoder, const float *logits)
{
    float scores[UI_OPERATION_COUNT];
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        scores[operation] = logits[decoder->operations[operation]];
    return logits_argmax(scores, UI_OPERATION_COUNT);
}

/* Each option has a beam, which ends after its answer. All start from the first. */
static size_t force_tokens(size_t question, const float *logits, size_t beams G_GNUC_UNUSED,
                           Continuation *next, void *data)
{
    const ChoiceDecoder *decoder = data;
    uint32_t count = 0;
    for (size_t index = 0; index < decoder->width; index++) {
        ScoredOption *option = option_at(decoder, question, index);
        if (!option->answer || option->has_ended)
            continue;
        const float *row = logits + option->beam * decoder->model->net->config.vocab_size;
        option->has_ended = option->written == option->answer->len;
        if (option->has_ended) {
            option->operation = likeliest_operation(decoder, row);
            continue;
        }
        option->log_likelihood += next_token_log_probability(decoder, question, option, row);
        next[count] = (Continuation){option->beam,
                                     g_array_index(option->answer, uint32_t, option->written++)};
        option->beam = count++;
    }
    return count;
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

/* "None" is never a right forecast, so `best` is the likeliest candidate even if "none" is
 * likelier. */
static bool finish_choice(size_t question, void *data, GError **error G_GNUC_UNUSED)
{
    const ChoiceDecoder *decoder = data;
    const GArray *candidates =
        g_array_index(decoder->points->examples, NextElementExample, question).candidates;
    double logs[MAX_CANDIDATES + 1];
    for (size_t i = 0; i <= candidates->len; i++)
        logs[i] = option_at(decoder, question, i)->log_likelihood;
    ChoiceScores *choice = &decoder->choices[question];
    probabilities_softmax(logs, candidates->len + 1, 1, choice->probabilities);
    choice->best = probabilities_argmax(choice->probabilities, candidates->len);
    choice->operation = option_at(decoder, question, choice->best)->operation;
    defer_to_ranking(decoder->model, candidates, choice);
    job_advance(decoder->job, 1);
    return true;
}

ChoiceScores *multiple_choice_answer(const LanguageModel *model, const AdapterFiles *adapter,
                                     const NextElementDataset *points, Job *job, GError **error)
{
    QuestionFormat format = {model, adapter->format.wording, adapter->answers_with_letters};
    size_t count = points->examples->len;
    g_autofree ChoiceScores *choices = g_new0(ChoiceScores, count + 1);
    g_autoptr(GArray) options = g_array_new(false, true, sizeof(ScoredOption));
    g_array_set_clear_func(options, option_clear);
    ChoiceDecoder decoder = {
        .model = model, .points = points, .options = options, .choices = choices, .job = job};
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        decoder.operations[operation] = last_token(model, operation_names[operation]);
    for (size_t i = 0; i < count; i++)
        decoder.width =
            MAX(decoder.width,
                g_array_index(points->examples, NextElementExample, i).candidates->len + 1);
    g_array_set_size(options, (unsigned)(count * decoder.width));
    g_autoptr(GPtrArray) questions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        const NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        GArray *question = job_check(job, error) ? question_of(format, point, error) : NULL;
        if (!question)
            return NULL;
        g_ptr_array_add(questions, question);
        for (size_t index = 0; index <= point->candidates->len; index++)
            option_at(&decoder, i, index)->answer = answer_of(format, point, index);
    }
    job_begin_stage(job, count, "choosing");
    GenerationBatch batch = {questions,    decoder.width,      MAX_ANSWER_TOKENS,
                             force_tokens, finish_choice,      &decoder,
                             count,        USUAL_ANSWER_TOKENS};
    return generation_run(model->net, model->adapter, &batch, job, error)
               ? g_steal_pointer(&choices)
               : NULL;
}
