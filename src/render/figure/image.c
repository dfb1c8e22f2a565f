#include "render/figure/image.h"

GBytes *image_read(const char *path, GError **error)
{
    char *data = NULL;
    size_t size = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &data, &size, &cause)) {
        fail(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GBytes) image = g_bytes_new_take(data, size);
    if (image_is_png(image) || image_starts_with(image, "\xff\xd8\xff"))
        return g_steal_pointer(&image);
    fail(error, "%s is not a PNG or JPEG image", path);
    return NULL;
}
