#include "lexicon/matcher.h"

#define NO_NODE UINT32_MAX

enum { MAX_TRANSITIONS = 1 << 22 };

/* A node of the trie stands for a prefix of some symbol's atoms. The trie has no root: its first
 * nodes are the atoms themselves, by number. */
typedef struct {
    Symbol atom;                   /* the prefix's last atom */
    uint32_t first_child, sibling; /* or NO_NODE */
    uint32_t suffix;               /* the failure link: the longest proper suffix that is a node */
    Symbol longest;                /* the longest symbol that the prefix ends with */
} TrieNode;

typedef struct {
    Symbol next;  /* the next longest symbol that ends where this one does, or NO_SYMBOL */
    size_t count; /* `count` and `end` are 0 outside a search */
    size_t end;   /* of the last occurrence that was counted */
} MatchOutput;

struct ActivityMatcher {
    const Vocabulary *vocabulary;
    GArray *nodes;        /* of TrieNode */
    MatchOutput *outputs; /* for each symbol */
    /* A memo of advance(), by node and atom, with 0 where it is not yet known. NULL if it would be
     * too large. */
    uint32_t *transitions;
};

static TrieNode *node_at(const ActivityMatcher *matcher, uint32_t number)
{
    return &g_array_index(matcher->nodes, TrieNode, number);
}

static uint32_t child_of(const ActivityMatcher *matcher, uint32_t parent, Symbol atom)
{
    uint32_t child = node_at(matcher, parent)->first_child;
    while (child != NO_NODE && node_at(matcher, child)->atom != atom)
        child = node_at(matcher, child)->sibling;
    return child;
}

static uint32_t add_node(ActivityMatcher *matcher, Symbol atom, uint32_t sibling)
{
    g_array_append_vals(matcher->nodes, &(TrieNode){atom, NO_NODE, sibling, NO_NODE, NO_SYMBOL}, 1);
    return matcher->nodes->len - 1;
}

/* The node that `symbol`'s atoms lead to from `node`. Missing nodes on the way are added. */
static uint32_t extend(ActivityMatcher *matcher, uint32_t node, Symbol symbol)
{
    g_autofree Symbol *atoms = vocabulary_expand(matcher->vocabulary, symbol);
    for (size_t i = 0; i < matcher->vocabulary->lengths[symbol]; i++) {
        uint32_t child = child_of(matcher, node, atoms[i]);
        if (child == NO_NODE) {
            child = add_node(matcher, atoms[i], node_at(matcher, node)->first_child);
            node_at(matcher, node)->first_child = child;
        }
        node = child;
    }
    return node;
}

static void build_trie(ActivityMatcher *matcher)
{
    const Vocabulary *vocabulary = matcher->vocabulary;
    g_autofree uint32_t *node_of = g_new0(uint32_t, vocabulary_size(vocabulary) + 1);
    for (Symbol symbol = 0; symbol < vocabulary_size(vocabulary); symbol++) {
        const Merge *merge = vocabulary_merge(vocabulary, symbol);
        node_of[symbol] = merge ? extend(matcher, node_of[merge->left], merge->right)
                                : add_node(matcher, symbol, NO_NODE);
        TrieNode *node = node_at(matcher, node_of[symbol]);
        matcher->outputs[symbol].next = node->longest; /* another symbol may have the same atoms */
        node->longest = symbol;
    }
}

/* The longest suffix that is a node, of `node`'s prefix followed by `atom`. */
static uint32_t advance(const ActivityMatcher *matcher, uint32_t node, Symbol atom)
{
    for (; node != NO_NODE; node = node_at(matcher, node)->suffix) {
        uint32_t child = child_of(matcher, node, atom);
        if (child != NO_NODE)
            return child;
    }
    return atom;
}

static inline uint32_t next_node(ActivityMatcher *matcher, uint32_t node, Symbol atom)
{
    if (!matcher->transitions || node == NO_NODE)
        return advance(matcher, node, atom);
    uint32_t *known = &matcher->transitions[node * matcher->vocabulary->atom_count + atom];
    if (*known == 0)
        *known = advance(matcher, node, atom) + 1;
    return *known - 1;
}

/* Sets the failure and output links, breadth first, so that a node's suffixes are linked before
 * it is. */
