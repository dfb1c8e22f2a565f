#include "import/formats/rrweb_elements.h"

#include "import/formats/web.h"

enum { MAX_ANCESTORS = 32 }; /* searched for an enclosing control or <label> */

#define CONTROL_ROLES                                                                              \
    "button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio "          \
    "searchbox "                                                                                   \
    "slider spinbutton switch tab treeitem"

bool element_is_editable(const Node *node)
{
    const char *editable = node_attribute(node, ATTRIBUTE_EDITABLE);
    return (editable && !g_str_equal(editable, "false")) ||
           (node_attribute_is(node, ATTRIBUTE_ROLE, "textbox") && !node_is_field(node));
}

bool element_is_undisplayed(const Node *node)
{
    return node_attribute(node, ATTRIBUTE_HIDDEN) ||
           node_attribute_is(node, STYLE_DISPLAY, "none") ||
           node_attribute_is(node, STYLE_VISIBILITY, "hidden collapse");
}

SmallString element_input_type(const Node *node)
{
    const char *type = node_has_tag(node, "input") ? node_attribute(node, ATTRIBUTE_TYPE) : NULL;
    SmallString lower = {0};
    for (size_t i = 0; type && type[i] && i + 1 < sizeof lower.text; i++)
        lower.text[i] = g_ascii_tolower(type[i]);
    return lower;
}

const Node *editor_around(const Node *node)
{
    for (int up = 0; node && node->type != NODE_DOCUMENT && up < MAX_DOM_DEPTH;
         up++, node = node->parent)
        if (element_is_editable(node))
            return node;
    return NULL;
}

bool node_fills_slot(const Node *node, const Node *slot)
{
    const char *wanted = node_attribute(node, ATTRIBUTE_SLOT);
    const char *name = node_attribute(slot, ATTRIBUTE_NAME);
    return !node->in_shadow_root && g_str_equal(wanted ? wanted : "", name ? name : "");
}

/* The parent in the flat tree, where a child of a shadow host lies in its <slot>. NULL at the top
 * of a document. */
static const Node *flat_parent(const Node *node)
{
    const Node *parent = node->type == NODE_DOCUMENT ? NULL : node->parent;
    if (!parent || !parent->has_shadow_root || node->in_shadow_root)
        return parent;
    const Node *slot = parent;
    for (int visits = 0; slot && visits < MAX_VISITS; visits++, slot = node_following(slot, parent))
        if (slot->scope == parent && node_has_tag(slot, "slot") && node_fills_slot(node, slot))
            return slot;
    return parent;
}

bool element_is_labelable(const Node *node)
{
    return word_in_list(node->tag, "input textarea select button meter output progress") &&
           !g_str_equal(element_input_type(node).text, "hidden");
}

const Node *labelled_control(const Dom *dom, const Node *label)
{
    const char *id = node_attribute(label, ATTRIBUTE_FOR);
    const Node *found[MAX_NAMESAKES];
    if (id)
        return dom_find(dom, label, ATTRIBUTE_ID, id, found) > 0 && element_is_labelable(*found)
                   ? *found
                   : NULL;
    const Node *node = label;
    for (int visits = 0; node && visits < MAX_VISITS; visits++, node = node_following(node, label))
        if (element_is_labelable(node))
            return node;
    return NULL;
}

const Node *label_around(const Node *node)
{
    for (int up = 0; node && up < MAX_ANCESTORS; up++, node = node->parent)
        if (node_has_tag(node, "label"))
            return node;
    return NULL;
}

bool element_is_control(const Node *node)
{
    return word_in_list(node->tag, "a button input select textarea summary label") ||
           node_attribute_is(node, ATTRIBUTE_ROLE, CONTROL_ROLES);
}

const Node *element_acted_on(const Dom *dom, const Node *target)
{
    const Node *control = target;
    for (int up = 0; control && !element_is_control(control); up++)
        control = up < MAX_ANCESTORS ? flat_parent(control) : NULL;
    if (control && node_is_field(control))
        return control;
    const Node *editor = editor_around(target);
    if (editor)
        return editor;
    const Node *labelled =
        control && node_has_tag(control, "label") ? labelled_control(dom, control) : NULL;
    if (labelled)
        return labelled;
    return control ? control : target;
}

char *element_role(const Node *element)
{
    const char *stated = node_attribute(element, ATTRIBUTE_ROLE);
    g_autofree char *first = NULL; /* the later words are fallbacks */
    if (stated) {
        stated += *stated == ' ';
        first = g_strndup(stated, strcspn(stated, " "));
    }
    if (first && *first && !word_in_list(first, "none presentation"))
        return g_steal_pointer(&first);
    if (element->type != NODE_ELEMENT)
        return g_strdup("text");
    return g_strdup(element_is_editable(element)
                        ? "textbox"
                        : web_element_role(element->tag, element_input_type(element).text));
}
