#include "import/area_table.h"

#include "data/image.h"
#include "data/table.h"
#include "import/table/delimited.h"
#include "import/table/dialect.h"
#include "util/duration.h"
#include "util/number_parser.h"
#include "util/text.h"

#include <math.h>

#define MAX_FRACTION 1.5 /* a table with no greater coordinate is in fractions of the screen */

typedef enum {
    PART_NAME,
    PART_SHAPE,
    PART_X, /* the left edge, or a circle's centre */
    PART_Y,
    PART_LEFT,
    PART_TOP,
    PART_RIGHT,
    PART_BOTTOM,
    PART_CENTRE_X,
    PART_CENTRE_Y,
    PART_WIDTH,
    PART_HEIGHT,
    PART_RADIUS,
    PART_POINTS,
    PART_START,
    PART_END,
    PART_IMAGE,
    PARTS,
} Part;

/* Folded, and without a unit or a prefix such as "aoi". Of two columns, the earlier word wins. */
static const char *const headings[PARTS] = {
    [PART_NAME] = "name aoi area label region roi ia areaofinterest interestarea word id",
    [PART_SHAPE] = "shape type",
    [PART_X] = "x posx xpos",
    [PART_Y] = "y posy ypos",
    [PART_LEFT] = "left x0 xmin minx startx xstart topleftx xleft x1",
    [PART_TOP] = "top y0 ymin miny starty ystart toplefty ytop y1",
    [PART_RIGHT] = "right x2 xmax maxx endx xend bottomrightx xright",
    [PART_BOTTOM] = "bottom y2 ymax maxy endy yend bottomrighty ybottom",
    [PART_CENTRE_X] = "cx centrex centerx xcentre xcenter",
    [PART_CENTRE_Y] = "cy centrey centery ycentre ycenter",
    [PART_WIDTH] = "width w",
    [PART_HEIGHT] = "height h",
    [PART_RADIUS] = "radius r",
    [PART_POINTS] = "points vertices polygon outline coordinates coords",
    [PART_START] = "start from onset starttime begin tstart",
    [PART_END] = "end to offset endtime stop until tend",
    [PART_IMAGE] = "picture background screenshot",
};

typedef struct {
    size_t column;
    char *key;
} ConditionColumn;

typedef struct {
    AreaTable *table;
    const SourcePath *source;
    const GPtrArray *header;
    size_t columns[PARTS];  /* or NO_COLUMN */
    double scales[PARTS];   /* to milliseconds, or from per cent to fractions */
    GArray *conditions;     /* of ConditionColumn */
    size_t stimulus_column; /* or NO_COLUMN */
    char separator;
    DelimitedRow row; /* the current one */
} Reader;

static void condition_column_clear(void *data)
{
    g_free(((ConditionColumn *)data)->key);
}

/* The part that a heading names, or PARTS. Sets its rank, and the scale of its unit. */
static Part part_named(const char *heading, int *rank, double *scale)
{
    static const char *const prefixes[] = {"", "aoi", "area", "roi", "ia"};
    static const struct {
        const char *suffix;
        double scale;
    } units[] = {{"", 1},     {"px", 1},     {"pixels", 1},     {"norm", 1},  {"ms", 1},
                 {"s", 1000}, {"sec", 1000}, {"seconds", 1000}, {"us", 0.001}};
    g_autofree char *folded = text_fold(heading);
    for (size_t p = 0; p < G_N_ELEMENTS(prefixes); p++) {
        for (size_t u = 0; u < G_N_ELEMENTS(units); u++) {
            size_t affixes = strlen(prefixes[p]) + strlen(units[u].suffix);
            if (strlen(folded) <= affixes || !g_str_has_prefix(folded, prefixes[p]) ||
                !g_str_has_suffix(folded, units[u].suffix))
                continue;
            g_autofree char *word =
                g_strndup(folded + strlen(prefixes[p]), strlen(folded) - affixes);
            *scale = strchr(heading, '%') ? 0.01 : units[u].scale;
            for (Part part = 0; part < PARTS; part++)
                if ((*rank = word_offset(word, headings[part])) >= 0 &&
                    (units[u].scale == 1 || part == PART_START || part == PART_END))
                    return part;
        }
    }
    return PARTS;
}

