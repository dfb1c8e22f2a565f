/* A document as one self-contained HTML page, styled by report.css. */
#include "render/document.h"

#include "render/figure/figure.h"
#include "render/figure/svg.h"
#include "util/embedded.h"

enum { MAX_UNBROKEN_NAME = 24, MAX_ROWS_UNDER_CHART = 200, PREVIEW_ROWS = 6 };

static void append_element(GString *page, const char *tag, const char *attributes, const char *text)
{
    g_string_append_printf(page, "<%s%s>", tag, attributes);
    markup_append(page, text);
    g_string_append_printf(page, "</%s>\n", tag);
}

static const char *class_of(const Column *column)
{
    if (column_is_numeric(column))
        return " class=\"number\"";
    if (column->long_text)
        return " class=\"prose\"";
    return column->dim ? " class=\"quiet\"" : "";
}

static void append_cell(GString *page, const Table *table, size_t row, size_t column)
{
    SmallString buffer;
    g_autoptr(GString) cell = g_string_new(NULL);
    const char *class = class_of(&table->columns[column]);
    if (!*class && table->extents[column].text_width > MAX_UNBROKEN_NAME)
        class = table->columns[column].use == USE_DISPLAY ? " class=\"prose\"" : " class=\"name\"";
    append_element(cell, "td", class, table_display(table, row, column, &buffer));
    if (table->columns[column].format == FORMAT_MARKED) {
        g_string_replace(cell, "«", "<mark>", 0);
        g_string_replace(cell, "»", "</mark>", 0);
    }
    g_string_append(page, cell->str);
}

/* The first `rows` rows, in a box that scrolls sideways if they are too wide. */
static void append_rows(GString *page, const Table *table, size_t rows)
{
    g_string_append(page, "<div class=\"rows\"><table>\n");
    /* Line 0 is the headings. */
    for (size_t line = table->no_headings; line <= rows; line++) {
        g_string_append(page, "<tr>");
        for (size_t i = 0; i < table->column_count; i++) {
            if (table_column_is_visible(table, i) && line == 0)
                append_element(page, "th", class_of(&table->columns[i]), table_heading(table, i));
            else if (table_column_is_visible(table, i))
                append_cell(page, table, line - 1, i);
        }
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table></div>\n");
}

static void append_chart_or_rows(GString *page, const Table *table)
{
    if (table->chart.kind == CHART_NONE || table->row_count == 0) {
        append_rows(page, table, table->row_count);
        return;
    }
    g_autoptr(Picture) picture = figure_draw(table);
    svg_append_inline(page, picture);
    if (table->row_count > MAX_ROWS_UNDER_CHART)
        return;
    g_string_append(page, "<details><summary>The numbers</summary>\n");
    append_rows(page, table, table->row_count);
    g_string_append(page, "</details>\n");
}

/* A folded table is followed by its first rows, which the style sheet hides once it is open. */
static void append_table(GString *page, const Table *table, bool folded)
{
    if (table->title)
        append_element(page, "h3", "", table->title);
    if (!folded) {
        append_chart_or_rows(page, table);
        return;
    }
    g_string_append_printf(page, "<details class=\"fold\"><summary>Show %s</summary>\n",
                           text_quantity(table->row_count, "row").text);
    append_chart_or_rows(page, table);
    g_string_append(page, "</details>\n");
    append_rows(page, table, MIN(table->row_count, PREVIEW_ROWS));
}

static void append_opening(GString *page, const GArray *document)
{
    const char *title = g_array_index(document, DocumentBlock, 0).text;
    g_string_append(page,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "style-src 'unsafe-inline'; img-src data:\">\n");
    append_element(page, "title", "", title);
    g_string_append_printf(page, "<style>\n%s</style>\n</head>\n<body>\n",
                           embedded_file("src/render/report.css")->data);
    append_element(page, "h1", "", title);
    g_string_append(page, "<nav>\n");
    for (size_t i = 0; i < document->len; i++)
        if (g_array_index(document, DocumentBlock, i).kind == BLOCK_HEADING)
            append_element(page, "a", small_printf(" href=\"#part%zu\"", i).text,
                           g_array_index(document, DocumentBlock, i).text);
    g_string_append(page, "</nav>\n");
}

/* The first block is the title, so an item has one before it. */
static void append_item(GString *page, const DocumentBlock *item, bool ends_document)
{
    if (item[-1].kind != BLOCK_ITEM)
        g_string_append(page, "<ul>\n");
    append_element(page, "li", "", item->text);
    if (ends_document || item[1].kind != BLOCK_ITEM)
        g_string_append(page, "</ul>\n");
}

void document_write_html(const GArray *document, FILE *stream)
{
    g_autoptr(GString) page = g_string_new(NULL);
    append_opening(page, document);
    for (size_t i = 1; i < document->len; i++) {
        const DocumentBlock *block = &g_array_index(document, DocumentBlock, i);
        if (block->kind == BLOCK_TABLE)
            append_table(page, block->table, block->folded);
        else if (block->kind == BLOCK_ITEM)
            append_item(page, block, i + 1 == document->len);
        else if (block->kind == BLOCK_HEADING)
            append_element(page, "h2", small_printf(" id=\"part%zu\"", i).text, block->text);
        else if (block->kind == BLOCK_SUBHEADING)
            append_element(page, "h3", " class=\"subheading\"", block->text);
        else
            append_element(page, block->kind == BLOCK_COMMANDS ? "pre" : "p",
                           block->kind == BLOCK_WARNING ? " class=\"warning\"" : "", block->text);
    }
    (void)fprintf(stream, "%s</body>\n</html>\n", page->str);
}
