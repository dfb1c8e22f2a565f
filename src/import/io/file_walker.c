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

enum { BLOCK = 128 * 1024, DEEPEST_ARCHIVE = 4, DEEPEST_FOLDER = 40, DEFAULT_PACKING = 10 };

#define LOG_EXTENSIONS                                                                             \
    "csv tsv tab txt log dat json jsonl ndjson side xes asc gz tgz zip tar zst xz bz2"

/* The bytes of one file on disk that have been read, and what they have unpacked to. */
typedef struct {
    uint64_t packed, unpacked;
} Expansion;

/* An archive at the member to read. */
typedef struct {
    struct archive *archive; /* NULL for an empty file */
    Expansion *expansion;
} Member;

/* Bytes on their way into libarchive. zlib unpacks a gzip file itself, because libarchive does
 * not verify gzip's checksum. */
typedef struct {
    Job *job;
    gzFile file;  /* the source, or else: */
    Member outer; /* which has the expansion in either case */
    char block[BLOCK];
} ArchiveStream;

char *path_stem(const char *path)
{
    char *stem = g_path_get_basename(path);
    while (has_extension(stem, LOG_EXTENSIONS) && strrchr(stem, '.') != stem)
        *strrchr(stem, '.') = '\0';
    return stem;
}

static void complain(const FileWalker *walk, const char *name, const char *reason)
{
    g_autoptr(GError) error = NULL;
    fail(&error, "%s: %s", name, reason);
    walk->on_error(error, walk->data);
}

static const char *archive_problem(struct archive *archive)
{
    return archive_error_string(archive) ? archive_error_string(archive) : "the archive is damaged";
}

static gssize read_member(void *data, char *buffer, size_t size, GError **error)
{
    const Member *member = data;
    la_ssize_t count = member->archive ? archive_read_data(member->archive, buffer, size) : 0;
    Expansion *expansion = member->expansion;
    expansion->unpacked += (uint64_t)MAX(count, 0);
    if (count < 0)
        fail(error, "%s", archive_problem(member->archive));
    else if (expansion->unpacked >
             UNPACK_ALLOWANCE_BYTES + MAX_COMPRESSION_RATIO * expansion->packed)
        fail(error,
             "it unpacks to over %d times its size, which no log does\n  if it is one all the "
             "same, unpack it first",
             MAX_COMPRESSION_RATIO);
    else
        return count;
    return -1;
}

static la_ssize_t feed_read(struct archive *archive, void *data, const void **block)
{
    ArchiveStream *feed = data;
    *block = feed->block;
    if (!feed->file) {
        g_autoptr(GError) error = NULL;
        gssize count = read_member(&feed->outer, feed->block, BLOCK, &error);
        if (error)
            archive_set_error(archive, EIO, "%s", error->message);
        return count;
    }
    int count = gzread(feed->file, feed->block, BLOCK);
    int status = Z_OK;
    gzerror(feed->file, &status);
    if (status != Z_OK) {
        archive_set_error(archive, EIO, "%s",
                          status == Z_ERRNO       ? g_strerror(errno)
                          : status == Z_BUF_ERROR ? "the gzip file is cut short"
                                                  : "the gzip file is damaged");
        return -1;
    }
    uint64_t *packed = &feed->outer.expansion->packed;
    int64_t offset = gzoffset(feed->file); /* which a pipe lacks */
    uint64_t fresh = offset >= 0 ? MAX((uint64_t)offset, *packed) - *packed
                                 : (uint64_t)count / (gzdirect(feed->file) ? 1 : DEFAULT_PACKING);
    job_advance(feed->job, fresh);
    *packed += fresh;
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

static void visit(const FileWalker *walk, const SourcePath *place, Member member)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_new(place, walk->encoding, read_member, &member, &error);
    if (input)
        walk->visit(input, walk->data);
    else
        walk->on_error(error, walk->data);
}

/* Whether something found in a folder or archive is worth opening. */
static bool wanted(const FileWalker *walk, const char *name)
{
    if (strstr(name, "__MACOSX/") || strrchr(name, '/')[1] == '.')
        return false;
    bool log = has_extension(name, LOG_EXTENSIONS) || !strchr(strrchr(name, '/'), '.');
    if (!log)
        walk->on_skip(name, walk->data);
    return log;
}

static void walk_archive(const FileWalker *walk, const SourcePath *place, Member at, int opened,
                         int depth);

static void walk_member(const FileWalker *walk, const SourcePath *outer, Member at,
                        const char *member, int depth)
{
    g_autofree char *name = g_build_filename(outer->name, member, NULL);
    g_autofree char *path = outer->path ? g_build_filename(outer->path, member, NULL) : NULL;
    if (!wanted(walk, name))
        return;
    if (depth == DEEPEST_ARCHIVE) {
        complain(walk, name, "archives are nested too deeply");
        return;
    }
    g_autofree ArchiveStream *feed = g_new0(ArchiveStream, 1);
    feed->outer = at;
    struct archive *inner = new_archive();
    walk_archive(walk, &(SourcePath){name, path, outer->disk_file, true},
                 (Member){inner, at.expansion},
                 archive_read_open(inner, feed, NULL, feed_read, NULL), depth + 1);
}

