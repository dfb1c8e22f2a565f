/* Sessions as traces of steps on UI elements, with every element, page and text replaced by a
 * number. Single keystrokes and partial input are no steps. Read the traces first; any number of
 * threads may then use the log. The numbers depend on the order of reading, so a forecast may
 * compare them only for equality. */
#pragma once

#include "analysis/study.h"
#include "util/intern_table.h"
#include "util/string_table.h"

#define NO_PAGE UINT32_MAX
#define NO_CANDIDATE SIZE_MAX

/* Mind2Web's three operations. Hovering and pressing Enter count as clicks. */
typedef enum { OPERATION_CLICK, OPERATION_SELECT, OPERATION_TYPE, UI_OPERATION_COUNT } UiOperation;
extern const char *const operation_names[UI_OPERATION_COUNT];

enum { MAX_LABEL_WORDS = 10 };

/* A label, or a typed or chosen value. */
typedef struct {
    const char *text;
    char *folded;                    /* its words in lower case, each after a space */
    uint32_t words[MAX_LABEL_WORDS]; /* the first distinct ones, without stop words */
    uint32_t word_count;
    uint32_t shape; /* its first two words, with every number as 0: "page 0" */
    uint32_t form;  /* the classes of its first characters: "Aa, A" for "Denver, CO" */
} Phrase;

typedef struct {
    uint32_t role;  /* one of the log's names */
    uint32_t label; /* a phrase */
    bool is_control;
    UiOperation operation; /* what its role suggests */
} UiElement;

typedef struct {
    uint32_t element; /* as the page describes it, if there is one */
    uint32_t name;    /* of the action, such as click or hover */
    uint32_t value;   /* a phrase, which may be empty */
    uint32_t page;    /* on which it was done, or NO_PAGE */
    UiOperation operation;
    size_t chosen; /* the element's index on that page, or NO_CANDIDATE */
    size_t event;  /* its index in the session's timeline */
} ElementStep;

typedef struct {
    const Session *session;
    uint32_t interface; /* one of the log's names */
    ElementStep *steps;
    size_t count;
} ElementTrace;

typedef struct {
    StringTable *names;        /* roles, actions, interfaces, words, shapes and forms */
    StringTable *texts;        /* numbers the phrases */
    StringTable *element_keys; /* numbers the elements, by role and label with a tab between */
    GArray *phrases, *elements;
    InternTable *pages; /* each key is an array of element numbers */
    GPtrArray *traces;  /* owns them */
} ElementLog;

ElementLog *element_log_new(void);
void element_log_free(ElementLog *log);

/* Adds a session's trace, or returns NULL if it has none, as in a log of keys or named events. The
 * events from number `cut` on (from 0) have no say in which earlier ones are partial input. A
 * cancel cuts the trace short. */
const ElementTrace *element_log_read(ElementLog *log, const Study *study, const Session *session,
                                     size_t cut);

/* Takes the pages from all traces, as if the log had none. */
void element_log_forget_pages(ElementLog *log);

static inline const UiElement *log_element(const ElementLog *log, uint32_t element)
{
    return &g_array_index(log->elements, UiElement, element);
}

static inline const Phrase *log_phrase(const ElementLog *log, uint32_t phrase)
{
    return &g_array_index(log->phrases, Phrase, phrase);
}

static inline const Phrase *log_label(const ElementLog *log, uint32_t element)
{
    return log_phrase(log, log_element(log, element)->label);
}

/* The page's elements, in its order. */
const uint32_t *log_page(const ElementLog *log, uint32_t page, size_t *count);
