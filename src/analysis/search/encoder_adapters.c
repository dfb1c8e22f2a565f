#include "analysis/search/encoder_adapters.h"

#include "util/duration_notice.h"

#define DROPOUT 0.1

static const ContrastiveLoss losses[ENCODER_PURPOSES] = {
    [ENCODER_FOR_SEARCH] = {.query_scale = 20},
    [ENCODER_FOR_GOALS] = {.query_scale = 15, .document_scale = 12},
};

static bool save(const Study *study, const char *folder, const EncoderModel *model,
                 const char *base, EncoderPurpose purpose, const EncoderDataset *dataset,
                 const BertAdapter *adapter, GError **error)
{
    const char *earlier =
        model->adapter ? safetensors_metadata(model->adapter->weights, "traces", "") : "";
    g_autofree char *traces = g_strjoin(" ", encoder_dataset_fingerprints(dataset), earlier, NULL);
    const char *metadata[] = {"for", encoder_purpose_name(purpose), "traces", traces, NULL};
    g_autoptr(GBytes) weights = bert_adapter_weights_file(adapter, metadata);
    g_autofree char *name = adapter_recorded_name(base);
    g_autofree char *config = bert_adapter_config_text(adapter, name);
    return device_check(adapter->arena->device, error) &&
           adapter_save(study, folder, config, weights, error);
}

bool encoder_adapter_tune(const Study *study, const char *base, EncoderPurpose purpose,
                          const EncoderDataset *dataset, AdapterTuningConfig config,
                          AdapterTuningResult *result, GError **error)
{
    Job *job = study->job;
    g_auto(EncoderChoice) choice = {0};
    if (!adapter_check_folder(config.folder, error) ||
        !encoder_choose(base, purpose, &choice, error))
        return false;
    g_autofree char *folder = encoder_fetch(choice.base, FETCH_MISSING, job, error);
    g_autoptr(EncoderModel) model =
        folder ? encoder_model_open(folder, g_steal_pointer(&choice.adapter), error) : NULL;
    if (!model)
        return false;
    EncoderTuningConfig tuning = {.rank = config.rank,
                                  .training = {.epochs = config.training.epochs,
                                               .batch_size = MAX(config.training.batch_size / 2, 2),
                                               .learning_rate = config.training.learning_rate,
                                               .dropout = DROPOUT,
                                               .seed = config.training.seed},
                                  .loss = losses[purpose]};
    g_autoptr(EncoderTuner) tuner =
        encoder_tuner_new(model, encoder_dataset_training(dataset),
                          encoder_dataset_held_out(dataset), tuning, job, error);
    if (!tuner)
        return false;
    size_t steps = encoder_tuner_steps_left(tuner);
    job_begin_stage(job, steps, "tuning");
    DurationNotice notice = duration_notice_start(job, "tuning");
    for (; encoder_tuner_steps_left(tuner) > 0; job_advance(job, 1)) {
        if (!encoder_tuner_step(tuner, job, error))
            return false;
        config.on_step(job, encoder_tuner_loss_curve(tuner));
        duration_notice_update(&notice, (double)(steps - encoder_tuner_steps_left(tuner)),
                               (double)steps);
    }
    if (!save(study, config.folder, model, choice.base, purpose, dataset,
              encoder_tuner_adapter(tuner), error))
        return false;
    *result =
        (AdapterTuningResult){.loss_curve = g_array_copy((GArray *)encoder_tuner_loss_curve(tuner)),
                              .tokens_per_second = encoder_tuner_tokens_per_second(tuner),
                              .steps = steps};
    return true;
}
