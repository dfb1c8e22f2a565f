#include "analysis/journeys/session_marks.h"

#include "data/properties.h"
#include "store/events.h"
#include "text/event_phrases.h"
#include "util/text.h"

/* Folded keys, the best first. */
#define PAGE_KEYS "page pagelocation pageurl pagepath url path screen screenname"
#define NO_POSITION SIZE_MAX

struct SessionMarker {
    Workspace *workspace;
    uint32_t file;     /* whose properties the next two describe */
    size_t page, dead; /* positions among them */
    GArray *contexts;  /* of EventContext */
    GByteArray *marks;
    GStringChunk *pages; /* of the current session */
    unsigned known;
};

SessionMarker *session_marker_new(Workspace *workspace)
{
    SessionMarker *marker = g_new(SessionMarker, 1);
    *marker = (SessionMarker){workspace,
                              0,
                              NO_POSITION,
                              NO_POSITION,
                              g_array_new(false, true, sizeof(EventContext)),
                              g_byte_array_new(),
                              g_string_chunk_new(1024),
                              0};
    return marker;
}

void session_marker_free(SessionMarker *marker)
{
    g_array_unref(marker->contexts);
    g_byte_array_unref(marker->marks);
    g_string_chunk_free(marker->pages);
    g_free(marker);
}

static void use_file(SessionMarker *marker, uint32_t file)
{
    g_autoptr(GPtrArray) keys = file_property_keys(marker->workspace, file);
    marker->file = file;
    marker->page = marker->dead = NO_POSITION;
    int best = INT_MAX;
    for (size_t i = 0; i < keys->len; i++) {
        g_autofree char *folded = text_fold(keys->pdata[i]);
        int rank = word_offset(folded, PAGE_KEYS);
        if (rank >= 0 && rank < best) {
            best = rank;
            marker->page = i;
        }
        if (g_str_equal(keys->pdata[i], DEAD_CLICK_KEY))
            marker->dead = i;
    }
}

static EventContext context_of(SessionMarker *marker, const Event *event)
{
    if (event->file != marker->file)
        use_file(marker, event->file);
    g_autofree char *page =
        marker->page == NO_POSITION ? NULL : properties_get(event->properties, marker->page);
    g_autofree char *dead =
        marker->dead == NO_POSITION ? NULL : properties_get(event->properties, marker->dead);
    return (EventContext){string_chunk_copy(marker->pages, page),
                          dead && word_in_list(dead, "1 true yes"), dead != NULL};
}

const uint8_t *session_marker_mark(SessionMarker *marker, const Timeline *timeline)
{
    if (marker->contexts->len > 0) {
        g_array_set_size(marker->contexts, 0);
        g_string_chunk_clear(marker->pages);
    }
    for (size_t i = 0; i < timeline->count; i++) {
        if (!timeline->events[i].properties)
            continue;
        g_array_set_size(marker->contexts, (unsigned)timeline->count);
        g_array_index(marker->contexts, EventContext, i) = context_of(marker, &timeline->events[i]);
    }
    g_byte_array_set_size(marker->marks, (unsigned)timeline->count);
    marker->known = frustration_mark(
        timeline->events,
        marker->contexts->len ? (const EventContext *)(void *)marker->contexts->data : NULL,
        timeline->count, marker->marks->data);
    return marker->marks->data;
}

unsigned session_marker_known(const SessionMarker *marker)
{
    return marker->known;
}

/* Of an address that has a host and a path. Any other text is returned as it is. */
static const char *path_of(const char *page)
{
    const char *scheme_end = strstr(page, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : page;
    const char *path = strchr(host, '/');
    return path && memchr(host, '.', (size_t)(path - host)) ? path : page;
}

void timeline_name_pages(Workspace *workspace, Timeline *timeline)
{
    g_autoptr(SessionMarker) marker = NULL;
    for (Event *event = timeline->events; event < timeline->events + timeline->count; event++) {
        if (event->kind != EVENT_ACTION || !event->properties || event->label || event->value ||
            !event_name_is_page_view(event->name))
            continue;
        marker = marker ? marker : session_marker_new(workspace);
        const char *page = context_of(marker, event).page;
        event->value = page ? g_string_chunk_insert(timeline->strings, path_of(page)) : NULL;
    }
}
