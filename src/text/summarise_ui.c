/* Rules for actions on UI elements. Each step is classified by its role in the task (opening,
 * searching, choosing and so on), and adjacent steps of one kind form a sub-goal. Steps that only
 * operate the interface (focusing a field, accepting a suggestion, confirming) join a sub-goal
 * without adding words. */
#include "text/summary.h"

#include "lexicon/describe.h"
#include "text/ui_labels.h"
#include "util/text.h"

enum { MAX_CLAUSES = 40, MAX_PATH_PAGES = 4 };

typedef enum {
    STEP_PREPARE, /* belongs to what follows */
    STEP_CONFIRM, /* belongs to what came before */
    STEP_OPEN,
    STEP_SEARCH,
    STEP_ENTER,
    STEP_SET,
    STEP_SORT,
    STEP_CHOOSE,
    STEP_DO, /* the label is itself the verb */
} StepKind;

/* One sub-goal: a verb and its objects, over the events `first` to `last`. */
typedef struct {
    StepKind kind;
    GPtrArray *items; /* of char *: what is opened, entered or chosen */
    size_t first, last;
} Clause;

#define FIELD_ROLES                                                                                \
    "textbox searchbox combobox input textarea edittext autocompletetextview select spinbutton "   \
    "listbox date"
#define LINK_ROLES "link a tab menuitem heading"
#define CHOICE_ROLES "checkbox radio option switch label menuitemcheckbox gridcell"
#define VERBS                                                                                      \
    "add apply book browse buy calculate cancel change check checkout clear compare confirm "      \
    "continue copy create delete download edit explore find follow get join like log love make "   \
    "order pay place play post print proceed rate read register remove rent reserve save "         \
    "schedule search see select send set share shop show sign start submit subscribe track "       \
    "unfollow update upload view watch write"

static bool starts_with_verb(const char *label)
{
    g_autofree char *word = g_ascii_strdown(label, (gssize)strcspn(label, " "));
    return word_in_list(word, VERBS);
}

/* "ADD TO CART" and "Add to Cart" read "add to cart"; names in a longer label keep their case. */
static char *as_verb_phrase(const char *label)
{
    g_auto(GStrv) words = g_strsplit(label, " ", -1);
    bool all_capitals = strpbrk(label, G_CSET_a_2_z) == NULL;
    if (all_capitals || (g_strv_length(words) <= 3 && g_ascii_strcasecmp(words[0], "select") != 0))
        return g_utf8_strdown(label, -1);
    char *phrase = g_strdup(label);
    for (char *at = phrase; *at && *at != ' '; at++)
        *at = g_ascii_tolower(*at);
    return phrase;
}

/* Classifies a step that types or selects a value. `item` receives its words, which the caller
 * frees. */
static StepKind classify_entry(const Event *event, const char *role, const char *label, char **item)
{
    g_autofree char *folded = text_fold(label);
    g_autofree char *value = text_fold(event->value ? event->value : "");
    /* A long label is a prompt, and one that equals the value is the value shown. */
    bool names_field =
        *label && strlen(label) <= 28 && !strchr(label, '?') && !g_str_equal(folded, value);
    if (!event->value) {
        *item = g_strdup_printf("fill in %s", *label ? label : "a field");
        return STEP_DO;
    }
    if (g_str_equal(event->name, "select") &&
        (strstr(folded, "sort") || g_str_has_prefix(value, "sortby"))) {
        *item = g_strdup(g_ascii_strncasecmp(event->value, "sort by ", 8) == 0 ? event->value + 8
                                                                               : event->value);
        return STEP_SORT;
    }
    if (g_str_equal(event->name, "select")) {
        *item =
            names_field ? g_strdup_printf("%s to %s", label, event->value) : g_strdup(event->value);
        return names_field ? STEP_SET : STEP_CHOOSE;
    }
    bool searches = strstr(folded, "search") || strstr(folded, "find") ||
                    (g_str_equal(role, "searchbox") && !names_field);
    *item = names_field && !searches ? g_strdup_printf("\"%s\" as %s", event->value, label)
                                     : g_strdup_printf("\"%s\"", event->value);
    return searches ? STEP_SEARCH : STEP_ENTER;
}

