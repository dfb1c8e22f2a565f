#include "store/event_block.h"

#include "util/json_scalars.h"

typedef enum {
    ITEM_TIME,
    ITEM_KIND,
    ITEM_NAME,
    ITEM_X,
    ITEM_Y,
    ITEM_PROPERTIES,
    ITEM_ROLE,
    ITEM_LABEL,
    ITEM_VALUE,
    ITEM_TARGET_SIZE,
    ITEM_TARGET_X,
    ITEM_TARGET_Y,
    ITEM_FILE,
    ITEMS,
} EventItem;

/* An event's array as it is being written. */
typedef struct {
    char *at;
    EventItem next; /* the item that comes next, unless nulls are put first */
} ItemWriter;

static inline char *start_item(ItemWriter *writer, EventItem item)
{
    for (; writer->next < item; writer->next++)
        writer->at = mempcpy(writer->at, ",null", strlen(",null"));
    writer->next++;
    *writer->at = ',';
    return writer->at + 1;
}

static inline void put_text(ItemWriter *writer, EventItem item, const char *text)
{
    if (text)
        writer->at = json_put_string(start_item(writer, item), text);
}

static inline void put_real(ItemWriter *writer, EventItem item, double number)
{
    if (!isnan(number))
        writer->at = json_put_real(start_item(writer, item), number);
}

static inline size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

void event_block_append(GString *text, BlockOrigin origin, const Event *event)
{
    size_t property_bytes = length_of(event->properties);
    size_t text_bytes = length_of(event->name) + length_of(event->role) + length_of(event->label) +
                        length_of(event->value);
    char *at = json_reserve(text, (size_t)ITEMS * (JSON_NUMBER_BYTES + 1) +
                                      json_string_bytes(text_bytes) + property_bytes);
    *at++ = ',';
    *at++ = '[';
    at = event->time_us == NO_TIME
             ? mempcpy(at, "null", strlen("null"))
             : json_put_integer(at, (int64_t)((uint64_t)event->time_us - (uint64_t)origin.base_us));
    G_STATIC_ASSERT(EVENT_KINDS <= 10);
    *at++ = ',';
    *at++ = (char)('0' + event->kind);
    ItemWriter writer = {at, ITEM_NAME};
    put_text(&writer, ITEM_NAME, event->name);
    put_real(&writer, ITEM_X, event->x);
    put_real(&writer, ITEM_Y, event->y);
    if (event->properties)
        writer.at =
            mempcpy(start_item(&writer, ITEM_PROPERTIES), event->properties, property_bytes);
    put_text(&writer, ITEM_ROLE, event->role);
    put_text(&writer, ITEM_LABEL, event->label);
    put_text(&writer, ITEM_VALUE, event->value);
    if (event->target.size > 0) {
        put_real(&writer, ITEM_TARGET_SIZE, event->target.size);
        put_real(&writer, ITEM_TARGET_X, event->target.x);
        put_real(&writer, ITEM_TARGET_Y, event->target.y);
    }
    if (event->file && event->file != origin.file)
        writer.at = json_put_integer(start_item(&writer, ITEM_FILE), event->file);
    *writer.at++ = ']';
    json_commit(text, writer.at);
}

static char *take_float(char *at, float *number)
{
    double wide = NAN;
    at = json_take_real(at, &wide);
    *number = (float)wide;
    return at;
}

/* Moves the array back over the comma before it, which makes room for its terminator. */
static char *take_properties(char *at, const char **properties)
{
    const char *end = *at == '[' ? json_skip_scalar(at + 1) : NULL;
    while (end && *end == ',')
        end = json_skip_scalar(end + 1);
    if (!end || *end != ']')
        return NULL;
    size_t length = (size_t)(end + 1 - at);
    *properties = memmove(at - 1, at, length);
    at[length - 1] = '\0';
    return at + length;
}

static char *take_item(char *at, EventItem item, BlockOrigin origin, Event *event)
{
    int64_t number = 0;
    switch (item) {
    case ITEM_TIME:
        at = json_take_integer(at, &number);
        event->time_us = (int64_t)((uint64_t)origin.base_us + (uint64_t)number);
        return at;
    case ITEM_KIND:
        at = json_take_integer(at, &number);
        event->kind = (EventKind)CLAMP(number, 0, EVENT_KINDS);
        return at;
    case ITEM_NAME:
        return json_take_string(at, &event->name);
    case ITEM_X:
        return json_take_real(at, &event->x);
    case ITEM_Y:
        return json_take_real(at, &event->y);
    case ITEM_PROPERTIES:
        return take_properties(at, &event->properties);
    case ITEM_ROLE:
        return json_take_string(at, &event->role);
    case ITEM_LABEL:
        return json_take_string(at, &event->label);
    case ITEM_VALUE:
        return json_take_string(at, &event->value);
    case ITEM_TARGET_SIZE:
        event->target.x = event->target.y = NAN;
        return take_float(at, &event->target.size);
    case ITEM_TARGET_X:
        return take_float(at, &event->target.x);
    case ITEM_TARGET_Y:
        return take_float(at, &event->target.y);
    case ITEM_FILE:
        at = json_take_integer(at, &number);
        event->file = (uint32_t)number;
        return at;
    default:
        return NULL;
    }
}

/* Returns the position after the event's array, or NULL. */
static char *take_event(char *at, BlockOrigin origin, Event *event)
{
    *event = (Event){NO_TIME, NAN, NAN, EVENT_KINDS, .file = (uint32_t)origin.file};
    for (EventItem item = ITEM_TIME; at && *at == (item == ITEM_TIME ? '[' : ','); item++) {
        bool is_null = at[1] == 'n' && at[2] == 'u' && at[3] == 'l' && at[4] == 'l';
        at = is_null ? at + strlen(",null") : take_item(at + 1, item, origin, event);
    }
    if (!at || *at != ']' || event->kind == EVENT_KINDS)
        return NULL;
    bool needs_name = event->kind == EVENT_ACTION || event_channel(event->kind) == CHANNEL_KEYS;
    return event->name || !needs_name ? at + 1 : NULL;
}

bool event_block_read(char *text, BlockOrigin origin, Event *events, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        text = *text == (i == 0 ? '[' : ',') ? take_event(text + 1, origin, &events[i]) : NULL;
    return text && *text == ']';
}
