/* What the participants of a study typed, and which of it is private.
 *
 * A value is private unless three or more participants entered it; a secret always is. A private
 * value also comes back in labels, summaries and intentions, in other letter cases, in part, or cut
 * short. It is therefore looked for by its words and its pairs of neighbouring words:
 *
 *   - A distinctive word or pair is private in every text.
 *   - A short one, or one that three participants typed or saw in labels, is private only in the
 *     texts of the sessions that entered it. Otherwise one search for "shoes" would hide a menu.
 *   - Between quotes, a whole private value is always found.
 *
 * The order of calls is: new; for each session, start_session and any number of the add functions;
 * finish; then any number of questions. Time and memory are linear in the text that was added. */
#pragma once

#include "util/error.h"

enum { MIN_PARTICIPANTS_TO_SHARE = 3 };

typedef struct TypedValues TypedValues;

TypedValues *typed_values_new(void);
void typed_values_free(TypedValues *values);

/* `interface` may be NULL. Sessions of one name count as one. */
void typed_values_start_session(TypedValues *values, const char *name, const char *participant,
                                const char *interface);
/* Adds a value that the current session entered. */
void typed_values_add(TypedValues *values, const char *value);
/* Adds a field's text as it was while the value was still being typed. Such a text is private
 * only between quotes or as a whole cell. */
void typed_values_add_partial(TypedValues *values, const char *value);
/* Adds as a secret the words of `text` that are not in `harmless`, which may be NULL. */
void typed_values_add_secret(TypedValues *values, const char *text, const char *harmless);
/* Text that the participant saw, such as an element's label. */
void typed_values_add_seen(TypedValues *values, const char *text);
/* A name that the analyst gave, such as a task's. It stays readable even if someone typed it. */
void typed_values_add_name(TypedValues *values, const char *name);
void typed_values_finish(TypedValues *values);

typedef enum { TYPED_BY_NONE, TYPED_BY_FEW, TYPED_BY_MANY } TypedBy;

/* Who entered the whole text as a value, whatever its letter case and punctuation. */
TypedBy typed_values_look_up(const TypedValues *values, const char *text);
size_t typed_values_participants(const TypedValues *values);
bool typed_values_any_private(const TypedValues *values);
/* Whether the text is a label that someone saw, or one common word. */
bool typed_values_was_seen(const TypedValues *values, const char *text);

/* A range of bytes in a text, without `end` itself. */
typedef struct {
    size_t start, end;
} TextRange;

/* Appends the private ranges of `text` to an array of TextRange, in no order and perhaps
 * overlapping. `sessions` names (char *) the sessions that the text is about, and may be NULL. */
void typed_values_find(const TypedValues *values, const char *text, const GPtrArray *sessions,
                       GArray *ranges);
