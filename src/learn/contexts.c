#include "learn/contexts.h"

#include "base/random.h"

#define FADING 0.8F
#define LARGEST_STEP 1e12F

/* From a context and a symbol to its child, or to its follower. */
typedef struct {
    uint32_t from; /* twice the context, plus one for a follower */
    Symbol symbol;
    uint32_t to; /* 0 in an empty slot */
} Link;

struct Contexts {
    size_t longest;
    GArray *contexts;  /* the first is the empty one */
    GArray *followers; /* the first is unused */
    Link *links;
    size_t link_count, room; /* the latter is a power of two */
};

Contexts *contexts_new(size_t longest)
{
    Contexts *contexts = g_new(Contexts, 1);
    *contexts = (Contexts){longest,
                           g_array_set_size(g_array_new(false, true, sizeof(Context)), 1),
                           g_array_set_size(g_array_new(false, true, sizeof(Follower)), 1),
                           g_new0(Link, 64),
                           0,
                           64};
    return contexts;
}

void contexts_free(Contexts *contexts)
{
    g_array_unref(contexts->contexts);
    g_array_unref(contexts->followers);
    g_free(contexts->links);
    g_free(contexts);
}

/* The link's slot, which is empty if there is none. */
static Link *slot_of(const Contexts *contexts, uint32_t from, Symbol symbol)
{
    for (size_t at = random_mix((uint64_t)from << 32 | symbol);; at++) {
        Link *link = &contexts->links[at & (contexts->room - 1)];
        if (!link->to || (link->from == from && link->symbol == symbol))
            return link;
    }
}

/* Where the link leads. If it is new, that is to a zeroed item at the end of `items`. */
static uint32_t follow(Contexts *contexts, uint32_t from, Symbol symbol, GArray *items)
{
    if (3 * contexts->link_count >= 2 * contexts->room) {
        g_autofree Link *old = contexts->links;
        contexts->links = g_new0(Link, contexts->room *= 2);
        for (size_t i = 0; i < contexts->room / 2; i++)
            if (old[i].to)
                *slot_of(contexts, old[i].from, old[i].symbol) = old[i];
    }
    Link *link = slot_of(contexts, from, symbol);
    if (!link->to) {
        *link = (Link){from, symbol, items->len};
        g_array_set_size(items, items->len + 1);
        contexts->link_count++;
    }
    return link->to;
}

static void count_follower(Contexts *contexts, uint32_t number, Symbol symbol)
{
    uint32_t own = follow(contexts, 2 * number + 1, symbol, contexts->followers);
    Follower *followers = &g_array_index(contexts->followers, Follower, 0);
    Context *context = &g_array_index(contexts->contexts, Context, number);
    if (followers[own].count == 0) {
        followers[own] = (Follower){.symbol = symbol, .next = context->first};
        context->first = own;
        context->distinct++;
    }
    /* New uses weigh more and more, which is as if the old ones faded. */
    context->step = context->step > 0 ? context->step / FADING : 1;
    if (context->step > LARGEST_STEP) {
        for (uint32_t i = context->first; i; i = followers[i].next)
            followers[i].recent = followers[i].recent > 1 ? followers[i].recent / context->step : 0;
        context->recent /= context->step;
        context->step = 1;
    }
    followers[own].count++;
    context->count++;
    followers[own].recent += context->step;
    context->recent += context->step;
}

static Symbol symbol_back(const Symbol *sequence, size_t at, size_t length)
{
    return length <= at ? sequence[at - length] : NO_SYMBOL;
}

void contexts_learn(Contexts *contexts, const Symbol *sequence, size_t at)
{
    uint32_t number = 0;
    count_follower(contexts, number, sequence[at]);
    for (size_t length = 1; length <= MIN(contexts->longest, at + 1); length++) {
        number =
            follow(contexts, 2 * number, symbol_back(sequence, at, length), contexts->contexts);
        count_follower(contexts, number, sequence[at]);
    }
}

size_t contexts_find(const Contexts *contexts, const Symbol *sequence, size_t at,
                     const Context *found[LONGEST_CONTEXT + 1])
{
    size_t count = 0;
    for (uint32_t number = 0; contexts->link_count > 0 && (number || count == 0);) {
        found[count++] = &g_array_index(contexts->contexts, Context, number);
        number = count <= MIN(contexts->longest, at + 1)
                     ? slot_of(contexts, 2 * number, symbol_back(sequence, at, count))->to
                     : 0;
    }
    return count;
}

const Follower *contexts_follower(const Contexts *contexts, uint32_t number)
{
    return number ? &g_array_index(contexts->followers, Follower, number) : NULL;
}

const Follower *contexts_follower_of(const Contexts *contexts, const Context *context,
                                     Symbol symbol)
{
    uint32_t number = (uint32_t)(context - &g_array_index(contexts->contexts, Context, 0));
    return contexts_follower(contexts, slot_of(contexts, 2 * number + 1, symbol)->to);
}
