#include "tests/support/test.h"

#include <locale.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

typedef struct {
    char *path;
    void (*run)(void);
} Test;

static GArray *tests;
static GPtrArray *texts;
static const char *last_said = "";

void test_register(const char *file, const char *name, void (*run)(void))
{
    if (!tests)
        tests = g_array_new(false, false, sizeof(Test));
    const char *base = strrchr(file, '/');
    Test test = {g_strdup_printf("%.*s/%s", (int)strlen(base) - 2, base, name), run};
    g_array_append_val(tests, test);
}

void skip_test(const char *reason)
{
    if (!g_test_failed())
        g_test_skip(reason);
}

const char *kept(char *text)
{
    g_ptr_array_add(texts, text);
    return text;
}

void check_text(const char *file, int line, const char *text, const char *part, bool wanted)
{
    if ((text && strstr(text, part)) != wanted)
        g_assertion_message(NULL, file, line, "",
                            format("%s \"%s\" in:\n%.3000s", wanted ? "no" : "unwanted", part,
                                   text ? text : "(null)"));
}

void put_file(const char *path, const char *text)
{
    g_mkdir_with_parents(kept(g_path_get_dirname(path)), 0700);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

const char *file_text(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text ? kept(text) : "";
}

const char *check_command(const char *file, int line, const char *command, int status)
{
    char *out = NULL;
    char *err = NULL;
    int found = 0;
    if (!g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", (char *)command, NULL}, NULL,
                      G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &found, NULL))
        g_error("cannot run a shell");
    last_said = kept(err);
    if (!WIFEXITED(found) || WEXITSTATUS(found) != status || strstr(err, "Sanitizer") ||
        strstr(err, "CRITICAL") || strstr(err, "WARNING"))
        g_assertion_message(NULL, file, line, "",
                            format("`%s` ended with %d, not %d:\n%.3000s", command,
                                   WEXITSTATUS(found), status, err));
    if (g_str_has_suffix(out, "\n"))
        out[strlen(out) - 1] = '\0';
    return kept(out);
}

const char *said(void)
{
    return last_said;
}

const char *rows(const char *sql)
{
    const char *header_end = strchr(ok("actlex --csv sql %s", kept(g_shell_quote(sql))), '\n');
    return kept(g_strdelimit(g_strdup(header_end ? header_end + 1 : ""), "\n", '|'));
}

void execute_sql(const char *sql)
{
    sqlite3 *db = NULL;
    g_assert_cmpint(sqlite3_open("actlex.db", &db), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(db, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
}

const char *column(const char *json, const char *key)
{
    yajl_val array = yajl_tree_parse(json, NULL, 0);
    GString *values = g_string_new(YAJL_IS_ARRAY(array) ? "" : "(no JSON array)");
    for (size_t i = 0; YAJL_IS_ARRAY(array) && i < array->u.array.len; i++) {
        yajl_val value =
            yajl_tree_get(array->u.array.values[i], (const char *[]){key, NULL}, yajl_t_any);
        g_string_append_printf(values, "%s%s", i ? "|" : "",
                               !value                  ? "(no such key)"
                               : YAJL_IS_STRING(value) ? value->u.string
                               : YAJL_IS_NUMBER(value) ? value->u.number.r
                                                       : "null");
    }
    yajl_tree_free(array);
    return kept(g_string_free(values, false));
}

double number(const char *json, const char *key)
{
    const char *values = column(json, key);
    g_assert_true(g_ascii_isdigit(*values));
    return g_ascii_strtod(values, NULL);
}

double top1(const char *table, const char *model, const char *input)
{
    const char *row = strstr(table, format("{\"model\":\"%s\",\"input\":\"%s\"", model, input));
    g_assert_nonnull(row);
    return row ? number(format("[%s", row), "top1") : 0;
}

static void run_test(const void *data)
{
    const Test *test = data;
    texts = g_ptr_array_new_with_free_func(g_free);
    const char *folder = kept(g_dir_make_tmp("actlex-XXXXXX", NULL));
    g_assert_cmpint(chdir(folder), ==, 0);
    g_setenv("HOME", folder, true);
    test->run();
    g_assert_cmpint(chdir("/"), ==, 0);
    ok("rm -r '%s'", folder);
    g_ptr_array_unref(texts);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_set_nonfatal_assertions();
    /* The program is built in the folder above the tests'. */
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *own_folder = g_path_get_dirname(self);
    g_autofree char *path = g_strconcat(own_folder, "/..:", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
    g_setenv("LC_ALL", "C.UTF-8", true);
    g_setenv("G_SLICE", "always-malloc", true); /* or leaks hide in older GLibs */
    g_setenv("ASAN_OPTIONS", "exitcode=99", false);
    g_setenv("LSAN_OPTIONS",
             "print_suppressions=0:suppressions='" SOURCE_FOLDER "/tests/support/leaks.supp'",
             false);
    static const char *const unwanted[] = {
        "XDG_DATA_HOME",  "XDG_CONFIG_HOME", "ACTLEX_CUDA_MODULE",
        "XDG_STATE_HOME", "NO_COLOR",        "LINES",
        "COLUMNS",        "INPUTRC",         "XDG_CACHE_HOME",
        "HF_HOME",        "HF_HUB_CACHE",    "HF_TOKEN"};
    g_setenv("HF_HUB_OFFLINE", "1", true);
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        g_unsetenv(unwanted[i]);
    (void)setlocale(LC_CTYPE, "");
    for (size_t i = 0; i < tests->len; i++)
        g_test_add_data_func(g_array_index(tests, Test, i).path, &g_array_index(tests, Test, i),
                             run_test);
    return g_test_run();
}
