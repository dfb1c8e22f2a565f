#include "render/latex.h"

enum {
    MAX_FLOAT_ROWS = 40,
    LINE_LETTERS = 72, /* about what fits across a page in \small */
    MIN_WRAPPED_LETTERS = 16
};

/* TeX's special characters, those that its oldest fonts lack or join into ligatures, and the
 * symbols that pdfLaTeX does not know. Any other character is left as UTF-8. */
static const char *replacement(gunichar character)
{
    static const struct {
        gunichar character;
        const char *latex;
    } replacements[] = {
        {'\\', "\\textbackslash{}"},
        {'{', "\\{"},
        {'}', "\\}"},
        {'$', "\\$"},
        {'&', "\\&"},
        {'#', "\\#"},
        {'%', "\\%"},
        {'_', "\\_"},
        {'~', "\\textasciitilde{}"},
        {'^', "\\textasciicircum{}"},
        {'<', "\\textless{}"},
        {'>', "\\textgreater{}"},
        {'|', "\\textbar{}"},
        {'"', "\\texttt{\\char34}"},
        {'`', "\\textasciigrave{}"},
        {'[', "{[}"},
        {'*', "{*}"}, /* or the \\ before them would take them as its own */
        {u'•', LATEX_BULLET},
        {u'…', "\\dots{}"},
        {u'·', "$\\cdot$"},
        {u'×', "$\\times$"},
        {u'±', "$\\pm$"},
        {u'−', "$-$"},
        {u'≤', "$\\leq$"},
        {u'≥', "$\\geq$"},
        {u'≠', "$\\neq$"},
        {u'≈', "$\\approx$"},
        {u'∞', "$\\infty$"},
        {u'²', "$^2$"},
        {u'°', "$^\\circ$"},
        {u'η', "$\\eta$"},
        {u'χ', "$\\chi$"},
        {u'ε', "$\\varepsilon$"},
        {u'κ', "$\\kappa$"},
        {u'μ', "$\\mu$"},
        {u'ₚ', "$_p$"},
        {u'→', "$\\rightarrow$"},
        {u'←', "$\\leftarrow$"},
        {u'↑', "$\\uparrow$"},
        {u'↓', "$\\downarrow$"},
        {u'↔', "$\\leftrightarrow$"},
        {u'↗', "$\\nearrow$"},
        {u'↘', "$\\searrow$"},
        {u'↙', "$\\swarrow$"},
        {u'↖', "$\\nwarrow$"},
        {u'␣', "\\textvisiblespace{}"},
        {u'⌫', "$\\langle$bksp$\\rangle$"},
        {u'│', "\\textbar{}"},
        {u'├', "$\\vdash$"},
        {u'└', "$\\lfloor$"},
        {u'«', "$\\ll$"},
        {u'»', "$\\gg$"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++)
        if (replacements[i].character == character)
            return replacements[i].latex;
    return NULL;
}

static bool is_minus_sign(const char *text, const char *at)
{
    return *at == '-' && (g_ascii_isdigit(at[1]) || at[1] == '.') &&
           (at == text || strchr(" [(", at[-1]));
}

/* In `marked` text, «these marks» become bold type. */
static void append_text(GString *page, const char *text, bool marked)
{
    bool bold = false;
    for (const char *next = text; *next;) {
        const char *at = next;
        gunichar character = text_next_char(&next);
        const char *latex = replacement(is_minus_sign(text, at) ? u'−' : character);
        if (marked && character == (bold ? u'»' : u'«')) {
            bold = !bold;
            g_string_append(page, bold ? "\\textbf{" : "}");
        } else if (latex) {
            g_string_append(page, latex);
        } else {
            g_string_append_unichar(page, character);
            if (strchr("-',", *at) && *next == *at) /* two would make a dash or a quote */
                g_string_append(page, "{}");
        }
    }
    g_string_append(page, bold ? "}" : "");
}

static int column_letters(const Table *table, size_t column)
{
    SmallString buffer;
    const ColumnExtent *extent = &table->extents[column];
    int letters =
        text_width(value_display(extent->largest, table->columns[column].format, &buffer));
    letters = MAX(letters, extent->text_width);
    return MAX(letters, table->no_headings ? 0 : text_width(table_heading(table, column))) + 2;
}

static bool may_wrap(const Table *table, size_t column)
{
    return !column_is_numeric(&table->columns[column]) &&
           column_letters(table, column) > 2 * MIN_WRAPPED_LETTERS;
}

/* Columns of long text share the room that the others leave. Returns the table's width in letters.
 */
static int append_alignments(GString *page, const Table *table)
{
    int fixed = 0;
    int wrapped = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table_column_is_visible(table, i) && may_wrap(table, i))
            wrapped++;
        else if (table_column_is_visible(table, i))
            fixed += column_letters(table, i);
    }
    int share = MAX((LINE_LETTERS - fixed) / MAX(wrapped, 1) - 2, MIN_WRAPPED_LETTERS);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table_column_is_visible(table, i) && may_wrap(table, i))
            g_string_append_printf(page, "p{%.2f\\linewidth}", 0.98 * share / LINE_LETTERS);
        else if (table_column_is_visible(table, i))
            g_string_append_c(page, column_is_numeric(&table->columns[i]) ? 'r' : 'l');
    }
    return fixed + wrapped * (share + 2);
}

