/* Files of a Hugging Face hub, over HTTP. The token goes to the host that is named, and to no other
 * that it redirects to. Proxies are as libcurl takes them from the environment. A request that the
 * hub is too busy for is retried with exponential backoff, or after the wait that it asks for. */
#pragma once

#include "util/job.h"

typedef enum {
    FILE_EXISTS,
    FILE_ABSENT,    /* a 404 with the hub's error code EntryNotFound: the commit has no such file */
    FILE_NOT_FOUND, /* any other 404, which may be a mirror's way to say so, or a passing fault */
} FilePresence;

/* What the hub says of a file. */
typedef struct {
    FilePresence presence;
    const char *token; /* that the hub accepted, or NULL; borrowed */
    char commit[41];
    char checksum[65]; /* SHA-256, or git's SHA-1 of a blob, in hex */
    uint64_t size;     /* 0 if it did not say */
} RemoteFileInfo;

/* A file that does not exist is no failure. `token` may be NULL. */
bool download_file_info(const char *url, const char *token, RemoteFileInfo *info, Job *job,
                        GError **error);

/* Goes on from what an earlier attempt left beside `path`. The file appears at `path` only once it
 * is whole and has its checksum. */
bool download_file(const char *url, const RemoteFileInfo *info, const char *path, Job *job,
                   GError **error);

/* Whether the file can be read, and has this checksum. */
bool download_verify(const char *path, const char *checksum);

const char *download_library_version(void);
