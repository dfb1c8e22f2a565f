#include "import/io/xlsx.h"

#include "import/io/xlsx_numbers.h"
#include "import/io/xml_stream.h"
#include "import/limits.h"
#include "util/text.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    MAX_ROWS = 1 << 20, /* Excel's own limit */
    MAX_SHEETS = 200,
};

/* A cell that is merged with those below it. */
typedef struct {
    size_t end_row; /* the first row, from 0, that it does not cover */
    char *csv;      /* its value */
} MergedCell;

typedef struct {
    const SourcePath *source;
    Job *job;
    GError **error;
    GString *zip;
    CompressionCount *sizes;
    size_t text_bytes;    /* of the shared strings and the finished sheets */
    GHashTable *parts;    /* a relationship's id -> the part's name in the zip file */
    GPtrArray *sheet_ids; /* of char *: each visible sheet's relationship, then its name */
    GPtrArray *strings;   /* of char *: the shared strings */
    GHashTable *formats;  /* the id of a number format of the workbook's own -> SHOWS flags */
    GByteArray *styles;   /* the SHOWS flags of each cell style */
    bool in_cell_styles;  /* inside <cellXfs> */
    bool in_phonetic;     /* inside <rPh>, a reading aid that is no part of the text */
    bool from_1904;       /* days count from 1904 */
    GString *value;       /* of the open string or cell */
    GString *csv;         /* of the open sheet */
    size_t rows;          /* lines ended in `csv` */
    size_t column, width; /* the column that the open line has reached; the most so far */
    size_t cell_column;   /* of the open cell, from 0 */
    char cell_type;       /* the first letter of its `t`, with 'i' for any string of its own */
    unsigned cell_shows;
    bool has_cells;
    bool wrote_cell;    /* in `column` */
    GHashTable *merges; /* the cell_key() of each of the sheet's MergedCells -> its `end_row` */
    GArray *merged;     /* of MergedCell, by column: the last that began there */
} Workbook;

static size_t number_in(const char *text)
{
    return text ? (size_t)g_ascii_strtoull(text, NULL, 10) : 0;
}

static unsigned shown_by_format(const Workbook *book, size_t id)
{
    void *own = NULL;
    if (g_hash_table_lookup_extended(book->formats, GSIZE_TO_POINTER(id), NULL, &own))
        return GPOINTER_TO_UINT(own);
    return xlsx_built_in_format_shows(id);
}

static void append_quoted(GString *csv, const char *text)
{
    g_string_append_c(csv, '"');
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            g_string_append_c(csv, '"');
        g_string_append_c(csv, *at);
    }
    g_string_append_c(csv, '"');
}

/* A character that XML cannot hold is written as in _x000D_. */
static void append_unescaped(GString *value, const char *text)
{
    for (const char *at = text; *at; at++) {
        gunichar character = 0;
        if (at[0] == '_' && at[1] == 'x' && strspn(at + 2, G_CSET_DIGITS "ABCDEFabcdef") == 4 &&
            at[6] == '_')
            character = (gunichar)g_ascii_strtoull(at + 2, NULL, 16);
        if (character && g_unichar_validate(character)) {
            g_string_append_unichar(value, character);
            at += 6;
        } else {
            g_string_append_c(value, *at);
        }
    }
}

/* Reads a place such as B7 at the start of `*text`, and moves past it. Both numbers count from 1,
 * and are 0 if absent. */
static void read_place(const char **text, size_t *column, size_t *row)
{
    for (*column = 0; g_ascii_isupper(**text) && *column <= MAX_TABLE_COLUMNS; ++*text)
        *column = 26 * *column + (size_t)(**text - 'A' + 1);
    *row = MIN(number_in(*text), MAX_ROWS);
    *text += strspn(*text, G_CSET_DIGITS);
}

static void *cell_key(size_t column, size_t row)
{
    return GSIZE_TO_POINTER(row * MAX_TABLE_COLUMNS + column);
}

/* Only the first column of a range is filled, so that a title over several stays one cell. */
static void add_merge(Workbook *book, const char *range)
{
    size_t column = 0;
    size_t first = 0;
    size_t last = 0;
    read_place(&range, &column, &first);
    range += *range == ':';
    read_place(&range, &(size_t){0}, &last);
    if (column > 0 && column <= MAX_TABLE_COLUMNS && first > 0 && last > first &&
        g_hash_table_insert(book->merges, cell_key(column - 1, first - 1), GSIZE_TO_POINTER(last)))
        book->text_bytes += 4 * sizeof(void *);
}

