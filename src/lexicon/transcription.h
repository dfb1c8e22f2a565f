/* The text that a session's keys leave behind, and its distance from a text that was to be copied.
 * A text is a GArray of gunichar, which the caller frees. */
#pragma once

#include "data/event.h"

/* Replays the keys, with Backspace, Delete, the left and right arrows, Home and End. Letters are in
 * lower case. The mouse, selections and the clipboard are not followed. Returns NULL if most keys
 * have no name, as under an input method. */
GArray *transcription_from_keys(const Timeline *timeline);
GArray *transcription_from_text(const char *text);

/* The Levenshtein distance over the length of the longer text (the minimum string distance error
 * rate), in O(shorter length × distance) time. A character that the keys leave unknown is never an
 * error. NaN if both texts are empty. */
double transcription_error_rate(const GArray *presented, const GArray *transcribed);
