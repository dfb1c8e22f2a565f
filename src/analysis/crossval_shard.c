#include "analysis/crossval_shard.h"

#include "analysis/prediction/evaluation.h"
#include "analysis/recognition/experiment.h"
#include "util/legacy_format.h"
#include "util/serialize.h"

#define PACKED_KIND "shard"
#define MAGIC "actlex " PACKED_KIND /* how a file starts, with or without a version */

/* Identifies the sessions in any workspace, whatever ids they have there. It means nothing if the
 * job is cancelled. */
static char *fingerprint_of(const Study *study, const GPtrArray *sessions)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    job_begin_stage(study->job, sessions->len, "identifying the sessions");
    for (size_t i = 0; i < sessions->len && !job_cancelled(study->job); i++) {
        const Session *session = sessions->pdata[i];
        job_advance(study->job, 1);
        ScreenBounds screen = study_screen(study, session);
        g_autofree char *events = session_content_digest(study->workspace, session->id);
        g_autofree char *text = g_strdup_printf(
            "%s\n%s\n%s %g %g %g %g\n", session->participant, session->task ? session->task : "",
            events ? events : "", screen.left, screen.top, screen.width, screen.height);
        g_checksum_update(checksum, (const unsigned char *)text, -1);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

GBytes *shard_pack(const Crossval *crossval, const char *command)
{
    const CrossvalOps *ops = crossval->ops;
    g_autoptr(GPtrArray) sessions =
        dataset_version_sessions(crossval->study->selection, ops->scope);
    g_autoptr(GVariantBuilder) fits = g_variant_builder_new(G_VARIANT_TYPE("aa{sv}"));
    Job *job = crossval->study->job;
    job_begin_stage(job, crossval->fits->len, "packing folds");
    for (size_t i = 0; i < crossval->fits->len && !job_cancelled(job); i++, job_advance(job, 1)) {
        g_autoptr(GVariantDict) fit = g_variant_dict_new(NULL);
        ops->pack(crossval->data, g_array_index(crossval->fits, FitId, i), sessions, fit);
        GVariant *packed = g_variant_dict_end(fit);
        g_variant_get_data(packed); /* serialised, a GVariant takes a tenth of the memory */
        g_variant_builder_add_value(fits, packed);
    }
    g_autofree char *fingerprint = fingerprint_of(crossval->study, sessions);
    g_autofree char *valid_command = g_utf8_make_valid(command, -1);
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "kind", "s", ops->kind);
    g_variant_dict_insert(fields, "command", "s", valid_command);
    g_variant_dict_insert(fields, "sessions", "s", fingerprint);
    g_variant_dict_insert_value(fields, "folds", g_variant_builder_end(fits));
    return serialize_fields(PACKED_KIND, fields);
}

/* NULL for an unknown kind. Files of 0.3.0 name none, and are all of recognition. */
static const CrossvalOps *ops_of(GVariant *fields)
{
    const char *kind = recognition_crossval_ops.kind;
    g_variant_lookup(fields, "kind", "&s", &kind);
    if (g_str_equal(kind, prediction_crossval_ops.kind))
        return &prediction_crossval_ops;
    return g_str_equal(kind, recognition_crossval_ops.kind) ? &recognition_crossval_ops : NULL;
}

bool shard_unpack(GBytes *bytes, ShardFile *file, GError **error)
{
    Value blob = value_bytes(bytes);
    if (blob.size < strlen(MAGIC) || memcmp(blob.blob, MAGIC, strlen(MAGIC)) != 0)
        return fail(error, "this is not a file that --shard wrote");
    if (!serialized_check_version(blob, "the file", error))
        return false;
    file->fields =
        serialized_version(blob) ? deserialize_fields(PACKED_KIND, blob) : legacy_read_shard(blob);
    file->ops = file->fields ? ops_of(file->fields) : NULL;
    if (!file->ops || !g_variant_lookup(file->fields, "command", "&s", &file->command) ||
        !g_variant_lookup(file->fields, "sessions", "&s", &file->fingerprint) ||
        !g_variant_lookup(file->fields, "folds", "@aa{sv}", &file->fits))
        return fail(error, "the file is damaged or cut short\n  run its shard again");
    return true;
}

void shard_file_clear(ShardFile *file)
{
    g_clear_pointer(&file->fits, g_variant_unref);
    g_clear_pointer(&file->fields, g_variant_unref);
}

bool shard_store(const Study *study, const ShardFile *file, GError **error)
{
    g_autoptr(GPtrArray) sessions = dataset_version_sessions(study->selection, file->ops->scope);
    g_autofree char *fingerprint = fingerprint_of(study, sessions);
    if (!job_check(study->job, error))
        return false;
    if (!g_str_equal(fingerprint, file->fingerprint))
        return fail(error, "it was made from other sessions, or with other labels\n  run the "
                           "shards on this workspace, or on copies of it");
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    dataset_version_add(study->workspace, study->selection, file->ops->scope);
    size_t count = g_variant_n_children(file->fits);
    job_begin_stage(study->job, count, "storing folds");
    for (size_t i = 0; i < count; i++, job_advance(study->job, 1)) {
        g_autoptr(GVariant) fit = g_variant_get_child_value(file->fits, i);
        if (!job_check(study->job, error) ||
            !(file->ops->unpack(study, sessions, fit) || fail(error, "the file is damaged"))) {
            workspace_rollback(study->workspace);
            return false;
        }
    }
    return workspace_commit(study->workspace, error);
}
