#include "llm/decoding.h"

#include "text/faithfulness.h"

#include <math.h>

/* Taken from a log probability for each unsupported mention, repeated n-gram and <unk>. */
#define VIOLATION_PENALTY 20.0F
/* A logit that is this far below the largest adds too little to the softmax's sum to be counted. */
#define NEGLIGIBLE_LOGIT 12.0F

enum {
    TOP_K = 24,          /* a beam's next token is among this many of the likeliest */
    NO_REPEAT_NGRAM = 5, /* no run of this many tokens should be generated twice */
    LOGIT_BLOCK = 32,
};

SmallString decoding_name(DecodingConfig decoding)
{
    return decoding.constrained ? text_quantity(decoding.beam_width, "beam")
                                : (SmallString){"greedy"};
}

typedef struct {
    GString *text;
    GArray *ids;
    float score;        /* its log probability, less its penalties */
    size_t unsupported; /* mentions in the text */
    bool ended;         /* by itself, and not at the token limit */
} Hypothesis;

static void hypothesis_clear(void *data)
{
    Hypothesis *hypothesis = data;
    g_string_free(hypothesis->text, true);
    g_array_unref(hypothesis->ids);
}

static GArray *hypotheses_new(void)
{
    GArray *hypotheses = g_array_new(false, false, sizeof(Hypothesis));
    g_array_set_clear_func(hypotheses, hypothesis_clear);
    return hypotheses;
}

/* The search for one prompt's answer. The beam narrows by one whenever a hypothesis ends, or can no
 * longer win. */
typedef struct {
    SourceFacts *facts;
    GArray *running, *ended; /* of Hypothesis */
    size_t width;            /* the most hypotheses that the next step keeps */
} Search;

static void search_free(Search *search)
{
    facts_free(search->facts);
    g_array_unref(search->running);
    g_array_unref(search->ended);
    g_free(search);
}

typedef struct {
    const LanguageModel *model;
    const GenerationRequest *request;
    DecodingConfig decoding;
    Search **searches; /* for each prompt, or NULL */
} Decoder;

static Search *search_of(const Decoder *decoder, size_t prompt)
{
    if (decoder->searches[prompt])
        return decoder->searches[prompt];
    const char *source = decoder->request->source_texts->pdata[prompt];
    Search *search = g_new(Search, 1);
    *search = (Search){facts_new(source), hypotheses_new(), hypotheses_new(),
                       decoder->decoding.beam_width};
    g_array_append_vals(search->running,
                        &(Hypothesis){.text = g_string_new(NULL), .ids = token_ids_new()}, 1);
    return decoder->searches[prompt] = search;
}

/* N-gram blocking: whether appending `id` would repeat an earlier n-gram. */
static bool repeats_ngram(const GArray *ids, uint32_t id)
{
    const uint32_t *all = &g_array_index(ids, uint32_t, 0);
    for (size_t at = NO_REPEAT_NGRAM - 1; at < ids->len; at++)
        if (all[at] == id &&
            memcmp(all + at - (NO_REPEAT_NGRAM - 1), all + ids->len - (NO_REPEAT_NGRAM - 1),
                   (NO_REPEAT_NGRAM - 1) * sizeof(uint32_t)) == 0)
            return true;
    return false;
}

typedef struct {
    Continuation step;
    float score; /* the parent's, plus the token's log probability */
} Candidate;

/* Inserts a candidate in a full list, in descending order, unless all there are as likely. */
static void keep_if_likely(Candidate list[TOP_K], Candidate candidate)
{
    if (!(candidate.score > list[TOP_K - 1].score))
        return;
    size_t at = TOP_K - 1;
    for (; at > 0 && candidate.score > list[at - 1].score; at--)
        list[at] = list[at - 1];
    list[at] = candidate;
}

/* The largest logit of each block. The loop has a fixed length, so that it is vectorised. */
static void block_maxima(const float *logits, size_t count, float *maxima)
{
    size_t id = 0;
    for (; id + LOGIT_BLOCK <= count; id += LOGIT_BLOCK) {
        float tops[4];
        memcpy(tops, logits + id, sizeof tops);
#pragma GCC unroll 8
        for (size_t i = 4; i < LOGIT_BLOCK; i += 4)
            for (size_t k = 0; k < 4; k++)
                tops[k] = MAX(tops[k], logits[id + i + k]);
        *maxima++ = MAX(MAX(tops[0], tops[1]), MAX(tops[2], tops[3]));
    }
    for (*maxima = -INFINITY; id < count; id++)
        *maxima = MAX(*maxima, logits[id]);
}

