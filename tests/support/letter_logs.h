/* Random action logs whose actions are the letters a, b and c, for tests against plain twins. */
#pragma once

#include "journeys/segment.h"
#include "tests/support/test.h"

enum { LETTERS = 3, MAX_LETTERS = 9, PEOPLE = 7 };

typedef struct {
    char letters[MAX_LETTERS + 1];
    int seconds[MAX_LETTERS]; /* rising, with ties */
    int length, participant;
} LetterSession;

typedef struct {
    LetterSession *sessions; /* by id, from 0 */
    size_t count;
    ActionLog *log;     /* each action is its own atom too */
    Segments *segments; /* one, of all */
} LetterLog;

LetterLog letter_log_random(GRand *random, size_t count);
void letter_log_clear(LetterLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LetterLog, letter_log_clear)
