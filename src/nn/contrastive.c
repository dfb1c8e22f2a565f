#include "nn/contrastive.h"

#include <cblas.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>

typedef struct {
    size_t first, end;
} TextRange;

/* The cosines of all pairs of texts, and the loss's gradient with respect to each. */
typedef struct {
    const uint32_t *groups;
    size_t count;
    const float *cosines;
    float *d_cosines;
} Similarities;

static size_t count_positives(const Similarities *all, size_t anchor, TextRange candidates)
{
    size_t positives = 0;
    for (size_t i = candidates.first; i < candidates.end; i++)
        positives += i != anchor && all->groups[i] == all->groups[anchor];
    return positives;
}

/* The cross-entropy between an even choice among the anchor's positives, of which it must have
 * some, and the softmax over all its candidates. `weight` scales the result and the gradient. */
static double anchor_loss(const Similarities *all, size_t anchor, TextRange candidates,
                          double scale, double weight)
{
    const float *cosines = all->cosines + anchor * all->count;
    double share = 1 / (double)count_positives(all, anchor, candidates);
    double total = 0;
    for (size_t i = candidates.first; i < candidates.end; i++)
        total += i == anchor ? 0 : exp(scale * cosines[i]);
    double loss = log(total);
    for (size_t i = candidates.first; i < candidates.end; i++) {
        if (i == anchor)
            continue;
        double target = all->groups[i] == all->groups[anchor] ? share : 0;
        loss -= target * scale * cosines[i];
        all->d_cosines[anchor * all->count + i] +=
            (float)(weight * scale * (exp(scale * cosines[i]) / total - target));
    }
    return weight * loss;
}

/* `weight` times the mean over the anchors that have a positive. */
static double info_nce(const Similarities *all, TextRange anchors, TextRange candidates,
                       double scale, double weight)
{
    size_t usable = 0;
    for (size_t i = anchors.first; i < anchors.end; i++)
        usable += count_positives(all, i, candidates) > 0;
    double loss = 0;
    for (size_t i = anchors.first; i < anchors.end; i++)
        if (count_positives(all, i, candidates) > 0)
            loss += anchor_loss(all, i, candidates, scale, weight / (double)usable);
    return loss;
}

double contrastive_loss(ContrastiveLoss loss, ContrastiveBatch batch, float *embeddings,
                        size_t width)
{
    size_t count = batch.documents + batch.queries;
    int rows = (int)count;
    int columns = (int)width;
    g_autofree float *lengths = g_new(float, count);
    g_autofree float *units = g_memdup2(embeddings, count * width * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        lengths[i] = cblas_snrm2(columns, units + i * width, 1);
        cblas_sscal(columns, 1 / lengths[i], units + i * width, 1);
    }
    g_autofree float *cosines = g_new(float, count *count);
    g_autofree float *d_cosines = g_new0(float, count *count);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, rows, columns, 1, units, columns,
                units, columns, 0, cosines, rows);

    Similarities all = {batch.groups, count, cosines, d_cosines};
    TextRange documents = {0, batch.documents};
    TextRange queries = {batch.documents, count};
    double total = info_nce(&all, queries, documents, loss.query_scale, 0.5) +
                   info_nce(&all, documents, queries, loss.query_scale, 0.5);
    if (loss.document_scale > 0)
        total += info_nce(&all, documents, documents, loss.document_scale, 1);

    /* A cosine depends on both its texts. */
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, rows, 1, d_cosines, rows,
                units, columns, 0, embeddings, columns);
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, rows, columns, rows, 1, d_cosines, rows,
                units, columns, 1, embeddings, columns);
    /* Through the normalisation, only what is at right angles to the embedding remains. */
    for (size_t i = 0; i < count; i++) {
        float *gradient = embeddings + i * width;
        float along = cblas_sdot(columns, gradient, 1, units + i * width, 1);
        cblas_saxpy(columns, -along, units + i * width, 1, gradient, 1);
        cblas_sscal(columns, 1 / lengths[i], gradient, 1);
    }
    return total;
}
