/* What every request over HTTP has in common. */
#pragma once

#include "base/job.h"

#include <curl/curl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

void http_start(void);
/* It stops if the job is cancelled, and bears the key that an environment variable holds, if any.
 */
CURL *http_request(const char *url, const char *key_variable, Job *job);
long http_status(CURL *request);
