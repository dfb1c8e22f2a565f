/* Runs a case on two devices and compares every tensor of it, inputs too. Each lies between guards
 * that are not numbers, so writing past it is seen, and reading past it spoils a result. */
#pragma once

#include "tensor/selftest_cases.h"

/* False, with what differs, unless `device` agrees with `reference`. */
bool selftest_compare(const SelftestCase *c, Device *reference, Device *device,
                      FixedMessage *difference);
