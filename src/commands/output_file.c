#include "commands/output_file.h"

#include "store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_bytes(FILE *stream, void *bytes, GError **error G_GNUC_UNUSED)
{
    (void)fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), stream);
    return true;
}

FileContent file_content_from_bytes(GBytes *bytes)
{
    return (FileContent){write_bytes, bytes};
}

static bool may_write_file(CommandContext *context, const char *path, GError **error)
{
    bool has_workspace = g_file_test(
        interpreter_workspace_path(context->interpreter, context->invocation), G_FILE_TEST_EXISTS);
    if (has_workspace && (!command_open_workspace(context, WORKSPACE_EXISTING, error) ||
                          !workspace_check_overwrite(context->study.workspace, path, error)))
        return false;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is not a file that can be replaced", path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "%s: there is no folder %s", path, folder);
    return job_check(context->study.job, error);
}

bool output_file_is_ours(const CommandContext *context, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct stat file;
    return context->study.workspace && stat(path, &file) == 0 &&
           output_is_recorded(context->study.workspace, absolute, file.st_size);
}

/* The SHA-256 of an open file of `size` bytes, which the caller frees; NULL if it cannot be read or
 * the job is cancelled. */
static char *digest_of(int descriptor, int64_t size, Job *job)
{
    job_begin_stage(job, (uint64_t)size, "taking the file's checksum");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    unsigned char block[1 << 16];
    for (off_t at = 0; !job_cancelled(job);) {
        ssize_t length = pread(descriptor, block, sizeof block, at);
        if (length <= 0)
            return length == 0 ? g_strdup(g_checksum_get_string(checksum)) : NULL;
        g_checksum_update(checksum, block, length);
        job_advance(job, (uint64_t)length);
        at += length;
    }
    return NULL;
}

/* Whether the file is, to the byte, one that this workspace wrote, wherever it has moved since. */
static bool is_unchanged_output(const CommandContext *context, const char *path, int64_t size)
{
    if (!context->study.workspace)
        return false;
    g_autoptr(GPtrArray) digests = output_digests(context->study.workspace, size);
    int descriptor = digests->len > 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    g_autofree char *digest = digest_of(descriptor, size, context->study.job);
    close(descriptor);
    return digest && g_ptr_array_find_with_equal_func(digests, digest, g_str_equal, NULL);
}

bool output_file_check(CommandContext *context, const char *path, GError **error)
{
    struct stat file;
    if (!may_write_file(context, path, error))
        return false;
    if (stat(path, &file) != 0 || file.st_size == 0 || option_given(context, "replace") ||
        is_unchanged_output(context, path, file.st_size))
        return true;
    if (!job_check(context->study.job, error))
        return false;
    fail(error, "%s exists, and is not as this workspace wrote it", path);
    return error_hint(error, "choose another name to keep it; --replace writes over it");
}

/* An output while it is being written. Where the file system allows, it has no name (O_TMPFILE),
 * so nothing is left behind if the program is killed. */
typedef struct {
    FILE *stream;
    char *path; /* its hidden name, or NULL while it has none */
} TempFile;

static void temp_file_clear(TempFile *file)
{
    if (file->stream)
        (void)fclose(file->stream);
    if (file->path)
        unlink(file->path);
    g_free(file->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TempFile, temp_file_clear)

static bool cannot_write(const char *path, GError **error)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fail(error, "%s: cannot write: %s", path,
                full ? "the disk is full, or a quota is reached" : g_strerror(errno));
}

static char *hidden_name_beside(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_strdup_printf("%s/.actlex-%08x", folder, g_random_int());
}

static bool temp_file_open(TempFile *file, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0 && errno == EOPNOTSUPP) { /* as in a network folder */
        g_autofree char *name = hidden_name_beside(path);
        descriptor = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
        file->path = descriptor < 0 ? NULL : g_steal_pointer(&name);
    }
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file->stream)
        return cannot_write(path, error);
    __fsetlocking(file->stream, FSETLOCKING_BYCALLER); /* only one thread writes to it */
    return true;
}

static bool link_as(const TempFile *file, const char *path)
{
    return linkat(AT_FDCWD, small_printf("/proc/self/fd/%d", fileno(file->stream)).text, AT_FDCWD,
                  path, AT_SYMLINK_FOLLOW) == 0;
}

static bool put_in_place(TempFile *file, const char *path, GError **error)
{
    if (!file->path) {
        if (link_as(file, path))
            return true;
        /* Only a rename can replace an earlier file atomically, and that needs a name. */
        g_autofree char *name = hidden_name_beside(path);
        if (!link_as(file, name))
            return cannot_write(path, error);
        file->path = g_steal_pointer(&name);
    }
    if (rename(file->path, path) != 0)
        return cannot_write(path, error);
    g_clear_pointer(&file->path, g_free);
    return true;
}

bool output_file_write(CommandContext *context, const char *path, FileContent content,
                       GError **error)
{
    g_auto(TempFile) file = {0};
    if (!output_file_check(context, path, error) || !temp_file_open(&file, path, error) ||
        !content.write(file.stream, content.data, error))
        return false;
    if (fflush(file.stream) != 0 || ferror(file.stream) || fsync(fileno(file.stream)) != 0)
        return cannot_write(path, error);
    Workspace *workspace = context->study.workspace;
    if (!workspace || !workspace_check_writable(workspace, NULL))
        return put_in_place(&file, path, error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *digest =
        digest_of(fileno(file.stream), ftello(file.stream), context->study.job);
    if (!job_check(context->study.job, error) || !workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    output_record(workspace, absolute, ftello(file.stream), digest);
    return put_in_place(&file, path, error) && workspace_commit(workspace, error);
}
