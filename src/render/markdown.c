/* A document as GitHub-flavoured Markdown. */
#include "render/document.h"

#include "render/text_output.h"

enum { CHART_WIDTH = 88 };

static const char *html_entity(char character)
{
    if (character == '<')
        return "&lt;";
    if (character == '>')
        return "&gt;";
    return character == '&' ? "&amp;" : NULL;
}

/* Escapes whatever could be read as markup, or be turned into a link. */
static void append_text(GString *page, const char *text)
{
    g_autofree char *printable = text_printable(text, false);
    for (const char *at = printable; *at; at++) {
        const char *entity = html_entity(*at);
        bool links = g_str_has_prefix(at, "://") || (*at == '.' && at - printable >= 3 &&
                                                     g_ascii_strncasecmp(at - 3, "www", 3) == 0);
        if (links || strchr("\\`*_[]|#~$@", *at))
            g_string_append_c(page, '\\');
        g_string_append_len(page, entity ? entity : at, entity ? -1 : 1);
    }
}

static void append_line(GString *page, const char *opening, const char *text)
{
    g_string_append(page, opening);
    append_text(page, text);
    g_string_append(page, "\n\n");
}

/* The fence is longer than any run of backticks inside it. */
static void append_fenced(GString *page, const char *text)
{
    g_autoptr(GString) fence = g_string_new("```");
    while (strstr(text, fence->str))
        g_string_append_c(fence, '`');
    g_autofree char *printable = g_strchomp(text_printable(text, true));
    g_string_append_printf(page, "%s\n%s\n%s\n\n", fence->str, printable, fence->str);
}

static void append_rows(GString *page, const Table *table)
{
    if (table->no_headings && table->column_count == 1) { /* sentences */
        for (size_t row = 0; row < table->row_count; row++)
            append_line(page, "", table_display(table, row, 0, &(SmallString){0}));
        return;
    }
    /* Line 0 is the headings, and line 1 the rule below them. */
    for (size_t line = 0; line < table->row_count + 2; line++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (!table_column_is_visible(table, i))
                continue;
            SmallString buffer;
            g_string_append(page, "| ");
            if (line == 1)
                g_string_append(page, column_is_numeric(&table->columns[i]) ? "--:" : "---");
            else if (line > 1 || !table->no_headings)
                append_text(page, line == 0 ? table_heading(table, i)
                                            : table_display(table, line - 2, i, &buffer));
            g_string_append_c(page, ' ');
        }
        g_string_append(page, "|\n");
    }
    g_string_append_c(page, '\n');
}

static void append_folded_rows(GString *page, const Table *table)
{
    g_string_append_printf(page, "<details><summary>%s</summary>\n\n",
                           text_quantity(table->row_count, "row").text);
    append_rows(page, table);
    g_string_append(page, "</details>\n\n");
}

/* A chart whose rows are too many to read is drawn in a code block. */
static void append_drawing(GString *page, const Table *table)
{
    char *drawing = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&drawing, &size);
    text_output_print_table(table, stream, CHART_WIDTH, (TerminalCaps){0});
    (void)fclose(stream);
    append_fenced(page, drawing);
    free(drawing);
}

static void write_document(const GArray *document, FILE *stream, bool draws)
{
    static const char *const openings[] = {
        [BLOCK_TITLE] = "# ",   [BLOCK_HEADING] = "## ", [BLOCK_SUBHEADING] = "### ",
        [BLOCK_PARAGRAPH] = "", [BLOCK_WARNING] = "> ",  [BLOCK_ITEM] = "- "};
    g_autoptr(GString) page = g_string_new(NULL);
    for (size_t i = 0; i < document->len; i++) {
        const DocumentBlock *block = &g_array_index(document, DocumentBlock, i);
        if (block->kind == BLOCK_COMMANDS) {
            append_fenced(page, block->text);
        } else if (block->kind != BLOCK_TABLE) {
            append_line(page, openings[block->kind], block->text);
        } else {
            if (block->table->title)
                append_line(page, "### ", block->table->title);
            if (draws && block->table->chart.kind >= CHART_VIOLINS)
                append_drawing(page, block->table);
            else if (block->folded)
                append_folded_rows(page, block->table);
            else
                append_rows(page, block->table);
        }
    }
    (void)fprintf(stream, "%s\n", g_strchomp(page->str));
}

void document_write_markdown(const GArray *document, FILE *stream)
{
    write_document(document, stream, true);
}

void document_write_markdown_tables(const GArray *document, FILE *stream)
{
    write_document(document, stream, false);
}
