/* What the recorders of web pages share: addresses, and elements known by their selectors. */
#pragma once

#include "base/error.h"

/* NULL if it has none. The caller frees it. */
char *url_host(const char *url);
/* Its host and path. The rest can hold secrets. The caller frees it. */
char *url_place(const char *url);

/* As a screen reader would call it. `type` may be NULL; the result may be `tag`. */
const char *element_role(const char *tag, const char *type);

/* What several selectors say of one element. It starts as zeros. */
typedef struct {
    char *role, *label;
    int label_rank; /* its text outranks its id */
    bool password;
} Element;

/* Takes CSS, XPath, Chrome's "aria/" and "text/", and Selenium's "id=" and the like. */
void element_learn(Element *element, const char *selector);
void element_clear(Element *element);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Element, element_clear)
