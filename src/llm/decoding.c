#include "llm/decoding.h"

#include "text/entity_whitelist.h"

#define TEMPERATURE 0.8F
#define RULE_SUMMARY_WEIGHT 0.3F /* its share of the MBR reference; the samples have the rest */

enum {
    TOP_K = 24,          /* a token is chosen among this many of the likeliest */
    NO_REPEAT_NGRAM = 5, /* no run of this many tokens is generated twice */
};

SmallString decoding_name(DecodingConfig decoding)
{
    SmallString samples = text_quantity(decoding.samples, "draft");
    if (decoding.samples > 1 && decoding.seed != 1)
        return small_printf("%s, seed %" G_GUINT64_FORMAT, samples.text, decoding.seed);
    return decoding.constrained ? samples : (SmallString){"greedy"};
}

typedef struct {
    GString *text;
    GArray *ids;
    Random random;
    bool ended; /* it ended by itself, and did not hit the token limit */
} Sample;

/* The samples of one prompt, while they are being generated. */
typedef struct {
    EntityWhitelist *whitelist;
    size_t count;
    Sample samples[];
} SampleSet;

static void sample_set_free(SampleSet *set)
{
    for (size_t i = 0; i < set->count; i++) {
        g_string_free(set->samples[i].text, true);
        g_array_unref(set->samples[i].ids);
    }
    whitelist_free(set->whitelist);
    g_free(set);
}

typedef struct {
    const LanguageModel *model;
    const GenerationRequest *request;
    DecodingConfig decoding;
    SampleSet **sets; /* for each prompt, or NULL */
} Decoder;

static SampleSet *sample_set_of(const Decoder *decoder, size_t prompt)
{
    if (decoder->sets[prompt])
        return decoder->sets[prompt];
    SampleSet *set = g_malloc(sizeof(SampleSet) + decoder->decoding.samples * sizeof(Sample));
    *set = (SampleSet){whitelist_new(decoder->request->source_texts->pdata[prompt]),
                       decoder->decoding.samples};
    uint64_t seed =
        random_mix(decoder->decoding.seed) + g_str_hash(decoder->request->prompts->pdata[prompt]);
    for (size_t i = 0; i < set->count; i++)
        set->samples[i] = (Sample){
            g_string_new(NULL), token_ids_new(), {random_mix(random_mix(seed) + i)}, false};
    return decoder->sets[prompt] = set;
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
    uint32_t id;
    float logit;
} TopKEntry;

/* Fills `list` with the likeliest tokens, in descending order. */
static void top_k(const float *logits, size_t count, TopKEntry list[TOP_K])
{
    for (size_t i = 0; i < TOP_K; i++)
        list[i] = (TopKEntry){0, -INFINITY};
    for (uint32_t id = 0; id < count; id++) {
        if (G_LIKELY(!(logits[id] > list[TOP_K - 1].logit)))
            continue;
        size_t at = TOP_K - 1;
        for (; at > 0 && logits[id] > list[at - 1].logit; at--)
            list[at] = list[at - 1];
        list[at] = (TopKEntry){id, logits[id]};
    }
}

/* Constrained decoding. Sample 0 is greedy, and the others use top-k sampling by the Gumbel-max
 * trick, under which the next highest score is a fair draw among the remaining tokens. A token is
 * rejected if it is <unk>, repeats an n-gram, or adds a name or number that the trace lacks. If
 * all are rejected, the likeliest is taken. */
static uint32_t choose_constrained(const LanguageModel *model, SampleSet *set, size_t index,
                                   const float *logits)
{
    Sample *sample = &set->samples[index];
    TopKEntry list[TOP_K];
    top_k(logits, model->net->config.vocab_size, list);
    float scores[TOP_K];
    for (size_t i = 0; i < TOP_K; i++)
        scores[i] =
            list[i].logit -
            (index ? TEMPERATURE * (float)log(-log(random_unit(&sample->random) + 0x1p-33)) : 0);
    size_t unsupported = whitelist_count_unsupported(set->whitelist, sample->text->str, true);
    for (size_t rejected = 0; rejected < TOP_K; rejected++) {
        uint32_t best = logits_argmax(scores, TOP_K);
        const char *piece = model->tokenizer->pieces[list[best].id];
        g_autofree char *longer = g_strconcat(sample->text->str, piece, NULL);
        if (list[best].id != model->tokenizer->unknown &&
            whitelist_count_unsupported(set->whitelist, longer, piece != NULL) <= unsupported &&
            !repeats_ngram(sample->ids, list[best].id))
            return list[best].id;
        scores[best] = -INFINITY;
    }
    return list[0].id;
}

