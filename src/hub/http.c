#include "hub/http.h"

#include <math.h>

enum { CONNECT_S = 5 };

#define FIRST_WAIT_S 0.5

static int is_cancelled(void *job, curl_off_t total G_GNUC_UNUSED, curl_off_t done G_GNUC_UNUSED,
                        curl_off_t to_send G_GNUC_UNUSED, curl_off_t sent G_GNUC_UNUSED)
{
    return job_cancelled(job);
}

void http_global_init(void)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        g_once_init_leave(&started, 1);
    }
}

CURL *http_request(const char *url, const char *token, Job *job)
{
    http_global_init();
    CURL *request = curl_easy_init();
    curl_easy_setopt(request, CURLOPT_URL, url);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "actlex/" PACKAGE_VERSION);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    curl_easy_setopt(request, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(request, CURLOPT_XFERINFOFUNCTION, is_cancelled);
    curl_easy_setopt(request, CURLOPT_XFERINFODATA, job);
    if (token && *token) {
        curl_easy_setopt(request, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(request, CURLOPT_XOAUTH2_BEARER, token);
    }
    return request;
}

long http_status(CURL *request)
{
    long status = 0;
    curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

bool http_is_transient(CURLcode code, long status)
{
    if (code == CURLE_OK || code == CURLE_HTTP_RETURNED_ERROR)
        return status == 408 || status == 429 || status / 100 == 5;
    return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_GOT_NOTHING ||
           code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_PARTIAL_FILE ||
           code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
}

double http_retry_after(CURL *request)
{
    curl_off_t seconds = 0;
    curl_easy_getinfo(request, CURLINFO_RETRY_AFTER, &seconds);
    return fmax((double)seconds, 0);
}

double http_backoff(size_t tries, double asked)
{
    return fmax(FIRST_WAIT_S * exp2((double)tries - 1), asked);
}
