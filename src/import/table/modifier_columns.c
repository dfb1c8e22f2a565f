#include "import/table/modifier_columns.h"

#include "util/text.h"

static const char *const names[] = {"Control", "Alt", "Meta", "Shift"};
enum { ALT = 2, META = 4, SHIFT = 8 }; /* their bits */

static bool holds_flags(const TableSchema *schema, LogField field, const RawRow *sample,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *cell = schema_text(schema, &sample[i], field);
        if (cell && !cell_is_true(cell) && !word_in_list(cell, "false False FALSE no No 0 0.0"))
            return false;
    }
    return true;
}

void modifier_columns_infer(TableSchema *schema, const RawRow *sample, size_t count)
{
    for (LogField field = FIELD_CONTROL_KEY; field <= FIELD_SHIFT_KEY; field++) {
        if (schema_has(schema, field) && !holds_flags(schema, field, sample, count))
            schema->source[field] = NO_SOURCE;
        if (!schema_has(schema, field))
            continue;
        schema_keep_column(schema, field); /* a click has modifiers too */
        schema->has_modifiers = true;
    }
}

Modifiers modifiers_of_row(const TableSchema *schema, const RawRow *row, const Event *event,
                           Modifiers *logged)
{
    Modifiers held = 0;
    bool is_modifier = false;
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *cell = schema_text(schema, row, FIELD_CONTROL_KEY + i);
        held |= cell && cell_is_true(cell) ? 1U << i : 0;
        if (g_str_equal(event->name, names[i])) {
            *logged |= 1U << i;
            is_modifier = true;
        }
    }
    if (is_modifier || event->kind != EVENT_KEY_DOWN || g_str_equal(event->name, "AltGraph"))
        return 0;
    /* Shift alone only chooses a character. So do AltGr, which Windows reports as Control and Alt,
     * and a Mac's Option. */
    bool is_sign = !g_ascii_isalnum(*event->name);
    bool types = key_is_printable(event->name) &&
                 (held == SHIFT || (is_sign && (held & (ALT | META)) == ALT));
    return types ? 0 : held & ~*logged;
}

static void add_modifiers(Modifiers modifiers, EventKind kind, EventSink *sink,
                          PendingSession *pending, int64_t time_us)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (modifiers & 1U << i)
            event_sink_add(sink, pending, &(Event){time_us, NAN, NAN, kind, .name = names[i]});
}

void modifiers_add_around(Modifiers modifiers, EventSink *sink, PendingSession *pending,
                          const Event *event)
{
    add_modifiers(modifiers, EVENT_KEY_DOWN, sink, pending, event->time_us);
    event_sink_add(sink, pending, event);
    add_modifiers(modifiers, EVENT_KEY_UP, sink, pending, event->time_us);
}
