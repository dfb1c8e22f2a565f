/* What answers prompts: a language model here, with or without an adapter, or a server. The order
 * of calls is: new, which is cheap; load; then any number of the others. */
#pragma once

#include "base/privacy.h"
#include "language/account.h"
#include "language/drafting.h"

enum { USUAL_CONTEXT = 768 };

typedef struct {
    char *name;            /* says what made an answer; it holds no key */
    Manner manner;         /* the adapter's, or else the paper's */
    AdapterFiles *adapter; /* or NULL */
    Server server;         /* if its `url` is set */
    char *served;          /* the name of that one's model */
    const char *base;      /* otherwise */
    LanguageModel *model;  /* once loaded */
    Decoding decoding;     /* of a model here */
    size_t context;        /* the most tokens of a trace in one prompt */
    Masker *masker;        /* of a server's prompts, which need one; the author frees it */
    GHashTable *hidden; /* each prompt that awaits its answer -> the Names of its masked values */
} Author;

/* `with` is a URL, a model or an adapter, and must outlive it. Where `server` names no model, its
 * only one is meant. */
Author *author_new(const char *with, Server server, size_t context, Job *job, GError **error);
void author_free(Author *author);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Author, author_free)

bool author_load(Author *author, Job *job, GError **error);

/* An array of Portion that the caller frees: as few and as equal as fit a prompt, and empty if the
 * account is. A line or a place that is too long for the model is shortened in the account. NULL if
 * the model has no room for a trace beside the prompt's own words. */
GArray *author_divide(const Author *author, Account *account, Asking asking, GError **error);

/* The prompt for a part of a session's account. In a server's, each private value is a numbered
 * placeholder, which author_write() puts back into the answer. The caller frees it after that. */
char *author_prompt(Author *author, const Account *account, Portion part, Asking asking,
                    const char *session);

bool author_write(Author *author, const Commission *commission, Job *job, GError **error);
