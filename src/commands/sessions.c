/* sessions, label and drop: the list of sessions, and changes to it. */
#include "commands/values.h"

static Short channels_of(const Session *session)
{
    static const char *const names[CHANNELS] = {"keys", "mouse", NULL, "actions", "gaze"};
    g_autoptr(GString) list = g_string_new(NULL);
    for (Channel channel = 0; channel < CHANNELS; channel++)
        if (session->counts[channel] > 0 && names[channel])
            text_append_item(list, "+", names[channel]);
    return text_short("%s", list->len ? list->str : "scrolls");
}

static bool run_sessions(Call *call, GError **error G_GNUC_UNUSED)
{
    const Selection *selection = call->study.selection;
    Short title = selection_totals(selection);
    Table *table = result_add_table(
        call->result, title.text,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("task"), COLUMN("interface"),
                COLUMN("holds", .quiet = true, .spare = true), COLUMN("events", FORMAT_COUNT),
                COLUMN("duration_ms", FORMAT_DURATION, .heading = "duration"),
                COLUMN("domain", .use = USE_DATA), COLUMN("subdomain", .use = USE_DATA),
                OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        Short channels = channels_of(session);
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->task), value_text(session->interface),
                                value_text(channels.text), value_count(session->events),
                                value_real(session->duration_ms), value_text(session->domain),
                                value_text(session->subdomain),
                                command_link(table, session->reference, "show"),
                                command_link(table, session->reference, "show --brief")));
    }
    return true;
}

const Command sessions_command = {
    .name = "sessions",
    .summary = "list the sessions",
    .needs = NEEDS_SELECTION,
    .run = run_sessions,
};

/* A task that differs from one of other sessions only in letter case is that task. */
static void respell_task(const Call *call, const Session *labelled)
{
    Workspace *workspace = call->study.workspace;
    g_autofree char *known =
        query_string(workspace, "session.task_namesake", VALUES(value_int(labelled->id)));
    if (!known)
        return;
    query_run(workspace, "sessions.respell_task", VALUES(value_text(known)));
    result_note(call->result, "the task is spelt \"%s\", as in other sessions", known);
}

typedef bool Change(Call *call, const Session *session, GError **error);

/* Changes all the chosen sessions or none, and lists them. */
static bool change_sessions(Call *call, Change *change, const char *done, GError **error)
{
    Workspace *workspace = call->study.workspace;
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
    g_autoptr(GPtrArray) chosen = chosen_sessions(call, owners, error);
    if (!chosen || !workspace_begin(workspace, WRITE_SEEN_SESSIONS, error))
        return false;
    job_stage(call->study.job, chosen->len, "%s", call->invocation->command->name);
    Table *table = result_add_table(
        call->result, done,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("events", FORMAT_COUNT)));
    table->glimpse = 10;
    for (size_t i = 0; i < chosen->len; i++) {
        const Session *session = chosen->pdata[i];
        if (!job_check(call->study.job, error) || !change(call, session, error))
            return false;
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_count(session->events)));
        job_advance(call->study.job, 1);
    }
    if (call->invocation->command == &drop_command)
        query_run(workspace, "sessions.purge_index", NO_VALUES);
    else
        respell_task(call, chosen->pdata[0]);
    result_note(call->result, "%s %s", done, text_quantity(chosen->len, "session").text);
    return workspace_commit(workspace, error);
}

static bool set_screen(Workspace *workspace, const Session *session, const char *size,
                       GError **error)
{
    double width = NAN;
    double height = NAN;
    if (size && !screen_size_parse(size, &width, &height, error))
        return false;
    query_run(workspace, "session.set_screen",
              VALUES(value_int(session->id), value_real(width), value_real(height)));
    return true;
}

static bool alters_prompts(const Session *session, const char *field, const char *value)
{
    return (g_str_equal(field, "interface") && g_strcmp0(value, session->interface) != 0) ||
           (g_str_equal(field, "domain") && g_strcmp0(value, session->domain) != 0) ||
           (g_str_equal(field, "subdomain") && g_strcmp0(value, session->subdomain) != 0);
}

