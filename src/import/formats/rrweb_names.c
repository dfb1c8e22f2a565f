#include "import/formats/rrweb_names.h"

#include "data/secret_fields.h"
#include "import/formats/rrweb_elements.h"

enum {
    MAX_LABEL_CHARS = 80,
    MAX_LABEL_BYTES = 4 * MAX_LABEL_CHARS,
    MAX_LIST_VISITS = 2500, /* nodes of an editor or a <select> */
};

/* The state of one computation of a name. */
typedef struct {
    const Dom *dom;
    const Node *named; /* the element whose name this is */
    GString *text;
    size_t max_bytes, visits_left;
    bool in_reference; /* within an element that aria-labelledby refers to */
    bool shows_hidden; /* that element is itself hidden, so hidden text in it counts */
    bool is_plain;     /* only text nodes count, those in editors too */
} Naming;

static bool is_hidden(const Node *node)
{
    return node->attributes &&
           (element_is_undisplayed(node) || node_attribute_is(node, ATTRIBUTE_ARIA_HIDDEN, "true"));
}

bool text_is_masked(const char *text)
{
    return strchr(text, '*') && !text[strspn(text, "* ")];
}

/* Each append function returns whether it added more than white space. */

static bool append_name(Naming *naming, const Node *node);

static bool append_text(Naming *naming, const char *text)
{
    if (!text || !*text)
        return false;
    GString *name = naming->text;
    bool is_blank = *text == ' ' && !text[1];
    if (!is_blank || (name->len > 0 && name->str[name->len - 1] != ' '))
        g_string_append(name, text);
    return !is_blank;
}

/* Appends an attribute's value, set apart by spaces. */
static bool append_attribute(Naming *naming, const Node *node, Attribute attribute)
{
    const char *value = node_attribute(node, attribute);
    if (!value || !value[*value == ' '] || text_is_masked(value))
        return false;
    append_text(naming, " ");
    append_text(naming, value);
    append_text(naming, " ");
    return true;
}

static bool may_visit(Naming *naming)
{
    if (naming->visits_left == 0 || naming->text->len > naming->max_bytes)
        return false;
    naming->visits_left--;
    return true;
}

static bool is_block(const Node *node)
{
    if (node_attribute(node, STYLE_DISPLAY))
        return !node_attribute_is(node, STYLE_DISPLAY, "inline contents");
    return node->traits & TAG_BLOCK;
}

static bool append_content(Naming *naming, const Node *node);

static bool append_child(Naming *naming, const Node *child)
{
    if (child->type != NODE_ELEMENT)
        return append_text(naming, child->text);
    if (naming->is_plain ? element_is_undisplayed(child)
                         : is_hidden(child) && !naming->shows_hidden)
        return false;
    bool is_apart = is_block(child) || node_attribute_is(child->parent, STYLE_DISPLAY,
                                                         "flex inline-flex grid inline-grid");
    append_text(naming, is_apart ? " " : NULL);
    bool added = naming->is_plain ? append_content(naming, child)
                                  : child != naming->named && append_name(naming, child);
    append_text(naming, is_apart ? " " : NULL);
    return added;
}

/* Appends the node's children in the flat tree. What lies in a field or an editor is a value, and
 * no part of a name. */
static bool append_content(Naming *naming, const Node *node)
{
    if (!node->first_child && !node_has_tag(node, "slot"))
        return append_text(naming, node->text);
    if (node->traits & TAG_TEXTLESS || (!naming->is_plain && element_is_editable(node)))
        return false;
    bool added = false;
    const Node *host = node_has_tag(node, "slot") && node->scope && node->scope->has_shadow_root
                           ? node->scope
                           : NULL;
    for (const Node *child = host ? host->first_child : NULL; child && may_visit(naming);
         child = child->next)
        added |= node_fills_slot(child, node) && append_child(naming, child);
    if (added)
        return true;
    for (const Node *child = node->first_child; child && may_visit(naming); child = child->next)
        added |= child->in_shadow_root == node->has_shadow_root && append_child(naming, child);
    return added;
}

