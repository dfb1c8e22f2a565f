/* Parses completions of the prompts in prompts.c: strips reasoning, Markdown and small talk, and
 * aligns listed sub-goals with the actions. */
#include "llm/prompts.h"

#include "text/faithfulness.h"
#include "text/words.h"
#include "util/pattern.h"
#include "util/text.h"

/* The regular expressions below ignore letter case. */

/* The tags that reasoning models put around their chain of thought. A chat template may have
 * written the opening one itself. gpt-oss has channels instead, of which "final" is the answer. */
#define THOUGHT "(?:\\w+:)?(?:think|thinking|thought|reasoning|analysis)"
#define REASONING_START "<" THOUGHT ">|\\[THINK]|◁think▷|<\\|channel\\|?>|<\\|begin_of_thought\\|>"
#define REASONING_END                                                                              \
    "</" THOUGHT ">|\\[/THINK]|◁/think▷|<channel\\|>|<\\|end_of_thought\\|>|"                  \
    "<\\|channel\\|>final<\\|message\\|>|assistantfinal"
/* How a chain of thought opens when it has no tags at all. */
#define UNTAGGED_REASONING                                                                         \
    "^\\W*(?:(?:okay|ok|alright|hmm+|first|so)[,.] (?:so|let me|let['’]s|I need|we need|"        \
    "the user (?:is|wants|asks))\\b|let(?: me|['’]s) (?:think|analy[sz]e|see|look|break)|"       \
    "(?:we|I) need to (?:figure|infer|determine|produce|output|write|say|answer)|"                 \
    "(?:thinking|thought) process|thinking\\.\\.\\.|reasoning\\W*[:\\n])"
/* Tags around the answer, and special tokens that a server has left in it. */
#define ANSWER_TAGS "</?(?:answer|response|output|task|summary|final|s)>|<\\|\\w+\\|>"

/* The words of which labels and titles such as "The user's task" or "Final answer" are made. */
#define LABEL_WORD                                                                                 \
    "(?:the|of|a|in|is|was|to|one|user(?:['’]s)?|their|task|(?:sub-?)?goals?|intent(?:ion)?|"    \
    "objective|summary|overview|answer|response|result|output|sentence|imperative|session|"        \
    "final|main|overall|likely|inferred|assistant)"
#define LABEL LABEL_WORD "(?:[ _-]" LABEL_WORD ")*"
/* A label or an introduction, with its colon, before the answer on the same line. */
#define LEAD_IN                                                                                    \
    "^(?:[{\"\\s]*" LABEL "\"?\\s*:|(?:here(?:['’]s| is| are)|based on)\\b[^:\"]*:(?=\\s|$))\\s*"
#define INTERJECTION "^(?:sure(?: thing)?|certainly|of course|okay|absolutely|got it)[!.,]+\\s*"
/* A whole line in quotation marks of any style. */
#define QUOTED_LINE                                                                                 \
    "^(?|\"(?<keep>(?:[^\"]|(?<=\\s)\"[^\"]*\")*+)\"|“(?<keep>(?:[^“”]|“[^”]*”)*+)”|" \
    "«(?<keep>[^»]*)»|['‘](?<keep>(?:[^'’]|\\b['’]\\b)*+)['’])[.,]?\\s*}?$"
/* A whole line that is no part of the answer. */
#define FILLER                                                                                     \
    "^[^\\p{L}\\p{N}]*$|[:：]$|^(?:what )?" LABEL "\\??$|^(?:here(?:['’]s| is| are)|"            \
    "I(?: can|['’]ll| will|['’]d be \\w+ to) help|happy to help|let me know|"                  \
    "(?:I )?hope (?:this|that))\\b"
/* A line in bold and in title case, with no full stop. */
#define BOLD_TITLE "(?-i)^\\s*\\*\\*(?!.*\\b\\p{Ll}{4})[^*.:]+\\*\\*\\s*$"
#define REFUSAL                                                                                    \
    "^(?:sorry[,.]|unfortunately,|as an AI\\b|I(?:['’]m| am) (?:sorry|afraid|unable|not able)|"  \
    "I (?:apologi[sz]e|can['’]t|can ?not|won['’]t|do(?:n['’]t| not) have enough))"

