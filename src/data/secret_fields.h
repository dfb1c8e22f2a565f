/* Tells from its words whether a field takes a secret. The words are those of an element's type,
 * `autocomplete`, label, name or selector, or of a table's heading, in many languages. */
#pragma once

#include <stdbool.h>

/* A password or PIN. NULL names nothing. */
bool is_password_field(const char *text);
/* Those, or a one-time code, a card's number or security code, an API key or a hidden field. */
bool is_secret_field(const char *text);
