#include "stats/metrics.h"

#include "util/string_table.h"

#include <math.h>

ConfusionMatrix *confusion_new(size_t class_count)
{
    ConfusionMatrix *confusion = g_new(ConfusionMatrix, 1);
    *confusion = (ConfusionMatrix){class_count, g_new0(uint64_t, class_count * class_count)};
    return confusion;
}

void confusion_free(ConfusionMatrix *confusion)
{
    g_free(confusion->counts);
    g_free(confusion);
}

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

ClassScore confusion_score(const ConfusionMatrix *confusion, size_t class_number)
{
    ClassScore score = {0};
    for (size_t other = 0; other < confusion->class_count; other++) {
        score.support += *confusion_cell(confusion, class_number, other);
        score.predicted += *confusion_cell(confusion, other, class_number);
    }
    uint64_t right = *confusion_cell(confusion, class_number, class_number);
    score.precision = share(right, score.predicted);
    score.recall = share(right, score.support);
    score.f1 = share(2 * right, score.support + score.predicted);
    return score;
}

double confusion_macro_f1(const ConfusionMatrix *confusion)
{
    double sum = 0;
    size_t counted = 0;
    for (size_t k = 0; k < confusion->class_count; k++) {
        ClassScore score = confusion_score(confusion, k);
        sum += score.f1;
        counted += score.support + score.predicted > 0;
    }
    return counted ? sum / (double)counted : 0;
}

MeanSd mean_sd(const double *values, size_t count)
{
    MeanSd spread = {0};
    for (size_t i = 0; i < count; i++)
        spread.mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        spread.sd += pow(values[i] - spread.mean, 2) / (double)count;
    spread.sd = sqrt(spread.sd);
    return spread;
}

uint32_t *folds_by_participant(const char *const *participants, size_t count, size_t *fold_count)
{
    g_autoptr(StringTable) people = string_table_new();
    for (size_t i = 0; i < count; i++)
        string_table_add(people, participants[i]);
    g_free(string_table_sort(people));
    *fold_count = MIN(*fold_count, people->count);
    uint32_t *folds = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        folds[i] = string_table_find(people, participants[i]) % (uint32_t)MAX(*fold_count, 1);
    return folds;
}
