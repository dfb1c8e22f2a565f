#include "import/file_load.h"

#include "store/labels.h"
#include "store/session_writer.h"
#include "store/sessions.h"
#include "util/text.h"

enum { MAX_NAMES_IN_A_NOTE = 50 };

bool load_includes_file(const FileLoad *load, const char *path)
{
    const ImportOptions *options = load->sink->options;
    if (g_hash_table_contains(options->loaded, path))
        return true;
    for (size_t i = 0; i < options->roots->len; i++) {
        const char *root = options->roots->pdata[i];
        if (g_str_has_prefix(path, root) && strchr("/", path[strlen(root)]))
            return g_file_test(path, G_FILE_TEST_IS_REGULAR);
    }
    return false;
}

void load_note_names(FileLoad *load, const char *opening, const StringTable *names,
                     const char *closing)
{
    if (names->count == 0)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(names->count, MAX_NAMES_IN_A_NOTE); i++)
        text_append_item(list, ", ", names->items[i]);
    if (names->count > MAX_NAMES_IN_A_NOTE)
        g_string_append_printf(list, " and %u more", names->count - MAX_NAMES_IN_A_NOTE);
    g_ptr_array_add(load->report.notes, g_strdup_printf("%s %s (%s), %s", opening,
                                                        text_quantity(names->count, "session").text,
                                                        list->str, closing));
}

/* The key of the attribute that a column becomes. An attribute cannot have the name of a
 * session's field, so such a heading gets a prefix. The caller frees the key. */
static char *attribute_key(const char *heading)
{
    bool reserved = session_field_exists(heading) || g_str_equal(heading, "screen");
    return g_strconcat(reserved ? "file_" : "", heading, NULL);
}

static void relabel(FileLoad *load, int64_t session, const char *key, const char *value)
{
    if (!value || label_is_manual(load->workspace, session, key))
        return;
    g_autofree char *old = session_label(load->workspace, session, key);
    if (old && (!load->sink->options->replace || g_str_equal(old, value)))
        return;
    session_set_label(load->workspace, session, key, value, NULL);
    load->changed = true;
}

static void add_participant_attributes(FileLoad *load, const PendingSession *pending)
{
    const GPtrArray *pairs = pending->participant_attributes;
    for (size_t i = 0; i < pairs->len; i += 2)
        participant_add_attribute(load->workspace, pending->labels[FIELD_PARTICIPANT],
                                  pairs->pdata[i], pairs->pdata[i + 1],
                                  load->sink->options->replace);
}

void load_relabel(FileLoad *load, const PendingSession *pending, int64_t session)
{
    if (!isnan(pending->screen_width))
        relabel(load, session, "screen",
                small_printf("%.15gx%.15g", pending->screen_width, pending->screen_height).text);
    /* Workspaces before format 4 did not mark their manual labels, so an unchanged file must not
     * put its own labels back. */
    if (load->same_file && pending->outcome == MERGE_UNCHANGED)
        return;
    static const LogField fields[] = {FIELD_TASK, FIELD_INTERFACE, FIELD_DOMAIN, FIELD_SUBDOMAIN,
                                      FIELD_INTENTION};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        relabel(load, session, field_name(fields[i]), pending->labels[fields[i]]);
    for (size_t i = 0; i < pending->attributes->len; i += 2) {
        g_autofree char *key = attribute_key(pending->attributes->pdata[i]);
        relabel(load, session, key, pending->attributes->pdata[i + 1]);
    }
    add_participant_attributes(load, pending);
}

void load_label_new_session(FileLoad *load, const PendingSession *pending)
{
    SessionFields fields = {.task = pending->labels[FIELD_TASK],
                            .interface = pending->labels[FIELD_INTERFACE],
                            .domain = pending->labels[FIELD_DOMAIN],
                            .subdomain = pending->labels[FIELD_SUBDOMAIN],
                            .intention = pending->labels[FIELD_INTENTION],
                            .screen_width = pending->screen_width,
                            .screen_height = pending->screen_height};
    session_set_fields(load->workspace, pending->id, fields);
    for (size_t i = 0; i < pending->attributes->len; i += 2) {
        g_autofree char *key = attribute_key(pending->attributes->pdata[i]);
        session_add_attribute(load->workspace, pending->id, key, pending->attributes->pdata[i + 1]);
    }
    add_participant_attributes(load, pending);
}
