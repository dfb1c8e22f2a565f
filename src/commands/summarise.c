/* summarise: sessions in words. */
#include "commands/call.h"

#include "analysis/summaries.h"

static bool run_summarise(Call *call, GError **error)
{
    if (!summaries_ensure(&call->study, error))
        return false;
    const Selection *selection = call->study.selection;
    Table *table =
        result_add_table(call->result, "summaries",
                         COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA),
                                 COLUMN("summary", .prose = true),
                                 COLUMN("subgoals", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < MIN(selection->count, call_count(call, "top", SIZE_MAX)); i++) {
        const Session *session = &selection->sessions[i];
        g_autofree char *summary = summary_of(&call->study, session);
        g_autoptr(GString) subgoals = g_string_new(NULL);
        g_auto(Query) query =
            query_start(call->study.workspace, "subgoals.get", VALUES(value_int(session->id)));
        while (query_next(&query))
            text_append_item(subgoals, "\n", query_text(&query, 2));
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(summary), value_text(subgoals->str),
                                command_link(table, session->reference, "show"),
                                command_link(table, session->reference, "show --brief")));
    }
    if (table->row_count < selection->count)
        result_note(call->result, "listed %zu of %s", table->row_count,
                    text_quantity(selection->count, "session").text);
    return true;
}

const Command summarise_command = {
    .name = "summarise",
    .aliases = "summarize",
    .summary = "say what each session did, as sub-goals and one sentence",
    .details = "Summaries of UI actions keep the typed and chosen values. Those of raw key logs "
               "describe the typing and never quote it. A session's stated intention is not read.",
    .options = OPTIONS(OPTION("with", OPTION_CHOICE, "rules", "the summariser"), &top_option),
    .needs = NEEDS_SESSIONS,
    .run = run_summarise,
};
