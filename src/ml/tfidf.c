#include "ml/tfidf.h"

#include <math.h>

size_t *document_frequencies(const Sequences *documents, size_t symbol_count)
{
    size_t *counts = g_new0(size_t, symbol_count + 1);
    g_autofree size_t *last_seen = g_new0(size_t, symbol_count + 1); /* a document, from 1 */
    for (size_t d = 0; d < documents->count; d++) {
        for (const Symbol *symbol = sequence_at(documents, d);
             symbol < sequence_at(documents, d + 1); symbol++) {
            counts[*symbol] += last_seen[*symbol] != d + 1;
            last_seen[*symbol] = d + 1;
        }
    }
    return counts;
}

double *tfidf_fit(const Sequences *documents, size_t symbol_count)
{
    g_autofree size_t *counts = document_frequencies(documents, symbol_count);
    double *idf = g_new0(double, symbol_count + 1);
    for (size_t i = 0; i < symbol_count; i++)
        if (counts[i] > 0)
            idf[i] = log((double)(1 + documents->count) / (double)(1 + counts[i])) + 1;
    return idf;
}

SparseMatrix *tfidf_transform(const Sequences *documents, const double *idf, const uint8_t *blocks,
                              size_t symbol_count)
{
    SparseMatrix *matrix = sparse_new(symbol_count);
    g_autofree uint32_t *counts = g_new0(uint32_t, symbol_count + 1);
    for (size_t d = 0; d < documents->count; d++) {
        const Symbol *end = sequence_at(documents, d + 1);
        for (const Symbol *symbol = sequence_at(documents, d); symbol < end; symbol++)
            counts[*symbol]++;
        double squares[TFIDF_MAX_BLOCKS] = {0};
        for (const Symbol *symbol = sequence_at(documents, d); symbol < end; symbol++) {
            uint32_t count = counts[*symbol];
            counts[*symbol] = 0;
            if (count == 0 || idf[*symbol] == 0)
                continue;
            double weight = (count > 1 ? 1 + log(count) : 1) * idf[*symbol];
            sparse_add(matrix, *symbol, weight);
            squares[blocks ? blocks[*symbol] : 0] += weight * weight;
        }
        sparse_end_row(matrix);
        for (SparseEntry *feature = sparse_row(matrix, d); feature < sparse_row(matrix, d + 1);
             feature++)
            feature->value =
                (float)(feature->value / sqrt(squares[blocks ? blocks[feature->column] : 0]));
    }
    return matrix;
}
