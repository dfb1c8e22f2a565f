#include "import/formats/rrweb_dom.h"

#include "data/secret_fields.h"
#include "util/text.h"

#include <math.h>

/* The share of a checkout's nodes that must be known. Recorders drop some mutations under load. */
#define MIN_KNOWN_SHARE 0.9

struct Dom {
    GHashTable *nodes; /* id -> Node */
    GHashTable *index; /* index_key() -> GPtrArray of the last Nodes that were given that value */
    Node *root, *autofocus;
};

static void node_free(void *data)
{
    g_free(((Node *)data)->attributes);
    g_free(data);
}

static Dom empty_dom(void)
{
    return (Dom){.nodes = g_hash_table_new_full(NULL, NULL, NULL, node_free),
                 .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                (GDestroyNotify)g_ptr_array_unref)};
}

static void dom_clear(Dom *dom)
{
    g_hash_table_unref(dom->nodes);
    g_hash_table_unref(dom->index);
}

Dom *dom_new(void)
{
    Dom *dom = g_new(Dom, 1);
    *dom = empty_dom();
    return dom;
}

void dom_free(Dom *dom)
{
    dom_clear(dom);
    g_free(dom);
}

Node *dom_node(const Dom *dom, int32_t id)
{
    return g_hash_table_lookup(dom->nodes, GINT_TO_POINTER(id));
}

Node *dom_root(const Dom *dom)
{
    return dom->root;
}

const Node *dom_autofocus(const Dom *dom)
{
    return dom->autofocus;
}

bool node_attribute_is(const Node *node, Attribute attribute, const char *values)
{
    const char *value = node_attribute(node, attribute);
    return value && word_in_list(value, values);
}

/* The node that follows all that lies in `node`. */
static const Node *node_after(const Node *node, const Node *root)
{
    for (int up = 0; node && node != root && up < MAX_DOM_DEPTH; up++, node = node->parent)
        if (node->next)
            return node->next;
    return NULL;
}

const Node *node_following(const Node *node, const Node *root)
{
    return node->first_child && !(node->traits & TAG_OPAQUE) ? node->first_child
                                                             : node_after(node, root);
}

bool node_is_within(const Node *node, const Node *ancestor)
{
    for (int up = 0; node && up < MAX_DOM_DEPTH; up++, node = node->parent)
        if (node == ancestor)
            return true;
    return false;
}

/* The index of elements by "id" and "for" */

static char *index_key(const Node *from, Attribute attribute, const char *value)
{
    return g_strdup_printf("%d %d %s", from->scope ? from->scope->id : NO_NODE, attribute, value);
}

static void add_to_index(Dom *dom, Node *node, Attribute attribute)
{
    g_autofree char *key = index_key(node, attribute, node->attributes[attribute]);
    GPtrArray *nodes = g_hash_table_lookup(dom->index, key);
    if (!nodes)
        g_hash_table_insert(dom->index, g_steal_pointer(&key), nodes = g_ptr_array_new());
    if (g_ptr_array_find(nodes, node, NULL))
        return;
    if (nodes->len == MAX_NAMESAKES)
        g_ptr_array_remove_index(nodes, 0);
    g_ptr_array_add(nodes, node);
}

size_t dom_find(const Dom *dom, const Node *from, Attribute attribute, const char *value,
                const Node *found[MAX_NAMESAKES])
{
    g_autofree char *key = index_key(from, attribute, value);
    const GPtrArray *nodes = g_hash_table_lookup(dom->index, key);
    size_t count = 0;
    const Node *removed = NULL;
    for (size_t i = 0; nodes && i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];
        if (g_strcmp0(node_attribute(node, attribute), value) != 0)
            continue;
        if (node_is_within(node, dom->root))
            found[count++] = node;
        else
            removed = node;
    }
    if (count == 0 && removed)
        found[count++] = removed;
    return count;
}

/* Changes */

static void detach(Node *node)
{
    Node *parent = node->parent;
    if (!parent)
        return;
    *(node->previous ? &node->previous->next : &parent->first_child) = node->next;
    *(node->next ? &node->next->previous : &parent->last_child) = node->previous;
    node->parent = node->previous = node->next = NULL;
}

/* Inserts a node that has no parent before `next`, or last if that is NULL. */
static void insert(Node *node, Node *parent, Node *next)
{
    node->parent = parent;
    node->next = next;
    node->previous = next ? next->previous : parent->last_child;
    *(node->previous ? &node->previous->next : &parent->first_child) = node;
    *(next ? &next->previous : &parent->last_child) = node;
    parent->has_shadow_root |= node->in_shadow_root;
}

/* A node that moves is added again under its id, and so is everything in it. */
static void create_node(Dom *dom, const DomChange *add)
{
    Node *node = dom_node(dom, add->id);
    if (!node)
        g_hash_table_insert(dom->nodes, GINT_TO_POINTER(add->id), node = g_new0(Node, 1));
    detach(node);
    while (node->first_child)
        detach(node->first_child);
    g_free(node->attributes);
    Node *parent = dom_node(dom, add->parent);
    bool opens_scope = !parent || parent->type == NODE_DOCUMENT || add->in_shadow_root ||
                       add->node_type == NODE_DOCUMENT;
    *node = (Node){.id = add->id,
                   .type = add->node_type,
                   .tag = add->node_type == NODE_ELEMENT ? add->text : "",
                   .text = add->node_type == NODE_TEXT ? add->text : NULL,
                   .scope = opens_scope ? parent : parent->scope,
                   .traits = add->traits,
                   .in_shadow_root = add->in_shadow_root,
                   .secret = node->secret,
                   .added_later = dom->root != NULL,
                   .place = add};
}

