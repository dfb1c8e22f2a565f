#include "store/files.h"

#include "store/query.h"

int64_t imported_file_add(Workspace *workspace, const char *path, const char *disk_file)
{
    return query_add(workspace, "file.add", VALUES(value_text(path), value_text(disk_file)));
}

void imported_file_finish(Workspace *workspace, const ImportedFile *file, const char *format,
                          const char *property_keys)
{
    query_run(workspace, "file.finish",
              VALUES(value_int(file->id), value_text(format), value_count(file->digest),
                     value_count_or_null(file->option_digest), value_count(file->detail_digest),
                     value_text(property_keys)));
}

char *imported_file_path(Workspace *workspace, int64_t file)
{
    return query_string(workspace, "file.path", VALUES(value_int(file)));
}

void imported_files_prune(Workspace *workspace, const char *path)
{
    query_run(workspace, "files.drop_empty", VALUES(value_text(path)));
}

void imported_file_add_participants(Workspace *workspace, const char *disk_file)
{
    query_run(workspace, "file.add_without_events", VALUES(value_text(disk_file)));
}

ImportHistory imported_file_history(Workspace *workspace, const ImportedFile *file)
{
    enum { EARLIER, DIFFERENT, OTHER_OPTIONS, OTHER_DETAILS };
    g_auto(Query) row = query_start(
        workspace, "file.changed",
        VALUES(value_int(file->id), value_text(file->path), value_count(file->digest),
               value_count_or_null(file->option_digest), value_count(file->detail_digest)));
    if (!query_next(&row))
        return (ImportHistory){0};
    return (ImportHistory){.imported = query_int(&row, EARLIER) > 0,
                           .differs = query_int(&row, DIFFERENT) > 0,
                           .other_options = query_int(&row, OTHER_OPTIONS) > 0,
                           .other_details = query_int(&row, OTHER_DETAILS) > 0};
}

char *imported_file_find_duplicate(Workspace *workspace, const ImportedFile *file)
{
    return query_string(
        workspace, "file.duplicate",
        VALUES(value_int(file->id), value_count(file->digest), value_text(file->path)));
}

bool imported_file_was_on_disk(Workspace *workspace, const char *path)
{
    return query_number(workspace, "file.is_on_disk", VALUES(value_text(path)));
}

size_t imported_file_stored_sessions(Workspace *workspace, const ImportedFile *file)
{
    return (size_t)query_number(workspace, "file.stored_sessions",
                                VALUES(value_int(file->id), value_text(file->path)));
}

GHashTable *imported_file_earlier_sessions(Workspace *workspace, const ImportedFile *file)
{
    enum { IDENTITY, SESSION };
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(Query) row = query_start(workspace, "file.earlier_sessions",
                                    VALUES(value_int(file->id), value_text(file->path)));
    while (query_next(&row)) {
        int64_t id = query_int(&row, SESSION);
        g_hash_table_insert(ids, g_strdup(query_text(&row, IDENTITY)), g_memdup2(&id, sizeof id));
    }
    return ids;
}

GArray *imported_file_sessions(Workspace *workspace, const char *path)
{
    enum { SESSION };
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) row = query_start(workspace, "file.sessions", VALUES(value_text(path)));
    while (query_next(&row)) {
        int64_t id = query_int(&row, SESSION);
        g_array_append_val(ids, id);
    }
    return ids;
}

void output_record(Workspace *workspace, const char *path, int64_t size, const char *digest)
{
    query_run(workspace, "output.add",
              VALUES(value_text(path), value_int(size), value_text(digest)));
}

bool output_is_recorded(Workspace *workspace, const char *path, int64_t size)
{
    return query_number(workspace, "output.exists", VALUES(value_text(path), value_int(size))) > 0;
}

GPtrArray *output_digests(Workspace *workspace, int64_t size)
{
    return query_strings(workspace, "output.digests", VALUES(value_int(size)));
}
