/* Evaluates stored summaries against reference texts, which are the sessions' stated intentions. */
#pragma once

#include "analysis/search/embeddings.h"
#include "analysis/summaries/summaries.h"
#include "text/wordnet.h"

/* A text that should describe, or retrieve, one session. */
typedef struct {
    const Session *session;
    char *text;
} ReferenceText;

/* Both return an array of ReferenceText, which owns its texts. The caller frees it. */
GArray *reference_texts_new(void);
GArray *reference_texts_of_intentions(const Study *study);

/* Drops the sessions whose summary is by an adapter that was trained on them, since their scores
 * would be inflated. Returns how many were dropped. */
size_t reference_texts_drop_trained(const Study *study, GArray *references);

typedef enum {
    SUMMARY_COSINE, /* of the sentence embeddings */
    SUMMARY_BLEU,
    SUMMARY_ROUGE_1,
    SUMMARY_ROUGE_2,
    SUMMARY_ROUGE_L,
    SUMMARY_METEOR,
    SUMMARY_UNSUPPORTED, /* 1 if the summary says what its trace does not support, else 0 */
    SUMMARY_METRIC_COUNT,
} SummaryMetric;

typedef struct {
    double values[SUMMARY_METRIC_COUNT];
} SummaryScores;

typedef struct {
    GPtrArray *summaries;  /* of char *, for each reference */
    SummaryScores *each;   /* for each reference */
    SummaryScores overall; /* corpus BLEU, and the means of the other metrics */
} SummaryEvaluation;

/* Call summaries_ensure() first. Without an `encoder` the cosines are NaN, and without a `wordnet`
 * METEOR matches no synonyms. The caller frees the result. */
SummaryEvaluation *summaries_evaluate(const Study *study, const GArray *references,
                                      SentenceEncoder *encoder, const WordNet *wordnet,
                                      GError **error);
void summary_evaluation_free(SummaryEvaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SummaryEvaluation, summary_evaluation_free)
