/* What actlex-cairo.so exports. It draws pictures with cairo and Pango, and is loaded on demand
 * because linking those libraries would slow the start of every command. It calls nothing of the
 * program's. */
#pragma once

#include "render/figure/picture.h"

#define CAIRO_MODULE_FILE "actlex-cairo.so"
#define CAIRO_MODULE_SYMBOL "actlex_cairo"

/* Appends the file to `bytes`. Returns NULL, or a static text that says why it could not. */
typedef const char *PictureWriter(const Picture *picture, Box page, GString *bytes);

typedef struct {
    const char *version; /* of actlex */
    PictureWriter *write_pdf, *write_png;
} CairoModule;
