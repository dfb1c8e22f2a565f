/* merge: stores the folds in shard files, and shows the result of the run that they are part of. */
#include "analysis/crossval_shard.h"
#include "commands/handler.h"

/* `*command` is the command line of the earlier files. The first file sets it. */
static bool merge_file(CommandContext *context, const char *path, char **command, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    if (!mapped)
        return fail(error, "there is no such file, or it cannot be read");
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    g_auto(ShardFile) file = {0};
    if (!shard_unpack(bytes, &file, error))
        return false;
    if (!*command)
        *command = g_strdup(file.command);
    if (!g_str_equal(*command, file.command))
        return fail(
            error,
            "it is of `%s`, and the files before it of `%s`\n  merge one comparison at a time",
            file.command, *command);
    g_autoptr(Invocation) whole = command_parse_line(file.command, NULL);
    if (!whole || !whole->command || !command_find_option(whole->command, "shard") ||
        invocation_mutates(whole))
        return fail(error, "the file is damaged");
    if (!command_prepare_condition(context, invocation_value(whole, "where"), error))
        return false;
    g_autoptr(Selection) selection =
        study_select(&context->study, invocation_value(whole, "where"), error);
    Study study = study_with_selection(&context->study, selection);
    return selection && shard_store(&study, &file, error);
}

/* Fails unless the command has nothing left to compute, as its --estimate tells. */
static bool check_complete(CommandContext *context, Invocation *whole, const char *command,
                           GError **error)
{
    invocation_set(whole, "estimate", "");
    g_autoptr(Result) result = command_run_nested(context, whole, error);
    invocation_set(whole, "estimate", NULL);
    if (!result)
        return false;
    const Table *estimate = result_table(result, 0);
    int64_t fits = table_cell(estimate, 0, table_column(estimate, "fits")).integer;
    int64_t stored = table_cell(estimate, 0, table_column(estimate, "stored")).integer;
    return stored == fits ||
           fail(error,
                "the files were merged, but %s of %s are still missing\n  merge the other shards, "
                "or compute the rest here with `%s`",
                text_count(fits - stored).text, text_quantity((uint64_t)fits, "fit").text, command);
}

static bool run_merge(CommandContext *context, GError **error)
{
    if (option_given(context, "where"))
        return fail_as(error, ERROR_USAGE,
                       "the shards say which sessions they are of, so leave --where out, and clear "
                       "any segment");
    g_autofree char *command = NULL;
    for (size_t i = 0; command_argument(context, i); i++) {
        if (!merge_file(context, command_argument(context, i), &command, error)) {
            g_prefix_error(error, "%s: ", command_argument(context, i));
            return false;
        }
    }
    g_autoptr(Invocation) whole = command_parse_line(command, NULL);
    if (!check_complete(context, whole, command, error))
        return false;
    /* Not as a nested command, since the run is to be recorded for the report. */
    CommandContext own = {.interpreter = context->interpreter,
                          .given = context->given,
                          .invocation = whole,
                          .study = study_with_selection(&context->study, NULL)};
    g_autoptr(Result) result = command_execute(&own, error);
    if (!result)
        return false;
    while (result->tables->len > 0)
        g_ptr_array_add(context->result->tables, g_ptr_array_steal_index(result->tables, 0));
    for (size_t i = 0; i < result->notes->len; i++)
        result_note(context->result, "%s", (const char *)result->notes->pdata[i]);
    return true;
}

const Command merge_command = {
    .name = "merge",
    .arguments = "FILE...",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_PATH,
    .group = GROUP_RECOGNITION,
    .summary = "combine the files that --shard wrote, and show the whole run's result",
    .details = "The result is that of one run of the whole `sweep`, `curve` or `predict`. The "
               "workspace must have the sessions and labels that the shards had.",
    .example = "merge sweep-1-of-2.shard sweep-2-of-2.shard",
    .compare = "Use it after a cross-validation was spread over machines with --shard. It has "
               "nothing to do with a vocabulary's merges; `import` adds sessions to a workspace.",
    .needs = NEEDS_WORKSPACE,
    .mutates = true,
    .run = run_merge,
};
