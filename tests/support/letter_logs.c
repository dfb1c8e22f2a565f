#include "tests/support/letter_logs.h"

#include "journeys/log_builder.h"

LetterLog letter_log_random(GRand *random, size_t count)
{
    static const char *const names[LETTERS] = {"a", "b", "c"};
    static const char *const people[PEOPLE] = {"0", "1", "2", "3", "4", "5", "6"};
    LetterLog log = {.sessions = g_new0(LetterSession, count), .count = count};
    LogBuilder *builder = log_builder_new(false);
    for (uint32_t id = 0; id < count; id++) {
        LetterSession *session = &log.sessions[id];
        session->length = g_rand_int_range(random, 1, MAX_LETTERS + 1);
        session->participant = g_rand_int_range(random, 0, PEOPLE);
        Event events[MAX_LETTERS];
        const char *atoms[MAX_LETTERS];
        for (int i = 0, second = 0; i < session->length;
             i++, second += g_rand_int_range(random, 0, 4)) {
            atoms[i] = names[g_rand_int_range(random, 0, LETTERS)];
            session->letters[i] = *atoms[i];
            session->seconds[i] = second;
            events[i] =
                (Event){(int64_t)second * G_USEC_PER_SEC, .kind = EVENT_ACTION, .name = atoms[i]};
        }
        log_builder_add(builder, &(LoggedSession){id, people[session->participant], events,
                                                  (size_t)session->length,
                                                  (uint8_t[MAX_LETTERS]){0}, atoms, NULL});
    }
    log.log = log_builder_finish(builder);
    log.segments = segments_new(log.log, NULL, 1);
    return log;
}

void letter_log_clear(LetterLog *log)
{
    segments_free(log->segments);
    action_log_free(log->log);
    g_free(log->sessions);
}
