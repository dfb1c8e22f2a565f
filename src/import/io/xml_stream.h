/* Reads XML as a stream through expat, in the encoding that it declares. A DOCTYPE is refused, so
 * no entity is ever expanded. */
#pragma once

#include "import/io/input.h"

typedef struct XmlStream XmlStream;

/* Elements are named without their prefix, and the root is at depth 1. A callback stops the reader
 * by setting the error that xml_read() was given. */
typedef struct {
    void (*on_start)(XmlStream *xml, const char *name, const char **attributes, void *data);
    /* `text` is what the element holds after its last child; empty unless `wants_text`. */
    void (*on_end)(XmlStream *xml, const char *name, const char *text, void *data);
    void *data;
    bool wants_text;
    bool blanks_controls; /* references to control characters, which XML forbids, read as blanks */
    const char *kind;     /* such as "XES log", for messages */
    const char *record;   /* such as "an event": see xml_end_record() */
} XmlReader;

bool xml_read(Input *input, XmlReader reader, GError **error);

/* For the callbacks. */

size_t xml_depth(const XmlStream *xml);
size_t xml_line(const XmlStream *xml);
/* Says that a record has ended. The reader fails once MAX_LINE_BYTES go by without this. */
void xml_end_record(XmlStream *xml);
/* Stops the reader with an error that names the file and the line. */
void xml_refuse(XmlStream *xml, ErrorCode code, const char *reason);
/* The value of the attribute, whatever its prefix; or NULL. */
const char *xml_attribute(const char **attributes, const char *name);
