#include "text/event_phrases.h"

#include "util/text.h"

/* Folded names. */
#define PAGE_VIEWS                                                                                 \
    "pageview pageviewed viewpage viewedpage page screen screenview screenviewed viewscreen "      \
    "mpwebpageview amplitudepageviewed"
#define CLICKS "click autocapture mpclick linkclick buttonclick amplitudeelementclicked"
#define BOOKKEEPING                                                                                \
    "pageleave sessionend endsession userengagement identify alias set groupidentify pageping "    \
    "webvitals featureflagcalled heartbeat"

/* The nouns that take "the" and those that take "a" or "an". Plurals take neither. */
#define DEFINITE_NOUNS                                                                             \
    "account app application bag banner basket cart case catalog catalogue checkout dashboard "    \
    "dialog feed fine form inbox list menu modal newsletter offender order password policy "       \
    "profile quiz session status survey trial tutorial wishlist"
#define INDEFINITE_NOUNS                                                                           \
    "ad address appeal article booking button card category claim code comment coupon course "     \
    "document email file filter image invitation invite invoice item job lead lesson level link "  \
    "message method notification offer option page payment penalty photo plan post product "       \
    "project promo promotion purchase question refund reminder report request reservation "        \
    "result review screen search song subscription tab task ticket track video"
/* After a word that can be a noun, these make a compound, as in "purchase order". */
#define COMPOUND_ENDS                                                                              \
    "banner button code dialog form link list menu method modal option order page request screen " \
    "status tab"
/* With one of these, a name says how an attempt went or which part of it this is, and not that the
 * thing was done. */
#define QUALIFIERS                                                                                 \
    "attempt begin btn button cancel click complete count done end finish impression init intent " \
    "load ok pending press prompt sent show shown start step submit success tap try view"
#define FAILURES                                                                                   \
    "crash crashed decline declined denied err error errors exception fail failed failure "        \
    "invalid nok refused reject rejected timeout"
#define TROUBLE                                                                                    \
    FAILURES " abandon abandoned abort aborted cancel canceled cancellation cancelled expired "    \
             "refund refunded"
#define PAYING "billing buy card charge checkout order pay payment purchase transaction"
#define PREPOSITIONS "about as at by for from in into of off on out to up via with without"
#define DETERMINERS "a all an another any more my no the this your"

typedef enum {
    TAKES_ANY = 1,  /* seldom a noun, so whatever follows is its object */
    TAKES_NOUN = 2, /* as often a noun, so its object must be a known one */
    ALONE = 4,      /* needs no object */
    LAST = 8,       /* may follow its object, as in form_submit and "Order Completed" */
} VerbUse;

typedef struct {
    const char *base, *past;
    unsigned uses; /* VerbUse */
} Verb;

