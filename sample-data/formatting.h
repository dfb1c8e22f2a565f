/* The text-formatting study of Zhang et al., simulated: seven rules, seven actions, and gaze. */
#pragma once

#include "sample-data/person.h"

void print_formatting(Person *person);
