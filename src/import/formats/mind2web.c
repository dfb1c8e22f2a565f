/* Mind2Web (Deng et al. 2023), as published or reduced to its `action_reprs`:
 * "[textbox]  Search -> TYPE: red shoes". */
#include "import/formats/traces.h"

#include "data/secret_fields.h"
#include "import/formats/mind2web_page.h"
#include "util/pattern.h"
#include "util/text.h"

static bool recognises(const Json *record)
{
    return json_member(record, "action_reprs") != NULL;
}

/* Whether the published form declares a secret field. Its attributes are JSON within a string. */
static bool is_secret_input(const Json *action)
{
    const Json *candidates = json_member(action, "pos_candidates");
    for (size_t i = 0; i < json_length(candidates); i++) {
        const char *attributes = json_text(json_member(json_item(candidates, i), "attributes"));
        if (!attributes)
            continue;
        g_autoptr(Pattern) declaration =
            pattern_new("\"(?:type|autocomplete|name|id|aria.label|placeholder)\":\\s*\"\\K[^\"]++",
                        CASE_IGNORED, NULL);
        size_t length = strlen(attributes);
        for (size_t start = 0, end = 0;
             pattern_find(declaration, attributes, length, end, &start, &end);) {
            g_autofree char *words = g_strndup(attributes + start, end - start);
            if (is_secret_field(words))
                return true;
        }
    }
    return false;
}

/* The arrow that the operation follows; a label or a value can hold other arrows. */
static char *find_arrow(char *text)
{
    char *found = NULL;
    for (char *arrow = strstr(text, "-> "); arrow; arrow = strstr(arrow + 1, "-> ")) {
        size_t length = strspn(arrow + 3, G_CSET_A_2_Z G_CSET_a_2_z);
        g_autofree char *word = g_ascii_strdown(arrow + 3, (gssize)length);
        char after = arrow[3 + length];
        if (after == ':' && word_in_list(word, "type select"))
            return arrow;
        if (length > 0 && (after == '\0' || after == ':'))
            found = arrow;
    }
    return found;
}

static bool read_step(const char *text, const Json *action, ActionTrace *trace, GError **problem)
{
    g_autofree char *copy = g_strstrip(g_strdup(text ? text : ""));
    char *bracket = *copy == '[' ? strchr(copy, ']') : NULL;
    char *arrow = bracket ? find_arrow(bracket) : NULL;
    if (!arrow)
        return fail(problem, "action %u is not of the form \"[role] label -> OPERATION\"",
                    trace->steps->len + 1);
    *bracket = *arrow = '\0';
    char *value = strchr(arrow + 3, ':');
    if (value)
        *value++ = '\0';
    trace_add_step(trace, arrow + 3, copy + 1, bracket + 1, value,
                   value && is_secret_input(action));
    size_t chosen = 0;
    g_autofree char *elements = action ? page_candidates(action, &chosen) : NULL;
    trace->lost_page |= !elements && json_length(json_member(action, "neg_candidates")) > 0;
    if (elements)
        g_array_append_vals(trace->pages,
                            &(CandidatePage){trace->steps->len, chosen,
                                             g_string_chunk_insert(trace->strings, elements)},
                            1);
    return true;
}

static bool read_trace(const Json *record, ActionTrace *trace, GError **problem)
{
    static const struct {
        LogField field;
        const char *key;
    } labels[] = {
        {FIELD_SESSION, "annotation_id"},
        {FIELD_PARTICIPANT, "participant"},
        {FIELD_TASK, "task"},
        {FIELD_INTERFACE, "website"},
        {FIELD_DOMAIN, "domain"},
        {FIELD_SUBDOMAIN, "subdomain"},
        {FIELD_INTENTION, "confirmed_task"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        trace->labels[labels[i].field] = json_text(json_member(record, labels[i].key));
    const Json *steps = json_member(record, "action_reprs");
    if (!steps || steps->type != JSON_ARRAY)
        return fail(problem, "the record has no list \"action_reprs\"");
    if (!trace->labels[FIELD_SESSION])
        return fail(problem, "the record has no \"annotation_id\"");
    for (size_t i = 0; i < json_length(steps); i++)
        if (!read_step(json_text(json_item(steps, i)), json_item(json_member(record, "actions"), i),
                       trace, problem))
            return false;
    return true;
}

const TraceFormat mind2web_format = {
    "mind2web", recognises,
    read_trace, NULL,
    true,       "annotation_id participant task website domain subdomain confirmed_task"};
