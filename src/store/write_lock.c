#include "store/write_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct WriteLock {
    char *path;
    int descriptor;
};

/* The previous holder removes the lock file, perhaps after this process opened it. */
static bool still_linked(int descriptor, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

WriteLock *write_lock_acquire(const char *workspace_path, Job *job, GError **error)
{
    g_autofree char *path = g_strconcat(workspace_path, "-lock", NULL);
    for (;;) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        int problem = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        if (problem == 0 && still_linked(descriptor, path)) {
            WriteLock *lock = g_new(WriteLock, 1);
            *lock = (WriteLock){g_steal_pointer(&path), descriptor};
            return lock;
        }
        if (descriptor >= 0)
            close(descriptor);
        if (problem == 0)
            continue;
        if (problem != EWOULDBLOCK || !job) {
            fail_as(error, problem == ENOSPC || problem == EDQUOT ? ERROR_DISK_FULL : ERROR_FAILED,
                    "%s: cannot write to the workspace: %s", workspace_path, g_strerror(problem));
            return NULL;
        }
        job_begin_stage(job, 0, "waiting for another writer");
        if (!job_check(job, error))
            return NULL;
        g_usleep(10000);
    }
}

void write_lock_release(WriteLock *lock)
{
    unlink(lock->path);
    close(lock->descriptor);
    g_free(lock->path);
    g_free(lock);
}