/* The key of the sessions' field or attribute that a heading names, or NULL. */
static const char *condition_key(const char *heading, const GPtrArray *attribute_keys)
{
    g_autofree char *folded = text_fold(heading);
    if (key_names_stimulus(heading))
        return "stimulus";
    for (size_t i = 0; *folded && i < attribute_keys->len; i++) {
        g_autofree char *key = text_fold(attribute_keys->pdata[i]);
        if (g_str_equal(key, folded))
            return attribute_keys->pdata[i];
    }
    LogField field = heading_match(heading, (const char *const[FIELDS]){0}).field;
    return field < FIELD_INTENTION ? field_name(field) : NULL;
}

/* Corners are written x1, y1, x2, y2, or else x0, y0, x1, y1. */
static void place_numbered_corner(Reader *reader, size_t column)
{
    g_autofree char *folded = heading_normalise(reader->header->pdata[column]);
    Part far = g_str_has_suffix(folded, "x1") ? PART_RIGHT : PART_BOTTOM;
    if ((g_str_has_suffix(folded, "x1") || g_str_has_suffix(folded, "y1")) &&
        reader->columns[far] == NO_COLUMN &&
        reader->columns[far == PART_RIGHT ? PART_LEFT : PART_TOP] != column) {
        reader->columns[far] = column;
        reader->scales[far] = strchr(reader->header->pdata[column], '%') ? 0.01 : 1;
    }
}

static void find_parts(Reader *reader)
{
    int ranks[PARTS] = {0};
    for (Part part = 0; part < PARTS; part++)
        reader->columns[part] = NO_COLUMN;
    for (size_t i = 0; i < reader->header->len; i++) {
        int rank = 0;
        double scale = 1;
        Part part = part_named(reader->header->pdata[i], &rank, &scale);
        if (part < PARTS && (reader->columns[part] == NO_COLUMN || rank < ranks[part])) {
            reader->columns[part] = i;
            reader->scales[part] = scale;
            ranks[part] = rank;
        }
    }
    for (size_t i = 0; i < reader->header->len; i++)
        place_numbered_corner(reader, i);
}

static void find_conditions(Reader *reader, const GPtrArray *attribute_keys)
{
    g_autoptr(GString) unused = g_string_new(NULL);
    for (size_t i = 0; i < reader->header->len; i++) {
        const char *heading = reader->header->pdata[i];
        bool is_part = false;
        for (Part part = 0; part < PARTS; part++)
            is_part |= reader->columns[part] == i;
        const char *key = is_part ? NULL : condition_key(heading, attribute_keys);
        if (key)
            g_array_append_vals(reader->conditions, &(ConditionColumn){i, g_strdup(key)}, 1);
        if (key && key_names_stimulus(key))
            reader->stimulus_column = i;
        if (!key && !is_part && *heading)
            text_append_item(unused, ", ", text_excerpt(heading).text);
    }
    if (unused->len > 0)
        g_ptr_array_add(
            reader->table->notes,
            g_strdup_printf("left out the columns that name neither a part of an area nor a field "
                            "or attribute of the sessions: %s",
                            unused->str));
}

static const char *cell_at(const Reader *reader, size_t column)
{
    return column < reader->row.count ? g_strstrip(reader->row.cells[column]) : "";
}

static const char *cell_of(const Reader *reader, Part part)
{
    return cell_at(reader, reader->columns[part]);
}

static bool fail_cell(const Reader *reader, Part part, const char *expected, GError **error)
{
    return fail(error, "\"%s\" in column \"%s\" is not %s",
                text_excerpt(cell_of(reader, part)).text,
                text_excerpt(reader->header->pdata[reader->columns[part]]).text, expected);
}

/* A comma before three digits groups thousands, unless the file's separator says otherwise. */
static bool parse_number(const Reader *reader, const char *text, double *value)
{
    bool prefers_comma = strchr(text, ',') && (reader->separator == ';' || *text == '0');
    ParsedNumber number;
    if (!number_parse(text, prefers_comma ? ',' : '.', &number) &&
        !number_parse(text, ',', &number))
        return false;
    *value = (double)number.whole + number.fraction;
    return true;
}

/* Whether a number such as 1.440 is as likely to be over a thousand, as in a German spreadsheet. */
static bool point_may_group(const Reader *reader, const char *text)
{
    enum { MAX_LIKELY = 20000 };
    ParsedNumber number;
    return reader->separator == ';' && strchr(text, '.') && number_parse(text, '.', &number) &&
           number_parse(text, ',', &number) && llabs(number.whole) >= 1000 &&
           llabs(number.whole) < MAX_LIKELY;
}

