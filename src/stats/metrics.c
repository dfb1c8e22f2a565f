#include "stats/metrics.h"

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

static double ratio(uint64_t part, uint64_t whole)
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
    uint64_t correct = *confusion_cell(confusion, class_number, class_number);
    score.precision = ratio(correct, score.predicted);
    score.recall = ratio(correct, score.support);
    score.f1 = ratio(2 * correct, score.support + score.predicted);
    return score;
}

double confusion_accuracy(const ConfusionMatrix *confusion)
{
    uint64_t correct = 0;
    uint64_t total = 0;
    for (size_t k = 0; k < confusion->class_count; k++) {
        correct += *confusion_cell(confusion, k, k);
        total += confusion_score(confusion, k).support;
    }
    return ratio(correct, total);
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
