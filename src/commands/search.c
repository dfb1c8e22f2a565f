/* summarise and find: sessions in words. */
#include "commands/call.h"

#include "analysis/search.h"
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

static bool run_find(Call *call, GError **error)
{
    g_autofree char *text = call_prose(call);
    bool in_intentions = g_strcmp0(call_text(call, "in"), "intentions") == 0;
    size_t most = call_count(call, "top", 10);
    g_autoptr(GArray) hits = search_sessions(&call->study, text, in_intentions, most, error);
    if (!hits)
        return false;
    g_autofree char *title =
        g_strconcat(in_intentions ? "intentions like: " : "sessions like: ", text, NULL);
    Table *table = result_add_table(
        call->result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA),
                COLUMN("interface", .spare = true), COLUMN("score", FORMAT_RATE),
                COLUMN("matched", .use = USE_DATA), COLUMN("why", FORMAT_MARKED, .prose = true),
                COLUMN("summary", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        const char *reference = hit->session->reference;
        g_autofree char *summary = summary_of(&call->study, hit->session);
        Short at = hit->first_step ? text_short(" --at %" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT,
                                                hit->first_step, hit->last_step)
                                   : (Short){""};
        table_add(table,
                  VALUES(value_text(hit->session->name), value_text(hit->session->participant),
                         value_text(hit->session->interface), value_real(hit->score),
                         value_text(hit->matched), value_text(hit->why), value_text(summary),
                         command_link(table, reference, "show%s", at.text),
                         command_link(table, reference, "show --brief")));
    }
    if (hits->len == 0)
        result_note(call->result, "no %s has any of those words",
                    in_intentions ? "stated intention" : "session");
    result_offer(call->result, "in", "behaviour intentions",
                 in_intentions ? "intentions" : "behaviour");
    result_offer(call->result, "top", "10 50 500", text_short("%zu", most).text);
    return true;
}

const Command find_command = {
    .name = "find",
    .aliases = "search",
    .arguments = "TEXT",
    .least = 1,
    .most = ANY_NUMBER,
    .summary = "find the sessions in which someone did this",
    .details = "Ranks by BM25 over summaries, sub-goals, actions and the interface's name, and "
               "shows the passages that matched. Any word may match, in any of its English forms; "
               "nothing in TEXT is syntax.",
    .options =
        OPTIONS(OPTION("top", OPTION_COUNT, "N", "how many (default 10)", .least = 1, .most = 1e9),
                OPTION("by", OPTION_CHOICE, "words", "how to match"),
                OPTION("in", OPTION_CHOICE, "behaviour behavior intentions",
                       "search what was done (the default), or the stated intentions")),
    .needs = NEEDS_SESSIONS,
    .prose = true,
    .run = run_find,
};
