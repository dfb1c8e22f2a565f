#include "store/search.h"

#include "store/connection.h"

bool workspace_has_intentions(Workspace *workspace)
{
    return query_number(workspace, "intentions.exist", NO_VALUES) != 0;
}

bool session_has_labelled_event(Workspace *workspace, int64_t session)
{
    return query_number(workspace, "search.has_label", VALUES(value_int(session))) != 0;
}

char **search_highlight(Workspace *workspace, int64_t session, const char *query,
                        bool in_intentions)
{
    connection_add_mark_matches(workspace);
    g_auto(Query) row =
        query_start(workspace, in_intentions ? "intentions.highlight" : "search.highlight",
                    VALUES(value_text(query), value_int(session)));
    if (!query_next(&row))
        return NULL;
    int count = in_intentions ? 1 : FTS_SITE + 1;
    char **columns = g_new0(char *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        columns[i] = g_strdup(query_text(&row, i) ? query_text(&row, i) : "");
    return columns;
}

void search_visit_passages(Workspace *workspace, bool of_intentions,
                           void (*visit)(const StoredPassage *passage, void *data), void *data)
{
    g_auto(Query) row = query_start(
        workspace, of_intentions ? "intentions.passages" : "search.passages", NO_VALUES);
    while (query_next(&row)) {
        StoredPassage passage = {.session = query_int(&row, 0),
                                 .text = query_text(&row, 1),
                                 .first_step = (uint32_t)query_int(&row, 2),
                                 .last_step = (uint32_t)query_int(&row, 3),
                                 .steps = (uint32_t)query_int(&row, 4)};
        visit(&passage, data);
    }
}

void search_visit_routes(Workspace *workspace, size_t max_characters,
                         void (*visit)(const StoredPassage *route, void *data), void *data)
{
    g_auto(Query) row =
        query_start(workspace, "search.routes", VALUES(value_count(max_characters)));
    while (query_next(&row))
        visit(&(StoredPassage){.session = query_int(&row, 0), .text = query_text(&row, 1)}, data);
}

static bool load_vector(Workspace *workspace, const char *model, TextVector text, size_t size)
{
    g_auto(Query) row =
        query_start(workspace, "embedding.get", VALUES(value_text(model), value_text(text.text)));
    Value stored = query_next(&row) ? query_value(&row, 0) : value_null();
    if (stored.type != VALUE_BLOB || stored.size != size)
        return false;
    memcpy(text.vector, stored.blob, size);
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const TextVector *)a)->text, ((const TextVector *)b)->text);
}

size_t embeddings_load(Workspace *workspace, const char *model, TextVector *texts, size_t count,
                       size_t size)
{
    qsort(texts, count, sizeof(TextVector), compare_texts);
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        if (!load_vector(workspace, model, texts[i], size))
            texts[missing++] = texts[i];
    return missing;
}

void embeddings_save(Workspace *workspace, const char *model, const TextVector *texts, size_t count,
                     size_t size)
{
    /* The rows are spread all over the index by session, whose pages must stay in memory. */
    query_run(workspace, "workspace.enlarge_cache", NO_VALUES);
    for (const TextVector *text = texts; text < texts + count; text++)
        query_run(workspace, "embedding.add",
                  VALUES(value_text(model), value_text(text->text), value_blob(text->vector, size),
                         value_int(text->owner)));
}

char *search_first_file_name(Workspace *workspace)
{
    g_auto(Query) query = query_start(workspace, "search.first_file", NO_VALUES);
    return query_next(&query) ? g_path_get_basename(query_text(&query, 0)) : NULL;
}
