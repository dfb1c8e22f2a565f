#include "import/formats/rrweb_dom.h"

#include "data/secret_fields.h"
#include "util/text.h"

enum {
    MAX_LABEL_CHARS = 80, /* characters */
    MAX_ANCESTORS = 6,    /* searched for an enclosing control or <label> */
    MAX_VISITS = 200,     /* nodes, in search of an element's text */
};

/* The attributes that a node keeps. Those up to "id" are in the order in which they serve as a
 * label; the element's own text ranks after the first. */
static const char *const attribute_names[] = {
    "aria-label", "placeholder",  "alt",   "title",           "name",           "id", "type",
    "role",       "autocomplete", "value", "aria-labelledby", "contenteditable"};
enum {
    ARIA_LABEL,
    NAME = 4,
    ID,
    TYPE,
    ROLE,
    AUTOCOMPLETE,
    VALUE,
    LABELLED_BY,
    EDITABLE,
    ATTRIBUTES
};

typedef struct {
    int64_t id, parent;
    char *tag; /* NULL for text */
    char *text;
    char *attributes[ATTRIBUTES];
    GArray *children; /* of int64_t; some may since have gone elsewhere */
    bool secret;      /* it has been a field for a secret, even if it now shows its text */
} Node;

struct Dom {
    GHashTable *nodes;  /* id -> Node */
    GHashTable *labels; /* a field's id attribute -> the Node's id of its <label> */
    GHashTable *by_id;  /* an id attribute -> the Node's id of the element that has it */
};

static void node_free(void *data)
{
    Node *node = data;
    g_free(node->tag);
    g_free(node->text);
    for (size_t i = 0; i < ATTRIBUTES; i++)
        g_free(node->attributes[i]);
    g_array_unref(node->children);
    g_free(node);
}

