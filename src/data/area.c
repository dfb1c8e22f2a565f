#include "data/area.h"

#include "util/text.h"

#include <math.h>

enum { ELLIPSE_VERTICES = 96 }; /* the polygon is within 0.06% of the radius */

static void area_clear(void *data)
{
    Area *area = data;
    g_array_unref(area->outline);
    g_ptr_array_unref(area->conditions);
    g_free(area->image);
}

AreaSet *area_set_new(void)
{
    AreaSet *set = g_new(AreaSet, 1);
    *set = (AreaSet){string_table_new(), g_array_new(false, false, sizeof(Area)), false};
    g_array_set_clear_func(set->areas, area_clear);
    return set;
}

void area_set_free(AreaSet *set)
{
    string_table_free(set->names);
    g_array_unref(set->areas);
    g_free(set);
}

/* The index wraps round. */
static AreaPoint vertex(const GArray *outline, size_t index)
{
    return g_array_index(outline, AreaPoint, index % outline->len);
}

Area *area_set_add(AreaSet *set, const char *name, GArray *outline)
{
    Area area = {.name = string_table_add(set->names, name),
                 .outline = outline,
                 .min = vertex(outline, 0),
                 .max = vertex(outline, 0),
                 .start_ms = -INFINITY,
                 .end_ms = INFINITY,
                 .conditions = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < outline->len; i++) {
        AreaPoint from = vertex(outline, i);
        AreaPoint to = vertex(outline, i + 1);
        area.min = (AreaPoint){fmin(area.min.x, to.x), fmin(area.min.y, to.y)};
        area.max = (AreaPoint){fmax(area.max.x, to.x), fmax(area.max.y, to.y)};
        area.size += (from.x * to.y - to.x * from.y) / 2; /* the shoelace formula */
    }
    area.size = fabs(area.size);
    g_array_append_val(set->areas, area);
    return &g_array_index(set->areas, Area, set->areas->len - 1);
}

/* By the even-odd rule: counts the edges that a ray to the right crosses. */
bool area_contains(const Area *area, AreaPoint point)
{
    if (!(point.x >= area->min.x && point.x < area->max.x && point.y >= area->min.y &&
          point.y < area->max.y))
        return false;
    bool inside = false;
    for (size_t i = 0; i < area->outline->len; i++) {
        AreaPoint from = vertex(area->outline, i);
        AreaPoint to = vertex(area->outline, i + 1);
        if ((from.y > point.y) != (to.y > point.y) &&
            point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y))
            inside = !inside;
    }
    return inside;
}

GArray *outline_of_rectangle(AreaPoint min, AreaPoint max)
{
    AreaPoint corners[] = {min, {max.x, min.y}, max, {min.x, max.y}};
    return g_array_append_vals(g_array_new(false, false, sizeof(AreaPoint)), corners,
                               G_N_ELEMENTS(corners));
}

GArray *outline_of_ellipse(AreaPoint min, AreaPoint max)
{
    GArray *outline = g_array_new(false, false, sizeof(AreaPoint));
    for (int i = 0; i < ELLIPSE_VERTICES; i++) {
        double angle = 2 * G_PI * i / ELLIPSE_VERTICES;
        AreaPoint point = {min.x + (max.x - min.x) * (1 + cos(angle)) / 2,
                           min.y + (max.y - min.y) * (1 + sin(angle)) / 2};
        g_array_append_val(outline, point);
    }
    return outline;
}

GArray *point_list_parse(const char *text)
{
    g_autoptr(GArray) outline = g_array_new(false, false, sizeof(AreaPoint));
    double x = NAN; /* of a pair that lacks its y so far */
    while (*(text += strspn(text, " \t\r\n,;|()[]"))) {
        char *end = NULL;
        double number = g_ascii_strtod(text, &end);
        if (end == text || !isfinite(number))
            return NULL;
        text = end;
        if (!isnan(x))
            g_array_append_vals(outline, &(AreaPoint){x, number}, 1);
        x = isnan(x) ? number : NAN;
    }
    return isnan(x) ? g_steal_pointer(&outline) : NULL;
}

GArray *outline_parse(const char *text)
{
    g_autoptr(GArray) points = point_list_parse(text);
    return points && points->len >= 3 ? g_steal_pointer(&points) : NULL;
}

char *outline_text(const GArray *outline)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < outline->len; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        text_append_item(text, " ", g_ascii_dtostr(number, sizeof number, vertex(outline, i).x));
        text_append_item(text, ",", g_ascii_dtostr(number, sizeof number, vertex(outline, i).y));
    }
    return g_string_free(text, false);
}

bool key_names_stimulus(const char *key)
{
    g_autofree char *folded = text_fold(key);
    return word_in_list(folded, "stimulus stimuli stim stimulusname stimulusid stimulusfile image "
                                "imagename imagefile img media medianame scene video "
                                "presentedstimulusname presentedmedianame");
}
