/* The right to write to a workspace, held by one connection at a time across all processes.
 * It is a flock() on a file beside the workspace, which exists only while someone holds it. */
#pragma once

#include "util/job.h"

typedef struct WriteLock WriteLock;

/* Waits for the lock until `job` is cancelled. With no job it fails rather than wait. */
WriteLock *write_lock_acquire(const char *workspace_path, Job *job, GError **error);
void write_lock_release(WriteLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WriteLock, write_lock_release)
