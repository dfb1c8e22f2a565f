#include "nn/generation.h"

#include "nn/llm_runner.h"

#include <math.h>

enum { CACHE_BYTES = 384 << 20 }; /* on the CPU, unless one sequence needs more */

typedef struct {
    RowRange room;          /* in the cache; empty once it has ended */
    uint32_t written, last; /* how many tokens, and the latest */
} Draft;

/* A prompt under way. */
typedef struct {
    size_t prompt;
    RowRange room; /* for what follows the shared start */
    size_t read;   /* of that */
    size_t live;   /* drafts */
    Draft drafts[MAX_SAMPLES_PER_PROMPT];
} Seat;

typedef struct {
    const GenerationBatch *generation;
    Device *device;
    LlmRunner *pass;
    const LlmArchitecture *shape;
    uint32_t shared, cached;
    GArray *rooms; /* of RowRange: those that are taken, in order */
    GArray *seats; /* of Seat */
    size_t next;   /* the first prompt that has had none */
    size_t live;   /* drafts */
} Writing;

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

static const GArray *prompt_of(const GenerationBatch *generation, size_t index)
{
    return generation->prompts->pdata[index];
}

/* Each prompt keeps a token of its own, to give the first logits. */
static size_t shared_length(const GenerationBatch *generation)
{
    const GArray *first = prompt_of(generation, 0);
    size_t shared = first->len;
    for (size_t i = 0; i < generation->prompts->len; i++) {
        const GArray *other = prompt_of(generation, i);
        size_t same = 0;
        while (same < MIN(shared, other->len - 1) &&
               g_array_index(first, uint32_t, same) == g_array_index(other, uint32_t, same))
            same++;
        shared = same;
    }
    return shared;
}

/* The first gap in the cache that is large enough, or an empty run. */
static RowRange take_room(Writing *writing, size_t rows)
{
    RowRange room = {writing->shared, (uint32_t)rows};
    unsigned at = 0;
    for (; at < writing->rooms->len; at++) {
        RowRange other = g_array_index(writing->rooms, RowRange, at);
        if (room.first + room.count <= other.first)
            break;
        room.first = other.first + other.count;
    }
    if (room.first + room.count > writing->cached)
        return (RowRange){0};
    g_array_insert_val(writing->rooms, at, room);
    return room;
}

static void leave_room(Writing *writing, RowRange *room)
{
    for (unsigned at = 0; room->count > 0 && at < writing->rooms->len; at++) {
        if (g_array_index(writing->rooms, RowRange, at).first == room->first) {
            g_array_remove_index(writing->rooms, at);
            *room = (RowRange){0};
        }
    }
}

/* False if no prompt is left, or there is no room for it. */
static bool seat_next(Writing *writing)
{
    const GenerationBatch *generation = writing->generation;
    if (writing->next == generation->prompts->len ||
        writing->live + generation->samples > MAX_LOGIT_ROWS)
        return false;
    Seat seat = {
        .prompt = writing->next,
        .room = take_room(writing, prompt_of(generation, writing->next)->len - writing->shared)};
    for (bool fits = seat.room.count > 0; fits && seat.live < generation->samples;
         seat.live += fits) {
        seat.drafts[seat.live].room = take_room(writing, generation->max_new_tokens);
        fits = seat.drafts[seat.live].room.count > 0;
    }
    if (seat.live < generation->samples) {
        leave_room(writing, &seat.room);
        for (size_t i = 0; i < seat.live; i++)
            leave_room(writing, &seat.drafts[i].room);
        return false;
    }
    g_array_append_val(writing->seats, seat);
    writing->next++;
    writing->live += seat.live;
    return true;
}

/* The rows of a pass whose logits are wanted, and the drafts that each is for. */
typedef struct {
    uint32_t rows[MAX_LOGIT_ROWS];
    struct {
        Seat *seat;
        size_t first, end;
    } takers[MAX_LOGIT_ROWS];
    size_t count;
} Wanted;

static void want(Wanted *wanted, size_t row, Seat *seat, size_t first, size_t end)
{
    wanted->rows[wanted->count] = (uint32_t)row;
    wanted->takers[wanted->count].seat = seat;
    wanted->takers[wanted->count].first = first;
    wanted->takers[wanted->count++].end = end;
}

static void add_drafts(const Writing *writing, Seat *seat, Wanted *wanted)
{
    for (size_t i = 0; seat->read == seat->room.count && i < writing->generation->samples; i++) {
        const Draft *draft = &seat->drafts[i];
        const RowRange known[] = {{0, writing->shared},
                                  seat->room,
                                  {draft->room.first, draft->written - !is_t5(writing->shape)}};
        if (draft->room.count > 0)
            want(wanted,
                 runner_add_tokens(writing->pass,
                                   draft->written ? &draft->last
                                                  : &writing->shape->decoder_start_token,
                                   1, known),
                 seat, i, i + 1);
    }
}

static StackKind reader_of(const Writing *writing)
{
    return is_t5(writing->shape) ? STACK_ENCODER : STACK_DECODER;
}

