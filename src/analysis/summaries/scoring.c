#include "analysis/summaries/scoring.h"

#include "analysis/summaries/llm_summaries.h"
#include "text/bleu.h"
#include "text/faithfulness.h"
#include "text/meteor.h"
#include "text/rouge.h"

#include <math.h>

static void reference_text_clear(void *reference)
{
    g_free(((ReferenceText *)reference)->text);
}

GArray *reference_texts_new(void)
{
    GArray *references = g_array_new(false, false, sizeof(ReferenceText));
    g_array_set_clear_func(references, reference_text_clear);
    return references;
}

GArray *reference_texts_of_intentions(const Study *study)
{
    GArray *references = reference_texts_new();
    for (size_t i = 0; i < study->selection->count; i++) {
        const Session *session = &study->selection->sessions[i];
        ReferenceText reference = {session, session_intention(study->workspace, session->id)};
        if (reference.text)
            g_array_append_val(references, reference);
    }
    return references;
}

size_t reference_texts_drop_trained(const Study *study, GArray *references)
{
    size_t before = references->len;
    for (unsigned i = references->len; i-- > 0;) {
        const Session *session = g_array_index(references, ReferenceText, i).session;
        g_auto(SummaryProvenance) provenance = summary_provenance(study, session);
        if (strstr(provenance.sentence, TRAINED_ON_SESSION))
            g_array_remove_index(references, i);
    }
    return before - references->len;
}

/* One row for each reference, and then one for each summary. The caller frees the rows. */
static VectorElement *embed_pairs(const Study *study, SentenceEncoder *encoder,
                                  const GArray *references, const GPtrArray *summaries,
                                  GError **error)
{
    size_t count = references->len;
    g_autofree const char **texts = g_new(const char *, 2 * count);
    g_autofree int64_t *owners = g_new(int64_t, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const ReferenceText *reference = &g_array_index(references, ReferenceText, i);
        texts[i] = reference->text;
        texts[count + i] = summaries->pdata[i];
        owners[i] = owners[count + i] = reference->session->id;
    }
    return embeddings_of(study, encoder, texts, owners, 2 * count, error);
}

static double cosine(const VectorElement *a, const VectorElement *b, size_t width)
{
    double dot = 0;
    double a_squared = 0;
    double b_squared = 0;
    for (size_t i = 0; i < width; i++) {
        dot += a[i] * b[i];
        a_squared += a[i] * a[i];
        b_squared += b[i] * b[i];
    }
    return dot / sqrt(a_squared * b_squared);
}

static bool is_unfaithful(const Study *study, const Session *session, const char *summary)
{
    g_autoptr(Timeline) timeline =
        session->counts[CHANNEL_ACTIONS] ? session_timeline(study->workspace, session) : NULL;
    if (!timeline || !timeline_is_trace(timeline))
        return false;
    g_autoptr(PromptTrace) trace =
        prompt_trace_stored(study, session, timeline, (PromptFormat){WORDING_SHORT, false});
    g_autofree char *source = prompt_trace_source_text(trace);
    g_autoptr(SourceFacts) facts = facts_new(source);
    return facts_count_unsupported(facts, summary, false) > 0;
}

/* Every metric but the cosine. */
static SummaryScores score_words(const Study *study, const ReferenceText *reference,
                                 const char *summary, const WordNet *wordnet)
{
    BleuStats bleu = {0};
    bleu_add(&bleu, summary, reference->text);
    RougeScores rouge = rouge_score(summary, reference->text);
    return (SummaryScores){{
        [SUMMARY_COSINE] = NAN,
        [SUMMARY_BLEU] = bleu_score(&bleu, true),
        [SUMMARY_ROUGE_1] = rouge.rouge_1,
        [SUMMARY_ROUGE_2] = rouge.rouge_2,
        [SUMMARY_ROUGE_L] = rouge.rouge_l,
        [SUMMARY_METEOR] = meteor_score(summary, reference->text, wordnet),
        [SUMMARY_UNSUPPORTED] = is_unfaithful(study, reference->session, summary),
    }};
}

SummaryEvaluation *summaries_evaluate(const Study *study, const GArray *references,
                                      SentenceEncoder *encoder, const WordNet *wordnet,
                                      GError **error)
{
    size_t count = references->len;
    g_autoptr(SummaryEvaluation) evaluation = g_new0(SummaryEvaluation, 1);
    evaluation->summaries = g_ptr_array_new_with_free_func(g_free);
    evaluation->each = g_new(SummaryScores, count);
    for (size_t i = 0; i < count; i++) {
        char *summary = summary_of(study, g_array_index(references, ReferenceText, i).session);
        g_ptr_array_add(evaluation->summaries, summary ? summary : g_strdup(""));
    }
    g_autofree VectorElement *vectors =
        encoder ? embed_pairs(study, encoder, references, evaluation->summaries, error) : NULL;
    if (encoder && !vectors)
        return NULL;
    size_t width = encoder ? encoder_dimensions(encoder) : 0;
    BleuStats corpus = {0};
    job_begin_stage(study->job, count, "scoring");
    for (size_t i = 0; i < count && !job_cancelled(study->job); i++, job_advance(study->job, 1)) {
        const ReferenceText *reference = &g_array_index(references, ReferenceText, i);
        const char *summary = evaluation->summaries->pdata[i];
        SummaryScores *scores = &evaluation->each[i];
        *scores = score_words(study, reference, summary, wordnet);
        if (vectors)
            scores->values[SUMMARY_COSINE] =
                cosine(vectors + i * width, vectors + (count + i) * width, width);
        for (size_t metric = 0; metric < SUMMARY_METRIC_COUNT; metric++)
            evaluation->overall.values[metric] += scores->values[metric] / (double)count;
        bleu_add(&corpus, summary, reference->text);
    }
    evaluation->overall.values[SUMMARY_BLEU] = bleu_score(&corpus, false);
    return job_check(study->job, error) ? g_steal_pointer(&evaluation) : NULL;
}

void summary_evaluation_free(SummaryEvaluation *evaluation)
{
    g_ptr_array_unref(evaluation->summaries);
    g_free(evaluation->each);
    g_free(evaluation);
}
