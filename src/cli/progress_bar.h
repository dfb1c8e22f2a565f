/* A job's progress on one line: "import typing.csv ██████░░░░ 0:12 left". */
#pragma once

#include "render/canvas.h"
#include "util/job.h"

/* Draws at most `width` cells. Returns the column after the last one drawn. */
int progress_bar_draw(Canvas *canvas, int x, int y, int width, const JobProgress *progress);