static void merged_cell_clear(void *cell)
{
    g_free(((MergedCell *)cell)->csv);
}

/* The value of the merged cell that covers this column of the open row; or NULL. */
static const char *merged_value(const Workbook *book, size_t column)
{
    const MergedCell *cell =
        column < book->merged->len ? &g_array_index(book->merged, MergedCell, column) : NULL;
    return cell && book->rows < cell->end_row ? cell->csv : NULL;
}

/* Keeps the value that was just written, if the open cell starts a range. */
static void start_merged(Workbook *book, const char *csv)
{
    size_t end_row =
        GPOINTER_TO_SIZE(g_hash_table_lookup(book->merges, cell_key(book->column, book->rows)));
    if (end_row == 0)
        return;
    g_array_set_size(book->merged, MAX(book->merged->len, (unsigned)book->column + 1));
    MergedCell *cell = &g_array_index(book->merged, MergedCell, book->column);
    g_free(cell->csv);
    *cell = (MergedCell){end_row, g_strdup(csv)};
}

static void finish_column(Workbook *book)
{
    if (!book->wrote_cell && merged_value(book, book->column))
        g_string_append(book->csv, merged_value(book, book->column));
    book->wrote_cell = false;
}

static void move_to_column(Workbook *book, size_t column)
{
    for (; book->column < column; book->column++) {
        finish_column(book);
        g_string_append_c(book->csv, ',');
    }
}

static void end_cell(XmlStream *xml, Workbook *book)
{
    size_t index = number_in(book->value->str);
    if (book->value->len == 0 || merged_value(book, book->cell_column))
        return;
    if (book->cell_column >= MAX_TABLE_COLUMNS) {
        xml_refuse(xml, ERROR_FAILED,
                   small_printf("a sheet has over %d columns", MAX_TABLE_COLUMNS).text);
        return;
    }
    move_to_column(book, book->cell_column);
    book->width = MAX(book->width, book->column);
    book->has_cells = book->wrote_cell = true;
    size_t start = book->csv->len;
    if (book->cell_type == 's' && index >= book->strings->len)
        xml_refuse(xml, ERROR_FAILED, "the workbook is damaged: a cell's text is missing");
    else if (book->cell_type == 's')
        append_quoted(book->csv, book->strings->pdata[index]);
    else if (book->cell_type == 'b')
        g_string_append(book->csv, index ? "true" : "false");
    else if (book->cell_type == 'n')
        xlsx_append_number(book->csv, book->value->str, book->cell_shows, book->from_1904);
    else
        append_quoted(book->csv, book->value->str);
    start_merged(book, book->csv->str + start);
}

static void start_cell(Workbook *book, const char **attributes)
{
    const char *place = xml_attribute(attributes, "r");
    const char *type = xml_attribute(attributes, "t");
    size_t style = number_in(xml_attribute(attributes, "s"));
    size_t column = 0;
    if (place)
        read_place(&place, &column, &(size_t){0});
    book->cell_column = column > 0 ? column - 1 : book->cell_column + 1;
    book->cell_type = 'n';
    if (type)
        book->cell_type = (char)(g_str_equal(type, "str") ? 'i' : *type);
    book->cell_shows = style < book->styles->len ? book->styles->data[style] : 0;
    g_string_truncate(book->value, 0);
}

/* These two read the shared strings and the sheets. */
static void start_content(XmlStream *xml, const char *name, const char **attributes, void *data)
{
    Workbook *book = data;
    if (g_str_equal(name, "c")) {
        start_cell(book, attributes);
    } else if (g_str_equal(name, "row")) {
        size_t row = MIN(number_in(xml_attribute(attributes, "r")), MAX_ROWS);
        for (; book->rows + 1 < row; book->rows++)
            g_string_append_c(book->csv, '\n');
        book->column = 0;
        book->cell_column = SIZE_MAX;
    } else if (g_str_equal(name, "rPh")) {
        book->in_phonetic = true;
    } else if (g_str_equal(name, "mergeCell") && xml_attribute(attributes, "ref")) {
        add_merge(book, xml_attribute(attributes, "ref"));
        xml_end_record(xml);
    }
}

