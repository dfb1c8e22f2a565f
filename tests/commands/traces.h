/* Made-up UI traces, and a tiny language model to run on them. */
#pragma once

#include "tests/support/encoders.h"

#define TINY_MODEL SOURCE_FOLDER "/tests/reference/tiny-mistral"

/* Sessions s1, s2 ... on a shop, of seven actions each. The odd ones buy a tent and the even ones a
 * lamp, which decides their last two actions, and their stated intention. */
void import_shopping(int sessions);
