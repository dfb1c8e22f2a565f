#include "render/figure/picture_file.h"

#include "render/figure/cairo_module.h"
#include "render/figure/svg.h"
#include "util/module.h"

static bool append_with_cairo(GString *bytes, const Picture *picture, const char *path,
                              GError **error)
{
    g_autofree char *module_file = module_find(CAIRO_MODULE_FILE);
    if (!module_file) {
        fail(error, "%s: PDF and PNG need " CAIRO_MODULE_FILE ", which is not installed", path);
        return error_hint(error, "`make install` installs it; an .svg file needs no module");
    }
    const CairoModule *cairo = module_load(module_file, CAIRO_MODULE_SYMBOL, error);
    if (!cairo)
        return false;
    PictureWriter *write = has_extension(path, "pdf") ? cairo->write_pdf : cairo->write_png;
    const char *failure = write(picture, picture_page(picture), bytes);
    return !failure || fail(error, "%s: cannot draw the figure: %s", path, failure);
}

GBytes *picture_file_bytes(const Picture *picture, const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (has_extension(path, "svg"))
        svg_append_file(bytes, picture);
    else if (!append_with_cairo(bytes, picture, path, error))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&bytes));
}
