/* Recognises the steps with which a route on labelled UI elements signs in and out. Sessions share
 * them whatever they are for, so they would make different goals look alike. */
#pragma once

#include "text/routes.h"

/* The part of the route after an early login form and before a final logout. A route that would be
 * left with under two steps is about signing in, and is returned whole. */
Route route_without_login(const Route *route);
