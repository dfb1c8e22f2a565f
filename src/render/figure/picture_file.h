/* Writes a picture in the format that a file's name asks for. */
#pragma once

#include "render/figure/picture.h"

#define PICTURE_EXTENSIONS "svg pdf png"

/* The bytes of such a file, which the caller unrefs. `path` must end in one of the extensions. */
GBytes *picture_file_bytes(const Picture *picture, const char *path, GError **error);
