#include "import/io/byte_stream.h"

#include "import/limits.h"

#include <archive.h>
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

enum {
    HEAD_BYTES = 512,         /* a tar file's first header */
    ZIP_NAME_OFFSET = 30,     /* of the first member's name */
    GZIP_WINDOW = 16 + 15,    /* zlib's code for the gzip format, with the largest window */
    GZIP_INPUT_BYTES = 16384, /* few, so that little counts as read before it is unpacked */
};

struct ByteStream {
    gssize (*fetch)(ByteStream *stream, char *buffer, size_t size, GError **error);
    CompressionCount *sizes;
    char head[HEAD_BYTES];
    size_t head_size;
    MemorySource unread_head;
    char *block; /* what libarchive was last given, or NULL */

    /* Each kind of stream uses its own of the rest. */
    int descriptor;
    Job *job;
    MemorySource memory;
    struct archive *archive;
    ByteStream *packed;
    z_stream zlib;
    char *zlib_input;
    bool between_members; /* a gzip file may be several, one after another */
    bool ended;
};

static ByteStream *stream_new(ByteStream stream)
{
    return g_memdup2(&stream, sizeof stream);
}

void byte_stream_free(ByteStream *stream)
{
    if (stream->packed)
        inflateEnd(&stream->zlib);
    g_free(stream->zlib_input);
    g_free(stream->block);
    g_free(stream);
}

static gssize fetch_file(ByteStream *stream, char *buffer, size_t size, GError **error)
{
    ssize_t count = stream->ended ? 0 : TEMP_FAILURE_RETRY(read(stream->descriptor, buffer, size));
    if (count < 0) {
        fail(error, "%s", g_strerror(errno));
        return -1;
    }
    stream->ended = count == 0;
    stream->sizes->compressed += (uint64_t)count;
    if (stream->job)
        job_advance(stream->job, (uint64_t)count);
    return count;
}

ByteStream *byte_stream_of_file(int descriptor, Job *job, CompressionCount *sizes)
{
    return stream_new((ByteStream){fetch_file, sizes, .descriptor = descriptor, .job = job});
}

static gssize fetch_memory(ByteStream *stream, char *buffer, size_t size, GError **error)
{
    return input_read_memory(&stream->memory, buffer, size, error);
}

ByteStream *byte_stream_of_memory(const void *bytes, size_t size, CompressionCount *sizes)
{
    return stream_new((ByteStream){fetch_memory, sizes, .memory = {bytes, size}});
}

static bool is_bomb(CompressionCount sizes)
{
    return sizes.decompressed >
           MAX(UNPACK_ALLOWANCE_BYTES, MAX_COMPRESSION_RATIO * sizes.compressed);
}

/* Returns `count`, or -1 if that many more bytes make the file a decompression bomb. */
static gssize count_unpacked(const ByteStream *stream, size_t count, GError **error)
{
    stream->sizes->decompressed += count;
    if (!is_bomb(*stream->sizes))
        return (gssize)count;
    fail(error,
         "it unpacks to over %d times its size, which no log does\n  if it is one all the same, "
         "unpack it first",
         MAX_COMPRESSION_RATIO);
    return -1;
}

const char *archive_problem(struct archive *archive)
{
    return archive_error_string(archive) ? archive_error_string(archive) : "the archive is damaged";
}

static gssize fetch_member(ByteStream *stream, char *buffer, size_t size, GError **error)
{
    la_ssize_t count = stream->ended ? 0 : archive_read_data(stream->archive, buffer, size);
    stream->ended = count == 0;
    if (count >= 0)
        return count_unpacked(stream, (size_t)count, error);
    fail(error, "%s", archive_problem(stream->archive));
    return -1;
}

ByteStream *byte_stream_of_member(struct archive *archive, CompressionCount *sizes)
{
    return stream_new((ByteStream){fetch_member, sizes, .archive = archive});
}