static void end_content(XmlStream *xml, const char *name, const char *text, void *data)
{
    Workbook *book = data;
    if ((g_str_equal(name, "v") || g_str_equal(name, "t")) && !book->in_phonetic) {
        append_unescaped(book->value, text);
    } else if (g_str_equal(name, "c")) {
        end_cell(xml, book);
    } else if (g_str_equal(name, "rPh")) {
        book->in_phonetic = false;
    } else if (g_str_equal(name, "si")) {
        g_ptr_array_add(book->strings, g_strdup(book->value->str));
        book->text_bytes += book->value->len + 4 * sizeof(char *);
        g_string_truncate(book->value, 0);
        xml_end_record(xml);
    } else if (g_str_equal(name, "row")) {
        if (book->csv->len > 0 && book->csv->str[book->csv->len - 1] != '\n') {
            move_to_column(book, book->width);
            finish_column(book);
        }
        g_string_append_c(book->csv, '\n');
        book->rows++;
        xml_end_record(xml);
        job_check(book->job, book->error);
    }
    if (book->text_bytes + book->csv->len > MAX_WORKBOOK_BYTES)
        xml_refuse(
            xml, ERROR_FAILED,
            small_printf("the workbook holds over %d MB; save it as CSV", MAX_WORKBOOK_BYTES >> 20)
                .text);
}

/* These two read the workbook's part, its relationships and the styles. */
static void start_structure(XmlStream *xml G_GNUC_UNUSED, const char *name, const char **attributes,
                            void *data)
{
    Workbook *book = data;
    size_t format = number_in(xml_attribute(attributes, "numFmtId"));
    const char *target = xml_attribute(attributes, "Target");
    if (g_str_equal(name, "Relationship") && target && xml_attribute(attributes, "Id")) {
        g_autofree char *part = g_canonicalize_filename(target, "/xl");
        g_hash_table_insert(book->parts, g_strdup(xml_attribute(attributes, "Id")),
                            g_strdup(part + 1));
    } else if (g_str_equal(name, "sheet") && xml_attribute(attributes, "id") &&
               xml_attribute(attributes, "name")) {
        const char *state = xml_attribute(attributes, "state");
        if (state && !g_str_equal(state, "visible"))
            return;
        g_ptr_array_add(book->sheet_ids, g_strdup(xml_attribute(attributes, "id")));
        g_ptr_array_add(book->sheet_ids, g_strdup(xml_attribute(attributes, "name")));
    } else if (g_str_equal(name, "workbookPr") && xml_attribute(attributes, "date1904")) {
        book->from_1904 = word_in_list(xml_attribute(attributes, "date1904"), "1 true");
    } else if (g_str_equal(name, "numFmt") && xml_attribute(attributes, "formatCode")) {
        unsigned shows = xlsx_format_shows(xml_attribute(attributes, "formatCode"));
        g_hash_table_insert(book->formats, GSIZE_TO_POINTER(format), GUINT_TO_POINTER(shows));
    } else if (g_str_equal(name, "xf") && book->in_cell_styles) {
        g_byte_array_append(book->styles, &(guint8){(guint8)shown_by_format(book, format)}, 1);
    }
    book->in_cell_styles |= g_str_equal(name, "cellXfs");
}

static void end_structure(XmlStream *xml G_GNUC_UNUSED, const char *name,
                          const char *text G_GNUC_UNUSED, void *data)
{
    ((Workbook *)data)->in_cell_styles &= !g_str_equal(name, "cellXfs");
}

/* Does nothing if there is no such part, or after a failure. */
static void read_part(Workbook *book, const char *part, XmlReader reader)
{
    if (*book->error || !part)
        return;
    struct archive *zip = archive_read_new();
    archive_read_support_format_zip(zip);
    struct archive_entry *entry = NULL;
    int status = archive_read_open_memory(zip, book->zip->str, book->zip->len);
    while (status >= ARCHIVE_WARN && status != ARCHIVE_EOF &&
           !(entry && g_strcmp0(archive_entry_pathname(entry), part) == 0))
        status = archive_read_next_header(zip, &entry);
    if (status < ARCHIVE_WARN) {
        fail(book->error,
             "%s: this is no .xlsx workbook, or it is damaged or has a password\n  save it again "
             "without a password, or as CSV (UTF-8)",
             book->source->name);
    } else if (status != ARCHIVE_EOF) {
        g_autoptr(ByteStream) stream = byte_stream_of_member(zip, book->sizes);
        g_autoptr(Input) input = input_new(book->source, NULL, byte_stream_read, stream, NULL);
        xml_read(input, reader, book->error);
    }
    archive_read_free(zip);
}

