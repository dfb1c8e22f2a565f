#include "import/formats/web.h"

#include "data/secret_fields.h"
#include "util/pattern.h"
#include "util/text.h"

enum { MAX_SELECTOR_BYTES = 2000 };

char *url_host(const char *url)
{
    g_autofree char *host = NULL;
    g_uri_split(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL, NULL, &host, NULL, NULL,
                NULL, NULL, NULL);
    return host && *host ? g_strdup(host + (g_str_has_prefix(host, "www.") ? 4 : 0)) : NULL;
}

char *url_host_and_path(const char *url)
{
    g_autofree char *host = url_host(url);
    g_autofree char *path = NULL;
    g_autofree char *fragment = NULL;
    g_uri_split(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path,
                NULL, &fragment, NULL);
    bool is_route = fragment && (*fragment == '/' || g_str_has_prefix(fragment, "!/"));
    GString *address = g_string_new(host);
    if (path && (is_route || !host || !g_str_equal(path, "/")))
        g_string_append_printf(address, "%.200s", path);
    if (is_route)
        g_string_append_printf(address, "#%.*s", (int)MIN(strcspn(fragment, "?#"), 200), fragment);
    return g_string_free(address, false);
}

const char *web_element_role(const char *tag, const char *type)
{
    if (g_str_equal(tag, "input") && type && word_in_list(type, "checkbox radio"))
        return *type == 'c' ? "checkbox" : "radio";
    if (g_str_equal(tag, "input") && type && word_in_list(type, "submit button reset image"))
        return "button";
    if (g_str_equal(tag, "input") && type && g_ascii_strcasecmp(type, "hidden") == 0)
        return "hidden";
    if (word_in_list(tag, "input textarea"))
        return "textbox";
    if (g_str_equal(tag, "select"))
        return "combobox";
    return g_str_equal(tag, "a") ? "link" : tag;
}

/* Matches the rest of a selector's last step, so that an ancestor's id is not taken for the
 * element's. */
#define TO_THE_END "(?:[^ >/\\[(]|\\[[^\\]]*\\]|\\([^)]*\\))*+$"

/* What a selector can say. Of the labels, a later one outranks an earlier one. */
typedef enum {
    LABEL_IN_PATH,
    LABEL_BY_ID,
    LABEL_IN_XPATH,
    LABEL_BY_TEXT,
    LABEL_BY_ARIA,
    ARIA_ROLE,
    TAG,
    TYPE,
    SELECTOR_PARTS,
} SelectorPart;

/* Each captures its part in the group named "it". */
static const char *const expressions[SELECTOR_PARTS] = {
    [LABEL_IN_PATH] = "(?:#|@id=['\"]|@name=['\"]|\\[(?:name|data-[\\w-]+)=['\"]?)(?<it>[\\w-]+)(?:"
                      "['\"]?\\])?" TO_THE_END,
    [LABEL_BY_ID] = "^(?:id|name)=(?<it>.+)",
    [LABEL_IN_XPATH] = "(?:text\\(\\)\\s*[=,]|contains\\(\\.,|@value=|@placeholder=|@aria-label=)"
                       "\\s*(['\"])(?<it>.+?)\\1\\)?\\]$",
    [LABEL_BY_TEXT] = "^(?:text/|link(?:Text)?=|partialLinkText=)(?<it>.+)",
    [LABEL_BY_ARIA] = "^aria/(?<it>[^\\[].*?)(?:\\[role=.*\\])?$",
    [ARIA_ROLE] = "^aria/.*\\[role=\"?(?<it>\\w+)\"?\\]$",
    [TAG] = "^(?!aria/|text/|id=|name=)(?:.*[ "
            ">/=])?(?<it>a|button|input|select|textarea|img|label|option)(?![\\w=-])" TO_THE_END,
    [TYPE] = "type=['\"]?(?<it>\\w+)['\"]?\\]$",
};

struct SelectorParser {
    Pattern *patterns[SELECTOR_PARTS]; /* each NULL until it is needed */
    StringTable *secret_selectors;
};

SelectorParser *selector_parser_new(void)
{
    SelectorParser *parser = g_new0(SelectorParser, 1);
    parser->secret_selectors = string_table_new();
    return parser;
}

void selector_parser_free(SelectorParser *parser)
{
    for (SelectorPart part = 0; part < SELECTOR_PARTS; part++)
        g_clear_pointer(&parser->patterns[part], pattern_free);
    string_table_free(parser->secret_selectors);
    g_free(parser);
}

/* That part of the selector, or NULL. The caller frees the text. */
static char *capture(SelectorParser *parser, const char *selector, SelectorPart part)
{
    Pattern **pattern = &parser->patterns[part];
    if (!*pattern)
        *pattern = pattern_new(expressions[part], CASE_EXACT, NULL);
    return pattern_matches(*pattern, selector) ? pattern_group(*pattern, "it") : NULL;
}

/* Adds what one selector says to the element. `label_rank` is the SelectorPart that gave the
 * element's label so far, or -1. */
static void read_selector(SelectorParser *parser, WebElement *element, int *label_rank,
                          const char *selector)
{
    for (int rank = LABEL_BY_ARIA; rank > *label_rank; rank--) {
        char *label = capture(parser, selector, rank);
        if (!label)
            continue;
        g_free(element->label);
        element->label = label;
        *label_rank = rank;
    }
    if (!element->role)
        element->role = g_str_has_prefix(selector, "link") ? g_strdup("link")
                                                           : capture(parser, selector, ARIA_ROLE);
    g_autofree char *tag = element->role ? NULL : capture(parser, selector, TAG);
    g_autofree char *type = tag ? capture(parser, selector, TYPE) : NULL;
    if (tag)
        element->role = g_strdup(web_element_role(tag, type));
}

WebElement web_element_from_selectors(SelectorParser *parser, const GPtrArray *selectors)
{
    StringTable *secret_selectors = parser->secret_selectors;
    WebElement element = {0};
    int label_rank = -1;
    for (size_t i = 0; i < selectors->len; i++) {
        const char *selector = selectors->pdata[i];
        element.secret |= selector && (is_secret_field(selector) ||
                                       string_table_find(secret_selectors, selector) != NO_STRING);
        if (selector && strlen(selector) <= MAX_SELECTOR_BYTES)
            read_selector(parser, &element, &label_rank, selector);
    }
    for (size_t i = 0; element.secret && i < selectors->len; i++)
        if (selectors->pdata[i])
            string_table_add(secret_selectors, selectors->pdata[i]);
    return element;
}

void web_element_clear(WebElement *element)
{
    g_free(element->role);
    g_free(element->label);
}
