/* flatten MIGRATION...: prints the SQL that makes an empty workspace as the migrations leave it.
 * The build keeps that as queries/schema.sql, since it runs five times as fast as they do. */
#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>

/* A virtual table makes its own shadow tables. */
#define SCHEMA                                                                                     \
    "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL "                                         \
    "AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid"
#define FIRST_ROWS "INSERT INTO settings VALUES ('revision', 0), ('stamp', random());"

static int print_statement(void *data G_GNUC_UNUSED, int count G_GNUC_UNUSED, char **cells,
                           char **names G_GNUC_UNUSED)
{
    return printf("%s;\n\n", cells[0]) < 0;
}

int main(int argc, char **argv)
{
    sqlite3 *db = NULL;
    bool ok = sqlite3_open(":memory:", &db) == SQLITE_OK;
    for (int i = 1; i < argc && ok; i++) {
        g_autofree char *sql = NULL;
        ok = g_file_get_contents(argv[i], &sql, NULL, NULL) &&
             sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
        if (!ok)
            g_printerr("%s: %s\n", argv[i], sql ? sqlite3_errmsg(db) : "cannot be read");
    }
    ok = ok && sqlite3_exec(db, SCHEMA, print_statement, NULL, NULL) == SQLITE_OK &&
         puts(FIRST_ROWS) >= 0;
    sqlite3_close(db);
    return ok ? 0 : 1;
}
