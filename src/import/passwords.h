/* What is entered in a password field is never stored. These say which fields those are. */
#pragma once

#include "base/event.h"

/* The key that stands for any key typed into such a field. */
#define HIDDEN_KEY "Hidden"

/* Whether an element's type, label, name or selector marks it as a password field. NULL does not.
 */
bool password_named(const char *text);
/* Whether a column with this heading could be what says so. */
bool password_may_be_named_in(const char *heading);
/* `text` with each occurrence of `password` replaced by dots. The caller frees it. */
char *password_scrub(const char *text, const char *password);
