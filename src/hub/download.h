/* Downloads files from a Hugging Face hub. Call download_file_info(), then download_file() with
 * its result. The token goes only to the host in the URL, never to one that it redirects to.
 * libcurl takes proxies from the environment. A request that the hub is too busy for is retried
 * with exponential backoff, or after the wait that the hub asks for. */
#pragma once

#include "util/job.h"

typedef enum {
    FILE_EXISTS,
    FILE_ABSENT,    /* a 404 with the hub's error code EntryNotFound: the commit has no such file */
    FILE_NOT_FOUND, /* any other 404: a mirror that lacks the file, or a transient fault */
} FilePresence;

/* What the hub says of a file. */
typedef struct {
    FilePresence presence;
    const char *token; /* the token that the hub accepted, or NULL; borrowed */
    char commit[41];
    char checksum[65]; /* SHA-256, or git's SHA-1 of a blob, in hex */
    uint64_t size;     /* in bytes; 0 if the hub did not say */
} RemoteFileInfo;

/* Makes a HEAD request. A missing file is not an error: see `info->presence`. `token` may be
 * NULL. */
bool download_file_info(const char *url, const char *token, RemoteFileInfo *info, Job *job,
                        GError **error);

/* Resumes from PATH.part if an earlier attempt left one. The file appears at `path` only once it
 * is complete and matches its checksum. */
bool download_file(const char *url, const RemoteFileInfo *info, const char *path, Job *job,
                   GError **error);

/* Whether the file can be read, and has this checksum. */
bool download_verify(const char *path, const char *checksum);

const char *download_library_version(void);
