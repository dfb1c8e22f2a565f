#include "import/table/event_lists.h"

#include "import/event_names.h"
#include "import/table/list_cells.h"
#include "util/json.h"
#include "util/number_parser.h"
#include "util/text.h"

#include <math.h>

typedef enum {
    LIST_TIME,
    LIST_EVENT,
    LIST_ACTION,
    LIST_X,
    LIST_Y,
    LIST_KEY,
    LIST_HOLD,
    LIST_LEFT,
    LIST_MIDDLE,
    LIST_RIGHT,
    LIST_PARTS,
} ListPart;

/* Where one part of the events comes from. */
typedef struct {
    size_t column;    /* or SIZE_MAX */
    char *member;     /* of each item, if the column is a list of objects; or NULL */
    char *text;       /* the value where there is no item; or NULL */
    GPtrArray *items; /* of const char *: the current row's */
} ListSource;

struct EventList {
    const char *group;
    char *stem;
    const Header *header;
    Pattern *pattern; /* the section's `matches`, or NULL */
    Template *test;   /* its `if` */
    ListSource sources[LIST_PARTS];
};

/* `text` is plain text, "{COLUMN}" or "{COLUMN.MEMBER}", perhaps with "= TEXT" in the braces. */
static ListSource bind_source(const char *text, const char *stem, const Header *header)
{
    ListSource source = {SIZE_MAX, .items = g_ptr_array_new()};
    if (*text != '{') {
        source.text = *text ? g_strdup(text) : NULL;
        return source;
    }
    size_t length = strcspn(text + 1, "=}");
    g_autoptr(GString) name = g_string_new_len(text + 1, (gssize)length);
    const char *rest = text + 1 + length;
    if (*rest == '=')
        source.text = g_strstrip(g_strndup(rest + 1, strcspn(rest + 1, "}")));
    g_string_replace(name, "*", stem, 1);
    source.column = header_find(header, g_strstrip(name->str));
    char *dot = strrchr(name->str, '.');
    if (source.column == SIZE_MAX && dot && !strchr(text, '*')) {
        *dot = '\0';
        source.column = header_find(header, name->str);
        source.member = g_strdup(dot + 1);
    }
    return source;
}

void event_lists_bind(const Dialect *dialect, RowRule section, const Header *header,
                      GPtrArray *lists)
{
    const char *group = section.group;
    g_autofree char *test = dialect_value(dialect, group, "if");
    g_autoptr(GPtrArray) no_captures = g_ptr_array_new();
    g_auto(GStrv) keys = g_strsplit(LIST_KEYS, " ", -1);
    g_autofree char *wanted = dialect_value(dialect, group, "for");
    size_t before = strcspn(wanted, "*");
    for (size_t column = header_find(header, wanted); column != SIZE_MAX;
         column = header_find_from(header, wanted, column + 1)) {
        const char *heading = header->headings->pdata[column];
        EventList *list = g_new(EventList, 1);
        *list = (EventList){group, .header = header, .pattern = section.pattern,
                            .test = template_compile(test, (TemplateScope){no_captures, header})};
        list->stem = wanted[before]
                         ? g_strndup(heading + before, strlen(heading) + 1 - strlen(wanted))
                         : g_strdup("");
        for (ListPart part = 0; part < LIST_PARTS; part++) {
            g_autofree char *text = dialect_value(dialect, group, keys[part]);
            list->sources[part] = bind_source(text, list->stem, header);
        }
        /* Without times, or with only one of x and y, the heading is some other column's. */
        if (list->sources[LIST_TIME].column == SIZE_MAX ||
            (list->sources[LIST_X].column == SIZE_MAX) !=
                (list->sources[LIST_Y].column == SIZE_MAX))
            event_list_free(list);
        else
            g_ptr_array_add(lists, list);
    }
}

void event_list_free(EventList *list)
{
    for (ListPart part = 0; part < LIST_PARTS; part++) {
        g_free(list->sources[part].member);
        g_free(list->sources[part].text);
        g_ptr_array_unref(list->sources[part].items);
    }
    template_free(list->test);
    g_free(list->stem);
    g_free(list);
}

const char *event_list_group(const EventList *list)
{
    return list->group;
}

const char *event_list_stem(const EventList *list)
{
    return list->stem;
}

bool event_list_reads(const EventList *list, size_t column)
{
    for (ListPart part = 0; part < LIST_PARTS; part++)
        if (list->sources[part].column == column)
            return true;
    return false;
}

static const char *heading_of(const EventList *list, ListPart part)
{
    size_t column = list->sources[part].column;
    return column == SIZE_MAX ? "" : list->header->headings->pdata[column];
}

/* Fills in each source's items. The members of objects point into `*objects`, the parsed cell. */
static bool split_cells(EventList *list, char *const *cells, size_t count, GStringChunk *strings,
                        Json **objects, GError **problem)
{
    for (ListPart part = 0; part < LIST_PARTS; part++) {
        const ListSource *source = &list->sources[part];
        const char *cell = source->column < count ? cells[source->column] : "";
        g_ptr_array_set_size(source->items, 0);
        bool has_objects = source->member && *cell == '[';
        if (has_objects && !*objects)
            *objects = json_parse(cell);
        for (size_t i = 0; has_objects && i < json_length(*objects); i++)
            g_ptr_array_add(source->items,
                            (char *)json_text(json_member(json_item(*objects, i), source->member)));
        if (part == LIST_KEY && g_str_equal(cell, " "))
            cell = "Space";
        if (has_objects ? !*objects : !list_cell_split(cell, strings, source->items))
            return fail(problem,
                        "the list in column \"%s\" is broken or cut short\n  a spreadsheet cuts a "
                        "cell at 32,767 characters; import the logger's own file",
                        heading_of(list, part));
        size_t times = list->sources[LIST_TIME].items->len;
        bool is_position = (part == LIST_X || part == LIST_Y) && source->column != SIZE_MAX;
        if (times > 0 && source->items->len != times && (source->items->len > 0 || is_position))
            return fail(problem, "column \"%s\" lists %s, and column \"%s\" %zu",
                        heading_of(list, part), text_quantity(source->items->len, "value").text,
                        heading_of(list, LIST_TIME), times);
    }
    return true;
}