/* Classes such as \w follow Unicode. A pattern is used only once, so JIT would not pay. */
static Pattern *compile(const char *expression)
{
    g_autofree char *whole = g_strconcat("(*NO_JIT)(*UCP)(*ANY)", expression, NULL);
    return pattern_new(whole, CASE_IGNORED, NULL);
}

static bool matches(const char *text, const char *expression)
{
    g_autoptr(Pattern) pattern = compile(expression);
    return pattern_matches(pattern, text);
}

/* What follows the last match, or `fallback` if nothing matches. */
static const char *after_last(const char *text, const char *expression, const char *fallback)
{
    g_autoptr(Pattern) pattern = compile(expression);
    const char *rest = fallback;
    for (size_t length = strlen(text), start = 0, end = 0;
         pattern_find(pattern, text, length, end, &start, &end);)
        rest = text + end;
    return rest;
}

/* Replaces every match with its group named "keep" if it has one, and otherwise with `replacement`.
 * `*text` is freed and allocated anew. */
static void replace(char **text, const char *expression, const char *replacement)
{
    g_autoptr(Pattern) pattern = compile(expression);
    g_autofree char *old = *text;
    GString *replaced = g_string_new(NULL);
    size_t done = 0;
    for (size_t length = strlen(old), start = 0, end = 0;
         pattern_find(pattern, old, length, done, &start, &end); done = end) {
        g_autofree char *kept = pattern_group(pattern, "keep");
        g_string_append_len(replaced, old + done, (gssize)(start - done));
        g_string_append(replaced, kept ? kept : replacement);
    }
    *text = g_string_free(g_string_append(replaced, old + done), false);
}

/* The line without Markdown's markup. The caller frees it. */
static char *plain_line(const char *line)
{
    char *plain = text_printable(line, false);
    replace(&plain, "^\\s*(?:```|~~~)[\\w+-]*\\s*$", "");
    replace(&plain, "^[\\s>]*(?:#+\\s+|[-•*+]\\s+)?(?<keep>\\*\\*)?(?:\\d+[.)]\\s+)?", "");
    replace(&plain, "(?<![\\w*])(\\*{1,3}|_{1,2}|`+)(?<keep>[^\\s*_`].*?)\\1(?![\\w*])", "");
    replace(&plain, "^[\\s*]+|(?<![\\s*])\\*{0,2}\\s*$", "");
    return plain;
}

/* What the line contributes to an answer, without markup, a label before it or quotes around it:
 * empty if it is only a label or a courtesy. The caller frees it. */
static char *bare_line(const char *line)
{
    char *bare = plain_line(line);
    replace(&bare, INTERJECTION, "");
    replace(&bare, LEAD_IN, "");
    replace(&bare, QUOTED_LINE, "");
    if (matches(g_strstrip(bare), FILLER))
        *bare = '\0';
    return bare;
}

/* The lines that follow the reasoning: none if the reasoning never ends. */
static char **lines_after_reasoning(const char *completion)
{
    g_autofree char *valid = g_utf8_make_valid(completion, -1);
    const char *answer = after_last(valid, REASONING_END, valid);
    if (matches(answer, REASONING_START))
        answer = "";
    /* Where nothing marks the end of the reasoning, only a label can mark the answer. */
    if (matches(answer, UNTAGGED_REASONING))
        answer = after_last(answer, "\\n[\\s*#]*" LABEL "\\**:\\**|\\.\\.\\.done thinking\\.", "");
    g_autofree char *text = g_strdup(answer);
    replace(&text, ANSWER_TAGS, "");
    replace(&text, "; - ", "\n"); /* as T5 lists things */
    replace(&text, "\\t", " ");
    return g_strsplit_set(text, "\r\n", -1);
}

/* `line` points into a NULL-terminated array. */
static bool is_heading(char *const *line)
{
    return matches(line[0], "^\\s*#+\\s") || matches(line[0], BOLD_TITLE) ||
           (line[1] && matches(line[1], "^(===+|---+)\\s*$"));
}

