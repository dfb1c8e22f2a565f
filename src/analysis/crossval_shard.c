#include "analysis/crossval_shard.h"

#include "analysis/dataset_version.h"
#include "util/legacy_format.h"
#include "util/serialize.h"

#define PACKED_KIND "shard"
/* How a file opens, with or without a version. */
#define MARK "actlex " PACKED_KIND
/* A window's session, by its place among those that have a task; its first atom, task, predicted
 * task, confidence and probabilities. These, a fold's tasks and its losses are the workspace's own
 * blobs: little-endian floats, and names that each end in NUL. */
#define PREDICTION "(uussday)"

/* Of const Session *. */
static GPtrArray *labelled_sessions(const Study *study)
{
    GPtrArray *labelled = g_ptr_array_new();
    for (size_t i = 0; i < study->selection->count; i++)
        if (study->selection->sessions[i].task)
            g_ptr_array_add(labelled, &study->selection->sessions[i]);
    return labelled;
}

static char *fingerprint_of(const Study *study, const GPtrArray *labelled)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < labelled->len; i++) {
        const Session *session = labelled->pdata[i];
        ScreenBounds screen = study_screen(study, session);
        g_autofree char *events =
            query_string(study->workspace, "session.digests", VALUES(value_int(session->id)));
        g_autofree char *all = g_strdup_printf("%s\n%s\n%s %g %g %g %g\n", session->participant,
                                               session->task, events ? events : "", screen.left,
                                               screen.top, screen.width, screen.height);
        g_checksum_update(checksum, (const unsigned char *)all, -1);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

static GVariant *bytes_of(Value blob)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, blob.blob, blob.size, 1);
}

static Value blob_of(GVariant *bytes)
{
    return value_blob(g_variant_get_data(bytes), g_variant_get_size(bytes));
}

static void pack_fold(const Study *study, const GPtrArray *labelled, Fit fit,
                      GVariantBuilder *folds)
{
    g_autofree char *options = recognition_config_options(fit.config);
    g_auto(Query) fold =
        query_start(study->workspace, "fold.whole",
                    VALUES(value_text(options), value_text(study->selection->dataset_version),
                           value_count(fit.fold)));
    if (!query_next(&fold))
        return;
    g_autoptr(GVariantBuilder) predictions = g_variant_builder_new(G_VARIANT_TYPE("a" PREDICTION));
    g_auto(Query) query = query_start(study->workspace, "fold.predictions",
                                      VALUES(query_value(&fold, 0), value_count(fit.fold)));
    for (uint32_t place = 0; query_next(&query);) {
        while (place + 1 < labelled->len &&
               ((const Session *)labelled->pdata[place])->id < query_int(&query, 0))
            place++;
        g_variant_builder_add(predictions, "(uussd@ay)", place, (uint32_t)query_int(&query, 1),
                              query_text(&query, 2), query_text(&query, 3), query_real(&query, 4),
                              bytes_of(query_value(&query, 5)));
    }
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "options", "s", options);
    g_variant_dict_insert_value(fields, "tasks", bytes_of(query_value(&fold, 1)));
    g_variant_dict_insert(fields, "fold", "u", (uint32_t)fit.fold);
    g_variant_dict_insert(fields, "training_windows", "x", query_int(&fold, 2));
    g_variant_dict_insert(fields, "seconds", "d", query_real(&fold, 3));
    g_variant_dict_insert_value(fields, "losses", bytes_of(query_value(&fold, 4)));
    g_variant_dict_insert_value(fields, "predictions", g_variant_builder_end(predictions));
    GVariant *packed = g_variant_dict_end(fields);
    g_variant_get_data(packed); /* as bytes it takes a tenth of the memory */
    g_variant_builder_add_value(folds, packed);
}

GBytes *shard_pack(const Study *study, const char *command, const GArray *fits)
{
    g_autoptr(GPtrArray) labelled = labelled_sessions(study);
    g_autoptr(GVariantBuilder) folds = g_variant_builder_new(G_VARIANT_TYPE("aa{sv}"));
    for (size_t i = 0; i < fits->len; i++)
        pack_fold(study, labelled, g_array_index(fits, Fit, i), folds);
    g_autofree char *fingerprint = fingerprint_of(study, labelled);
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "command", "s", valid);
    g_variant_dict_insert(fields, "sessions", "s", fingerprint);
    g_variant_dict_insert_value(fields, "folds", g_variant_builder_end(folds));
    return serialize_fields(PACKED_KIND, fields);
}

