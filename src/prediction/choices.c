#include "prediction/choices.h"

#include "nets/generation.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum { PAST_LINES = 6, ANSWER_TOKENS = 2 };

typedef struct {
    GPtrArray *crossings;
    Authored *authored;
    Job *job;
} Summarising;

static bool take_summary(size_t index, const char *text, Finish finish, void *data,
                         GError **error G_GNUC_UNUSED)
{
    const Summarising *summarising = data;
    Crossing *crossing = summarising->crossings->pdata[index];
    g_autofree char *summary = intention_read(text);
    if (*summary)
        crossing->summary = g_steal_pointer(&summary);
    else
        authored_count_unused(summarising->authored, finish);
    job_advance(summarising->job, 1);
    return true;
}

/* Of a past that takes several prompts, the latest part says most about what comes next. */
bool choices_summarise(Crossroads *crossroads, Author *author, Authored *authored, Job *job,
                       GError **error)
{
    if (!author_load(author, job, error))
        return false;
    g_autoptr(GPtrArray) crossings = g_ptr_array_new();
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < crossroads->all->len; i++) {
        Crossing *crossing = &g_array_index(crossroads->all, Crossing, i);
        g_autoptr(Account) account =
            account_by_rules(crossing->session, &crossing->past, author->manner);
        if (author->model && !language_model_spells(author->model, account->details->str)) {
            authored->foreign++;
            continue;
        }
        g_autoptr(GArray) parts = author_divide(author, account, ASK_INTENTION, error);
        if (!parts)
            return false;
        if (parts->len == 0)
            continue;
        g_ptr_array_add(crossings, crossing);
        g_ptr_array_add(prompts, author_prompt(author, account,
                                               g_array_index(parts, Portion, parts->len - 1),
                                               ASK_INTENTION, crossing->session->name));
        g_ptr_array_add(traces, account_grounds(account));
    }
    job_stage(job, prompts->len, "summarising what went before");
    return author_write(author,
                        &(Commission){ASK_INTENTION, prompts, traces, NULL, take_summary,
                                      &(Summarising){crossings, authored, job}},
                        job, error);
}

/* The tokens of a question that shows the last `shown` lines of the account. */
static GArray *encode_question(const LanguageModel *model, const Crossing *crossing,
                               const Account *account, size_t shown)
{
    g_autoptr(GString) question = g_string_new(NULL);
    g_string_printf(question, "Site: %s\n", account->place);
    for (size_t i = account->lines->len - shown; i < account->lines->len; i++)
        g_string_append_printf(question, "%s\n",
                               g_array_index(account->lines, AccountLine, i).text);
    if (crossing->summary)
        g_string_append_printf(question, "The user's task: %s\n", crossing->summary);
    g_string_append(question, "Next:\nA none of the above\n");
    for (size_t i = 0; i < crossing->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(crossing->candidates, Candidate, i);
        g_string_append_printf(question, "%c %s%s%s\n", LETTERS[i + 1],
                               text_excerpt(candidate->role).text, *candidate->label ? " " : "",
                               text_excerpt(candidate->label).text);
    }
    return language_model_encode(model, g_string_append(question, "Answer:\n")->str);
}

/* Leaves out the earliest actions while the question is too long for the model. NULL if it is too
 * long even without any. */
static GArray *question_of(const LanguageModel *model, const Crossing *crossing, Wording wording,
                           GError **error)
{
    g_autoptr(Account) account =
        account_by_rules(crossing->session, &crossing->past, (Manner){wording, false});
    for (size_t shown = MIN(account->lines->len, PAST_LINES);; shown--) {
        g_autoptr(GArray) ids = encode_question(model, crossing, account, shown);
        if (ids->len + ANSWER_TOKENS <= model->net->shape.positions)
            return g_steal_pointer(&ids);
        if (shown == 0) {
            fail(error,
                 "the model takes %zu tokens at once, and a question has %u\n  choose fewer "
                 "--candidates",
                 model->net->shape.positions, ids->len);
            return NULL;
        }
    }
}

/* The token that a word ends with in the middle of a text. */
static uint32_t last_token(const LanguageModel *model, const char *word)
{
    g_autoptr(GArray) ids = g_array_append_vals(tokens_new(), &model->end, 1);
    tokenizer_encode(model->tokenizer, word, ids);
    return g_array_index(ids, uint32_t, ids->len - 1);
}

