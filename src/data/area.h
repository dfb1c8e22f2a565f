/* Areas of interest (AOIs): named parts of the screen, in which gaze is measured. Every shape is
 * held as a polygon. Several areas may have one name, such as the same thing on several stimuli, or
 * at several times. */
#pragma once

#include "util/string_table.h"

typedef struct {
    double x, y;
} AreaPoint;

typedef struct {
    uint32_t name;           /* in the set's `names` */
    GArray *outline;         /* of AreaPoint: three or more vertices */
    AreaPoint min, max;      /* the bounding box */
    double size;             /* the surface that the outline encloses */
    double start_ms, end_ms; /* from the session's first event; infinite if there is no limit */
    /* Of char *: key, value, key, value ... The area is in the sessions that have all of these. */
    GPtrArray *conditions;
    char *image; /* the name of the stimulus image that it lies on, or NULL */
} Area;

typedef struct {
    StringTable *names;
    GArray *areas;     /* of Area */
    bool in_fractions; /* of the screen; otherwise the outlines are in pixels */
} AreaSet;

AreaSet *area_set_new(void);
void area_set_free(AreaSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AreaSet, area_set_free)

/* Adds an area without limits or conditions, which takes the outline. The pointer lasts until the
 * next is added. */
Area *area_set_add(AreaSet *set, const char *name, GArray *outline);

static inline const Area *area_set_at(const AreaSet *set, size_t index)
{
    return &g_array_index(set->areas, Area, index);
}

/* The left and top edges are inside and the others are not, so areas that touch share no point. */
bool area_contains(const Area *area, AreaPoint point);

/* These return arrays of AreaPoint, which the caller frees. */
GArray *outline_of_rectangle(AreaPoint min, AreaPoint max);
GArray *outline_of_ellipse(AreaPoint min, AreaPoint max);
/* Reads pairs of numbers between any spaces, commas, semicolons and brackets. NULL if the text
 * holds anything else. */
GArray *point_list_parse(const char *text);
/* The same, and NULL for fewer than three pairs. */
GArray *outline_parse(const char *text);
/* "x,y x,y ...", with all digits. The caller frees the text. */
char *outline_text(const GArray *outline);

/* Whether a heading or an attribute's key is a word for the stimulus, such as "image". */
bool key_names_stimulus(const char *key);
