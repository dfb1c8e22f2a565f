#include "render/canvas.h"

enum { ELLIPSIS = 0x2026, MARK_OPENS = 0xab, MARK_CLOSES = 0xbb };

static const CanvasCell blank = {" ", STYLE_PLAIN, false, false};

short style_colour(CellStyle style)
{
    static const short colours[STYLES] = {
        [STYLE_TITLE] = 6, [STYLE_MARK] = 3, [STYLE_ALERT] = 1, [STYLE_SERIES] = 6, 3, 5, 2, 4, 1};
    return colours[style];
}

bool style_is_bold(CellStyle style)
{
    return style >= STYLE_STRONG && style <= STYLE_ALERT;
}

Canvas *canvas_new(int width)
{
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->width = MAX(width, 1);
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    g_free(canvas->cells);
    g_free(canvas);
}

static CanvasCell *row_of(const Canvas *canvas, int y)
{
    return canvas->cells + (size_t)y * (size_t)canvas->width;
}

CanvasCell *canvas_cell(Canvas *canvas, int x, int y)
{
    if (x < 0 || y < 0 || x >= canvas->width)
        return NULL;
    if (y >= canvas->row_capacity) {
        canvas->row_capacity = 2 * y + 1;
        canvas->cells = g_renew(CanvasCell, canvas->cells,
                                (size_t)canvas->row_capacity * (size_t)canvas->width);
    }
    for (; canvas->height <= y; canvas->height++)
        for (int i = 0; i < canvas->width; i++)
            row_of(canvas, canvas->height)[i] = blank;
    return row_of(canvas, y) + x;
}

/* Blanks a cell, and the other half of a wide character that it is part of. */
static CanvasCell *vacate(Canvas *canvas, int x, int y)
{
    CanvasCell *cell = canvas_cell(canvas, x, y);
    if (!cell)
        return NULL;
    if (!cell->text[0] && x > 0)
        cell[-1] = blank;
    if (x + 1 < canvas->width && !cell[1].text[0])
        cell[1] = blank;
    *cell = blank;
    return cell;
}

static void add_accent(Canvas *canvas, int x, int y, gunichar accent)
{
    CanvasCell *cell = canvas_cell(canvas, x, y);
    if (cell && !cell->text[0])
        cell--;
    if (cell && strlen(cell->text) + 4 < sizeof cell->text)
        g_unichar_to_utf8(accent, cell->text + strlen(cell->text));
}

void canvas_put(Canvas *canvas, int x, int y, CellStyle style, gunichar character)
{
    int width = text_char_width(character);
    if (width == 0) {
        add_accent(canvas, x - 1, y, character);
        return;
    }
    if (x < 0 || y < 0 || x + width > canvas->width)
        return;
    vacate(canvas, x + width - 1, y);
    CanvasCell *cell = vacate(canvas, x, y);
    cell[0] = cell[width - 1] = (CanvasCell){.style = style};
    g_unichar_to_utf8(character, cell->text);
}

void canvas_fill(Canvas *canvas, Rect area, CellStyle style, gunichar character)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_put(canvas, x, y, style, character);
}

void canvas_select(Canvas *canvas, int x, int y, int width)
{
    for (int i = x; i < x + width; i++) {
        CanvasCell *cell = canvas_cell(canvas, i, y);
        if (cell)
            cell->selected = true;
    }
}

void canvas_copy(Canvas *canvas, Rect area, const Canvas *source, int left, int top)
{
    int width = MIN(MIN(area.width, canvas->width - area.x), source->width - left);
    if (width <= 0 || area.x < 0 || area.y < 0)
        return;
    for (int y = 0; y < area.height && top + y < source->height; y++) {
        const CanvasCell *from = row_of(source, top + y) + left;
        vacate(canvas, area.x + width - 1, area.y + y);
        CanvasCell *to = vacate(canvas, area.x, area.y + y);
        memcpy(to, from, (size_t)width * sizeof(CanvasCell));
        if (!to->text[0])
            *to = blank;
        if (left + width < source->width && !from[width].text[0])
            to[width - 1] = blank;
    }
}

static bool is_mark(gunichar character, TextStyle text_style)
{
    return text_style.marked && (character == MARK_OPENS || character == MARK_CLOSES);
}

/* The end of the longest start of `text` that fits in `width`. Wrapped text breaks at a space if
 * it can, and always advances by at least one character. */
static const char *line_end(const char *text, int width, TextStyle text_style)
{
    const char *space = NULL;
    const char *at = text;
    for (int used = 0; *at && !(text_style.wrap && *at == '\n');) {
        const char *start = at;
        gunichar character = text_next_char(&at);
        if (character == ' ' && text_style.wrap && start > text && start[-1] != ' ')
            space = start;
        used += is_mark(character, text_style) ? 0 : text_char_width(character);
        if (used <= width)
            continue;
        if (space)
            return space;
        return start == text && text_style.wrap ? at : start;
    }
    return at;
}

static int draw_run(Canvas *canvas, int x, int y, TextStyle text_style, const char *text,
                    const char *end, bool *emphasis)
{
    canvas_cell(canvas, 0, y);
    while (text < end) {
        gunichar character = text_next_char(&text);
        if (is_mark(character, text_style)) {
            *emphasis = character == MARK_OPENS;
            continue;
        }
        canvas_put(canvas, x, y, *emphasis ? STYLE_MARK : text_style.style, character);
        x += text_char_width(character);
    }
    return x;
}

