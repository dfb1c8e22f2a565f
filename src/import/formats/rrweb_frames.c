#include "import/formats/rrweb_frames.h"

#include <math.h>

enum { MAX_NESTED_SCOPES = 32, DEFAULT_FRAME_BORDER = 2 };

/* A property's length in pixels: `absent` if it is not set, and NaN in any other unit. */
static double pixels(const Node *node, Attribute property, double absent)
{
    const char *text = node_attribute(node, property);
    if (!text)
        return absent;
    char *unit = NULL;
    double length = g_ascii_strtod(text, &unit);
    return unit != text && (g_str_equal(unit, "px") || (length == 0 && !strchr(unit, ' '))) ? length
                                                                                            : NAN;
}

static double border_width(const Node *node, double absent)
{
    const char *border = node_attribute(node, STYLE_BORDER); /* such as "1px solid" or "none" */
    if (border && strstr(border, "none"))
        return 0;
    return pixels(node, STYLE_BORDER_WIDTH, border ? g_ascii_strtod(border, NULL) : absent);
}

/* From the corner of the element's containing block to the inside of its own border. */
static FrameOffset inner_corner(const Node *node, double border)
{
    if (!node_attribute_is(node, STYLE_POSITION, "absolute fixed") ||
        node_attribute(node, STYLE_TRANSFORM))
        return (FrameOffset){NAN, NAN};
    double inset = pixels(node, STYLE_INSET, NAN);
    double margin = pixels(node, STYLE_MARGIN, 0);
    return (FrameOffset){
        pixels(node, STYLE_LEFT, inset) + pixels(node, STYLE_MARGIN_LEFT, margin) + border,
        pixels(node, STYLE_TOP, inset) + pixels(node, STYLE_MARGIN_TOP, margin) + border};
}

static bool fills_window(const Node *frame)
{
    bool is_in_body = frame->parent && g_str_equal(frame->parent->tag, "body");
    return node_attribute_is(frame, STYLE_WIDTH, is_in_body ? "100vw 100%" : "100vw") &&
           node_attribute_is(frame, STYLE_HEIGHT, is_in_body ? "100vh 100%" : "100vh");
}

/* The frame's place in the viewport of the document that holds it. */
static FrameOffset place_of(const Node *frame)
{
    bool has_border = !node_attribute_is(frame, ATTRIBUTE_FRAME_BORDER, "0 no");
    FrameOffset place =
        inner_corner(frame, border_width(frame, has_border ? DEFAULT_FRAME_BORDER : 0) +
                                pixels(frame, STYLE_PADDING, 0));
    bool fixed = node_attribute_is(frame, STYLE_POSITION, "fixed");
    const Node *outer = frame->parent;
    for (int up = 0; outer && !fixed && up < MAX_DOM_DEPTH; up++, outer = outer->parent) {
        if (outer->type == NODE_DOCUMENT) {
            place = (FrameOffset){place.x - outer->scroll_left, place.y - outer->scroll_top};
            break;
        }
        if (node_attribute_is(outer, STYLE_POSITION, "absolute fixed relative sticky")) {
            FrameOffset corner = inner_corner(outer, border_width(outer, 0));
            place.x += corner.x - outer->scroll_left;
            place.y += corner.y - outer->scroll_top;
            fixed = node_attribute_is(outer, STYLE_POSITION, "fixed");
        }
    }
    if (isfinite(place.x + place.y))
        return place;
    return fills_window(frame) ? (FrameOffset){0, 0} : (FrameOffset){NAN, NAN};
}

const Node *frame_of(const Node *node)
{
    for (int up = 0; node && up < MAX_NESTED_SCOPES; up++, node = node->scope)
        if (node->type == NODE_DOCUMENT)
            return node->scope;
    return NULL;
}

FrameOffset frame_offset(const Node *node)
{
    FrameOffset offset = {0, 0};
    for (int up = 0; up < MAX_NESTED_SCOPES && (node = frame_of(node)); up++) {
        FrameOffset place = place_of(node);
        offset = (FrameOffset){offset.x + place.x, offset.y + place.y};
    }
    return offset;
}
