/* What every command answers on the demo, as recorded in tests/golden. */
#include "tests/support/transcript.h"

#define GOLDEN SOURCE_FOLDER "/tests/golden/"
/* A row a line, without timings and sizes. */
#define JSON_ROWS                                                                                  \
    "sed -E 's/\\},\\{/},\\n{/g; s/(seconds|windows_per_s|bytes)\":[0-9.e+-]+/\\1\":0/g' .output"

static void check_on_demo(const char *name)
{
    ok("actlex -w actlex.db demo");
    check_transcript(format(GOLDEN "%s.txt", name), JSON_ROWS);
}

TEST(data)
{
    check_transcript(GOLDEN "data.txt", JSON_ROWS);
}

TEST(vocabulary)
{
    check_on_demo("vocabulary");
}

TEST(journeys)
{
    check_on_demo("journeys");
}

TEST(recognition)
{
    check_on_demo("recognition");
}

TEST(measures)
{
    check_on_demo("measures");
}

TEST(prediction)
{
    check_on_demo("prediction");
}

TEST(summaries)
{
    check_on_demo("summaries");
}

TEST(every_command_with_a_table_of_results_is_recorded)
{
    /* These write files, need a language model, describe the program or set its state; other tests
     * run them. */
    const char *recorded =
        format("%s --json segment --json tune --json report --json export --json repl --json run "
               "--json history --json help --json complete --json doctor --json version ",
               ok("cat " GOLDEN "*.txt | grep '^\\$ ' | tr '\\n' ' '"));
    g_auto(GStrv) names = g_strsplit(column(ok("actlex help --json"), "command"), "|", -1);
    g_assert_cmpuint(g_strv_length(names), >, 40);
    for (char **name = names; *name; name++)
        assert_has(recorded, format("--json %s ", *name));
}
