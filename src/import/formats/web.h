/* What the recorders of web pages share: addresses, and elements known by their selectors. */
#pragma once

#include "util/string_table.h"

/* NULL if it has none. The caller frees it. */
char *url_host(const char *url);
/* Its host and path, with a fragment that is a path too ("#/cart"). The rest can hold secrets. The
 * caller frees it. */
char *url_host_and_path(const char *url);

/* As a screen reader would call it. `type` may be NULL; the result may be `tag`. */
const char *web_element_role(const char *tag, const char *type);

typedef struct {
    char *role, *label; /* either may be NULL */
    bool secret;        /* it is a field for a password or another secret */
} WebElement;

/* What its selectors (const char *, or NULL) say of it: CSS, XPath, Chrome's "aria/" and "text/",
 * and Selenium's "id=" and the like. `of_secrets` remembers those that have named such a field.
 */
WebElement web_element_from_selectors(const GPtrArray *selectors, StringTable *of_secrets);
void web_element_clear(WebElement *element);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WebElement, web_element_clear)