static bool append_references(Naming *naming, const Node *node)
{
    const char *list = node_attribute(node, ATTRIBUTE_LABELLED_BY);
    if (!list || naming->in_reference)
        return false;
    g_auto(GStrv) ids = g_strsplit(list, " ", MAX_VISITS);
    bool added = false;
    naming->in_reference = true;
    for (char **id = ids; *id && may_visit(naming); id++) {
        const Node *found[MAX_NAMESAKES];
        if (dom_find(naming->dom, node, ATTRIBUTE_ID, *id, found) == 0 ||
            editor_around((*found)->parent))
            continue;
        naming->shows_hidden = is_hidden(*found);
        append_text(naming, " ");
        added |= append_name(naming, *found);
    }
    naming->in_reference = naming->shows_hidden = false;
    return added;
}

/* Appends the <label> around the element, and those that are for it. */
static bool append_labels(Naming *naming, const Node *element)
{
    const Node *labels[MAX_NAMESAKES + 1] = {label_around(element)};
    size_t count = *labels && !node_attribute(*labels, ATTRIBUTE_FOR) &&
                   labelled_control(naming->dom, *labels) == element;
    const char *id = node_attribute(element, ATTRIBUTE_ID);
    count += id ? dom_find(naming->dom, element, ATTRIBUTE_FOR, id, labels + count) : 0;
    bool added = false;
    for (size_t i = 0; i < count && may_visit(naming); i++) {
        append_text(naming, " ");
        added |= node_has_tag(labels[i], "label") && append_name(naming, labels[i]);
    }
    return added;
}

/* Appends the content of the first child that has the tag. */
static bool append_caption(Naming *naming, const Node *node, const char *tag)
{
    for (const Node *child = node->first_child; child && may_visit(naming); child = child->next)
        if (node_has_tag(child, tag))
            return append_content(naming, child);
    return false;
}

/* What HTML itself gives an element as its name, apart from labels. */
static bool append_native_name(Naming *naming, const Node *node)
{
    static const char *const captions[][2] = {
        {"fieldset", "legend"}, {"table", "caption"}, {"svg", "title"}};
    for (size_t i = 0; i < G_N_ELEMENTS(captions); i++)
        if (node_has_tag(node, captions[i][0]))
            return append_caption(naming, node, captions[i][1]);
    if (node_has_tag(node, "option") || node_has_tag(node, "optgroup"))
        return append_attribute(naming, node, ATTRIBUTE_LABEL);
    if (node_has_tag(node, "img") || node_has_tag(node, "area"))
        return append_attribute(naming, node, ATTRIBUTE_ALT);
    SmallString type = element_input_type(node);
    if (!word_in_list(type.text, "button submit reset image"))
        return false;
    if (g_str_equal(type.text, "image") && (append_attribute(naming, node, ATTRIBUTE_ALT) ||
                                            append_attribute(naming, node, ATTRIBUTE_TITLE)))
        return true;
    if (node_attribute(node, ATTRIBUTE_VALUE) || g_str_equal(type.text, "button"))
        return append_attribute(naming, node, ATTRIBUTE_VALUE);
    return append_text(naming, g_str_equal(type.text, "reset") ? "Reset" : "Submit");
}

/* The steps of the W3C's computation, in its order. */
static bool append_name(Naming *naming, const Node *node)
{
    bool is_named = node == naming->named;
    if (append_references(naming, node) || append_attribute(naming, node, ATTRIBUTE_ARIA_LABEL) ||
        (is_named && element_is_labelable(node) && append_labels(naming, node)) ||
        (node->traits & TAG_NAMED && append_native_name(naming, node)) ||
        append_content(naming, node))
        return true;
    if (!is_named && node_is_field(node))
        return false;
    return append_attribute(naming, node, ATTRIBUTE_TITLE) ||
           (is_named && (append_attribute(naming, node, ATTRIBUTE_PLACEHOLDER) ||
                         append_attribute(naming, node, ATTRIBUTE_ARIA_PLACEHOLDER)));
}

static Naming start_naming(const Dom *dom, const Node *named)
{
    return (Naming){dom, named, g_string_new(NULL), .max_bytes = MAX_LABEL_BYTES,
                    .visits_left = MAX_VISITS};
}

