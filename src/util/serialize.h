/* The layout of what actlex saves: recognisers, predictors, checkpoints and shard files.
 *
 *     actlex KIND VERSION\n    such as "actlex predictor 1"
 *     64 hexadecimal digits    the SHA-256 of the rest
 *     the fields               a little-endian GVariant of type a{sv}
 *
 * Fields have names, and so has every choice in them: no struct and no enum's number is saved.
 * GVariant has no 32-bit float, so an array of floats is an "au" of their IEEE 754 bits.
 *
 * A change that an older reader would misread raises SERIALIZE_VERSION, and every earlier version
 * must still load. legacy_format.h reads what releases up to 0.3.0 wrote. */
#pragma once

#include "data/value.h"
#include "util/string_table.h"

enum { SERIALIZE_VERSION = 1 };

/* Adds the first line and the digest to `fields`, and ends that dictionary. The caller frees the
 * result. */
GBytes *serialize_fields(const char *kind, GVariantDict *fields);
/* The version in the blob's first line, or 0 if it opens with no such line. */
uint64_t serialized_version(Value blob);
/* Fails if a newer actlex wrote the blob. `subject` names it in the message. */
bool serialized_check_version(Value blob, const char *subject, GError **error);
/* The fields, which the caller frees. NULL if the blob is damaged, or of another kind or version.
 */
GVariant *deserialize_fields(const char *kind, Value blob);

/* Any GVariant as little-endian bytes, and back; the bytes need not be trusted. A floating
 * `variant` is consumed. The caller frees the results. */
GBytes *variant_to_little_endian(GVariant *variant);
GVariant *variant_from_little_endian(const char *type, Value blob);

/* Floats as a bare blob of little-endian bytes, which the caller frees; and such a blob appended to
 * an array of float. */
GBytes *floats_to_bytes(const void *floats, size_t count);
void floats_append_blob(GArray *floats, Value blob);

/* Arrays as floating GVariants. pack_32_bit() takes uint32_t or float. */
GVariant *pack_32_bit(const void *items, size_t count);
GVariant *pack_doubles(const double *items, size_t count);
GVariant *pack_names(const StringTable *names);

/* Copies of the array in a field, which the caller frees. NULL if `fields` has no such field. */
GArray *unpack_32_bit(GVariant *fields, const char *key);
GArray *unpack_doubles(GVariant *fields, const char *key);
/* Adds a field's strings to an empty set. False if there is no such field, or a string repeats. */
bool unpack_names(GVariant *fields, const char *key, StringTable *names);