/* The lines of the answer itself, which the caller frees: none if the model declines. Headings
 * count only if there is nothing else. */
static GPtrArray *answer_lines(const char *completion)
{
    g_auto(GStrv) lines = lines_after_reasoning(completion);
    g_autoptr(GPtrArray) body = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++) {
        g_autofree char *bare = **line ? bare_line(*line) : NULL;
        if (bare && *bare)
            g_ptr_array_add(is_heading(line) ? headings : body, g_steal_pointer(&bare));
    }
    if (body->len > 0 && matches(body->pdata[0], REFUSAL))
        return g_ptr_array_new();
    return body->len > 0 ? g_steal_pointer(&body) : g_steal_pointer(&headings);
}

char *intention_parse(const char *completion)
{
    g_autoptr(GPtrArray) lines = answer_lines(completion);
    return g_strdup(lines->len > 0 ? lines->pdata[0] : "");
}

static size_t words_shared(const char *a, const char *b)
{
    g_autoptr(StringTable) wanted = query_terms(a);
    g_autoptr(StringTable) present = query_terms(b);
    size_t shared = 0;
    for (size_t i = 0; i < wanted->count; i++)
        shared += string_table_find(present, wanted->items[i]) != NO_STRING;
    return shared;
}

/* Monotonic alignment by dynamic programming: splits the actions into one run for each sub-goal, in
 * order, so that runs and sub-goals share the most words. Returns the start of each run, followed
 * by `count`. The caller frees the array. */
static size_t *segment_actions(const PromptLine *actions, size_t count, const StringTable *goals)
{
    /* best[a][g]: one more than the most words shared when action a belongs to sub-goal g, both
     * counted from 1; 0 where that is impossible. */
    size_t row = goals->count + 1;
    g_autofree size_t *best = g_new0(size_t, (count + 1) * row);
    best[0] = 1;
    for (size_t a = 1; a <= count; a++)
        for (size_t g = 1; g <= MIN(a, goals->count); g++)
            best[a * row + g] = MAX(best[(a - 1) * row + g], best[(a - 1) * row + g - 1]) +
                                words_shared(goals->items[g - 1], actions[a - 1].text);
    size_t *starts = g_new0(size_t, row);
    starts[goals->count] = count;
    for (size_t a = count, g = goals->count; g > 0; a--)
        if (best[(a - 1) * row + g - 1] > best[(a - 1) * row + g])
            starts[--g] = a - 1;
    return starts;
}

bool subgoals_parse(const PromptTrace *trace, LineRange part, const char *list, GArray *subgoals)
{
    const PromptLine *actions = &g_array_index(trace->lines, PromptLine, part.first);
    size_t count = part.end - part.first;
    g_autoptr(GPtrArray) lines = answer_lines(list);
    g_autoptr(StringTable) goals = string_table_new();
    g_autofree char *source_text = prompt_trace_source_text(trace);
    g_autoptr(SourceFacts) facts = facts_new(source_text);
    for (size_t i = 0; i < lines->len && goals->count < count; i++)
        if (facts_count_unsupported(facts, lines->pdata[i], false) == 0)
            string_table_add(goals, lines->pdata[i]);
    if (goals->count == 0)
        return false;
    g_autofree size_t *starts = segment_actions(actions, count, goals);
    for (size_t g = 0; g < goals->count; g++) {
        size_t last = actions[starts[g + 1] - 1].event;
        Subgoal *before =
            subgoals->len ? &g_array_index(subgoals, Subgoal, subgoals->len - 1) : NULL;
        if (before && before->last == last) { /* two sub-goals fell on one long action */
            g_autofree char *earlier = before->text;
            before->text = g_strconcat(earlier, "; ", goals->items[g], NULL);
        } else {
            subgoals_add(subgoals, before ? before->last + 1 : actions[starts[g]].event, last,
                         g_strdup(goals->items[g]));
        }
    }
    return true;
}
