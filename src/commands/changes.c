#include "commands/changes.h"

enum { SESSIONS_SHOWN = 10 };

const Option dry_run_option = {.name = "dry-run",
                               OPTION_FLAG,
                               NULL,
                               "show what would change, and change nothing",
                               .dry_run = true};

bool changes_begin(CommandContext *context, GError **error)
{
    return workspace_begin(context->study.workspace,
                           option_given(context, "dry-run") ? WRITE_DRY_RUN : WRITE_SEEN_SESSIONS,
                           error);
}

bool changes_commit(CommandContext *context, GError **error)
{
    if (option_given(context, "dry-run"))
        result_note(context->result, "this was a dry run: nothing was changed");
    return workspace_commit(context->study.workspace, error);
}

void changes_list(CommandContext *context, const char *title, const GPtrArray *sessions)
{
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("events", FORMAT_COUNT)));
    table->row_limit = option_given(context, "dry-run") ? 0 : SESSIONS_SHOWN;
    for (size_t i = 0; i < sessions->len; i++) {
        const Session *session = sessions->pdata[i];
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_count(session->events)));
    }
}