static const Verb verbs[] = {
    {"abandon", "abandoned", TAKES_ANY | LAST},
    {"accept", "accepted", TAKES_ANY | LAST | ALONE},
    {"activate", "activated", TAKES_ANY},
    {"add", "added", TAKES_ANY | LAST},
    {"answer", "answered", TAKES_NOUN | LAST},
    {"appeal", "appealed", 0},
    {"apply", "applied", TAKES_ANY | LAST | ALONE},
    {"approve", "approved", TAKES_ANY | ALONE},
    {"archive", "archived", TAKES_NOUN},
    {"ask", "asked", TAKES_ANY},
    {"assess", "assessed", TAKES_ANY},
    {"assign", "assigned", TAKES_ANY},
    {"attach", "attached", TAKES_ANY},
    {"begin", "began", TAKES_ANY},
    {"book", "booked", TAKES_NOUN},
    {"browse", "browsed", TAKES_ANY | ALONE},
    {"buy", "bought", TAKES_ANY | ALONE},
    {"calculate", "calculated", TAKES_ANY},
    {"cancel", "cancelled", TAKES_ANY | ALONE},
    {"change", "changed", TAKES_NOUN | LAST},
    {"check", "checked", TAKES_NOUN},
    {"checkout", "checked out", ALONE},
    {"choose", "chose", TAKES_ANY},
    {"clear", "cleared", TAKES_NOUN | LAST},
    {"click", "clicked", TAKES_ANY | LAST | ALONE},
    {"close", "closed", TAKES_ANY | LAST},
    {"compare", "compared", TAKES_ANY | ALONE},
    {"complete", "completed", TAKES_ANY | LAST},
    {"configure", "configured", TAKES_ANY},
    {"confirm", "confirmed", TAKES_ANY | ALONE},
    {"connect", "connected", TAKES_ANY},
    {"contact", "contacted", 0},
    {"continue", "continued", ALONE},
    {"copy", "copied", TAKES_NOUN | LAST},
    {"create", "created", TAKES_ANY | LAST},
    {"deactivate", "deactivated", TAKES_ANY},
    {"decline", "declined", TAKES_ANY | LAST | ALONE},
    {"delete", "deleted", TAKES_ANY | LAST},
    {"deny", "denied", TAKES_ANY},
    {"determine", "determined", TAKES_ANY},
    {"disable", "disabled", TAKES_ANY},
    {"disconnect", "disconnected", TAKES_ANY},
    {"dismiss", "dismissed", TAKES_ANY | LAST},
    {"download", "downloaded", TAKES_NOUN | LAST | ALONE},
    {"edit", "edited", TAKES_ANY | LAST},
    {"enable", "enabled", TAKES_ANY},
    {"enter", "entered", TAKES_ANY | LAST},
    {"escalate", "escalated", TAKES_ANY},
    {"evaluate", "evaluated", TAKES_ANY},
    {"examine", "examined", TAKES_ANY},
    {"exit", "exited", TAKES_NOUN | ALONE},
    {"export", "exported", TAKES_NOUN | LAST},
    {"fill", "filled", TAKES_ANY},
    {"filter", "filtered", TAKES_NOUN | ALONE},
    {"finish", "finished", TAKES_ANY | LAST | ALONE},
    {"follow", "followed", TAKES_NOUN},
    {"forward", "forwarded", TAKES_NOUN},
    {"generate", "generated", TAKES_ANY},
    {"go", "went", 0},
    {"import", "imported", TAKES_NOUN},
    {"insert", "inserted", TAKES_ANY},
    {"inspect", "inspected", TAKES_ANY},
    {"install", "installed", TAKES_NOUN | LAST},
    {"investigate", "investigated", TAKES_ANY},
    {"invite", "invited", TAKES_NOUN},
    {"join", "joined", TAKES_ANY},
    {"leave", "left", TAKES_NOUN | ALONE},
    {"like", "liked", TAKES_NOUN | LAST},
    {"log", "logged", 0},
    {"login", "logged in", ALONE},
    {"logout", "logged out", ALONE},
    {"merge", "merged", TAKES_NOUN},
    {"modify", "modified", TAKES_ANY},
    {"notify", "notified", TAKES_NOUN},
    {"open", "opened", TAKES_ANY | LAST},
    {"pause", "paused", TAKES_NOUN | LAST | ALONE},
    {"pay", "paid", TAKES_NOUN | ALONE},
    {"place", "placed", TAKES_NOUN | LAST},
    {"play", "played", TAKES_NOUN | LAST},
    {"prepare", "prepared", TAKES_ANY},
    {"print", "printed", TAKES_NOUN | LAST},
    {"proceed", "proceeded", ALONE},
    {"publish", "published", TAKES_ANY | LAST | ALONE},
    {"purchase", "purchased", TAKES_NOUN | LAST | ALONE},
    {"rate", "rated", TAKES_NOUN},
    {"reactivate", "reactivated", TAKES_ANY},
    {"read", "read", TAKES_ANY},
    {"reassign", "reassigned", TAKES_ANY},
    {"receive", "received", TAKES_ANY},
    {"register", "registered", TAKES_NOUN | ALONE},
    {"reject", "rejected", TAKES_ANY},
    {"remove", "removed", TAKES_ANY | LAST},
    {"rename", "renamed", TAKES_ANY},
    {"renew", "renewed", TAKES_ANY},
    {"reopen", "reopened", TAKES_ANY},
    {"replace", "replaced", TAKES_ANY},
    {"request", "requested", TAKES_NOUN},
    {"reschedule", "rescheduled", TAKES_ANY},
    {"reset", "reset", TAKES_NOUN},
    {"resolve", "resolved", TAKES_ANY},
    {"restore", "restored", TAKES_ANY},
    {"resubmit", "resubmitted", TAKES_ANY},
    {"resume", "resumed", TAKES_NOUN},
    {"retry", "retried", TAKES_NOUN},
    {"return", "returned", 0},
    {"review", "reviewed", TAKES_NOUN},
    {"revise", "revised", TAKES_ANY},
    {"revoke", "revoked", TAKES_ANY},
    {"save", "saved", TAKES_ANY | LAST | ALONE},
    {"scroll", "scrolled", ALONE},
    {"search", "searched", ALONE},
    {"select", "selected", TAKES_ANY | LAST},
    {"send", "sent", TAKES_ANY},
    {"set", "set", TAKES_NOUN},
    {"share", "shared", TAKES_NOUN | LAST | ALONE},
    {"sign", "signed", TAKES_NOUN},
    {"signin", "signed in", ALONE},
    {"signup", "signed up", ALONE},
    {"skip", "skipped", TAKES_ANY | LAST},
    {"sort", "sorted", TAKES_NOUN | ALONE},
    {"start", "started", TAKES_NOUN | LAST | ALONE},
    {"submit", "submitted", TAKES_ANY | LAST | ALONE},
    {"subscribe", "subscribed", ALONE},
    {"tap", "tapped", TAKES_ANY | LAST},
    {"unsubscribe", "unsubscribed", ALONE},
    {"update", "updated", TAKES_NOUN | LAST},
    {"upgrade", "upgraded", TAKES_NOUN | ALONE},
    {"upload", "uploaded", TAKES_NOUN | LAST},
    {"validate", "validated", TAKES_ANY},
    {"verify", "verified", TAKES_ANY},
    {"view", "viewed", TAKES_ANY | LAST},
    {"visit", "visited", TAKES_ANY | LAST},
    {"watch", "watched", TAKES_NOUN | LAST},
    {"withdraw", "withdrew", TAKES_ANY},
    {"write", "wrote", TAKES_ANY},
};

