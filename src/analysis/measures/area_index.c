#include "analysis/measures/area_index.h"

#include "store/areas.h"
#include "util/number_parser.h"

#define STIMULUS_KEY "stimulus"
#define MEDIA_EXTENSIONS "png jpg jpeg bmp gif tif tiff webp mp4 avi mov mkv webm wmv"

/* Areas that have the same conditions. */
typedef struct {
    GPtrArray *terms; /* of char *: the conditions, as term_of() writes them */
    GPtrArray *areas; /* of const Area * */
} AreaGroup;

static void area_group_free(void *data)
{
    AreaGroup *group = data;
    g_ptr_array_unref(group->terms);
    g_ptr_array_unref(group->areas);
    g_free(group);
}

/* "key=value", spelt so that what counts as the same is equal. The caller frees it. */
static char *term_of(const char *key, const char *value)
{
    bool is_stimulus = key_names_stimulus(key);
    g_autofree char *folded_key = text_fold(is_stimulus ? STIMULUS_KEY : key);
    g_autofree char *folded = g_utf8_casefold(value, -1);
    const char *start = folded;
    for (const char *at = folded; is_stimulus && *at; at++)
        start = strchr("/\\", *at) && has_extension(folded, MEDIA_EXTENSIONS) ? at + 1 : start;
    /* pandas writes the trial 3 as 3.0 in a column with gaps. */
    if ((is_stimulus && has_extension(folded, MEDIA_EXTENSIONS)) ||
        g_str_equal(folded + strspn(folded, G_CSET_DIGITS), ".0"))
        *strrchr(folded, '.') = '\0';
    return g_strconcat(folded_key, "=", start, NULL);
}

static void index_group(AreaIndex *index, AreaGroup *group)
{
    g_ptr_array_add(index->groups, group);
    size_t exact = 0;
    while (exact < group->terms->len && strchr(group->terms->pdata[exact], '*'))
        exact++;
    GPtrArray *list = index->unindexed;
    if (exact < group->terms->len) {
        list = g_hash_table_lookup(index->by_value, group->terms->pdata[exact]);
        if (!list)
            g_hash_table_insert(index->by_value, group->terms->pdata[exact],
                                list = g_ptr_array_new());
    }
    g_ptr_array_add(list, group);
}

AreaIndex *area_index_load(Workspace *workspace)
{
    AreaIndex *index = g_new(AreaIndex, 1);
    *index = (AreaIndex){
        workspace, areas_load(workspace), g_ptr_array_new_with_free_func(area_group_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_ptr_array_new()};
    g_autoptr(StringTable) known = string_table_new();
    for (size_t i = 0; i < index->set->areas->len; i++) {
        const Area *area = area_set_at(index->set, i);
        g_autoptr(GPtrArray) terms = g_ptr_array_new_with_free_func(g_free);
        for (size_t k = 0; k < area->conditions->len; k += 2)
            g_ptr_array_add(terms,
                            term_of(area->conditions->pdata[k], area->conditions->pdata[k + 1]));
        g_autoptr(GString) all = g_string_new(NULL);
        for (size_t k = 0; k < terms->len; k++)
            text_append_item(all, "\n", terms->pdata[k]);
        uint32_t number = string_table_add(known, all->str);
        if (number == index->groups->len)
            index_group(index, g_memdup2(&(AreaGroup){g_steal_pointer(&terms), g_ptr_array_new()},
                                         sizeof(AreaGroup)));
        g_ptr_array_add(((AreaGroup *)index->groups->pdata[number])->areas, (void *)area);
    }
    return index;
}

void area_index_free(AreaIndex *index)
{
    g_ptr_array_unref(index->unindexed);
    g_hash_table_unref(index->by_value);
    g_ptr_array_unref(index->groups);
    area_set_free(index->set);
    g_free(index);
}

static void add_term(StringTable *terms, const char *key, const char *value)
{
    g_autofree char *term = value ? term_of(key, value) : NULL;
    if (term)
        string_table_add(terms, term);
}

/* All the conditions without a `*` that the session meets. The caller frees them. */
static StringTable *terms_of_session(Workspace *workspace, const Session *session)
{
    StringTable *terms = string_table_new();
    const char *const fields[][2] = {
        {"session", session->name},        {"participant", session->participant},
        {"task", session->task},           {"interface", session->interface},
        {"domain", session->domain},       {"subdomain", session->subdomain},
        {STIMULUS_KEY, session->name},     {STIMULUS_KEY, session->task},
        {STIMULUS_KEY, session->interface}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        add_term(terms, fields[i][0], fields[i][1]);
    g_autoptr(GPtrArray) pairs = session_attributes(workspace, session->id);
    for (size_t i = 0; i < pairs->len; i += 2) {
        add_term(terms, pairs->pdata[i], pairs->pdata[i + 1]);
        if (g_str_equal(pairs->pdata[i], "trial") &&
            !number_is_plain_decimal(pairs->pdata[i + 1], '.'))
            add_term(terms, STIMULUS_KEY, pairs->pdata[i + 1]);
    }
    return terms;
}

static bool meets(const StringTable *terms, const char *wanted)
{
    if (!strchr(wanted, '*'))
        return string_table_find(terms, wanted) != NO_STRING;
    for (size_t i = 0; i < terms->count; i++)
        if (g_pattern_match_simple(wanted, terms->items[i]))
            return true;
    return false;
}

/* `groups` may be NULL. */
static void add_areas_if_met(GPtrArray *areas, const GPtrArray *groups, const StringTable *terms)
{
    for (size_t i = 0; groups && i < groups->len; i++) {
        const AreaGroup *group = groups->pdata[i];
        size_t met = 0;
        while (met < group->terms->len && meets(terms, group->terms->pdata[met]))
            met++;
        if (met == group->terms->len)
            g_ptr_array_extend(areas, group->areas, NULL, NULL);
    }
}

static int compare_places(const void *a, const void *b)
{
    return ORDER(*(const Area *const *)a, *(const Area *const *)b);
}

GPtrArray *session_areas(const AreaIndex *index, const Session *session)
{
    GPtrArray *areas = g_ptr_array_new();
    if (index->groups->len == 0 || session->counts[CHANNEL_GAZE] == 0)
        return areas;
    g_autoptr(StringTable) terms = terms_of_session(index->workspace, session);
    add_areas_if_met(areas, index->unindexed, terms);
    for (size_t i = 0; i < terms->count; i++)
        add_areas_if_met(areas, g_hash_table_lookup(index->by_value, terms->items[i]), terms);
    g_ptr_array_sort(areas, compare_places);
    return areas;
}

AreaPoint scanpath_area_scale(const AreaIndex *index, const Scanpath *scanpath)
{
    if (index->set->in_fractions == scanpath->in_fractions)
        return (AreaPoint){1, 1};
    if (index->set->in_fractions)
        return (AreaPoint){1 / scanpath->session->screen_width,
                           1 / scanpath->session->screen_height};
    ScreenBounds screen = session_screen_or_assumed(scanpath->session);
    return (AreaPoint){screen.width, screen.height};
}

AreaGaze scanpath_area_gaze(const AreaIndex *index, const Scanpath *scanpath)
{
    AreaPoint scale = scanpath_area_scale(index, scanpath);
    g_autoptr(GPtrArray) areas = session_areas(index, scanpath->session);
    if (isnan(scale.x) || scanpath->looks->len == 0)
        g_ptr_array_set_size(areas, 0);
    return area_gaze_measure(scanpath->looks, areas, scale);
}
