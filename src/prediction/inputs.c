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

/* Those of one window, in order. The caller frees them. */
static Names *gaze_feature_names(Reads reads)
{
    Names *names = names_new();
    for (size_t i = 0; i < inputs_width(reads) / HISTORY; i++)
        names_add(names, gaze_feature_name(reads == READS_GAZE ? i : basic_gaze_feature(i)).text);
    return names;
}

GVariant *gaze_columns_pack(Reads reads, const GArray *columns)
{
    g_autoptr(Names) names = gaze_feature_names(reads);
    g_auto(GVariantBuilder) packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(su)"));
    for (uint32_t i = 0; i < (columns ? columns->len : inputs_width(reads)); i++) {
        uint32_t column = columns ? g_array_index(columns, uint32_t, i) : i;
        g_variant_builder_add(&packed, "(su)", names->items[column % names->count],
                              column / names->count);
    }
    return g_variant_builder_end(&packed);
}

GArray *gaze_columns_unpack(Reads reads, GVariant *packed)
{
    g_autoptr(Names) names = gaze_feature_names(reads);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < g_variant_n_children(packed); i++) {
        const char *name = NULL;
        uint32_t lag = 0;
        g_variant_get_child(packed, i, "(&su)", &name, &lag);
        uint32_t feature = names_find(names, name);
        if (feature == NO_NAME || lag >= HISTORY)
            return NULL;
        g_array_append_vals(columns, &(uint32_t){lag * names->count + feature}, 1);
    }
    return g_steal_pointer(&columns);
}
