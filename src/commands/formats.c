/* formats: what `import` reads, with each dialect tried on its sample. */
#include "commands/handler.h"

#include "import/formats/log_formats.h"
#include "import/table/dialect_sample.h"

static bool run_formats(CommandContext *context, GError **error)
{
    const char *named = command_argument(context, 0);
    g_autoptr(GPtrArray) dialects =
        dialects_load(named && has_extension(named, DIALECT_EXTENSION) ? named : NULL, error);
    if (!dialects)
        return false;
    if (named && !has_extension(named, DIALECT_EXTENSION)) {
        const Dialect *dialect = dialect_find(dialects, named);
        context->result->verbatim = true;
        context->result->text =
            dialect ? g_strchomp(g_key_file_to_data(dialect->file, NULL, NULL)) : NULL;
        return dialect || fail_as(error, ERROR_USAGE,
                                  "\"%s\" is not a dialect\n  `formats` lists them", named);
    }
    Table *table =
        result_add_table(context->result, "formats",
                         COLUMNS(COLUMN("format"), COLUMN("holds", .long_text = true),
                                 COLUMN("sample"), COLUMN("file", .long_text = true), OPEN_COLUMN));
    for (const LogFormat *format = log_formats; !named && format->name; format++)
        table_add(table, VALUES(value_text(format->name), value_text(format->title), value_null(),
                                value_null(), value_null()));
    for (size_t i = 0; i < (named ? 1 : dialects->len); i++) {
        const Dialect *dialect = dialects->pdata[i];
        g_autoptr(GError) problem = NULL;
        bool passed = dialect_check_sample(dialect, dialects, context->study.job, &problem);
        bool lacking = error_is(problem, ERROR_NO_DATA);
        table_add(table,
                  VALUES(value_text(dialect->name), value_text(dialect->title),
                         value_text(passed    ? "passes"
                                    : lacking ? "none"
                                              : "FAILS"),
                         value_text(dialect->path),
                         named ? value_null() : command_link(table, dialect->name, "formats")));
        if (!passed && !lacking)
            g_ptr_array_add(context->result->problems,
                            g_strconcat(dialect->name, ": ", problem->message, NULL));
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
    .summary = "list the formats of logs, and try each dialect on its sample",
    .details = "Given a dialect's name it prints that dialect, to start one of your own from. "
               "Given a .dialect file it tries that one.",
    .run = run_formats,
};
