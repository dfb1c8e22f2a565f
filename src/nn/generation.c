#include "nn/generation.h"

#include "nn/llm_runner.h"
#include "util/duration_notice.h"

#include <math.h>

enum {
    CPU_KV_CACHE_BYTES = 384 << 20, /* unless a single request needs more */
    CPU_BEAMS = 32, /* enough that arithmetic, and not reading the weights, bounds a step */
};

/* One continuation of a prompt. */
typedef struct {
    RowRange slots;      /* in the KV cache */
    uint32_t last_token; /* the next step's input */
} Beam;

/* A prompt that has been admitted. */
typedef struct {
    size_t prompt;     /* its index in the batch */
    RowRange slots;    /* for its tokens after the shared prefix */
    size_t prefilled;  /* how many of those tokens have been run */
    uint32_t length;   /* tokens that each beam has generated */
    size_t beam_count; /* that hold slots. Before the first token, only beams[0] runs. */
    Beam beams[MAX_BEAM_WIDTH];
} Request;

typedef struct {
    const GenerationBatch *batch;
    const LlmArchitecture *config;
    Device *device;
    LlmRunner *runner;
    uint32_t prefix_length; /* the shared prefix holds the first slots of the KV cache */
    uint32_t kv_slots;
    GArray *allocated; /* of RowRange: the other slots in use, in ascending order */
    /* Of Request. It never outgrows its first allocation, so pointers last through a step. */
    GArray *requests;
    size_t next_prompt; /* the first that has not been admitted */
    size_t beam_count;  /* over all requests; at most MAX_LOGIT_ROWS */
    size_t tokens_run;  /* in all steps so far */
    /* The current step's. */
    uint32_t logit_rows[MAX_LOGIT_ROWS];
    Request *logit_owners[MAX_LOGIT_ROWS]; /* a request's rows are consecutive */
    size_t logit_count;
    GArray *copy_from, *copy_to; /* of uint32_t: the KV slots that forked beams inherit */
} Scheduler;

uint32_t logits_argmax(const float *logits, size_t count)
{
    uint32_t best = 0;
    float top = logits[0];
    for (uint32_t id = 1; id < count; id++) {
        if (G_UNLIKELY(logits[id] > top)) {
            best = id;
            top = logits[id];
        }
    }
    return best;
}

static size_t prompt_length(const GenerationBatch *batch, size_t index)
{
    return ((const GArray *)batch->prompts->pdata[index])->len;
}

static const uint32_t *prompt_ids(const GenerationBatch *batch, size_t index)
{
    return &g_array_index((const GArray *)batch->prompts->pdata[index], uint32_t, 0);
}

/* The prefix excludes each prompt's last token, which must be run to give the first logits. */
static size_t shared_prefix_length(const GenerationBatch *batch)
{
    size_t shared = prompt_length(batch, 0);
    for (size_t i = 0; i < batch->prompts->len; i++) {
        size_t limit = MIN(shared, prompt_length(batch, i) - 1);
        shared = 0;
        while (shared < limit && prompt_ids(batch, 0)[shared] == prompt_ids(batch, i)[shared])
            shared++;
    }
    return shared;
}

/* First-fit allocation of consecutive slots. The range is empty if no gap is large enough. */
static RowRange kv_allocate(Scheduler *scheduler, size_t count)
{
    RowRange slots = {scheduler->prefix_length, (uint32_t)count};
    unsigned at = 0;
    for (; at < scheduler->allocated->len; at++) {
        RowRange other = g_array_index(scheduler->allocated, RowRange, at);
        if (slots.first + slots.count <= other.first)
            break;
        slots.first = other.first + other.count;
    }
    if (slots.first + slots.count > scheduler->kv_slots)
        return (RowRange){0};
    g_array_insert_val(scheduler->allocated, at, slots);
    return slots;
}

/* Frees the slots, if there are any, and empties the range. */
static void kv_release(Scheduler *scheduler, RowRange *slots)
{
    for (unsigned at = 0; slots->count > 0 && at < scheduler->allocated->len; at++) {
        if (g_array_index(scheduler->allocated, RowRange, at).first == slots->first) {
            g_array_remove_index(scheduler->allocated, at);
            *slots = (RowRange){0};
        }
    }
}

/* Reserves all the slots that the next prompt and its beams can need. False if no prompt is left,
 * or there is no room for it yet. */
