#include "question/cues.h"

#include "question/linking.h"
#include "util/text.h"

#define STEP "step|event|action|activity|thing|page|screen|click|status|state"
#define BEGIN "start|starts|started|starting|begin|begins|began|begun|beginning"
#define FINISH                                                                                     \
    "end|ends|ended|ending|finish|finishes|finished|finishing|conclude|concludes|concluded"
#define STOP                                                                                       \
    "stop|stops|stopped|stopping|stall|stalled|stuck|quit|quits|quitting|exit|exits|exited|"       \
    "exiting|bounce|bounced|bailed|bail"
#define LEAVE "left|leave|leaves|leaving"
#define THAT "that|this|which"

enum { NAME_REACH = 4 }; /* how many words beside a cue may belong to one name with it */

typedef struct {
    const char *template; /* see words_fit() */
    CueKind kind, second;
    bool may_be_name; /* even alone, as "Skip" and "Next" may */
} CuePhrase;

/* The longest that fits is taken. */
static const CuePhrase phrases[] = {
    {"and|but|yet|although|though|however|whereas|plus|despite|while|whilst", .kind = CUE_AND},
    {"as well as", .kind = CUE_AND},
    {"along|together with", .kind = CUE_AND},
    {"even though", .kind = CUE_AND},
    {"in spite of", .kind = CUE_AND},
    {"in addition to", .kind = CUE_AND},
    {"without|except|excluding|minus|skipping|bypassing", .kind = CUE_AND, CUE_NOT},
    {"instead of", .kind = CUE_AND, CUE_NOT},
    {"rather|other than", .kind = CUE_AND, CUE_NOT},
    {"apart from", .kind = CUE_AND, CUE_NOT},
    {"then|thereafter", .kind = CUE_THEN},
    {"after|following " THAT " >$|they|he|she|was|were|got|had|did|never|no", .kind = CUE_THEN},
    {"after which", .kind = CUE_THEN},
    {"after|following that|this|it >$|and|but", .kind = CUE_LATER},
    {"went|go|goes|going|moved on to", .kind = CUE_THEN},
    {"led|leads|lead|leading to", .kind = CUE_THEN},
    {"resulted|resulting in", .kind = CUE_THEN},
    {"only to", .kind = CUE_THEN},
    {"followed|succeeded up? by|with", .kind = CUE_FOLLOWED},
    {"followed >directly|immediately|within|later|eventually|straight|more|less|in|at",
     .kind = CUE_FOLLOWED},
    {"followed|follows|following|follow >$|and|but", .kind = CUE_LATER, .may_be_name = true},
    {"before|precedes|preceding|preceded", .kind = CUE_BEFORE},
    {"prior to", .kind = CUE_BEFORE},
    {"ahead of", .kind = CUE_BEFORE},
    {"earlier|sooner than", .kind = CUE_BEFORE},
    {"in advance of", .kind = CUE_BEFORE},
    {"by time", .kind = CUE_BEFORE},
    {"until|till after?", .kind = CUE_UNTIL},
    {"after|since|following|upon|during", .kind = CUE_AFTER},
    {"follows|followed", .kind = CUE_AFTER, .may_be_name = true},
    {"later than", .kind = CUE_AFTER},
    {"subsequent to", .kind = CUE_AFTER},
    {"once >they|it|he|she", .kind = CUE_AFTER},
    {"as soon as", .kind = CUE_DIRECTLY, CUE_AFTER},
    {"preceded directly|immediately? by", .kind = CUE_PRECEDED},
    {"in? between", .kind = CUE_BETWEEN},
    {"in? between them|these|those? two? >$|and|but", .kind = CUE_IN_BETWEEN},
    {"inbetween|meanwhile|intervening", .kind = CUE_IN_BETWEEN},
    {"in meantime", .kind = CUE_IN_BETWEEN},
    {"along|on way >from", .kind = CUE_BETWEEN},
    {"along|on way", .kind = CUE_IN_BETWEEN},
    {"or|nor", .kind = CUE_OR},
    {"and or", .kind = CUE_OR},
    {"not|no|non|neither|none|zero|nobody|lacking|lack|lacks|lacked|missing|absent|awaiting",
     .kind = CUE_NOT},
    {"skip|skips|skipped|bypass|bypassed|omit|omitted|avoid|avoided|missed", .kind = CUE_NOT,
     .may_be_name = true},
    {"skip|skips|skipped|jumped over", .kind = CUE_NOT},
    {"fail|fails|failed|failing|neglected|forgot|yet|unable to", .kind = CUE_NOT},
    {"not yet|once|even", .kind = CUE_NOT},
    {"no one", .kind = CUE_NOT},
    {"nothing", .kind = CUE_NOT},
    {"never once?", .kind = CUE_NEVER},
    {"at no point|time", .kind = CUE_NEVER},
    {"directly|immediately|straight|instantly|direct|immediate", .kind = CUE_DIRECTLY},
    {"right|just >after|before|afterwards|prior|following", .kind = CUE_DIRECTLY},
    {"right|straight away", .kind = CUE_DIRECTLY},
    {"very? next " STEP, .kind = CUE_DIRECTLY},
    {"first " STEP " they? did? >after", .kind = CUE_DIRECTLY},
    {"last|previous " STEP " they? did? >before", .kind = CUE_DIRECTLY},
    {"with nothing else? in? between", .kind = CUE_DIRECTLY},
    {"later|afterwards|afterward|subsequently|subsequent|eventually|finally|ultimately|further on?",
     .kind = CUE_LATER},
    {"next", .kind = CUE_LATER, .may_be_name = true},
    {"ended|end|ends|ending|wound up", .kind = CUE_LATER},
    {"in end", .kind = CUE_LATER},
    {"at some later point|time|stage", .kind = CUE_LATER},
    {"beforehand|previously|previous|earlier|prior|already", .kind = CUE_EARLIER},
    {"before that|this|then|it >$|and|but|they|had", .kind = CUE_EARLIER},
    {"first", .kind = CUE_FIRST},
    {BEGIN " off|out? directly|straight? with|at|on|by|from", .kind = CUE_STARTS},
    {"first " STEP " they? did? is|was|being", .kind = CUE_STARTS},
    {"as|is|was very? first " STEP "?", .kind = CUE_STARTS},
    {"very? first " STEP, .kind = CUE_STARTS},
    {"at very? start|beginning|outset", .kind = CUE_STARTS},
    {FINISH " with|in|at|on|by", .kind = CUE_ENDS},
    {"very? last|final recorded|logged? " STEP, .kind = CUE_ENDS},
    {"as|is|was very? last|final " STEP "?", .kind = CUE_ENDS},
    {"last >$", .kind = CUE_ENDS},
    {"at very? end", .kind = CUE_ENDS},
    {"never|not got|get|went|go|made|make|moved|progressed? it? any? past|beyond|further than?",
     .kind = CUE_NO_FURTHER},
    {"got|went? no further than", .kind = CUE_NO_FURTHER},
    {"got|went? no any? further >$", .kind = CUE_NO_FURTHER},
    {"only got|made|went it? as far as", .kind = CUE_NO_FURTHER},
    {STOP " out? during?", .kind = CUE_LEAVES, .may_be_name = true},
    {"drop|drops|dropped|dropping|fell off|out during?", .kind = CUE_LEAVES},
    {"gave|give|gives|giving|given up during?", .kind = CUE_LEAVES},
    {LEAVE
     " site|app|funnel|process? >$|after|at|on|before|without|and|but|right|straight|immediately|"
     "directly|within|from",
     .kind = CUE_LEAVES},
    {"bounce|bounced after|on|from first page|screen", .kind = CUE_LEAVES},
    {LEAVE " site|app? during", .kind = CUE_LEAVES},
    {"halfway|midway|partway through?", .kind = CUE_ABANDONS},
    {LEAVE " halfway|midway|partway through?", .kind = CUE_ABANDONS},
    {"ended|ends|end >$|after|before|without|right|straight|immediately|directly|there",
     .kind = CUE_LEAVES},
    {"nothing|no else|more|further|other? activity|action|actions|events|steps? happened|happens? "
     ">$|after|afterwards|since|following",
     .kind = CUE_LEAVES},
    {"abandon|abandons|abandoned|abandoning|abandonment|abandoners|incomplete during?",
     .kind = CUE_ABANDONS, .may_be_name = true},
    {"only|solely|exclusively|alone ever?", .kind = CUE_ONLY},
    {"and|but|with did? nothing|no else|more|other activity|actions|events|steps? >$",
     .kind = CUE_ONLY},
    {"nothing but|except", .kind = CUE_ONLY},
    {"both", .kind = CUE_BOTH},
    {"in that|this|exact? exact? order|sequence >$", .kind = CUE_IN_ORDER},
    {"in row|succession", .kind = CUE_IN_A_ROW},
    {"consecutive|consecutively|successive|successively", .kind = CUE_IN_A_ROW},
    {"back to back", .kind = CUE_IN_A_ROW},
    {"again|another|repeatedly|kept|keeps|duplicate|duplicated|double|looped|redid",
     .kind = CUE_AGAIN},
    {"repeat|repeats|repeated|repeating|retried", .kind = CUE_AGAIN, .may_be_name = true},
    {"for? second time >$|and|but|after|before|within|in", .kind = CUE_AGAIN},
    {"once more|again", .kind = CUE_AGAIN},
    {"again and again", .kind = CUE_AGAIN},
    {"over and over again?", .kind = CUE_AGAIN},
    {"rage|angry|frustrated click|clicks|clicked|clicking|tap|taps|tapped", .kind = CUE_RAGE},
    {"rageclick|rageclicks|rageclicked", .kind = CUE_RAGE},
    {"dead click|clicks|clicked|clicking|tap|taps", .kind = CUE_DEAD},
    {"of each|one other|another", .kind = CUE_UNSUPPORTED},
    {"not both", .kind = CUE_UNSUPPORTED},
    {"unless|always|simultaneously", .kind = CUE_UNSUPPORTED},
    {"first time|try|attempt|go", .kind = CUE_UNSUPPORTED},
    {"waiting for|on", .kind = CUE_UNSUPPORTED},
    {"at same time", .kind = CUE_UNSUPPORTED},
    {"bounce|bounced >back", .kind = CUE_FILLER},
    {"second|secondly >$", .kind = CUE_FILLER, .may_be_name = true},
    {"not only", .kind = CUE_FILLER},
    {"sort|sorts|type|types of", .kind = CUE_FILLER},
    {"at first >$|and|but", .kind = CUE_FILLER},
    {"at all", .kind = CUE_FILLER},
    {"at some|any point|time|stage", .kind = CUE_FILLER},
    {"in any|either order", .kind = CUE_FILLER},
    {"in total", .kind = CUE_FILLER},
    {"as far as", .kind = CUE_FILLER},
    {"for first time", .kind = CUE_FILLER},
    {"last|latest|initial|initially|apart|anywhere|sometime|altogether|overall|remain|remains|"
     "remained|"
     "stayed|lasted|lasting|lasts|gap|delay|regardless|nevertheless|nonetheless|soon|shortly",
     .kind = CUE_FILLER, .may_be_name = true},
};

