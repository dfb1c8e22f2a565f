#include "analysis/summaries/adapter_tuning.h"

#include "util/duration_notice.h"

#include <errno.h>
#include <unistd.h>

#define CHECKPOINT_FILE "checkpoint.bin"
#define LORA_ALPHA 16.0

enum { CHECKPOINT_INTERVAL_S = 60 };

bool adapter_check_folder(const char *folder, GError **error)
{
    return (g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0) ||
           fail(error, "%s: %s", folder, g_strerror(errno));
}

/* Writes atomically, and never over the workspace or an imported file. */
static bool write_file(const Study *study, const char *folder, const char *name, GBytes *bytes,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!adapter_check_folder(folder, error))
        return false;
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !workspace_check_overwrite(study->workspace, path, error))
        return false;
    return g_file_set_contents_full(
        path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static bool write_checkpoint(const Study *study, const char *folder, const Finetuner *tuner,
                             GError **error)
{
    g_autoptr(GBytes) checkpoint = finetuner_checkpoint(tuner, error);
    return checkpoint && write_file(study, folder, CHECKPOINT_FILE, checkpoint, error);
}

/* Resumes from the folder's checkpoint, if it has one. */
static bool resume(AdapterTuningConfig config, Finetuner *tuner, bool *resumed, GError **error)
{
    g_autofree char *path = g_build_filename(config.folder, CHECKPOINT_FILE, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) checkpoint = file ? g_mapped_file_get_bytes(file) : NULL;
    if (!checkpoint)
        return true;
    *resumed = finetuner_resume(tuner, checkpoint, config.discard_other_checkpoint ? NULL : error);
    if (*resumed || config.discard_other_checkpoint)
        return true;
    g_prefix_error(error, "%s: ", config.folder);
    return error_hint(error, "--replace starts afresh");
}

/* The first checkpoint follows the first step, so a folder that cannot be written fails early. */
static bool train(const Study *study, AdapterTuningConfig config, Finetuner *tuner, GError **error)
{
    Job *job = study->job;
    size_t steps = finetuner_steps_left(tuner);
    job_begin_stage(job, steps, "tuning");
    DurationNotice notice = duration_notice_start(job, "tuning");
    for (double next_checkpoint = 0; finetuner_steps_left(tuner) > 0; job_advance(job, 1)) {
        if (!finetuner_step(tuner, job, error)) {
            if (job_cancelled(job) && next_checkpoint > 0)
                write_checkpoint(study, config.folder, tuner, NULL);
            return false;
        }
        if (clock_seconds() >= next_checkpoint) {
            if (!write_checkpoint(study, config.folder, tuner, error))
                return false;
            next_checkpoint = clock_seconds() + CHECKPOINT_INTERVAL_S;
        }
        config.on_step(job, finetuner_loss_curve(tuner));
        duration_notice_update(&notice, (double)(steps - finetuner_steps_left(tuner)),
                               (double)steps);
    }
    return true;
}

char *adapter_recorded_name(const char *name)
{
    if (is_url(name))
        return url_redact(name);
    return g_file_test(name, G_FILE_TEST_IS_DIR) ? g_canonicalize_filename(name, NULL)
                                                 : g_strdup(name);
}

/* The weights, with the metadata that adapter_files_open() reads. The caller frees them. */
static GBytes *serialize_weights(const LoraAdapter *adapter, FinetuneDataConfig data,
                                 const FinetuneDataset *dataset)
{
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    g_strv_builder_add_many(pairs, "for", data.summariser ? "forecasts" : "summaries", NULL);
    g_strv_builder_add_many(pairs, "wording", wording_name(data.format.wording), NULL);
    g_strv_builder_add_many(pairs, "subgoals", data.format.has_subgoals ? "some" : "none", NULL);
    g_strv_builder_add_many(pairs, "traces", dataset->fingerprints->str, NULL);
    if (chat_template_is_known(&dataset->model->chat))
        g_strv_builder_add_many(pairs, "chat_template", "yes", NULL);
    if (data.summariser) {
        /* These two name no model, even if a folder is called so. */
        g_autofree char *summariser = word_in_list(data.summariser, "none " BY_RULES)
                                          ? g_strdup(data.summariser)
                                          : adapter_recorded_name(data.summariser);
        g_strv_builder_add_many(pairs, "summaries", summariser, "answers", "words", NULL);
        g_strv_builder_add_many(pairs, "candidates", small_printf("%zu", data.candidates).text,
                                NULL);
    }
    g_auto(GStrv) metadata = g_strv_builder_end(pairs);
    return adapter_weights_file(adapter, (const char *const *)metadata);
}

bool adapter_save(const Study *study, const char *folder, const char *config, GBytes *weights,
                  GError **error)
{
    g_autoptr(GBytes) text = g_bytes_new(config, strlen(config));
    return write_file(study, folder, ADAPTER_WEIGHTS_FILE, weights, error) &&
           write_file(study, folder, ADAPTER_CONFIG_FILE, text, error);
}

static bool save(const Study *study, const char *folder, const LoraAdapter *adapter,
                 const FinetuneDataset *dataset, FinetuneDataConfig data, GError **error)
{
    g_autoptr(GBytes) weights = serialize_weights(adapter, data, dataset);
    g_autofree char *base = adapter_recorded_name(data.base);
    g_autofree char *config = adapter_config_text(adapter, base);
    if (!device_check(dataset->model->device, error) ||
        !adapter_save(study, folder, config, weights, error))
        return false;
    g_autofree char *checkpoint = g_build_filename(folder, CHECKPOINT_FILE, NULL);
    unlink(checkpoint);
    return true;
}

bool adapter_tune(const Study *study, const FinetuneDataset *dataset, FinetuneDataConfig data,
                  AdapterTuningConfig config, AdapterTuningResult *result, GError **error)
{
    *result = (AdapterTuningResult){0};
    const LlmWeights *net = dataset->model->net;
    g_autoptr(LoraAdapter) adapter = adapter_new(net, config.rank, LORA_ALPHA, error);
    if (!adapter)
        return false;
    g_autoptr(Finetuner) tuner =
        finetuner_new(net, adapter, dataset->examples, dataset->held_out, config.training, error);
    if (!tuner || !resume(config, tuner, &result->resumed, error))
        return false;
    result->steps = finetuner_steps_left(tuner);
    if (!train(study, config, tuner, error) ||
        !save(study, config.folder, adapter, dataset, data, error))
        return false;
    result->loss_curve = g_array_copy((GArray *)finetuner_loss_curve(tuner));
    result->tokens_per_second = finetuner_tokens_per_second(tuner);
    return true;
}
