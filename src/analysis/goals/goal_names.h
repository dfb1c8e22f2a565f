/* Names groups of routes as a person would, without their values: "rent a car".
 *
 * The candidates are the phrases of a group's own steps, and the built-in names (known_goals.h)
 * that most of its routes fit. Neither looks at what was typed, nor at labels that repeat it. The
 * best is the one that most routes support and, with an encoder, that lies nearest to the routes.
 * Only a sample of each group is read, so time is linear in the groups. */
#pragma once

#include "analysis/search/spans.h"
#include "llm/encoder.h"

/* `groups` has arrays of spans (const Span *). Returns a name (char *) for each, or NULL for an
 * empty one, in an array that the caller frees. The names differ from each other and from those in
 * `taken`, to which they are added. `encoder` may be NULL. */
GPtrArray *goal_names(const Study *study, SentenceEncoder *encoder, const Spans *spans,
                      const GPtrArray *groups, StringTable *taken, GError **error);
