#include "hub/safetensors.h"

#include "hub/model_json.h"
#include "util/text.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SAMPLES = 256, SAMPLE_BYTES = 64 };

struct Safetensors {
    char *path;
    GBytes *whole;
    Json *header;
    const char *data; /* the tensors, which follow the header */
    size_t size;      /* of `data`, in bytes */
};

void safetensors_close(Safetensors *file)
{
    g_free(file->path);
    g_bytes_unref(file->whole);
    json_free(file->header);
    g_free(file);
}

/* The offset at which a tensor's bytes start (`end` 0) or end (`end` 1); negative if it is
 * missing. */
static double offset_of(Json *tensor, size_t end)
{
    return json_number_at(json_child(json_at(tensor, "data_offsets"), end), "", -1);
}

Safetensors *safetensors_open(const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    g_autoptr(GBytes) whole = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    return whole ? safetensors_from_bytes(whole, path, error) : NULL;
}

Safetensors *safetensors_from_bytes(GBytes *whole, const char *path, GError **error)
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
    file->header = model_json_parse(header, path, error);
    file->data = bytes + sizeof length + length;
    file->size = size - sizeof length - length;
    for (size_t i = 0; json_child(file->header, i); i++) {
        if (offset_of(json_child(file->header, i), 1) > (double)file->size) {
            model_file_damaged(path, error, "it is cut short, at %s",
                               text_quantity(size, "byte").text);
            return NULL;
        }
    }
    return file->header ? g_steal_pointer(&file) : NULL;
}

bool safetensors_has(const Safetensors *file, const char *name)
{
    return json_at(file->header, name) != NULL;
}

size_t safetensors_count(const Safetensors *file)
{
    if (!json_is(file->header, JSON_OBJECT))
        return 0;
    return file->header->items->len - safetensors_has(file, "__metadata__");
}

const char *safetensors_metadata(const Safetensors *file, const char *key, const char *fallback)
{
    return json_string_at(json_at(file->header, "__metadata__"), key, fallback);
}

bool safetensors_find(const Safetensors *file, const char *name, size_t rows, size_t columns,
                      TensorView *view, GError **error)
{
    Json *tensor = json_at(file->header, name);
    if (!tensor)
        return model_file_damaged(file->path, error, "it has no tensor %s", name);
    const char *type = json_string_at(tensor, "dtype", "");
    if (!word_in_list(type, "F32 F16 BF16"))
        return model_file_damaged(file->path, error, "%s is of type \"%s\", not F32, F16 or BF16",
                                  name, text_excerpt(type).text);
    *view = (TensorView){NULL, SAFETENSORS_F32, rows, columns};
    if (!g_str_equal(type, "F32"))
        view->type = g_str_equal(type, "F16") ? SAFETENSORS_F16 : SAFETENSORS_BF16;
    Json *shape = json_at(tensor, "shape");
    bool flat = !json_child(shape, 1);
    double start = offset_of(tensor, 0);
    if ((flat ? 1 : json_count_at(json_child(shape, 0), "", 0)) != rows ||
        json_count_at(json_child(shape, !flat), "", 0) != columns || start < 0 ||
        offset_of(tensor, 1) - start !=
            (double)rows * (double)columns * (view->type == SAFETENSORS_F32 ? 4 : 2))
        return model_file_damaged(file->path, error, "%s is not %zu by %zu, as config.json says",
                                  name, rows, columns);
    view->bytes = file->data + (size_t)start;
    return true;
}

void safetensors_fingerprint(const Safetensors *file, GChecksum *checksum)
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

/* Converts IEEE half precision. Shifting its exponent and fraction into a float's gives a value
 * that is 2^112 times too small. */
static float from_half(uint32_t bits)
{
    float size = (bits & 0x7c00) == 0x7c00 ? NAN : from_bits((bits & 0x7fff) << 13) * 0x1p112F;
    return bits & 0x8000 ? -size : size;
}

void tensor_view_read(TensorView view, size_t first, size_t rows, float *elements)
{
    size_t start = first * view.columns;
    size_t count = rows * view.columns;
    if (view.type == SAFETENSORS_F32) {
        memcpy(elements, view.bytes + start * sizeof(float), count * sizeof(float));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint16_t bits = 0;
        memcpy(&bits, view.bytes + (start + i) * sizeof bits, sizeof bits);
        elements[i] =
            view.type == SAFETENSORS_F16 ? from_half(bits) : from_bits((uint32_t)bits << 16);
    }
}

void tensor_view_evict(TensorView view)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t before = (uintptr_t)view.bytes % page;
    size_t size = view.rows * view.columns * (view.type == SAFETENSORS_F32 ? 4 : 2);
    madvise((void *)(view.bytes - before), before + size, MADV_DONTNEED);
}
