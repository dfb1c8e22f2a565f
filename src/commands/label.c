/* label: changes the fields and attributes of sessions. */
#include "commands/changes.h"

#include "commands/arguments.h"
#include "store/labels.h"
#include "store/undo.h"

typedef struct {
    char *key;   /* as store/labels.h spells it */
    char *value; /* NULL to take the label away */
} NewLabel;

static void new_label_clear(void *data)
{
    g_free(((NewLabel *)data)->key);
    g_free(((NewLabel *)data)->value);
}

static bool add_label(GArray *labels, const char *key, const char *value, GError **error)
{
    if (!g_utf8_validate(key, -1, NULL) || !g_utf8_validate(value, -1, NULL))
        return fail_as(error, ERROR_USAGE, "a label must be UTF-8 text");
    g_autofree char *field = g_ascii_strdown(key, -1);
    bool is_field = word_in_list(field, LABEL_FIELD_NAMES);
    if (!is_field && session_field_exists(field))
        return fail_as(error, ERROR_USAGE, "\"%s\" cannot be set%s", key,
                       g_str_has_prefix(field, "screen") ? "; write screen=WxH" : "");
    if (word_in_list(field, "session participant") && !*value)
        return fail_as(error, ERROR_USAGE, "a session cannot be without a %s name", field);
    SmallString screen = {""};
    if (g_str_equal(field, "screen") && *value) {
        double width = 0;
        double height = 0;
        if (!screen_size_parse(value, &width, &height, error))
            return false;
        screen = small_printf("%.0fx%.0f", width, height);
        value = screen.text;
    }
    NewLabel label = {g_strdup(is_field ? field : key), *value ? g_strdup(value) : NULL};
    g_array_append_val(labels, label);
    return true;
}

static GArray *read_labels(const CommandContext *context, GError **error)
{
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(NewLabel));
    g_array_set_clear_func(labels, new_label_clear);
    if (option_given(context, "task") &&
        !add_label(labels, "task", option_text(context, "task"), error))
        return NULL;
    g_autoptr(GPtrArray) pairs = option_list(context, "set");
    for (size_t i = 0; i < pairs->len; i++) {
        g_auto(GStrv) pair = g_strsplit(pairs->pdata[i], "=", 2);
        if (g_strv_length(pair) < 2 || !*g_strstrip(pair[0])) {
            fail_as(error, ERROR_USAGE, "--set takes KEY=VALUE, not \"%s\"",
                    (const char *)pairs->pdata[i]);
            return NULL;
        }
        if (!add_label(labels, pair[0], g_strstrip(pair[1]), error))
            return NULL;
    }
    if (labels->len > 0)
        return g_steal_pointer(&labels);
    fail_as(error, ERROR_USAGE,
            "say what to change: label SESSION --task NAME, or --set KEY=VALUE");
    return NULL;
}

/* If other sessions have the task in another letter case, their spelling is used. */
static void use_known_spelling(const CommandContext *context, const GPtrArray *chosen,
                               NewLabel *task)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < chosen->len; i++)
        g_hash_table_add(ids, &((Session *)chosen->pdata[i])->id);
    g_autofree char *known = task_spelling_elsewhere(context->study.workspace, task->value, ids);
    if (!known || g_str_equal(known, task->value))
        return;
    result_note(context->result, "the task is spelt \"%s\", as in other sessions", known);
    g_free(task->value);
    task->value = g_steal_pointer(&known);
}

/* Refuses a screen size for a session whose origin seems to be the screen's centre: all its
 * positions would count as lying in the top left corner. */
static bool check_origin(const CommandContext *context, const Session *session, const char *screen,
                         GError **error)
{
    double width = 0;
    double height = 0;
    screen_size_parse(screen, &width, &height, NULL);
    MouseExtent extent = session_mouse_extent(context->study.workspace, session->id);
    double lowest = fmin(extent.x_min / width, extent.y_min / height);
    double highest = fmax(extent.x_max / width, extent.y_max / height);
    if (!(lowest < -0.1 && lowest > -0.55 && highest < 0.55))
        return true;
    fail(error, "the positions of %s lie around 0,0, so that seems to be the screen's centre",
         session->reference);
    return error_hint(error, "import its file again with --replace, --screen and --origin");
}

static bool run_label(CommandContext *context, GError **error)
{
    g_autoptr(GArray) labels = read_labels(context, error);
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
    g_autoptr(GPtrArray) chosen = labels ? target_sessions(context, owners, error) : NULL;
    if (!chosen || !changes_begin(context, error))
        return false;
    Change change = change_begin(context->study.workspace, "label");
    for (size_t k = 0; k < labels->len; k++) {
        NewLabel *label = &g_array_index(labels, NewLabel, k);
        if (label->value && g_str_equal(label->key, "task"))
            use_known_spelling(context, chosen, label);
    }
    job_begin_stage(context->study.job, chosen->len, "label");
    for (size_t i = 0; i < chosen->len; i++, job_advance(context->study.job, 1)) {
        const Session *session = chosen->pdata[i];
        for (size_t k = 0; k < labels->len; k++) {
            const NewLabel *label = &g_array_index(labels, NewLabel, k);
            bool sets_screen = label->value && g_str_equal(label->key, "screen");
            if (!job_check(context->study.job, error) ||
                (sets_screen && !check_origin(context, session, label->value, error)) ||
                !change_label(change, session->id, label->key, label->value, error))
                return false;
        }
    }
    const char *done = option_given(context, "dry-run") ? "would label" : "labelled";
    changes_list(context, done, chosen);
    result_note(context->result, "%s %s", done, text_quantity(chosen->len, "session").text);
    return changes_commit(context, error);
}

const Command label_command = {
    .name = "label",
    .arguments = "[SESSION...]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_SESSION,
    .group = GROUP_DATA,
    .summary = "change the task, other labels or attributes of sessions",
    .details = "Name the sessions, or choose them with --where. A KEY of session, participant, "
               "task, interface, domain, subdomain, intention or screen sets that field; any other "
               "is an attribute. An empty value takes the label away. No later import changes a "
               "label that was set here, and `undo` takes it back.",
    .example = "label --where \"participant = 'p1'\" --set group=pilot",
    .compare = "label changes sessions that are in the workspace; the options of `import` label "
               "them as they are read.",
    .options = OPTIONS(
        OPTION("task", OPTION_TEXT, "NAME", "the sessions' new task", .completion = COMPLETE_TASK),
        OPTION("set", OPTION_LIST, "KEY=VALUE", "set a field or an attribute; may be repeated"),
        &dry_run_option),
    .needs = NEEDS_SELECTION,
    .mutates = true,
    .run = run_label,
};