static void link_suffixes(ActivityMatcher *matcher)
{
    g_autofree uint32_t *queue = g_new0(uint32_t, matcher->nodes->len + 1);
    uint32_t queued = 0;
    for (; queued < matcher->vocabulary->atom_count; queued++)
        queue[queued] = queued;
    for (size_t i = 0; i < queued; i++) {
        const TrieNode *parent = node_at(matcher, queue[i]);
        for (uint32_t child = parent->first_child; child != NO_NODE;
             child = node_at(matcher, child)->sibling) {
            TrieNode *node = node_at(matcher, child);
            node->suffix = advance(matcher, parent->suffix, node->atom);
            Symbol *last = &node->longest;
            while (*last != NO_SYMBOL)
                last = &matcher->outputs[*last].next;
            *last = node_at(matcher, node->suffix)->longest;
            queue[queued++] = child;
        }
    }
}

ActivityMatcher *matcher_new(const Vocabulary *vocabulary)
{
    ActivityMatcher *matcher = g_new(ActivityMatcher, 1);
    *matcher = (ActivityMatcher){vocabulary, g_array_new(false, false, sizeof(TrieNode)),
                                 g_new0(MatchOutput, vocabulary_size(vocabulary) + 1), NULL};
    build_trie(matcher);
    link_suffixes(matcher);
    size_t transitions = matcher->nodes->len * vocabulary->atom_count;
    if (transitions <= MAX_TRANSITIONS)
        matcher->transitions = g_new0(uint32_t, transitions);
    return matcher;
}

void matcher_free(ActivityMatcher *matcher)
{
    g_array_unref(matcher->nodes);
    g_free(matcher->outputs);
    g_free(matcher->transitions);
    g_free(matcher);
}

/* matcher_count(), which also visits the occurrences unless `visit` is NULL. */
static GArray *scan(ActivityMatcher *matcher, const Symbol *atoms, size_t length,
                    OccurrenceVisitor *visit, void *data)
{
    const uint32_t *lengths = matcher->vocabulary->lengths;
    MatchOutput *outputs = matcher->outputs;
    GArray *counts = g_array_new(false, false, sizeof(SymbolCount));
    uint32_t node = NO_NODE;
    for (size_t end = 1; end <= length; end++) {
        node = next_node(matcher, node, atoms[end - 1]);
        for (Symbol symbol = node_at(matcher, node)->longest; symbol != NO_SYMBOL;
             symbol = outputs[symbol].next) {
            if (end - lengths[symbol] < outputs[symbol].end)
                continue;
            outputs[symbol].end = end;
            if (visit)
                visit(symbol, end - lengths[symbol], data);
            if (outputs[symbol].count++ == 0)
                g_array_append_vals(counts, &(SymbolCount){symbol, 0}, 1);
        }
    }
    for (size_t i = 0; i < counts->len; i++) {
        SymbolCount *found = &g_array_index(counts, SymbolCount, i);
        found->count = outputs[found->symbol].count;
        outputs[found->symbol].count = outputs[found->symbol].end = 0;
    }
    return counts;
}

GArray *matcher_count(ActivityMatcher *matcher, const Symbol *atoms, size_t length)
{
    return scan(matcher, atoms, length, NULL, NULL);
}

void matcher_visit(ActivityMatcher *matcher, const Symbol *atoms, size_t length,
                   OccurrenceVisitor *visit, void *data)
{
    g_array_unref(scan(matcher, atoms, length, visit, data));
}

GArray *matcher_find(ActivityMatcher *matcher, const Symbol *atoms, size_t length, Symbol first,
                     Symbol end)
{
    const uint32_t *lengths = matcher->vocabulary->lengths;
    MatchOutput *outputs = matcher->outputs;
    /* The longest symbols that end and that start at each boundary between atoms. */
    g_autofree Symbol *ending = g_new0(Symbol, length + 1);
    g_autofree Symbol *starting = g_new0(Symbol, length + 1);
    ending[0] = starting[length] = NO_SYMBOL;
    GArray *found = g_array_new(false, false, sizeof(Occurrence));
    uint32_t node = NO_NODE;
    for (size_t at = 1; at <= length; at++) {
        node = next_node(matcher, node, atoms[at - 1]);
        ending[at] = node_at(matcher, node)->longest;
        for (Symbol match = ending[at]; match != NO_SYMBOL; match = outputs[match].next) {
            size_t start = at - lengths[match];
            starting[start] = match;
            if (match - first < end - first && start >= outputs[match].end) {
                g_array_append_vals(found, &(Occurrence){start, match, ending[start], NO_SYMBOL},
                                    1);
                outputs[match].end = at;
            }
        }
    }
    for (size_t i = 0; i < found->len; i++) {
        Occurrence *occurrence = &g_array_index(found, Occurrence, i);
        occurrence->after = starting[occurrence->atom + lengths[occurrence->symbol]];
        outputs[occurrence->symbol].end = 0;
    }
    return found;
}