static WordCursor cursor_at(const WordMatches *matches, size_t word)
{
    return (WordCursor){matches->words + word, matches->words + matches->count};
}

static bool name_has_root(const Name *name, const char *root)
{
    for (size_t i = 0; i < name->word_count; i++)
        if (g_str_equal(name->words[i].root, root))
            return true;
    return false;
}

static const Name *first_name(const WordMatches *matches, const Link *link)
{
    return name_at(matches->index, g_array_index(link->names, uint32_t, 0));
}

/* Whether the `verb` of "failed to …" names an action of its own, and `failure` is only a
 * synonym's: payment_error is the failure of "pay", but not of "purchase". */
static bool is_failure_of_other(const WordMatches *matches, const Name *failure, WordSet verb)
{
    g_auto(Link) link = link_phrase(matches, verb, 0);
    if (!link.names)
        return false;
    for (size_t i = 0; i < matches->count; i++)
        if (word_set_has(verb, i) && name_has_root(failure, matches->words[i].root))
            return false;
    const Name *act = first_name(matches, &link);
    for (size_t i = 0; i < act->word_count; i++)
        if (name_has_root(failure, act->words[i].root))
            return false;
    return true;
}

/* Whether the words from `first` to before `end` all belong to one name. */
static bool spell_name(const WordMatches *matches, size_t first, size_t end, WordSet cue)
{
    WordSet window = word_range(first, end - first);
    WordSet needed = cue | (window & ~words_of_class(matches, WORD_FUNCTION));
    if (needed & ~matches->matched || __builtin_popcountll(needed) < 2)
        return false;
    for (size_t i = first; i < end; i++)
        if (!word_set_has(cue, i) && word_in_list(matches->words[i].text, ", and but or then"))
            return false;
    g_auto(Link) link = link_phrase(matches, window, 0);
    if (!link.names || needed & ~link.explained)
        return false;
    bool takes_verb = words_listed(matches, cue << 1 & window, "to") &&
                      words_of_class(matches, WORD_NEGATIVE) & cue;
    if (takes_verb && is_failure_of_other(matches, first_name(matches, &link), needed & ~cue))
        return false;
    return link.kind == NAME_EVENT || (link.fit == FIT_WHOLE && !link.names_operation);
}

