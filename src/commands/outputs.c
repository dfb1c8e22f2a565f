#include "commands/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_bytes(FILE *stream, void *bytes, GError **error G_GNUC_UNUSED)
{
    (void)fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), stream);
    return true;
}

Content content_of_bytes(GBytes *bytes)
{
    return (Content){write_bytes, bytes};
}

bool call_may_write_file(Call *call, const char *path, GError **error)
{
    bool has_workspace =
        g_file_test(sitting_path(call->sitting, call->invocation), G_FILE_TEST_EXISTS);
    if (has_workspace && (!call_open(call, WORKSPACE_EXISTING, error) ||
                          !workspace_may_overwrite(call->study.workspace, path, error)))
        return false;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is not a file that can be replaced", path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "%s: there is no folder %s", path, folder);
    return job_check(call->study.job, error);
}

bool call_wrote(const Call *call, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct stat file;
    return call->study.workspace && stat(path, &file) == 0 &&
           query_number(call->study.workspace, "output.exists",
                        VALUES(value_text(absolute), value_int(file.st_size))) > 0;
}

bool call_may_write_output(Call *call, const char *path, GError **error)
{
    struct stat file;
    return call_may_write_file(call, path, error) &&
           (stat(path, &file) != 0 || file.st_size == 0 || call_flag(call, "replace") ||
            call_wrote(call, path) ||
            fail(error,
                 "%s exists, and is not as this workspace wrote it\n  --replace writes over it",
                 path));
}

/* A hidden file beside the one that it is to become; `import` passes over those. */
typedef struct {
    char *path;
    int64_t size;
} Unfinished;

static void unfinished_clear(Unfinished *file)
{
    if (file->path)
        unlink(file->path);
    g_free(file->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unfinished, unfinished_clear)

static bool cannot_write(const char *path, GError **error)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fail(error, "%s: cannot write: %s", path,
                full ? "there is no room for it" : g_strerror(errno));
}

static bool write_beside(const char *path, Content content, Unfinished *file, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_build_filename(folder, ".actlex-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return cannot_write(path, error);
    file->path = g_steal_pointer(&name);
    FILE *stream = fdopen(descriptor, "w");
    bool written = content.write(stream, content.data, error) &&
                   ((fflush(stream) == 0 && !ferror(stream) && fsync(descriptor) == 0) ||
                    cannot_write(path, error));
    file->size = ftello(stream);
    return fclose(stream) == 0 ? written : written && cannot_write(path, error);
}

static bool put_in_place(Unfinished *file, const char *path, GError **error)
{
    if (rename(file->path, path) != 0)
        return cannot_write(path, error);
    g_clear_pointer(&file->path, g_free);
    return true;
}

bool call_write_file(Call *call, const char *path, Content content, GError **error)
{
    g_auto(Unfinished) file = {0};
    return call_may_write_file(call, path, error) && write_beside(path, content, &file, error) &&
           put_in_place(&file, path, error);
}

bool call_write_output(Call *call, const char *path, Content content, GError **error)
{
    g_auto(Unfinished) file = {0};
    if (!call_may_write_output(call, path, error) || !write_beside(path, content, &file, error))
        return false;
    Workspace *workspace = call->study.workspace;
    if (workspace) {
        g_autofree char *absolute = g_canonicalize_filename(path, NULL);
        if (!workspace_begin(workspace, WRITE_DERIVED, error))
            return false;
        query_run(workspace, "output.add", VALUES(value_text(absolute), value_int(file.size)));
    }
    return put_in_place(&file, path, error) && (!workspace || workspace_commit(workspace, error));
}
