/* The libcurl set-up and the retry policy that model downloads and the chat client share. */
#pragma once

#include "util/job.h"

#include <curl/curl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

enum { HTTP_MAX_TRIES = 6, HTTP_MAX_WAIT_S = 300 };

/* Initialises libcurl once; safe from any thread. http_request() calls it. */
void http_global_init(void);
/* A new handle, which the caller frees. The transfer stops if the job is cancelled. `token` is
 * sent as a bearer token unless it is NULL or empty. */
CURL *http_request(const char *url, const char *token, Job *job);
long http_status(CURL *request);

/* Whether a request that ended with this curl code and HTTP status is worth retrying. */
bool http_is_transient(CURLcode code, long status);
/* The seconds that the reply's Retry-After asks for, as a number or as a date; 0 without one. */
double http_retry_after(CURL *request);
/* Exponential backoff: the seconds to wait after `tries` failures, and at least `asked`. */
double http_backoff(size_t tries, double asked);
