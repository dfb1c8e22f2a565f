#include "import/io/file_walker.h"

#include "import/io/byte_stream.h"
#include "import/io/xlsx.h"
#include "import/limits.h"
#include "util/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ARCHIVE_DEPTH = 4, MAX_FOLDER_DEPTH = 40 };

#define LOG_EXTENSIONS                                                                             \
    "csv tsv tab txt log dat json jsonl ndjson side xes idfx asc xlsx xlsm gz tgz zip tar zst xz " \
    "bz2"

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

static void visit(const FileWalker *walker, const SourcePath *source, const char *encoding,
                  InputRead *read, void *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_new(source, encoding, read, bytes, &error);
    if (input)
        walker->visit(input, walker->data);
    else
        walker->on_error(error, walker->data);
}

/* Whether something found in a folder or archive is worth opening. Excel's lock files start with
 * "~$". */
static bool is_worth_opening(const FileWalker *walker, const char *name)
{
    const char *base = strrchr(name, '/') + 1;
    if (strstr(name, "__MACOSX/") || *base == '.' || g_str_has_prefix(base, "~$"))
        return false;
    bool log = has_extension(name, LOG_EXTENSIONS " parquet") || !strchr(base, '.');
    if (!log)
        walker->on_skip(name, walker->data);
    return log;
}

/* A workbook's only sheet stands for the file. Several are like the files of a folder. */
static void walk_workbook(const FileWalker *walker, const SourcePath *source, ByteStream *stream)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) sheets = xlsx_read(stream, source, walker->job, &error);
    if (!sheets) {
        walker->on_error(error, walker->data);
        return;
    }
    for (size_t i = 0; i < sheets->len && !job_cancelled(walker->job); i++) {
        const Sheet *sheet = &g_array_index(sheets, Sheet, i);
        g_autofree char *name = g_build_filename(source->name, sheet->name, NULL);
        g_autofree char *path =
            source->path ? g_build_filename(source->path, sheet->name, NULL) : NULL;
        visit(walker,
              sheets->len == 1 ? source : &(SourcePath){name, path, source->disk_file, true}, NULL,
              input_read_memory, &(MemorySource){sheet->csv->str, sheet->csv->len});
    }
}

/* Reports a file of tables that actlex does not read, with a command that converts it. Returns
 * false for any other file. */
static bool report_database(const FileWalker *walker, const SourcePath *source,
                            const ByteStream *stream)
{
    bool is_sqlite = byte_stream_starts_with(stream, "SQLite format 3");
    if (!is_sqlite && !byte_stream_starts_with(stream, "PAR1\x15"))
        return false;
    bool on_disk = source->path && g_strcmp0(source->path, source->disk_file) == 0;
    g_autofree char *file = text_shell_word(on_disk ? source->name : "FILE");
    g_autoptr(GError) error = NULL;
    fail_as(&error, ERROR_FAILED, "%s: this is %s", source->name,
            is_sqlite ? "an SQLite database" : "a Parquet file");
    if (is_sqlite)
        error_hint(&error,
                   "`sqlite3 %s .tables` lists its tables; convert one with: sqlite3 -csv -header "
                   "%s 'SELECT * FROM \"TABLE\"' >TABLE.csv",
                   file, file);
    else
        error_hint(
            &error,
            "convert it with: python3 -c 'import sys, pandas; pandas.read_parquet(sys.argv[1])"
            ".to_json(sys.argv[1] + \".jsonl\", orient=\"records\", lines=True, "
            "date_format=\"iso\", date_unit=\"us\")' %s",
            file);
    walker->on_error(error, walker->data);
    return true;
}

static void walk_stream(const FileWalker *walker, const SourcePath *source, ByteStream *stream,
                        int depth);

/* In a zip file, a name that is not UTF-8 is in code page 437. The caller frees the name. */
static char *member_name(struct archive *archive, struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry);
    if (name && !g_utf8_validate(name, -1, NULL) &&
        (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP)
        return g_convert(name, -1, "UTF-8", "CP437", NULL, NULL, NULL);
    return g_strdup(name);
}

