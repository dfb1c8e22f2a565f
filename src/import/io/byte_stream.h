/* The bytes of a file or of an archive's member, read once from start to end. A stream can be
 * unpacked from another, and the first bytes of any can be looked at before they are read. Errors
 * do not name the file. */
#pragma once

#include "import/io/input.h"

#define GZIP_MAGIC "\x1f\x8b"

enum { STREAM_BLOCK_BYTES = 64 * 1024 };

/* The bytes read so far from one file on disk, and the bytes that they have decompressed to.
 * Their ratio exposes a decompression bomb, at which a read fails. */
typedef struct {
    uint64_t compressed, decompressed;
} CompressionCount;

typedef struct ByteStream ByteStream;
struct archive;

/* The arguments must outlive the stream. Reading a file advances the job by its bytes. */
ByteStream *byte_stream_of_file(int descriptor, Job *job, CompressionCount *sizes);
ByteStream *byte_stream_of_memory(const void *bytes, size_t size, CompressionCount *sizes);
/* The member at which the archive stands. */
ByteStream *byte_stream_of_member(struct archive *archive, CompressionCount *sizes);
/* Unpacks gzip through zlib, because libarchive does not verify gzip's checksum. */
ByteStream *byte_stream_gunzip(ByteStream *packed);
void byte_stream_free(ByteStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ByteStream, byte_stream_free)

InputRead byte_stream_read;
CompressionCount *byte_stream_sizes(const ByteStream *stream);
/* Opens the archive on the stream's bytes, and returns libarchive's status. */
int byte_stream_open_archive(ByteStream *stream, struct archive *archive);
const char *archive_problem(struct archive *archive);

/* Fetches the first bytes, which the three tests after it look at. */
bool byte_stream_peek(ByteStream *stream, GError **error);
bool byte_stream_starts_with(const ByteStream *stream, const char *magic);
/* Whether the stream is surely neither an archive nor compressed. */
bool byte_stream_is_text(const ByteStream *stream);
/* Whether it is a zip file that opens with a part of an Office document. */
bool byte_stream_is_workbook(const ByteStream *stream);

/* Fails if a gzip file of `size` bytes is a decompression bomb, so that none of it is imported
 * first. Only a file whose trailer claims too many bytes is unpacked to find out. */
bool gzip_check_size(int descriptor, uint64_t size, GError **error);
