#include "analysis/forecast/evaluation.h"

#include "stats/metrics.h"

typedef struct {
    bool element_is_right;
    UiOperation operation;
} Outcome;

static Outcome outcome_of(const NextElementDataset *points, size_t index, ForecastMethod method,
                          const ChoiceScores *choices)
{
    const NextElementExample *point = &g_array_index(points->examples, NextElementExample, index);
    if (method == FORECAST_BY_SUCCESSOR)
        return (Outcome){point->outcome.baseline_is_right, point->outcome.baseline_operation};
    if (method == FORECAST_BY_MODEL)
        return (Outcome){point->outcome.truth != NO_CANDIDATE &&
                             point->outcome.truth == choices[index].best,
                         choices[index].operation};
    return (Outcome){point->outcome.truth == 0, point->forecast_operation};
}

ForecastScores forecast_evaluate(const NextElementDataset *points, ForecastMethod method,
                                 const ChoiceScores *choices)
{
    g_autoptr(ConfusionMatrix) operations = confusion_new(UI_OPERATION_COUNT);
    double right = 0;
    double pages = 0;
    double right_on_pages = 0;
    double kept = 0;
    double known = 0;
    for (size_t i = 0; i < points->examples->len; i++) {
        const NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        Outcome outcome = outcome_of(points, i, method, choices);
        ++*confusion_cell(operations, point->next_operation, outcome.operation);
        right += outcome.element_is_right;
        pages += point->has_page;
        right_on_pages += point->has_page && outcome.element_is_right;
        kept += point->outcome.truth != NO_CANDIDATE;
        known += point->outcome.was_known;
    }
    double count = points->examples->len;
    return (ForecastScores){right / count, pages > 0 ? right_on_pages / pages : NAN,
                            confusion_macro_f1(operations), kept / count, known / count};
}

size_t next_elements_drop_trained(NextElementDataset *points, const AdapterFiles *adapter,
                                  const char *summariser)
{
    g_autoptr(AdapterFiles) second =
        adapter_exists(summariser) ? adapter_files_open(summariser, NULL) : NULL;
    size_t before = points->examples->len;
    for (unsigned i = points->examples->len; i-- > 0;) {
        const NextElementExample *point = &g_array_index(points->examples, NextElementExample, i);
        if (adapter_trained_on(adapter, point->session->name, point->timeline) ||
            (second && adapter_trained_on(second, point->session->name, point->timeline)))
            g_array_remove_index(points->examples, i);
    }
    return before - points->examples->len;
}

/* An insertion sort, which is stable. */
void forecast_order_candidates(const NextElementExample *point, const ChoiceScores *choice,
                               size_t order[MAX_CANDIDATES])
{
    for (size_t i = 0; i < point->candidates->len; i++) {
        size_t at = i;
        for (; choice && at > 0 && choice->probabilities[i] > choice->probabilities[order[at - 1]];
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}
