/* Which compute devices and pretrained models this machine has. Nothing is downloaded. */
#pragma once

#include "util/job.h"

typedef struct {
    char *cpu; /* the CPU back end, in words */
    char *gpu; /* the GPU, or why there is none */
    /* The names of the default models, each NULL unless the model has been fetched. */
    const char *encoder, *language_model;
} Installation;

/* Fails if the job demands a GPU and none works. The caller clears `installation`. */
bool installation_inspect(Job *job, Installation *installation, GError **error);
void installation_clear(Installation *installation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Installation, installation_clear)