/* A name's words. */
typedef struct {
    GPtrArray *lower;   /* of char * */
    GPtrArray *written; /* the same, but an abbreviation such as "ER" keeps its capitals */
    size_t count;
} Words;

static void words_clear(Words *words)
{
    g_ptr_array_unref(words->lower);
    g_ptr_array_unref(words->written);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, words_clear)

static bool has_lower_case(const char *text)
{
    return strpbrk(text, G_CSET_a_2_z) != NULL;
}

/* Splits at spaces, underscores, hyphens and colons, and where camel case starts a word. */
static Words split_name(const char *name)
{
    Words words = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                   0};
    const char *separators = " _-:$";
    for (const char *at = name; *(at += strspn(at, separators)); words.count++) {
        const char *start = at++;
        while (*at && !strchr(separators, *at) &&
               !(g_ascii_isupper(*at) && g_ascii_islower(at[-1])))
            at++;
        g_autofree char *word = g_strndup(start, (size_t)(at - start));
        bool is_abbreviation = !has_lower_case(word + 1) && has_lower_case(name);
        g_ptr_array_add(words.lower, g_ascii_strdown(word, -1));
        g_ptr_array_add(words.written,
                        is_abbreviation ? g_strdup(word) : g_ascii_strdown(word, -1));
    }
    return words;
}

static const char *word_at(const Words *words, size_t index)
{
    return words->lower->pdata[index];
}

static bool any_word_in(const Words *words, size_t first, const char *list)
{
    for (size_t i = first; i < words->count; i++)
        if (word_in_list(word_at(words, i), list))
            return true;
    return false;
}

/* The verb of which the word is the base form or the past tense, or NULL. */
static const Verb *find_verb(const char *word)
{
    for (const Verb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++)
        if ((*word == *verb->base && g_str_equal(word, verb->base)) ||
            (*word == *verb->past && g_str_equal(word, verb->past)))
            return verb;
    return NULL;
}

static bool is_participle(const char *word)
{
    return (strlen(word) > 4 && g_str_has_suffix(word, "ed") && !g_str_has_suffix(word, "eed")) ||
           word_in_list(word, "shown sent seen paid done");
}

static bool is_noun(const char *word)
{
    g_autofree char *singular =
        g_strndup(word, strlen(word) - (g_str_has_suffix(word, "s") ? 1 : 0));
    return word_in_list(word, DEFINITE_NOUNS " " INDEFINITE_NOUNS) ||
           word_in_list(singular, DEFINITE_NOUNS " " INDEFINITE_NOUNS);
}

static const char *indefinite_article(const char *word)
{
    return strchr("aeio", *word) ? "an" : "a";
}

