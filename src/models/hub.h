/* Models by name, in the cache that Hugging Face's own libraries use:
 *
 *     models--OWNER--NAME/blobs/CHECKSUM
 *                         snapshots/COMMIT/FILE    a link to a blob
 *                         .no_exist/COMMIT/FILE    the model has no such file
 *                         refs/main                the commit in use
 *
 * A model stays at the commit that was first fetched, so results do not change by themselves. */
#pragma once

#include "base/job.h"

/* The files that a kind of model has. Both lists are NULL-terminated. */
typedef struct {
    const char *const *needed, *const *optional;
} ModelFiles;

typedef enum {
    HUB_LOOK,   /* use only what is here */
    HUB_FETCH,  /* download what is missing */
    HUB_REPAIR, /* and what fails its checksum */
} HubEffort;

/* The folder that holds the files of a model, which is a name on the hub or a folder. The caller
 * frees it. Fails with ERROR_NO_MODEL if they cannot be had. */
char *hub_folder(const char *model, ModelFiles files, HubEffort effort, Job *job, GError **error);

/* The cache's own folder. The caller frees it. */
char *hub_cache(void);
/* The names of its models, in order: an array of char * that the caller frees. */
GPtrArray *hub_models(void);
uint64_t hub_bytes(const char *name);
bool hub_remove(const char *name, GError **error);