/* `item` receives the words that the step adds to its clause, if any. The caller frees them. */
static StepKind classify_step(const Event *event, char **item)
{
    g_autofree char *role = text_fold(event->role ? event->role : "");
    g_autofree char *label = label_without_clutter(event->label);
    g_autofree char *folded = text_fold(label);
    if (event_has_element(event) &&
        (g_str_equal(event->name, "type") || (g_str_equal(event->name, "select") && event->value)))
        return classify_entry(event, role, label, item);
    if (!event_has_element(event) || !word_in_list(event->name, "click hover enter select")) {
        *item = event->label || event->value || !event->role ? abbreviate_action(event)
                                                             : g_strdup(event->name);
        return STEP_DO;
    }
    if (g_str_equal(event->name, "enter") || label_confirms(label) ||
        (!*folded && !word_in_list(role, FIELD_ROLES)))
        return STEP_CONFIRM;
    if (word_in_list(role, FIELD_ROLES) && !(g_str_equal(role, "input") && starts_with_verb(label)))
        return STEP_PREPARE;
    if (starts_with_verb(label) && !word_in_list(role, CHOICE_ROLES)) {
        *item = as_verb_phrase(label);
        return STEP_DO;
    }
    *item = g_strdup(label);
    return word_in_list(role, LINK_ROLES) || g_str_equal(event->name, "hover") ? STEP_OPEN
                                                                               : STEP_CHOOSE;
}

static void clause_clear(void *data)
{
    g_ptr_array_unref(((Clause *)data)->items);
}

static GArray *read_clauses(const Timeline *timeline)
{
    GArray *clauses = g_array_new(false, false, sizeof(Clause));
    g_array_set_clear_func(clauses, clause_clear);
    const Event *previous = NULL;
    Clause *open = NULL;       /* the latest clause */
    size_t waiting = SIZE_MAX; /* the first step that has no clause yet */
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->kind != EVENT_ACTION)
            continue;
        g_autofree char *item = NULL;
        StepKind kind = STEP_PREPARE;
        if (!action_is_partial_input(timeline->events, timeline->count, i))
            kind = accepts_suggestion(previous, event) ? STEP_CONFIRM : classify_step(event, &item);
        previous = event;
        if (kind == STEP_PREPARE || (kind == STEP_CONFIRM && (!open || waiting != SIZE_MAX))) {
            waiting = MIN(waiting, i);
            continue;
        }
        bool repeats = item && open && open->kind == kind &&
                       g_ptr_array_find_with_equal_func(open->items, item, g_str_equal, NULL);
        if (kind != STEP_CONFIRM && !repeats) {
            if (!open || open->kind != kind || kind == STEP_DO ||
                (kind == STEP_OPEN && open->items->len == MAX_PATH_PAGES)) {
                Clause clause = {kind, g_ptr_array_new_with_free_func(g_free), MIN(waiting, i), i};
                g_array_append_val(clauses, clause);
                open = &g_array_index(clauses, Clause, clauses->len - 1);
            }
            g_ptr_array_add(open->items, g_steal_pointer(&item));
        }
        open->last = i;
        waiting = SIZE_MAX;
    }
    size_t last = (size_t)(previous - timeline->events);
    if (open) {
        open->last = last;
        return clauses;
    }
    Clause clause = {STEP_DO, g_ptr_array_new_with_free_func(g_free), waiting, last};
    g_ptr_array_add(clause.items, abbreviate_action(&timeline->events[waiting]));
    g_array_append_val(clauses, clause);
    return clauses;
}

static char *clause_text(const Clause *clause)
{
    static const char *const verbs[] = {
        [STEP_OPEN] = "open ", [STEP_SEARCH] = "search for ", [STEP_ENTER] = "enter ",
        [STEP_SET] = "set ",   [STEP_SORT] = "sort by ",      [STEP_CHOOSE] = "choose ",
        [STEP_DO] = ""};
    if (clause->kind != STEP_OPEN) {
        g_autofree char *list = text_list(clause->items, " and ");
        return g_strconcat(verbs[clause->kind], list, NULL);
    }
    GString *path = g_string_new(NULL);
    for (size_t i = 0; i < clause->items->len; i++)
        text_append_item(path, " > ", clause->items->pdata[i]);
    return g_string_free(g_string_prepend(path, verbs[STEP_OPEN]), false);
}

char *summarise_ui(const Timeline *timeline, GArray *subgoals)
{
    g_autoptr(GArray) clauses = read_clauses(timeline);
    g_autoptr(StringTable) distinct = string_table_new();
    bool has_commas = false;
    for (size_t i = 0; i < clauses->len; i++) {
        const Clause *clause = &g_array_index(clauses, Clause, i);
        char *text = clause_text(clause);
        string_table_add(distinct, text);
        has_commas |= strchr(text, ',') != NULL;
        subgoals_add(subgoals, clause->first, clause->last, text);
    }
    GString *sentence = g_string_new(NULL);
    for (size_t i = 0; i < MIN(distinct->count, MAX_CLAUSES); i++) {
        if (i > 0)
            g_string_append_printf(sentence, "%s %s", has_commas ? ";" : ",",
                                   i + 1 == distinct->count ? "then " : "");
        g_string_append(sentence, distinct->items[i]);
    }
    if (distinct->count > MAX_CLAUSES)
        g_string_append_printf(sentence, "; and %s",
                               text_quantity(distinct->count - MAX_CLAUSES, "more sub-goal").text);
    return g_string_free(sentence, false);
}
