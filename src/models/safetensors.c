#include "models/safetensors.h"

#include "base/text.h"
#include "models/json_file.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SAMPLES = 256, SAMPLE_BYTES = 64 };

struct Safetensors {
    char *path;
    GBytes *whole;
    Config *header;
    const char *data;
    size_t size; /* of the data */
};

void safetensors_close(Safetensors *file)
{
    g_free(file->path);
    g_bytes_unref(file->whole);
    yajl_tree_free(file->header);
    g_free(file);
}

/* One end of a tensor's bytes; negative if the header has none. */
static double offset_of(Config *tensor, size_t end)
{
    return config_number(config_item(config_at(tensor, "data_offsets"), end), "", -1);
}

Safetensors *safetensors_open(const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    g_autoptr(GBytes) whole = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    return whole ? safetensors_of_bytes(whole, path, error) : NULL;
}

Safetensors *safetensors_of_bytes(GBytes *whole, const char *path, GError **error)
{
    g_autoptr(Safetensors) file = g_new0(Safetensors, 1);
    file->path = g_strdup(path);
    file->whole = g_bytes_ref(whole);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(whole, &size);
    uint64_t length = UINT64_MAX;
    if (size > sizeof length)
        memcpy(&length, bytes, sizeof length);
    if (length >= size || length + sizeof length > size) {
        model_file_damaged(path, error, "it is cut short, or is no safetensors file");
        return NULL;
    }
    g_autofree char *header = g_strndup(bytes + sizeof length, length);
    file->header = config_parse(header, path, error);
    file->data = bytes + sizeof length + length;
    file->size = size - sizeof length - length;
    for (size_t i = 0; config_item(file->header, i); i++) {
        if (offset_of(config_item(file->header, i), 1) > (double)file->size) {
            model_file_damaged(path, error, "it is cut short, at %s",
                               text_quantity(size, "byte").text);
            return NULL;
        }
    }
    return file->header ? g_steal_pointer(&file) : NULL;
}

bool safetensors_has(const Safetensors *file, const char *name)
{
    return config_at(file->header, name) != NULL;
}

size_t safetensors_count(const Safetensors *file)
{
    return YAJL_IS_OBJECT(file->header)
               ? file->header->u.object.len - safetensors_has(file, "__metadata__")
               : 0;
}

const char *safetensors_remark(const Safetensors *file, const char *key, const char *otherwise)
{
    return config_text(config_at(file->header, "__metadata__"), key, otherwise);
}

bool safetensors_find(const Safetensors *file, const char *name, size_t rows, size_t columns,
                      Stored *stored, GError **error)
{
    Config *tensor = config_at(file->header, name);
    if (!tensor)
        return model_file_damaged(file->path, error, "it has no tensor %s", name);
    const char *type = config_text(tensor, "dtype", "");
    if (!text_among(type, "F32 F16 BF16"))
        return model_file_damaged(file->path, error, "%s is of type \"%s\", not F32, F16 or BF16",
                                  name, text_excerpt(type).text);
    *stored = (Stored){NULL,
                       g_str_equal(type, "F32")   ? STORED_F32
                       : g_str_equal(type, "F16") ? STORED_F16
                                                  : STORED_BF16,
                       rows, columns};
    Config *shape = config_at(tensor, "shape");
    bool flat = !config_item(shape, 1);
    double start = offset_of(tensor, 0);
    if ((flat ? 1 : config_count(config_item(shape, 0), "", 0)) != rows ||
        config_count(config_item(shape, !flat), "", 0) != columns || start < 0 ||
        offset_of(tensor, 1) - start !=
            (double)rows * (double)columns * (stored->type == STORED_F32 ? 4 : 2))
        return model_file_damaged(file->path, error, "%s is not %zu by %zu, as config.json says",
                                  name, rows, columns);
    stored->bytes = file->data + (size_t)start;
    return true;
}

void safetensors_sample(const Safetensors *file, GChecksum *checksum)
{
    size_t stride = MAX(file->size / SAMPLES, SAMPLE_BYTES);
    for (size_t at = 0; at + SAMPLE_BYTES <= file->size; at += stride)
        g_checksum_update(checksum, (const unsigned char *)file->data + at, SAMPLE_BYTES);
}

static float from_bits(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* With its exponent and fraction in a float's places, a half is 2^112 times too small. */
static float from_half(uint32_t bits)
{
    float size = (bits & 0x7c00) == 0x7c00 ? NAN : from_bits((bits & 0x7fff) << 13) * 0x1p112F;
    return bits & 0x8000 ? -size : size;
}

void stored_read(Stored stored, size_t first, size_t rows, float *cells)
{
    size_t start = first * stored.columns;
    size_t count = rows * stored.columns;
    if (stored.type == STORED_F32) {
        memcpy(cells, stored.bytes + start * sizeof(float), count * sizeof(float));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint16_t bits = 0;
        memcpy(&bits, stored.bytes + (start + i) * sizeof bits, sizeof bits);
        cells[i] = stored.type == STORED_F16 ? from_half(bits) : from_bits((uint32_t)bits << 16);
    }
}

void stored_release(Stored stored)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t before = (uintptr_t)stored.bytes % page;
    size_t size = stored.rows * stored.columns * (stored.type == STORED_F32 ? 4 : 2);
    madvise((void *)(stored.bytes - before), before + size, MADV_DONTNEED);
}
