/* sessions: the list of sessions. */
#include "commands/handler.h"

static SmallString channels_of(const Session *session)
{
    static const char *const names[CHANNELS] = {"keys", "mouse", NULL, "actions", "gaze"};
    SmallString list = {"scrolls"};
    char *end = list.text;
    for (Channel channel = 0; channel < CHANNELS; channel++)
        if (session->counts[channel] > 0 && names[channel])
            end = g_stpcpy(g_stpcpy(end, end > list.text ? "+" : ""), names[channel]);
    return list;
}

static bool run_sessions(CommandContext *context, GError **error)
{
    const Selection *selection = context->study.selection;
    SmallString title = selection->is_first_page ? (SmallString){"the first sessions"}
                                                 : selection_totals(selection);
    Table *table = result_add_table(
        context->result, title.text,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("task"), COLUMN("interface"),
                COLUMN("holds", .heading = "channels", .dim = true, .optional = true),
                COLUMN("events", FORMAT_COUNT),
                COLUMN("duration_ms", FORMAT_DURATION, .heading = "duration"),
                COLUMN("domain", .use = USE_DATA), COLUMN("subdomain", .use = USE_DATA),
                COLUMN("start_us", FORMAT_DATE, .heading = "started (UTC)", .dim = true,
                       .optional = true),
                OPEN_COLUMN, PREVIEW_COLUMN));
    Job *job = context->study.job;
    job_begin_stage(job, selection->count, "listing sessions");
    for (size_t i = 0; i < selection->count && !job_cancelled(job); i++, job_advance(job, 1)) {
        const Session *session = &selection->sessions[i];
        SmallString channels = channels_of(session);
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->task), value_text(session->interface),
                                value_text(channels.text), value_count(session->events),
                                value_real(session->duration_ms), value_text(session->domain),
                                value_text(session->subdomain),
                                time_is_date(session->start_us) ? value_int(session->start_us)
                                                                : value_null(),
                                command_link(table, session->reference, "show"),
                                command_link(table, session->reference, "show --brief")));
    }
    return job_check(job, error);
}

const Command sessions_command = {
    .name = "sessions",
    .group = GROUP_DATA,
    .summary = "list the sessions",
    .example = "sessions --where \"task = 'write'\"",
    .compare = "sessions gives a row for each session; `show` opens one session, and `find` "
               "searches for sessions by what was done in them.",
    .needs = NEEDS_SELECTION,
    .shows_first_page = true,
    .run = run_sessions,
};
