#include "import/formats/rrweb_responses.h"

#include <math.h>

enum { CHANGE_MS = 2500, SCROLL_MS = 100, REPEAT_MS = 1000 };

/* What follows in one tab, as seen from some record. */
typedef struct {
    double change_ms, scroll_ms; /* the times of the next ones, or infinity */
    double end_ms;
    const RrwebRecord *click; /* the next one, or NULL */
} Future;

static Response response_to(const RrwebRecord *click, const Future *future, double load_ms)
{
    if (fmin(future->change_ms, load_ms) - click->ms < CHANGE_MS ||
        future->scroll_ms - click->ms < SCROLL_MS)
        return RESPONSE_SEEN;
    return future->end_ms - click->ms >= CHANGE_MS ? RESPONSE_NONE : RESPONSE_UNKNOWN;
}

uint8_t *rrweb_responses(const RrwebRecord *records, size_t count)
{
    uint8_t *responses = g_new0(uint8_t, count + 1);
    g_autoptr(GHashTable) futures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double load_ms = INFINITY; /* in any tab, since a link can open another */
    for (size_t i = count; i-- > 0;) {
        const RrwebRecord *record = &records[i];
        Future *future = g_hash_table_lookup(futures, GUINT_TO_POINTER(record->tab));
        if (!future) {
            future = g_memdup2(&(Future){INFINITY, INFINITY, record->ms, NULL}, sizeof(Future));
            g_hash_table_insert(futures, GUINT_TO_POINTER(record->tab), future);
        }
        if (record->kind == RECORD_LOAD || record->kind == RECORD_META) {
            load_ms = record->ms;
        } else if (record->kind == RECORD_MUTATION || record->kind == RECORD_REPAINT) {
            future->change_ms = record->ms;
        } else if (record->kind == RECORD_SCROLL || record->kind == RECORD_SELECTION) {
            future->scroll_ms = record->ms;
        } else if (record->kind == RECORD_CLICK) {
            responses[i] = response_to(record, future, load_ms);
            const RrwebRecord *next = future->click;
            if (next && next->node == record->node && next->ms - record->ms < REPEAT_MS)
                responses[next - records] = RESPONSE_UNKNOWN;
            future->click = record;
        }
    }
    return responses;
}
