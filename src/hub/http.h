/* What every request over HTTP has in common. */
#pragma once

#include "util/job.h"

#include <curl/curl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

enum { HTTP_MAX_TRIES = 6, HTTP_MAX_WAIT_S = 300 };

void http_global_init(void);
/* The request stops if the job is cancelled. It carries `token`, unless that is NULL or empty, as a
 * bearer token. */
CURL *http_request(const char *url, const char *token, Job *job);
long http_status(CURL *request);

/* Whether a request that ended with this curl code and HTTP status may succeed if it is repeated.
 */
bool http_is_transient(CURLcode code, long status);
/* The seconds that the reply's Retry-After asks for, as a number or as a date; 0 without one. */
double http_retry_after(CURL *request);
/* Exponential backoff: the seconds to wait after `tries` failures, and at least `asked`. */
double http_backoff(size_t tries, double asked);
