#include "import/table/pointer_echoes.h"

enum {
    MAX_LAG_US = 1000000,     /* a tap's mouse events come when it ends, or 300 ms after that */
    MAX_PRESS_OFFSET_PX = 50, /* a browser moves a tap to the nearest element */
    MAX_SESSIONS = 10000,
};

/* An event that was kept. */
typedef struct {
    unsigned families; /* a bit for each PointerFamily that has reported it; 0 before the first */
    int64_t time_us;
    double x, y;
} Report;

typedef struct {
    Report down, up;
    Report latest; /* of any kind */
} SessionReports;

struct PointerEchoes {
    GHashTable *sessions; /* hash -> SessionReports */
};

PointerEchoes *pointer_echoes_new(void)
{
    PointerEchoes *echoes = g_new(PointerEchoes, 1);
    echoes->sessions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return echoes;
}

void pointer_echoes_free(PointerEchoes *echoes)
{
    g_hash_table_unref(echoes->sessions);
    g_free(echoes);
}

static SessionReports *reports_of(PointerEchoes *echoes, uint32_t session)
{
    SessionReports *reports = g_hash_table_lookup(echoes->sessions, GUINT_TO_POINTER(session));
    if (reports)
        return reports;
    if (g_hash_table_size(echoes->sessions) == MAX_SESSIONS)
        g_hash_table_remove_all(echoes->sessions);
    reports = g_new0(SessionReports, 1);
    g_hash_table_insert(echoes->sessions, GUINT_TO_POINTER(session), reports);
    return reports;
}

/* An event without a position is near anything. */
static bool repeats(const Report *earlier, const Report *report, double max_offset)
{
    return earlier->families && !(earlier->families & report->families) &&
           fabs((double)report->time_us - (double)earlier->time_us) <= MAX_LAG_US &&
           !(hypot(report->x - earlier->x, report->y - earlier->y) > max_offset);
}

bool pointer_is_echo(PointerEchoes *echoes, uint32_t session, PointerFamily family,
                     const Event *event)
{
    SessionReports *reports = reports_of(echoes, session);
    Report report = {1U << family, event->time_us, event->x, event->y};
    bool moves = event->kind == EVENT_MOUSE_MOVE;
    Report *earlier = &reports->latest;
    if (!moves)
        earlier = event->kind == EVENT_MOUSE_DOWN ? &reports->down : &reports->up;
    /* The mouse's positions are rounded to whole pixels. */
    if (repeats(earlier, &report, moves ? 1.5 : MAX_PRESS_OFFSET_PX)) {
        earlier->families |= report.families;
        return true;
    }
    *earlier = reports->latest = report;
    return false;
}