/* An encoder takes a prompt whole or not at all. */
static void add_prompt(const Writing *writing, Seat *seat, Wanted *wanted)
{
    size_t count =
        MIN(seat->room.count - seat->read, runner_tokens_left(writing->pass, reader_of(writing)));
    const GArray *prompt = prompt_of(writing->generation, seat->prompt);
    if (count == seat->room.count && is_t5(writing->shape)) {
        runner_add_encoder_input(writing->pass, &g_array_index(prompt, uint32_t, 0), seat->room);
        seat->read = count;
        add_drafts(writing, seat, wanted);
    }
    if (count == 0 || is_t5(writing->shape))
        return;
    const RowRange known[] = {{0, writing->shared}, {0}, {seat->room.first, (uint32_t)seat->read}};
    size_t row = runner_add_tokens(writing->pass,
                                   &g_array_index(prompt, uint32_t, writing->shared + seat->read),
                                   count, known);
    seat->read += count;
    if (seat->read == seat->room.count)
        want(wanted, row + count - 1, seat, 0, writing->generation->samples);
}

static void extend(Writing *writing, Seat *seat, size_t index, const float *logits)
{
    const GenerationBatch *generation = writing->generation;
    Draft *draft = &seat->drafts[index];
    draft->last = generation->next_token(seat->prompt, index, logits, generation->data);
    if (++draft->written < generation->max_new_tokens && draft->last != NO_TOKEN)
        return;
    leave_room(writing, &draft->room);
    seat->live--;
    writing->live--;
}

/* Drafts go first, so that they never wait for a long prompt. */
static void fill_pass(Writing *writing, Wanted *wanted)
{
    runner_begin_batch(writing->pass);
    Seat *seats = &g_array_index(writing->seats, Seat, 0);
    for (size_t i = 0; i < writing->seats->len; i++)
        add_drafts(writing, &seats[i], wanted);
    bool waiting = false;
    for (size_t i = 0; i < writing->seats->len || (!waiting && seat_next(writing)); i++) {
        add_prompt(writing, &seats[i], wanted);
        waiting |= seats[i].read < seats[i].room.count;
    }
}

static bool take_step(Writing *writing, GError **error)
{
    Wanted wanted = {0};
    fill_pass(writing, &wanted);
    runner_forward(writing->pass);
    const float *logits = runner_logits(writing->pass, wanted.rows, wanted.count);
    if (!device_check(writing->device, error))
        return false;
    for (size_t i = 0; i < wanted.count; i++, logits += writing->shape->vocab_size) {
        if (!isfinite(logits[0]))
            return fail(error, "the language model's weights do not give numbers");
        for (size_t draft = wanted.takers[i].first; draft < wanted.takers[i].end; draft++)
            extend(writing, wanted.takers[i].seat, draft, logits);
    }
    for (unsigned i = writing->seats->len; i > 0; i--) {
        Seat *seat = &g_array_index(writing->seats, Seat, i - 1);
        if (seat->live > 0)
            continue;
        if (!writing->generation->on_finished(seat->prompt, writing->generation->data, error))
            return false;
        leave_room(writing, &seat->room);
        g_array_remove_index(writing->seats, i - 1);
    }
    return true;
}

bool generation_run(const LlmWeights *net, const LoraAdapter *adapter,
                    const GenerationBatch *generation, const Job *job, GError **error)
{
    if (generation->prompts->len == 0)
        return true;
    const LlmArchitecture *shape = &net->config;
    size_t shared = is_t5(shape) ? 0 : shared_length(generation);
    size_t longest = 0;
    for (size_t i = 0; i < generation->prompts->len; i++)
        longest = MAX(longest, prompt_of(generation, i)->len);
    size_t each = longest - shared + generation->samples * generation->max_new_tokens;
    size_t useful =
        each * MIN(generation->prompts->len, 2 * (size_t)MAX_LOGIT_ROWS / generation->samples);
    Device *device = net->arena->device;
    size_t affordable =
        (device->is_gpu ? device->ops->free_bytes(device) / 4 : CACHE_BYTES) /
        (2 * shape->layers[STACK_DECODER] * shape->kv_heads * shape->head_dim * sizeof(float));
    RunnerLimits room = {MIN(device->micro_batch_rows, shared + useful),
                         shared + MAX(each, MIN(useful, affordable)),
                         longest + generation->max_new_tokens};
    g_autoptr(LlmRunner) pass =
        runner_new(net, adapter, room, MAX(MAX_LOGIT_ROWS, is_t5(shape) ? longest : 0), error);
    if (!pass)
        return false;
    room.max_tokens = runner_tokens_left(pass, STACK_DECODER);
    for (size_t known = 0; known < shared && !job_cancelled(job); known += room.max_tokens) {
        runner_begin_batch(pass);
        runner_add_tokens(pass, &g_array_index(prompt_of(generation, 0), uint32_t, known),
                          MIN(shared - known, room.max_tokens),
                          (const RowRange[]){{0}, {0}, {0, (uint32_t)known}});
        runner_forward(pass);
    }
    g_autoptr(GArray) rooms = g_array_new(false, false, sizeof(RowRange));
    /* It never grows, so seats stay where they are while a pass is filled. */
    g_autoptr(GArray) seats = g_array_sized_new(false, false, sizeof(Seat), MAX_LOGIT_ROWS);
    Writing writing = {generation, device, pass, shape, (uint32_t)shared, (uint32_t)room.kv_slots,
                       rooms,      seats,  0,    0};
    while (writing.next < generation->prompts->len || seats->len > 0)
        if (!job_check(job, error) || !take_step(&writing, error))
            return false;
    return true;
}