/* NaN if the cell is empty. A length may end in "px" or "%", and a time in any unit. */
static bool read_number(const Reader *reader, Part part, double *value, GError **error)
{
    g_autofree char *text = g_strdup(cell_of(reader, part));
    *value = NAN;
    if (number_is_missing(text))
        return true;
    bool is_time = part == PART_START || part == PART_END;
    double scale = g_str_has_suffix(text, "%") ? 0.01 : reader->scales[part];
    if (!is_time && (g_str_has_suffix(text, "%") || g_str_has_suffix(text, "px")))
        text[strlen(text) - (g_str_has_suffix(text, "%") ? 1 : 2)] = '\0';
    if (point_may_group(reader, g_strstrip(text)))
        return fail_cell(reader, part,
                         "clear: its point may mark decimals or thousands; write 1440 or 1,44",
                         error);
    int64_t us = 0;
    if (parse_number(reader, text, value))
        *value *= scale;
    else if (is_time && duration_parse(text, &us, NULL))
        *value = (double)us / 1000;
    else
        return fail_cell(reader, part, is_time ? "a time, such as 1500 or 1.5s" : "a number",
                         error);
    return true;
}

/* One axis of a shape's box, from whichever parts give it. `numbers` is at PART_X or PART_Y, and
 * the parts of the two axes alternate. */
static void find_extent(const double *numbers, double radius, double *min, double *max)
{
    double plain = numbers[0];
    double size = isnan(radius) ? numbers[PART_WIDTH - PART_X] : 2 * radius;
    double centre = numbers[PART_CENTRE_X - PART_X];
    if (isnan(centre) && !isnan(radius))
        centre = plain;
    *min = numbers[PART_LEFT - PART_X];
    if (isnan(*min))
        *min = isnan(centre) ? plain : centre - size / 2;
    *max = numbers[PART_RIGHT - PART_X];
    if (isnan(*max))
        *max = *min + size;
}

/* The caller frees the outline. */
static GArray *read_outline(const Reader *reader, GError **error)
{
    if (!number_is_missing(cell_of(reader, PART_POINTS))) {
        GArray *outline = outline_parse(cell_of(reader, PART_POINTS));
        if (!outline)
            fail_cell(reader, PART_POINTS, "three or more points, such as 0,0 90,0 40,70", error);
        return outline;
    }
    double numbers[PARTS];
    for (Part part = PART_X; part <= PART_RADIUS; part++)
        if (!read_number(reader, part, &numbers[part], error))
            return NULL;
    AreaPoint min;
    AreaPoint max;
    find_extent(&numbers[PART_X], numbers[PART_RADIUS], &min.x, &max.x);
    find_extent(&numbers[PART_Y], numbers[PART_RADIUS], &min.y, &max.y);
    if (isnan(min.x + min.y + max.x + max.y)) {
        fail(error, "the area has no place\n  it needs x, y, width and height; or left, top, right "
                    "and bottom; or x, y and radius; or points");
        return NULL;
    }
    if (min.x >= max.x || min.y >= max.y) {
        fail(error,
             "the area has no size: it runs from %g,%g to %g,%g\n  y runs down from the top "
             "of the screen",
             min.x, min.y, max.x, max.y);
        return NULL;
    }
    g_autofree char *shape = text_fold(cell_of(reader, PART_SHAPE));
    bool is_round = !isnan(numbers[PART_RADIUS]) || word_in_list(shape, "circle ellipse oval");
    return is_round ? outline_of_ellipse(min, max) : outline_of_rectangle(min, max);
}