static bool admit_next(Scheduler *scheduler)
{
    const GenerationBatch *batch = scheduler->batch;
    if (scheduler->next_prompt == batch->prompts->len ||
        scheduler->beam_count + batch->beam_width > MAX_LOGIT_ROWS)
        return false;
    Request request = {.prompt = scheduler->next_prompt, .beam_count = batch->beam_width};
    request.slots =
        kv_allocate(scheduler, prompt_length(batch, request.prompt) - scheduler->prefix_length);
    bool fits = request.slots.count > 0;
    for (size_t i = 0; fits && i < request.beam_count; i++) {
        request.beams[i].slots = kv_allocate(scheduler, batch->max_new_tokens);
        fits = request.beams[i].slots.count > 0;
    }
    if (!fits) {
        kv_release(scheduler, &request.slots);
        for (size_t i = 0; i < request.beam_count; i++)
            kv_release(scheduler, &request.beams[i].slots);
        return false;
    }
    g_array_append_val(scheduler->requests, request);
    scheduler->next_prompt++;
    scheduler->beam_count += request.beam_count;
    return true;
}

static void request_logits(Scheduler *scheduler, size_t row, Request *request)
{
    scheduler->logit_rows[scheduler->logit_count] = (uint32_t)row;
    scheduler->logit_owners[scheduler->logit_count++] = request;
}

static bool is_prefilled(const Request *request)
{
    return request->prefilled == request->slots.count;
}

static size_t running_beams(const Request *request)
{
    return request->length > 0 ? request->beam_count : 1;
}

/* How many of each beam's slots are filled between two steps. The last token is not in the cache
 * yet, but the start token of T5's decoder is. */
static uint32_t cached_tokens(const Scheduler *scheduler, const Request *request)
{
    return is_t5(scheduler->config) ? request->length : request->length - 1;
}

/* Adds one token for each of a prefilled request's beams. */
static void schedule_decode(Scheduler *scheduler, Request *request)
{
    for (size_t i = 0; i < running_beams(request); i++) {
        const Beam *beam = &request->beams[i];
        const RowRange cached[KV_SEGMENTS] = {
            {0, scheduler->prefix_length},
            request->slots,
            {beam->slots.first, cached_tokens(scheduler, request)}};
        uint32_t token =
            request->length > 0 ? beam->last_token : scheduler->config->decoder_start_token;
        request_logits(scheduler, runner_add_tokens(scheduler->runner, &token, 1, cached), request);
    }
}

/* T5's encoder takes a prompt whole or not at all, and decoding starts in the same step. */
static void schedule_encoder_prefill(Scheduler *scheduler, Request *request)
{
    if (request->slots.count > runner_tokens_left(scheduler->runner, STACK_ENCODER))
        return;
    runner_add_encoder_input(scheduler->runner, prompt_ids(scheduler->batch, request->prompt),
                             request->slots);
    request->prefilled = request->slots.count;
    schedule_decode(scheduler, request);
}

/* Adds as much of a prompt as the step has room for. Its last token gives the first logits. */
static void schedule_decoder_prefill(Scheduler *scheduler, Request *request)
{
    size_t count = MIN(request->slots.count - request->prefilled,
                       runner_tokens_left(scheduler->runner, STACK_DECODER));
    if (count == 0)
        return;
    const RowRange cached[KV_SEGMENTS] = {
        {0, scheduler->prefix_length}, {0}, {request->slots.first, (uint32_t)request->prefilled}};
    const uint32_t *ids = prompt_ids(scheduler->batch, request->prompt) + scheduler->prefix_length;
    size_t row = runner_add_tokens(scheduler->runner, ids + request->prefilled, count, cached);
    request->prefilled += count;
    if (is_prefilled(request))
        request_logits(scheduler, row + count - 1, request);
}

/* Decoding goes first, so that running beams never wait for a long prompt. New prompts are
 * admitted until one does not fit the step. */
static void schedule_step(Scheduler *scheduler)
{
    runner_begin_batch(scheduler->runner);
    scheduler->logit_count = 0;
    Request *requests = &g_array_index(scheduler->requests, Request, 0);
    for (size_t i = 0; i < scheduler->requests->len; i++)
        if (is_prefilled(&requests[i]))
            schedule_decode(scheduler, &requests[i]);
    bool full = false;
    for (size_t i = 0; i < scheduler->requests->len || (!full && admit_next(scheduler)); i++) {
        if (is_prefilled(&requests[i]))
            continue;
        if (is_t5(scheduler->config))
            schedule_encoder_prefill(scheduler, &requests[i]);
        else
            schedule_decoder_prefill(scheduler, &requests[i]);
        full |= !is_prefilled(&requests[i]);
    }
}

