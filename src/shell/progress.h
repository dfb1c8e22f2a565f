/* A job's progress on one line: "import typing.csv ██████░░░░ 0:12 left". */
#pragma once

#include "base/job.h"
#include "report/canvas.h"

/* Returns the column after it. */
int progress_draw(Canvas *canvas, int x, int y, int width, const Progress *progress);
