/* Runs a case on two devices and compares every tensor of it, inputs too. Each lies between guards
 * that are not numbers, so writing past it is seen, and reading past it spoils a result. */
#pragma once

#include "compute/cases.h"

/* False, with what differs, unless `device` agrees with `reference`. */
bool case_agrees(const Case *c, Device *reference, Device *device, Words *difference);
