#include "tests/support/reference.h"

#include <stdint.h>

const ReferenceLine *reference_read(const char *file)
{
    g_auto(GStrv) lines =
        g_strsplit(file_text(format(SOURCE_FOLDER "/tests/reference/%s", file)), "\n", -1);
    ReferenceLine *all = g_new0(ReferenceLine, g_strv_length(lines) + 1);
    kept((char *)all);
    for (size_t i = 1; lines[0] && lines[i] && *lines[i]; i++) { /* after the remark */
        g_auto(GStrv) words = g_strsplit(lines[i], " ", -1);
        size_t count = g_strv_length(words) - 1;
        double *values = g_new(double, count);
        kept((char *)values);
        for (size_t k = 0; k < count; k++)
            values[k] = g_ascii_strtod(words[k + 1], NULL);
        all[i - 1] = (ReferenceLine){format("%s", words[0]), values, count};
    }
    return all;
}

void assert_ids(const GArray *ids, const ReferenceLine *line)
{
    g_assert_cmpuint(ids->len, ==, line->count);
    for (size_t i = 0; i < MIN(ids->len, line->count); i++)
        g_assert_cmpfloat(g_array_index(ids, uint32_t, i), ==, line->values[i]);
}
