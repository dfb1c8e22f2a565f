#include "render/document.h"

static void block_clear(void *data)
{
    DocumentBlock *block = data;
    g_free(block->text);
    g_clear_pointer(&block->table, table_free);
}

GArray *document_new(const char *title)
{
    GArray *document = g_array_new(false, false, sizeof(DocumentBlock));
    g_array_set_clear_func(document, block_clear);
    document_add(document, BLOCK_TITLE, "%s", title);
    return document;
}

void document_add(GArray *document, DocumentBlockKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_array_append_vals(
        document, &(DocumentBlock){kind, g_strdup_vprintf(format, arguments), NULL, false}, 1);
    va_end(arguments);
}

void document_add_table(GArray *document, Table *table, bool folded)
{
    g_array_append_vals(document, &(DocumentBlock){BLOCK_TABLE, NULL, table, folded}, 1);
}

void document_move_tail(GArray *document, size_t first, size_t to)
{
    DocumentBlock *blocks = &g_array_index(document, DocumentBlock, 0);
    size_t count = document->len - first;
    g_autofree DocumentBlock *tail = g_memdup2(blocks + first, count * sizeof(DocumentBlock));
    memmove(blocks + to + count, blocks + to, (first - to) * sizeof(DocumentBlock));
    for (size_t i = 0; i < count; i++)
        blocks[to + i] = tail[i];
}