/* `value` is NULL to take the label away. */
static bool set_label(Workspace *workspace, const Session *session, const char *key,
                      const char *value, GError **error)
{
    g_autofree char *field = g_ascii_strdown(key, -1);
    Value id = value_int(session->id);
    if (!g_utf8_validate(key, -1, NULL) || (value && !g_utf8_validate(value, -1, NULL)))
        return fail_as(error, ERROR_USAGE, "a label must be UTF-8 text");
    if (!session_field_exists(field) && !g_str_equal(field, "screen")) {
        query_run(workspace, "session.set_attribute",
                  VALUES(id, value_text(key), value_text(value)));
        return true;
    }
    if (!text_among(field, "screen session participant task interface domain subdomain intention"))
        return fail_as(error, ERROR_USAGE, "\"%s\" cannot be set%s", key,
                       g_str_has_prefix(field, "screen") ? "; write screen=WxH" : "");
    if (text_among(field, "session participant") && !value)
        return fail_as(error, ERROR_USAGE, "a session cannot be without a %s name", field);
    Values change = VALUES(id, value_text(field), value_text(value));
    g_autofree char *taken = query_string(workspace, "session.name_taken", change);
    if (taken)
        return fail(error, "there is a session %s already, so nothing was labelled", taken);
    if (!g_str_equal(field, "task"))
        session_forget(workspace, session, alters_prompts(session, field, value));
    if (g_str_equal(field, "participant"))
        query_run(workspace, "participant.forget_mouse", VALUES(value_text(value)));
    if (g_str_equal(field, "screen"))
        return set_screen(workspace, session, value, error);
    query_run(workspace, "session.set_field", change);
    if (g_str_equal(field, "participant")) {
        query_run(workspace, "participant.pass_on",
                  VALUES(value_text(session->participant), value_text(value)));
        query_run(workspace, "participant.drop_if_gone", VALUES(value_text(session->participant)));
    }
    return true;
}

static bool label_session(Call *call, const Session *session, GError **error)
{
    Workspace *workspace = call->study.workspace;
    const char *task = call_text(call, "task");
    if (task && !set_label(workspace, session, "task", *task ? task : NULL, error))
        return false;
    g_autoptr(GPtrArray) pairs = call_list(call, "set");
    for (size_t i = 0; i < pairs->len; i++) {
        g_auto(GStrv) pair = g_strsplit(pairs->pdata[i], "=", 2);
        if (g_strv_length(pair) < 2 || !*g_strstrip(pair[0]))
            return fail_as(error, ERROR_USAGE, "--set takes KEY=VALUE, not \"%s\"",
                           (const char *)pairs->pdata[i]);
        if (!set_label(workspace, session, pair[0], *g_strstrip(pair[1]) ? pair[1] : NULL, error))
            return false;
    }
    return true;
}

static bool run_label(Call *call, GError **error)
{
    if (!call_flag(call, "task") && !call_flag(call, "set"))
        return fail_as(error, ERROR_USAGE,
                       "say what to change: label SESSION --task NAME, or --set KEY=VALUE");
    return change_sessions(call, label_session, "labelled", error);
}

const Command label_command = {
    .name = "label",
    .arguments = "[SESSION...]",
    .most = ANY_NUMBER,
    .completion = COMPLETE_SESSION,
    .summary = "change the task, other labels or attributes of sessions",
    .details = "Name the sessions, or choose them with --where. A KEY of session, participant, "
               "task, interface, domain, subdomain, intention or screen sets that field; any other "
               "is an attribute. An empty value takes the label away.",
    .options =
        OPTIONS(OPTION("task", OPTION_TEXT, "NAME", "their task", .completion = COMPLETE_TASK),
                OPTION("set", OPTION_LIST, "KEY=VALUE", "a field or attribute; may be repeated")),
    .needs = NEEDS_SELECTION,
    .acts = true,
    .run = run_label,
};

static bool drop_session(Call *call, const Session *session, GError **error G_GNUC_UNUSED)
{
    session_forget(call->study.workspace, session, true);
    query_run(call->study.workspace, "session.drop", VALUES(value_int(session->id)));
    query_run(call->study.workspace, "participant.drop_if_gone",
              VALUES(value_text(session->participant)));
    return true;
}

static bool run_drop(Call *call, GError **error)
{
    if (!change_sessions(call, drop_session, "dropped", error))
        return false;
    g_autoptr(GPtrArray) models =
        query_strings(call->study.workspace, "models.names", VALUES(value_text("")));
    g_autofree char *list = text_list(models, " and ");
    if (models->len > 0)
        result_note(call->result,
                    "saved models keep what they learnt: %s (--forget NAME, of `recognise` or "
                    "`predict`, removes one)",
                    list);
    return true;
}

const Command drop_command = {
    .name = "drop",
    .arguments = "[SESSION...]",
    .most = ANY_NUMBER,
    .completion = COMPLETE_SESSION,
    .summary = "remove sessions from the workspace",
    .details = "Name the sessions, or choose them with --where. Their events and all that was "
               "derived from them are overwritten. The logs that they came from are not touched.",
    .needs = NEEDS_SELECTION,
    .acts = true,
    .run = run_drop,
};
