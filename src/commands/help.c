/* help, doctor and version: the program about itself. */
#include "commands/call.h"

#include "base/pattern.h"
#include "compute/devices.h"
#include "language/encoder.h"
#include "language/language_model.h"
#include "models/download.h"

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
    Table *table = result_add_table(
        result, "commands",
        COLUMNS(COLUMN("command"), COLUMN("summary", .prose = true), OPEN_COLUMN, PREVIEW_COLUMN));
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

static bool run_help(Call *call, GError **error)
{
    const Command *command =
        call_argument(call, 0) ? command_named(call_argument(call, 0), error) : NULL;
    if (*error)
        return false;
    GString *text = g_string_new(NULL);
    if (command) {
        g_autofree char *usage = command_usage(command);
        g_string_printf(text, "usage: actlex %s%s\n\n%c%s.%s%s\n", usage,
                        command->options ? " [OPTION...]" : "", g_ascii_toupper(*command->summary),
                        command->summary + 1, command->details ? " " : "",
                        command->details ? command->details : "");
        append_options(text,
                       result_add_table(call->result, command->name,
                                        COLUMNS(COLUMN("option"), COLUMN("help", .prose = true))),
                       "options:", command->options);
    } else {
        explain_all(call->result, text);
    }
    call->result->text = g_string_free(text, false);
    return true;
}

const Command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .most = 1,
    .completion = COMPLETE_COMMAND,
    .summary = "list the commands, or explain one",
    .run = run_help,
};

static void examine_workspace(Call *call, Table *facts)
{
    g_autoptr(GError) error = NULL;
    facts_add(facts, "workspace", sitting_path(call->sitting, call->invocation));
    if (!call_open(call, WORKSPACE_EXISTING, &error)) {
        facts_add(facts, "health",
                  error_is(error, ERROR_NO_DATA) ? "not made yet" : "cannot be opened");
        if (!error_is(error, ERROR_NO_DATA))
            g_ptr_array_add(call->result->problems, g_strdup(error->message));
        return;
    }
    Workspace *workspace = call->study.workspace;
    g_auto(Query) totals = query_start(workspace, "workspace.totals", NO_VALUES);
    if (query_next(&totals))
        facts_add(facts, "holds",
                  text_short("%s, %s, %s",
                             text_quantity((uint64_t)query_int(&totals, 0), "session").text,
                             text_quantity((uint64_t)query_int(&totals, 1), "participant").text,
                             text_quantity((uint64_t)query_int(&totals, 2), "event").text)
                      .text);
    g_autofree char *journal = query_string(workspace, "workspace.journal_mode", NO_VALUES);
    facts_add(facts, "journal", journal);
    g_autoptr(GPtrArray) names = query_strings(workspace, "models.names", VALUES(value_text("")));
    g_autofree char *models = text_list(names, ", ");
    facts_add(facts, "saved models", *models ? models : "none");
    job_stage(call->study.job, 0, "checking the workspace");
    g_autofree char *verdict = query_string(workspace, "workspace.check", NO_VALUES);
    facts_add(facts, "health", verdict);
    if (verdict && !g_str_equal(verdict, "ok"))
        g_ptr_array_add(call->result->problems,
                        g_strdup("the workspace is damaged; import the logs into a new one"));
}

static bool run_doctor(Call *call, GError **error G_GNUC_UNUSED)
{
    if (!venue_choose(call->study.job, 0, &(Venue){0},
                      error)) /* under --device cuda, the GPU must work */
        return false;
    Table *facts = facts_new(call->result, "doctor");
    facts_add(facts, "actlex",
              text_short(PACKAGE_VERSION ", workspace format %d", workspace_format_version()).text);
    facts_add(facts, "SQLite", workspace_library_version());
    facts_add(facts, "PCRE2", pattern_library_version());
    facts_add(
        facts, "GLib",
        text_short("%u.%u.%u", glib_major_version, glib_minor_version, glib_micro_version).text);
    facts_add(facts, "libarchive", archive_version_string() + strlen("libarchive "));
    facts_add(facts, "libcurl", download_library_version());
    g_autoptr(Device) cpu = venue_open((Venue){NULL, job_threads(call->study.job)}, NULL);
    facts_add(facts, "device", cpu->run->describe(cpu).text);
    g_autofree char *card = card_report();
    facts_add(facts, "GPU", card);
    g_autofree char *encoder =
        hub_folder(DEFAULT_ENCODER, encoder_files, HUB_LOOK, call->study.job, NULL);
    facts_add(facts, "encoder", encoder ? DEFAULT_ENCODER : "not fetched: `models fetch` gets it");
    g_autofree char *writer =
        language_model_fetch(DEFAULT_LANGUAGE_MODEL, HUB_LOOK, call->study.job, NULL);
    facts_add(facts, "language model",
              writer ? DEFAULT_LANGUAGE_MODEL : "not fetched: `models fetch` gets it");
    facts_add(facts, "terminal", g_getenv("TERM") ? g_getenv("TERM") : "unknown");
    facts_add(facts, "characters",
              g_str_equal(nl_langinfo(CODESET), "UTF-8")
                  ? "UTF-8"
                  : "ASCII: screens look better with LANG=C.UTF-8");
    examine_workspace(call, facts);
    return true;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "say what is installed and in use, and check the workspace",
    .run = run_doctor,
};

static bool run_version(Call *call, GError **error G_GNUC_UNUSED)
{
    table_add(result_add_table(call->result, "version", COLUMNS(COLUMN("version"))),
              VALUES(value_text(PACKAGE_VERSION)));
    call->result->text = g_strdup("actlex " PACKAGE_VERSION);
    return true;
}

const Command version_command = {
    .name = "version", .summary = "print the version", .run = run_version};
