#include "store/areas.h"

#include "data/visit.h"
#include "store/connection.h"
#include "store/detached.h"
#include "store/invalidation.h"
#include "store/labels.h"
#include "store/session_writer.h"

void areas_clear(Workspace *workspace)
{
    query_run(workspace, "areas.clear", NO_VALUES);
}

void areas_store(Workspace *workspace, const AreaSet *set, AreaSettings settings)
{
    query_run(workspace, "area_settings.add",
              VALUES(value_int(set->in_fractions), value_text(settings.detector.text),
                     value_real(settings.px_per_degree), value_real(settings.screen_mm),
                     value_real(settings.distance_mm)));
    for (size_t i = 0; i < set->areas->len; i++) {
        const Area *area = area_set_at(set, i);
        g_autofree char *outline = outline_text(area->outline);
        int64_t id = query_add(workspace, "area.add",
                               VALUES(value_text(set->names->items[area->name]),
                                      value_text(outline), value_real(area->start_ms),
                                      value_real(area->end_ms), value_text(area->image)));
        for (size_t k = 0; k < area->conditions->len; k += 2)
            query_run(workspace, "area.add_condition",
                      VALUES(value_int(id), value_text(area->conditions->pdata[k]),
                             value_text(area->conditions->pdata[k + 1])));
    }
}

AreaSet *areas_load(Workspace *workspace)
{
    enum { ID, NAME, OUTLINE, START_MS, END_MS, IMAGE };
    AreaSet *set = area_set_new();
    set->in_fractions = query_number(workspace, "area_settings.get", NO_VALUES);
    g_auto(Query) row = query_start(workspace, "areas.all", NO_VALUES);
    while (!workspace->failure && query_next(&row)) {
        GArray *outline = outline_parse(query_text(&row, OUTLINE));
        if (!outline) {
            fail(&workspace->failure, "%s: the areas of interest are damaged", workspace->path);
            break;
        }
        Area *area = area_set_add(set, query_text(&row, NAME), outline);
        area->start_ms = fmax(query_real(&row, START_MS), -INFINITY);
        area->end_ms = fmin(query_real(&row, END_MS), INFINITY);
        area->image = g_strdup(query_text(&row, IMAGE));
        g_ptr_array_extend_and_steal(area->conditions, query_pairs(workspace, "area.conditions",
                                                                   VALUES(query_value(&row, ID))));
    }
    return set;
}

AreaSettings area_settings_load(Workspace *workspace)
{
    enum { IN_FRACTIONS, DETECTOR, PX_PER_DEGREE, SCREEN_MM, DISTANCE_MM };
    g_auto(Query) row = query_start(workspace, "area_settings.get", NO_VALUES);
    if (!query_next(&row))
        return (AreaSettings){{""}, NAN, NAN, NAN};
    return (AreaSettings){small_printf("%s", query_text(&row, DETECTOR)),
                          query_real(&row, PX_PER_DEGREE), query_real(&row, SCREEN_MM),
                          query_real(&row, DISTANCE_MM)};
}

void stimulus_image_store(Workspace *workspace, const char *name, GBytes *bytes)
{
    query_run(workspace, "image.add", VALUES(value_text(name), value_bytes(bytes)));
}

GBytes *stimulus_image_load(Workspace *workspace, const char *name)
{
    g_auto(Query) row = query_start(workspace, "image.get", VALUES(value_text(name)));
    Value bytes = query_next(&row) ? query_value(&row, 0) : value_null();
    return bytes.type == VALUE_BLOB ? g_bytes_new(bytes.blob, bytes.size) : NULL;
}

bool visits_need_checking(Workspace *workspace)
{
    return query_number(workspace, "visits.unchecked", NO_VALUES);
}

void visits_set_checked(Workspace *workspace, int64_t revision)
{
    query_run(workspace, "visits.set_checked", VALUES(value_int(revision)));
}

bool session_visits_have_key(Workspace *workspace, int64_t session, uint64_t key)
{
    return !query_number(workspace, "visits.have_other_key",
                         VALUES(value_int(session), value_count_or_null(key)));
}

static bool has_same_visits(const Timeline *before, const Event *after, size_t count)
{
    bool same = before->count == count;
    for (size_t i = 0; same && i < count; i++)
        same = event_is_visit(&before->events[i]) == event_is_visit(&after[i]) &&
               g_strcmp0(before->events[i].label, after[i].label) == 0;
    return same;
}

void session_replace_visits(Workspace *workspace, int64_t session, const Timeline *before,
                            const GArray *after, uint64_t key)
{
    const Event *events = (const Event *)(void *)after->data;
    if (!has_same_visits(before, events, after->len)) {
        g_autofree char *identity = session_identity(workspace, session);
        summary_detach(workspace, session, identity, NO_FILE);
        invalidate_atoms_and_summary(workspace, session);
        session_replace_events(workspace, session, events, after->len);
        summary_attach(workspace, session, identity);
    }
    query_run(workspace, "visits.set_key", VALUES(value_int(session), value_count_or_null(key)));
}
