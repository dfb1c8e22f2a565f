#include "import/session_labels.h"

#include "store/event_properties.h"
#include "store/labels.h"
#include "store/sessions.h"
#include "util/json_scalars.h"
#include "util/text.h"

typedef struct {
    char *key;
    const char *value;
} Attribute;

static void attribute_clear(void *attribute)
{
    g_free(((Attribute *)attribute)->key);
}

static int compare_keys(const void *a, const void *b)
{
    return g_ascii_strcasecmp(((const Attribute *)a)->key, ((const Attribute *)b)->key);
}

/* The session's attributes (Attribute), sorted by key. Of keys that differ only in letter case, the
 * file's first stays. An attribute cannot have the name of a session's field, so such a heading
 * gets a prefix. The caller frees the array. */
static GArray *list_attributes(const PendingSession *pending)
{
    GArray *attributes = g_array_new(false, false, sizeof(Attribute));
    g_array_set_clear_func(attributes, attribute_clear);
    AttributeList trial = {"trial", pending->labels[FIELD_TRIAL], pending->attributes, 0};
    for (const AttributeList *item = trial.value ? &trial : trial.earlier; item;
         item = item->earlier) {
        bool reserved = session_field_exists(item->key) || g_str_equal(item->key, "screen");
        Attribute attribute = {g_strconcat(reserved ? "file_" : "", item->key, NULL), item->value};
        g_array_append_val(attributes, attribute);
    }
    g_array_sort(attributes, compare_keys);
    for (unsigned i = attributes->len; i-- > 1;)
        if (compare_keys(&g_array_index(attributes, Attribute, i),
                         &g_array_index(attributes, Attribute, i - 1)) == 0)
            g_array_remove_index(attributes, i - 1);
    return attributes;
}

static int64_t store_attributes(Workspace *workspace, PendingSession *pending)
{
    AttributeList *shared = pending->labels[FIELD_TRIAL] ? NULL : pending->attributes;
    if (!pending->attributes && !pending->labels[FIELD_TRIAL])
        return 0;
    if (shared && shared->stored_set)
        return shared->stored_set;
    g_autoptr(GArray) attributes = list_attributes(pending);
    g_autoptr(GString) object = g_string_new(NULL);
    for (size_t i = 0; i < attributes->len; i++) {
        const Attribute *attribute = &g_array_index(attributes, Attribute, i);
        json_append_text(g_string_append_c(object, i ? ',' : '{'), attribute->key);
        json_append_text(g_string_append_c(object, ':'), attribute->value);
    }
    g_string_append_c(object, '}');
    int64_t set = attribute_set_add(workspace, object->str);
    if (shared)
        shared->stored_set = set;
    return set;
}

static void add_participant_attributes(FileLoad *load, const PendingSession *pending)
{
    const GPtrArray *pairs = pending->extras ? pending->extras->participant_attributes : NULL;
    for (size_t i = 0; pairs && i < pairs->len; i += 2)
        participant_add_attribute(load->workspace, pending->labels[FIELD_PARTICIPANT],
                                  pairs->pdata[i], pairs->pdata[i + 1],
                                  load->sink->options->replace);
}

SessionFields labels_of_new_session(FileLoad *load, PendingSession *pending)
{
    add_participant_attributes(load, pending);
    return (SessionFields){.name = pending->labels[FIELD_SESSION],
                           .participant = pending->labels[FIELD_PARTICIPANT],
                           .task = pending->labels[FIELD_TASK],
                           .interface = pending->labels[FIELD_INTERFACE],
                           .domain = pending->labels[FIELD_DOMAIN],
                           .subdomain = pending->labels[FIELD_SUBDOMAIN],
                           .intention = pending->labels[FIELD_INTENTION],
                           .screen_width = pending->screen_width,
                           .screen_height = pending->screen_height,
                           .attribute_set = store_attributes(load->workspace, pending)};
}

static void relabel(FileLoad *load, int64_t session, const char *key, const char *value,
                    bool overwrite)
{
    if (!value || label_is_manual(load->workspace, session, key))
        return;
    g_autofree char *old = session_label(load->workspace, session, key);
    if (old && (!overwrite || g_str_equal(old, value)))
        return;
    session_set_label(load->workspace, session, key, value, NULL);
    load->changed = true;
}

