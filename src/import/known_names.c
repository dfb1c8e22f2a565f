#include "import/known_names.h"

#include "data/event_totals.h"
#include "import/task_aliases.h"
#include "store/sessions.h"
#include "util/random.h"

/* A participant is the hash of the folded name, whose last bits are instead a hash of the exact
 * name. They are never all 0. */
#define EXACT_BITS ((uint64_t)0xffff)

struct KnownNames {
    TaskAliases *tasks;
    uint64_t *participants; /* open addressing, with linear probing; 0 in a free slot */
    size_t count, size;     /* the size is a power of two */
};

static uint64_t *find_slot(uint64_t *slots, size_t size, uint64_t entry)
{
    size_t at = (entry >> 32) & (size - 1);
    while (slots[at] && (slots[at] ^ entry) > EXACT_BITS)
        at = (at + 1) & (size - 1);
    return &slots[at];
}

static void grow(KnownNames *names)
{
    size_t size = MAX(2 * names->size, 1024);
    uint64_t *slots = g_new0(uint64_t, size);
    for (size_t i = 0; i < names->size; i++)
        if (names->participants[i])
            *find_slot(slots, size, names->participants[i]) = names->participants[i];
    g_free(names->participants);
    names->participants = slots;
    names->size = size;
}

static bool is_folded(const char *name)
{
    for (; *name; name++)
        if ((unsigned char)*name > 127 || g_ascii_isupper(*name))
            return false;
    return true;
}

bool known_names_add_participant(KnownNames *names, const char *participant)
{
    if (4 * names->count >= 3 * names->size)
        grow(names);
    g_autofree char *folded = is_folded(participant) ? NULL : name_fold_case(participant);
    uint64_t exact = random_mix(digest_text(0, participant));
    uint64_t loose = folded ? random_mix(digest_text(0, folded)) : exact;
    uint64_t entry = (loose & ~EXACT_BITS) | (exact & EXACT_BITS) | 1;
    uint64_t *slot = find_slot(names->participants, names->size, entry);
    if (*slot)
        return *slot != entry;
    *slot = entry;
    names->count++;
    return false;
}

const char *known_names_add_task(KnownNames *names, const char *task)
{
    return task_aliases_add(names->tasks, task);
}

static void add_stored_participant(const char *participant, void *names)
{
    known_names_add_participant(names, participant);
}

KnownNames *known_names_load(Workspace *workspace)
{
    KnownNames *names = g_new0(KnownNames, 1);
    names->tasks = task_aliases_new();
    g_autoptr(GPtrArray) tasks = task_names(workspace, "");
    for (size_t i = 0; i < tasks->len; i++)
        known_names_add_task(names, tasks->pdata[i]);
    participants_visit(workspace, add_stored_participant, names);
    return names;
}

void known_names_free(KnownNames *names)
{
    task_aliases_free(names->tasks);
    g_free(names->participants);
    g_free(names);
}

typedef struct {
    const char *participant, *folded;
    char *found;
} NamesakeSearch;

static void keep_namesake(const char *participant, void *data)
{
    NamesakeSearch *search = data;
    if (search->found || g_str_equal(participant, search->participant))
        return;
    g_autofree char *folded = name_fold_case(participant);
    if (g_str_equal(folded, search->folded))
        search->found = g_strdup(participant);
}

char *known_names_find_namesake(Workspace *workspace, const char *participant)
{
    g_autofree char *folded = name_fold_case(participant);
    NamesakeSearch search = {participant, folded, NULL};
    participants_visit(workspace, keep_namesake, &search);
    return search.found;
}