/* Fills `list` with the likeliest continuations of a beam, in descending order. Most blocks of
 * logits have none that matters, and are skipped. */
static void top_k(const float *logits, size_t count, uint32_t parent, float parent_score,
                  Candidate list[TOP_K])
{
    g_autofree float *maxima = g_new(float, count / LOGIT_BLOCK + 1);
    block_maxima(logits, count, maxima);
    for (size_t i = 0; i < TOP_K; i++)
        list[i] = (Candidate){{parent, 0}, -INFINITY};
    for (size_t first = 0; first < count; first += LOGIT_BLOCK)
        if (maxima[first / LOGIT_BLOCK] > list[TOP_K - 1].score)
            for (size_t id = first; id < MIN(first + LOGIT_BLOCK, count); id++)
                keep_if_likely(list, (Candidate){{parent, (uint32_t)id}, logits[id]});
    float top = list[0].score;
    float sum = 0;
    for (size_t first = 0; first < count; first += LOGIT_BLOCK)
        if (maxima[first / LOGIT_BLOCK] > top - NEGLIGIBLE_LOGIT)
            for (size_t id = first; id < MIN(first + LOGIT_BLOCK, count); id++)
                sum += logits[id] > top - NEGLIGIBLE_LOGIT ? expf(logits[id] - top) : 0;
    for (size_t i = 0; i < TOP_K; i++)
        list[i].score += parent_score - top - logf(sum);
}

/* The best first, and ties in a fixed order. */
static int compare_candidates(const void *a, const void *b)
{
    const Candidate *first = a;
    const Candidate *second = b;
    if (first->score != second->score)
        return first->score < second->score ? 1 : -1;
    return memcmp(&first->step, &second->step, sizeof(Continuation));
}

/* An intention ends with its line, and a list of sub-goals at the first line that is not an
 * item. */
static bool is_complete(PromptKind kind, const char *text)
{
    const char *newline = strrchr(text + strspn(text, " \n"), '\n');
    return newline && (kind == PROMPT_FOR_INTENTION || newline[-1] == '\n' ||
                       (newline[1] && newline[1] != '-'));
}

/* The candidate's parent with its token. The caller clears it. */
static Hypothesis extended(const Decoder *decoder, const Search *search, Candidate candidate)
{
    const LanguageModel *model = decoder->model;
    const Hypothesis *parent = &g_array_index(search->running, Hypothesis, candidate.step.parent);
    uint32_t id = candidate.step.token;
    const char *piece = id == model->eos_token ? NULL : model->tokenizer->pieces[id];
    Hypothesis child = {.text =
                            g_string_append(g_string_new(parent->text->str), piece ? piece : ""),
                        .ids = g_array_append_val(g_array_copy(parent->ids), id),
                        .score = candidate.score,
                        .ended = !piece};
    if (is_complete(decoder->request->kind, child.text->str)) {
        g_string_truncate(child.text, (size_t)(strrchr(child.text->str, '\n') - child.text->str));
        child.ended = true;
    }
    if (!decoder->decoding.constrained)
        return child;
    child.unsupported = facts_count_unsupported(search->facts, child.text->str, !child.ended);
    bool is_degenerate = id == model->tokenizer->unknown || repeats_ngram(parent->ids, id);
    float violations = (float)(child.unsupported + is_degenerate) - (float)parent->unsupported;
    child.score -= VIOLATION_PENALTY * violations;
    return child;
}

/* The best extensions of the running hypotheses, best first, with the step to each in
 * `steps`, which needs room for one more. */