Dom *dom_new(void)
{
    Dom *dom = g_new(Dom, 1);
    *dom = (Dom){g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, node_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return dom;
}

void dom_free(Dom *dom)
{
    g_hash_table_unref(dom->nodes);
    g_hash_table_unref(dom->labels);
    g_hash_table_unref(dom->by_id);
    g_free(dom);
}

static int64_t id_of(const Json *id)
{
    return json_text(id) ? g_ascii_strtoll(id->text, NULL, 10) : -1;
}

static Node *node_at(const Dom *dom, int64_t id)
{
    return g_hash_table_lookup(dom->nodes, &id);
}

static void set_text(char **own, const Json *text)
{
    g_free(*own);
    *own = json_text(text) ? text_on_one_line(text->text) : NULL;
    if (*own && g_utf8_strlen(*own, -1) > MAX_LABEL_CHARS)
        *g_utf8_offset_to_pointer(*own, MAX_LABEL_CHARS) = '\0';
    if (*own)
        *own = g_realloc(*own, strlen(*own) + 1);
}

static bool is_field(const Node *node)
{
    return node->tag && word_in_list(node->tag, "input textarea select");
}

static void set_attributes(Dom *dom, Node *node, const Json *attributes)
{
    for (size_t i = 0; i < ATTRIBUTES; i++) {
        if (!json_member(attributes, attribute_names[i]))
            continue;
        set_text(&node->attributes[i], json_member(attributes, attribute_names[i]));
        node->secret |= i < VALUE && is_field(node) && is_secret_field(node->attributes[i]);
    }
    node->secret |= json_member(attributes, "data-rr-is-password") != NULL;
    const Json *editable = json_member(attributes, "contenteditable");
    if (editable && editable->type == JSON_SCALAR && !node->attributes[EDITABLE])
        node->attributes[EDITABLE] = g_strdup("true"); /* which an empty value means */
    if (json_text(json_member(attributes, "id")))
        g_hash_table_insert(dom->by_id, g_strdup(node->attributes[ID]),
                            g_memdup2(&node->id, sizeof node->id));
    const char *field = json_text(json_member(attributes, "for"));
    if (field)
        g_hash_table_insert(dom->labels, g_strdup(field), g_memdup2(&node->id, sizeof node->id));
}

static void add_node(Dom *dom, const Json *source, int64_t parent)
{
    const char *tag = json_text(json_member(source, "tagName"));
    int64_t id = id_of(json_member(source, "id"));
    if (id < 0 || (tag && word_in_list(tag, "script style noscript head")) ||
        json_number(json_member(source, "type")) > 3)
        return;
    Node *node = g_new(Node, 1);
    *node =
        (Node){id, parent, g_strdup(tag), .children = g_array_new(false, false, sizeof(int64_t))};
    node->secret = node_at(dom, id) && node_at(dom, id)->secret;
    g_hash_table_replace(dom->nodes, &node->id, node);
    set_text(&node->text, json_member(source, "textContent"));
    set_attributes(dom, node, json_member(source, "attributes"));
    if (node_at(dom, parent))
        g_array_append_val(node_at(dom, parent)->children, id);
    const Json *children = json_member(source, "childNodes");
    for (size_t i = 0; i < json_length(children); i++)
        add_node(dom, json_item(children, i), id);
}

void dom_take_snapshot(Dom *dom, const Json *data)
{
    g_hash_table_remove_all(dom->nodes);
    g_hash_table_remove_all(dom->labels);
    g_hash_table_remove_all(dom->by_id);
    add_node(dom, json_member(data, "node"), -1);
}

/* A node that is removed is only cut from its parent: it may have moved, or be clicked as it goes.
 */
void dom_mutate(Dom *dom, const Json *data)
{
    enum { REMOVES, ADDS, TEXTS };
    static const char *const lists[] = {"removes", "adds", "texts", "attributes"};
    for (size_t kind = 0; kind < G_N_ELEMENTS(lists); kind++) {
        const Json *list = json_member(data, lists[kind]);
        for (size_t i = 0; i < json_length(list); i++) {
            const Json *change = json_item(list, i);
            Node *node = node_at(dom, id_of(json_member(change, "id")));
            if (kind == REMOVES && node)
                node->parent = -1;
            else if (kind == ADDS)
                add_node(dom, json_member(change, "node"), id_of(json_member(change, "parentId")));
            else if (kind == TEXTS && node)
                set_text(&node->text, json_member(change, "value"));
            else if (node)
                set_attributes(dom, node, json_member(change, "attributes"));
        }
    }
}

static bool is_editable(const Node *node)
{
    return g_strcmp0(node->attributes[ROLE], "textbox") == 0 ||
           (node->attributes[EDITABLE] && !g_str_equal(node->attributes[EDITABLE], "false"));
}

/* Appends the text within a node, but not that within a field, which is a value and no label. */
static void gather_text(const Dom *dom, const Node *node, GString *text, size_t *visits)
{
    if (node->text && *node->text)
        text_append_item(text, " ", node->text);
    if (is_field(node) || is_editable(node))
        return;
    for (size_t i = 0;
         i < node->children->len && ++*visits < MAX_VISITS && text->len <= MAX_LABEL_CHARS; i++) {
        const Node *child = node_at(dom, g_array_index(node->children, int64_t, i));
        if (child && child->parent == node->id)
            gather_text(dom, child, text, visits);
    }
}

static bool is_control(const Node *node)
{
    return node->tag &&
           (word_in_list(node->tag, "a button input select textarea summary label") ||
            (node->attributes[ROLE] &&
             word_in_list(node->attributes[ROLE], "button link tab menuitem option checkbox")));
}

static const Node *node_named(const Dom *dom, GHashTable *index, const char *id)
{
    const int64_t *found = id ? g_hash_table_lookup(index, id) : NULL;
    return found ? node_at(dom, *found) : NULL;
}

/* The <label> that is for the field, or that lies around it; NULL if there is none. */
static const Node *caption_of(const Dom *dom, const Node *field)
{
    const Node *caption = node_named(dom, dom->labels, field->attributes[ID]);
    const Node *around = is_field(field) ? node_at(dom, field->parent) : NULL;
    for (int up = 0; !caption && around && up < MAX_ANCESTORS; up++) {
        caption = g_strcmp0(around->tag, "label") == 0 ? around : NULL;
        around = node_at(dom, around->parent);
    }
    return caption;
}

static GString *text_of(const Dom *dom, const Node *node)
{
    GString *text = g_string_new(NULL);
    if (node)
        gather_text(dom, node, text, &(size_t){0});
    return text;
}

static char *label_of(const Dom *dom, const Node *node)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(GStrv) ids =
        g_strsplit(node->attributes[LABELLED_BY] ? node->attributes[LABELLED_BY] : "", " ", -1);
    for (char **id = ids; *id; id++)
        if (node_named(dom, dom->by_id, *id))
            gather_text(dom, node_named(dom, dom->by_id, *id), text, &(size_t){0});
    if (text->len == 0 && node->attributes[ARIA_LABEL])
        g_string_assign(text, node->attributes[ARIA_LABEL]);
    const Node *caption = caption_of(dom, node);
    if (text->len == 0)
        gather_text(dom, caption ? caption : node, text, &(size_t){0});
    if (text->len == 0 && node->tag &&
        g_str_equal(web_element_role(node->tag, node->attributes[TYPE]), "button") &&
        node->attributes[VALUE])
        g_string_assign(text, node->attributes[VALUE]);
    for (size_t i = ARIA_LABEL + 1; text->len == 0 && i <= ID; i++)
        g_string_assign(text, node->attributes[i] ? node->attributes[i] : "");
    return text->len > 0
               ? g_utf8_substring(text->str, 0, MIN(g_utf8_strlen(text->str, -1), MAX_LABEL_CHARS))
               : NULL;
}

/* The editable element around the node, or NULL. Text within such an element was typed by
 * someone, so the element must stand for the text. */
static const Node *editor_around(const Dom *dom, const Node *node)
{
    for (int up = 0; node && up < MAX_VISITS; up++, node = node_at(dom, node->parent))
        if (is_editable(node))
            return node;
    return NULL;
}

WebElement dom_element(const Dom *dom, const Json *id)
{
    const Node *own = node_at(dom, id_of(id));
    const Node *node = own;
    for (int up = 0; node && !is_control(node); up++)
        node = up < MAX_ANCESTORS ? node_at(dom, node->parent) : NULL;
    node = node ? node : own;
    if (!node)
        return (WebElement){0};
    if (!is_field(node) && editor_around(dom, node))
        node = editor_around(dom, node);
    const char *role = node->tag ? web_element_role(node->tag, node->attributes[TYPE]) : "text";
    if (node->attributes[ROLE] && *node->attributes[ROLE])
        role = node->attributes[ROLE];
    g_autoptr(GString) caption = text_of(dom, caption_of(dom, node));
    WebElement element = {g_strdup(role), label_of(dom, node), node->secret};
    element.secret |= is_secret_field(element.label) || is_secret_field(caption->str);
    return element;
}
