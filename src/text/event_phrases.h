/* Reads the names of events as English, in any style: add_to_cart, policyDecline, "Send Fine",
 * "Order Completed". A name becomes a verb phrase only if its words leave no doubt that it is one.
 * Any other name is kept as the name of a step. */
#pragma once

#include "data/event.h"

/* What an event says. At least one part is set. */
typedef struct {
    /* A clause in the past tense, if `object` is NULL: "added to the cart". Otherwise a verb that
     * can take a list of objects, such as "viewed", or NULL if the object is only a step's name. */
    char *verb;
    char *object;
} EventPhrase;

/* The caller clears the result. */
EventPhrase event_phrase(const Event *action);
void event_phrase_clear(EventPhrase *phrase);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventPhrase, event_phrase_clear)

typedef enum {
    SENSE_BOOKKEEPING, /* the logger's own, such as session_end */
    SENSE_PLAIN,
    SENSE_TROUBLE,    /* an error, a refusal or a cancellation */
    SENSE_COMPLETION, /* something is confirmed or finished */
    SENSE_CONVERSION, /* a purchase, a payment or a subscription */
} EventSense;

/* What the words of a name suggest about its place in a session. */
EventSense event_name_sense(const char *name);
/* Whether it says that an attempt failed. A cancellation or a refund is trouble, but no failure. */
bool event_name_is_failure(const char *name);
/* Whether two names have a word in common, or are both about paying. */
bool event_names_share_topic(const char *name, const char *other);
/* Whether it only ends a visit, as a logout does, and so says nothing of what the visit was for. */
bool event_name_is_leaving(const char *name);
/* Whether a name of one word is known as a step of a journey, as "cart" is and "mail" is not. */
bool event_name_is_familiar(const char *name);
/* Whether it is what analytics tools call the view of a page or a screen, such as $pageview. */
bool event_name_is_page_view(const char *name);
