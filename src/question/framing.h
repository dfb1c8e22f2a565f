/* The opening of a question, such as "show me the fines that", and the prefixes of its words. */
#pragma once

#include "question/cues.h"

typedef struct {
    bool is_question;      /* it asks what was done, where an intention says what to do */
    WordSet subject;       /* a noun for what each session is about, as "orders" may be; or 0 */
    bool subject_has_with; /* "orders with a coupon" */
    Prefixes prefixes;
} Framing;

/* Changes the classes of the opening's words so that they name no step, and takes "un" and "re" off
 * the words that the log knows only without them. `topic` is as in QuestionAids. */
Framing framing_read(const NameIndex *index, GArray *words, const char *topic,
                     GStringChunk *strings);
