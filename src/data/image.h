/* PNG and JPEG files, such as a stimulus. They stay encoded until a figure is written. */
#pragma once

#include "util/error.h"

#include <string.h>

static inline bool image_starts_with(GBytes *image, const char *signature)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(image, &size);
    return size >= strlen(signature) && memcmp(data, signature, strlen(signature)) == 0;
}

static inline bool image_is_png(GBytes *image)
{
    return image_starts_with(image, "\x89PNG\r\n\x1a\n");
}

typedef struct {
    double width, height;
} ImageSize;

/* In pixels, from the file's header. Both are 0 if it is damaged, or no PNG or JPEG. */
ImageSize image_size(GBytes *image);
/* The file's bytes, which the caller unrefs. Fails unless it is a PNG or a JPEG with a size. */
GBytes *image_read(const char *path, GError **error);
