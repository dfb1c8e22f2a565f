#include "analysis/masking.h"

#include "analysis/journeys/session_marks.h"
#include "data/properties.h"
#include "store/events.h"
#include "store/labels.h"
#include "text/words.h"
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

/* Whether the action picks a suggestion for what the one before it typed: its label completes a
 * typed word, or it is an option that has one. The label then gives away what was meant. */
static bool picks_suggestion(const Event *action, const Event *previous)
{
    if (!action->label || action->value || !previous || !previous->value ||
        g_strcmp0(previous->name, "type") != 0)
        return false;
    g_autoptr(GPtrArray) typed = words_split(previous->value);
    g_autoptr(GPtrArray) shown = words_split(action->label);
    bool is_option = g_strcmp0(action->role, "option") == 0;
    const char *last = typed->len > 0 ? typed->pdata[typed->len - 1] : "";
    for (size_t i = 0; strlen(last) > 1 && i < shown->len; i++)
        if (g_str_has_prefix(shown->pdata[i], last) &&
            (is_option || !g_str_equal(shown->pdata[i], last)))
            return true;
    return false;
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
        if (picks_suggestion(&filtered, previous))
            typed_values_add(masker->typed, filtered.label);
        else if (filtered.label)
            typed_values_add_seen(masker->typed, filtered.label);
        if (filtered.value && is_partial_value(timeline, i, previous))
            typed_values_add_partial(masker->typed, filtered.value);
        else if (filtered.value)
            typed_values_add(masker->typed, filtered.value);
        previous = event;
    }
}

/* The participants who have a value of a property, as far as they need counting. */
typedef struct {
    const char *names[MIN_PARTICIPANTS_TO_SHARE];
    size_t count;
} Holders;

/* A property may hold typing, as a search term does, so it is shared only if enough participants
 * have it. `holders` maps each value to its Holders. Those of raw input are never shared: a key's
 * code is common, and its place in the order is not. */
static void add_properties(Masker *masker, GHashTable *holders, const Session *session,
                           const Event *event)
{
    if (event->kind != EVENT_ACTION || key_is_printable(event->name) ||
        (event->value && key_is_printable(event->value)))
        return;
    g_autoptr(GPtrArray) values = properties_split(event->properties);
    for (size_t i = 0; i < values->len; i++) {
        Holders *known = g_hash_table_lookup(holders, values->pdata[i]);
        if (!known)
            g_hash_table_insert(holders, g_strdup(values->pdata[i]), known = g_new0(Holders, 1));
        size_t at = 0;
        while (at < known->count && !g_str_equal(known->names[at], session->participant))
            at++;
        if (at < known->count || at == MIN_PARTICIPANTS_TO_SHARE)
            continue;
        known->names[known->count++] = session->participant;
        if (known->count == MIN_PARTICIPANTS_TO_SHARE)
            string_table_add(masker->common_properties, values->pdata[i]);
    }
}

/* SQL gives a property that is a telephone number as a number, in which no pattern is sought. */
static void add_if_rare_number(void *value, void *holders, void *data)
{
    Masker *masker = data;
    if (((const Holders *)holders)->count < MIN_PARTICIPANTS_TO_SHARE &&
        g_ascii_isdigit(*(char *)value) && pattern_matches(masker->contact_pattern, value))
        string_table_add(masker->private_attributes, value);
}

static void add_session(Masker *masker, const Study *study, const Session *session,
                        GHashTable *holders)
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
    timeline_name_pages(study->workspace, timeline); /* as summaries quote them */
    add_actions(masker, session, timeline);
    for (size_t i = 0; i < timeline->count && !masker->reveal; i++)
        if (timeline->events[i].properties)
            add_properties(masker, holders, session, &timeline->events[i]);
}

/* An attribute comes from a log or a sheet of participants, and may hold typing, as an
 * answer to a questionnaire does. `data` is the Masker. */
static void add_attribute(const char *key, const char *value, bool is_rare, void *data)
{
    Masker *masker = data;
    secret_filter_reset(masker->secret_filter);
    bool is_secret = !secret_filter_attribute(masker->secret_filter, key, value);
    bool is_rare_text = is_rare && !masker->reveal &&
                        !number_parse(value, '.', &(ParsedNumber){0}) &&
                        !number_parse(value, ',', &(ParsedNumber){0}) && strlen(value) > 1 &&
                        !typed_values_was_seen(masker->typed, value);
    if (is_secret || is_rare_text)
        masker_add_attribute(masker, value);
}

Masker *masker_load(const Study *study, bool reveal, GError **error)
{
    g_autoptr(Masker) masker = masker_new(reveal);
    if (!study->workspace)
        return g_steal_pointer(&masker);
    g_autoptr(Selection) all = selection_load_all(study->workspace, error);
    if (!all)
        return NULL;
    g_autoptr(GPtrArray) keys = events_property_keys(study->workspace, 0);
    for (size_t i = 0; i < keys->len; i++)
        string_table_add(masker->common_properties, keys->pdata[i]);
    g_autoptr(GHashTable) holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    job_begin_stage(study->job, all->count, "finding what to mask");
    for (size_t i = 0; i < all->count && !job_cancelled(study->job); i++) {
        add_session(masker, study, &all->sessions[i], holders);
        job_advance(study->job, 1);
    }
    g_hash_table_foreach(holders, add_if_rare_number, masker);
    attributes_visit(study->workspace, MIN_PARTICIPANTS_TO_SHARE, add_attribute, masker);
    typed_values_finish(masker->typed);
    return job_check(study->job, error) && workspace_check(study->workspace, error)
               ? g_steal_pointer(&masker)
               : NULL;
}