/* Where the noun phrase that starts at `first` ends: at a preposition, or else at `end`. */
static size_t noun_phrase_end(const Words *words, size_t first, size_t end)
{
    while (first < end && !word_in_list(word_at(words, first), PREPOSITIONS))
        first++;
    return first;
}

static void append_words(GString *text, const Words *words, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        text_append_item(text, " ", words->written->pdata[i]);
}

/* The verb's past tense and then the words from `first` up to `end`, with their articles. */
static char *conjugate(const Verb *verb, const Words *words, size_t first, size_t end)
{
    GString *clause = g_string_new(verb->past);
    while (first < end) {
        size_t stop = noun_phrase_end(words, first, end);
        bool needs_article = stop > first && !word_in_list(word_at(words, first), DETERMINERS);
        if (needs_article && word_in_list(word_at(words, stop - 1), DEFINITE_NOUNS))
            text_append_item(clause, " ", "the");
        else if (needs_article && word_in_list(word_at(words, stop - 1), INDEFINITE_NOUNS))
            text_append_item(clause, " ", indefinite_article(word_at(words, first)));
        stop = MIN(stop + 1, end);
        append_words(clause, words, first, stop);
        first = stop;
    }
    return g_string_free(clause, false);
}

/* Whether the words after the first can only be what the verb was done to. A name in capitals
 * without underscores is likely a code, such as CHANGE DIAGN, unless its object is known. */
static bool takes_object(const Verb *verb, const Words *words, bool is_code)
{
    const char *last = word_at(words, words->count - 1);
    if (any_word_in(words, 1, TROUBLE) || is_participle(last) ||
        (word_in_list(last, QUALIFIERS) && !word_in_list(verb->base, "click tap")))
        return false;
    size_t end = noun_phrase_end(words, 1, words->count);
    if (end == 1 || word_in_list(word_at(words, 1), "back " DETERMINERS))
        return !g_str_equal(word_at(words, 1), "of") &&
               (words->count == 2 || !word_in_list(word_at(words, 1), "in out up"));
    if ((verb->uses & TAKES_ANY && !is_code) || !g_str_equal(word_at(words, 0), verb->base))
        return true;
    const char *head = word_at(words, end - 1);
    if (!(verb->uses & (TAKES_ANY | TAKES_NOUN)) || !is_noun(head))
        return false;
    return verb->uses & TAKES_ANY || word_in_list(verb->base, "place set") ||
           !word_in_list(head, COMPOUND_ENDS);
}

/* Whether the words before the last are its verb's object. It is a bank that declines a card. */
static bool follows_object(const Verb *verb, const Words *words)
{
    const char *head = word_at(words, words->count - 2);
    return verb->uses & LAST && is_noun(head) && !find_verb(word_at(words, 0)) &&
           noun_phrase_end(words, 0, words->count) == words->count &&
           !(g_str_equal(verb->base, "decline") &&
             !word_in_list(head, "policy offer invite invitation"));
}

/* The name as a clause in the past tense, or NULL. */
static char *as_clause(const char *name, const Words *words)
{
    bool is_code = !has_lower_case(name) && !strchr(name, '_');
    const Verb *first = find_verb(word_at(words, 0));
    const Verb *last = find_verb(word_at(words, words->count - 1));
    if (words->count == 1)
        return first && first->uses & ALONE ? g_strdup(first->past) : NULL;
    if (first && takes_object(first, words, is_code))
        return conjugate(first, words, 1, words->count);
    if (last && follows_object(last, words))
        return conjugate(last, words, 0, words->count - 1);
    const char *ending = word_at(words, words->count - 1);
    bool is_mishap = word_in_list(ending, "error failure exception timeout crash");
    if (is_code || (!is_mishap && !is_participle(ending)))
        return NULL;
    GString *clause = g_string_new(NULL);
    if (is_mishap)
        g_string_printf(clause, "got %s", indefinite_article(word_at(words, 0)));
    append_words(clause, words, 0, words->count);
    return g_string_free(clause, false);
}

/* A name in snake case gets spaces. Any other is kept as the log spells it. */
static char *as_step_name(const char *name, const Words *words)
{
    if (!strchr(name, '_') || !has_lower_case(name) || strpbrk(name, " /"))
        return g_strdup(name);
    GString *text = g_string_new(NULL);
    append_words(text, words, 0, words->count);
    return g_string_free(text, false);
}

