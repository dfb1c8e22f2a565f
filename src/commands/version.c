/* version: the number of this release. */
#include "commands/handler.h"

static bool run_version(CommandContext *context, GError **error G_GNUC_UNUSED)
{
    table_add(result_add_table(context->result, "version", COLUMNS(COLUMN("version"))),
              VALUES(value_text(PACKAGE_VERSION)));
    context->result->text = g_strdup("actlex " PACKAGE_VERSION);
    return true;
}

const Command version_command = {
    .name = "version",
    .group = GROUP_SHELL,
    .summary = "print the version",
    .example = "version",
    .compare = "`doctor` also gives the versions of the libraries.",
    .run = run_version,
};
