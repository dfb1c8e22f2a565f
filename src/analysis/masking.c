#include "analysis/masking.h"

#include "store/labels.h"
#include "util/number_parser.h"

/* Earlier versions stored some secrets, which are found here as an import would find them now. */
static void add_stored_secret(Masker *masker, const char *stored, const char *filtered)
{
    if (stored && stored != filtered)
        typed_values_add_secret(masker->typed, stored, filtered);
}

static bool extends(const Event *longer, const Event *shorter)
{
    return longer && longer->value && g_str_has_prefix(longer->value, shorter->value);
}

/* Whether the action holds a field's text while that was still growing or shrinking, as from a
 * logger that reports the field after every key. The text at which someone turned round and
 * began to delete counts as a whole value. */
static bool is_partial_value(const Timeline *timeline, size_t index, const Event *previous)
{
    if (!action_is_partial_input(timeline->events, timeline->count, index))
        return false;
    const Event *event = &timeline->events[index];
    const Event *next = event + 1;
    while (next->kind != EVENT_ACTION)
        next++;
    return extends(next, event) || extends(previous, event);
}

static void add_actions(Masker *masker, const Session *session, const Timeline *timeline)
{
    const Event *previous = NULL;
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->kind != EVENT_ACTION && !event->label && !event->value)
            continue;
        Event filtered = *event;
        secret_filter_reset(masker->secret_filter);
        secret_filter_event(masker->secret_filter, &filtered);
        add_stored_secret(masker, event->name, filtered.name);
        add_stored_secret(masker, event->label, filtered.label);
        add_stored_secret(masker, event->value, filtered.value);
        if (masker->reveal)
            continue;
        bool is_key = event->name && key_is_printable(event->name);
        masker->has_keys |= is_key;
        if (is_key)
            string_table_add(masker->touch_keyboard_sessions, session->name);
        if (filtered.name && !is_key)
            typed_values_add_seen(masker->typed, filtered.name);
        if (filtered.label)
            typed_values_add_seen(masker->typed, filtered.label);
        if (filtered.value && is_partial_value(timeline, i, previous))
            typed_values_add_partial(masker->typed, filtered.value);
        else if (filtered.value)
            typed_values_add(masker->typed, filtered.value);
        previous = event;
    }
}

static void add_session(Masker *masker, const Study *study, const Session *session)
{
    typed_values_start_session(masker->typed, session->name, session->participant,
                               session->interface);
    string_table_add(masker->session_names, session->name);
    string_table_add(masker->label_names, session->name);
    string_table_add(masker->label_names, session->reference);
    string_table_add(masker->label_names, session->participant);
    const char *const labels[] = {session->task, session->interface, session->domain,
                                  session->subdomain};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (!labels[i])
            continue;
        string_table_add(masker->label_names, labels[i]);
        typed_values_add_name(masker->typed, labels[i]);
    }
    masker->has_keys |= session->counts[CHANNEL_KEYS] > 0;
    if (session->counts[CHANNEL_ACTIONS] == 0)
        return;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    add_actions(masker, session, timeline);
}

/* An attribute comes from a column that is constant in a session, which may hold typing, as a
 * study's answer does. `data` is the Masker. */
static void add_attribute(const char *key, const char *value, bool is_rare, void *data)
{
    Masker *masker = data;
    secret_filter_reset(masker->secret_filter);
    bool is_secret = !secret_filter_attribute(masker->secret_filter, key, value);
    bool is_rare_text = is_rare && !masker->reveal &&
                        !number_parse(value, '.', &(ParsedNumber){0}) && strlen(value) > 1 &&
                        !typed_values_was_seen(masker->typed, value);
    if (is_secret || is_rare_text)
        string_table_add(masker->private_attributes, value);
}

Masker *masker_load(const Study *study, bool reveal, GError **error)
{
    g_autoptr(Masker) masker = masker_new(reveal);
    if (!study->workspace)
        return g_steal_pointer(&masker);
    g_autoptr(Selection) all = selection_load(study->workspace, NULL, error);
    if (!all)
        return NULL;
    job_begin_stage(study->job, all->count, "finding what to mask");
    for (size_t i = 0; i < all->count && !job_cancelled(study->job); i++) {
        add_session(masker, study, &all->sessions[i]);
        job_advance(study->job, 1);
    }
    attributes_visit(study->workspace, MIN_PARTICIPANTS_TO_SHARE, add_attribute, masker);
    typed_values_finish(masker->typed);
    return job_check(study->job, error) && workspace_check(study->workspace, error)
               ? g_steal_pointer(&masker)
               : NULL;
}