static GArray *best_extensions(const Decoder *decoder, const Search *search, const float *logits,
                               Continuation *steps)
{
    size_t width = search->width;
    size_t vocab_size = decoder->model->net->config.vocab_size;
    size_t count = (size_t)search->running->len * TOP_K;
    g_autofree Candidate *candidates = g_new(Candidate, count);
    for (uint32_t i = 0; i < search->running->len; i++)
        top_k(logits + i * vocab_size, vocab_size, i,
              g_array_index(search->running, Hypothesis, i).score, candidates + (size_t)i * TOP_K);
    qsort(candidates, count, sizeof(Candidate), compare_candidates);
    GArray *best = hypotheses_new();
    for (size_t i = 0; i < count; i++) {
        /* Checking a text is slow, and neither this candidate nor a later one could be kept. */
        if (best->len == width &&
            candidates[i].score <= g_array_index(best, Hypothesis, width - 1).score)
            break;
        Hypothesis child = extended(decoder, search, candidates[i]);
        unsigned at = best->len;
        for (; at > 0 && child.score > g_array_index(best, Hypothesis, at - 1).score; at--)
            steps[at] = steps[at - 1];
        steps[at] = candidates[i].step;
        g_array_insert_val(best, at, child);
        g_array_set_size(best, MIN(best->len, (unsigned)width));
    }
    return best;
}

/* Whether a running hypothesis is already beaten by one that has ended. Its score can only fall,
 * except that it gets back the penalty of a mention that later words make good. */
static bool is_beaten(const Search *search, const Hypothesis *hypothesis)
{
    float most = hypothesis->score + VIOLATION_PENALTY * (float)hypothesis->unsupported;
    for (size_t i = 0; i < search->ended->len; i++)
        if (g_array_index(search->ended, Hypothesis, i).score >= most)
            return true;
    return false;
}

static size_t extend(size_t prompt, const float *logits, size_t beams G_GNUC_UNUSED,
                     Continuation *next, void *data)
{
    const Decoder *decoder = data;
    Search *search = search_of(decoder, prompt);
    Continuation steps[MAX_BEAM_WIDTH + 1];
    g_autoptr(GArray) best = best_extensions(decoder, search, logits, steps);
    g_array_set_clear_func(best, NULL); /* the hypotheses move to the search */
    g_array_set_size(search->running, 0);
    for (size_t i = 0; i < best->len; i++) {
        Hypothesis *hypothesis = &g_array_index(best, Hypothesis, i);
        if (!hypothesis->ended && is_beaten(search, hypothesis)) {
            hypothesis_clear(hypothesis);
            continue;
        }
        if (!hypothesis->ended)
            next[search->running->len] = steps[i];
        g_array_append_vals(hypothesis->ended ? search->ended : search->running, hypothesis, 1);
    }
    search->width = search->running->len;
    return search->width;
}

static bool finish_prompt(size_t prompt, void *data, GError **error)
{
    const Decoder *decoder = data;
    const GenerationRequest *request = decoder->request;
    Search *search = decoder->searches[prompt];
    GArray *finalists = search->ended->len > 0 ? search->ended : search->running;
    Hypothesis *best = &g_array_index(finalists, Hypothesis, 0);
    for (size_t i = 0; i < finalists->len; i++) {
        Hypothesis *other = &g_array_index(finalists, Hypothesis, i);
        best = other->score > best->score ? other : best;
    }
    /* A local model's token limit is fixed, so a truncated answer is kept, with an ellipsis. */
    const char *text = g_string_append(best->text, best->ended ? "" : "…")->str;
    bool ok = request->on_completion(prompt, text, FINISH_STOP, request->data, error);
    g_clear_pointer(&decoder->searches[prompt], search_free);
    return ok;
}

bool decoding_run(const LanguageModel *model, const GenerationRequest *request,
                  DecodingConfig decoding, Job *job, GError **error)
{
    size_t count = request->prompts->len;
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(prompts, language_model_encode(model, request->prompts->pdata[i]));
    g_autofree Search **searches = g_new0(Search *, count + 1);
    GenerationBatch generation = {.prompts = prompts,
                                  .beam_width = decoding.beam_width,
                                  .max_new_tokens = max_answer_tokens(request->kind),
                                  .extend = extend,
                                  .on_finished = finish_prompt,
                                  .data = &(Decoder){model, request, decoding, searches},
                                  .announced_prompts = request->announced_prompts,
                                  .usual_new_tokens = max_answer_tokens(request->kind) / 3};
    bool done = generation_run(model->net, model->adapter, &generation, job, error);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&searches[i], search_free);
    return done;
}
