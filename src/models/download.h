/* Files of a Hugging Face hub, over HTTP. HF_TOKEN goes to the host that is named, and to no other
 * that it redirects to. Proxies are as libcurl takes them from the environment. */
#pragma once

#include "base/job.h"

/* What the hub says of a file. */
typedef struct {
    bool exists;
    char commit[41];
    char checksum[65]; /* SHA-256, or git's SHA-1 of a blob, in hex */
    uint64_t size;     /* 0 if it did not say */
} Listing;

/* A file that does not exist is no failure. */
bool download_ask(const char *url, Listing *listing, Job *job, GError **error);

/* Goes on from what an earlier attempt left beside `path`. The file appears at `path` only once it
 * is whole and has its checksum. */
bool download_file(const char *url, const Listing *listing, const char *path, Job *job,
                   GError **error);

/* Whether the file can be read, and has this checksum. */
bool download_is_sound(const char *path, const char *checksum);

const char *download_library_version(void);
