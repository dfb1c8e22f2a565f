#include "import/io/file_walker.h"

#include "import/limits.h"
#include "util/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BLOCK_BYTES = 128 * 1024,
    MAX_ARCHIVE_DEPTH = 4,
    MAX_FOLDER_DEPTH = 40,
    ASSUMED_GZIP_RATIO = 10
};

#define LOG_EXTENSIONS                                                                             \
    "csv tsv tab txt log dat json jsonl ndjson side xes asc gz tgz zip tar zst xz bz2"

/* The bytes read so far from one file on disk, and the bytes that they have decompressed to.
 * Their ratio exposes a decompression bomb. */
typedef struct {
    uint64_t compressed, decompressed;
} CompressionCount;

/* An archive, positioned at the member to read. */
typedef struct {
    struct archive *archive; /* NULL for an empty file */
    CompressionCount *sizes;
} ArchiveMember;

/* Bytes on their way into libarchive. zlib unpacks a gzip file itself, because libarchive does
 * not verify gzip's checksum. */
typedef struct {
    Job *job;
    gzFile file;         /* the source, or NULL to read from `outer` */
    ArchiveMember outer; /* an enclosing archive; its `sizes` is always set */
    char block[BLOCK_BYTES];
} ArchiveStream;

char *path_stem(const char *path)
{
    char *stem = g_path_get_basename(path);
    while (has_extension(stem, LOG_EXTENSIONS) && strrchr(stem, '.') != stem)
        *strrchr(stem, '.') = '\0';
    return stem;
}

static void report_error(const FileWalker *walker, const char *name, const char *reason)
{
    g_autoptr(GError) error = NULL;
    fail(&error, "%s: %s", name, reason);
    walker->on_error(error, walker->data);
}

static const char *archive_problem(struct archive *archive)
{
    return archive_error_string(archive) ? archive_error_string(archive) : "the archive is damaged";
}

static const char *gzip_problem(int status)
{
    if (status == Z_ERRNO)
        return g_strerror(errno);
    return status == Z_BUF_ERROR ? "the gzip file is cut short" : "the gzip file is damaged";
}

static gssize read_member(void *data, char *buffer, size_t size, GError **error)
{
    const ArchiveMember *member = data;
    la_ssize_t count = member->archive ? archive_read_data(member->archive, buffer, size) : 0;
    CompressionCount *sizes = member->sizes;
    sizes->decompressed += (uint64_t)MAX(count, 0);
    if (count < 0)
        fail(error, "%s", archive_problem(member->archive));
    else if (sizes->decompressed >
             UNPACK_ALLOWANCE_BYTES + MAX_COMPRESSION_RATIO * sizes->compressed)
        fail(error,
             "it unpacks to over %d times its size, which no log does\n  if it is one all the "
             "same, unpack it first",
             MAX_COMPRESSION_RATIO);
    else
        return count;
    return -1;
}

static la_ssize_t read_stream(struct archive *archive, void *data, const void **block)
{
    ArchiveStream *stream = data;
    *block = stream->block;
    if (!stream->file) {
        g_autoptr(GError) error = NULL;
        gssize count = read_member(&stream->outer, stream->block, BLOCK_BYTES, &error);
        if (error)
            archive_set_error(archive, EIO, "%s", error->message);
        return count;
    }
    int count = gzread(stream->file, stream->block, BLOCK_BYTES);
    int status = Z_OK;
    gzerror(stream->file, &status);
    if (status != Z_OK) {
        archive_set_error(archive, EIO, "%s", gzip_problem(status));
        return -1;
    }
    uint64_t *compressed = &stream->outer.sizes->compressed;
    int64_t offset = gzoffset(stream->file);
    uint64_t fresh = (uint64_t)count;
    if (offset >= 0)
        fresh = MAX((uint64_t)offset, *compressed) - *compressed;
    else if (!gzdirect(stream->file)) /* a pipe has no offset */
        fresh /= ASSUMED_GZIP_RATIO;
    job_advance(stream->job, fresh);
    *compressed += fresh;
    return count;
}

static struct archive *new_archive(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

static void visit(const FileWalker *walker, const SourcePath *source, ArchiveMember member)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_new(source, walker->encoding, read_member, &member, &error);
    if (input)
        walker->visit(input, walker->data);
    else
        walker->on_error(error, walker->data);
}

/* Whether something found in a folder or archive is worth opening. */
static bool is_worth_opening(const FileWalker *walker, const char *name)
{
    if (strstr(name, "__MACOSX/") || strrchr(name, '/')[1] == '.')
        return false;
    bool log = has_extension(name, LOG_EXTENSIONS) || !strchr(strrchr(name, '/'), '.');
    if (!log)
        walker->on_skip(name, walker->data);
    return log;
}

static void walk_archive(const FileWalker *walker, const SourcePath *source, ArchiveMember at,
                         int opened, int depth);

static void walk_member(const FileWalker *walker, const SourcePath *outer, ArchiveMember at,
                        const char *member, int depth)
{
    g_autofree char *name = g_build_filename(outer->name, member, NULL);
    g_autofree char *path = outer->path ? g_build_filename(outer->path, member, NULL) : NULL;
    if (!is_worth_opening(walker, name))
        return;
    if (depth == MAX_ARCHIVE_DEPTH) {
        report_error(walker, name, "archives are nested too deeply");
        return;
    }
    g_autofree ArchiveStream *stream = g_new0(ArchiveStream, 1);
    stream->outer = at;
    struct archive *inner = new_archive();
    walk_archive(walker, &(SourcePath){name, path, outer->disk_file, true},
                 (ArchiveMember){inner, at.sizes},
                 archive_read_open(inner, stream, NULL, read_stream, NULL), depth + 1);
}

