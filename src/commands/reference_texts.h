/* Reads the files that give `score` and `tune` a text for each session, such as a query or a goal.
 */
#pragma once

#include "analysis/summaries/scoring.h"
#include "commands/handler.h"

/* Appends a ReferenceText for each row whose session is in the study. The file has the columns
 * "session" and `column`. Fails if the workspace lacks one of its sessions. */
bool reference_texts_read(const Study *study, const char *path, const char *column,
                          GArray *references, GError **error);
/* Says how many sessions go ungraded because an adapter has learnt from them, and fails if nothing
 * is left to grade. */
bool note_trained_sessions(CommandContext *context, size_t dropped, size_t left, GError **error);