static uint32_t letter_token(const LanguageModel *model, size_t candidate)
{
    return last_token(model,
                      (char[]){LETTERS[candidate == NO_CANDIDATE ? 0 : candidate + 1], '\0'});
}

bool choice_exercise(const LanguageModel *model, const Crossing *crossing, Wording wording,
                     Exercise *exercise, GError **error)
{
    GArray *ids = question_of(model, crossing, wording, error);
    if (!ids)
        return false;
    const uint32_t answer[] = {letter_token(model, crossing->truth),
                               last_token(model, operation_names[operation_of(crossing->next)])};
    *exercise =
        (Exercise){ids, ids->len, g_memdup2((const float[]){1, 1}, ANSWER_TOKENS * sizeof(float))};
    g_array_append_vals(ids, answer, ANSWER_TOKENS);
    return true;
}

typedef struct {
    const Crossroads *crossroads;
    Verdict *verdicts;
    bool *lettered; /* for each: its first token has been chosen */
    uint32_t none, letters[MOST_CANDIDATES], operations[OPERATIONS];
    Job *job;
} Answering;

/* "None" is never a right forecast, so the best of the others is taken however unlikely it is. */
static uint32_t choose(size_t index, size_t draft G_GNUC_UNUSED, const float *logits, void *data)
{
    const Answering *answering = data;
    Verdict *verdict = &answering->verdicts[index];
    if (answering->lettered[index]) {
        for (Operation operation = 0; operation < OPERATIONS; operation++)
            if (logits[answering->operations[operation]] >
                logits[answering->operations[verdict->operation]])
                verdict->operation = operation;
        return NO_TOKEN;
    }
    answering->lettered[index] = true;
    size_t count = g_array_index(answering->crossroads->all, Crossing, index).candidates->len;
    float own[MOST_CANDIDATES + 1];
    for (size_t i = 0; i <= count; i++)
        own[i] = logits[i < count ? answering->letters[i] : answering->none];
    uint32_t likeliest = logits_best(own, count + 1);
    float sum = 0;
    for (size_t i = 0; i <= count; i++)
        sum += expf(own[i] - own[likeliest]);
    for (size_t i = 0; i < count; i++)
        verdict->chances[i] = expf(own[i] - own[likeliest]) / sum;
    verdict->best = count ? logits_best(own, count) : NO_CANDIDATE;
    return likeliest < count ? answering->letters[likeliest] : answering->none;
}

static bool finish(size_t index G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED)
{
    job_advance(((const Answering *)data)->job, 1);
    return true;
}

/* To a model without their script the candidates all read alike, so its choice would be chance. */
static void defer_to_ranking(const LanguageModel *model, const GArray *candidates, Verdict *verdict)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    for (size_t i = 0; i < candidates->len; i++)
        g_string_append(labels, text_excerpt(g_array_index(candidates, Candidate, i).label).text);
    if (language_model_spells(model, labels->str))
        return;
    *verdict = (Verdict){.operation = g_array_index(candidates, Candidate, 0).operation,
                         .is_by_ranking = true};
    for (size_t i = 0; i < candidates->len; i++)
        verdict->chances[i] = NAN;
}

Verdict *choices_answer(const LanguageModel *model, const Crossroads *crossroads, Wording wording,
                        Job *job, GError **error)
{
    size_t count = crossroads->all->len;
    g_autoptr(GPtrArray) questions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        GArray *question =
            question_of(model, &g_array_index(crossroads->all, Crossing, i), wording, error);
        if (!question)
            return NULL;
        g_ptr_array_add(questions, question);
    }
    g_autofree Verdict *verdicts = g_new0(Verdict, count + 1);
    g_autofree bool *lettered = g_new0(bool, count + 1);
    Answering answering = {.crossroads = crossroads,
                           .verdicts = verdicts,
                           .lettered = lettered,
                           .none = letter_token(model, NO_CANDIDATE),
                           .job = job};
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        answering.letters[i] = letter_token(model, i);
    for (Operation operation = 0; operation < OPERATIONS; operation++)
        answering.operations[operation] = last_token(model, operation_names[operation]);
    job_stage(job, count, "choosing");
    if (!generation_run(model->net, model->adapter,
                        &(Generation){questions, 1, ANSWER_TOKENS, choose, finish, &answering}, job,
                        error))
        return NULL;
    for (size_t i = 0; i < count; i++)
        defer_to_ranking(model, g_array_index(crossroads->all, Crossing, i).candidates,
                         &verdicts[i]);
    return g_steal_pointer(&verdicts);
}
