/* A web shop's clickstream, simulated: six weeks of visits on two kinds of device. Fewer visits on
 * phones get through the checkout, payments often fail in the fourth week, and a failure can bring
 * rage clicks. */
#pragma once

#include "sample-data/person.h"

void print_shop(Person *person);
