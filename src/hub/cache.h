/* Finds pretrained models by name, downloading them into the cache that Hugging Face's own
 * libraries use:
 *
 *     models--OWNER--NAME/blobs/CHECKSUM
 *                         snapshots/COMMIT/FILE    a link to a blob
 *                         .no_exist/COMMIT/FILE    the model has no such file
 *                         .not_found/COMMIT/FILE   ours: a mirror gave a 404 with no reason
 *                         refs/main                the commit in use
 *     blobs/XX/HASH                                the shared blob store, which a blob may link to
 *
 * A model stays at the commit that was first fetched, so results do not change by themselves. */
#pragma once

#include "util/job.h"

/* The files to fetch of a model. Both lists are NULL-terminated. */
typedef struct {
    const char *const *required, *const *optional;
} ModelFiles;

#define FILE_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef enum {
    FETCH_NEVER,   /* use only what is cached */
    FETCH_MISSING, /* download what is missing */
    FETCH_REPAIR,  /* also download again what fails its checksum */
} FetchPolicy;

/* The folder that holds the files of `model`, which is a name on the hub or a local folder. The
 * caller frees it. Fails with ERROR_NO_MODEL if a required file cannot be obtained. */
char *hub_model_folder(const char *model, ModelFiles files, FetchPolicy policy, Job *job,
                       GError **error);
/* Whether we can tell offline if the model has this file: the model is a local folder, or the
 * cache has the file or a record that the hub lacks it. */
bool hub_file_status_known(const char *model, const char *file);

/* Whether a name from a model's files is safe as one component of a path. */
bool hub_is_plain_name(const char *name);

/* The root of the cache. The caller frees it. */
char *hub_cache_folder(void);
/* The sorted names of the cached models: an array of char * that the caller frees. */
GPtrArray *hub_cached_models(void);
/* The size of a model's files, those in the shared blob store included. */
uint64_t hub_model_bytes(const char *name);
/* Deletes a cached model. A shared blob stays if another repository links to it. `freed` receives
 * the bytes deleted. */
bool hub_remove(const char *name, uint64_t *freed, GError **error);
