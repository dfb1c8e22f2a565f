/* rrweb's events, decoded into small records that can be held until a file ends and sorted by time.
 * Of a page they keep only what names and places its elements. */
#pragma once

#include "import/formats/rrweb_packing.h"

#define OTHER_RECORDS "other records" /* the reason for skipping what actlex has no use for */
#define NO_NODE (-1)
#define NO_SESSION UINT32_MAX

enum { MAX_TEXT_BYTES = 4000 }; /* of a text node or an attribute */

/* The attributes that are kept, and then the properties of the attribute "style". Those before
 * ATTRIBUTE_VALUE can say that a field takes a secret. */
typedef enum {
    ATTRIBUTE_ARIA_LABEL,
    ATTRIBUTE_PLACEHOLDER,
    ATTRIBUTE_ARIA_PLACEHOLDER,
    ATTRIBUTE_DATA_PLACEHOLDER,
    ATTRIBUTE_ALT,
    ATTRIBUTE_TITLE,
    ATTRIBUTE_NAME,
    ATTRIBUTE_ID,
    ATTRIBUTE_TYPE,
    ATTRIBUTE_ROLE,
    ATTRIBUTE_AUTOCOMPLETE,
    ATTRIBUTE_VALUE,
    ATTRIBUTE_LABELLED_BY,
    ATTRIBUTE_ARIA_HIDDEN,
    ATTRIBUTE_HIDDEN,
    ATTRIBUTE_EDITABLE,
    ATTRIBUTE_FOR,
    ATTRIBUTE_LABEL,
    ATTRIBUTE_SLOT,
    ATTRIBUTE_AUTOFOCUS,
    ATTRIBUTE_FRAME_BORDER,
    ATTRIBUTE_WAS_PASSWORD, /* rrweb's mark on a password field that now shows its text */
    ATTRIBUTE_SCROLL_TOP,   /* rrweb's too */
    ATTRIBUTE_STYLE,        /* has no value: it clears the properties */
    STYLE_DISPLAY,
    STYLE_VISIBILITY,
    STYLE_TEXT_SECURITY,
    STYLE_POSITION,
    STYLE_LEFT,
    STYLE_TOP,
    STYLE_INSET,
    STYLE_WIDTH,
    STYLE_HEIGHT,
    STYLE_MARGIN,
    STYLE_MARGIN_LEFT,
    STYLE_MARGIN_TOP,
    STYLE_BORDER,
    STYLE_BORDER_WIDTH,
    STYLE_PADDING,
    STYLE_TRANSFORM,
    ATTRIBUTES,
} Attribute;

/* rrweb's NodeType. NODE_OTHER is a doctype, a comment or CDATA. */
typedef enum { NODE_DOCUMENT, NODE_OTHER, NODE_ELEMENT, NODE_TEXT } NodeType;

/* What an element's tag implies, as bits. */
enum {
    TAG_OPAQUE = 1,   /* its children are no part of the page, as a <script>'s are not */
    TAG_TEXTLESS = 2, /* the text in it is no part of what the page says */
    TAG_BLOCK = 4,    /* HTML's own style sheet sets it apart from the text around it */
    TAG_FIELD = 8,    /* <input>, <textarea> or <select> */
    TAG_NAMED = 16,   /* HTML may name it by an attribute or a caption */
};

typedef enum { CHANGE_REMOVE, CHANGE_ADD, CHANGE_TEXT, CHANGE_ATTRIBUTE } ChangeKind;

/* One step of a mutation. A snapshot is the steps that add its nodes, in the page's order. */
typedef struct {
    /* The tag of an element that is added, a node's text, or an attribute's value (NULL removes the
     * attribute). Each run of white space is one space. */
    const char *text;
    int32_t id;
    int32_t parent, next; /* where a node is added; `next` is its next sibling, or NO_NODE */
    uint8_t kind;         /* ChangeKind */
    uint8_t node_type;    /* NodeType, of a node that is added */
    union {
        uint8_t traits;    /* the TAG_ bits of a node that is added */
        uint8_t attribute; /* Attribute */
    };
    bool in_shadow_root; /* the node is added to its parent's shadow root */
} DomChange;

typedef struct {
    const DomChange *items;
    size_t count;
} DomChanges;

typedef enum {
    RECORD_LOAD,     /* the browser's DOMContentLoaded or load */
    RECORD_META,     /* `text` is the address, and x and y the window's size; a snapshot follows */
    RECORD_RESIZE,   /* x and y are the window's size */
    RECORD_SNAPSHOT, /* x and y are how far the page is scrolled */
    RECORD_MUTATION,
    RECORD_REPAINT, /* the page changed in a way that is not kept: a class, a style sheet, a canvas
                     */
    RECORD_SELECTION,
    RECORD_MOVE, /* this and the later ones have a target */
    RECORD_MOUSE_DOWN,
    RECORD_MOUSE_UP,
    RECORD_TOUCH_START,
    RECORD_TOUCH_END,
    RECORD_CLICK,
    RECORD_CONTEXT_MENU,
    RECORD_DOUBLE_CLICK,
    RECORD_FOCUS,
    RECORD_BLUR,
    RECORD_SCROLL, /* x and y are how far the node is scrolled */
    RECORD_INPUT,  /* `text` is the field's value */
} RecordKind;

/* Who changed a field's value. The recorder says so only with its option userTriggeredOnInput. */
typedef enum { AUTHOR_UNKNOWN, AUTHOR_USER, AUTHOR_SCRIPT } Author;

typedef struct {
    double ms;                           /* the event's timestamp */
    double offset_ms;                    /* from that to a move, since an event holds several */
    double x, y;                         /* or NaN */
    const char *text;                    /* NULL if it is empty */
    int32_t node;                        /* the target's id, or NO_NODE */
    uint32_t first_change, change_count; /* of a snapshot or mutation, in RrwebLog.changes */
    uint32_t session, tab, batch;        /* numbered by the reader; at first NO_SESSION, 0 and 0 */
    uint8_t kind;                        /* RecordKind */
    uint8_t author;                      /* Author */
} RrwebRecord;

typedef struct {
    GArray *records;                     /* of RrwebRecord */
    GArray *changes;                     /* of DomChange */
    GStringChunk *strings;               /* of both */
    GHashTable *attributes, *properties; /* a name -> its Attribute, plus one */
    GHashTable *traits;                  /* a tag -> its TAG_ bits */
    GString *scratch;
    UnpackBudget budget;
} RrwebLog;

RrwebLog *rrweb_log_new(void);
void rrweb_log_free(RrwebLog *log);

/* Appends an event's records, and returns NULL or the reason for counting the event as skipped.
 * Sets `problem` if the event is bad. */
const char *rrweb_log_add(RrwebLog *log, const Json *event, GError **problem);

DomChanges rrweb_log_changes(const RrwebLog *log, const RrwebRecord *record);
