/* Scores forecasts of the next UI element with Mind2Web's metrics, and orders suggestions. */
#pragma once

#include "analysis/forecast/multiple_choice.h"

typedef enum {
    FORECAST_BY_SUCCESSOR, /* the baseline: the most frequent successor of the last element */
    FORECAST_BY_RANKING,   /* the learnt ranking's first candidate */
    FORECAST_BY_MODEL,     /* a language model's choice among the candidates */
} ForecastMethod;

typedef struct {
    double element_accuracy;
    double page_accuracy; /* the same, at the points that have a page; NaN if none has */
    double operation_f1;  /* macro F1 over click, select and type */
    double recall;        /* recall@k: how often the next element is among the kept candidates */
    double coverage;      /* how often it is on the page, or else has been used before */
} ForecastScores;

/* Every example must have a next action. `choices` is read only for FORECAST_BY_MODEL. */
ForecastScores forecast_evaluate(const NextElementDataset *points, ForecastMethod method,
                                 const ChoiceScores *choices);

/* Drops the examples of sessions that the adapter, or the adapter named `summariser` if there is
 * one, was trained on. Returns how many were dropped. */
size_t next_elements_drop_trained(NextElementDataset *points, const AdapterFiles *adapter,
                                  const char *summariser);

/* Writes the indices of the example's candidates to `order`, the likeliest first. Ties, and all
 * candidates if `choice` is NULL, keep the order of the ranking. */
void forecast_order_candidates(const NextElementExample *point, const ChoiceScores *choice,
                               size_t order[MAX_CANDIDATES]);
