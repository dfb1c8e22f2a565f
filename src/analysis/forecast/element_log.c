#include "analysis/forecast/element_log.h"

#include "text/summary.h"
#include "text/words.h"

enum { SHAPE_WORDS = 2, FORM_BYTES = 8 };

#define TEXT_FIELDS "input textbox searchbox textarea"
#define CONTROLS                                                                                   \
    TEXT_FIELDS " a link button combobox select option checkbox radio tab menuitem label"

const char *const operation_names[UI_OPERATION_COUNT] = {"click", "select", "type"};

static void phrase_clear(void *phrase)
{
    g_free(((Phrase *)phrase)->folded);
}

static void trace_free(void *trace)
{
    g_free(((ElementTrace *)trace)->steps);
    g_free(trace);
}

ElementLog *element_log_new(void)
{
    ElementLog *log = g_new(ElementLog, 1);
    *log = (ElementLog){.names = string_table_new(),
                        .texts = string_table_new(),
                        .element_keys = string_table_new(),
                        .phrases = g_array_new(false, false, sizeof(Phrase)),
                        .elements = g_array_new(false, false, sizeof(UiElement)),
                        .pages = intern_table_new(),
                        .traces = g_ptr_array_new_with_free_func(trace_free)};
    g_array_set_clear_func(log->phrases, phrase_clear);
    return log;
}

void element_log_free(ElementLog *log)
{
    string_table_free(log->names);
    string_table_free(log->texts);
    string_table_free(log->element_keys);
    g_array_unref(log->phrases);
    g_array_unref(log->elements);
    intern_table_free(log->pages);
    g_ptr_array_unref(log->traces);
    g_free(log);
}

static uint32_t add_form(ElementLog *log, const char *text)
{
    g_autoptr(GString) form = g_string_new(NULL);
    for (gunichar previous = 0; *text && form->len < FORM_BYTES;) {
        gunichar kind = text_next_char(&text);
        if (g_unichar_isdigit(kind))
            kind = '0';
        else if (g_unichar_isalpha(kind))
            kind = g_unichar_isupper(kind) ? 'A' : 'a';
        if (kind != previous)
            g_string_append_unichar(form, kind);
        previous = kind;
    }
    return string_table_add(log->names, form->str);
}

static void add_word(ElementLog *log, Phrase *phrase, const char *text)
{
    if (phrase->word_count == MAX_LABEL_WORDS || is_stop_word(text))
        return;
    uint32_t word = string_table_add(log->names, text);
    for (size_t i = 0; i < phrase->word_count; i++)
        if (phrase->words[i] == word)
            return;
    phrase->words[phrase->word_count++] = word;
}

static uint32_t add_phrase(ElementLog *log, const char *text)
{
    uint32_t number = string_table_add(log->texts, text ? text : "");
    if (number < log->phrases->len)
        return number;
    Phrase phrase = {.text = log->texts->items[number]};
    g_autoptr(GPtrArray) words = words_split(phrase.text);
    g_autoptr(GString) shape = g_string_new(NULL);
    GString *folded = g_string_new(NULL);
    for (size_t i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        g_string_append(g_string_append_c(folded, ' '), word);
        if (i < SHAPE_WORDS)
            text_append_item(shape, " ", g_ascii_isdigit(*word) ? "0" : word);
        add_word(log, &phrase, word);
    }
    phrase.folded = g_string_free(folded, false);
    phrase.shape = string_table_add(log->names, shape->str);
    phrase.form = add_form(log, phrase.text);
    g_array_append_val(log->phrases, phrase);
    return number;
}

/* `key` is a role, a tab and a label. */
static uint32_t add_element(ElementLog *log, const char *key)
{
    uint32_t number = string_table_add(log->element_keys, key);
    if (number < log->elements->len)
        return number;
    const char *tab = strchrnul(key, '\t');
    g_autofree char *role = g_strndup(key, (size_t)(tab - key));
    UiElement element = {.role = string_table_add(log->names, role),
                         .label = add_phrase(log, *tab ? tab + 1 : ""),
                         .is_control = word_in_list(role, CONTROLS)};
    if (word_in_list(role, TEXT_FIELDS))
        element.operation = OPERATION_TYPE;
    else if (g_str_equal(role, "select"))
        element.operation = OPERATION_SELECT;
    g_array_append_val(log->elements, element);
    return number;
}

/* Gives the step the page of the session's action number `action` (from 1), if it has one. */
static void read_page(ElementLog *log, Workspace *workspace, const Session *session, size_t action,
                      ElementStep *step)
{
    size_t chosen = 0;
    g_autofree char *text = session_page(workspace, session->id, action, &chosen);
    if (!text || !*text)
        return;
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(uint32_t));
    for (char *rest = text; rest && *rest;)
        g_array_append_vals(elements, &(uint32_t){add_element(log, strsep(&rest, "\n"))}, 1);
    step->page = intern_table_add(log->pages, elements->data, elements->len * sizeof(uint32_t));
    if (chosen > 0 && chosen <= elements->len) {
        step->chosen = chosen - 1;
        step->element = g_array_index(elements, uint32_t, step->chosen);
    }
}

static ElementStep step_of(ElementLog *log, const Event *action, size_t event)
{
    g_autofree char *key = g_strconcat(action->role ? action->role : "", "\t", action->label, NULL);
    ElementStep step = {.element = add_element(log, key),
                        .name = string_table_add(log->names, action->name),
                        .value = add_phrase(log, action->value),
                        .page = NO_PAGE,
                        .chosen = NO_CANDIDATE,
                        .event = event};
    for (UiOperation operation = 0; operation < UI_OPERATION_COUNT; operation++)
        if (g_str_equal(action->name, operation_names[operation]))
            step.operation = operation;
    return step;
}

const ElementTrace *element_log_read(ElementLog *log, const Study *study, const Session *session,
                                     size_t cut)
{
    if (session->counts[CHANNEL_ACTIONS] == 0)
        return NULL;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    if (!timeline_is_trace(timeline))
        return NULL;
    GArray *steps = g_array_new(false, false, sizeof(ElementStep));
    for (size_t i = 0, actions = 0; i < timeline->count && !job_cancelled(study->job); i++) {
        const Event *event = &timeline->events[i];
        actions += event->kind == EVENT_ACTION;
        size_t seen = i < cut ? MIN(cut, timeline->count) : timeline->count;
        if (!event_has_element(event) || key_is_printable(event->name) ||
            action_is_partial_input(timeline->events, seen, i))
            continue;
        ElementStep step = step_of(log, event, i);
        read_page(log, study->workspace, session, actions, &step);
        g_array_append_val(steps, step);
    }
    ElementTrace *trace = g_new(ElementTrace, 1);
    trace->session = session;
    trace->interface = string_table_add(log->names, session->interface ? session->interface : "");
    trace->count = steps->len;
    trace->steps = (ElementStep *)(void *)g_array_free(steps, false);
    g_ptr_array_add(log->traces, trace);
    return trace;
}

void element_log_forget_pages(ElementLog *log)
{
    for (size_t i = 0; i < log->traces->len; i++) {
        const ElementTrace *trace = log->traces->pdata[i];
        for (ElementStep *step = trace->steps; step < trace->steps + trace->count; step++) {
            step->page = NO_PAGE;
            step->chosen = NO_CANDIDATE;
        }
    }
}

const uint32_t *log_page(const ElementLog *log, uint32_t page, size_t *count)
{
    size_t size = 0;
    const uint32_t *elements = intern_table_key(log->pages, page, &size);
    *count = size / sizeof(uint32_t);
    return elements;
}
