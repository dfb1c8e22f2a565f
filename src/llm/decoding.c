#include "llm/decoding.h"

#include "text/entity_whitelist.h"

#define TEMPERATURE 0.8F
#define OUTLINE_SHARE 0.3F

enum {
    SHORTLIST = 24,  /* the likeliest tokens, among which one is chosen */
    ECHO_TOKENS = 5, /* a run of them that is not written twice */
};

SmallString decoding_name(DecodingConfig decoding)
{
    SmallString drafts = text_quantity(decoding.samples, "draft");
    if (decoding.samples > 1 && decoding.seed != 1)
        return small_printf("%s, seed %" G_GUINT64_FORMAT, drafts.text, decoding.seed);
    return decoding.constrained ? drafts : (SmallString){"greedy"};
}

typedef struct {
    GString *text;
    GArray *ids;
    Random random;
    bool ended; /* by itself, and not for want of tokens */
} Draft;

/* One prompt's, while it is under way. */
typedef struct {
    EntityWhitelist *grounds;
    size_t count;
    Draft drafts[];
} Sheaf;

static void sheaf_free(Sheaf *sheaf)
{
    for (size_t i = 0; i < sheaf->count; i++) {
        g_string_free(sheaf->drafts[i].text, true);
        g_array_unref(sheaf->drafts[i].ids);
    }
    whitelist_free(sheaf->grounds);
    g_free(sheaf);
}

typedef struct {
    const LanguageModel *model;
    const GenerationRequest *commission;
    DecodingConfig decoding;
    Sheaf **sheaves; /* for each prompt, or NULL */
} Drafting;

static Sheaf *sheaf_of(const Drafting *drafting, size_t prompt)
{
    if (drafting->sheaves[prompt])
        return drafting->sheaves[prompt];
    Sheaf *sheaf = g_malloc(sizeof(Sheaf) + drafting->decoding.samples * sizeof(Draft));
    *sheaf = (Sheaf){whitelist_new(drafting->commission->source_texts->pdata[prompt]),
                     drafting->decoding.samples};
    uint64_t seed = random_mix(drafting->decoding.seed) +
                    g_str_hash(drafting->commission->prompts->pdata[prompt]);
    for (size_t i = 0; i < sheaf->count; i++)
        sheaf->drafts[i] =
            (Draft){g_string_new(NULL), token_ids_new(), {random_mix(random_mix(seed) + i)}, false};
    return drafting->sheaves[prompt] = sheaf;
}

static bool echoes(const GArray *ids, uint32_t id)
{
    const uint32_t *all = &g_array_index(ids, uint32_t, 0);
    for (size_t at = ECHO_TOKENS - 1; at < ids->len; at++)
        if (all[at] == id &&
            memcmp(all + at - (ECHO_TOKENS - 1), all + ids->len - (ECHO_TOKENS - 1),
                   (ECHO_TOKENS - 1) * sizeof(uint32_t)) == 0)
            return true;
    return false;
}

typedef struct {
    uint32_t id;
    float logit;
} Contender;

/* The highest first. */
static void shortlist(const float *logits, size_t count, Contender list[SHORTLIST])
{
    for (size_t i = 0; i < SHORTLIST; i++)
        list[i] = (Contender){0, -INFINITY};
    for (uint32_t id = 0; id < count; id++) {
        if (G_LIKELY(!(logits[id] > list[SHORTLIST - 1].logit)))
            continue;
        size_t at = SHORTLIST - 1;
        for (; at > 0 && logits[id] > list[at - 1].logit; at--)
            list[at] = list[at - 1];
        list[at] = (Contender){id, logits[id]};
    }
}

/* Gumbel noise makes the highest a draw, and the next highest a draw among the rest. Where the
 * trace allows none of the shortlist, the likeliest is taken after all. */
static uint32_t choose_grounded(const LanguageModel *model, Sheaf *sheaf, size_t index,
                                const float *logits)
{
    Draft *draft = &sheaf->drafts[index];
    Contender list[SHORTLIST];
    shortlist(logits, model->net->config.vocab_size, list);
    float scores[SHORTLIST];
    for (size_t i = 0; i < SHORTLIST; i++)
        scores[i] =
            list[i].logit -
            (index ? TEMPERATURE * (float)log(-log(random_unit(&draft->random) + 0x1p-33)) : 0);
    size_t lacking = whitelist_count_unsupported(sheaf->grounds, draft->text->str, true);
    for (size_t refusals = 0; refusals < SHORTLIST; refusals++) {
        uint32_t best = logits_argmax(scores, SHORTLIST);
        const char *piece = model->tokenizer->pieces[list[best].id];
        g_autofree char *longer = g_strconcat(draft->text->str, piece, NULL);
        if (list[best].id != model->tokenizer->unknown &&
            whitelist_count_unsupported(sheaf->grounds, longer, piece != NULL) <= lacking &&
            !echoes(draft->ids, list[best].id))
            return list[best].id;
        scores[best] = -INFINITY;
    }
    return list[0].id;
}

