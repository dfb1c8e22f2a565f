#include "question/pattern_writer.h"

#include "journeys/sequence_pattern.h"
#include "util/duration.h"
#include "util/text.h"

#define NO_NODE SIZE_MAX

enum { MAX_CHAINS = 64, MAX_OTHER_EVENTS = 200 };

typedef struct {
    const PrecedenceGraph *graph;
    StringTable *branches;
    GPtrArray *path; /* of Precedence: the edges so far */
    size_t start;    /* the path's first node */
    size_t chains;
    char *within;
    bool failed;
} Writer;

static size_t path_node(const Writer *writer, size_t place)
{
    return place ? ((const Precedence *)writer->path->pdata[place - 1])->to : writer->start;
}

/* "Unpaid for more than 30 days" is no payment within 30 days. */
static SmallString gap_text(const Precedence *edge, bool has_absent)
{
    const char *bound = edge->time.text;
    if (*bound && has_absent && edge->time.is_span && !edge->time.is_upper)
        return small_printf(" ..[<=%s ", bound + strspn(bound, "[>="));
    if (edge->direct)
        return small_printf(*bound ? " %s " : " ", bound);
    return small_printf(" ..%s ", bound);
}

/* A limit on three repeats or more is one on the whole match. */
static void append_repeats(Writer *writer, GString *chain, const Part *part, uint32_t count)
{
    const char *bound = part->time.text;
    if (*bound && count > 2 && part->time.is_upper && writer->graph->nodes->len == 1 &&
        part->repeats.most == NO_MOST && !part_is_absent(part)) {
        const char *limit = strrchr(bound, '<') + strspn(strrchr(bound, '<'), "<=");
        g_free(writer->within);
        writer->within = g_strndup(limit, strlen(limit) - 1);
        writer->failed |= !duration_parse(writer->within, &(int64_t){0}, NULL);
        bound = "";
    }
    writer->failed |= *bound && count > 2 && part->time.is_upper;
    g_string_append(chain, part->step.text);
    if (part->cues & CUE(IN_A_ROW) && !*bound && count > 1) {
        g_string_append_printf(chain, "{%u}", count);
        return;
    }
    for (uint32_t i = 1; i < count; i++)
        g_string_append_printf(chain, " %s%s %s", part->cues & CUE(IN_A_ROW) ? "" : "..", bound,
                               part->step.text);
}

/* How often a node must occur on this path, where "not twice" is at most once, and "never after A"
 * is at most 0 times after any A. A plain absence is written with "!", and counts as once. */
static Repeats repeats_at(const Writer *writer, size_t place, bool *is_plain_absence)
{
    const Part *part = graph_node(writer->graph, path_node(writer, place));
    bool ends_path = place > 0 && place == writer->path->len;
    *is_plain_absence = false;
    if (!part_is_absent(part))
        return part->repeats;
    if (part->repeats.least > 1 || (part->cues & CUE(NEVER) && ends_path))
        return (Repeats){.most = MAX(part->repeats.least, 1) - 1};
    *is_plain_absence = true;
    return AT_LEAST_ONCE;
}

/* Adds the path's chain. With an `exceeded` place, the chain has one repeat too many there, and is
 * negated. */
static void add_chain(Writer *writer, size_t exceeded)
{
    g_autoptr(GString) chain = g_string_new(NULL);
    bool after_absence = false;
    bool has_action = false;
    for (size_t place = 0; place <= writer->path->len; place++) {
        const Part *part = graph_node(writer->graph, path_node(writer, place));
        bool is_absence = false;
        Repeats repeats = repeats_at(writer, place, &is_absence);
        uint32_t count = place == exceeded ? repeats.most + 1 : repeats.least;
        writer->failed |=
            !part->step.text ||
            (part_is_absent(part) && part->repeats.most != NO_MOST && part->repeats.most > 1);
        if (count == 0 || !part->step.text)
            continue;
        if (chain->len > 0)
            g_string_append(chain, gap_text(writer->path->pdata[place - 1],
                                            part_is_absent(part) || after_absence)
                                       .text);
        g_string_append(chain, is_absence ? "!" : "");
        append_repeats(writer, chain, part, count);
        after_absence = is_absence;
        has_action |= !word_in_list(part->step.text, "^ $") || part->cues & CUE(TIME);
    }
    if (exceeded != NO_NODE)
        g_string_append_c(g_string_prepend(chain, "!("), ')');
    if (has_action)
        string_table_add(writer->branches, chain->str);
}

/* "never went from A to B" denies the whole path, and not its first step. */
static bool denies_path(const Writer *writer)
{
    return writer->path->len > 0 && part_is_absent(graph_node(writer->graph, writer->start)) &&
           graph_node(writer->graph, writer->start)->repeats.least == 1 &&
           graph_node(writer->graph, path_node(writer, 1))->connective == CUE_FOLLOWED;
}

