#include "import/formats/mind2web_page.h"

#include "import/limits.h"
#include "util/string_table.h"
#include "util/text.h"

#include <libxml/HTMLparser.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#define MAX_LABEL_CHARS 80

typedef struct {
    StringTable *ids;  /* the backend_node_id of each candidate, the true ones first */
    uint32_t true_ids; /* how many of them are true */
    GString *lines;    /* the candidates found so far */
    size_t count;      /* of those lines */
    size_t chosen;     /* the line of the first true candidate, or 0 */
} CandidateList;

/* libxml2's own limit on depth is below a browser's, and can only be lifted altogether. These
 * callbacks put MAX_NESTING in its place, which bounds the recursion in this file. */
static bool may_descend(xmlParserCtxt *parser)
{
    if (parser->nodeNr >= MAX_NESTING)
        xmlStopParser(parser);
    return parser->nodeNr < MAX_NESTING;
}

static void start_xml_element(void *parser, const xmlChar *name, const xmlChar *prefix,
                              const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                              int attribute_count, int defaulted, const xmlChar **attributes)
{
    if (may_descend(parser))
        xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces,
                              attribute_count, defaulted, attributes);
}

static void start_html_element(void *parser, const xmlChar *name, const xmlChar **attributes)
{
    if (may_descend(parser))
        xmlSAX2StartElement(parser, name, attributes);
}

/* Mind2Web writes a browser's DOM as XML, and a DOM can nest elements in ways that HTML's parsing
 * rules would undo, such as a <div> in a <p>. So HTML's rules, which repair any markup, apply only
 * to a page that is not well-formed. Neither parser loads anything that the page refers to. */
static xmlDoc *parse_page(const char *markup)
{
    int length = (int)strlen(markup);
    int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC;
    /* XML_PARSE_HUGE also lets entities expand without limit. */
    options |= strstr(markup, "<!ENTITY") ? 0 : XML_PARSE_HUGE;
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parser->sax->startElementNs = start_xml_element;
    xmlDoc *page =
        xmlCtxtReadMemory(parser, markup, length, NULL, "UTF-8", options | XML_PARSE_COMPACT);
    xmlFreeParserCtxt(parser);
    if (page)
        return page;
    parser = htmlNewParserCtxt();
    parser->sax->startElement = start_html_element;
    page = htmlCtxtReadMemory(parser, markup, length, NULL, "UTF-8", options);
    htmlFreeParserCtxt(parser);
    return page;
}

/* The element's first attribute that is one of the space-separated `names` and has a value. */
static const char *attribute(const xmlNode *element, const char *names)
{
    for (const xmlAttr *at = element->properties; at; at = at->next) {
        const xmlNode *value = at->children;
        if (value && value->type == XML_TEXT_NODE && *value->content &&
            word_in_list((const char *)at->name, names))
            return (const char *)value->content;
    }
    return NULL;
}

/* Appends the text within an element, until there is enough for a label. A field's `value`
 * attribute is never read: it may be a password, or give away the answer. */
static void append_text(GString *label, const xmlNode *element)
{
    for (const xmlNode *node = element->children; node && label->len < MAX_LABEL_CHARS;
         node = node->next) {
        if (node->type == XML_ELEMENT_NODE) {
            append_text(label, node);
        } else if (node->type == XML_TEXT_NODE) {
            g_autofree char *text = g_strstrip(g_strdup((const char *)node->content));
            if (*text)
                text_append_item(label, " ", text);
        }
    }
}

static void add_candidate(CandidateList *list, const xmlNode *element, bool is_true)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_text(text, element);
    const char *stated_role = attribute(element, "role");
    g_autofree char *role =
        text_on_one_line(stated_role ? stated_role : (const char *)element->name);
    g_autofree char *label = text_on_one_line(
        text->len > 0 ? text->str : attribute(element, "aria_label placeholder title alt"));
    g_string_append_printf(list->lines, "%s\t%s\n", role, label);
    list->count++;
    if (is_true && list->chosen == 0)
        list->chosen = list->count;
}

/* Visits `node`, its later siblings and all within them, in the page's order. */
static void find_candidates(CandidateList *list, const xmlNode *node)
{
    for (; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE)
            continue;
        const char *id = attribute(node, "backend_node_id");
        uint32_t number = id ? string_table_find(list->ids, id) : NO_STRING;
        if (number != NO_STRING)
            add_candidate(list, node, number < list->true_ids);
        find_candidates(list, node->children);
    }
}

static void add_ids(StringTable *ids, const Json *candidates)
{
    for (size_t i = 0; i < json_length(candidates); i++) {
        const char *id = json_text(json_member(json_item(candidates, i), "backend_node_id"));
        if (id)
            string_table_add(ids, id);
    }
}

char *page_candidates(const Json *action, size_t *chosen)
{
    const char *markup = json_text(json_member(action, "cleaned_html"));
    xmlDoc *page = markup ? parse_page(markup) : NULL;
    if (!page)
        return NULL;
    g_autoptr(StringTable) ids = string_table_new();
    add_ids(ids, json_member(action, "pos_candidates"));
    CandidateList list = {.ids = ids, .true_ids = ids->count, .lines = g_string_new(NULL)};
    add_ids(ids, json_member(action, "neg_candidates"));
    find_candidates(&list, page->children);
    xmlFreeDoc(page);
    *chosen = list.chosen;
    return g_string_free(list.lines, list.count == 0);
}

char *page_shorten_labels(const char *elements)
{
    g_autofree char *valid = g_utf8_make_valid(elements, -1);
    GString *shortened = g_string_sized_new(strlen(valid));
    for (const char *line = valid; *line;) {
        const char *end = strchrnul(line, '\n');
        const char *label = line + strcspn(line, "\t\n");
        bool is_long = end - label > MAX_LABEL_CHARS &&
                       g_utf8_strlen(label, end - label) > MAX_LABEL_CHARS + 1;
        const char *cut = is_long ? g_utf8_offset_to_pointer(label, MAX_LABEL_CHARS + 1) : end;
        g_string_append_len(shortened, line, cut - line);
        g_string_append(shortened, *end ? "\n" : "");
        line = *end ? end + 1 : end;
    }
    return g_string_free(shortened, false);
}
