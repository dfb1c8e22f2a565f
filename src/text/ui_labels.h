/* Tells what a UI element's label says about the task from what only operates the interface. The
 * rule summariser and the language models' prompts share it. The word lists are English. The
 * caller frees every returned text. */
#pragma once

#include "data/event.h"

/* The label without runs of space, icons, a cut-off last word or a count of results, and at most
 * 60 bytes long. Empty for NULL. */
char *label_without_clutter(const char *label);
/* The same as prose would have it: "IN STOCK IN STOCK" becomes "In Stock". */
char *label_as_prose(const char *label);
/* "NEW YORK" becomes "New York". A text with a small letter stays as it is, as do short ones such
 * as "JFK", and words with a digit. */
char *text_without_shouting(const char *text);

/* Whether the label only confirms or dismisses, as "Done" and "Apply filters" do. */
bool label_confirms(const char *label);
/* Whether it only leads on to the real choices or their results: "Filters", "Open menu", "Next
 * month", "Show 673 stays". */
bool label_navigates(const char *label);
/* Whether it opens a menu of orders, and names the one that is about to be replaced: "Sort by:
 * Featured". */
bool label_opens_sorting(const char *label);
/* Likewise of a date: "Check-in March 18". */
bool label_opens_calendar(const char *label);
/* Whether a click takes up a suggestion that says no more than what was just typed. `typed` is the
 * action before it, or NULL. */
bool accepts_suggestion(const Event *typed, const Event *click);
