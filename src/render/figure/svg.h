/* Writes a picture as SVG. Its text stays text, which can be searched, read aloud and edited; cairo
 * would turn it into outlines. */
#pragma once

#include "render/figure/picture.h"

/* A whole file, on white paper. */
void svg_append_file(GString *page, const Picture *picture);
/* An element for a web page, whose greys are the CSS variables of report.css, so that it follows a
 * dark theme. */
void svg_append_inline(GString *page, const Picture *picture);
/* Appends text to HTML or SVG, escaped and without control characters. */
void markup_append(GString *page, const char *text);