static void walk_member(const FileWalker *walker, const SourcePath *outer, ByteStream *stream,
                        const char *member, int depth)
{
    g_autofree char *name = g_build_filename(outer->name, member, NULL);
    g_autofree char *path = outer->path ? g_build_filename(outer->path, member, NULL) : NULL;
    if (!strchr(name, '/') || !is_worth_opening(walker, name))
        return;
    if (depth == MAX_ARCHIVE_DEPTH)
        report_error(walker, name, "archives are nested too deeply");
    else
        walk_stream(walker, &(SourcePath){name, path, outer->disk_file, true}, stream, depth + 1);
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

/* Frees the archive. `opened` is the status of opening it. */
static void walk_archive(const FileWalker *walker, const SourcePath *source,
                         struct archive *archive, CompressionCount *sizes, int opened, int depth)
{
    struct archive_entry *entry = NULL;
    int status = opened;
    while (status >= ARCHIVE_WARN && !job_cancelled(walker->job)) {
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF && archive_format(archive) == ARCHIVE_FORMAT_EMPTY)
            visit(walker, source, NULL, input_read_memory, &(MemorySource){"", 0});
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
            break;
        g_autoptr(ByteStream) stream = byte_stream_of_member(archive, sizes);
        if (archive_format(archive) == ARCHIVE_FORMAT_RAW) {
            visit(walker, source, walker->encoding, byte_stream_read, stream);
            break;
        }
        g_autofree char *member = member_name(archive, entry);
        if (!member)
            report_error(walker, source->name, "a member's name cannot be spelt in this locale");
        else if (archive_entry_filetype(entry) == AE_IFREG)
            walk_member(walker, source, stream, member, depth);
    }
    if (status < ARCHIVE_WARN)
        report_error(walker, source->name, archive_problem(archive));
    archive_read_free(archive);
}

static void walk_stream(const FileWalker *walker, const SourcePath *source, ByteStream *stream,
                        int depth)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ByteStream) unpacked = NULL;
    if (byte_stream_peek(stream, &error) && byte_stream_starts_with(stream, GZIP_MAGIC)) {
        stream = unpacked = byte_stream_gunzip(stream);
        byte_stream_peek(stream, &error);
    }
    if (error) {
        report_error(walker, source->name, error->message);
    } else if (byte_stream_is_text(stream)) {
        visit(walker, source, walker->encoding, byte_stream_read, stream);
    } else if (has_extension(source->name, "xlsx xlsm") || byte_stream_is_workbook(stream)) {
        walk_workbook(walker, source, stream);
    } else if (!report_database(walker, source, stream)) {
        struct archive *archive = new_archive();
        walk_archive(walker, source, archive, byte_stream_sizes(stream),
                     byte_stream_open_archive(stream, archive), depth);
    }
}

/* Closes the descriptor. */
static void walk_file(const FileWalker *walker, const SourcePath *source, int descriptor,
                      uint64_t size)
{
    g_autofree char *base = g_path_get_basename(source->name);
    bool zip = has_extension(source->name, "zip"); /* best read from its directory, by seeking */
    job_begin_stage(walker->job, zip ? 0 : size, "import %s", base);
    CompressionCount sizes = {zip ? size : 0, 0};
    g_autoptr(GError) error = NULL;
    if (zip) {
        struct archive *archive = new_archive();
        walk_archive(walker, source, archive, &sizes,
                     archive_read_open_fd(archive, descriptor, STREAM_BLOCK_BYTES), 0);
    } else if (has_extension(source->name, "gz") && !gzip_check_size(descriptor, size, &error)) {
        report_error(walker, source->name, error->message);
    } else {
        g_autoptr(ByteStream) stream = byte_stream_of_file(descriptor, walker->job, &sizes);
        walk_stream(walker, source, stream, 0);
    }
    close(descriptor);
}

/* Puts day2 before day10, so that the parts of an export come in order of time. */
static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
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
    g_ptr_array_sort(entries, compare_naturally);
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
    if (has_extension(name, "xls xlsb ods")) {
        report_error(walker, name,
                     "this is a spreadsheet's own format\n  save it as .xlsx or as CSV (UTF-8)");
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
    CompressionCount sizes = {size, 0};
    g_autoptr(ByteStream) stream = byte_stream_of_memory(bytes, size, &sizes);
    walk_stream(walker, &(SourcePath){.name = name, .path = name}, stream, 0);
}
