#include "commands/changes.h"

enum { SESSIONS_SHOWN = 10 };

const Option dry_run_option = {
    .name = "dry-run", OPTION_FLAG, NULL, "show what would change, and change nothing"};

bool changes_begin(Call *call, GError **error)
{
    return workspace_begin(call->study.workspace,
                           call_flag(call, "dry-run") ? WRITE_DRY_RUN : WRITE_SEEN_SESSIONS, error);
}

bool changes_commit(Call *call, GError **error)
{
    if (call_flag(call, "dry-run"))
        result_note(call->result, "this was a dry run: nothing was changed");
    return workspace_commit(call->study.workspace, error);
}

void changes_list(Call *call, const char *title, const GPtrArray *sessions)
{
    Table *table = result_add_table(
        call->result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("events", FORMAT_COUNT)));
    table->glimpse = call_flag(call, "dry-run") ? 0 : SESSIONS_SHOWN;
    for (size_t i = 0; i < sessions->len; i++) {
        const Session *session = sessions->pdata[i];
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_count(session->events)));
    }
}
