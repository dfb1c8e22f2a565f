/* Sentence embeddings of texts, cached in the workspace by model and text. */
#pragma once

#include "analysis/study.h"
#include "llm/encoder.h"
#include "llm/vector_index.h"

/* How texts are compared: by their words, by their meaning, or by both. */
typedef struct {
    bool by_words;
    SentenceEncoder *encoder; /* NULL unless meaning is used */
} SearchMode;

static inline const char *search_mode_name(SearchMode mode)
{
    if (!mode.encoder)
        return "words";
    return mode.by_words ? "both" : "meaning";
}

/* Returns a row of encoder_dimensions() elements for each text; the caller frees the rows. Missing
 * embeddings are computed and stored in batches, so a cancel loses little. `owners` gives, for
 * each text, a summarised session with whose summary the embedding is deleted. */
VectorElement *embeddings_of(const Study *study, SentenceEncoder *encoder, const char *const *texts,
                             const int64_t *owners, size_t count, GError **error);
/* Like embeddings_of() for summaries, which are first normalised by embedding_text(). Summaries
 * that become equal share a row: `rows` receives the row of each, and `row_count` the number of
 * rows. */
VectorElement *embeddings_of_summaries(const Study *study, SentenceEncoder *encoder,
                                       const StringTable *texts, const int64_t *owners,
                                       uint32_t *rows, size_t *row_count, GError **error);

/* Whether the encoder, which may be NULL, has an adapter that was tuned on the session. */
bool encoder_trained_on(const Study *study, const SentenceEncoder *encoder, const Session *session);
