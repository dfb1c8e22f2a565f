/* SummAct's two steps, for sessions with labelled UI actions: a language model writes the sub-
 * goals, and then the intention. Results are stored with their provenance as they are
 * finished, a local model's about once a second, and a session that already has it is skipped, so a
 * stopped run resumes. No stated intention is read. */
#pragma once

#include "analysis/summaries/summaries.h"
#include "llm/text_generator.h"

/* What became of the sessions. In the last four cases the stored summary is left as it was. */
typedef struct {
    size_t written;
    size_t split;              /* of those written, the ones that took several prompts */
    size_t unsupported_script; /* the model's tokenizer lacks the script of the labels */
    size_t truncated;          /* the answer hit the token limit */
    size_t unfinished;         /* the answer was filtered, refused or aborted */
    size_t blank;              /* the answer had nothing usable */
} SummaryCounts;

/* Counts an answer that ended with `finish` and was not used. */
void summary_counts_add_unused(SummaryCounts *counts, FinishReason finish);

/* The sessions that a model can read (see timeline_is_trace()): an array of const Session * that
 * the caller frees. */
GPtrArray *sessions_with_traces(const Study *study);
/* A session's trace with its stored sub-goals. The caller frees it. */
PromptTrace *prompt_trace_stored(const Study *study, const Session *session,
                                 const Timeline *timeline, PromptFormat format);
/* A trace with the rules' sub-goals. `timeline` may be a prefix of the session's. */
PromptTrace *prompt_trace_by_rules(const Session *session, const Timeline *timeline,
                                   PromptFormat format);

/* Call summaries_ensure() before either step. The model is loaded only if it has work to do. */
bool llm_write_subgoals(const Study *study, TextGenerator *generator, SummaryCounts *counts,
                        GError **error);

/* With `keep_other_models`, only sentences by the rules or by this same model are replaced. */
bool llm_write_intentions(const Study *study, TextGenerator *generator, bool keep_other_models,
                          SummaryCounts *counts, GError **error);