static void set_attribute(Dom *dom, Node *node, Attribute attribute, const char *value)
{
    if (!node->attributes && !value)
        return;
    if (!node->attributes)
        node->attributes = g_new0(const char *, ATTRIBUTES);
    node->attributes[attribute] = value;
    for (size_t i = attribute + 1; attribute == ATTRIBUTE_STYLE && i < ATTRIBUTES; i++)
        node->attributes[i] = NULL;
    if (!value)
        return;
    node->secret |= attribute == ATTRIBUTE_WAS_PASSWORD ||
                    (attribute == STYLE_TEXT_SECURITY && !g_str_equal(value, "none")) ||
                    (attribute < ATTRIBUTE_VALUE && node_is_field(node) && is_secret_field(value));
    if (attribute == ATTRIBUTE_ID || attribute == ATTRIBUTE_FOR)
        add_to_index(dom, node, attribute);
    else if (attribute == ATTRIBUTE_SCROLL_TOP)
        node->scroll_top = g_ascii_strtod(value, NULL);
    else if (attribute == ATTRIBUTE_AUTOFOCUS && !dom->root && !dom->autofocus)
        dom->autofocus = node;
}

/* Inserts a new node. Its next sibling may be new too, and must then go in first. */
static void place_node(Dom *dom, Node *node, GPtrArray *stack)
{
    for (; node && node->place; node = dom_node(dom, g_steal_pointer(&node->place)->next))
        g_ptr_array_add(stack, (DomChange *)node->place);
    while (stack->len > 0) {
        const DomChange *add = g_ptr_array_steal_index_fast(stack, stack->len - 1);
        Node *parent = dom_node(dom, add->parent);
        Node *next = dom_node(dom, add->next);
        if (!parent)
            continue;
        while (add->node_type == NODE_DOCUMENT && parent->first_child)
            detach(parent->first_child); /* the frame's previous document */
        insert(dom_node(dom, add->id), parent, next && next->parent == parent ? next : NULL);
    }
}

void dom_mutate(Dom *dom, DomChanges mutation)
{
    for (const DomChange *change = mutation.items; change < mutation.items + mutation.count;
         change++) {
        Node *node = dom_node(dom, change->id);
        if (change->kind == CHANGE_ADD)
            create_node(dom, change);
        else if (node && change->kind == CHANGE_REMOVE)
            detach(node);
        else if (node && change->kind == CHANGE_TEXT && node->type == NODE_TEXT)
            node->text = change->text;
        else if (node && change->kind == CHANGE_ATTRIBUTE)
            set_attribute(dom, node, change->attribute, change->text);
    }
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    for (size_t i = 0; i < mutation.count; i++)
        if (mutation.items[i].kind == CHANGE_ADD)
            place_node(dom, dom_node(dom, mutation.items[i].id), stack);
}

static bool is_same_field(const Node *a, const Node *b)
{
    return g_str_equal(a->tag, b->tag) &&
           g_strcmp0(node_attribute(a, ATTRIBUTE_ID), node_attribute(b, ATTRIBUTE_ID)) == 0 &&
           g_strcmp0(node_attribute(a, ATTRIBUTE_NAME), node_attribute(b, ATTRIBUTE_NAME)) == 0;
}

void dom_take_snapshot(Dom *dom, DomChanges snapshot)
{
    bool is_checkout = dom_matches_snapshot(dom, snapshot);
    Dom old = *dom;
    *dom = empty_dom();
    dom_mutate(dom, snapshot);
    dom->root = snapshot.count > 0 ? dom_node(dom, snapshot.items[0].id) : NULL;
    for (size_t i = 0; old.root && i < snapshot.count; i++) {
        const Node *before = dom_node(&old, snapshot.items[i].id);
        Node *node = before ? dom_node(dom, before->id) : NULL;
        if (!node)
            continue;
        bool has_name = node_attribute(node, ATTRIBUTE_ID) || node_attribute(node, ATTRIBUTE_NAME);
        node->secret |=
            before->secret && (is_checkout || (has_name && is_same_field(before, node)));
        node->added_later = is_checkout && before->added_later;
    }
    dom_clear(&old);
}

static size_t count_nodes(const Dom *dom)
{
    size_t count = 0;
    size_t most = g_hash_table_size(dom->nodes);
    for (const Node *node = dom->root; node && count < most; node = node_following(node, dom->root))
        count++;
    return count;
}

/* A page that is loaded again numbers its nodes afresh, so it lacks those that mutations added. If
 * there are none, only an exact match is taken for the same document. */
bool dom_matches_snapshot(const Dom *dom, DomChanges snapshot)
{
    size_t nodes = 0;
    size_t known = 0;
    bool has_later_node = false;
    for (const DomChange *add = snapshot.items; add < snapshot.items + snapshot.count; add++) {
        if (add->kind != CHANGE_ADD)
            continue;
        nodes++;
        const Node *node = dom_node(dom, add->id);
        if (node && (node->parent ? node->parent->id : NO_NODE) == add->parent &&
            g_str_equal(node->text ? node->text : node->tag, add->text ? add->text : "")) {
            known++;
            has_later_node |= node->added_later;
        }
    }
    if (has_later_node)
        return (double)known >= MIN_KNOWN_SHARE * (double)nodes;
    return nodes > 0 && known == nodes && nodes == count_nodes(dom);
}