bool shard_unpack(GBytes *bytes, ShardFile *file, GError **error)
{
    Value blob = value_bytes(bytes);
    if (blob.size < strlen(MARK) || memcmp(blob.blob, MARK, strlen(MARK)) != 0)
        return fail(error, "this is not a file that --shard wrote");
    if (!serialized_check_version(blob, "the file", error))
        return false;
    file->whole =
        serialized_version(blob) ? deserialize_fields(PACKED_KIND, blob) : legacy_read_shard(blob);
    return (file->whole && g_variant_lookup(file->whole, "command", "&s", &file->command) &&
            g_variant_lookup(file->whole, "sessions", "&s", &file->fingerprint) &&
            g_variant_lookup(file->whole, "folds", "@aa{sv}", &file->folds)) ||
           fail(error, "the file is damaged or cut short\n  run its shard again");
}

void shard_file_clear(ShardFile *file)
{
    g_clear_pointer(&file->folds, g_variant_unref);
    g_clear_pointer(&file->whole, g_variant_unref);
}

static bool store_fold(const Study *study, const GPtrArray *labelled, GVariant *fold)
{
    const char *options = NULL;
    uint32_t number = 0;
    int64_t windows = 0;
    double seconds = 0;
    g_autoptr(GVariant) tasks = NULL;
    g_autoptr(GVariant) losses = NULL;
    g_autoptr(GVariantIter) predictions = NULL;
    if (!g_variant_lookup(fold, "options", "&s", &options) ||
        !g_variant_lookup(fold, "tasks", "@ay", &tasks) ||
        !g_variant_lookup(fold, "fold", "u", &number) ||
        !g_variant_lookup(fold, "training_windows", "x", &windows) ||
        !g_variant_lookup(fold, "seconds", "d", &seconds) ||
        !g_variant_lookup(fold, "losses", "@ay", &losses) ||
        !g_variant_lookup(fold, "predictions", "a" PREDICTION, &predictions))
        return false;
    Value id = value_int(
        query_number(study->workspace, "recognition.open",
                     VALUES(value_text(options), value_text(study->selection->dataset_version),
                            blob_of(tasks))));
    query_run(
        study->workspace, "fold.add",
        VALUES(id, value_count(number), value_int(windows), value_real(seconds), blob_of(losses)));
    uint32_t place = 0;
    uint32_t first_atom = 0;
    const char *task = NULL;
    const char *guess = NULL;
    double confidence = 0;
    GVariant *probabilities = NULL;
    bool known = true;
    while (g_variant_iter_loop(predictions, "(uu&s&sd@ay)", &place, &first_atom, &task, &guess,
                               &confidence, &probabilities)) {
        known &= place < labelled->len;
        if (known)
            query_run(study->workspace, "prediction.add",
                      VALUES(id, value_int(((const Session *)labelled->pdata[place])->id),
                             value_count(first_atom), value_count(number), value_text(task),
                             value_text(guess), value_real(confidence), blob_of(probabilities)));
    }
    return known;
}

bool shard_store(const Study *study, const ShardFile *file, GError **error)
{
    g_autoptr(GPtrArray) labelled = labelled_sessions(study);
    g_autofree char *fingerprint = fingerprint_of(study, labelled);
    if (!g_str_equal(fingerprint, file->fingerprint))
        return fail(error, "it was made from other sessions, or with other labels\n  run the "
                           "shards on this workspace, or on copies of it");
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    dataset_version_open(study, true);
    for (size_t i = 0; i < g_variant_n_children(file->folds); i++) {
        g_autoptr(GVariant) fold = g_variant_get_child_value(file->folds, i);
        if (!store_fold(study, labelled, fold))
            return fail(error, "the file is damaged");
    }
    return workspace_commit(study->workspace, error);
}
