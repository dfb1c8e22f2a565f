#include "import/formats/mind2web_page.h"

#include "util/string_table.h"
#include "util/text.h"

#define LONGEST_LABEL 80 /* characters */

typedef struct {
    char *role, *name; /* the latter from an attribute, for an element without text */
    GString *text;
    bool is_true;
} Element;

static void element_free(void *data)
{
    Element *element = data;
    g_free(element->role);
    g_free(element->name);
    g_string_free(element->text, true);
    g_free(element);
}

typedef struct {
    StringTable *ids; /* of the candidates, the true ones first */
    uint32_t true_count;
    GPtrArray *elements;
    GPtrArray *open; /* for each open tag its Element, or NULL */
} Reading;

static const char *attribute(const char **names, const char **values, const char *wanted)
{
    for (size_t i = 0; names[i]; i++)
        if (word_in_list(names[i], wanted) && *values[i])
            return values[i];
    return NULL;
}

/* A field's value is not read: it may be a password, or the answer. */
static void open_tag(GMarkupParseContext *context G_GNUC_UNUSED, const char *tag,
                     const char **names, const char **values, void *data,
                     GError **error G_GNUC_UNUSED)
{
    Reading *reading = data;
    const char *id = attribute(names, values, "backend_node_id");
    const char *role = attribute(names, values, "role");
    uint32_t number = id ? string_table_find(reading->ids, id) : NO_STRING;
    Element *element = number == NO_STRING ? NULL : g_new(Element, 1);
    if (element) {
        *element = (Element){g_strdup(role ? role : tag),
                             g_strdup(attribute(names, values, "aria_label placeholder title alt")),
                             g_string_new(NULL), number < reading->true_count};
        g_ptr_array_add(reading->elements, element);
    }
    g_ptr_array_add(reading->open, element);
}

static void close_tag(GMarkupParseContext *context G_GNUC_UNUSED, const char *tag G_GNUC_UNUSED,
                      void *data, GError **error G_GNUC_UNUSED)
{
    GPtrArray *open = ((Reading *)data)->open;
    g_ptr_array_remove_index(open, open->len - 1);
}

static void take_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, size_t length,
                      void *data, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *open = ((Reading *)data)->open;
    g_autofree char *own = g_strstrip(g_strndup(text, length));
    for (size_t i = 0; *own && i < open->len; i++) {
        const Element *element = open->pdata[i];
        if (element && element->text->len < LONGEST_LABEL)
            text_append_item(element->text, " ", own);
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
    static const GMarkupParser parser = {
        .start_element = open_tag, .end_element = close_tag, .text = take_text};
    const char *markup = json_text(json_member(action, "cleaned_html"));
    g_autoptr(StringTable) ids = string_table_new();
    g_autoptr(GPtrArray) elements = g_ptr_array_new_with_free_func(element_free);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    add_ids(ids, json_member(action, "pos_candidates"));
    Reading reading = {ids, ids->count, elements, open};
    add_ids(ids, json_member(action, "neg_candidates"));
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reading, NULL);
    if (!markup || !g_markup_parse_context_parse(context, markup, -1, NULL) || elements->len == 0)
        return NULL;
    GString *lines = g_string_new(NULL);
    *chosen = 0;
    for (size_t i = 0; i < elements->len; i++) {
        const Element *element = elements->pdata[i];
        g_autofree char *role = text_on_one_line(element->role);
        g_autofree char *label =
            text_on_one_line(element->text->len ? element->text->str : element->name);
        g_string_append_printf(lines, "%s\t%s\n", role, label);
        *chosen = element->is_true && !*chosen ? i + 1 : *chosen;
    }
    return g_string_free(lines, false);
}

char *page_shorten_labels(const char *elements)
{
    g_autoptr(GRegex) excess =
        g_regex_new("(\\t[^\\n]{" G_STRINGIFY(LONGEST_LABEL) "})[^\\n]+", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(elements, -1);
    return g_regex_replace(excess, valid, -1, 0, "\\1", 0, NULL);
}
