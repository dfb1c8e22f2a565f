#include "import/formats/rrweb_records.h"

#include "util/text.h"

#include <math.h>

/* The values of rrweb's enums EventType and IncrementalSource. */
enum { DOM_CONTENT_LOADED, LOAD, FULL_SNAPSHOT, INCREMENTAL_SNAPSHOT, META };
enum {
    MUTATION,
    MOUSE_MOVE,
    INTERACTION,
    SCROLL,
    RESIZE,
    INPUT,
    TOUCH_MOVE,
    MEDIA,
    STYLE_RULE,
    CANVAS,
    DRAG = 12,
    STYLE_DECLARATION,
    SELECTION
};

static const char *const attribute_names[ATTRIBUTES] = {
    [ATTRIBUTE_ARIA_LABEL] = "aria-label",
    [ATTRIBUTE_PLACEHOLDER] = "placeholder",
    [ATTRIBUTE_ARIA_PLACEHOLDER] = "aria-placeholder",
    [ATTRIBUTE_DATA_PLACEHOLDER] = "data-placeholder",
    [ATTRIBUTE_ALT] = "alt",
    [ATTRIBUTE_TITLE] = "title",
    [ATTRIBUTE_NAME] = "name",
    [ATTRIBUTE_ID] = "id",
    [ATTRIBUTE_TYPE] = "type",
    [ATTRIBUTE_ROLE] = "role",
    [ATTRIBUTE_AUTOCOMPLETE] = "autocomplete",
    [ATTRIBUTE_VALUE] = "value",
    [ATTRIBUTE_LABELLED_BY] = "aria-labelledby",
    [ATTRIBUTE_ARIA_HIDDEN] = "aria-hidden",
    [ATTRIBUTE_HIDDEN] = "hidden",
    [ATTRIBUTE_EDITABLE] = "contenteditable",
    [ATTRIBUTE_FOR] = "for",
    [ATTRIBUTE_LABEL] = "label",
    [ATTRIBUTE_SLOT] = "slot",
    [ATTRIBUTE_AUTOFOCUS] = "autofocus",
    [ATTRIBUTE_FRAME_BORDER] = "frameborder",
    [ATTRIBUTE_WAS_PASSWORD] = "data-rr-is-password",
    [ATTRIBUTE_SCROLL_TOP] = "rr_scrollTop",
    [ATTRIBUTE_STYLE] = "style",
    [STYLE_DISPLAY] = "display",
    [STYLE_VISIBILITY] = "visibility",
    [STYLE_TEXT_SECURITY] = "-webkit-text-security",
    [STYLE_POSITION] = "position",
    [STYLE_LEFT] = "left",
    [STYLE_TOP] = "top",
    [STYLE_INSET] = "inset",
    [STYLE_WIDTH] = "width",
    [STYLE_HEIGHT] = "height",
    [STYLE_MARGIN] = "margin",
    [STYLE_MARGIN_LEFT] = "margin-left",
    [STYLE_MARGIN_TOP] = "margin-top",
    [STYLE_BORDER] = "border",
    [STYLE_BORDER_WIDTH] = "border-width",
    [STYLE_PADDING] = "padding",
    [STYLE_TRANSFORM] = "transform",
};

static uint8_t traits_of(const char *tag)
{
    static const struct {
        uint8_t traits;
        const char *tags;
    } kinds[] = {
        {TAG_OPAQUE | TAG_TEXTLESS, "script style noscript textarea iframe"},
        {TAG_TEXTLESS, "select head template datalist desc"},
        {TAG_BLOCK,
         "address article aside blockquote br button caption dd details dialog div dl dt "
         "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr input legend li "
         "main nav ol option p pre section select summary table td textarea th tr ul"},
        {TAG_FIELD, "input textarea select"},
        {TAG_NAMED, "area fieldset img input optgroup option svg table"},
    };
    uint8_t traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (word_in_list(tag, kinds[i].tags))
            traits |= kinds[i].traits;
    return traits;
}