static const char *item_text(const EventList *list, ListPart part, size_t index)
{
    const ListSource *source = &list->sources[part];
    const char *text = index < source->items->len ? source->items->pdata[index] : NULL;
    return text ? text : source->text;
}

/* NaN if the item is missing, or with `problem` set if it is no number. */
static double item_number(const EventList *list, ListPart part, size_t index, GError **problem)
{
    const char *text = item_text(list, part, index);
    ParsedNumber number;
    if (text && number_parse(text, '.', &number))
        return (double)number.whole + number.fraction;
    if (text && !number_is_missing(text) && !g_str_equal(text, "None") && !*problem)
        fail(problem, "\"%s\" in column \"%s\" is not a number", text_excerpt(text).text,
             heading_of(list, part));
    return NAN;
}

static int64_t microseconds(double time, int64_t unit_ns)
{
    return llround(CLAMP(time * (double)unit_ns / 1000, -1e17, 1e17));
}

/* A bit for each button that is down at this item. */
static unsigned buttons_at(const EventList *list, size_t index)
{
    unsigned buttons = 0;
    for (ListPart part = LIST_LEFT; part <= LIST_RIGHT; part++) {
        const char *text = item_text(list, part, index);
        if (text && word_in_list(text, "1 1.0 true True"))
            buttons |= 1U << (part - LIST_LEFT);
    }
    return buttons;
}

static void add_buttons(GArray *events, Event event, EventKind kind, unsigned buttons)
{
    static const char *const names[] = {"left", "middle", "right"};
    event.kind = kind;
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        event.name = names[i];
        if (buttons & 1U << i)
            g_array_append_val(events, event);
    }
}

static void add_keystroke(GArray *events, Event press, const char *key, int64_t hold_us,
                          GStringChunk *strings)
{
    g_autofree char *name = key_canonical(key ? key : "", false);
    press.name = g_string_chunk_insert(strings, name);
    g_array_append_val(events, press);
    press.kind = EVENT_KEY_UP;
    press.time_us += MAX(hold_us, 0);
    g_array_append_val(events, press);
}

/* A logger that saves the mouse only when it is clicked has a button down at every item. */
static bool lists_only_clicks(const EventList *list)
{
    for (size_t i = 0; i < list->sources[LIST_TIME].items->len; i++)
        if (buttons_at(list, i) == 0)
            return false;
    return true;
}

static bool applies_to_row(const EventList *list, char *const *cells, size_t count)
{
    if (!list->pattern)
        return true;
    g_autoptr(GString) subject = g_string_new(NULL);
    template_fill(list->test, cells, count, subject);
    return pattern_matches(list->pattern, subject->str);
}

bool event_list_read(EventList *list, char *const *cells, size_t count, int64_t unit_ns,
                     GStringChunk *strings, GArray *events, GError **problem)
{
    if (!applies_to_row(list, cells, count))
        return true;
    g_autoptr(Json) objects = NULL;
    if (!split_cells(list, cells, count, strings, &objects, problem))
        return false;
    bool only_clicks = lists_only_clicks(list);
    const char *spelling = NULL;
    EventName name = {0};
    unsigned held = 0;
    for (size_t i = 0; i < list->sources[LIST_TIME].items->len && !*problem; i++) {
        double time = item_number(list, LIST_TIME, i, problem);
        const char *action = item_text(list, LIST_ACTION, i);
        if (action && !isnan(time)) {
            Event event = {microseconds(time, unit_ns), NAN, NAN, EVENT_ACTION, .name = action};
            g_array_append_val(events, event);
        }
        if (action)
            continue;
        const char *text = item_text(list, LIST_EVENT, i);
        if (text && g_strcmp0(text, spelling) != 0)
            name = event_name_parse(spelling = text);
        if (!text || name.category == EVENT_NAME_UNKNOWN || name.kind == EVENT_ACTION)
            return !*problem && fail(problem, "\"%s\" is no event of the mouse, keys or gaze",
                                     text_excerpt(text ? text : "").text);
        if (isnan(time))
            continue; /* lists are padded to one length with missing values */
        Event event = {microseconds(time, unit_ns), item_number(list, LIST_X, i, problem),
                       item_number(list, LIST_Y, i, problem), name.kind, .name = name.name};
        unsigned buttons = buttons_at(list, i);
        if (name.category == EVENT_NAME_KEYSTROKE) {
            double hold = item_number(list, LIST_HOLD, i, problem);
            add_keystroke(events, event, item_text(list, LIST_KEY, i),
                          isnan(hold) ? 0 : microseconds(hold, unit_ns), strings);
        } else if (only_clicks) {
            add_buttons(events, event, EVENT_CLICK, buttons);
        } else {
            if (event.kind != EVENT_MOUSE_MOVE || !isnan(event.x + event.y))
                g_array_append_val(events, event);
            add_buttons(events, event, EVENT_MOUSE_UP, held & ~buttons);
            add_buttons(events, event, EVENT_MOUSE_DOWN, buttons & ~held);
        }
        held = buttons;
    }
    return !*problem;
}
