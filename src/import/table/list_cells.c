#include "import/table/list_cells.h"

#include "util/text.h"

#define GAPS ", \t\r\n"

/* Reads one item, and moves `*at` past it. Of a call such as np.float64(0.5), that is the
 * argument. Returns NULL if a quote never closes. */
static char *read_item(const char **at, GStringChunk *strings)
{
    const char *start = *at;
    size_t length = strcspn(start, GAPS "]()'\"");
    if (start[length] == '(')
        start += length + 1;
    bool quoted = *start == '\'' || *start == '"';
    const char *end = start + 1;
    while (quoted && *end && *end != *start)
        end += *end == '\\' && end[1] ? 2 : 1;
    if (!quoted)
        end = start + strcspn(start, GAPS "])");
    if (!*end)
        return NULL;
    *at = end + quoted;
    *at += **at == ')';
    return g_string_chunk_insert_len(strings, start + quoted, end - start - quoted);
}

bool list_cell_split(const char *cell, GStringChunk *strings, GPtrArray *items)
{
    cell += strspn(cell, " ");
    if (g_str_has_prefix(cell, "array(["))
        cell += strlen("array(");
    if (*cell != '[' || !cell[1]) {
        if (*cell && !word_in_list(cell, "None NA NaN nan null undefined"))
            g_ptr_array_add(items, g_string_chunk_insert(strings, cell));
        return true;
    }
    for (const char *at = cell + 1; *(at += strspn(at, GAPS)) != ']';) {
        char *item = *at ? read_item(&at, strings) : NULL;
        if (!item)
            return false;
        g_ptr_array_add(items, item);
    }
    return true;
}