RrwebLog *rrweb_log_new(void)
{
    RrwebLog *log = g_new(RrwebLog, 1);
    *log = (RrwebLog){.records = g_array_new(false, false, sizeof(RrwebRecord)),
                      .changes = g_array_sized_new(false, false, sizeof(DomChange), 1),
                      .strings = g_string_chunk_new(1 << 16),
                      .attributes = g_hash_table_new(g_str_hash, g_str_equal),
                      .properties = g_hash_table_new(g_str_hash, g_str_equal),
                      .traits = g_hash_table_new(g_str_hash, g_str_equal),
                      .scratch = g_string_sized_new(MAX_TEXT_BYTES + 8)};
    for (size_t i = 0; i < ATTRIBUTES; i++)
        g_hash_table_insert(i > ATTRIBUTE_STYLE ? log->properties : log->attributes,
                            (char *)attribute_names[i], GSIZE_TO_POINTER(i + 1));
    return log;
}

void rrweb_log_free(RrwebLog *log)
{
    g_array_unref(log->records);
    g_array_unref(log->changes);
    g_string_chunk_free(log->strings);
    g_hash_table_unref(log->attributes);
    g_hash_table_unref(log->properties);
    g_hash_table_unref(log->traits);
    g_string_free(log->scratch, true);
    g_free(log);
}

DomChanges rrweb_log_changes(const RrwebLog *log, const RrwebRecord *record)
{
    return (DomChanges){&g_array_index(log->changes, DomChange, record->first_change),
                        record->change_count};
}

static double number_in(const Json *object, const char *key)
{
    return json_number(json_member(object, key));
}

static int32_t id_in(const Json *object, const char *key)
{
    double id = number_in(object, key);
    return id >= 0 && id <= INT32_MAX ? (int32_t)id : NO_NODE;
}

/* A lasting copy of a page's text, cut short and with its white space collapsed. */
static const char *keep_text(RrwebLog *log, const char *text)
{
    char *copy = log->scratch->str;
    size_t length = 0;
    for (const char *at = text ? text : ""; *at; at++) {
        bool starts_character = (*at & 0xc0) != 0x80;
        if (length >= MAX_TEXT_BYTES && starts_character)
            break;
        if (!g_ascii_isspace(*at))
            copy[length++] = *at;
        else if (length == 0 || copy[length - 1] != ' ')
            copy[length++] = ' ';
    }
    if (length == 0 || (length == 1 && *copy == ' '))
        return length == 0 ? "" : " ";
    return g_string_chunk_insert_len(log->strings, copy, (gssize)length);
}

static void add_change(RrwebLog *log, DomChange change)
{
    if (change.id != NO_NODE)
        g_array_append_val(log->changes, change);
}

/* Sets the attribute or property, if `names` has it. */
static void set_named(RrwebLog *log, int32_t id, GHashTable *names, const char *name,
                      const char *value)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(names, name));
    if (number > 0)
        add_change(log, (DomChange){.kind = CHANGE_ATTRIBUTE,
                                    .id = id,
                                    .attribute = (uint8_t)(number - 1),
                                    .text = value ? keep_text(log, value) : NULL});
}

static void read_style_text(RrwebLog *log, int32_t id, const char *style)
{
    set_named(log, id, log->attributes, "style", NULL);
    g_autofree char *copy = g_ascii_strdown(style ? style : "", -1);
    char *rest = NULL;
    for (char *name = strtok_r(copy, ";", &rest); name; name = strtok_r(NULL, ";", &rest)) {
        char *value = strchr(name, ':');
        if (!value)
            continue;
        *value++ = '\0';
        value[strcspn(value, "!")] = '\0'; /* !important */
        set_named(log, id, log->properties, g_strstrip(name), g_strstrip(value));
    }
}

/* A mutation may give only the properties that changed: a value, [value, priority] or false. */
static void read_style_changes(RrwebLog *log, int32_t id, const Json *style)
{
    const Json *property = NULL;
    for (size_t i = 0; (property = json_child(style, i)); i++) {
        const Json *value = json_length(property) > 0 ? json_item(property, 0) : property;
        set_named(log, id, log->properties, property->key,
                  value->scalar_type == JSON_STRING ? json_text(value) : NULL);
    }
}

static void read_attributes(RrwebLog *log, int32_t id, const Json *attributes)
{
    const Json *member = NULL;
    for (size_t i = 0; json_is(attributes, JSON_OBJECT) && (member = json_child(attributes, i));
         i++) {
        if (!g_str_equal(member->key, "style"))
            set_named(log, id, log->attributes, member->key, member->text);
        else if (member->type == JSON_OBJECT)
            read_style_changes(log, id, member);
        else
            read_style_text(log, id, member->text);
    }
}

