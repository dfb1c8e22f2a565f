#include "nets/generation.h"

#include "nets/pass.h"

#include <math.h>

enum { CACHE_BYTES = 384 << 20 }; /* on the CPU, unless one sequence needs more */

typedef struct {
    Run room;               /* in the cache; empty once it has ended */
    uint32_t written, last; /* how many tokens, and the latest */
} Draft;

/* A prompt under way. */
typedef struct {
    size_t prompt;
    Run room;    /* for what follows the shared start */
    size_t read; /* of that */
    size_t live; /* drafts */
    Draft drafts[MOST_DRAFTS];
} Seat;

typedef struct {
    const Generation *generation;
    Device *device;
    Pass *pass;
    const NetShape *shape;
    uint32_t shared, cached;
    GArray *rooms; /* of Run: those that are taken, in order */
    GArray *seats; /* of Seat */
    size_t next;   /* the first prompt that has had none */
    size_t live;   /* drafts */
} Writing;

uint32_t logits_best(const float *logits, size_t count)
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

static const GArray *prompt_of(const Generation *generation, size_t index)
{
    return generation->prompts->pdata[index];
}

/* Each prompt keeps a token of its own, to give the first logits. */
static size_t shared_length(const Generation *generation)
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
static Run take_room(Writing *writing, size_t rows)
{
    Run room = {writing->shared, (uint32_t)rows};
    unsigned at = 0;
    for (; at < writing->rooms->len; at++) {
        Run other = g_array_index(writing->rooms, Run, at);
        if (room.first + room.count <= other.first)
            break;
        room.first = other.first + other.count;
    }
    if (room.first + room.count > writing->cached)
        return (Run){0};
    g_array_insert_val(writing->rooms, at, room);
    return room;
}

static void leave_room(Writing *writing, Run *room)
{
    for (unsigned at = 0; room->count > 0 && at < writing->rooms->len; at++) {
        if (g_array_index(writing->rooms, Run, at).first == room->first) {
            g_array_remove_index(writing->rooms, at);
            *room = (Run){0};
        }
    }
}

