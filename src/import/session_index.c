#include "import/session_index.h"

#include "util/json_scalars.h"
#include "util/random.h"

typedef struct {
    uint32_t hash;
    uint32_t number; /* the session's index plus one; 0 in a free slot */
} Slot;

struct SessionIndex {
    SpillArena *arena;
    GPtrArray *sessions;
    Slot *slots; /* open addressing, with linear probing */
    size_t size; /* a power of two */
};

SessionIndex *session_index_new(SpillArena *arena, GPtrArray *sessions)
{
    enum { FIRST_SIZE = 16 };
    SessionIndex *index = g_new(SessionIndex, 1);
    *index = (SessionIndex){arena, sessions, g_new0(Slot, FIRST_SIZE), FIRST_SIZE};
    return index;
}

void session_index_free(SessionIndex *index)
{
    g_free(index->slots);
    g_free(index);
}

static void grow(SessionIndex *index)
{
    size_t size = 2 * index->size;
    Slot *slots = g_new0(Slot, size);
    for (size_t i = 0; i < index->size; i++) {
        if (!index->slots[i].number)
            continue;
        size_t at = index->slots[i].hash & (size - 1);
        while (slots[at].number)
            at = (at + 1) & (size - 1);
        slots[at] = index->slots[i];
    }
    g_free(index->slots);
    index->slots = slots;
    index->size = size;
}

/* The identity starts with the participant's length, so that no two pairs of names give the same
 * identity. The session's name is its end. */
static PendingSession *add_session(SessionIndex *index, const char *participant, const char *name)
{
    char length[JSON_NUMBER_BYTES];
    size_t participant_bytes = strlen(participant);
    size_t length_bytes = (size_t)(json_put_integer(length, (int64_t)participant_bytes) - length);
    length[length_bytes++] = ' ';
    PendingSession *pending = spill_arena_allocate(
        index->arena, sizeof *pending + 2 * participant_bytes + length_bytes + strlen(name) + 2);
    char *own_participant = (char *)(pending + 1);
    char *identity = g_stpcpy(own_participant, participant) + 1;
    char *own_name = g_stpcpy(mempcpy(identity, length, length_bytes), participant);
    g_stpcpy(own_name, name);
    *pending = (PendingSession){
        .labels = {[FIELD_PARTICIPANT] = own_participant, [FIELD_SESSION] = own_name},
        .identity = identity,
        .screen_width = NAN,
        .screen_height = NAN,
        .totals = NO_EVENTS,
        .index = index->sessions->len};
    g_ptr_array_add(index->sessions, pending);
    return pending;
}

PendingSession *session_index_get(SessionIndex *index, const char *participant, const char *name,
                                  bool by_name, bool *added)
{
    if (4 * (size_t)index->sessions->len >= 3 * index->size)
        grow(index);
    uint32_t hash =
        (uint32_t)random_mix(digest_text(by_name ? 0 : digest_text(0, participant), name));
    size_t at = hash & (index->size - 1);
    for (*added = false; index->slots[at].number; at = (at + 1) & (index->size - 1)) {
        if (index->slots[at].hash != hash)
            continue;
        PendingSession *pending = index->sessions->pdata[index->slots[at].number - 1];
        if (g_str_equal(pending->labels[FIELD_SESSION], name) &&
            (by_name || g_str_equal(pending->labels[FIELD_PARTICIPANT], participant)))
            return pending;
    }
    *added = true;
    index->slots[at] = (Slot){hash, index->sessions->len + 1};
    return add_session(index, participant, name);
}
