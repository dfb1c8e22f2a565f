/* SummAct's two steps, over the sessions that have labelled UI actions: a model writes sub-goals,
 * and a model writes the intention. Each result is stored as it is finished, with what made it, and
 * a session that has that already is passed over. No stated intention is read. */
#pragma once

#include "analysis/summaries/summaries.h"
#include "llm/text_generator.h"

typedef struct {
    size_t written;            /* sessions */
    size_t split;              /* of those, the ones that took several prompts */
    size_t unsupported_script; /* sessions in a script that the model lacks, which are left as they
                                  were */
    size_t truncated;          /* sessions whose answer ran out of tokens, likewise */
    size_t unfinished; /* sessions whose answer was filtered, refused or aborted, likewise */
    size_t blank;      /* sessions whose answer had nothing usable, likewise */
} SummaryCounts;

/* Counts an answer that ended with `finish` and was not used. */
void summary_counts_add_unused(SummaryCounts *counts, FinishReason finish);

/* The sessions that a model can be given. An array of const Session * that the caller frees. */
GPtrArray *sessions_with_traces(const Study *study);
/* With its stored sub-goals, so it must have a summary. */
PromptTrace *prompt_trace_stored(const Study *study, const Session *session,
                                 const Timeline *timeline, PromptFormat format);
/* With the rules' sub-goals, for all of its timeline or the start. */
PromptTrace *prompt_trace_by_rules(const Session *session, const Timeline *timeline,
                                   PromptFormat format);

/* Both need summaries_ensure() first, and load the author only if there is work for it. */
bool llm_write_subgoals(const Study *study, TextGenerator *generator, SummaryCounts *counts,
                        GError **error);

/* With `rules_alone`, only a summary by the rules or by this author is replaced. */
bool llm_write_intentions(const Study *study, TextGenerator *generator, bool rules_alone,
                          SummaryCounts *counts, GError **error);
