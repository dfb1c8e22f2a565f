/* The contrastive loss by which a sentence encoder is tuned: InfoNCE over the cosines within a
 * batch, with several positives to a text as in supervised contrastive learning. It runs on the
 * host, since a batch has few embeddings. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A batch is documents and then queries. Texts of one group are pulled together, and the others
 * pushed apart. */
typedef struct {
    const uint32_t *groups; /* one for each text */
    size_t documents, queries;
} ContrastiveBatch;

/* Each scale is 1 / temperature. The loss is the mean of the InfoNCE from queries to documents and
 * that from documents to queries, plus, if its scale is not 0, that among the documents. */
typedef struct {
    float query_scale, document_scale;
} ContrastiveLoss;

/* `embeddings` has a row of `width` values for each text, of any length but zero. Returns the loss,
 * and overwrites the embeddings with their gradient. */
double contrastive_loss(ContrastiveLoss loss, ContrastiveBatch batch, float *embeddings,
                        size_t width);
