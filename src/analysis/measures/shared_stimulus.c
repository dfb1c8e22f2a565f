#include "analysis/measures/shared_stimulus.h"

#include "analysis/measures/area_index.h"
#include "data/image.h"
#include "store/areas.h"

/* The areas (const Area *) that every session has. The caller frees the array. */
static GPtrArray *shared_areas(const AreaIndex *index, const GArray *scanpaths)
{
    GPtrArray *shared = session_areas(index, g_array_index(scanpaths, Scanpath, 0).session);
    for (size_t s = 1; s < scanpaths->len && shared->len > 0; s++) {
        g_autoptr(GPtrArray) own =
            session_areas(index, g_array_index(scanpaths, Scanpath, s).session);
        int kept = 0;
        for (size_t i = 0, k = 0; i < shared->len; i++) { /* both are in the order of the set */
            while (k < own->len && own->pdata[k] < shared->pdata[i])
                k++;
            if (k < own->len && own->pdata[k] == shared->pdata[i])
                shared->pdata[kept++] = shared->pdata[i];
        }
        g_ptr_array_set_size(shared, kept);
    }
    return shared;
}

/* NULL unless the areas name just one. */
static const char *only_image(const GPtrArray *areas)
{
    const char *name = NULL;
    for (size_t i = 0; i < areas->len; i++) {
        const char *own = ((const Area *)areas->pdata[i])->image;
        if (name && own && !g_str_equal(name, own))
            return NULL;
        name = own ? own : name;
    }
    return name;
}

/* An area that moves is drawn where it is first. */
static void add_outlines(AreaSet *drawn, const AreaSet *set, const GPtrArray *areas,
                         AreaPoint scale)
{
    for (size_t i = 0; i < areas->len; i++) {
        const Area *area = areas->pdata[i];
        const char *name = set->names->items[area->name];
        if (isfinite(area->start_ms) && string_table_find(drawn->names, name) != NO_STRING)
            continue;
        GArray *outline = g_array_copy(area->outline);
        for (size_t k = 0; k < outline->len; k++) {
            g_array_index(outline, AreaPoint, k).x /= scale.x;
            g_array_index(outline, AreaPoint, k).y /= scale.y;
        }
        area_set_add(drawn, name, outline);
    }
}

static ScreenBounds guess_place(const Scanpath *scanpath, ImageSize size, Result *notes)
{
    double width = scanpath->session->screen_width;
    double height = scanpath->session->screen_height;
    if (scanpath->in_fractions || width == 1)
        return (ScreenBounds){0, 0, 1, 1};
    ScreenBounds place = {0, 0, size.width, size.height};
    if (width > 0 && height > 0) {
        double scale = fmin(width / size.width, height / size.height);
        place = (ScreenBounds){(width - scale * size.width) / 2, (height - scale * size.height) / 2,
                               scale * size.width, scale * size.height};
    }
    if (size.width != width || size.height != height)
        result_note(notes,
                    "assumed that the image of %gx%g was shown at %.0f,%.0f,%.0f,%.0f; "
                    "--stimulus-at X,Y,WIDTH,HEIGHT gives its true place",
                    size.width, size.height, place.left, place.top, place.width, place.height);
    return place;
}

Stimulus *shared_stimulus(Workspace *workspace, const GArray *scanpaths, StimulusOptions options,
                          Result *notes)
{
    const Scanpath *first = &g_array_index(scanpaths, Scanpath, 0);
    g_autoptr(AreaIndex) index = area_index_load(workspace);
    g_autoptr(GPtrArray) areas = shared_areas(index, scanpaths);
    Stimulus *stimulus = stimulus_new();
    AreaPoint scale = scanpath_area_scale(index, first);
    if (!isnan(scale.x))
        add_outlines(stimulus->areas, index->set, areas, scale);
    if (options.image)
        stimulus->image = g_bytes_ref(options.image);
    else if (only_image(areas))
        stimulus->image = stimulus_image_load(workspace, only_image(areas));
    if (stimulus->image)
        stimulus->place = options.place.width > 0
                              ? options.place
                              : guess_place(first, image_size(stimulus->image), notes);
    return stimulus;
}

ScreenBounds bounds_with_stimulus(ScreenBounds bounds, const Stimulus *stimulus)
{
    if (!stimulus->image)
        return bounds;
    ScreenBounds place = stimulus->place;
    double left = fmin(bounds.left, place.left);
    double top = fmin(bounds.top, place.top);
    return (ScreenBounds){left, top,
                          fmax(bounds.left + bounds.width, place.left + place.width) - left,
                          fmax(bounds.top + bounds.height, place.top + place.height) - top};
}
