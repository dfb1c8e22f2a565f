/* A chart's axes: their ranges, ticks and titles. */
#pragma once

#include "data/table.h"

typedef struct {
    double low, high;
    double step; /* ticks lie at its multiples; it is 1, 2 or 5 times a power of ten */
} ChartAxis;

/* An axis that covers the range, and ends at ticks. */
ChartAxis axis_over(double low, double high);
/* The same with a given step. */
ChartAxis axis_in_steps(double low, double high, double step);
/* An axis that ends where the range does. */
ChartAxis axis_within(double low, double high);

/* Where a value lies on the axis, 0..1. */
static inline double axis_position(ChartAxis axis, double value)
{
    return (value - axis.low) / (axis.high - axis.low);
}

size_t axis_tick_count(ChartAxis axis);
double axis_tick(ChartAxis axis, size_t number);
SmallString axis_tick_text(double tick);

/* The chart's own titles, or else the headings of its columns. */
const char *chart_label_title(const Table *table);
const char *chart_value_title(const Table *table);
const char *chart_error_title(const Table *table);
