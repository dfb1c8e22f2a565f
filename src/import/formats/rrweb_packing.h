/* JSON within a JSON string. rrweb's packer compresses a whole event with zlib, and PostHog
 * compresses an event's large members with gzip; both then write each byte as the character with
 * that code. Some servers store an event's text uncompressed. */
#pragma once

#include "util/json.h"

/* The bytes that one file has had unpacked, to which the limits on decompression apply. */
typedef struct {
    uint64_t packed, unpacked;
} UnpackBudget;

/* Whether the value, which may be NULL, is a string that starts as zlib's or gzip's output does. */
bool is_compressed(const Json *value);
/* Whether it is that, or a string that holds an event's text. */
bool is_packed(const Json *value);
/* The JSON in a string that is_packed(), which the caller frees; or NULL with `problem` set. */
Json *unpack(UnpackBudget *budget, const Json *value, GError **problem);
