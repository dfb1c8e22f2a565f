/* Shard files carry some fits of a cross-validation from the workspace that computed them to
 * another that has the same sessions. A file holds predictions or scores, and task names, but no
 * events.
 *
 * To write one, run a Crossval that was made for a Shard, and call shard_pack(). To read one, call
 * shard_unpack(), shard_store() and shard_file_clear(). */
#pragma once

#include "analysis/crossval.h"

/* The file's bytes, which the caller frees. `command` is the command line that needs the fits of
 * all the shards. They are incomplete if the job is cancelled. */
GBytes *shard_pack(const Crossval *crossval, const char *command);

typedef struct {
    const char *command;     /* as given to shard_pack() */
    const char *fingerprint; /* of the sessions' events and labels */
    const CrossvalOps *ops;  /* the kind of cross-validation */
    GVariant *fits;          /* an array of each fit's fields */
    GVariant *fields;        /* the whole file, which owns the two strings */
} ShardFile;

/* Fails if the bytes are no shard file, are damaged, or have a newer layout (see serialize.h).
 * `file` starts as zero, and must be cleared either way. */
bool shard_unpack(GBytes *bytes, ShardFile *file, GError **error);
void shard_file_clear(ShardFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShardFile, shard_file_clear)

/* Stores the file's fits, all or none. Fails if the study has other sessions or labels than the
 * file was made from. */
bool shard_store(const Study *study, const ShardFile *file, GError **error);