static EventPhrase phrase_of_name(const char *name)
{
    g_auto(Words) words = split_name(name);
    if (words.count == 0)
        return (EventPhrase){NULL, g_strdup(name)};
    char *clause = strchr(name, '/') ? NULL : as_clause(name, &words);
    return (EventPhrase){clause, clause ? NULL : as_step_name(name, &words)};
}

/* The events that analytics tools log by themselves. The verb is NULL for any other. */
static EventPhrase phrase_of_tracker(const Event *action, const char *target)
{
    static const struct {
        const char *names, *verb, *unknown_target;
    } kinds[] = {
        {PAGE_VIEWS, "viewed", "a page"},
        {CLICKS, "clicked", NULL},
        {"rageclick mprageclick", "rage-clicked", NULL},
        {"deadclick mpdeadclick", "got no response to a click on", "the page"},
        {"pageleave", "left", "the page"},
        {"identify", "was identified", NULL},
    };
    g_autofree char *folded = text_fold(action->name);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (word_in_list(folded, kinds[i].names))
            return (EventPhrase){g_strdup(kinds[i].verb), target
                                                              ? g_strdup_printf("\"%s\"", target)
                                                              : g_strdup(kinds[i].unknown_target)};
    return (EventPhrase){0};
}

EventPhrase event_phrase(const Event *action)
{
    const char *target = action->label ? action->label : action->value;
    EventPhrase phrase = phrase_of_tracker(action, target);
    if (phrase.verb)
        return phrase;
    phrase = phrase_of_name(action->name);
    if (!target)
        return phrase;
    char **end = phrase.object ? &phrase.object : &phrase.verb;
    g_autofree char *bare = *end;
    if (g_strcmp0(bare, "searched") == 0 && action->value)
        *end = g_strdup_printf("searched for \"%s\"", action->value);
    else if (action->label && action->value)
        *end = g_strdup_printf("%s (%s: \"%s\")", bare, action->label, action->value);
    else
        *end = g_strdup_printf("%s (\"%s\")", bare, target);
    return phrase;
}

void event_phrase_clear(EventPhrase *phrase)
{
    g_free(phrase->verb);
    g_free(phrase->object);
}

bool event_name_is_failure(const char *name)
{
    g_auto(Words) words = split_name(name);
    return any_word_in(&words, 0, FAILURES);
}

bool event_names_share_topic(const char *name, const char *other)
{
    g_auto(Words) words = split_name(name);
    g_auto(Words) others = split_name(other);
    for (size_t i = 0; i < words.count; i++)
        for (size_t k = 0; k < others.count; k++)
            if (g_str_equal(word_at(&words, i), word_at(&others, k)))
                return true;
    return any_word_in(&words, 0, PAYING) && any_word_in(&others, 0, PAYING);
}

EventSense event_name_sense(const char *name)
{
    g_autofree char *folded = text_fold(name);
    if (word_in_list(folded, BOOKKEEPING))
        return SENSE_BOOKKEEPING;
    g_auto(Words) words = split_name(name);
    if (any_word_in(&words, 0, TROUBLE))
        return SENSE_TROUBLE;
    if (any_word_in(&words, 0, "attempt begin button click history start started view viewed"))
        return SENSE_PLAIN;
    bool completes = any_word_in(&words, 0,
                                 "approved complete completed confirm confirmation confirmed done "
                                 "finish finished resolved succeeded success thank thanks");
    if (any_word_in(&words, 0,
                    "billed booked bought conversion converted paid purchase purchased subscribe "
                    "subscribed upgraded donated enrolled") ||
        word_in_list(
            folded,
            "buy pay payment order placeorder orderplaced signup signedup upgrade upgradeplan") ||
        (completes && any_word_in(&words, 0, "booking checkout order payment signup")))
        return SENSE_CONVERSION;
    return completes ? SENSE_COMPLETION : SENSE_PLAIN;
}

bool event_name_is_leaving(const char *name)
{
    g_autofree char *folded = text_fold(name);
    return word_in_list(folded, "logout loggedout signout signedout exit quit appclose appclosed "
                                "appbackgrounded applicationbackgrounded");
}

bool event_name_is_familiar(const char *name)
{
    const Verb *verb = find_verb(name);
    return !word_in_list(name, "exit logout page jobs") &&
           ((verb && verb->uses & ALONE) || is_noun(name) || g_str_equal(name, "home"));
}

bool event_name_is_page_view(const char *name)
{
    g_autofree char *folded = text_fold(name);
    return word_in_list(folded, PAGE_VIEWS);
}
