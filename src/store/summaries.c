#include "store/summaries.h"

#include "store/query.h"

void provenance_clear(SummaryProvenance *provenance)
{
    g_free(provenance->sentence);
    g_free(provenance->subgoals);
}

void summary_save(Workspace *workspace, int64_t session, const StoredSummary *summary)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < summary->subgoal_count; i++)
        text_append_item(lines, "\n", summary->subgoals[i].text);
    query_run(workspace, "summary.add",
              VALUES(value_int(session), value_text(summary->provenance.sentence),
                     value_text(summary->sentence), value_text(lines->str),
                     value_text(summary->actions), value_text(summary->site),
                     value_text(summary->provenance.subgoals)));
    for (size_t i = 0; i < summary->subgoal_count; i++) {
        const StoredSubgoal *subgoal = &summary->subgoals[i];
        query_run(workspace, "subgoal.add",
                  VALUES(value_int(session), value_int(subgoal->first_step),
                         value_int(subgoal->last_step), value_text(subgoal->text),
                         value_int(subgoal->steps)));
    }
}

void summary_depends_on_workspace(Workspace *workspace, int64_t session)
{
    query_run(workspace, "summary.mark_abridged", VALUES(value_int(session)));
}

char *summary_load_sentence(Workspace *workspace, int64_t session)
{
    return query_string(workspace, "summary.get", VALUES(value_int(session)));
}

SummaryProvenance summary_load_provenance(Workspace *workspace, int64_t session)
{
    g_auto(Query) row = query_start(workspace, "summary.provenance", VALUES(value_int(session)));
    if (!query_next(&row))
        return (SummaryProvenance){0};
    return (SummaryProvenance){g_strdup(query_text(&row, 0)), g_strdup(query_text(&row, 1))};
}

static void stored_subgoal_clear(void *subgoal)
{
    g_free(((StoredSubgoal *)subgoal)->text);
}

GArray *subgoals_load(Workspace *workspace, int64_t session)
{
    GArray *subgoals = g_array_new(false, false, sizeof(StoredSubgoal));
    g_array_set_clear_func(subgoals, stored_subgoal_clear);
    g_auto(Query) row = query_start(workspace, "subgoals.get", VALUES(value_int(session)));
    while (query_next(&row)) {
        StoredSubgoal subgoal = {(uint32_t)query_int(&row, 0), (uint32_t)query_int(&row, 1),
                                 (uint32_t)query_int(&row, 2), g_strdup(query_text(&row, 3))};
        g_array_append_val(subgoals, subgoal);
    }
    return subgoals;
}

char *subgoal_load_text(Workspace *workspace, int64_t session, uint32_t first_step)
{
    return query_string(workspace, "subgoal.get",
                        VALUES(value_int(session), value_int(first_step)));
}

GPtrArray *sessions_without_summary(Workspace *workspace, const Selection *selection)
{
    GPtrArray *missing = g_ptr_array_new();
    if (selection->count == 0)
        return missing;
    g_auto(Query) row =
        query_start(workspace, "summaries.missing",
                    VALUES(value_int(selection->sessions[0].id),
                           value_int(selection->sessions[selection->count - 1].id)));
    while (query_next(&row)) {
        const Session *session = selection_find(selection, query_int(&row, 0));
        if (session)
            g_ptr_array_add(missing, (void *)session);
    }
    return missing;
}
