/* Reads a question against the workspace's own actions (question/question.h). The index of their
 * names stays in the object cache. No Selection or summary is loaded. */
#pragma once

#include "analysis/study.h"
#include "llm/encoder.h"
#include "question/question.h"

/* Gives the sentence encoder, and is called only if words are not enough. It may give NULL, with or
 * without an error. */
typedef SentenceEncoder *EncoderSource(void *data, GError **error);

/* The caller clears `reading`, whether or not this succeeds. */
bool question_read_in(const Study *study, const char *text, EncoderSource *source, void *data,
                      Reading *reading, GError **error);
