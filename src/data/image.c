#include "data/image.h"

#include <glib/gstdio.h>

enum { MAX_MEGABYTES = 64 };

static uint32_t big_endian(const uint8_t *bytes, size_t count)
{
    uint32_t number = 0;
    for (size_t i = 0; i < count; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* Each segment is 0xff, a marker and its length. That of the frame goes on with the precision, the
 * height and the width. */
static ImageSize jpeg_size(const uint8_t *bytes, size_t size)
{
    for (size_t at = 2; at + 9 <= size && bytes[at] == 0xff;) {
        uint8_t marker = bytes[at + 1];
        if (marker >> 4 == 0xc && marker != 0xc4 && marker != 0xc8 && marker != 0xcc)
            return (ImageSize){big_endian(bytes + at + 7, 2), big_endian(bytes + at + 5, 2)};
        at += marker == 0xff ? 1 : 2 + big_endian(bytes + at + 2, 2);
    }
    return (ImageSize){0};
}

ImageSize image_size(GBytes *image)
{
    enum { PNG_WIDTH = 16, PNG_HEIGHT = 20 };
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(image, &size);
    if (image_is_png(image) && size >= PNG_HEIGHT + 4)
        return (ImageSize){big_endian(bytes + PNG_WIDTH, 4), big_endian(bytes + PNG_HEIGHT, 4)};
    return image_starts_with(image, "\xff\xd8\xff") ? jpeg_size(bytes, size) : (ImageSize){0};
}

GBytes *image_read(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > (off_t)MAX_MEGABYTES << 20)) {
        fail(error, "%s: an image must be a file of at most %d MB", path, MAX_MEGABYTES);
        return NULL;
    }
    char *data = NULL;
    size_t size = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &data, &size, &cause)) {
        fail(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GBytes) image = g_bytes_new_take(data, size);
    if (image_size(image).width * image_size(image).height > 0)
        return g_steal_pointer(&image);
    fail(error, "%s is not a PNG or JPEG image", path);
    return NULL;
}