/* Frees the archive. `opened` is the status of opening it. */
static void walk_archive(const FileWalker *walker, const SourcePath *source, ArchiveMember at,
                         int opened, int depth)
{
    struct archive *archive = at.archive;
    struct archive_entry *entry = NULL;
    int status = opened;
    while (status >= ARCHIVE_WARN && !job_cancelled(walker->job)) {
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF && archive_format(archive) == ARCHIVE_FORMAT_EMPTY)
            visit(walker, source, (ArchiveMember){NULL, at.sizes});
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
            break;
        if (archive_format(archive) == ARCHIVE_FORMAT_RAW) {
            visit(walker, source, at);
            break;
        }
        const char *member = archive_entry_pathname(entry);
        if (!member)
            report_error(walker, source->name, "a member's name cannot be spelt in this locale");
        else if (archive_entry_filetype(entry) == AE_IFREG)
            walk_member(walker, source, at, member, depth);
    }
    if (status < ARCHIVE_WARN)
        report_error(walker, source->name, archive_problem(archive));
    archive_read_free(archive);
}

static void walk_file(const FileWalker *walker, const SourcePath *source, int descriptor,
                      uint64_t size)
{
    g_autofree char *base = g_path_get_basename(source->name);
    bool zip = has_extension(source->name, "zip"); /* best read from its directory, by seeking */
    job_begin_stage(walker->job, zip ? 0 : size, "import %s", base);
    struct archive *archive = new_archive();
    ArchiveMember at = {archive, &(CompressionCount){zip ? size : 0, 0}};
    if (zip) {
        walk_archive(walker, source, at, archive_read_open_fd(archive, descriptor, BLOCK_BYTES), 0);
        close(descriptor);
        return;
    }
    g_autofree ArchiveStream *stream = g_new0(ArchiveStream, 1);
    stream->job = walker->job;
    stream->file = gzdopen(descriptor, "rb");
    stream->outer.sizes = at.sizes;
    walk_archive(walker, source, at, archive_read_open(archive, stream, NULL, read_stream, NULL),
                 0);
    gzclose(stream->file);
}

static void walk_entry(const FileWalker *walker, const char *name, int depth);

static void walk_folder(const FileWalker *walker, const char *name, int depth)
{
    g_autoptr(GDir) folder = g_dir_open(name, 0, NULL);
    if (!folder || depth == MAX_FOLDER_DEPTH) {
        report_error(walker, name, folder ? "folders are nested too deeply" : g_strerror(errno));
        return;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry = g_dir_read_name(folder); entry; entry = g_dir_read_name(folder))
        if (entry[0] != '.')
            g_ptr_array_add(entries, g_build_filename(name, entry, NULL));
    g_ptr_array_sort(entries, text_compare);
    for (size_t i = 0; i < entries->len && !job_cancelled(walker->job); i++)
        walk_entry(walker, entries->pdata[i], depth + 1);
}

static bool is_excluded(const FileWalker *walker, const struct stat *file)
{
    struct stat excluded;
    return walker->exclude && stat(walker->exclude, &excluded) == 0 &&
           excluded.st_ino == file->st_ino && excluded.st_dev == file->st_dev;
}

static void walk_entry(const FileWalker *walker, const char *name, int depth)
{
    struct stat file;
    if (stat(name, &file) != 0) {
        report_error(walker, name, g_strerror(errno));
        return;
    }
    if (S_ISDIR(file.st_mode)) {
        walk_folder(walker, name, depth);
        return;
    }
    if (depth > 0 &&
        (!S_ISREG(file.st_mode) || is_excluded(walker, &file) || !is_worth_opening(walker, name)))
        return;
    if (has_extension(name, "edf")) {
        report_error(walker, name,
                     "this is an eye tracker's own format\n  convert it with edf2asc");
        return;
    }
    if (has_extension(name, "xlsx xls ods")) {
        report_error(walker, name,
                     "this is a spreadsheet's own format\n  save the sheet as CSV (UTF-8)");
        return;
    }
    int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        report_error(walker, name, g_strerror(errno));
        return;
    }
    g_autofree char *path = S_ISREG(file.st_mode) ? g_canonicalize_filename(name, NULL) : NULL;
    walk_file(walker, &(SourcePath){name, path, path, depth > 0}, descriptor,
              (uint64_t)file.st_size);
}

void walk_path(const FileWalker *walker, const char *path)
{
    if (!g_str_equal(path, "-")) {
        walk_entry(walker, path, 0);
        return;
    }
    int descriptor = dup(STDIN_FILENO);
    if (descriptor < 0)
        report_error(walker, "stdin", g_strerror(errno));
    else
        walk_file(walker, &(SourcePath){.name = "stdin"}, descriptor, 0);
}

void walk_memory(const FileWalker *walker, const char *name, const void *bytes, size_t size)
{
    struct archive *archive = new_archive();
    walk_archive(walker, &(SourcePath){.name = name, .path = name},
                 (ArchiveMember){archive, &(CompressionCount){size, 0}},
                 archive_read_open_memory(archive, bytes, size), 0);
}
