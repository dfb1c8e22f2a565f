#include "util/serialize.h"

#define PROGRAM "actlex "

enum { LONGEST_FIRST_LINE = 64, DIGEST_LENGTH = 64 };

G_STATIC_ASSERT(sizeof(float) == sizeof(uint32_t));

/* Converts between the host's byte order and little-endian, in either direction. */
static GVariant *reorder(GVariant *variant)
{
    return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap(variant) : g_variant_ref(variant);
}

GBytes *variant_to_little_endian(GVariant *variant)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(variant);
    g_autoptr(GVariant) ordered = reorder(owned);
    return g_variant_get_data_as_bytes(ordered);
}

GVariant *variant_from_little_endian(const char *type, Value blob)
{
    g_autoptr(GBytes) bytes = g_bytes_new(blob.blob, blob.type == VALUE_BLOB ? blob.size : 0);
    g_autoptr(GVariant) stored =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, false));
    /* In bytes that it has not checked as a whole, GLib checks all of an array's earlier items to
     * reach each one. */
    g_autoptr(GVariant) checked = g_variant_get_normal_form(stored);
    return reorder(checked);
}

/* The first line and the digest. The caller frees it. */
static char *header_of(const char *kind, Value body)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, body.blob, body.size);
    return g_strdup_printf(PROGRAM "%s %d\n%s", kind, SERIALIZE_VERSION, digest);
}

GBytes *serialize_fields(const char *kind, GVariantDict *fields)
{
    g_autoptr(GBytes) bytes = variant_to_little_endian(g_variant_dict_end(fields));
    Value body = value_bytes(bytes);
    g_autofree char *header = header_of(kind, body);
    return g_string_free_to_bytes(g_string_append_len(g_string_new(header), body.blob, body.size));
}

/* The length of the first line with its line feed; 0 if the blob does not start with a short line.
 */
static size_t first_line_length(Value blob)
{
    if (blob.type != VALUE_BLOB)
        return 0;
    const char *end = memchr(blob.blob, '\n', MIN(blob.size, LONGEST_FIRST_LINE));
    return end ? (size_t)(end + 1 - (const char *)blob.blob) : 0;
}

uint64_t serialized_version(Value blob)
{
    size_t length = first_line_length(blob);
    g_autofree char *line = length > 0 ? g_strndup(blob.blob, length - 1) : NULL;
    guint64 version = 0;
    if (line && g_str_has_prefix(line, PROGRAM))
        g_ascii_string_to_unsigned(strrchr(line, ' ') + 1, 10, 1, UINT32_MAX, &version, NULL);
    return version;
}

bool serialized_check_version(Value blob, const char *subject, GError **error)
{
    uint64_t version = serialized_version(blob);
    return version <= SERIALIZE_VERSION ||
           fail(error,
                "%s was written by a newer actlex: its layout is version %" G_GUINT64_FORMAT
                ", and this one reads up to %d\n  upgrade actlex to use it",
                subject, version, SERIALIZE_VERSION);
}

GVariant *deserialize_fields(const char *kind, Value blob)
{
    size_t length = first_line_length(blob) + DIGEST_LENGTH;
    if (serialized_version(blob) != SERIALIZE_VERSION || blob.size < length)
        return NULL;
    Value body = value_blob((const char *)blob.blob + length, blob.size - length);
    g_autofree char *header = header_of(kind, body);
    if (strlen(header) != length || memcmp(header, blob.blob, length) != 0)
        return NULL;
    return variant_from_little_endian("a{sv}", body);
}

GVariant *pack_32_bit(const void *items, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, items, count, sizeof(uint32_t));
}

/* Like reorder(), for 32-bit items in place. */
static void reorder_32_bit(void *items, size_t count)
{
    uint32_t *bits = items;
    for (size_t i = 0; G_BYTE_ORDER == G_BIG_ENDIAN && i < count; i++)
        bits[i] = GUINT32_SWAP_LE_BE(bits[i]);
}

GBytes *floats_to_bytes(const void *floats, size_t count)
{
    void *copy = g_memdup2(floats, count * sizeof(float));
    reorder_32_bit(copy, count);
    return g_bytes_new_take(copy, count * sizeof(float));
}

void floats_append_blob(GArray *floats, Value blob)
{
    if (blob.type != VALUE_BLOB || blob.size == 0 || blob.size % sizeof(float) != 0)
        return;
    size_t count = blob.size / sizeof(float);
    g_array_append_vals(floats, blob.blob, (unsigned)count);
    reorder_32_bit(&g_array_index(floats, float, floats->len - count), count);
}

GVariant *pack_doubles(const double *items, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, items, count, sizeof(double));
}

GVariant *pack_names(const StringTable *names)
{
    return g_variant_new_strv((const char *const *)names->items, names->count);
}

static GArray *unpack_array(GVariant *fields, const char *key, const char *type, unsigned item_size)
{
    g_autoptr(GVariant) array = g_variant_lookup_value(fields, key, G_VARIANT_TYPE(type));
    if (!array)
        return NULL;
    size_t count = 0;
    const void *items = g_variant_get_fixed_array(array, &count, item_size);
    return g_array_append_vals(g_array_sized_new(false, false, item_size, (unsigned)count + 1),
                               items, (unsigned)count);
}

GArray *unpack_32_bit(GVariant *fields, const char *key)
{
    return unpack_array(fields, key, "au", sizeof(uint32_t));
}

GArray *unpack_doubles(GVariant *fields, const char *key)
{
    return unpack_array(fields, key, "ad", sizeof(double));
}

bool unpack_names(GVariant *fields, const char *key, StringTable *names)
{
    g_autofree const char **items = NULL;
    if (!g_variant_lookup(fields, key, "^a&s", &items))
        return false;
    for (size_t i = 0; items[i]; i++)
        if (string_table_add(names, items[i]) != i)
            return false;
    return true;
}
