/* Settles close calls among a search's first hits with a cross-encoder (llm/reranker.h), which
 * reads the query together with each one's summary. The model is loaded only when there is such a
 * call, and then stays in the object cache. */
#pragma once

#include "analysis/search/ranking.h"

/* Raises the scores of the first few `hits` (unordered, of SearchHit) by their relevance. It does
 * so only for the default search, by words and the built-in encoder, whose scores it was weighed
 * against. If the model cannot be had, the hits stay as they are and the job gets a note. */
bool search_rerank(const Study *study, const SearchQuery *search, GArray *hits, GError **error);
