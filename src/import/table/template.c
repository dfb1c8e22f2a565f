#include "import/table/template.h"

typedef struct {
    enum { PIECE_TEXT, PIECE_GROUP, PIECE_COLUMN } kind;
    char *text; /* the literal text, or the group's name */
    size_t length;
    const Capture *capture;
    size_t column;
    bool is_fallback; /* the B of {A|B}: used only if the pieces before it gave nothing */
} Piece;

struct Template {
    GArray *pieces;  /* of Piece */
    GArray *columns; /* of size_t */
    bool has_names, has_bound_name;
};

void template_free(Template *template)
{
    for (size_t i = 0; i < template->pieces->len; i++)
        g_free(g_array_index(template->pieces, Piece, i).text);
    g_array_unref(template->pieces);
    g_array_unref(template->columns);
    g_free(template);
}

static void add_text(Template *template, const char *text)
{
    g_array_append_vals(template->pieces,
                        &(Piece){PIECE_TEXT, g_strdup(text), .length = strlen(text)}, 1);
}

/* A column in millimetres cannot stand in for one in pixels. */
static bool has_same_unit(const Template *template, size_t first, const Header *header,
                          size_t column)
{
    const Piece *piece =
        first < template->pieces->len ? &g_array_index(template->pieces, Piece, first) : NULL;
    return !piece || piece->kind != PIECE_COLUMN ||
           heading_length_unit(header->headings->pdata[piece->column]) ==
               heading_length_unit(header->headings->pdata[column]);
}

/* Adds what the name stands for. `first` is where the pieces of its braces start. */
static void add_name(Template *template, TemplateScope scope, const char *name, size_t first)
{
    GArray *pieces = template->pieces;
    for (size_t i = 0; i < scope.captures->len; i++) {
        const Capture *capture = scope.captures->pdata[i];
        if (capture->pattern && g_strv_contains(pattern_group_names(capture->pattern), name)) {
            Piece piece = {PIECE_GROUP, g_strdup(name), .capture = capture,
                           .is_fallback = pieces->len > first};
            g_array_append_val(pieces, piece);
            return;
        }
    }
    for (size_t column = header_find(scope.header, name); column != SIZE_MAX;
         column = header_find_from(scope.header, name, column + 1)) {
        g_array_append_val(template->columns, column);
        Piece piece = {PIECE_COLUMN, .column = column, .is_fallback = pieces->len > first};
        if (has_same_unit(template, first, scope.header, column))
            g_array_append_val(pieces, piece);
    }
}

static void add_braces(Template *template, TemplateScope scope, char *text)
{
    char *default_text = strchr(text, '=');
    if (default_text)
        *default_text++ = '\0';
    g_auto(GStrv) names = g_strsplit(text, "|", -1);
    size_t first = template->pieces->len;
    for (char **name = names; *name; name++)
        add_name(template, scope, g_strstrip(*name), first);
    if (default_text && template->pieces->len == first)
        add_text(template, g_strstrip(default_text));
    template->has_names = true;
    template->has_bound_name |= template->pieces->len > first;
}

Template *template_compile(const char *text, TemplateScope scope)
{
    Template *template = g_new(Template, 1);
    *template = (Template){.pieces = g_array_new(false, false, sizeof(Piece)),
                           .columns = g_array_new(false, false, sizeof(size_t))};
    while (*text) {
        bool braced = *text == '{';
        size_t length = strcspn(text + braced, braced ? "}" : "{");
        g_autofree char *part = g_strndup(text + braced, length);
        text += braced + length;
        text += braced && *text;
        if (braced)
            add_braces(template, scope, part);
        else
            add_text(template, part);
    }
    return template;
}

Template *template_of_column(size_t column)
{
    Template *template = template_compile("", (TemplateScope){0});
    g_array_append_vals(template->pieces, &(Piece){PIECE_COLUMN, .column = column}, 1);
    g_array_append_val(template->columns, column);
    return template;
}

bool template_is_bound(const Template *template)
{
    return template->has_names ? template->has_bound_name : template->pieces->len > 0;
}

const GArray *template_columns(const Template *template)
{
    return template->columns;
}

static void append_group(GString *text, const Capture *capture, const char *name)
{
    size_t start = 0;
    size_t end = 0;
    if (capture->subject && pattern_group_range(capture->pattern, name, &start, &end))
        g_string_append_len(text, capture->subject + start, (gssize)(end - start));
}

void template_fill(const Template *template, char *const *cells, size_t count, GString *text)
{
    text->len = 0;
    *text->str = '\0';
    for (size_t i = 0, start = 0; i < template->pieces->len; i++) {
        const Piece *piece = &g_array_index(template->pieces, Piece, i);
        start = piece->is_fallback ? start : text->len;
        if (text->len > start)
            continue;
        if (piece->kind == PIECE_TEXT)
            g_string_append_len(text, piece->text, (gssize)piece->length);
        else if (piece->kind == PIECE_GROUP)
            append_group(text, piece->capture, piece->text);
        else if (piece->column < count && *cells[piece->column])
            g_string_append(text, cells[piece->column]);
    }
}