static void set_tag(RrwebLog *log, DomChange *add, const char *tag)
{
    void *kept = NULL;
    void *traits = NULL;
    if (!g_hash_table_lookup_extended(log->traits, tag, &kept, &traits)) {
        kept = g_string_chunk_insert(log->strings, tag);
        traits = GUINT_TO_POINTER(traits_of(tag));
        g_hash_table_insert(log->traits, kept, traits);
    }
    add->node_type = NODE_ELEMENT;
    add->text = kept;
    add->traits = (uint8_t)GPOINTER_TO_UINT(traits);
}

static void read_node(RrwebLog *log, const Json *node, int32_t parent, int32_t next)
{
    DomChange add = {.kind = CHANGE_ADD,
                     .id = id_in(node, "id"),
                     .parent = parent,
                     .next = next,
                     .node_type = NODE_OTHER,
                     .in_shadow_root = json_bool_at(node, "isShadow", false)};
    const char *tag = json_text(json_member(node, "tagName"));
    double type = number_in(node, "type");
    if (tag) {
        set_tag(log, &add, tag);
    } else if (type == NODE_TEXT) {
        add.node_type = NODE_TEXT;
        add.text = keep_text(log, json_text(json_member(node, "textContent")));
    } else if (type == NODE_DOCUMENT) {
        add.node_type = NODE_DOCUMENT;
    }
    add_change(log, add);
    read_attributes(log, add.id, json_member(node, "attributes"));
    const Json *children = json_member(node, "childNodes");
    if (add.id == NO_NODE || add.traits & TAG_OPAQUE)
        return;
    for (size_t i = 0; i < json_length(children); i++)
        read_node(log, json_item(children, i), add.id, NO_NODE);
}

static void read_change(RrwebLog *log, ChangeKind kind, const Json *change)
{
    if (kind == CHANGE_ADD)
        read_node(log, json_member(change, "node"), id_in(change, "parentId"),
                  id_in(change, "nextId"));
    else if (kind == CHANGE_ATTRIBUTE)
        read_attributes(log, id_in(change, "id"), json_member(change, "attributes"));
    else
        add_change(log,
                   (DomChange){.kind = kind,
                               .id = id_in(change, "id"),
                               .text = keep_text(log, json_text(json_member(change, "value")))});
}

/* The lists are read in the order in which rrweb's player applies them. */
static bool read_mutation(RrwebLog *log, const Json *data, GError **problem)
{
    static const char *const lists[] = {[CHANGE_REMOVE] = "removes",
                                        [CHANGE_ADD] = "adds",
                                        [CHANGE_TEXT] = "texts",
                                        [CHANGE_ATTRIBUTE] = "attributes"};
    for (ChangeKind kind = 0; kind < G_N_ELEMENTS(lists); kind++) {
        const Json *list = json_member(data, lists[kind]);
        g_autoptr(Json) unpacked = NULL;
        if (json_text(list) && !(list = unpacked = unpack(&log->budget, list, problem)))
            return false;
        for (size_t i = 0; i < json_length(list); i++)
            read_change(log, kind, json_item(list, i));
    }
    return true;
}

/* Appends a record, with the target and position that `source` gives. */
static RrwebRecord *add_record(RrwebLog *log, RecordKind kind, double ms, const Json *source)
{
    RrwebRecord record = {.kind = kind,
                          .ms = ms,
                          .x = number_in(source, "x"),
                          .y = number_in(source, "y"),
                          .node = id_in(source, "id"),
                          .session = NO_SESSION};
    g_array_append_val(log->records, record);
    return &g_array_index(log->records, RrwebRecord, log->records->len - 1);
}

/* Appends a record of the changes from `first` on. */
static RrwebRecord *add_changes(RrwebLog *log, RecordKind kind, double ms, uint32_t first)
{
    RrwebRecord *record = add_record(log, kind, ms, NULL);
    record->first_change = first;
    record->change_count = log->changes->len - first;
    return record;
}

static const char *keep_member(RrwebLog *log, const Json *object, const char *key)
{
    const char *text = json_text(json_member(object, key));
    return text ? g_string_chunk_insert(log->strings, text) : NULL;
}

static void read_window(RrwebLog *log, RecordKind kind, double ms, const Json *data)
{
    RrwebRecord *record = add_record(log, kind, ms, NULL);
    record->x = number_in(data, "width");
    record->y = number_in(data, "height");
    record->text = keep_member(log, data, "href");
}

