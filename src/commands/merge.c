#include "commands/merge.h"

#include "analysis/crossval_shard.h"
#include "commands/output_file.h"

enum { MAX_SHARDS = 1000000 };

const Option shard_option = {
    .name = "shard",
    OPTION_TEXT,
    "I/N",
    "do only share I of N, counted from 1, and write it to a file for `merge`",
    .mutates = true};
const Option output_option = {.name = "output",
                              OPTION_TEXT,
                              "FILE",
                              "that file (default COMMAND-I-of-N.shard)",
                              .completion = COMPLETE_PATH,
                              .mutates = true};

static char *shard_path(const CommandContext *context, Shard shard)
{
    return option_given(context, "output")
               ? g_strdup(option_text(context, "output"))
               : g_strdup_printf("%s-%zu-of-%zu.shard", context->invocation->command->name,
                                 shard.index, shard.count);
}

bool call_shard(CommandContext *context, Shard *shard, GError **error)
{
    const char *text = invocation_value(context->invocation, "shard");
    *shard = ALL_FITS;
    if (!text)
        return !invocation_value(context->invocation, "output") ||
               fail_as(error, ERROR_USAGE, "--output goes with --shard");
    g_auto(GStrv) numbers = g_strsplit(text, "/", -1);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(numbers) != 2 ||
        !g_ascii_string_to_unsigned(numbers[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(numbers[0], 10, 1, count, &index, NULL))
        return fail_as(error, ERROR_USAGE, "--shard takes I/N with I from 1 to N, not \"%s\"",
                       text_excerpt(text).text);
    *shard = (Shard){index, count};
    g_autofree char *path = shard_path(context, *shard);
    return output_file_check(context, path, error);
}

bool shard_finish(CommandContext *context, const Experiment *experiment, Shard shard,
                  GError **error)
{
    g_autoptr(Invocation) whole = invocation_copy(context->invocation);
    static const char *const own[] = {"shard",     "output",  "replace",
                                      "workspace", "threads", "device"};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        invocation_set(whole, own[i], NULL);
    invocation_set(whole, "seed", small_printf("%" G_GUINT64_FORMAT, option_seed(context)).text);
    invocation_set(whole, "where", option_text(context, "where"));
    g_autofree char *command = invocation_to_line(whole);
    const GArray *fits = experiment_fits(experiment);
    g_autoptr(GBytes) bytes = shard_pack(&context->study, command, fits);
    g_autofree char *path = shard_path(context, shard);
    table_add(result_add_table(context->result, "shard",
                               COLUMNS(COLUMN("file"), COLUMN("fits", FORMAT_COUNT))),
              VALUES(value_text(path), value_count(fits->len)));
    return workspace_check(context->study.workspace, error) &&
           output_file_write(context, path, file_content_from_bytes(bytes), error);
}

/* `*command` is that of the files before it, or NULL. */
static bool take_file(CommandContext *context, const char *path, char **command, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    g_auto(ShardFile) file = {0};
    if (!bytes)
        return fail(error, "there is no such file, or it cannot be read");
    if (!shard_unpack(bytes, &file, error))
        return false;
    if (*command && !g_str_equal(*command, file.command))
        return fail(
            error,
            "it is of `%s`, and the files before it of `%s`\n  merge one comparison at a time",
            file.command, *command);
    g_autoptr(Invocation) whole = command_parse_line(file.command, NULL);
    if (!whole || !whole->command || !command_find_option(whole->command, "shard") ||
        invocation_mutates(whole))
        return fail(error, "the file is damaged");
    g_autoptr(Selection) selection =
        selection_load(context->study.workspace, invocation_value(whole, "where"), error);
    Study study = study_with_selection(&context->study, selection);
    *command = *command ? *command : g_strdup(file.command);
    return selection && shard_store(&study, &file, error);
}

static bool run_merge(CommandContext *context, GError **error)
{
    if (invocation_option(context->invocation, "where"))
        return fail_as(error, ERROR_USAGE,
                       "the shards say which sessions they are of, so leave --where out");
    g_autofree char *command = NULL;
    for (size_t i = 0; command_argument(context, i); i++) {
        if (!take_file(context, command_argument(context, i), &command, error)) {
            g_prefix_error(error, "%s: ", command_argument(context, i));
            return false;
        }
    }
    g_autoptr(Invocation) whole = command_parse_line(command, NULL);
    invocation_set(whole, "estimate", "");
    g_autoptr(Result) outlook = command_run_nested(context, whole, error);
    if (!outlook)
        return false;
    const Table *estimate = result_table(outlook, 0);
    int64_t fits = table_cell(estimate, 0, table_column(estimate, "fits")).integer;
    int64_t stored = table_cell(estimate, 0, table_column(estimate, "stored")).integer;
    if (stored < fits)
        return fail(error,
                    "the files were taken in, but %s of %s are still missing\n  merge the other "
                    "shards, or compute the rest here with `%s`",
                    text_count(fits - stored).text, text_quantity((uint64_t)fits, "fit").text,
                    command);
    invocation_set(whole, "estimate", NULL);
    CommandContext own = {context->interpreter, whole, study_with_selection(&context->study, NULL),
                          NULL, false};
    g_autoptr(Result) result = command_execute(&own, error);
    while (result && result->tables->len > 0)
        g_ptr_array_add(context->result->tables, g_ptr_array_steal_index(result->tables, 0));
    return result != NULL;
}

const Command merge_command = {
    .name = "merge",
    .arguments = "FILE...",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_PATH,
    .summary = "take in the files that --shard wrote, and show their comparison",
    .details = "The result is that of one run of the whole `sweep` or `curve`. The workspace must "
               "have the sessions and labels that the shards had.",
    .needs = NEEDS_WORKSPACE,
    .mutates = true,
    .run = run_merge,
};
