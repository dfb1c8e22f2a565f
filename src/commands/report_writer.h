/* Builds a report's document from the results of commands, and masks all that goes into it. */
#pragma once

#include "commands/handler.h"
#include "data/privacy.h"
#include "render/document.h"

typedef struct {
    CommandContext *context;
    GArray *document;
    Masker *masker;
    GPtrArray *runs;                    /* of CompletedRun */
    GError *error;                      /* once set, nothing more is added */
    const char *heading, *introduction; /* of a section that has nothing in it yet, or NULL */
    const char *subheading; /* of the next command, which then appears even without rows; or NULL */
} Report;

/* The section appears only once a command has something to show. The texts must last until then. */
void report_add_section(Report *report, const char *heading, const char *introduction);
void report_add_text(Report *report, DocumentBlockKind kind, const char *text);

/* Runs a command, and adds its tables, its notes and its command line, unless it has no rows. The
 * caller unrefs the result, which is NULL on a failure. */
Result *report_add_invocation(Report *report, Invocation *invocation);
/* The same for a command line. */
Result *report_add_command(Report *report, const char *line);
void report_add_commandf(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says that the part that `line` names is left out, unless it just lacks data. Only a failure that
 * would recur, such as a full disk, ends the report. Takes `error`. */
void report_add_failure(Report *report, const char *line, GError *error);
