#include "lexicon/transcription.h"

#include "lexicon/chords.h"

/* Stands for a key without a name, or for one of these with Shift, whose symbol depends on the
 * keyboard's layout. */
#define UNKNOWN_CHARACTER 0xFFFDU
#define UNSHIFTED_SYMBOLS "`1234567890-=[]\\;',./"

/* A gap buffer: the text before the cursor, and that after it, backwards. */
typedef struct {
    GArray *before, *after;
} Editor;

static gunichar last_of(const GArray *text)
{
    return text->len > 0 ? g_array_index(text, gunichar, text->len - 1) : 0;
}

typedef enum { BY_CHARACTER, BY_WORD, BY_LINE } Stride;

/* Takes a stride of characters off the end of `from`, and adds them to `to` unless that is NULL. */
static void take(GArray *from, GArray *to, Stride stride)
{
    bool in_word = false;
    for (gunichar last = last_of(from); from->len > 0; last = last_of(from)) {
        if ((stride == BY_LINE && last == '\n') || (in_word && g_unichar_isspace(last)))
            return;
        in_word |= stride == BY_WORD && !g_unichar_isspace(last);
        g_array_set_size(from, from->len - 1);
        if (to)
            g_array_append_val(to, last);
        if (stride == BY_CHARACTER)
            return;
    }
}

/* The character that a key types, or 0. */
static gunichar character_of(const char *key, unsigned held)
{
    if (chord_is_shortcut(held, key))
        return 0;
    if (key_is_printable(key)) {
        bool is_shifted = (held & MODIFIER_SHIFT) && strchr(UNSHIFTED_SYMBOLS, *key);
        gunichar character = g_str_equal(key, "Space") ? ' ' : g_utf8_get_char(key);
        return is_shifted ? UNKNOWN_CHARACTER : g_unichar_tolower(character);
    }
    if (key_is_placeholder(key) || g_str_equal(key, "Hidden"))
        return UNKNOWN_CHARACTER;
    return g_str_equal(key, "Enter") ? '\n' : 0;
}

static void press(Editor *editor, const char *key, unsigned held)
{
    gunichar character = character_of(key, held);
    Stride stride = held & (MODIFIER_CONTROL | MODIFIER_ALT) ? BY_WORD : BY_CHARACTER;
    if (character)
        g_array_append_val(editor->before, character);
    else if (g_str_equal(key, "Backspace"))
        take(editor->before, NULL, stride);
    else if (g_str_equal(key, "Delete"))
        take(editor->after, NULL, stride);
    else if (g_str_equal(key, "ArrowLeft") || g_str_equal(key, "Home"))
        take(editor->before, editor->after, *key == 'H' ? BY_LINE : stride);
    else if (g_str_equal(key, "ArrowRight") || g_str_equal(key, "End"))
        take(editor->after, editor->before, *key == 'E' ? BY_LINE : stride);
}

GArray *transcription_from_keys(const Timeline *timeline)
{
    const Event *end = timeline->events + timeline->count;
    bool has_releases = events_have_kind(timeline->events, timeline->count, EVENT_KEY_UP);
    g_autoptr(GArray) text = g_array_new(false, false, sizeof(gunichar));
    g_autoptr(GArray) after = g_array_new(false, false, sizeof(gunichar));
    HeldModifiers modifiers = {0};
    size_t presses = 0;
    size_t unnamed = 0;
    for (const Event *event = timeline->events; event < end; event++) {
        if (!modifiers_follow(&modifiers, event))
            continue;
        press(&(Editor){text, after}, event->name, modifiers.held);
        presses++;
        unnamed += key_is_placeholder(event->name);
        if (!has_releases)
            modifiers.held = 0;
    }
    while (after->len > 0)
        take(after, text, BY_CHARACTER);
    while (last_of(text) == '\n') /* Enter ends a trial */
        take(text, NULL, BY_CHARACTER);
    return 2 * unnamed > presses ? NULL : g_steal_pointer(&text);
}

GArray *transcription_from_text(const char *text)
{
    GArray *characters = g_array_new(false, false, sizeof(gunichar));
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_array_append_val(characters, character);
    }
    return characters;
}

/* Ukkonen's algorithm. For each number of edits it keeps, on every diagonal of the table of
 * distances, the furthest row that so many edits reach. */
static ptrdiff_t edit_distance(const gunichar *a, ptrdiff_t a_length, const gunichar *b,
                               ptrdiff_t b_length)
{
    const ptrdiff_t unreached = -2;
    g_autofree ptrdiff_t *rows = g_new(ptrdiff_t, (size_t)(a_length + b_length + 3));
    for (ptrdiff_t i = 0; i < a_length + b_length + 3; i++)
        rows[i] = unreached;
    ptrdiff_t *furthest = rows + a_length + 1; /* by diagonal: the column less the row */
    furthest[0] = -1;
    ptrdiff_t goal = b_length - a_length;
    for (ptrdiff_t edits = 0;; edits++) {
        /* No distance exceeds the longer length, so diagonals far from the goal cannot matter. */
        ptrdiff_t spare = MAX(a_length, b_length) - edits;
        ptrdiff_t first = MAX(-MIN(edits, a_length), goal - spare);
        ptrdiff_t last = MIN(MIN(edits, b_length), goal + spare);
        ptrdiff_t left = furthest[first - 1]; /* the diagonal before, at one edit fewer */
        for (ptrdiff_t d = first; d <= last; d++) {
            ptrdiff_t row = MAX(left, MAX(furthest[d], furthest[d + 1]) + 1);
            row = MIN(row, MIN(a_length, b_length - d));
            while (row < a_length && row + d < b_length &&
                   (a[row] == b[row + d] || b[row + d] == UNKNOWN_CHARACTER))
                row++;
            left = furthest[d];
            furthest[d] = row;
        }
        if (furthest[goal] == a_length)
            return edits;
    }
}

double transcription_error_rate(const GArray *presented, const GArray *transcribed)
{
    unsigned longer = MAX(presented->len, transcribed->len);
    ptrdiff_t edits = edit_distance((const void *)presented->data, presented->len,
                                    (const void *)transcribed->data, transcribed->len);
    return longer > 0 ? (double)edits / longer : NAN;
}
