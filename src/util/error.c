#include "util/error.h"

static void set_error(GError **error, ErrorCode code, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static void set_error(GError **error, ErrorCode code, const char *format, va_list arguments)
{
    g_propagate_error(error, g_error_new_valist(ACTLEX_ERROR, (int)code, format, arguments));
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_as(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, code, format, arguments);
    va_end(arguments);
    return false;
}

bool error_hint(GError **error, const char *format, ...)
{
    if (!error || !*error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *hint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(message, "\n  ", hint, NULL);
    return false;
}