static int draw_cut(Canvas *canvas, int x, int y, int width, TextStyle text_style, const char *text)
{
    if (width <= 0)
        return x;
    const char *end = line_end(text, width, text_style);
    bool cut = *end != '\0';
    x = draw_run(canvas, x, y, text_style, text, cut ? line_end(text, width - 1, text_style) : end,
                 &(bool){false});
    if (cut)
        canvas_put(canvas, x++, y, text_style.style, ELLIPSIS);
    return x;
}

int canvas_text(Canvas *canvas, int x, int y, int width, CellStyle style, const char *text)
{
    return draw_cut(canvas, x, y, width, (TextStyle){.style = style}, text);
}

int canvas_name(Canvas *canvas, int x, int y, int width, CellStyle style, const char *name)
{
    int tail_width = text_width(name);
    if (tail_width <= width)
        return canvas_text(canvas, x, y, width, style, name);
    const char *tail = name;
    while (*tail && tail_width > (width - 1) / 2)
        tail_width -= text_char_width(text_next_char(&tail));
    x = canvas_text(canvas, x, y, width - tail_width, style, name);
    return canvas_text(canvas, x, y, tail_width, style, tail);
}

void canvas_centre(Canvas *canvas, int x, int y, int width, CellStyle style, const char *text)
{
    int margin = (width - text_width(text)) / 2;
    canvas_text(canvas, x + MAX(margin, 0), y, width, style, text);
}

/* A paragraph's hanging indent: the column after its tab, or else that of its first word. */
static int indent_of(const char *paragraph)
{
    size_t lead = strcspn(paragraph, "\t\n");
    return (int)(paragraph[lead] == '\t' ? lead + 1 : strspn(paragraph, " "));
}

int canvas_write(Canvas *canvas, int x, int y, int width, TextStyle text_style, const char *text)
{
    if (!text_style.wrap) {
        draw_cut(canvas, x, y, width, text_style, text);
        return 1;
    }
    int rows = 0;
    bool emphasis = false;
    int indent = indent_of(text);
    int margin = 0;
    do {
        const char *end = line_end(text, width - margin, text_style);
        draw_run(canvas, x + margin, y + rows++, text_style, text, end, &emphasis);
        text = *end == '\n' ? end + 1 : end + strspn(end, " ");
        indent = *end == '\n' ? indent_of(text) : indent;
        margin = *end == '\n' ? 0 : MIN(indent, width / 2);
    } while (*text);
    return rows;
}

const char *cell_text(const CanvasCell *cell, TerminalCaps caps)
{
    static const char *const plainer[][2] = {
        {"─━┄", "-"}, {"│┃", "|"}, {"┌┐└┘├┤┬┴┼", "+"}, {"█▉▊▋▌", "#"}, {"▍▎▏▒", ":"}, {"░·", "."},
        {"…≈", "~"},  {"↓▼", "v"}, {"↑▲", "^"},        {"▶›»→", ">"},  {"«◀", "<"},   {"␣", "_"},
        {"⌫", "<"},   {"×", "x"},  {"•", "*"},         {"↖", "0"},     {"↗", "1"},    {"↙", "2"},
        {"↘", "3"},   {"●", "O"},  {"▓", "%"},         {"↻", "@"},     {"±", "~"},
    };
    if (!caps.ascii || (cell->text[0] && !cell->text[1]))
        return cell->text;
    if (g_utf8_get_char(cell->text) >> 8 == 0x28) /* Braille */
        return "#";
    for (size_t i = 0; cell->text[0] && i < G_N_ELEMENTS(plainer); i++)
        if (strstr(plainer[i][0], cell->text))
            return plainer[i][1];
    return "?";
}

static void append_style(GString *line, CellStyle style, bool filled)
{
    g_string_append(line, "\033[0");
    if (filled)
        g_string_append(line, ";7");
    if (style == STYLE_DIM)
        g_string_append(line, ";2");
    if (style_is_bold(style))
        g_string_append(line, ";1");
    if (style_colour(style))
        g_string_append_printf(line, ";3%d", style_colour(style));
    g_string_append_c(line, 'm');
}

void canvas_append_row(const Canvas *canvas, int y, TerminalCaps caps, GString *line)
{
    const CanvasCell *cells = row_of(canvas, y);
    int end = canvas->width;
    while (end > 0 && cells[end - 1].text[0] == ' ' && !cells[end - 1].text[1] &&
           !(caps.colour && cells[end - 1].filled))
        end--;
    CellStyle style = STYLE_PLAIN;
    for (int x = 0; x < end; x++) {
        if (caps.colour &&
            (cells[x].style != style || (x > 0 && cells[x].filled != cells[x - 1].filled))) {
            style = cells[x].style;
            append_style(line, style, cells[x].filled);
        }
        g_string_append(line, cell_text(&cells[x], caps));
    }
    if (style != STYLE_PLAIN)
        append_style(line, STYLE_PLAIN, false);
    g_string_append_c(line, '\n');
}
