/* Command lines: parsing, printing and completing them. */
#include "cli/completion.h"
#include "commands/table.h"
#include "tests/support/logs.h"

static const char *reprinted(const char *line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Invocation) invocation = command_parse_line(line, &error);
    return invocation ? kept(invocation_to_line(invocation)) : format("%s", error->message);
}

TEST(free_text_needs_no_quotes)
{
    assert_is(reprinted("find what's on --top 3"), "find \"what's on\" --top 3");
    assert_is(reprinted("sql SELECT 'a --top b', \"c\" --csv"),
              "sql 'SELECT '\\''a --top b'\\'', \"c\"'");
    assert_is(reprinted("find --top 3 red shoes"), "find 'red shoes' --top 3");
    assert_is(reprinted("actlex recognize --window=10"), "recognise --window 10");
}

TEST(a_printed_line_parses_to_itself)
{
    static const char *const lines[] = {
        "show -- -odd", "show 'a #b'", "label 'it'\\''s' --set 'k=$x \"y\"'",
        "find 'two words' --where \"task = 'a'\"", "import a b --map x= --replace"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_lacks(reprinted(lines[i]), "help");
        assert_is(reprinted(reprinted(lines[i])), reprinted(lines[i]));
    }
}

TEST(wrong_lines_say_what_is_wrong)
{
    assert_has(reprinted("vocb"), "did you mean `vocab`");
    assert_has(reprinted("vocab --top 0"), "--top takes a whole number from 1");
    assert_has(reprinted("vocab --top 1.5"), "--top takes a whole number");
    assert_has(reprinted("vocab --top 1 --top 2"), "given twice");
    assert_has(reprinted("vocab --modality eyes"), "it takes keyboard, mouse, both, actions");
    assert_has(reprinted("vocab --nope"), "unknown option --nope");
    assert_has(reprinted("vocab extra"), "one argument too many");
    assert_has(reprinted("compare a"), "compare A B");
    assert_has(reprinted("show 'a"), "never closed");
}

static const char *completed(const char *line)
{
    g_autoptr(Invocation) launch = invocation_new(NULL);
    g_autoptr(Interpreter) interpreter =
        interpreter_new(&command_table, launch, (Frontend){0}, NULL);
    size_t start = 0;
    g_autoptr(GPtrArray) found = complete_line(interpreter, line, &start);
    return format("%zu %s", start, kept(text_list(found, ", ")));
}

TEST(completion_knows_commands_options_values_and_paths)
{
    import_two_tasks();
    put_file("my logs/a.csv", "");
    assert_is(completed("le"), "0 learn, lengths");
    assert_is(completed("vocab --m"), "6 --match, --merges, --modality");
    assert_is(completed("vocab --sort "), "13 count, length, surprise");
    assert_is(completed("show p2"), "5 p2-one, p2-two");
    assert_is(completed("compare one t"), "12 two");
    assert_is(completed("import my"), "7 my\\ logs/");
    assert_is(completed("import my\\ logs/"), "7 my\\ logs/a.csv");
}
