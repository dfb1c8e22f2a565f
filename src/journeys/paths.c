#include "journeys/paths.h"

#include "data/value.h"
#include "journeys/durations.h"
#include "util/intern_table.h"

/* The positions of the variant's route; both 0 if it has none. `spans` is scratch space. */
static StepSpan route_of(const ActionLog *log, const Variant *variant, const BoundTerm *from,
                         const BoundTerm *to, GArray *spans)
{
    StepSpan route = {1, variant->length};
    uint32_t passed = 0;
    if (from) {
        term_find(from, log, variant, spans);
        if (spans->len == 0)
            return (StepSpan){0};
        route.first = g_array_index(spans, StepSpan, 0).first;
        passed = g_array_index(spans, StepSpan, 0).last;
    }
    if (!to)
        return route;
    term_find(to, log, variant, spans);
    for (size_t i = 0; i < spans->len; i++)
        if (g_array_index(spans, StepSpan, i).first > passed)
            return (StepSpan){route.first, g_array_index(spans, StepSpan, i).last};
    return (StepSpan){0};
}

static int compare_paths(const void *a, const void *b, void *actions)
{
    const Path *one = a;
    const Path *other = b;
    if (one->sessions != other->sessions)
        return ORDER(other->sessions, one->sessions);
    return ORDER(sequence_length(actions, one->number), sequence_length(actions, other->number));
}

Paths paths_count(const Segment *segment, const BoundTerm *from, const BoundTerm *to, Job *job)
{
    Paths result = {g_array_new(false, false, sizeof(Path)), sequences_new(0), 0};
    g_autoptr(InternTable) routes = intern_table_new();
    g_autoptr(Durations) durations = durations_new();
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(StepSpan));
    g_autoptr(GArray) actions = g_array_new(false, false, sizeof(Symbol));
    for (size_t i = 0; i < segment->variant_count && !job_cancelled(job); i++) {
        VariantSessions sessions = segment->variants[i];
        StepSpan route = route_of(segment->log, sessions.variant, from, to, spans);
        g_array_set_size(actions, 0);
        for (uint32_t position = route.first; position > 0 && position <= route.last; position++) {
            uint32_t action = variant_step(segment->log, sessions.variant, position)->action;
            if (action != NO_ACTION)
                g_array_append_val(actions, action);
        }
        if (actions->len == 0)
            continue;
        uint32_t number = intern_table_add(routes, actions->data, actions->len * sizeof(Symbol));
        if (number == result.paths->len) {
            g_array_append_vals(result.paths, &(Path){.number = number}, 1);
            sequences_append(result.actions, (const Symbol *)(void *)actions->data, actions->len);
        }
        g_array_index(result.paths, Path, number).sessions += sessions.count;
        result.sessions += sessions.count;
        durations_add(durations, number, sessions, route.first, route.last);
    }
    g_autofree double *medians = durations_medians(durations, result.paths->len, job);
    for (size_t i = 0; i < result.paths->len; i++)
        g_array_index(result.paths, Path, i).median_ms = medians[i];
    g_array_sort_with_data(result.paths, compare_paths, result.actions);
    return result;
}

void paths_clear(Paths *paths)
{
    g_array_unref(paths->paths);
    sequences_free(paths->actions);
}