/* An intention ends with its line, and a list of sub-goals at the first line that is not an
 * item. */
static bool is_complete(PromptKind kind, const char *text)
{
    const char *newline = strrchr(text + strspn(text, " \n"), '\n');
    return newline && (kind == PROMPT_FOR_INTENTION || newline[-1] == '\n' ||
                       (newline[1] && newline[1] != '-'));
}

static uint32_t choose_token(size_t prompt, size_t index, const float *logits, void *data)
{
    const Decoder *decoder = data;
    const LanguageModel *model = decoder->model;
    SampleSet *set = sample_set_of(decoder, prompt);
    Sample *sample = &set->samples[index];
    uint32_t id = decoder->decoding.constrained
                      ? choose_constrained(model, set, index, logits)
                      : logits_argmax(logits, model->net->config.vocab_size);
    const char *piece = model->tokenizer->pieces[id];
    if (id == model->tokenizer->unknown)
        return id;
    sample->ended = !piece || id == model->eos_token;
    g_array_append_val(sample->ids, id);
    const char *text = g_string_append(sample->text, sample->ended ? "" : piece)->str;
    if (is_complete(decoder->request->kind, text)) {
        g_string_truncate(sample->text, (size_t)(strrchr(text, '\n') - text));
        sample->ended = true;
    }
    return sample->ended ? NO_TOKEN : id;
}

/* Minimum Bayes risk (MBR) decoding, with the cosine of sentence embeddings as the utility: picks
 * the sample nearest to the weighted centroid of all the samples and the rule-based summary. A
 * sample that is truncated or has unsupported names wins only if all are. */
static bool mbr_select(SentenceEncoder *reranker, const SampleSet *set, const char *rule_summary,
                       size_t *best, GError **error)
{
    const char *texts[MAX_SAMPLES_PER_PROMPT + 1];
    for (size_t i = 0; i <= set->count; i++)
        texts[i] = i < set->count ? set->samples[i].text->str : rule_summary;
    size_t width = encoder_dimensions(reranker);
    g_autofree float *vectors = g_new(float, (set->count + 1) * width);
    g_autoptr(Job) private_job = job_new();
    if (!encoder_embed(reranker, texts, set->count + 1, vectors, private_job, error))
        return false;
    float scores[MAX_SAMPLES_PER_PROMPT] = {0};
    for (size_t i = 0; i < set->count; i++)
        scores[i] = set->samples[i].ended &&
                            whitelist_count_unsupported(set->whitelist, texts[i], false) == 0
                        ? 0
                        : -2;
    for (size_t c = 0; c < width; c++) {
        float centroid = RULE_SUMMARY_WEIGHT * vectors[set->count * width + c];
        for (size_t i = 0; i < set->count; i++)
            centroid += (1 - RULE_SUMMARY_WEIGHT) / (float)set->count * vectors[i * width + c];
        for (size_t i = 0; i < set->count; i++)
            scores[i] += centroid * vectors[i * width + c];
    }
    *best = logits_argmax(scores, set->count);
    return true;
}

static bool finish_prompt(size_t prompt, void *data, GError **error)
{
    const Decoder *decoder = data;
    const GenerationRequest *request = decoder->request;
    SampleSet *set = decoder->sets[prompt];
    size_t best = 0;
    bool ok = set->count == 1 || mbr_select(decoder->decoding.reranker, set,
                                            request->rule_summaries->pdata[prompt], &best, error);
    /* A local model's token limit is fixed, so a truncated answer is kept, with an ellipsis. */
    const char *text =
        g_string_append(set->samples[best].text, set->samples[best].ended ? "" : "…")->str;
    ok = ok && request->on_completion(prompt, text, FINISH_STOP, request->data, error);
    g_clear_pointer(&decoder->sets[prompt], sample_set_free);
    return ok;
}

bool decoding_run(const LanguageModel *model, const GenerationRequest *request,
                  DecodingConfig decoding, Job *job, GError **error)
{
    size_t count = request->prompts->len;
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(prompts, language_model_encode(model, request->prompts->pdata[i]));
    g_autofree SampleSet **sets = g_new0(SampleSet *, count + 1);
    GenerationBatch generation = {
        prompts,      decoding.samples, max_answer_tokens(request->kind),
        choose_token, finish_prompt,    &(Decoder){model, request, decoding, sets}};
    bool done = generation_run(model->net, model->adapter, &generation, job, error);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&sets[i], sample_set_free);
    return done;
}
