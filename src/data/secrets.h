/* Takes secrets out of log text, so that they are never stored or shared. A secret is known by the
 * field that it was entered in (see secret_fields.h), or by its form: a card number, an API key, or
 * the user part, query or fragment of an address. */
#pragma once

#include "data/event.h"
#include "util/string_table.h"

#define MASK "•••"

/* Finds secrets by their form. One thread uses a filter at a time. */
typedef struct SecretFilter SecretFilter;

SecretFilter *secret_filter_new(void);
void secret_filter_free(SecretFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SecretFilter, secret_filter_free)

/* Each of the next functions returns `text` itself if it is NULL or has no secret, and otherwise
 * a copy that lasts until secret_filter_reset().
 *
 * This one removes the user part, query and fragment of addresses. A fragment that starts with
 * "#/" or "#!/" is a path, and stays. */
const char *secret_filter_addresses(SecretFilter *filter, const char *text);
/* Filters addresses as above, and replaces card numbers and API keys with MASK. */
const char *secret_filter_text(SecretFilter *filter, const char *text);
/* The value of an attribute, filtered; NULL if its key names a secret or nothing is left. */
const char *secret_filter_attribute(SecretFilter *filter, const char *key, const char *value);
/* The same, for a key that is known to name no secret. */
const char *secret_filter_value(SecretFilter *filter, const char *key, const char *value);
/* Filters all the texts of an event. If its value is a secret, by its field or by its form, the
 * event loses the value, which is returned. Otherwise the result is NULL. */
const char *secret_filter_event(SecretFilter *filter, Event *event);
/* Whether the text is too short and plain to hold a secret by its form, which is quick to tell. */
bool secret_is_impossible(const char *text);
/* Frees the copies that the filter has returned. */
void secret_filter_reset(SecretFilter *filter);

/* The secrets that a session entered, for finding them where they come back. */
typedef struct SecretSet SecretSet;

/* `secrets` must outlive the set. */
SecretSet *secret_set_new(const StringTable *secrets);
void secret_set_free(SecretSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SecretSet, secret_set_free)

/* A copy of `text`, which may be NULL, with MASK for each secret in it. The caller frees it. */
char *secret_set_scrub(const SecretSet *set, const char *text);

/* The same for a value, but NULL if it is a secret, or the start of one as it was being typed. */
char *secret_set_scrub_value(const SecretSet *set, const char *value);

/* Scrubs the event's label and value. Their new texts go into `strings`. */
void secret_set_scrub_event(const SecretSet *set, Event *event, GStringChunk *strings);