static bool is_part_of_name(const WordMatches *matches, size_t first, size_t count)
{
    for (size_t start = first - MIN(first, NAME_REACH); start <= first; start++)
        for (size_t end = first + count; end <= MIN(matches->count, first + count + NAME_REACH);
             end++)
            if (spell_name(matches, start, end, word_range(first, count)))
                return true;
    return false;
}

/* "skipped" in a log with an event Skip, and "Next" in "clicked Next". */
static bool is_whole_name(const WordMatches *matches, size_t word)
{
    g_auto(Link) link = link_phrase(matches, word_range(word, 1), 0);
    bool stands_alone =
        word + 1 == matches->count || matches->words[word + 1].classes & WORD_FUNCTION;
    size_t verb =
        word - MIN(word, word > 0 && g_str_equal(matches->words[word - 1].text, "on") ? 2U : 1U);
    return link.names && (matches->words[verb].classes & WORD_POINTING ||
                          (link.kind == NAME_EVENT && (stands_alone || link.fit == FIT_WHOLE)));
}

static void mark_quoted(WordMatches *matches, size_t first, size_t count, bool is_quoted)
{
    for (Word *word = matches->words + first; word < matches->words + first + count; word++)
        word->classes = (word->classes & ~(unsigned)WORD_QUOTED) | (is_quoted ? WORD_QUOTED : 0);
}