/* Makes the session's attribute a property of the events that earlier files gave. */
static void make_attribute_a_property(FileLoad *load, int64_t session, const char *key)
{
    g_autofree char *stored = session_label(load->workspace, session, key);
    if (!stored || session_field_exists(key) || label_is_manual(load->workspace, session, key))
        return;
    events_add_property(load->workspace, (EventChoice){session, load->file.id, false}, key, stored);
    session_set_label(load->workspace, session, key, NULL, NULL);
}

/* Whether an attribute that this file gives has other values in the session's earlier files. */
static bool varies_between_files(FileLoad *load, int64_t session, const Attribute *attribute)
{
    g_autofree char *stored = session_label(load->workspace, session, attribute->key);
    if (!stored)
        return session_has_earlier_property(load->workspace, session, load->file.id,
                                            attribute->key);
    return !load->sink->options->replace && !g_str_equal(stored, attribute->value) &&
           !label_is_manual(load->workspace, session, attribute->key);
}

/* A column that is constant in each of a session's files may still change from one to the next. It
 * then becomes a property, as it would in one file, and leaves `attributes`. */
static void keep_changing_columns(FileLoad *load, const PendingSession *pending, GArray *attributes)
{
    int64_t session = pending->stream.session;
    for (size_t i = 0; i < load->sink->property_keys->len; i++)
        if (!word_in_list(load->sink->property_keys->pdata[i], LABEL_FIELD_NAMES))
            make_attribute_a_property(load, session, load->sink->property_keys->pdata[i]);
    for (unsigned i = attributes->len; i-- > 0;) {
        const Attribute *attribute = &g_array_index(attributes, Attribute, i);
        if (!varies_between_files(load, session, attribute))
            continue;
        make_attribute_a_property(load, session, attribute->key);
        events_add_property(load->workspace, (EventChoice){session, load->file.id, true},
                            attribute->key, attribute->value);
        event_sink_note(load->sink,
                        "%s changes between a session's files, so is a property of its events",
                        attribute->key);
        g_array_remove_index(attributes, i);
    }
}

void labels_update_session(FileLoad *load, const PendingSession *pending, int64_t session)
{
    bool replace = load->sink->options->replace;
    if (!isnan(pending->screen_width))
        relabel(load, session, "screen",
                small_printf("%.15gx%.15g", pending->screen_width, pending->screen_height).text,
                replace);
    /* Workspaces before format 4 did not mark their manual labels, so an unchanged file must not
     * put its own labels back. */
    bool keeps_labels = load->same_file && !load->new_details;
    if (keeps_labels && pending->outcome == MERGE_UNCHANGED)
        return;
    static const LogField fields[] = {FIELD_TASK, FIELD_INTERFACE, FIELD_DOMAIN, FIELD_SUBDOMAIN,
                                      FIELD_INTENTION};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        relabel(load, session, field_name(fields[i]), pending->labels[fields[i]],
                replace && !keeps_labels);
    g_autoptr(GArray) attributes = list_attributes(pending);
    if (pending->before && pending->outcome != MERGE_UNCHANGED &&
        pending->totals.counts[CHANNEL_ACTIONS] > 0 &&
        session_has_several_files(load->workspace, session))
        keep_changing_columns(load, pending, attributes);
    for (size_t i = 0; i < attributes->len; i++) {
        const Attribute *attribute = &g_array_index(attributes, Attribute, i);
        relabel(load, session, attribute->key, attribute->value, replace && !keeps_labels);
    }
    add_participant_attributes(load, pending);
}

void labels_add_pages(FileLoad *load, const PendingSession *pending)
{
    const GArray *pages = pending->extras ? pending->extras->pages : NULL;
    for (size_t i = 0; pages && i < pages->len; i++) {
        const CandidatePage *page = &g_array_index(pages, CandidatePage, i);
        session_add_page(load->workspace, pending->stream.session, load->file.id, page->action,
                         page->elements, page->chosen);
    }
}