/* The column of images must name a file. A stimulus that names one is its own image. */
static bool read_image(const Reader *reader, Area *area, GError **error)
{
    const char *name = cell_of(reader, PART_IMAGE);
    bool demanded = *name != '\0';
    name = demanded ? name : cell_at(reader, reader->stimulus_column);
    if (!demanded && !has_extension(name, "png jpg jpeg"))
        return true;
    if (!g_hash_table_contains(reader->table->images, name)) {
        const char *file = reader->source->disk_file;
        g_autofree char *folder = file ? g_path_get_dirname(file) : g_get_current_dir();
        g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
        g_autofree char *path = g_canonicalize_filename(name, absolute);
        if (!demanded && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
        GBytes *bytes = image_read(path, error);
        if (!bytes)
            return false;
        g_hash_table_insert(reader->table->images, g_strdup(name), bytes);
    }
    area->image = g_strdup(name);
    return true;
}

static bool read_area(const Reader *reader, GError **error)
{
    bool blank = true;
    for (size_t i = 0; i < reader->row.count; i++)
        blank = blank && !*cell_at(reader, i);
    if (blank)
        return true;
    g_autofree char *name = text_on_one_line(cell_of(reader, PART_NAME));
    if (!*name)
        return fail(error, "the area has no name");
    double start_ms = NAN;
    double end_ms = NAN;
    if (!read_number(reader, PART_START, &start_ms, error) ||
        !read_number(reader, PART_END, &end_ms, error))
        return false;
    if (end_ms <= start_ms)
        return fail(error, "the area ends at %g ms, and starts only at %g ms", end_ms, start_ms);
    GArray *outline = read_outline(reader, error);
    if (!outline)
        return false;
    Area *area = area_set_add(reader->table->set, name, outline);
    area->start_ms = fmax(start_ms, -INFINITY);
    area->end_ms = fmin(end_ms, INFINITY);
    for (size_t i = 0; i < reader->conditions->len; i++) {
        ConditionColumn condition = g_array_index(reader->conditions, ConditionColumn, i);
        const char *value = cell_at(reader, condition.column);
        if (*value && !g_str_equal(value, "*")) {
            g_ptr_array_add(area->conditions, g_strdup(condition.key));
            g_ptr_array_add(area->conditions, g_strdup(value));
        }
    }
    return read_image(reader, area, error);
}

static bool choose_unit(const Reader *reader, GError **error)
{
    AreaSet *set = reader->table->set;
    size_t fractions = 0;
    for (size_t i = 0; i < set->areas->len; i++)
        fractions += fmax(area_set_at(set, i)->max.x, area_set_at(set, i)->max.y) <= MAX_FRACTION;
    if (set->areas->len == 0)
        return fail(error, "%s: the table has no areas", reader->source->name);
    if (fractions > 0 && fractions < set->areas->len)
        return fail(error, "%s: some areas are in pixels, and some in fractions of the screen",
                    reader->source->name);
    set->in_fractions = fractions > 0;
    if (set->in_fractions)
        g_ptr_array_add(reader->table->notes,
                        g_strdup("read the areas as fractions of the screen"));
    return true;
}

/* The header is found as a log's is, with the headings of areas as those of a dialect. */
static DelimitedReader *open_table(Input *input, GError **error)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (Part part = 0; part < PARTS; part++)
        text_append_item(words, " ", headings[part]);
    Dialect dialect = {.needs = header_test_parse(g_strdelimit(words->str, " ", '|'))};
    g_autoptr(GPtrArray) dialects = g_ptr_array_new();
    g_ptr_array_add(dialects, &dialect);
    DelimitedReader *rows = delimited_open(input, (const char *const[FIELDS]){0}, dialects, error);
    header_test_free(dialect.needs);
    return rows;
}

AreaTable *area_table_read(Input *input, const GPtrArray *attribute_keys, GError **error)
{
    g_autoptr(DelimitedReader) rows = open_table(input, error);
    if (!rows)
        return NULL;
    g_autoptr(AreaTable) table = g_new(AreaTable, 1);
    *table = (AreaTable){
        area_set_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(ConditionColumn));
    g_array_set_clear_func(conditions, condition_column_clear);
    Reader reader = {.table = table,
                     .source = input_source_path(input),
                     .header = delimited_header(rows),
                     .conditions = conditions,
                     .stimulus_column = NO_COLUMN,
                     .separator = delimited_separator(rows)};
    find_parts(&reader);
    find_conditions(&reader, attribute_keys);
    if (reader.columns[PART_NAME] == NO_COLUMN) {
        fail(error,
             "%s: no column has the areas' names\n  the header could be name,x,y,width,height",
             reader.source->name);
        return NULL;
    }
    while (delimited_next(rows, &reader.row, error)) {
        GError *problem = reader.row.problem;
        if (problem || !read_area(&reader, &problem)) {
            g_propagate_prefixed_error(error, problem, "%s:%zu: ", reader.source->name,
                                       reader.row.line);
            return NULL;
        }
    }
    return !*error && choose_unit(&reader, error) ? g_steal_pointer(&table) : NULL;
}

void area_table_free(AreaTable *table)
{
    area_set_free(table->set);
    g_hash_table_unref(table->images);
    g_ptr_array_unref(table->notes);
    g_free(table);
}
