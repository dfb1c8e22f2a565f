/* The DOM of one tab, with its frames and shadow roots, as rrweb's snapshots and mutations leave
 * it. A change takes constant time. Nodes borrow their text from the RrwebLog.
 *
 * A node that is removed is only cut from its parent, since it may be clicked as it goes, and lasts
 * until the next snapshot. A damaged recording can link nodes in a cycle, so every walk up or down
 * the tree must be bounded. */
#pragma once

#include "import/formats/rrweb_records.h"

enum { MAX_DOM_DEPTH = 512, MAX_NAMESAKES = 8 };

typedef struct Node {
    int32_t id;
    NodeType type;
    const char *tag;         /* "" unless it is an element */
    const char *text;        /* of a text node; otherwise NULL */
    const char **attributes; /* indexed by Attribute, or NULL if it has none */
    struct Node *parent, *first_child, *last_child, *previous, *next;
    /* Where its "id" is unique: its document, or the host of its shadow root. For a document, this
     * is the <iframe> that shows it, or NULL. */
    struct Node *scope;
    double scroll_left, scroll_top;
    uint8_t traits;      /* TAG_ bits */
    bool in_shadow_root; /* it is a child of its parent's shadow root */
    bool has_shadow_root;
    bool secret;            /* it has been a field for a secret, even if it now shows its text */
    bool added_later;       /* a mutation added it */
    const DomChange *place; /* while a mutation is applied: where it has yet to be inserted */
} Node;

typedef struct Dom Dom;

Dom *dom_new(void);
void dom_free(Dom *dom);

void dom_take_snapshot(Dom *dom, DomChanges snapshot);
void dom_mutate(Dom *dom, DomChanges mutation);
/* Whether the snapshot shows the document that the DOM already holds, as a checkout does: rrweb
 * keeps a node's id for as long as its document lives. */
bool dom_matches_snapshot(const Dom *dom, DomChanges snapshot);

/* These three return NULL if there is no such node. */
Node *dom_node(const Dom *dom, int32_t id);
Node *dom_root(const Dom *dom);
/* The first element of the last snapshot that has the attribute "autofocus". */
const Node *dom_autofocus(const Dom *dom);

/* Finds the elements in the scope of `from` whose `attribute` (ATTRIBUTE_ID or ATTRIBUTE_FOR) is
 * `value`, and returns how many. Removed ones are found only if there is no other. */
size_t dom_find(const Dom *dom, const Node *from, Attribute attribute, const char *value,
                const Node *found[MAX_NAMESAKES]);

/* NULL if the node lacks it. */
static inline const char *node_attribute(const Node *node, Attribute attribute)
{
    return node->attributes ? node->attributes[attribute] : NULL;
}

static inline bool node_has_tag(const Node *node, const char *tag)
{
    return *node->tag == *tag && strcmp(node->tag, tag) == 0;
}

static inline bool node_is_field(const Node *node)
{
    return node->traits & TAG_FIELD;
}

/* Whether the attribute is one of the space-separated `values`. */
bool node_attribute_is(const Node *node, Attribute attribute, const char *values);
/* The node that follows `node` in the page's order within `root`, or NULL. */
const Node *node_following(const Node *node, const Node *root);
/* Whether `node`, which may be NULL, is `ancestor` or lies in it. */
bool node_is_within(const Node *node, const Node *ancestor);
