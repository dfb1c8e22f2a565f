/* help, doctor and version: the program about itself. */
#include "commands/handler.h"

#include "hub/download.h"
#include "llm/encoder.h"
#include "llm/language_model.h"
#include "tensor/device_select.h"
#include "util/pattern.h"

#include <archive.h>
#include <langinfo.h>

enum { HELP_COLUMN = 22 };

static void append_entry(GString *text, const char *name, const char *explanation)
{
    bool fits = text_width(name) + 4 <= HELP_COLUMN;
    g_string_append_printf(text, "  %s%s%*s\t%s\n", name, fits ? "" : "\n",
                           HELP_COLUMN - 1 - (fits ? text_width(name) + 2 : 0), "", explanation);
}

static void append_options(GString *text, Table *table, const char *heading,
                           const Option *const *options)
{
    if (options)
        g_string_append_printf(text, "\n%s\n", heading);
    for (; options && *options; options++) {
        g_autofree char *usage = option_usage(*options);
        append_entry(text, usage, (*options)->help);
        if (table)
            table_add(table, VALUES(value_text(usage), value_text((*options)->help)));
    }
}

static void explain_all(Result *result, GString *text)
{
    Table *table = result_add_table(result, "commands",
                                    COLUMNS(COLUMN("command"), COLUMN("summary", .long_text = true),
                                            OPEN_COLUMN, PREVIEW_COLUMN));
    g_string_append(text,
                    "actlex reads interaction logs as language.\n\nusage: actlex [-w FILE] "
                    "[COMMAND ...]\n\nWithout a command it opens the workbench. `actlex demo` "
                    "opens it on sample data.\n\ncommands (`help COMMAND` says more):\n");
    for (const Command *const *command = commands; *command; command++) {
        g_autofree char *usage = command_usage(*command);
        append_entry(text, usage, (*command)->summary);
        Value link = command_link(table, (*command)->name, "help");
        table_add(table, VALUES(value_text((*command)->name), value_text((*command)->summary), link,
                                link));
    }
    append_options(text, NULL, "options of every command:", global_options);
}

static bool run_help(CommandContext *context, GError **error)
{
    const Command *command =
        command_argument(context, 0) ? command_find(command_argument(context, 0), error) : NULL;
    if (*error)
        return false;
    GString *text = g_string_new(NULL);
    if (command) {
        g_autofree char *usage = command_usage(command);
        g_string_printf(text, "usage: actlex %s%s\n\n%c%s.%s%s\n", usage,
                        command->options ? " [OPTION...]" : "", g_ascii_toupper(*command->summary),
                        command->summary + 1, command->details ? " " : "",
                        command->details ? command->details : "");
        append_options(
            text,
            result_add_table(context->result, command->name,
                             COLUMNS(COLUMN("option"), COLUMN("help", .long_text = true))),
            "options:", command->options);
    } else {
        explain_all(context->result, text);
    }
    context->result->text = g_string_free(text, false);
    return true;
}

const Command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .max_arguments = 1,
    .completion = COMPLETE_COMMAND,
    .summary = "list the commands, or explain one",
    .run = run_help,
};

static void examine_workspace(CommandContext *context, Table *facts)
{
    g_autoptr(GError) error = NULL;
    fact_table_add(facts, "workspace",
                   interpreter_workspace_path(context->interpreter, context->invocation));
    if (!command_open_workspace(context, WORKSPACE_EXISTING, &error)) {
        fact_table_add(facts, "health",
                       error_is(error, ERROR_NO_DATA) ? "not made yet" : "cannot be opened");
        if (!error_is(error, ERROR_NO_DATA))
            g_ptr_array_add(context->result->problems, g_strdup(error->message));
        return;
    }
    Workspace *workspace = context->study.workspace;
    g_auto(Query) totals = query_start(workspace, "workspace.totals", NO_VALUES);
    if (query_next(&totals))
        fact_table_add(
            facts, "holds",
            small_printf("%s, %s, %s",
                         text_quantity((uint64_t)query_int(&totals, 0), "session").text,
                         text_quantity((uint64_t)query_int(&totals, 1), "participant").text,
                         text_quantity((uint64_t)query_int(&totals, 2), "event").text)
                .text);
    g_autofree char *journal = query_string(workspace, "workspace.journal_mode", NO_VALUES);
    fact_table_add(facts, "journal", journal);
    g_autoptr(GPtrArray) names = query_strings(workspace, "models.names", VALUES(value_text("")));
    g_autofree char *models = text_list(names, ", ");
    fact_table_add(facts, "saved models", *models ? models : "none");
    job_begin_stage(context->study.job, 0, "checking the workspace");
    g_autofree char *verdict = query_string(workspace, "workspace.check", NO_VALUES);
    fact_table_add(facts, "health", verdict);
    if (verdict && !g_str_equal(verdict, "ok"))
        g_ptr_array_add(context->result->problems,
                        g_strdup("the workspace is damaged; import the logs into a new one"));
}

static bool run_doctor(CommandContext *context, GError **error G_GNUC_UNUSED)
{
    if (!device_select(context->study.job, 0, &(DeviceSpec){0},
                       error)) /* under --device cuda, the GPU must work */
        return false;
    Table *facts = fact_table_new(context->result, "doctor");
    fact_table_add(
        facts, "actlex",
        small_printf(PACKAGE_VERSION ", workspace format %d", workspace_format_version()).text);
    fact_table_add(facts, "SQLite", workspace_library_version());
    fact_table_add(facts, "PCRE2", pattern_library_version());
    fact_table_add(
        facts, "GLib",
        small_printf("%u.%u.%u", glib_major_version, glib_minor_version, glib_micro_version).text);
    fact_table_add(facts, "libarchive", archive_version_string() + strlen("libarchive "));
    fact_table_add(facts, "libcurl", download_library_version());
    g_autoptr(Device) cpu = device_open((DeviceSpec){NULL, job_threads(context->study.job)}, NULL);
    fact_table_add(facts, "device", cpu->ops->describe(cpu).text);
    g_autofree char *card = gpu_report();
    fact_table_add(facts, "GPU", card);
    g_autofree char *encoder =
        hub_model_folder(DEFAULT_ENCODER, encoder_files, FETCH_NEVER, context->study.job, NULL);
    fact_table_add(facts, "encoder",
                   encoder ? DEFAULT_ENCODER : "not fetched: `models fetch` gets it");
    g_autofree char *writer =
        language_model_fetch(DEFAULT_LANGUAGE_MODEL, FETCH_NEVER, context->study.job, NULL);
    fact_table_add(facts, "language model",
                   writer ? DEFAULT_LANGUAGE_MODEL : "not fetched: `models fetch` gets it");
    fact_table_add(facts, "terminal", g_getenv("TERM") ? g_getenv("TERM") : "unknown");
    fact_table_add(facts, "characters",
                   g_str_equal(nl_langinfo(CODESET), "UTF-8")
                       ? "UTF-8"
                       : "ASCII: screens look better with LANG=C.UTF-8");
    examine_workspace(context, facts);
    return true;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "say what is installed and in use, and check the workspace",
    .run = run_doctor,
};

static bool run_version(CommandContext *context, GError **error G_GNUC_UNUSED)
{
    table_add(result_add_table(context->result, "version", COLUMNS(COLUMN("version"))),
              VALUES(value_text(PACKAGE_VERSION)));
    context->result->text = g_strdup("actlex " PACKAGE_VERSION);
    return true;
}

const Command version_command = {
    .name = "version", .summary = "print the version", .run = run_version};