/* Frees the archive. `opened` is the status of opening it. */
static void walk_archive(const FileWalker *walk, const SourcePath *place, Member at, int opened,
                         int depth)
{
    struct archive *archive = at.archive;
    struct archive_entry *entry = NULL;
    int status = opened;
    while (status >= ARCHIVE_WARN && !job_cancelled(walk->job)) {
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF && archive_format(archive) == ARCHIVE_FORMAT_EMPTY)
            visit(walk, place, (Member){NULL, at.expansion});
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
            break;
        if (archive_format(archive) == ARCHIVE_FORMAT_RAW) {
            visit(walk, place, at);
            break;
        }
        const char *member = archive_entry_pathname(entry);
        if (!member)
            complain(walk, place->name, "a member's name cannot be spelt in this locale");
        else if (archive_entry_filetype(entry) == AE_IFREG)
            walk_member(walk, place, at, member, depth);
    }
    if (status < ARCHIVE_WARN)
        complain(walk, place->name, archive_problem(archive));
    archive_read_free(archive);
}

static void walk_file(const FileWalker *walk, const SourcePath *place, int descriptor,
                      uint64_t size)
{
    g_autofree char *base = g_path_get_basename(place->name);
    bool zip = has_extension(place->name, "zip"); /* best read from its directory, by seeking */
    job_begin_stage(walk->job, zip ? 0 : size, "import %s", base);
    struct archive *archive = new_archive();
    Member at = {archive, &(Expansion){zip ? size : 0, 0}};
    if (zip) {
        walk_archive(walk, place, at, archive_read_open_fd(archive, descriptor, BLOCK), 0);
        close(descriptor);
        return;
    }
    g_autofree ArchiveStream *feed = g_new0(ArchiveStream, 1);
    feed->job = walk->job;
    feed->file = gzdopen(descriptor, "rb");
    feed->outer.expansion = at.expansion;
    walk_archive(walk, place, at, archive_read_open(archive, feed, NULL, feed_read, NULL), 0);
    gzclose(feed->file);
}

static void walk_entry(const FileWalker *walk, const char *name, int depth);

static void walk_folder(const FileWalker *walk, const char *name, int depth)
{
    g_autoptr(GDir) folder = g_dir_open(name, 0, NULL);
    if (!folder || depth == DEEPEST_FOLDER) {
        complain(walk, name, folder ? "folders are nested too deeply" : g_strerror(errno));
        return;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry = g_dir_read_name(folder); entry; entry = g_dir_read_name(folder))
        if (entry[0] != '.')
            g_ptr_array_add(entries, g_build_filename(name, entry, NULL));
    g_ptr_array_sort(entries, text_compare);
    for (size_t i = 0; i < entries->len && !job_cancelled(walk->job); i++)
        walk_entry(walk, entries->pdata[i], depth + 1);
}

static bool is_excepted(const FileWalker *walk, const struct stat *file)
{
    struct stat except;
    return walk->exclude && stat(walk->exclude, &except) == 0 && except.st_ino == file->st_ino &&
           except.st_dev == file->st_dev;
}

static void walk_entry(const FileWalker *walk, const char *name, int depth)
{
    struct stat file;
    if (stat(name, &file) != 0) {
        complain(walk, name, g_strerror(errno));
        return;
    }
    if (S_ISDIR(file.st_mode)) {
        walk_folder(walk, name, depth);
        return;
    }
    if (depth > 0 && (!S_ISREG(file.st_mode) || is_excepted(walk, &file) || !wanted(walk, name)))
        return;
    if (has_extension(name, "edf")) {
        complain(walk, name, "this is an eye tracker's own format\n  convert it with edf2asc");
        return;
    }
    if (has_extension(name, "xlsx xls ods")) {
        complain(walk, name, "this is a spreadsheet's own format\n  save the sheet as CSV (UTF-8)");
        return;
    }
    int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        complain(walk, name, g_strerror(errno));
        return;
    }
    g_autofree char *path = S_ISREG(file.st_mode) ? g_canonicalize_filename(name, NULL) : NULL;
    walk_file(walk, &(SourcePath){name, path, path, depth > 0}, descriptor, (uint64_t)file.st_size);
}

void walk_path(const FileWalker *walk, const char *path)
{
    if (!g_str_equal(path, "-")) {
        walk_entry(walk, path, 0);
        return;
    }
    int descriptor = dup(STDIN_FILENO);
    if (descriptor < 0)
        complain(walk, "stdin", g_strerror(errno));
    else
        walk_file(walk, &(SourcePath){.name = "stdin"}, descriptor, 0);
}

void walk_memory(const FileWalker *walk, const char *name, const void *bytes, size_t size)
{
    struct archive *archive = new_archive();
    walk_archive(walk, &(SourcePath){.name = name, .path = name},
                 (Member){archive, &(Expansion){size, 0}},
                 archive_read_open_memory(archive, bytes, size), 0);
}
