#include "commands/crossval_options.h"

#include "analysis/crossval_shard.h"
#include "commands/output_file.h"
#include "util/duration_notice.h"

enum { MAX_SHARDS = 1000000 };

const Option estimate_option = {.name = "estimate",
                                OPTION_FLAG,
                                NULL,
                                "only say how long the cross-validation would take",
                                .plain_view = true};
const Option shard_option = {
    .name = "shard",
    OPTION_TEXT,
    "I/N",
    "run only shard I of N, counted from 1, and write its folds to a file for `merge`",
    .mutates = true};
const Option shard_output_option = {.name = "output",
                                    OPTION_TEXT,
                                    "FILE",
                                    "the file that --shard writes (default: COMMAND-I-of-N.shard)",
                                    .completion = COMPLETE_PATH,
                                    .mutates = true};

/* Not every command that cross-validates has these options, so this reads the invocation. */
static const char *given(const CommandContext *context, const Option *option)
{
    return invocation_value(context->invocation, option->name);
}

static char *shard_path(const CommandContext *context, Shard shard)
{
    if (given(context, &shard_output_option))
        return g_strdup(given(context, &shard_output_option));
    return g_strdup_printf("%s-%zu-of-%zu.shard", context->invocation->command->name, shard.index,
                           shard.count);
}

bool shard_from_options(CommandContext *context, Shard *shard, GError **error)
{
    const char *text = given(context, &shard_option);
    *shard = ALL_FITS;
    if (!text)
        return !given(context, &shard_output_option) ||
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

/* The command line that all the shards of a run have in common. The caller frees it. */
static char *unsharded_command(const CommandContext *context)
{
    g_autoptr(Invocation) whole = invocation_copy(context->invocation);
    static const char *const local[] = {"shard",     "output",  "replace",
                                        "workspace", "threads", "device"};
    for (size_t i = 0; i < G_N_ELEMENTS(local); i++)
        invocation_set(whole, local[i], NULL);
    invocation_set(whole, "seed", small_printf("%" G_GUINT64_FORMAT, option_seed(context)).text);
    invocation_set(whole, "where", option_text(context, "where"));
    return invocation_to_line(whole);
}

static bool write_shard(CommandContext *context, const Crossval *crossval, GError **error)
{
    g_autofree char *command = unsharded_command(context);
    g_autoptr(GBytes) bytes = shard_pack(crossval, command);
    g_autofree char *path = shard_path(context, crossval->shard);
    Table *table = result_add_table(context->result, "shard",
                                    COLUMNS(COLUMN("file"), COLUMN("fits", FORMAT_COUNT)));
    table_add(table, VALUES(value_text(path), value_count(crossval->fits->len)));
    return workspace_check(context->study.workspace, error) &&
           output_file_write(context, path, file_content_from_bytes(bytes), error);
}

static void add_estimate(Result *result, CrossvalEstimate estimate)
{
    Table *table = result_add_table(
        result, "estimate",
        COLUMNS(COLUMN("fits", FORMAT_COUNT), COLUMN("stored", FORMAT_COUNT),
                COLUMN("seconds", .use = USE_DATA),
                COLUMN("time", .use = USE_DISPLAY, .heading = "the rest take about")));
    table_add(table, VALUES(value_count(estimate.fits), value_count(estimate.stored),
                            value_real(round(estimate.seconds * 10) / 10),
                            value_text(duration_estimate_text(estimate.seconds).text)));
}

bool crossval_execute(CommandContext *context, Crossval *crossval, GError **error)
{
    if (given(context, &estimate_option)) {
        add_estimate(context->result, crossval_estimate(crossval));
        return true;
    }
    if (!crossval_run(crossval, error))
        return false;
    return !given(context, &shard_option) || write_shard(context, crossval, error);
}

bool crossval_shows_scores(const CommandContext *context)
{
    return !given(context, &estimate_option) && !given(context, &shard_option);
}
