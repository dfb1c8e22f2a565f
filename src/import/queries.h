/* A table of queries, each with the session that it should find. */
#pragma once

#include "base/job.h"

typedef bool QueryVisit(const char *session, const char *query, void *data, GError **error);
bool queries_read(const char *path, QueryVisit *visit, void *data, Job *job, GError **error);
