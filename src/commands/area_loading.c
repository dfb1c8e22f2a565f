#include "commands/area_loading.h"

#include "commands/gaze_options.h"
#include "import/area_table.h"
#include "import/io/file_walker.h"
#include "store/areas.h"
#include "store/session_groups.h"

/* What is read from a path, which may be a workbook or a folder with several tables. */
typedef struct {
    const GPtrArray *attribute_keys;
    AreaTable *table;
    GError *error; /* the first */
} Reading;

static void read_table(Input *input, void *data)
{
    Reading *reading = data;
    if (reading->error)
        return;
    if (reading->table)
        fail(&reading->error,
             "%s is a second table\n  put all the areas in one, with a column stimulus",
             input_source_path(input)->name);
    else
        reading->table = area_table_read(input, reading->attribute_keys, &reading->error);
}

static void skip_file(const char *name G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static void keep_error(const GError *error, void *data)
{
    Reading *reading = data;
    if (!reading->error)
        reading->error = g_error_copy(error);
}

/* The caller frees the table. */
static AreaTable *read_areas(const Study *study, const char *path, const char *encoding,
                             GError **error)
{
    g_autoptr(GPtrArray) keys = attribute_keys(study->workspace);
    Reading reading = {keys, NULL, NULL};
    walk_path(&(FileWalker){.job = study->job,
                            .encoding = encoding,
                            .data = &reading,
                            .visit = read_table,
                            .on_skip = skip_file,
                            .on_error = keep_error},
              path);
    g_autoptr(AreaTable) table = reading.table;
    if (reading.error)
        g_propagate_error(error, reading.error);
    else if (job_check(study->job, error) &&
             (table || fail(error, "%s has no table of areas", path)))
        return g_steal_pointer(&table);
    return NULL;
}

/* Fails unless the geometry gives a visual angle, or none, for every session. */
static bool check_geometry(const Study *study, ViewingGeometry geometry, GError **error)
{
    g_autoptr(Selection) all = selection_load_all(study->workspace, error);
    double unused = 0;
    for (size_t i = 0; all && i < all->count; i++)
        if (!session_px_per_degree(study->workspace, &all->sessions[i], geometry, &unused, error))
            return false;
    return all != NULL;
}

bool command_load_areas(CommandContext *context, const char *path, GError **error)
{
    Workspace *workspace = context->study.workspace;
    GazeSettings settings = gaze_settings_from_options(context);
    g_autoptr(AreaTable) table =
        read_areas(&context->study, path, option_text(context, "encoding"), error);
    if (!table || !check_geometry(&context->study, settings.geometry, error) ||
        !workspace_begin(workspace, WRITE_SEEN_SESSIONS, error))
        return false;
    g_autoptr(AreaSet) before = areas_load(workspace);
    areas_clear(workspace);
    areas_store(workspace, table->set,
                (AreaSettings){small_printf("%s", gaze_detector_name(settings.detector)),
                               settings.geometry.px_per_degree, settings.geometry.screen_mm,
                               settings.geometry.distance_mm});
    GHashTableIter images;
    g_hash_table_iter_init(&images, table->images);
    for (void *name = NULL, *bytes = NULL; g_hash_table_iter_next(&images, &name, &bytes);)
        stimulus_image_store(workspace, name, bytes);
    if (!workspace_commit(workspace, error))
        return false;
    SmallString replaced = small_printf(", in place of %s", text_count(before->areas->len).text);
    result_note(context->result, "loaded %s%s", text_quantity(table->set->areas->len, "area").text,
                before->areas->len > 0 ? replaced.text : "");
    for (size_t i = 0; i < table->notes->len; i++)
        result_note(context->result, "%s", (const char *)table->notes->pdata[i]);
    return study_update_visits(&context->study, error);
}

bool command_clear_areas(CommandContext *context, GError **error)
{
    Workspace *workspace = context->study.workspace;
    g_autoptr(AreaSet) before = areas_load(workspace);
    if (before->areas->len == 0) {
        result_note(context->result, "there are no areas");
        return true;
    }
    if (!workspace_begin(workspace, WRITE_SEEN_SESSIONS, error))
        return false;
    areas_clear(workspace);
    Table *table = result_add_table(context->result, "removed", COLUMNS(COLUMN("area")));
    for (size_t i = 0; i < before->names->count; i++)
        table_add(table, VALUES(value_text(before->names->items[i])));
    result_note(context->result, "removed %s, and the visits to them",
                text_quantity(before->areas->len, "area").text);
    return workspace_commit(workspace, error) && study_update_visits(&context->study, error);
}
