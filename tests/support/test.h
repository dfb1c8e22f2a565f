/* Tests register themselves, and each runs in an empty folder of its own. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

void test_register(const char *file, const char *name, void (*run)(void));

#define TEST(name)                                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(__FILE__, #name, test_##name);                                               \
    }                                                                                              \
    static void test_##name(void)

/* Marks the test as skipped, unless it has failed already: GLib would forget the failure. */
void skip_test(const char *reason);

/* Takes the text, and frees it when the test ends. */
const char *kept(char *text);
#define format(...) kept(g_strdup_printf(__VA_ARGS__))

void check_text(const char *file, int line, const char *text, const char *part, bool wanted);
#define assert_has(text, part) check_text(__FILE__, __LINE__, (text), (part), true)
#define assert_lacks(text, part) check_text(__FILE__, __LINE__, (text), (part), false)
#define assert_is(text, expected) g_assert_cmpstr((text), ==, (expected))

#define assert_same_bytes(a, b, size) g_assert_cmpint(memcmp((a), (b), (size)), ==, 0)

void put_file(const char *path, const char *text);
const char *file_text(const char *path);

/* Runs a shell command, in which `actlex` is the program under test. Returns its standard output
 * without the last line feed; said() is its standard error. */
const char *check_command(const char *file, int line, const char *command, int status);
const char *said(void);
#define ok(...) check_command(__FILE__, __LINE__, format(__VA_ARGS__), 0)
#define assert_fails(status, command, reason)                                                      \
    (check_command(__FILE__, __LINE__, (command), (status)), assert_has(said(), (reason)))

/* A statement's rows in actlex.db, as CSV without the header, and with "|" between them. */
const char *rows(const char *sql);
/* Runs statements on actlex.db through SQLite itself, as another program would. */
void execute_sql(const char *sql);
/* The values of one key in a command's JSON, with "|" between them. */
const char *column(const char *json, const char *key);
double number(const char *json, const char *key);
/* Of one row of `predict --json`. */
double top1(const char *table, const char *model, const char *input);