/* Marks the words as quoted if they name an action, though they look like a cue. */
static bool claim_for_name(WordMatches *matches, size_t first, size_t count, bool may_be_name)
{
    count -= count > 1 && g_str_equal(matches->words[first + count - 1].text, "to");
    if (may_be_name && count == 1 && is_whole_name(matches, first)) {
        mark_quoted(matches, first, 1, true);
        return true;
    }
    mark_quoted(matches, first, count, true);
    bool is_name = is_part_of_name(matches, first, count);
    mark_quoted(matches, first, count, is_name);
    return is_name;
}

/* "finished in" is no cue in "finished in under a minute". */
static bool runs_into_time(const WordMatches *matches, size_t first, size_t count)
{
    TimeBound time;
    return count > 1 && read_time_bound(cursor_at(matches, first + count - 1), &time) > 0;
}

static const CuePhrase *longest_phrase(const WordMatches *matches, size_t first, size_t *count)
{
    const CuePhrase *longest = NULL;
    bool best_looks_ahead = false;
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        size_t length = words_fit(cursor_at(matches, first), phrases[i].template);
        bool looks_ahead = strchr(phrases[i].template, '>') != NULL;
        bool is_longer = length + looks_ahead > *count + best_looks_ahead || length > *count;
        if (length > 0 && is_longer && !runs_into_time(matches, first, length)) {
            best_looks_ahead = looks_ahead;
            longest = &phrases[i];
            *count = length;
        }
    }
    return longest;
}

