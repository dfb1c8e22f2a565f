/* What the commands about activities share: the choice of a lexicon, and an activity's cells in a
 * table. */
#pragma once

#include "analysis/vocabulary/lexicon.h"
#include "analysis/vocabulary/ranking.h"
#include "commands/handler.h"

/* lexicon_get_preferred() for the modality called `name`, or for the study's first if `name` is
 * NULL. Lets a screen's key cycle through the other modalities. */
Lexicon *lexicon_for_named(const CommandContext *context, const char *name, size_t merges,
                           GError **error);

/* Three columns: the atoms in full for programs, the atoms abbreviated for people, and the
 * description. ACTIVITY_CELLS fills them. */
#define ACTIVITY_COLUMNS(atoms_optional)                                                           \
    COLUMN("activity", .use = USE_DATA),                                                           \
        COLUMN("atoms", .use = USE_DISPLAY, .heading = "activity", .optional = (atoms_optional)),  \
        COLUMN("description", .heading = "meaning", .long_text = true)
#define ACTIVITY_CELLS(activity)                                                                   \
    activity_cell((activity), (activity)->atoms),                                                  \
        activity_cell((activity), (activity)->abbreviated),                                        \
        activity_cell((activity), (activity)->description)

/* A cell that is masked in reports and exports if the activity is secret. */
static inline Value activity_cell(const Activity *activity, const char *text)
{
    return value_secret_if(activity->secret, value_text(text));
}

/* The cells of an OPEN_COLUMN and a PREVIEW_COLUMN that run `context` on the activity, within
 * `group` unless that is NULL. */
#define ACTIVITY_LINKS(table, activity, group)                                                     \
    activity_link((table), (activity), (group), ""),                                               \
        activity_link((table), (activity), (group), " --brief")
/* One such cell, with `options` at the end of its command line. Null for an atom. */
Value activity_link(Table *table, const Activity *activity, const char *group, const char *options);

/* Adds a note that explains the abbreviations of mouse atoms, if a person will see any. */
void note_mouse_legend(const CommandContext *context, const Lexicon *lexicon);
