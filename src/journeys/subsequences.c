#include "journeys/subsequences.h"

#include "data/value.h"

/* What is left of a variant after the earliest occurrence of the current prefix. */
typedef struct {
    uint32_t start; /* in the miner's `items` */
    uint32_t sessions;
} Suffix;

/* One of a variant's actions, with a link that lets a suffix's distinct actions be told at once. */
typedef struct {
    uint32_t action;   /* NO_ACTION after a variant's last */
    uint32_t previous; /* the index of the action's occurrence before this one, plus one; or 0 */
} Item;

typedef struct {
    uint32_t action;
    size_t sessions;
    size_t first, count; /* its suffixes */
} Extension;

typedef struct {
    SubsequenceQuery query; /* its `min_sessions` rises once there are `limit` results */
    Job *job;
    GArray *items;
    Extension *by_action; /* scratch, all 0 between uses */
    Suffix *firsts;       /* scratch: what follows each action's first occurrence in each suffix */
    uint32_t prefix[MAX_SUBSEQUENCE_LENGTH];
    GPtrArray *found;
} Miner;

static int compare_subsequences(const void *a, const void *b)
{
    const Subsequence *one = *(const Subsequence *const *)a;
    const Subsequence *other = *(const Subsequence *const *)b;
    return one->sessions != other->sessions ? ORDER(other->sessions, one->sessions)
                                            : ORDER(one->length, other->length);
}

static void keep_commonest(Miner *miner)
{
    g_ptr_array_sort(miner->found, compare_subsequences);
    if (miner->found->len <= miner->query.limit)
        return;
    g_ptr_array_set_size(miner->found, (int)miner->query.limit);
    miner->query.min_sessions =
        ((const Subsequence *)miner->found->pdata[miner->found->len - 1])->sessions + 1;
}

static void add_result(Miner *miner, size_t length, size_t sessions)
{
    Subsequence *result = g_malloc(sizeof *result + length * sizeof *result->actions);
    *result = (Subsequence){.sessions = sessions, .length = length};
    memcpy(result->actions, miner->prefix, length * sizeof *result->actions);
    g_ptr_array_add(miner->found, result);
    if (miner->found->len == 2 * miner->query.limit)
        keep_commonest(miner);
}

static int compare_extensions(const void *a, const void *b)
{
    return ORDER(((const Extension *)b)->sessions, ((const Extension *)a)->sessions);
}

/* Finds the actions that enough of the suffixes hold, the commonest first, and appends them to
 * `extensions`. Returns their suffixes, which the caller frees. */
static Suffix *project(Miner *miner, const Suffix *suffixes, size_t count, GArray *extensions)
{
    const Item *items = (const Item *)(void *)miner->items->data;
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(uint32_t));
    Suffix *end = miner->firsts;
    for (const Suffix *suffix = suffixes; suffix < suffixes + count; suffix++) {
        for (uint32_t at = suffix->start; items[at].action != NO_ACTION; at++) {
            *end = (Suffix){at + 1, suffix->sessions};
            end += items[at].previous <= suffix->start;
        }
    }
    for (const Suffix *first = miner->firsts; first < end; first++) {
        uint32_t action = items[first->start - 1].action;
        if (miner->by_action[action].count++ == 0)
            g_array_append_val(seen, action);
        miner->by_action[action].sessions += first->sessions;
    }
    size_t total = 0;
    for (size_t i = 0; i < seen->len; i++) {
        uint32_t action = g_array_index(seen, uint32_t, i);
        Extension *extension = &miner->by_action[action];
        if (extension->sessions < miner->query.min_sessions) {
            extension->count = 0;
            continue;
        }
        *extension = (Extension){action, extension->sessions, total, extension->count};
        g_array_append_val(extensions, *extension);
        total += extension->count;
    }
    Suffix *projected = g_new0(Suffix, total + 1);
    for (const Suffix *first = miner->firsts; total > 0 && first < end; first++) {
        Extension *extension = &miner->by_action[items[first->start - 1].action];
        projected[extension->count ? extension->first : total] =
            *first; /* a spare place saves a branch */
        extension->first++;
    }
    for (size_t i = 0; i < seen->len; i++)
        miner->by_action[g_array_index(seen, uint32_t, i)] = (Extension){0};
    g_array_sort(extensions, compare_extensions);
    return projected;
}

/* All the extensions are listed before any is followed, so that short results win ties. */
static void extend(Miner *miner, size_t length, const Suffix *suffixes, size_t count)
{
    if (length == MAX_SUBSEQUENCE_LENGTH || job_cancelled(miner->job))
        return;
    g_autoptr(GArray) extensions = g_array_new(false, false, sizeof(Extension));
    g_autofree Suffix *projected = project(miner, suffixes, count, extensions);
    for (int pass = length + 1 < miner->query.min_length; pass < 2; pass++) {
        for (size_t i = 0; i < extensions->len; i++) {
            const Extension *extension = &g_array_index(extensions, Extension, i);
            if (extension->sessions < miner->query.min_sessions)
                break;
            miner->prefix[length] = extension->action;
            if (pass == 0)
                add_result(miner, length + 1, extension->sessions);
            else
                extend(miner, length + 1, projected + extension->first, extension->count);
        }
    }
}

/* Lists the variants' actions in `items`, and returns each variant as a Suffix. */
static Suffix *list_variants(const Segment *segment, GArray *items)
{
    g_autofree uint32_t *latest = g_new0(uint32_t, segment->log->action_count + 1);
    Suffix *suffixes = g_new0(Suffix, segment->variant_count + 1);
    for (size_t i = 0; i < segment->variant_count; i++) {
        const Variant *variant = segment->variants[i].variant;
        suffixes[i] = (Suffix){items->len, segment->variants[i].count};
        for (uint32_t position = 1; position <= variant->length; position++) {
            uint32_t action = variant_step(segment->log, variant, position)->action;
            if (action != NO_ACTION)
                latest[action] =
                    g_array_append_vals(items, &(Item){action, latest[action]}, 1)->len;
        }
        g_array_append_vals(items, &(Item){NO_ACTION, 0}, 1);
    }
    return suffixes;
}

GPtrArray *subsequences_mine(const Segment *segment, SubsequenceQuery query, Job *job)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(Item));
    g_autofree Extension *by_action = g_new0(Extension, segment->log->action_count + 1);
    g_autofree Suffix *suffixes = list_variants(segment, items);
    g_autofree Suffix *firsts = g_new0(Suffix, items->len + 1);
    Miner miner = {query,     job,    items,
                   by_action, firsts, .found = g_ptr_array_new_with_free_func(g_free)};
    extend(&miner, 0, suffixes, segment->variant_count);
    keep_commonest(&miner);
    return miner.found;
}