static void add_cue(GArray *cues, CueKind kind, WordSet words)
{
    g_array_append_vals(cues, &(Cue){kind, .words = words}, 1);
}

/* Returns the number of words that it took, or 0. "Within an hour of" means after. */
static size_t add_time(const WordMatches *matches, size_t first, GArray *cues)
{
    Cue cue = {.kind = CUE_TIME};
    size_t count = read_time_bound(cursor_at(matches, first), &cue.time);
    if (count == 0)
        return 0;
    cue.words = word_range(first, count);
    g_array_append_val(cues, cue);
    WordCursor next = cursor_at(matches, first + count);
    if (words_fit(next, "of each|one other|another") ||
        !words_fit(next, cue.time.is_upper ? "of|from|as" : "of"))
        return count;
    for (size_t i = first + count; *next.at->text == 'f' && i + 1 < matches->count; i++)
        if (g_str_equal(matches->words[i].text, "to") && !is_part_of_name(matches, i, 1))
            return count;
    add_cue(cues, CUE_AFTER, word_range(first + count, 1));
    return count + 1;
}

/* The same for any other cue. */
static size_t add_phrase(WordMatches *matches, size_t first, GArray *cues)
{
    Cue cue = {.kind = CUE_REPEATS};
    size_t count = read_repeats(cursor_at(matches, first), &cue.repeats);
    const CuePhrase *phrase = longest_phrase(matches, first, &count);
    bool is_number = !phrase && count > 0 && !cue.repeats.follows;
    /* A conjunction is in a name only as it is spelt: "except" has the stem of "exception". */
    bool may_be_claimed = !phrase || phrase->kind != CUE_AND ||
                          name_index_find(matches->index, KEY_TEXT, matches->words[first].text);
    if (count == 0 ||
        (may_be_claimed && claim_for_name(matches, first, count, phrase && phrase->may_be_name)) ||
        (is_number && first > 0 && matches->words[first - 1].classes & WORD_LIGHT &&
         is_part_of_name(matches, first, 1)))
        return 0;
    cue.kind = phrase ? phrase->kind : cue.kind;
    if (word_in_list(matches->words[first].text, "while whilst") && first + 1 < matches->count &&
        g_str_has_suffix(matches->words[first + 1].text, "ing"))
        cue.kind = CUE_AFTER; /* as "during" is */
    cue.words = word_range(first, count);
    if (cue.kind != CUE_FILLER)
        g_array_append_val(cues, cue);
    if (phrase && phrase->second)
        add_cue(cues, phrase->second, cue.words);
    return count;
}

/* The commas of "A, B or C" mean "or", and those of "A, B and then C" mean "then". */
static void resolve_commas(GArray *cues)
{
    CueKind next = CUE_NONE;
    for (size_t i = cues->len; i-- > 0;) {
        Cue *cue = &g_array_index(cues, Cue, i);
        if (cue->kind == CUE_COMMA && (next == CUE_OR || next == CUE_THEN))
            cue->kind = next;
        bool is_and_then = cue->kind == CUE_AND && i + 1 < cues->len && cue[1].kind == CUE_THEN;
        if (cue->kind != CUE_WORD && !is_and_then)
            next = cue->kind;
    }
}

GArray *cues_find(WordMatches *matches, Prefixes prefixes)
{
    GArray *cues = g_array_new(false, false, sizeof(Cue));
    for (size_t i = 0, count = 0; i < matches->count; i += MAX(count, 1)) {
        count = add_time(matches, i, cues);
        count = count ? count : add_phrase(matches, i, cues);
        if (count > 0)
            continue;
        if (word_set_has(prefixes.negated | prefixes.repeated, i))
            add_cue(cues, word_set_has(prefixes.negated, i) ? CUE_NOT : CUE_AGAIN,
                    word_range(i, 1));
        add_cue(cues, *matches->words[i].text == ',' ? CUE_COMMA : CUE_WORD, word_range(i, 1));
    }
    resolve_commas(cues);
    return cues;
}
