#include "import/table/header.h"

#include "import/fields.h"
#include "util/text.h"

/* The marks of the spellings in a header's index, in order of preference. */
#define EXACT "="
#define FOLDED "~"
#define BARE "["

/* One name of a test. */
typedef struct {
    char *name;
    char *keys[3];  /* in a header's index */
    char *value;    /* a wildcard pattern for the first row's cell, or NULL */
    bool wildcard;  /* the name has a `*` */
    char separator; /* what follows the name: '|', ',' or ';' */
} Term;

struct HeaderTest {
    Term *terms;
    size_t count;
};

Header *header_new(void)
{
    Header *header = g_new(Header, 1);
    *header = (Header){g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return header;
}

void header_free(Header *header)
{
    g_ptr_array_unref(header->headings);
    g_hash_table_unref(header->index);
    g_free(header);
}

LengthUnit heading_length_unit(const char *heading)
{
    g_autofree char *unit = text_fold(heading + strcspn(heading, "[("));
    if (g_str_has_suffix(unit, "norm"))
        return LENGTH_FRACTIONS;
    return g_str_has_suffix(unit, "mm") ? LENGTH_MILLIMETRES : LENGTH_PIXELS;
}

static size_t look_up(const Header *header, const char *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(header->index, key)) - 1;
}

static void index_last(Header *header, const char *mark, const char *spelling)
{
    g_autofree char *key = g_strconcat(mark, spelling, NULL);
    size_t known = look_up(header, key);
    char **headings = (char **)header->headings->pdata;
    if (*spelling &&
        (known == SIZE_MAX || heading_length_unit(headings[header->headings->len - 1]) <
                                  heading_length_unit(headings[known])))
        g_hash_table_insert(header->index, g_steal_pointer(&key),
                            GSIZE_TO_POINTER((size_t)header->headings->len));
}

size_t header_add(Header *header, const char *heading)
{
    g_ptr_array_add(header->headings, g_strdup(heading));
    g_autofree char *folded = text_fold(heading);
    g_autofree char *bare = strpbrk(heading, "[(") ? heading_normalise(heading) : NULL;
    if (!g_str_equal(heading, folded))
        index_last(header, EXACT, heading);
    index_last(header, FOLDED, folded);
    if (bare)
        index_last(header, BARE, bare);
    return header->headings->len - 1;
}

static Term term_new(const char *name)
{
    g_autofree char *folded = text_fold(name);
    return (Term){g_strdup(name),
                  {g_strconcat(EXACT, name, NULL), g_strconcat(FOLDED, folded, NULL),
                   g_strconcat(BARE, folded, NULL)},
                  .wildcard = strchr(name, '*') != NULL};
}

static void term_clear(Term *term)
{
    g_free(term->name);
    g_free(term->value);
    for (size_t i = 0; i < G_N_ELEMENTS(term->keys); i++)
        g_free(term->keys[i]);
}

/* The first test spares most headings the compiling of a pattern. */
static bool fits_wildcard(const char *pattern, const char *text)
{
    const char *end = strrchr(pattern, '*');
    return strncmp(pattern, text, strcspn(pattern, "*")) == 0 &&
           g_str_has_suffix(text, end ? end + 1 : "") && g_pattern_match_simple(pattern, text);
}

static size_t find_term(const Header *header, const Term *term, size_t from)
{
    for (size_t i = from; term->wildcard && i < header->headings->len; i++)
        if (fits_wildcard(term->name, header->headings->pdata[i]))
            return i;
    for (size_t i = 0; !term->wildcard && i < G_N_ELEMENTS(term->keys); i++) {
        size_t column = look_up(header, term->keys[i]);
        if (column != SIZE_MAX)
            return column >= from ? column : SIZE_MAX;
    }
    return SIZE_MAX;
}

size_t header_find_from(const Header *header, const char *name, size_t from)
{
    Term term = term_new(name);
    size_t column = find_term(header, &term, from);
    term_clear(&term);
    return column;
}

size_t header_find(const Header *header, const char *name)
{
    return header_find_from(header, name, 0);
}

HeaderTest *header_test_parse(const char *text)
{
    if (!*text)
        return NULL;
    GArray *terms = g_array_new(false, false, sizeof(Term));
    while (*text) {
        size_t length = strcspn(text, "|,;");
        g_autofree char *name = g_strndup(text, length);
        char *value = strchr(name, '=');
        if (value)
            *value++ = '\0';
        Term term = term_new(g_strstrip(name));
        term.value = value ? g_strdup(g_strstrip(value)) : NULL;
        term.separator = text[length];
        text += length + (text[length] != '\0');
        if (!*text)
            term.separator = ';';
        g_array_append_val(terms, term);
    }
    HeaderTest *test = g_new(HeaderTest, 1);
    test->count = terms->len;
    test->terms = (Term *)(void *)g_array_free(terms, false);
    return test;
}

void header_test_free(HeaderTest *test)
{
    for (size_t i = 0; i < test->count; i++)
        term_clear(&test->terms[i]);
    g_free(test->terms);
    g_free(test);
}

static bool term_holds(const Term *term, const Header *header, const GPtrArray *first_row)
{
    size_t column = find_term(header, term, 0);
    return column != SIZE_MAX &&
           (!term->value ||
            (column < first_row->len && fits_wildcard(term->value, first_row->pdata[column])));
}

bool header_test_passes(const HeaderTest *test, const Header *header, const GPtrArray *first_row)
{
    bool all = true;
    bool any = false;
    for (size_t i = 0; test && i < test->count; i++) {
        const Term *term = &test->terms[i];
        any = any || (all && term_holds(term, header, first_row));
        if (term->separator == '|')
            continue;
        if (term->separator == ';' && any)
            return true;
        all = any || term->separator == ';';
        any = false;
    }
    return false;
}

bool header_test_names(const HeaderTest *test, const char *heading, const char *bare)
{
    for (size_t i = 0; test && i < test->count; i++) {
        const Term *term = &test->terms[i];
        const char *folded = term->keys[1] + strlen(FOLDED);
        if (term->wildcard ? fits_wildcard(term->name, heading)
                           : *folded == *bare && *bare && g_str_equal(folded, bare))
            return true;
    }
    return false;
}
