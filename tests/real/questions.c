/* `find` against `match`, on model-labelled questions. ACTLEX_QUESTIONS names another file of them,
 * with the columns log, question and pattern. With --verbose, each question gets a line that starts
 * "# question", and has the mode, F1, log, question, labelled pattern and pattern read, between
 * tabs. */
#include "tests/real/models.h"
#include "tests/support/logs.h"

#include "llm/encoder.h"
#include "util/random.h"
#include "util/string_table.h"

#define LABELS SOURCE_FOLDER "/tests/labels/"

enum { SIMULATED_SESSIONS = 1500 };

/* Random sessions of the actions that question-logs.tsv lists for the log. False if it has none. */
static bool simulate(const char *log)
{
    const char *line = strstr(file_text(LABELS "question-logs.tsv"), format("\n%s\t", log));
    if (!line)
        return false;
    line += strlen(log) + 2;
    g_auto(GStrv) actions = g_strsplit(format("%.*s", (int)strcspn(line, "\n"), line), ",", -1);
    g_autoptr(GString) text = g_string_new("participant,session,time_s,action\n");
    Random random = {1};
    for (int session = 0; session < SIMULATED_SESSIONS; session++)
        for (uint32_t left = 1 + random_below(&random, 25), time = 0; left > 0; left--) {
            g_string_append_printf(text, "p%d,s%d,%u,%s\n", session, session, time,
                                   actions[random_below(&random, g_strv_length(actions))]);
            time += 1U << random_below(&random, 18);
        }
    put_file(format("%s.csv", log), text->str);
    return true;
}

static void import_once(const char *log)
{
    if (g_file_test(format("%s.db", log), G_FILE_TEST_EXISTS))
        return;
    ok("actlex -w %s.db import %s%s.*", log, simulate(log) ? "" : "\"$ACTLEX_DATA\"/", log);
}

/* The first column of some CSV, without its heading. */
static StringTable *sessions_in(const char *csv)
{
    StringTable *sessions = string_table_new();
    for (const char *line = strchr(csv, '\n'); line; line = strchr(line + 1, '\n')) {
        g_autofree char *name = g_strndup(line + 1, strcspn(line + 1, ",\n"));
        string_table_add(sessions, name);
    }
    return sessions;
}

static double f1_of(const StringTable *found, const StringTable *right)
{
    size_t both = 0;
    for (size_t i = 0; i < found->count; i++)
        both += string_table_find(right, found->items[i]) != NO_STRING;
    return found->count + right->count ? 2.0 * (double)both / (found->count + right->count) : 1;
}

static double grade(const char *log, const char *question, const char *pattern, const char *by)
{
    import_once(log);
    const char *find = format("actlex -w %s.db find --by %s", log, by);
    const char *quoted = kept(g_shell_quote(question));
    g_autoptr(StringTable) found = sessions_in(ok("%s --csv -- %s", find, quoted));
    g_autoptr(StringTable) right =
        sessions_in(ok("actlex -w %s.db match --csv -- %s", log, kept(g_shell_quote(pattern))));
    double f1 = f1_of(found, right);
    if (g_test_verbose())
        g_test_message("question\t%s\t%.3f\t%s\t%s\t%s\t%s", by, f1, log, question, pattern,
                       ok("%s --top 1 -- %s 2>&1 | sed -n 1p", find, quoted));
    return f1;
}

static double mean_f1(const char *by)
{
    const char *path = g_getenv("ACTLEX_QUESTIONS");
    g_auto(GStrv) lines = g_strsplit(file_text(path ? path : LABELS "questions-dev.tsv"), "\n", -1);
    double sum = 0;
    size_t count = 0;
    for (char **line = lines + 1; *line && **line; line++, count++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", 3);
        g_assert_cmpuint(g_strv_length(cells), ==, 3);
        sum += grade(cells[0], cells[1], cells[2], by);
    }
    g_test_message("mean F1 by %s: %.3f over %zu questions", by, sum / (double)count, count);
    return sum / (double)count;
}

TEST(by_words)
{
    if (import_real("sepsis.csv.gz"))
        g_assert_cmpfloat(mean_f1("words"), >=, 0.9);
}

#ifndef __SANITIZE_ADDRESS__ /* under which ranking by meaning takes minutes */
TEST(by_words_and_meaning)
{
    if (import_real("sepsis.csv.gz") && fetch_model(DEFAULT_ENCODER))
        g_assert_cmpfloat(mean_f1("both"), >=, 0.9);
}
#endif
