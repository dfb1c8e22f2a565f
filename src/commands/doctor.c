/* doctor: the libraries, devices and models in use, and the health of the workspace. */
#include "commands/handler.h"

#include "analysis/installation.h"
#include "hub/download.h"
#include "util/pattern.h"

#include <archive.h>
#include <langinfo.h>

#define NOT_FETCHED "not fetched: `models fetch` gets it"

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
    WorkspaceTotals totals = workspace_totals(workspace);
    fact_table_add(facts, "holds",
                   small_printf("%s, %s, %s", text_quantity(totals.sessions, "session").text,
                                text_quantity(totals.participants, "participant").text,
                                text_quantity(totals.events, "event").text)
                       .text);
    g_autofree char *journal = workspace_journal_mode(workspace);
    fact_table_add(facts, "journal", journal);
    g_autoptr(GPtrArray) names = saved_model_names(workspace, "");
    g_autofree char *models = text_list(names, ", ");
    fact_table_add(facts, "saved models", *models ? models : "none");
    g_autofree char *verdict = workspace_quick_check(workspace);
    fact_table_add(facts, "health", verdict);
    if (verdict && !g_str_equal(verdict, "ok"))
        g_ptr_array_add(context->result->problems,
                        g_strdup("the workspace is damaged; import the logs into a new one"));
}

static bool run_doctor(CommandContext *context, GError **error)
{
    g_auto(Installation) installation = {0};
    if (!installation_inspect(context->study.job, &installation, error))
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
    fact_table_add(facts, "device", installation.cpu);
    fact_table_add(facts, "GPU", installation.gpu);
    fact_table_add(facts, "encoder", installation.encoder ? installation.encoder : NOT_FETCHED);
    fact_table_add(facts, "language model",
                   installation.language_model ? installation.language_model : NOT_FETCHED);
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
    .group = GROUP_SHELL,
    .summary = "say what is installed and in use, and check the workspace",
    .example = "doctor",
    .compare = "Run this when something does not work. It also lists the models saved in the "
               "workspace, whereas `models` lists the downloaded ones.",
    .run = run_doctor,
};
