/* The table of views, and the commands behind the keys f, L, x and e. */
#include "views/views.h"

static Invocation *search(const CommandTable *commands, const Invocation *shown, const char *text)
{
    /* A search from the hits of another keeps that one's options. */
    const Command *find = command_find(commands, "find", NULL);
    Invocation *invocation = shown->command == find ? invocation_copy(shown) : invocation_new(find);
    invocation_set(invocation, "like", NULL);
    g_ptr_array_set_size(invocation->arguments, 0);
    g_ptr_array_add(invocation->arguments, g_strdup(text));
    return invocation;
}

static char *find_similar(const Invocation *subject)
{
    if (!word_in_list(subject->command->name, "show align"))
        return NULL;
    g_autofree char *session = text_shell_word(subject->arguments->pdata[0]);
    return g_strconcat("find --like=", session, NULL);
}

static bool lists_sessions(const Invocation *invocation)
{
    return invocation && (word_in_list(invocation->command->name, "match context") ||
                          invocation_has_own_condition(invocation));
}

static char *segment(const Invocation *shown, const Invocation *row)
{
    if (!lists_sessions(row) && !lists_sessions(shown))
        return NULL;
    g_autoptr(Invocation) listing = invocation_copy(lists_sessions(row) ? row : shown);
    invocation_set(listing, "workspace", NULL);
    g_autofree char *line = invocation_to_line(listing);
    g_autofree char *quoted = text_shell_word(line);
    return g_strconcat("segment --of ", quoted, NULL);
}

/* The answer is the name of a file, and may end in --reveal. */
static Invocation *export(const CommandTable *commands, const ExportRequest *request)
{
    Invocation *invocation = invocation_new(command_find(commands, "export", NULL));
    g_autofree char *name = g_strdup(request->answer);
    if (g_str_has_suffix(name, "--reveal")) {
        name[strlen(name) - strlen("--reveal")] = '\0';
        invocation_set(invocation, "reveal", "");
    }
    const char *path = *g_strstrip(name) ? name : request->default_path;
    g_ptr_array_add(invocation->arguments, g_str_has_prefix(path, "~/")
                                               ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                               : g_strdup(path));
    g_ptr_array_add(invocation->arguments, g_strdup(request->command_line));

    const Pane *pane = request->pane;
    if (request->table_number > 1)
        invocation_set(invocation, "table", small_printf("%zu", request->table_number).text);
    if (pane->filter && *pane->filter)
        invocation_set(invocation, "filter", pane->filter);
    if (pane->sort != NO_COLUMN)
        invocation_set(invocation, "sort", pane->table->columns[pane->sort].key);
    if (pane->reverse)
        invocation_set(invocation, "reverse", "");
    if (request->replace)
        invocation_set(invocation, "replace", "");
    return invocation;
}

static const View *const other_views[] = {
    &timeline_view,   &context_view,  &routes_view, &alignment_view, &sweep_view,
    &prediction_view, &curve_view,    &tuning_view, &measures_view,  &gaze_view,
    &help_view,       &flow_view,     &funnel_view, &drivers_view,   &subsequences_view,
    &match_view,      &synonyms_view, NULL};

const ViewTable view_table = {
    .tabs = {&sessions_view, &vocabulary_view, &lengths_view, &frequent_view, &tasks_view,
             &search_view, &goals_view, &sql_view, &paths_view},
    .others = other_views,
    .fallback = &table_view,
    .search = search,
    .find_similar = find_similar,
    .segment = segment,
    .ask_segment = "segment ",
    .clear_segment = "segment --clear",
    .export = export,
};
