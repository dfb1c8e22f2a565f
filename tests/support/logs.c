#include "tests/support/logs.h"

const char *typing(const char *participant, const char *session, const char *task, const char *text,
                   int times)
{
    GString *log = g_string_new(NULL);
    for (size_t i = 0; i < 2 * strlen(text) * (size_t)times; i++) {
        char key = text[i / 2 % strlen(text)];
        g_string_append_printf(log, "%s,%s,%s,%zu,%s,%s\n", participant, session, task, 100 * i,
                               i % 2 ? "keyup" : "keydown",
                               key == ' ' ? "Space" : (char[]){key, '\0'});
    }
    return kept(g_string_free(log, false));
}

const char *visits(const char *name, int count, const char *actions)
{
    GString *rows = g_string_new(NULL);
    g_auto(GStrv) names = g_strsplit(actions, " ", -1);
    for (int visit = 1; visit <= count; visit++)
        for (int i = 0; names[i]; i++)
            g_string_append_printf(rows, "%s%d,%s%d,%d,%s\n", name, visit, name, visit, i,
                                   names[i]);
    return kept(g_string_free(rows, false));
}

void import_text(const char *path, const char *text)
{
    put_file(path, text);
    ok("actlex import '%s'", path);
}

void import_two_tasks(void)
{
    const char *log = KEY_HEADER;
    for (int i = 1; i <= 4; i++) {
        const char *who = format("p%d", i);
        log = format("%s%s%s", log, typing(who, format("p%d-one", i), "one", "ab", 50),
                     typing(who, format("p%d-two", i), "two", "cd", 25));
    }
    import_text("two-tasks.csv", log);
}

bool import_real(const char *names)
{
    if (!g_getenv("ACTLEX_DATA")) {
        skip_test("ACTLEX_DATA is not set");
        return false;
    }
    ok("here=$PWD; cd \"$ACTLEX_DATA\" && actlex -w \"$here/actlex.db\" import %s", names);
    return true;
}