static void read_snapshot(RrwebLog *log, double ms, const Json *data)
{
    uint32_t first = log->changes->len;
    read_node(log, json_member(data, "node"), NO_NODE, NO_NODE);
    RrwebRecord *record = add_changes(log, RECORD_SNAPSHOT, ms, first);
    record->x = json_number_at(data, "initialOffset/left", 0);
    record->y = json_number_at(data, "initialOffset/top", 0);
}

static void read_moves(RrwebLog *log, double ms, const Json *positions)
{
    for (size_t i = 0; i < json_length(positions); i++) {
        double offset = number_in(json_item(positions, i), "timeOffset");
        add_record(log, RECORD_MOVE, ms, json_item(positions, i))->offset_ms =
            isnan(offset) ? 0 : offset;
    }
}

static const char *read_interaction(RrwebLog *log, double ms, const Json *data)
{
    /* Indexed by rrweb's enum MouseInteractions, whose 8 is a move and no longer written. */
    static const RecordKind kinds[] = {RECORD_MOUSE_UP,     RECORD_MOUSE_DOWN,   RECORD_CLICK,
                                       RECORD_CONTEXT_MENU, RECORD_DOUBLE_CLICK, RECORD_FOCUS,
                                       RECORD_BLUR,         RECORD_TOUCH_START,  RECORD_MOVE,
                                       RECORD_TOUCH_END};
    int32_t type = id_in(data, "type");
    if (type < 0 || type >= (int32_t)G_N_ELEMENTS(kinds))
        return OTHER_RECORDS;
    add_record(log, kinds[type], ms, data);
    return kinds[type] == RECORD_FOCUS || kinds[type] == RECORD_BLUR ? "changes of focus" : NULL;
}

static void read_input(RrwebLog *log, double ms, const Json *data)
{
    RrwebRecord *record = add_record(log, RECORD_INPUT, ms, data);
    record->text = keep_member(log, data, "text");
    const char *by_user = json_text(json_member(data, "userTriggered"));
    if (by_user)
        record->author = g_str_equal(by_user, "false") ? AUTHOR_SCRIPT : AUTHOR_USER;
}

static const char *read_increment(RrwebLog *log, double ms, const Json *data, GError **problem)
{
    uint32_t first_change = log->changes->len;
    switch (id_in(data, "source")) {
    case MUTATION:
        if (read_mutation(log, data, problem))
            add_changes(log, log->changes->len > first_change ? RECORD_MUTATION : RECORD_REPAINT,
                        ms, first_change);
        return NULL;
    case MEDIA:
    case STYLE_RULE:
    case CANVAS:
    case STYLE_DECLARATION:
        add_record(log, RECORD_REPAINT, ms, NULL);
        return OTHER_RECORDS;
    case SELECTION:
        add_record(log, RECORD_SELECTION, ms, NULL);
        return OTHER_RECORDS;
    case MOUSE_MOVE:
    case TOUCH_MOVE:
    case DRAG:
        read_moves(log, ms, json_member(data, "positions"));
        return NULL;
    case INTERACTION:
        return read_interaction(log, ms, data);
    case SCROLL:
        add_record(log, RECORD_SCROLL, ms, data);
        return NULL;
    case RESIZE:
        read_window(log, RECORD_RESIZE, ms, data);
        return NULL;
    case INPUT:
        read_input(log, ms, data);
        return NULL;
    default:
        return OTHER_RECORDS;
    }
}

const char *rrweb_log_add(RrwebLog *log, const Json *event, GError **problem)
{
    double type = number_in(event, "type");
    double ms = number_in(event, "timestamp");
    if (isnan(type) || isnan(ms)) {
        fail(problem, "the record has no number \"%s\"", isnan(type) ? "type" : "timestamp");
        return NULL;
    }
    if (type == DOM_CONTENT_LOADED || type == LOAD)
        add_record(log, RECORD_LOAD, ms, NULL);
    if (type != FULL_SNAPSHOT && type != INCREMENTAL_SNAPSHOT && type != META)
        return OTHER_RECORDS;
    const Json *data = json_member(event, "data");
    g_autoptr(Json) unpacked = NULL;
    if (json_text(data) && !(data = unpacked = unpack(&log->budget, data, problem)))
        return NULL;
    if (type == INCREMENTAL_SNAPSHOT)
        return read_increment(log, ms, data, problem);
    if (type == META)
        read_window(log, RECORD_META, ms, data);
    else
        read_snapshot(log, ms, data);
    return NULL;
}