/* A sentence ends with its line, and a list at a line that is no item. */
static bool is_complete(PromptKind kind, const char *text)
{
    const char *feed = strrchr(text + strspn(text, " \n"), '\n');
    return feed &&
           (kind == PROMPT_FOR_INTENTION || feed[-1] == '\n' || (feed[1] && feed[1] != '-'));
}

static uint32_t choose(size_t prompt, size_t index, const float *logits, void *data)
{
    const Drafting *drafting = data;
    const LanguageModel *model = drafting->model;
    Sheaf *sheaf = sheaf_of(drafting, prompt);
    Draft *draft = &sheaf->drafts[index];
    uint32_t id = drafting->decoding.constrained
                      ? choose_grounded(model, sheaf, index, logits)
                      : logits_argmax(logits, model->net->config.vocab_size);
    const char *piece = model->tokenizer->pieces[id];
    if (id == model->tokenizer->unknown)
        return id;
    draft->ended = !piece || id == model->eos_token;
    g_array_append_val(draft->ids, id);
    const char *text = g_string_append(draft->text, draft->ended ? "" : piece)->str;
    if (is_complete(drafting->commission->kind, text)) {
        g_string_truncate(draft->text, (size_t)(strrchr(text, '\n') - text));
        draft->ended = true;
    }
    return draft->ended ? NO_TOKEN : id;
}

/* The draft that is nearest in meaning to all of them, and to the outline; a whole and grounded one
 * if there is any. */
static bool find_consensus(SentenceEncoder *judge, const Sheaf *sheaf, const char *outline,
                           size_t *best, GError **error)
{
    const char *texts[MAX_SAMPLES_PER_PROMPT + 1];
    for (size_t i = 0; i <= sheaf->count; i++)
        texts[i] = i < sheaf->count ? sheaf->drafts[i].text->str : outline;
    size_t width = encoder_dimensions(judge);
    g_autofree float *vectors = g_new(float, (sheaf->count + 1) * width);
    g_autoptr(Job) unwatched = job_new();
    if (!encoder_embed(judge, texts, sheaf->count + 1, vectors, unwatched, error))
        return false;
    float scores[MAX_SAMPLES_PER_PROMPT] = {0};
    for (size_t i = 0; i < sheaf->count; i++)
        scores[i] = sheaf->drafts[i].ended &&
                            whitelist_count_unsupported(sheaf->grounds, texts[i], false) == 0
                        ? 0
                        : -2;
    for (size_t c = 0; c < width; c++) {
        float centre = OUTLINE_SHARE * vectors[sheaf->count * width + c];
        for (size_t i = 0; i < sheaf->count; i++)
            centre += (1 - OUTLINE_SHARE) / (float)sheaf->count * vectors[i * width + c];
        for (size_t i = 0; i < sheaf->count; i++)
            scores[i] += centre * vectors[i * width + c];
    }
    *best = logits_argmax(scores, sheaf->count);
    return true;
}

static bool finish(size_t prompt, void *data, GError **error)
{
    const Drafting *drafting = data;
    const GenerationRequest *request = drafting->commission;
    Sheaf *sheaf = drafting->sheaves[prompt];
    size_t best = 0;
    bool taken =
        sheaf->count == 1 || find_consensus(drafting->decoding.reranker, sheaf,
                                            request->rule_summaries->pdata[prompt], &best, error);
    /* No option gives a model here more tokens, so what it has written is kept, and marked. */
    const char *text =
        g_string_append(sheaf->drafts[best].text, sheaf->drafts[best].ended ? "" : "…")->str;
    taken = taken && request->on_completion(prompt, text, FINISH_STOP, request->data, error);
    g_clear_pointer(&drafting->sheaves[prompt], sheaf_free);
    return taken;
}

bool decoding_run(const LanguageModel *model, const GenerationRequest *request,
                  DecodingConfig decoding, Job *job, GError **error)
{
    size_t count = request->prompts->len;
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(prompts, language_model_encode(model, request->prompts->pdata[i]));
    g_autofree Sheaf **sheaves = g_new0(Sheaf *, count + 1);
    GenerationBatch generation = {
        prompts, decoding.samples, max_answer_tokens(request->kind),
        choose,  finish,           &(Drafting){model, request, decoding, sheaves}};
    bool done = generation_run(model->net, model->adapter, &generation, job, error);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&sheaves[i], sheaf_free);
    return done;
}