static void sheet_clear(void *data)
{
    Sheet *sheet = data;
    g_free(sheet->name);
    g_string_free(sheet->csv, true);
}

static void read_sheet(Workbook *book, const char *part, XmlReader content)
{
    book->rows = book->width = 0;
    book->has_cells = false;
    g_string_truncate(book->csv, 0);
    g_array_set_size(book->merged, 0);
    read_part(book, part, content);
}

static void read_sheets(Workbook *book, GArray *sheets)
{
    XmlReader structure = {start_structure, end_structure, book, .kind = "workbook",
                           .record = "a sheet"};
    XmlReader content = {start_content,      end_content,        book,
                         .wants_text = true, .kind = "workbook", .record = "a row"};
    read_part(book, "xl/_rels/workbook.xml.rels", structure);
    read_part(book, "xl/workbook.xml", structure);
    read_part(book, "xl/styles.xml", structure);
    read_part(book, "xl/sharedStrings.xml", content);
    if (!*book->error && book->sheet_ids->len > 2 * MAX_SHEETS)
        fail(book->error, "%s: the workbook has over %d sheets", book->source->name, MAX_SHEETS);
    for (size_t i = 0; i < book->sheet_ids->len && !*book->error; i += 2) {
        const char *part = g_hash_table_lookup(book->parts, book->sheet_ids->pdata[i]);
        g_hash_table_remove_all(book->merges);
        read_sheet(book, part, content);
        if (g_hash_table_size(book->merges) > 0) /* they are listed after the cells */
            read_sheet(book, part, content);
        if (!book->has_cells)
            continue;
        book->text_bytes += book->csv->len;
        g_array_append_vals(sheets, &(Sheet){g_strdup(book->sheet_ids->pdata[i + 1]), book->csv},
                            1);
        book->csv = g_string_new(NULL);
    }
}

static bool read_whole(ByteStream *stream, GString *zip, GError **error)
{
    for (gssize count = 1; count > 0;) {
        size_t length = zip->len;
        if (length > MAX_WORKBOOK_BYTES)
            return fail(error, "the workbook is over %d MB; save it as CSV",
                        MAX_WORKBOOK_BYTES >> 20);
        g_string_set_size(zip, length + STREAM_BLOCK_BYTES);
        count = byte_stream_read(stream, zip->str + length, STREAM_BLOCK_BYTES, error);
        g_string_truncate(zip, length + (size_t)MAX(count, 0));
    }
    return !*error;
}

GArray *xlsx_read(ByteStream *stream, const SourcePath *source, Job *job, GError **error)
{
    g_autoptr(GString) zip = g_string_new(NULL);
    if (!read_whole(stream, zip, error)) {
        g_prefix_error(error, "%s: ", source->name);
        return NULL;
    }
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) sheet_ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) formats = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) styles = g_byte_array_new();
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GHashTable) merges = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) merged = g_array_new(false, true, sizeof(MergedCell));
    g_array_set_clear_func(merged, merged_cell_clear);
    Workbook book = {source,
                     job,
                     error,
                     zip,
                     byte_stream_sizes(stream),
                     .parts = parts,
                     .sheet_ids = sheet_ids,
                     .strings = strings,
                     .formats = formats,
                     .styles = styles,
                     .value = value,
                     .merges = merges,
                     .merged = merged,
                     .csv = g_string_new(NULL)};
    g_autoptr(GArray) sheets = g_array_new(false, false, sizeof(Sheet));
    g_array_set_clear_func(sheets, sheet_clear);
    read_sheets(&book, sheets);
    g_string_free(book.csv, true);
    if (!*error && sheets->len == 0)
        fail_as(error, ERROR_NO_DATA, "%s: the file holds no sheet with cells", source->name);
    return *error ? NULL : g_steal_pointer(&sheets);
}
