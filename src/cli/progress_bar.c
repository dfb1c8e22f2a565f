#include "cli/progress_bar.h"

#include <math.h>

enum { BAR_WIDTH = 10, TIME_WIDTH = 11 };

int progress_bar_draw(Canvas *canvas, int x, int y, int width, const JobProgress *progress)
{
    int end = x + width;
    x = canvas_text(canvas, x, y, width - BAR_WIDTH - 1 - TIME_WIDTH, STYLE_PLAIN,
                    *progress->stage ? progress->stage : "working") +
        1;
    canvas_fill(canvas, (Rect){x, y, BAR_WIDTH, 1}, STYLE_DIM, u'░');
    /* Work of unknown size shows as a block that moves back and forth. */
    int bounce = (int)fmod(clock_seconds() * 8, 2 * (BAR_WIDTH - 2));
    Rect done = {x, y, (int)lround(progress->fraction * BAR_WIDTH), 1};
    if (progress->fraction < 0)
        done = (Rect){x + MIN(bounce, 2 * (BAR_WIDTH - 2) - bounce), y, 2, 1};
    canvas_fill(canvas, done, STYLE_SERIES, u'█');
    x += BAR_WIDTH;
    if (progress->seconds_left < 0)
        return x;
    long seconds = lround(ceil(progress->seconds_left));
    return canvas_text(canvas, x, y, end - x, STYLE_PLAIN,
                       small_printf(" %ld:%02ld left", seconds / 60, seconds % 60).text);
}