#define HEADINGS SIZE_MAX

static void append_row(GString *page, const Table *table, size_t row)
{
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table_column_is_visible(table, i))
            continue;
        SmallString buffer;
        g_string_append(page, separator);
        g_string_append(page, may_wrap(table, i) ? "\\raggedright{}" : "");
        append_text(
            page, row == HEADINGS ? table_heading(table, i) : table_display(table, row, i, &buffer),
            table->columns[i].format == FORMAT_MARKED);
        separator = " & ";
    }
    /* \raggedright gives \\ another meaning in the last column. */
    bool ragged = false;
    for (size_t i = 0; i < table->column_count; i++)
        ragged = table_column_is_visible(table, i) ? may_wrap(table, i) : ragged;
    g_string_append(page, ragged ? " \\tabularnewline\n" : " \\\\\n");
}

static void append_caption(GString *page, const Table *table, const char *ending)
{
    if (!table->title)
        return;
    g_string_append(page, "\\caption{");
    append_text(page, table->title, false);
    g_string_append_printf(page, "}%s\n", ending);
}

static void append_head(GString *page, const Table *table)
{
    g_string_append(page, "\\toprule\n");
    if (!table->no_headings) {
        append_row(page, table, HEADINGS);
        g_string_append(page, "\\midrule\n");
    }
}

static void append_body(GString *page, const Table *table)
{
    for (size_t row = 0; row < table->row_count; row++)
        append_row(page, table, row);
    g_string_append(page, "\\bottomrule\n");
}

static void append_longtable(GString *page, const Table *table, const char *alignments, bool wide)
{
    g_string_append_printf(
        page, "%% \\usepackage{booktabs,longtable}\n{%s\n\\begin{longtable}{%s}\n",
        wide ? "\\scriptsize\\setlength{\\tabcolsep}{3pt}" : "\\small", alignments);
    append_caption(page, table, " \\\\");
    append_head(page, table);
    g_string_append(page, "\\endfirsthead\n");
    append_head(page, table);
    g_string_append(page, "\\endhead\n");
    append_body(page, table);
    g_string_append(page, "\\end{longtable}}\n");
}

/* A `wide` table is shrunk, if it proves wider than the text. */
static void append_float(GString *page, const Table *table, const char *alignments, bool wide)
{
    g_string_append_printf(page,
                           "%% \\usepackage{booktabs%s}\n\\begin{table}\n\\centering\\small\n",
                           wide ? ",graphicx" : "");
    append_caption(page, table, "");
    if (wide)
        g_string_append(
            page, "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n");
    g_string_append_printf(page, "\\begin{tabular}{%s}\n", alignments);
    append_head(page, table);
    append_body(page, table);
    g_string_append_printf(page, "\\end{tabular}%s\n\\end{table}\n", wide ? "}" : "");
}

void latex_write_table(const Table *table, FILE *stream)
{
    g_autoptr(GString) alignments = g_string_new(NULL);
    bool wide = append_alignments(alignments, table) > LINE_LETTERS;
    g_autoptr(GString) page = g_string_new(NULL);
    if (table->row_count > MAX_FLOAT_ROWS)
        append_longtable(page, table, alignments->str, wide);
    else
        append_float(page, table, alignments->str, wide);
    (void)fputs(page->str, stream);
}