/* Replaces a request's beams by their continuations. A parent's first child keeps its slots, and
 * any other takes those of a childless beam, so no slot is both copied from and copied to. */
static void continue_beams(Scheduler *scheduler, Request *request, const Continuation *next,
                           size_t count)
{
    Beam parents[MAX_BEAM_WIDTH];
    memcpy(parents, request->beams, request->beam_count * sizeof(Beam));
    bool taken[MAX_BEAM_WIDTH] = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = next[i].parent;
        request->beams[i] =
            (Beam){taken[parent] ? (RowRange){0} : parents[parent].slots, next[i].token};
        taken[parent] = true;
    }
    for (size_t spare = 0, child = 0; spare < request->beam_count; spare++) {
        if (taken[spare])
            continue;
        while (child < count && request->beams[child].slots.count > 0)
            child++;
        if (child == count) {
            kv_release(scheduler, &parents[spare].slots);
            continue;
        }
        request->beams[child].slots = parents[spare].slots;
        for (uint32_t k = 0; k < cached_tokens(scheduler, request); k++) {
            uint32_t from = parents[next[child].parent].slots.first + k;
            uint32_t to = parents[spare].slots.first + k;
            g_array_append_val(scheduler->copy_from, from);
            g_array_append_val(scheduler->copy_to, to);
        }
    }
    scheduler->beam_count -= request->beam_count - count;
    request->beam_count = count;
}

/* Returns how many rows of `logits` were the request's. */
static size_t extend_request(Scheduler *scheduler, Request *request, const float *logits)
{
    const GenerationBatch *batch = scheduler->batch;
    size_t rows = running_beams(request);
    Continuation next[MAX_BEAM_WIDTH];
    size_t count = batch->extend(request->prompt, logits, rows, next, batch->data);
    request->length++;
    continue_beams(scheduler, request, next, request->length < batch->max_new_tokens ? count : 0);
    return rows;
}

static bool retire_finished(Scheduler *scheduler, GError **error)
{
    for (unsigned i = scheduler->requests->len; i-- > 0;) {
        Request *request = &g_array_index(scheduler->requests, Request, i);
        if (request->beam_count > 0)
            continue;
        if (!scheduler->batch->on_finished(request->prompt, scheduler->batch->data, error))
            return false;
        kv_release(scheduler, &request->slots);
        g_array_remove_index(scheduler->requests, i);
    }
    return true;
}

static bool run_step(Scheduler *scheduler, GError **error)
{
    schedule_step(scheduler);
    runner_forward(scheduler->runner);
    scheduler->tokens_run += runner_token_count(scheduler->runner);
    const float *logits =
        runner_logits(scheduler->runner, scheduler->logit_rows, scheduler->logit_count);
    if (!device_check(scheduler->device, error))
        return false;
    size_t vocab_size = scheduler->config->vocab_size;
    for (size_t row = 0; row < scheduler->logit_count; row++)
        if (!isfinite(logits[row * vocab_size]))
            return fail(error, "the language model's weights do not give numbers");
    g_array_set_size(scheduler->copy_from, 0);
    g_array_set_size(scheduler->copy_to, 0);
    for (size_t row = 0; row < scheduler->logit_count;)
        row += extend_request(scheduler, scheduler->logit_owners[row], logits + row * vocab_size);
    runner_copy_kv(scheduler->runner, &g_array_index(scheduler->copy_from, uint32_t, 0),
                   &g_array_index(scheduler->copy_to, uint32_t, 0), scheduler->copy_to->len);
    return retire_finished(scheduler, error);
}

/* Runs the shared prefix, in chunks, into the first slots of the KV cache. */
static void prefill_prefix(const Scheduler *scheduler, const Job *job)
{
    LlmRunner *runner = scheduler->runner;
    for (uint32_t done = 0; done < scheduler->prefix_length && !job_cancelled(job);) {
        runner_begin_batch(runner);
        size_t count =
            MIN(scheduler->prefix_length - done, runner_tokens_left(runner, STACK_DECODER));
        const RowRange cached[KV_SEGMENTS] = {[KV_SEGMENTS - 1] = {0, done}};
        runner_add_tokens(runner, prompt_ids(scheduler->batch, 0) + done, count, cached);
        runner_forward(runner);
        done += (uint32_t)count;
    }
}

