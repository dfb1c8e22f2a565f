#include "import/session_texts.h"

#include "import/io/file_walker.h"
#include "import/table/delimited.h"
#include "util/text.h"

typedef struct {
    const char *column;
    SessionTextCallback *visit;
    void *data;
    GError *error;
} TextFileReader;

static size_t column_named(const GPtrArray *header, const char *names)
{
    for (size_t i = 0; i < header->len; i++) {
        g_autofree char *folded = text_fold(header->pdata[i]);
        if (word_in_list(folded, names))
            return i;
    }
    return SIZE_MAX;
}

static void read_table(Input *input, void *data)
{
    TextFileReader *reader = data;
    GError **error = &reader->error;
    const char *const map[FIELDS] = {[FIELD_INTENTION] = reader->column};
    g_autoptr(DelimitedReader) table = *error ? NULL : delimited_open(input, map, NULL, error);
    if (!table)
        return;
    const char *name = input_source_path(input)->name;
    size_t columns[2] = {column_named(delimited_header(table), "session"),
                         column_named(delimited_header(table), reader->column)};
    if (columns[0] == SIZE_MAX || columns[1] == SIZE_MAX)
        fail(error, "%s: it needs the columns \"session\" and \"%s\"", name, reader->column);
    for (DelimitedRow row; !*error && delimited_next(table, &row, error);) {
        const char *session = columns[0] < row.count ? g_strstrip(row.cells[columns[0]]) : "";
        const char *text = columns[1] < row.count ? g_strstrip(row.cells[columns[1]]) : "";
        if (row.problem)
            g_propagate_error(error, row.problem);
        else if (*session && *text)
            reader->visit(session, text, reader->data, error);
        else if (*session || *text)
            fail(error, "the row has no %s", *session ? reader->column : "session");
        g_prefix_error(error, "%s:%zu: ", name, row.line);
    }
}

static void ignore_skipped_file(const char *name G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static void keep_first_error(const GError *error, void *data)
{
    TextFileReader *reader = data;
    reader->error = reader->error ? reader->error : g_error_copy(error);
}

bool session_texts_read(const char *path, const char *column, SessionTextCallback *visit,
                        void *data, Job *job, GError **error)
{
    TextFileReader reader = {column, visit, data, NULL};
    walk_path(
        &(FileWalker){
            .job = job, .data = &reader, read_table, ignore_skipped_file, keep_first_error},
        path);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return !reader.error && job_check(job, error);
}
