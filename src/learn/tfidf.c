#include "learn/tfidf.h"

#include <math.h>

double *tfidf_fit(const Sequences *documents, size_t symbol_count)
{
    double *idf = g_new0(double, symbol_count + 1);
    g_autofree size_t *last_seen =
        g_new0(size_t, symbol_count + 1); /* a document's number plus one */
    for (size_t d = 0; d < documents->count; d++) {
        for (const Symbol *symbol = sequence_at(documents, d);
             symbol < sequence_at(documents, d + 1); symbol++) {
            idf[*symbol] += last_seen[*symbol] != d + 1;
            last_seen[*symbol] = d + 1;
        }
    }
    for (size_t i = 0; i < symbol_count; i++)
        if (idf[i] > 0)
            idf[i] = log((double)(1 + documents->count) / (1 + idf[i])) + 1;
    return idf;
}

Sparse *tfidf_weigh(const Sequences *documents, const double *idf, size_t symbol_count)
{
    Sparse *matrix = sparse_new(symbol_count);
    g_autofree uint32_t *counts = g_new0(uint32_t, symbol_count + 1);
    for (size_t d = 0; d < documents->count; d++) {
        const Symbol *end = sequence_at(documents, d + 1);
        for (const Symbol *symbol = sequence_at(documents, d); symbol < end; symbol++)
            counts[*symbol]++;
        double squares = 0;
        for (const Symbol *symbol = sequence_at(documents, d); symbol < end; symbol++) {
            uint32_t count = counts[*symbol];
            counts[*symbol] = 0;
            if (count == 0 || idf[*symbol] == 0)
                continue;
            double weight = (count > 1 ? 1 + log(count) : 1) * idf[*symbol];
            sparse_add(matrix, *symbol, weight);
            squares += weight * weight;
        }
        sparse_end_row(matrix);
        for (Feature *feature = sparse_row(matrix, d); feature < sparse_row(matrix, d + 1);
             feature++)
            feature->value = (float)(feature->value / sqrt(squares));
    }
    return matrix;
}
