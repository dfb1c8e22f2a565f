#include "import/stored_session.h"

#include "store/labels.h"
#include "store/logins.h"

enum { MIN_UNIQUE_ID_BYTES = 16 }; /* a shorter id may mean another session in another file */

/* The times that a stored session must touch to be within `idle_us` of this one. */
static TimeSpan neighbourhood(const PendingSession *pending, int64_t first_us, int64_t idle_us)
{
    int64_t last_us = time_is_date(pending->last_us) ? pending->last_us : first_us;
    return (TimeSpan){MIN(first_us, last_us) - idle_us, MAX(first_us, last_us) + idle_us};
}

static bool has_device(const PendingSession *pending)
{
    return pending->anonymous_id && !g_str_equal(pending->anonymous_id, UNKNOWN_PARTICIPANT);
}

/* The anonymous id of a user, or the user of an anonymous id; or NULL. The caller frees it. */
static char *other_name(const FileLoad *load, const PendingSession *pending)
{
    if (!has_device(pending))
        return NULL;
    return pending_is_anonymous(pending) ? login_user(load->workspace, pending->anonymous_id)
                                         : g_strdup(pending->anonymous_id);
}

static StoredSession find_cut(const FileLoad *load, const PendingSession *pending, int64_t first_us)
{
    TimeSpan span = neighbourhood(pending, first_us, load->sink->idle_us);
    const char *participant = pending->labels[FIELD_PARTICIPANT];
    if (!g_str_has_prefix(pending->labels[FIELD_SESSION], participant))
        return (StoredSession){0};
    const char *stamp = pending->labels[FIELD_SESSION] + strlen(participant);
    StoredSession stored = session_find_neighbour(load->workspace, participant, stamp, span);
    g_autofree char *other = stored.id ? NULL : other_name(load, pending);
    return other ? session_find_neighbour(load->workspace, other, stamp, span) : stored;
}

static StoredSession find_across_login(const FileLoad *load, const PendingSession *pending,
                                       int64_t first_us)
{
    const char *name = pending->labels[FIELD_SESSION];
    if (has_device(pending)) {
        g_autofree char *other = other_name(load, pending);
        return other ? session_find(load->workspace, other, name) : (StoredSession){0};
    }
    const char *participant = pending_is_anonymous(pending) ? NULL : UNKNOWN_PARTICIPANT;
    if (strlen(name) >= MIN_UNIQUE_ID_BYTES)
        return session_find(load->workspace, participant, name);
    if (!time_is_date(first_us))
        return (StoredSession){0};
    return session_find_only(load->workspace, participant, name,
                             neighbourhood(pending, first_us, ANALYTICS_IDLE_US));
}

StoredSession stored_session_find(const FileLoad *load, const PendingSession *pending,
                                  int64_t first_us)
{
    const char *name = pending->labels[FIELD_SESSION];
    StoredSession stored = session_find(load->workspace, pending->labels[FIELD_PARTICIPANT], name);
    if (stored.id)
        return stored;
    if (pending->cut_at_idle)
        return time_is_date(first_us) ? find_cut(load, pending, first_us) : stored;
    if (load->sink->unique_session_ids && strlen(name) >= MIN_UNIQUE_ID_BYTES)
        return session_find(load->workspace, NULL, name);
    return pending->anonymous_id ? find_across_login(load, pending, first_us) : stored;
}

/* A session that was cut at idle times starts with its participant's name, which changes too. */
static void give_to_user(Workspace *workspace, int64_t session, const char *anonymous_id,
                         const char *user)
{
    if (label_is_manual(workspace, session, "participant") ||
        !session_set_label(workspace, session, "participant", user, NULL))
        return;
    g_autofree char *name = session_label(workspace, session, "session");
    if (!g_str_has_prefix(name, anonymous_id) || label_is_manual(workspace, session, "session") ||
        !g_pattern_match_simple("-????????"
                                "-??????",
                                name + strlen(anonymous_id)))
        return;
    g_autofree char *renamed = g_strconcat(user, name + strlen(anonymous_id), NULL);
    session_set_label(workspace, session, "session", renamed, NULL);
}

void stored_session_identify(FileLoad *load, const PendingSession *pending)
{
    load->has_devices |= has_device(pending);
    if (!pending->anonymous_id || pending_is_anonymous(pending))
        return;
    int64_t session = pending->stream.session;
    if (has_device(pending))
        login_add(load->workspace, session, pending->anonymous_id);
    g_autofree char *stored =
        pending->before ? session_label(load->workspace, session, "participant") : NULL;
    if (stored && g_str_equal(stored, pending->anonymous_id))
        give_to_user(load->workspace, session, stored, pending->labels[FIELD_PARTICIPANT]);
}

void stored_sessions_identify_devices(Workspace *workspace)
{
    g_autoptr(GArray) sessions = logins_anonymous_sessions(workspace);
    for (size_t i = 0; i < sessions->len; i++) {
        int64_t session = g_array_index(sessions, int64_t, i);
        g_autofree char *device = session_label(workspace, session, "participant");
        g_autofree char *user = login_user(workspace, device);
        if (user)
            give_to_user(workspace, session, device, user);
    }
}
