/* The vectors of texts, which the workspace keeps by model and text. */
#pragma once

#include "analysis/study.h"
#include "llm/encoder.h"
#include "llm/vector_index.h"

/* How texts are compared. The encoder is there unless it is by words alone. */
typedef struct {
    bool by_words;
    SentenceEncoder *encoder;
} SearchMode;

static inline const char *search_mode_name(SearchMode matching)
{
    return !matching.encoder ? "words" : matching.by_words ? "both" : "meaning";
}

/* A row for each text, which the caller frees. What is missing is embedded and stored a part at a
 * time, so a cancel loses little. `owners` has the id of a summarised session that each text is of.
 */
VectorElement *embeddings_of(const Study *study, SentenceEncoder *encoder, const char *const *texts,
                             const int64_t *owners, size_t count, GError **error);
/* The same for the gists of summaries, each of which is embedded once. `rows` receives each text's
 * row, and `row_count` how many there are. */
VectorElement *embeddings_of_summaries(const Study *study, SentenceEncoder *encoder,
                                       const StringTable *texts, const int64_t *owners,
                                       uint32_t *rows, size_t *row_count, GError **error);
