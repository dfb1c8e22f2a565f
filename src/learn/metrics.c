#include "learn/metrics.h"

#include "base/names.h"

#include <math.h>

Confusion *confusion_new(size_t class_count)
{
    Confusion *confusion = g_new(Confusion, 1);
    *confusion = (Confusion){class_count, g_new0(uint64_t, class_count * class_count)};
    return confusion;
}

void confusion_free(Confusion *confusion)
{
    g_free(confusion->counts);
    g_free(confusion);
}

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

ClassScore confusion_score(const Confusion *confusion, size_t class_number)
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

double confusion_macro_f1(const Confusion *confusion)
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

Spread spread_of(const double *values, size_t count)
{
    Spread spread = {0};
    for (size_t i = 0; i < count; i++)
        spread.mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        spread.sd += pow(values[i] - spread.mean, 2) / (double)count;
    spread.sd = sqrt(spread.sd);
    return spread;
}

uint32_t *folds_by_participant(const char *const *participants, size_t count, size_t *fold_count)
{
    g_autoptr(Names) people = names_new();
    for (size_t i = 0; i < count; i++)
        names_add(people, participants[i]);
    g_free(names_sort(people));
    *fold_count = MIN(*fold_count, people->count);
    uint32_t *folds = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        folds[i] = names_find(people, participants[i]) % (uint32_t)MAX(*fold_count, 1);
    return folds;
}