/* The tokens of all the prompts, without their shared prefix. */
static size_t own_prompt_tokens(const GenerationBatch *batch, size_t prefix_length)
{
    size_t tokens = 0;
    for (size_t i = 0; i < batch->prompts->len; i++)
        tokens += prompt_length(batch, i) - prefix_length;
    return tokens;
}

/* The KV cache always holds one request, and no more than can run at once or memory affords. */
static RunnerLimits choose_limits(const LlmWeights *model, const GenerationBatch *batch,
                                  size_t prefix_length, size_t longest_prompt)
{
    const LlmArchitecture *config = &model->config;
    Device *device = model->arena->device;
    size_t per_request = longest_prompt - prefix_length + batch->beam_width * batch->max_new_tokens;
    size_t beams = device->is_gpu ? 2 * MAX_LOGIT_ROWS : CPU_BEAMS;
    size_t requests = MIN(batch->prompts->len, ceil_div(beams, batch->beam_width));
    size_t useful = requests * (own_prompt_tokens(batch, prefix_length) / batch->prompts->len +
                                batch->beam_width * batch->max_new_tokens);
    size_t budget = device->is_gpu ? device->ops->free_bytes(device) / 4 : CPU_KV_CACHE_BYTES;
    size_t bytes_per_slot =
        2 * config->layers[STACK_DECODER] * config->kv_heads * config->head_dim * sizeof(float);
    size_t affordable = MIN(useful, budget / bytes_per_slot);
    return (RunnerLimits){.max_tokens = MIN(device->micro_batch_rows, prefix_length + useful),
                          .kv_slots = prefix_length + MAX(per_request, affordable),
                          .max_length = longest_prompt + batch->max_new_tokens};
}

/* About how many tokens the steps will run for all the announced prompts. */
static double expected_tokens(const GenerationBatch *batch, size_t prefix_length)
{
    double per_prompt = (double)own_prompt_tokens(batch, prefix_length) / batch->prompts->len +
                        (double)(batch->beam_width * batch->usual_new_tokens);
    return per_prompt * (double)batch->announced_prompts;
}

bool generation_run(const LlmWeights *model, const LoraAdapter *adapter,
                    const GenerationBatch *batch, Job *job, GError **error)
{
    if (batch->prompts->len == 0)
        return true;
    bool has_encoder = is_t5(&model->config);
    size_t prefix_length = has_encoder ? 0 : shared_prefix_length(batch);
    size_t longest_prompt = 0;
    for (size_t i = 0; i < batch->prompts->len; i++)
        longest_prompt = MAX(longest_prompt, prompt_length(batch, i));
    RunnerLimits limits = choose_limits(model, batch, prefix_length, longest_prompt);
    size_t min_tokens = MAX(MAX_LOGIT_ROWS, has_encoder ? longest_prompt : 0);
    g_autoptr(LlmRunner) runner = runner_new(model, adapter, limits, min_tokens, error);
    if (!runner)
        return false;
    g_autoptr(GArray) allocated = g_array_new(false, false, sizeof(RowRange));
    g_autoptr(GArray) requests = g_array_sized_new(false, false, sizeof(Request), MAX_LOGIT_ROWS);
    g_autoptr(GArray) copy_from = g_array_sized_new(false, false, sizeof(uint32_t), 1);
    g_autoptr(GArray) copy_to = g_array_sized_new(false, false, sizeof(uint32_t), 1);
    Scheduler scheduler = {.batch = batch,
                           .config = &model->config,
                           .device = model->arena->device,
                           .runner = runner,
                           .prefix_length = (uint32_t)prefix_length,
                           .kv_slots = (uint32_t)limits.kv_slots,
                           .allocated = allocated,
                           .requests = requests,
                           .copy_from = copy_from,
                           .copy_to = copy_to};
    prefill_prefix(&scheduler, job);
    DurationNotice notice = duration_notice_start(job, "the language model");
    double total = expected_tokens(batch, prefix_length);
    while (scheduler.next_prompt < batch->prompts->len || requests->len > 0) {
        if (!job_check(job, error) || !run_step(&scheduler, error))
            return false;
        duration_notice_update(&notice, (double)scheduler.tokens_run, total);
    }
    return true;
}
