#include "prediction/inputs.h"

#include "signal/gaze_features.h"

size_t inputs_width(Reads reads)
{
    return (size_t)HISTORY * (reads == READS_ACTIONS ? 1
                              : reads == READS_GAZE  ? GAZE_FEATURES
                                                     : BASIC_GAZE_FEATURES);
}

Dense inputs_at(const Trails *trails, Reads reads, const GArray *columns, const Point *points,
                size_t count)
{
    Dense inputs = dense_new(count, columns ? columns->len : inputs_width(reads));
    Dense windows = reads == READS_GAZE ? trails->gaze : trails->basic_gaze;
    for (size_t i = 0; i < count; i++) {
        float *row = dense_row(inputs, i);
        Point point = points[i];
        for (size_t lag = 0; reads == READS_ACTIONS && lag < MIN(point.at, HISTORY); lag++)
            row[lag] = (float)sequence_at(trails->sequences, point.trail)[point.at - 1 - lag] + 1;
        for (uint32_t c = 0; reads != READS_ACTIONS && windows.cells && c < inputs.columns; c++) {
            uint32_t column = columns ? g_array_index(columns, uint32_t, c) : c;
            uint32_t lag = column / (uint32_t)windows.columns;
            row[c] = lag <= point.at ? dense_row(windows, point_row(trails, point) -
                                                              lag)[column - lag * windows.columns]
                                     : 0;
        }
    }
    return inputs;
}

Dense lessons_inputs(const Lessons *lessons, Reads reads)
{
    return inputs_at(lessons->trails, reads, reads == READS_GAZE ? lessons->columns : NULL,
                     &g_array_index(lessons->points, Point, 0), lessons->points->len);
}

uint32_t *lessons_truths(const Lessons *lessons)
{
    uint32_t *truths = g_new(uint32_t, lessons->points->len + 1);
    for (size_t i = 0; i < lessons->points->len; i++)
        truths[i] =
            point_truth(lessons->trails, lessons->aim, g_array_index(lessons->points, Point, i));
    return truths;
}
