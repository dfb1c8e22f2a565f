/* The table `goals`: each session's goal, as `goals` last found them for the whole workspace. Any
 * change to the sessions deletes them, but not the record of how they were found.
 *
 * What the user says of goals is no derived data. It is the attribute GOAL_KEY, which imports and
 * the undo log treat like any other label. */
#pragma once

#include "store/undo.h"
#include "util/string_table.h"
#include "util/text.h"

#define GOAL_KEY "goal" /* as an attribute, in --where and in --by */
#define NO_GOAL UINT32_MAX
#define NO_ROUTE UINT32_MAX

typedef enum __attribute__((packed)) { ENDING_UNKNOWN, ENDING_BAD, ENDING_GOOD } Ending;

typedef struct {
    int64_t session;
    uint32_t goal;  /* an index into the names */
    uint32_t route; /* the same for sessions that take the same route, or NO_ROUTE */
    Ending reached; /* whether named events came to the goal's own event */
} SessionGoal;

typedef struct {
    GArray *sessions;   /* of SessionGoal, in order of id */
    StringTable *names; /* the goal with the most sessions first */
} GoalTable;

GoalTable *goal_table_new(void);
void goal_table_free(GoalTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GoalTable, goal_table_free)

/* Renumbers the goals by falling size, and keeps the order of equals. */
void goal_table_sort(GoalTable *table);
/* NULL if the session has no goal. */
const SessionGoal *goal_table_find(const GoalTable *table, int64_t session);

/* "g1" for the goal 0. */
SmallString goal_id(uint32_t goal);
/* The number in such an id, from 1; 0 if the text is no id. */
uint32_t goal_id_parse(const char *text);

/* How the goals were found. */
typedef struct {
    char *command;     /* a line that finds them again; NULL if `goals` has never run */
    char *fingerprint; /* of the method's version and of any encoder */
    char *by;          /* words, meaning or both */
    double threshold;  /* NaN if there were only named events */
    bool is_current;   /* the goals are still stored */
} GoalRun;

GoalRun goal_run_load(Workspace *workspace);
void goal_run_clear(GoalRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GoalRun, goal_run_clear)

/* The caller frees the table. */
GoalTable *goal_table_load(Workspace *workspace);
/* Replaces the stored goals, in a transaction of its own. */
bool goal_table_store(Workspace *workspace, const GoalTable *table, const GoalRun *run,
                      GError **error);

/* Records that the change gave a whole goal this name. */
void goal_edit_add(Change change, const char *name);
/* The id of the workspace's last session when a whole goal was last given this name, or 0. */
int64_t goal_edit_last_session(Workspace *workspace, const char *name);