/* Unpacks some of the input. As for gzip itself, bytes after the last member are ignored. */
static bool inflate_some(ByteStream *stream, GError **error)
{
    z_stream *zlib = &stream->zlib;
    if (zlib->avail_in == 0) {
        gssize count =
            byte_stream_read(stream->packed, stream->zlib_input, GZIP_INPUT_BYTES, error);
        if (count < 0)
            return false;
        zlib->next_in = (Bytef *)stream->zlib_input;
        zlib->avail_in = (uInt)count;
    }
    if (stream->between_members) {
        stream->ended = zlib->avail_in == 0 || *zlib->next_in != (Bytef)*GZIP_MAGIC;
        stream->between_members = false;
        return inflateReset(zlib) == Z_OK;
    }
    int status = inflate(zlib, Z_NO_FLUSH);
    stream->between_members = status == Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END ||
           fail(error, "the gzip file is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static gssize fetch_gzip(ByteStream *stream, char *buffer, size_t size, GError **error)
{
    uInt wanted = (uInt)MIN(size, MAX_LINE_BYTES);
    stream->zlib.next_out = (Bytef *)buffer;
    stream->zlib.avail_out = wanted;
    while (stream->zlib.avail_out > 0 && !stream->ended)
        if (!inflate_some(stream, error))
            return -1;
    return count_unpacked(stream, wanted - stream->zlib.avail_out, error);
}

ByteStream *byte_stream_gunzip(ByteStream *packed)
{
    ByteStream *stream = stream_new((ByteStream){fetch_gzip, packed->sizes, .packed = packed,
                                                 .zlib_input = g_malloc(GZIP_INPUT_BYTES)});
    inflateInit2(&stream->zlib, GZIP_WINDOW);
    return stream;
}

gssize byte_stream_read(void *source, char *buffer, size_t size, GError **error)
{
    ByteStream *stream = source;
    if (stream->unread_head.size > 0)
        return input_read_memory(&stream->unread_head, buffer, size, error);
    return stream->fetch(stream, buffer, size, error);
}

CompressionCount *byte_stream_sizes(const ByteStream *stream)
{
    return stream->sizes;
}

static la_ssize_t read_block(struct archive *archive, void *data, const void **block)
{
    ByteStream *stream = data;
    g_autoptr(GError) error = NULL;
    *block = stream->block;
    gssize count = byte_stream_read(stream, stream->block, STREAM_BLOCK_BYTES, &error);
    if (error)
        archive_set_error(archive, EIO, "%s", error->message);
    return count;
}

int byte_stream_open_archive(ByteStream *stream, struct archive *archive)
{
    stream->block = g_malloc(STREAM_BLOCK_BYTES);
    return archive_read_open(archive, stream, NULL, read_block, NULL);
}

bool byte_stream_peek(ByteStream *stream, GError **error)
{
    for (gssize count = 1; count > 0 && stream->head_size < HEAD_BYTES;) {
        count = stream->fetch(stream, stream->head + stream->head_size,
                              HEAD_BYTES - stream->head_size, error);
        if (count < 0)
            return false;
        stream->head_size += (size_t)count;
    }
    stream->unread_head = (MemorySource){stream->head, stream->head_size};
    return true;
}

static bool has_at(const ByteStream *stream, size_t offset, const char *text)
{
    return stream->head_size >= offset + strlen(text) &&
           memcmp(stream->head + offset, text, strlen(text)) == 0;
}

bool byte_stream_starts_with(const ByteStream *stream, const char *magic)
{
    return has_at(stream, 0, magic);
}

/* The headers of zip, tar and xz hold a NUL. Those of gzip, bzip2 and zstd need not. */
bool byte_stream_is_text(const ByteStream *stream)
{
    return !memchr(stream->head, '\0', stream->head_size) && !has_at(stream, 0, GZIP_MAGIC) &&
           !has_at(stream, 0, "BZh") && !has_at(stream, 0, "\x28\xb5\x2f\xfd");
}

bool byte_stream_is_workbook(const ByteStream *stream)
{
    return has_at(stream, 0, "PK\3\4") &&
           (has_at(stream, ZIP_NAME_OFFSET, "[Content_Types].xml") ||
            has_at(stream, ZIP_NAME_OFFSET, "_rels/") || has_at(stream, ZIP_NAME_OFFSET, "xl/") ||
            has_at(stream, ZIP_NAME_OFFSET, "docProps/"));
}

bool gzip_check_size(int descriptor, uint64_t size, GError **error)
{
    uint32_t claimed = 0;
    if (size < sizeof claimed ||
        pread(descriptor, &claimed, sizeof claimed, (off_t)(size - sizeof claimed)) < 0 ||
        !is_bomb((CompressionCount){size, GUINT32_FROM_LE(claimed)}))
        return true;
    CompressionCount sizes = {0};
    g_autoptr(ByteStream) file = byte_stream_of_file(descriptor, NULL, &sizes);
    g_autoptr(ByteStream) unpacked = byte_stream_gunzip(file);
    g_autofree char *block = g_malloc(STREAM_BLOCK_BYTES);
    g_autoptr(GError) problem = NULL;
    while (byte_stream_read(unpacked, block, STREAM_BLOCK_BYTES, &problem) > 0)
        continue;
    if (is_bomb(sizes))
        return fail(error, "%s", problem->message);
    return lseek(descriptor, 0, SEEK_SET) == 0 || fail(error, "%s", g_strerror(errno));
}
