/* Compares two back ends. It is part of the program, because a GPU is tested before it is used.
 *
 * A case runs on both devices, and then all its tensors are compared, inputs too. Each tensor lies
 * between guards of NaNs, so a write past its end is seen, and a read past it spoils a result. */
#pragma once

#include "tensor/selftest_cases.h"

/* Whether `device` agrees with `reference`. If not, `difference` receives the first mismatch. */
bool selftest_compare(const SelftestCase *test, Device *reference, Device *device,
                      FixedMessage *difference);
