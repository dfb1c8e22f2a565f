/* Transcripts: text files in which a line "$ COMMAND" is followed by what the command prints, up to
 * the next command, an empty line before one, or a line of three backquotes. With ACTLEX_RECORD=1
 * in the environment, the tests write what they see into those files instead of comparing. */
#pragma once

#include "tests/support/test.h"

bool recording(void);

/* Runs the commands in order, in the test's folder; each must succeed. A command's standard output
 * goes to the file .output and its standard error to .notes. `show` is a shell command that prints
 * what is compared, such as "cat .output .notes". A number with a decimal point may differ by a
 * thousandth, or by one in its last digit, as processors round differently. */
void check_transcript(const char *path, const char *show);
