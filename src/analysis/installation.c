#include "analysis/installation.h"

#include "llm/encoder.h"
#include "llm/language_model.h"
#include "tensor/device_select.h"

bool installation_inspect(Job *job, Installation *installation, GError **error)
{
    if (!device_select(job, 0, &(DeviceSpec){0}, error))
        return false;
    g_autoptr(Device) cpu = device_open((DeviceSpec){NULL, job_threads(job)}, NULL);
    g_autofree char *encoder =
        hub_model_folder(DEFAULT_ENCODER, encoder_files, FETCH_NEVER, job, NULL);
    g_autofree char *language_model =
        language_model_fetch(DEFAULT_LANGUAGE_MODEL, FETCH_NEVER, job, NULL);
    *installation = (Installation){
        .cpu = g_strdup(cpu->ops->describe(cpu).text),
        .gpu = gpu_report(),
        .encoder = encoder ? DEFAULT_ENCODER : NULL,
        .language_model = language_model ? DEFAULT_LANGUAGE_MODEL : NULL,
    };
    return true;
}

void installation_clear(Installation *installation)
{
    g_free(installation->cpu);
    g_free(installation->gpu);
}
