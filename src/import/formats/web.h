/* What the recorders of web pages share: the harmless parts of a URL, and the role and label of
 * an element that is known only by its selectors. */
#pragma once

#include "util/string_table.h"

/* The URL's host without "www.", or NULL if it has none. The caller frees the result. */
char *url_host(const char *url);
/* The URL's host and path, with its fragment if that is a path too ("#/cart"). The other parts
 * can hold secrets. The caller frees the result. */
char *url_host_and_path(const char *url);

/* The ARIA role of an HTML element. `type` is its type attribute, or NULL. The result may be
 * `tag` itself. */
const char *web_element_role(const char *tag, const char *type);

typedef struct {
    char *role, *label; /* either may be NULL */
    bool secret;        /* it is a field for a password or another secret */
} WebElement;

/* Reads the selectors of one trace, and remembers which are of secret fields. It compiles its
 * patterns when it first needs them. */
typedef struct SelectorParser SelectorParser;

SelectorParser *selector_parser_new(void);
void selector_parser_free(SelectorParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SelectorParser, selector_parser_free)

/* Describes an element from its selectors (const char *, each perhaps NULL): CSS, XPath,
 * Chrome's "aria/" and "text/", and Selenium's "id=" and the like. The caller clears the result. */
WebElement web_element_from_selectors(SelectorParser *parser, const GPtrArray *selectors);
void web_element_clear(WebElement *element);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WebElement, web_element_clear)
