#include "commands/merge.h"

#include "analysis/shards.h"
#include "commands/outputs.h"

enum { MOST_SHARDS = 1000000 };

const Option shard_option = {
    .name = "shard",
    OPTION_TEXT,
    "I/N",
    "do only share I of N, counted from 1, and write it to a file for `merge`",
    .once = true};
const Option output_option = {.name = "output",
                              OPTION_TEXT,
                              "FILE",
                              "that file (default COMMAND-I-of-N.shard)",
                              .completion = COMPLETE_PATH,
                              .once = true};

static char *shard_path(const Call *call, Shard shard)
{
    return call_flag(call, "output")
               ? g_strdup(call_text(call, "output"))
               : g_strdup_printf("%s-%zu-of-%zu.shard", call->invocation->command->name,
                                 shard.index, shard.count);
}

bool call_shard(Call *call, Shard *shard, GError **error)
{
    const char *text = invocation_value(call->invocation, "shard");
    *shard = ALL_FITS;
    if (!text)
        return !invocation_value(call->invocation, "output") ||
               fail_as(error, ERROR_USAGE, "--output goes with --shard");
    g_auto(GStrv) numbers = g_strsplit(text, "/", -1);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(numbers) != 2 ||
        !g_ascii_string_to_unsigned(numbers[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(numbers[0], 10, 1, count, &index, NULL))
        return fail_as(error, ERROR_USAGE, "--shard takes I/N with I from 1 to N, not \"%s\"",
                       text_excerpt(text).text);
    *shard = (Shard){index, count};
    g_autofree char *path = shard_path(call, *shard);
    return call_may_write_output(call, path, error);
}

bool shard_finish(Call *call, const Experiment *experiment, Shard shard, GError **error)
{
    g_autoptr(Invocation) whole = invocation_copy(call->invocation);
    static const char *const own[] = {"shard",     "output",  "replace",
                                      "workspace", "threads", "device"};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        invocation_set(whole, own[i], NULL);
    invocation_set(whole, "seed", text_short("%" G_GUINT64_FORMAT, call_seed(call)).text);
    invocation_set(whole, "where", call_text(call, "where"));
    g_autofree char *command = invocation_line(whole);
    const GArray *fits = experiment_fits(experiment);
    g_autoptr(GBytes) bytes = shard_pack(&call->study, command, fits);
    g_autofree char *path = shard_path(call, shard);
    table_add(result_add_table(call->result, "shard",
                               COLUMNS(COLUMN("file"), COLUMN("fits", FORMAT_COUNT))),
              VALUES(value_text(path), value_count(fits->len)));
    return workspace_check(call->study.workspace, error) &&
           call_write_output(call, path, content_of_bytes(bytes), error);
}

/* `*command` is that of the files before it, or NULL. */
static bool take_file(Call *call, const char *path, char **command, GError **error)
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
    g_autoptr(Invocation) whole = invocation_parse_line(file.command, NULL);
    if (!whole || !whole->command || !command_option(whole->command, "shard") ||
        invocation_changes(whole))
        return fail(error, "the file is damaged");
    g_autoptr(Selection) selection =
        selection_load(call->study.workspace, invocation_value(whole, "where"), error);
    Study study = study_narrowed(&call->study, selection);
    *command = *command ? *command : g_strdup(file.command);
    return selection && shard_store(&study, &file, error);
}

static bool run_merge(Call *call, GError **error)
{
    if (invocation_setting(call->invocation, "where"))
        return fail_as(error, ERROR_USAGE,
                       "the shards say which sessions they are of, so leave --where out");
    g_autofree char *command = NULL;
    for (size_t i = 0; call_argument(call, i); i++) {
        if (!take_file(call, call_argument(call, i), &command, error)) {
            g_prefix_error(error, "%s: ", call_argument(call, i));
            return false;
        }
    }
    g_autoptr(Invocation) whole = invocation_parse_line(command, NULL);
    invocation_set(whole, "estimate", "");
    g_autoptr(Result) outlook = call_within(call, whole, error);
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
    Call own = {call->sitting, whole, study_narrowed(&call->study, NULL), NULL, false};
    g_autoptr(Result) result = call_perform(&own, error);
    while (result && result->tables->len > 0)
        g_ptr_array_add(call->result->tables, g_ptr_array_steal_index(result->tables, 0));
    return result != NULL;
}

const Command merge_command = {
    .name = "merge",
    .arguments = "FILE...",
    .least = 1,
    .most = ANY_NUMBER,
    .completion = COMPLETE_PATH,
    .summary = "take in the files that --shard wrote, and show their comparison",
    .details = "The result is that of one run of the whole `sweep` or `curve`. The workspace must "
               "have the sessions and labels that the shards had.",
    .needs = NEEDS_WORKSPACE,
    .acts = true,
    .run = run_merge,
};
