#include "journeys/segment.h"

static void fill_whole(Segments *segments, const ActionLog *log)
{
    segments->variants = g_new(VariantSessions, log->variant_count + 1);
    for (size_t i = 0; i < log->variant_count; i++)
        segments->variants[i] =
            (VariantSessions){&log->variants[i], log->counting, log->variants[i].sessions};
    segments->items[0] = (Segment){log, segments->variants, log->variant_count, log->session_count};
}

/* Where a segment's lists have got to. */
typedef struct {
    const Variant *latest;
    VariantSessions *variant;
    uint32_t *member;
} Cursor;

/* Counts each segment's variants and sessions, and lists them too once the cursors have a place. */
static void distribute(Segments *segments, const ActionLog *log, const uint32_t *segment_of,
                       Cursor *cursors)
{
    for (const Variant *variant = log->variants; variant < log->variants + log->variant_count;
         variant++) {
        for (uint32_t member = 0; member < variant->sessions; member++) {
            uint32_t number = segment_of[variant->session_ids[member]];
            if (number == NO_SEGMENT)
                continue;
            Cursor *cursor = &cursors[number];
            bool is_first = cursor->latest != variant;
            cursor->latest = variant;
            if (!cursor->member) {
                segments->items[number].variant_count += is_first;
                segments->items[number].sessions++;
                continue;
            }
            if (is_first)
                *cursor->variant++ = (VariantSessions){variant, cursor->member, 0};
            cursor->variant[-1].count++;
            *cursor->member++ = member;
        }
    }
}

Segments *segments_new(const ActionLog *log, const uint32_t *segment_of, size_t count)
{
    Segments *segments = g_new(Segments, 1);
    *segments = (Segments){g_new0(Segment, count + 1), .count = count};
    if (!segment_of) {
        fill_whole(segments, log);
        return segments;
    }
    g_autofree Cursor *cursors = g_new0(Cursor, count + 1);
    distribute(segments, log, segment_of, cursors);
    size_t variants = 0;
    for (size_t i = 0; i < count; i++)
        variants += segments->items[i].variant_count;
    segments->variants = g_new(VariantSessions, variants + 1);
    segments->members = g_new(uint32_t, log->session_count + 1);
    Cursor next = {NULL, segments->variants, segments->members};
    for (size_t i = 0; i < count; i++) {
        Segment *segment = &segments->items[i];
        cursors[i] = next;
        segment->log = log;
        segment->variants = next.variant;
        next.variant += segment->variant_count;
        next.member += segment->sessions;
    }
    distribute(segments, log, segment_of, cursors);
    return segments;
}

void segments_free(Segments *segments)
{
    g_free(segments->items);
    g_free(segments->variants);
    g_free(segments->members);
    g_free(segments);
}

size_t segment_active_sessions(const Segment *segment)
{
    size_t sessions = 0;
    for (size_t i = 0; i < segment->variant_count; i++)
        sessions += segment->variants[i].variant->length > 0 ? segment->variants[i].count : 0;
    return sessions;
}