/* Frees the text so far, and returns it on one line. */
static char *finish_naming(Naming *naming, long max_characters)
{
    g_autoptr(GString) text = naming->text;
    g_autofree char *line = text_on_one_line(text->str);
    if (!*line || text_is_masked(line))
        return NULL;
    return g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), max_characters));
}

static char *accessible_name(const Dom *dom, const Node *element)
{
    Naming naming = start_naming(dom, element);
    append_name(&naming, element);
    return finish_naming(&naming, MAX_LABEL_CHARS);
}

/* The node's text, that which is hidden from assistive technology too. */
static char *shown_text(const Dom *dom, const Node *node)
{
    Naming naming = start_naming(dom, NULL);
    naming.shows_hidden = true;
    append_content(&naming, node);
    return finish_naming(&naming, MAX_LABEL_CHARS);
}

char *element_label(const Dom *dom, const Node *element)
{
    char *name = accessible_name(dom, element);
    if (name || (element_is_control(element) && (name = shown_text(dom, element))))
        return name;
    Naming naming = start_naming(dom, element);
    static const Attribute fallbacks[] = {ATTRIBUTE_DATA_PLACEHOLDER, ATTRIBUTE_NAME, ATTRIBUTE_ID};
    for (size_t i = 0; i < G_N_ELEMENTS(fallbacks) && naming.text->len == 0; i++)
        append_attribute(&naming, element, fallbacks[i]);
    return finish_naming(&naming, MAX_LABEL_CHARS);
}

/* The text that comes just before a field, which is its caption on a page that has no <label>s. */
static char *text_before(const Dom *dom, const Node *node)
{
    enum { MAX_STEPS = 6 };
    for (int step = 0; node && step < MAX_STEPS; step++) {
        if (!node->previous) {
            node = node->parent;
            continue;
        }
        node = node->previous;
        char *text = shown_text(dom, node);
        if (text || node_is_field(node))
            return text;
    }
    return NULL;
}

bool element_takes_secret(const Dom *dom, const Node *element)
{
    if (element->secret)
        return true;
    for (Attribute attribute = 0; !node_is_field(element) && attribute < ATTRIBUTE_VALUE;
         attribute++)
        if (is_secret_field(node_attribute(element, attribute)))
            return true;
    /* A label counts even where the name comes from elsewhere, or the page ties it on wrongly. */
    Naming naming = start_naming(dom, element);
    append_labels(&naming, element);
    g_autofree char *labels = finish_naming(&naming, MAX_LABEL_BYTES);
    g_autofree char *around = label_around(element) ? shown_text(dom, label_around(element)) : NULL;
    g_autofree char *name = accessible_name(dom, element);
    g_autofree char *before = name ? NULL : text_before(dom, element);
    return is_secret_field(name) || is_secret_field(before) || is_secret_field(around) ||
           (g_strcmp0(labels, name) != 0 && is_secret_field(labels));
}

char *chosen_option(const Node *select, const char *value)
{
    const Node *node = select;
    for (int visits = 0; node && visits < MAX_LIST_VISITS;
         visits++, node = node_following(node, select)) {
        if (!node_has_tag(node, "option") ||
            g_strcmp0(node_attribute(node, ATTRIBUTE_VALUE), value) != 0)
            continue;
        Naming naming = start_naming(NULL, NULL);
        naming.is_plain = true;
        if (!append_attribute(&naming, node, ATTRIBUTE_LABEL))
            append_content(&naming, node);
        return finish_naming(&naming, MAX_LABEL_BYTES);
    }
    return NULL;
}

char *editor_text(const Node *editor, bool *is_cut)
{
    Naming naming = {.text = g_string_new(NULL),
                     .max_bytes = MAX_TEXT_BYTES - 1,
                     .visits_left = MAX_LIST_VISITS,
                     .is_plain = true};
    append_content(&naming, editor);
    *is_cut = !may_visit(&naming);
    g_autoptr(GString) text = naming.text;
    g_autofree char *line = text_on_one_line(text->str);
    return *line ? g_steal_pointer(&line) : NULL;
}