static void add_path(Writer *writer)
{
    if (denies_path(writer)) {
        Part *first = graph_node(writer->graph, writer->start);
        Part saved = *first;
        first->cues = 0;
        first->repeats.most = 0;
        add_chain(writer, 0);
        *first = saved;
        return;
    }
    add_chain(writer, NO_NODE);
    for (size_t place = 0; place <= writer->path->len; place++) {
        bool is_absence = false;
        if (repeats_at(writer, place, &is_absence).most != NO_MOST)
            add_chain(writer, place);
    }
}

/* Depth-first. The graph's edges come from a few rules, which may make a cycle of nonsense. */
static void follow_paths(Writer *writer, size_t node)
{
    const PrecedenceGraph *graph = writer->graph;
    writer->failed |= writer->path->len > graph->nodes->len || writer->chains > MAX_CHAINS;
    bool goes_on = false;
    for (size_t i = 0; i < graph->edges->len && !writer->failed; i++) {
        if (graph_edge(graph, i)->from != node)
            continue;
        goes_on = true;
        g_ptr_array_add(writer->path, graph_edge(graph, i));
        follow_paths(writer, graph_edge(graph, i)->to);
        g_ptr_array_remove_index(writer->path, writer->path->len - 1);
    }
    if (goes_on || writer->failed)
        return;
    writer->chains++;
    add_path(writer);
}

/* Adds the paths that start at the node, unless an edge leads to it. */
static void start_paths(Writer *writer, size_t node)
{
    for (size_t i = 0; i < writer->graph->edges->len; i++)
        if (graph_edge(writer->graph, i)->to == node)
            return;
    writer->start = node;
    follow_paths(writer, node);
}

/* Whether a step, which is one quoted name or several in brackets, has this one. */
static bool step_has(const char *step, const char *quoted)
{
    size_t length = strlen(quoted);
    for (const char *at = strstr(step, quoted); at; at = strstr(at + 1, quoted))
        if ((at == step || strchr("(|", at[-1])) && strchr("|)", at[length]))
            return true;
    return false;
}

/* "only A" forbids each action that the question does not name. */
static void forbid_others(Writer *writer, const NameIndex *index)
{
    g_autoptr(GString) others = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < index->names->len; i++) {
        if (name_at(index, i)->kind == NAME_ELEMENT)
            continue;
        g_autofree char *quoted = pattern_quote(name_at(index, i)->text);
        bool is_named = false;
        for (size_t node = 0; node < writer->graph->nodes->len; node++) {
            const Part *part = graph_node(writer->graph, node);
            writer->failed |= part->step.kind == NAME_ELEMENT;
            is_named |= part->step.text && step_has(part->step.text, quoted);
        }
        if (!is_named && ++count <= MAX_OTHER_EVENTS)
            text_append_item(others, "|", quoted);
    }
    writer->failed |= count > MAX_OTHER_EVENTS;
    g_autofree char *branch = g_strdup_printf(count > 1 ? "!(%s)" : "!%s", others->str);
    if (count > 0)
        string_table_add(writer->branches, branch);
}

/* Whether the node forbids everywhere a step that another node asks for. */
static bool contradicts(const PrecedenceGraph *graph, size_t node)
{
    const Part *part = graph_node(graph, node);
    if (!part->step.text || !part_is_absent(part) || part->repeats.least > 1 ||
        graph_node_is_ordered(graph, node))
        return false;
    for (size_t i = 0; i < graph->nodes->len; i++) {
        const Part *other = graph_node(graph, i);
        if (other->step.text && !part_is_absent(other) && other->repeats.least > 0 &&
            step_has(part->step.text, other->step.text))
            return true;
    }
    return false;
}

WrittenPattern pattern_write(const PrecedenceGraph *graph, const NameIndex *index)
{
    g_autoptr(StringTable) branches = string_table_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Writer writer = {graph, branches, .path = path};
    CueSet cues = 0;
    for (size_t node = 0; node < graph->nodes->len; node++) {
        const Part *part = graph_node(graph, node);
        cues |= part->cues;
        writer.failed |= contradicts(graph, node);
        /* Chains come in the question's order, even those that start at an added node such as ^. */
        for (size_t i = 0; i < graph->edges->len; i++)
            if (graph_edge(graph, i)->to == node && graph_edge(graph, i)->from > node)
                start_paths(&writer, graph_edge(graph, i)->from);
        if (part->step.text || graph_node_is_ordered(graph, node))
            start_paths(&writer, node);
    }
    if (cues & CUE(ONLY))
        forbid_others(&writer, index);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < branches->count; i++)
        text_append_item(text, " & ", branches->items[i]);
    g_autoptr(SequencePattern) parsed = sequence_pattern_parse(text->str, NULL);
    if (parsed && !writer.failed && !(cues & CUE(UNSUPPORTED)))
        return (WrittenPattern){g_strdup(text->str), writer.within};
    g_free(writer.within);
    return (WrittenPattern){0};
}