/* False if no prompt is left, or there is no room for it. */
static bool seat_next(Writing *writing)
{
    const Generation *generation = writing->generation;
    if (writing->next == generation->prompts->len ||
        writing->live + generation->drafts > MOST_OUTPUTS)
        return false;
    Seat seat = {
        .prompt = writing->next,
        .room = take_room(writing, prompt_of(generation, writing->next)->len - writing->shared)};
    for (bool fits = seat.room.count > 0; fits && seat.live < generation->drafts;
         seat.live += fits) {
        seat.drafts[seat.live].room = take_room(writing, generation->most);
        fits = seat.drafts[seat.live].room.count > 0;
    }
    if (seat.live < generation->drafts) {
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
    uint32_t rows[MOST_OUTPUTS];
    struct {
        Seat *seat;
        size_t first, end;
    } takers[MOST_OUTPUTS];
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
    for (size_t i = 0; seat->read == seat->room.count && i < writing->generation->drafts; i++) {
        const Draft *draft = &seat->drafts[i];
        const Run known[] = {{0, writing->shared},
                             seat->room,
                             {draft->room.first, draft->written - !is_t5(writing->shape)}};
        if (draft->room.count > 0)
            want(wanted,
                 pass_add(writing->pass, draft->written ? &draft->last : &writing->shape->start, 1,
                          known),
                 seat, i, i + 1);
    }
}

static Side reader_of(const Writing *writing)
{
    return is_t5(writing->shape) ? ENCODER : DECODER;
}

/* An encoder takes a prompt whole or not at all. */
static void add_prompt(const Writing *writing, Seat *seat, Wanted *wanted)
{
    size_t count =
        MIN(seat->room.count - seat->read, pass_room_left(writing->pass, reader_of(writing)));
    const GArray *prompt = prompt_of(writing->generation, seat->prompt);
    if (count == seat->room.count && is_t5(writing->shape)) {
        pass_add_prompt(writing->pass, &g_array_index(prompt, uint32_t, 0), seat->room);
        seat->read = count;
        add_drafts(writing, seat, wanted);
    }
    if (count == 0 || is_t5(writing->shape))
        return;
    const Run known[] = {{0, writing->shared}, {0}, {seat->room.first, (uint32_t)seat->read}};
    size_t row =
        pass_add(writing->pass, &g_array_index(prompt, uint32_t, writing->shared + seat->read),
                 count, known);
    seat->read += count;
    if (seat->read == seat->room.count)
        want(wanted, row + count - 1, seat, 0, writing->generation->drafts);
}

static void extend(Writing *writing, Seat *seat, size_t index, const float *logits)
{
    const Generation *generation = writing->generation;
    Draft *draft = &seat->drafts[index];
    draft->last = generation->choose(seat->prompt, index, logits, generation->data);
    if (++draft->written < generation->most && draft->last != NO_TOKEN)
        return;
    leave_room(writing, &draft->room);
    seat->live--;
    writing->live--;
}

/* Drafts go first, so that they never wait for a long prompt. */
static void fill_pass(Writing *writing, Wanted *wanted)
{
    pass_clear(writing->pass);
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
    pass_forward(writing->pass);
    const float *logits = pass_logits(writing->pass, wanted.rows, wanted.count);
    if (!device_check(writing->device, error))
        return false;
    for (size_t i = 0; i < wanted.count; i++, logits += writing->shape->ids) {
        if (!isfinite(logits[0]))
            return fail(error, "the language model's weights do not give numbers");
        for (size_t draft = wanted.takers[i].first; draft < wanted.takers[i].end; draft++)
            extend(writing, wanted.takers[i].seat, draft, logits);
    }
    for (unsigned i = writing->seats->len; i > 0; i--) {
        Seat *seat = &g_array_index(writing->seats, Seat, i - 1);
        if (seat->live > 0)
            continue;
        if (!writing->generation->finish(seat->prompt, writing->generation->data, error))
            return false;
        leave_room(writing, &seat->room);
        g_array_remove_index(writing->seats, i - 1);
    }
    return true;
}

bool generation_run(const LanguageNet *net, const Adapter *adapter, const Generation *generation,
                    const Job *job, GError **error)
{
    if (generation->prompts->len == 0)
        return true;
    const NetShape *shape = &net->shape;
    size_t shared = is_t5(shape) ? 0 : shared_length(generation);
    size_t longest = 0;
    for (size_t i = 0; i < generation->prompts->len; i++)
        longest = MAX(longest, prompt_of(generation, i)->len);
    size_t each = longest - shared + generation->drafts * generation->most;
    size_t useful =
        each * MIN(generation->prompts->len, 2 * (size_t)MOST_OUTPUTS / generation->drafts);
    Device *device = net->tensors->device;
    size_t affordable =
        (device->is_card ? device->run->free_bytes(device) / 4 : CACHE_BYTES) /
        (2 * shape->layers[DECODER] * shape->key_heads * shape->head_width * sizeof(float));
    PassRoom room = {MIN(device->rows_at_once, shared + useful),
                     shared + MAX(each, MIN(useful, affordable)), longest + generation->most};
    g_autoptr(Pass) pass =
        pass_new(net, adapter, room, MAX(MOST_OUTPUTS, is_t5(shape) ? longest : 0), error);
    if (!pass)
        return false;
    room.tokens = pass_room_left(pass, DECODER);
    for (size_t known = 0; known < shared && !job_cancelled(job); known += room.tokens) {
        pass_clear(pass);
        pass_add(pass, &g_array_index(prompt_of(generation, 0), uint32_t, known),
                 MIN(shared - known, room.tokens), (const Run[]){{0}, {0}, {0, (uint32_t)known}});
        pass_forward(pass);
    }
    g_autoptr(GArray) rooms = g_array_new(false, false, sizeof(Run));
    /* It never grows, so seats stay where they are while a pass is filled. */
    g_autoptr(GArray) seats = g_array_sized_new(false, false, sizeof(Seat), MOST_OUTPUTS);
    Writing writing = {generation, device, pass, shape, (uint32_t)shared, (uint32_t)room.cached,
                       rooms,      seats,  0,    0};
    while (writing.next < generation->prompts->len || seats->len > 0)
        if (!job_check(job, error) || !take_step(&writing, error))
            return false;
    return true;
}
