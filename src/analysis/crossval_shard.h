/* A shard's file: some folds of a comparison, on their way from the workspace that computed them to
 * another that has the same sessions. It holds predictions and task names, and no events. */
#pragma once

#include "analysis/recognition/experiment.h"

/* The fits (Fit) must be stored. `command` is the one that wants them all. */
GBytes *shard_pack(const Study *study, const char *command, const GArray *fits);

typedef struct {
    const char *command, *fingerprint;
    GVariant *folds;
    GVariant *whole; /* owns those texts */
} ShardFile;

/* Fails if the bytes are no shard, are damaged, or have a newer layout (see serialize.h). */
bool shard_unpack(GBytes *bytes, ShardFile *file, GError **error);
void shard_file_clear(ShardFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShardFile, shard_file_clear)

/* Stores its folds, all or none. Fails if the study's labelled sessions are not those that it was
 * made from. */
bool shard_store(const Study *study, const ShardFile *file, GError **error);
