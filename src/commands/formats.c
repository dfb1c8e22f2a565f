/* formats: what `import` reads, with each dialect tried on its sample. */
#include "commands/handler.h"

#include "import/formats/log_formats.h"
#include "import/table/dialect_sample.h"

static bool print_dialect(Result *result, const GPtrArray *dialects, const char *name,
                          GError **error)
{
    const Dialect *dialect = dialect_find(dialects, name);
    if (!dialect)
        return fail_as(error, ERROR_USAGE, "\"%s\" is not a dialect\n  `formats` lists them", name);
    result->verbatim = true;
    result->text = g_strchomp(g_key_file_to_data(dialect->file, NULL, NULL));
    return true;
}

/* Returns the cell for the column "sample", and reports a failure as a problem. */
static const char *check_sample(CommandContext *context, const Dialect *dialect,
                                const GPtrArray *dialects)
{
    g_autoptr(GError) problem = NULL;
    if (dialect_check_sample(dialect, dialects, context->study.job, &problem))
        return "passes";
    if (error_is(problem, ERROR_NO_DATA))
        return "none";
    g_ptr_array_add(context->result->problems,
                    g_strconcat(dialect->name, ": ", problem->message, NULL));
    return "FAILS";
}

static bool run_formats(CommandContext *context, GError **error)
{
    const char *named = command_argument(context, 0);
    bool is_file = named && has_extension(named, DIALECT_EXTENSION);
    g_autoptr(GPtrArray) dialects = dialects_load(is_file ? named : NULL, error);
    if (!dialects)
        return false;
    if (named && !is_file)
        return print_dialect(context->result, dialects, named, error);
    Table *table = result_add_table(
        context->result, "formats",
        COLUMNS(COLUMN("format"), COLUMN("holds", .heading = "description", .long_text = true),
                COLUMN("sample"), COLUMN("file", .long_text = true), OPEN_COLUMN));
    for (const LogFormat *format = log_formats; !named && format->name; format++)
        table_add(table, VALUES(value_text(format->name), value_text(format->title), value_null(),
                                value_null(), value_null()));
    for (size_t i = 0; i < (named ? 1 : dialects->len); i++) {
        const Dialect *dialect = dialects->pdata[i];
        table_add(table,
                  VALUES(value_text(dialect->name), value_text(dialect->title),
                         value_text(check_sample(context, dialect, dialects)),
                         value_text(dialect->path),
                         named ? value_null() : command_link(table, dialect->name, "formats")));
    }
    g_autofree char *folder = dialects_folder();
    if (!named)
        result_note(context->result, "those with a sample are dialects; your own go in %s", folder);
    return true;
}

const Command formats_command = {
    .name = "formats",
    .aliases = "dialects",
    .arguments = "[DIALECT]",
    .max_arguments = 1,
    .completion = COMPLETE_FORMAT,
    .group = GROUP_DATA,
    .summary = "list the formats of logs, and try each dialect on its sample",
    .details = "Given a dialect's name it prints that dialect, to start one of your own from. "
               "Given a .dialect file it tries that one.",
    .example = "formats",
    .compare = "formats lists what can be read; `import --dry-run` shows how one of your files "
               "would be read.",
    .run = run_formats,
};
