/* Errors. Library code fills a GError and never prints or exits. A message is
 * one line that gives the cause; each further line is an indented hint. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ACTLEX_ERROR (g_quark_from_static_string("actlex"))

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE,       /* the command line is wrong: exit status 2 */
    ERROR_NO_DATA,     /* the workspace holds nothing that this analysis can use */
    ERROR_NO_MODEL,    /* a pretrained model is not here, and cannot be fetched */
    ERROR_CANCELLED,   /* the user stopped the job */
    ERROR_GPU,         /* the GPU failed or is out of memory; the CPU may still do the work */
    ERROR_CHANGED,     /* another program changed the sessions meanwhile: start again */
    ERROR_DISK_FULL,   /* a write failed, most likely because the disk is full */
    ERROR_UNCONFIRMED, /* the message is a question; on a yes, run the command again with --yes */
} ErrorCode;

/* These set `error` and return false, so that `return fail(...)` ends a function. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_as(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds a hint below the message of an error that is already set. Returns false. */
bool error_hint(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline bool error_is(const GError *error, ErrorCode code)
{
    return error && g_error_matches(error, ACTLEX_ERROR, (int)code);
}
