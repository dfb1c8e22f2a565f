#include "tui/box.h"

enum { WIDE = 120 };

void box_draw(Canvas *canvas, Rect box, const char *title, const char *footer, bool active)
{
    CellStyle style = active ? STYLE_SERIES : STYLE_DIM;
    int right = box.x + box.width - 1;
    int bottom = box.y + box.height - 1;
    canvas_fill(canvas, (Rect){box.x, box.y + 1, box.width, box.height - 2}, STYLE_PLAIN, ' ');
    canvas_fill(canvas, (Rect){box.x, box.y, box.width, 1}, style, u'─');
    canvas_fill(canvas, (Rect){box.x, bottom, box.width, 1}, style, u'─');
    canvas_fill(canvas, (Rect){box.x, box.y, 1, box.height}, style, u'│');
    canvas_fill(canvas, (Rect){right, box.y, 1, box.height}, style, u'│');
    canvas_put(canvas, box.x, box.y, style, u'┌');
    canvas_put(canvas, right, box.y, style, u'┐');
    canvas_put(canvas, box.x, bottom, style, u'└');
    canvas_put(canvas, right, bottom, style, u'┘');
    if (title && *title && box.width > 4) {
        canvas_put(canvas, box.x + 1, box.y, style, ' ');
        canvas_put(canvas,
                   canvas_text(canvas, box.x + 2, box.y, box.width - 4,
                               active ? STYLE_TITLE : STYLE_STRONG, title),
                   box.y, style, ' ');
    }
    if (footer && *footer && box.width > 5) {
        int width = MIN(text_width(footer), box.width - 5);
        canvas_fill(canvas, (Rect){right - width - 3, bottom, width + 2, 1}, style, ' ');
        canvas_text(canvas, right - width - 2, bottom, width, style, footer);
    }
}

Rect box_inside(Rect box)
{
    return (Rect){box.x + 2, box.y + 1, MAX(box.width - 4, 1), MAX(box.height - 2, 1)};
}

Rect rect_take_top(Rect *area, int height)
{
    Rect piece = {area->x, area->y, area->width, CLAMP(height, 0, area->height)};
    area->y += piece.height;
    area->height -= piece.height;
    return piece;
}

Rect rect_take_left(Rect *area, int width)
{
    Rect piece = {area->x, area->y, CLAMP(width, 0, area->width), area->height};
    area->x += piece.width;
    area->width -= piece.width;
    return piece;
}

bool rect_is_wide(Rect area)
{
    return area.width >= WIDE;
}

Rect rect_take_share(Rect *area, int percent)
{
    return rect_is_wide(*area) ? rect_take_left(area, area->width * percent / 100)
                               : rect_take_top(area, area->height * percent / 100);
}

bool rect_contains(Rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
