/* The manual is true: its examples print what it shows, and its links lead somewhere.
 * `ACTLEX_RECORD=1 build/tests/test-commands -p /manual` records the examples' output again. */
#include "tests/support/transcript.h"

/* The examples leave out standard error, whose notes have paths and estimates of time. */
#define STANDARD_OUTPUT "cat .output"

/* The paths that a shell command prints, one a line, when run at the top of the source tree. */
static GStrv source_files(const char *command)
{
    return g_strsplit(ok("cd '%s' && %s", SOURCE_FOLDER, command), "\n", -1);
}

static const char *source_path(const char *relative)
{
    return format("%s/%s", SOURCE_FOLDER, relative);
}

TEST(the_tutorial_shows_real_output)
{
    check_transcript(source_path("docs/tutorial.md"), STANDARD_OUTPUT);
}

/* The guide to studies runs on real data, in tests/real/measures.c. */
TEST(the_guides_show_real_output)
{
    g_auto(GStrv) pages =
        source_files("grep -rl '^```console' docs | grep -v -e tutorial.md -e /study.md");
    ok("actlex -w demo.db demo");
    for (char **page = pages; *page; page++) {
        ok("rm -f actlex.db* && cp demo.db actlex.db");
        check_transcript(source_path(*page), STANDARD_OUTPUT);
    }
}

static const char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return kept(g_regex_replace(regex, text, -1, 0, replacement, 0, NULL));
}

static const char *without_code_blocks(const char *path)
{
    return replaced(file_text(path), "(?s)^```.*?^```", "");
}

/* GitHub makes a heading's anchor by dropping punctuation, and joining the words with hyphens. */
static bool has_anchor(const char *path, const char *anchor)
{
    g_auto(GStrv) lines = g_strsplit(without_code_blocks(path), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line != '#')
            continue;
        const char *words = replaced(*line, "^#+ |[^\\w -]", "");
        if (g_str_equal(anchor, g_strdelimit((char *)kept(g_utf8_strdown(words, -1)), " ", '-')))
            return true;
    }
    return false;
}

/* `link` is FILE, FILE#ANCHOR or #ANCHOR, relative to the page at `path`. */
static bool link_resolves(const char *path, const char *link)
{
    g_auto(GStrv) parts = g_strsplit(link, "#", 2);
    const char *target = path;
    if (*parts[0])
        target = format("%s/%s", kept(g_path_get_dirname(path)), parts[0]);
    if (!g_file_test(target, G_FILE_TEST_EXISTS))
        return false;
    return !parts[1] || has_anchor(target, parts[1]);
}

TEST(every_relative_link_resolves)
{
    g_autoptr(GRegex) links = g_regex_new("\\]\\((?!https?:)([^) ]+)\\)", 0, 0, NULL);
    g_auto(GStrv) pages = source_files("find ./*.md docs adapters -name '*.md'");
    g_autoptr(GString) broken = g_string_new(NULL);
    size_t checked = 0;
    for (char **page = pages; *page; page++) {
        const char *path = source_path(*page);
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(links, without_code_blocks(path), 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            const char *link = kept(g_match_info_fetch(match, 1));
            if (!link_resolves(path, link))
                g_string_append_printf(broken, "%s: %s; ", *page, link);
            checked++;
        }
    }
    assert_is(broken->str, "");
    g_assert_cmpuint(checked, >, 100);
}

TEST(the_readme_repeats_the_first_paragraph_on_privacy)
{
    g_auto(GStrv) paragraphs = g_strsplit(file_text(source_path("docs/privacy.md")), "\n\n", 3);
    const char *readme = replaced(file_text(source_path("README.md")), "\\[|\\]\\(.*?\\)", "");
    assert_has(replaced(readme, "\\s+", " "), replaced(paragraphs[1], "\\s+", " "));
}
