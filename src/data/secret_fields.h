/* Tells from its words whether a field takes a secret. The words are those of an element's type,
 * `autocomplete`, label, name or selector, or of a table's heading, in many languages. */
#pragma once

#include <stdbool.h>

/* Whether the text names a field for a password or PIN. False for NULL. */
bool is_password_field(const char *text);
/* Whether the text names a field for a password, a PIN, a one-time code, a card's number or
 * security code or an API key, or a hidden field. False for NULL. */
bool is_secret_field(const char *text);

/* A column called just "token" may hold keys, or the names of coins or words. Of its values, only
 * such a name, of at most five letters, is no secret. */
bool is_token_field(const char *heading);
bool is_token_name(const char *value);
