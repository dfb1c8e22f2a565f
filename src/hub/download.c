#include "hub/download.h"

#include "hub/http.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STALL_S = 60, POLL_US = 100000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

const char *download_library_version(void)
{
    return curl_version_info(CURLVERSION_NOW)->version;
}

/* What the headers of a reply say. */
typedef struct {
    RemoteFileInfo info;
    bool linked;            /* the file is stored elsewhere (Git LFS), and X-Linked-* describe it */
    SmallString error_code; /* X-Error-Code, such as EntryNotFound or GatedRepo */
    double reset_s;         /* seconds until an exhausted rate limit resets */
} Headers;

/* Copies a header value if it is 40 or `capacity` - 1 hex digits, with or without the quotes of an
 * ETag. */
static void copy_hex_digest(const char *value, char *to, size_t capacity)
{
    value += strspn(value, "W/\"");
    size_t length = strspn(value, "0123456789abcdef");
    if ((length == 40 || length == capacity - 1) && (value[length] == '"' || !value[length]))
        g_strlcpy(to, value, length + 1);
}

static size_t on_header(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data)
{
    Headers *headers = data;
    RemoteFileInfo *info = &headers->info;
    g_autofree char *name = g_strstrip(g_strndup(bytes, count));
    char *value = strchr(name, ':');
    if (!value)
        return count;
    *value++ = '\0';
    g_strchug(value);
    bool links = g_ascii_strcasecmp(name, "x-linked-etag") == 0;
    headers->linked |= links;
    const char *reset = strstr(value, ";r=0;t="); /* no requests remain, for t seconds */
    if (links || (!headers->linked && g_ascii_strcasecmp(name, "etag") == 0))
        copy_hex_digest(value, info->checksum, sizeof info->checksum);
    else if (g_ascii_strcasecmp(name, "x-repo-commit") == 0)
        copy_hex_digest(value, info->commit, sizeof info->commit);
    else if (g_ascii_strcasecmp(name, "x-linked-size") == 0)
        info->size = g_ascii_strtoull(value, NULL, 10);
    else if (g_ascii_strcasecmp(name, "x-error-code") == 0)
        headers->error_code = text_excerpt(value);
    else if (g_ascii_strcasecmp(name, "ratelimit") == 0 && reset)
        headers->reset_s = (double)g_ascii_strtoull(strrchr(reset, '=') + 1, NULL, 10);
    return count;
}

/* Ends a HEAD request once the hub has described the file, rather than follow its redirect. */
static size_t on_head_header(char *bytes, size_t size, size_t count, void *data)
{
    const Headers *headers = data;
    bool ends_headers = count > 0 && (*bytes == '\r' || *bytes == '\n');
    return ends_headers && headers->linked && *headers->info.commit
               ? 0
               : on_header(bytes, size, count, data);
}

static CURL *request_new(const char *url, const char *token, Headers *headers, Job *job)
{
    CURL *request = http_request(url, token, job);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(request, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(request, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(request, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(request, CURLOPT_LOW_SPEED_TIME, (long)STALL_S);
    curl_easy_setopt(request, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(request, CURLOPT_HEADERDATA, headers);
    return request;
}

static double requested_wait(CURL *request, const Headers *headers)
{
    return fmax(http_retry_after(request), headers->reset_s);
}

static bool request_failed(CURL *request, CURLcode code, const Headers *headers, const char *url,
                           const Job *job, GError **error)
{
    if (!job_check(job, error))
        return false;
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *redacted =
        parsed ? g_uri_to_string_partial(parsed, G_URI_HIDE_USERINFO) : g_strdup(url);
    long status = http_status(request);
    if (code != CURLE_HTTP_RETURNED_ERROR)
        return fail(error, "%s: %s", redacted, curl_easy_strerror(code));
    fail(error, "%s: the server answered %ld%s%s", redacted, status,
         *headers->error_code.text ? ", " : "", headers->error_code.text);
    if (status == 401 || status == 403)
        error_hint(
            error,
            "check the model's name; a private or gated one needs `hf auth login` or HF_TOKEN");
    else if (requested_wait(request, headers) > 0)
        error_hint(error, "it asks for a wait of %.0f seconds", requested_wait(request, headers));
    return false;
}

/* Waits before the next try of a request that has failed `tries` times. Returns false at once if
 * it should not be retried. An unreachable hub is not retried, since search can work without a
 * model. */
static bool back_off(CURL *request, CURLcode code, const Headers *headers, size_t tries, Job *job)
{
    double asked = requested_wait(request, headers);
    long status = http_status(request);
    if (!http_is_transient(code, status) || (code == CURLE_OPERATION_TIMEDOUT && status == 0) ||
        tries >= HTTP_MAX_TRIES || asked > HTTP_MAX_WAIT_S)
        return false;
    JobStage before = job_current_stage(job);
    double seconds = http_backoff(tries, asked);
    job_rename_stage(job, small_printf("waiting %.0f s for the hub", ceil(seconds)).text);
    for (double end = clock_seconds() + seconds; clock_seconds() < end && !job_cancelled(job);)
        g_usleep(POLL_US);
    job_resume_stage(job, &before);
    return !job_cancelled(job);
}

static bool read_file_info(CURL *request, const Headers *headers, RemoteFileInfo *info,
                           GError **error)
{
    *info = headers->info;
    curl_off_t length = 0;
    curl_easy_getinfo(request, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (!headers->linked && length >= 0)
        info->size = (uint64_t)length;
    return (*info->checksum && *info->commit) ||
           fail(error, "the server gave no checksum or commit, so it is no Hugging Face hub\n  "
                       "check HF_ENDPOINT and the proxy");
}

bool download_file_info(const char *url, const char *token, RemoteFileInfo *info, Job *job,
                        GError **error)
{
    for (size_t tries = 1;; tries++) {
        Headers headers = {.info = {.presence = FILE_EXISTS, .token = token}};
        g_autoptr(CURL) request = request_new(url, token, &headers, job);
        curl_easy_setopt(request, CURLOPT_NOBODY, 1L);
        curl_easy_setopt(request, CURLOPT_HEADERFUNCTION, on_head_header);
        CURLcode code = curl_easy_perform(request);
        long status = http_status(request);
        const char *cause = headers.error_code.text;
        if (status == 404 && (!*cause || word_in_list(cause, "EntryNotFound RepoNotFound"))) {
            *info = (RemoteFileInfo){
                .presence = g_str_equal(cause, "EntryNotFound") ? FILE_ABSENT : FILE_NOT_FOUND};
            return true;
        }
        if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
            return read_file_info(request, &headers, info, error);
        if (status == 401 && token) /* a saved token expires, and a public model needs none */
            token = NULL;
        else if (!back_off(request, code, &headers, tries, job))
            return request_failed(request, code, &headers, url, job, error);
    }
}

bool download_verify(const char *path, const char *checksum)
{
    g_autoptr(FILE) file = fopen(path, "re");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        return false;
    bool is_git_blob = strlen(checksum) == 40;
    g_autoptr(GChecksum) sum = g_checksum_new(is_git_blob ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    SmallString git_header = small_printf("blob %jd", (intmax_t)status.st_size);
    if (is_git_blob)
        g_checksum_update(sum, (const unsigned char *)git_header.text,
                          (gssize)strlen(git_header.text) + 1);
    unsigned char bytes[1 << 16];
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
        g_checksum_update(sum, bytes, (gssize)count);
    return g_str_equal(g_checksum_get_string(sum), checksum);
}

typedef struct {
    FILE *file;
    Job *job;
    uint64_t size;     /* bytes in the file */
    uint64_t reported; /* bytes counted in the job's progress, which never goes back */
    int failure;       /* errno */
} PartialFile;

static void part_grow(PartialFile *part, uint64_t bytes)
{
    part->size += bytes;
    job_advance(part->job, MAX(part->size, part->reported) - part->reported);
    part->reported = MAX(part->size, part->reported);
}

static size_t on_body(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data)
{
    PartialFile *part = data;
    size_t written = fwrite(bytes, 1, count, part->file);
    part->failure = written < count ? errno : 0;
    part_grow(part, written);
    return written;
}

static void part_truncate(PartialFile *part)
{
    part->failure = ftruncate(fileno(part->file), 0) == 0 ? 0 : errno;
    part->size = 0;
}

/* Downloads the rest of the file with range requests. A try that makes progress does not count as
 * a failure. */
static bool fetch_rest(const char *url, const char *token, PartialFile *part, GError **error)
{
    for (size_t failures = 0;;) {
        Headers headers = {0};
        g_autoptr(CURL) request = request_new(url, token, &headers, part->job);
        uint64_t before = part->reported;
        curl_easy_setopt(request, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)part->size);
        curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, on_body);
        curl_easy_setopt(request, CURLOPT_WRITEDATA, part);
        CURLcode code = curl_easy_perform(request);
        long status = http_status(request);
        if (code == CURLE_OK || status == 416 || part->failure)
            return true;
        failures = part->reported > before ? 0 : failures + 1;
        if (code == CURLE_RANGE_ERROR && failures < HTTP_MAX_TRIES)
            part_truncate(part);
        else if (job_cancelled(part->job) ||
                 (failures > 0 && !back_off(request, code, &headers, failures, part->job)))
            return request_failed(request, code, &headers, url, part->job, error);
    }
}

/* Waits for any other program that is fetching the same file. */
static bool lock(FILE *file, const Job *job, GError **error)
{
    while (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           !job_cancelled(job))
        g_usleep(POLL_US);
    return job_check(job, error);
}

bool download_file(const char *url, const RemoteFileInfo *info, const char *path, Job *job,
                   GError **error)
{
    g_autofree char *partial = g_strconcat(path, ".part", NULL);
    g_autoptr(FILE) file = fopen(partial, "ae");
    if (!file)
        return fail(error, "%s: %s", partial, g_strerror(errno));
    (void)setvbuf(file, NULL, _IONBF, 0);
    if (!lock(file, job, error))
        return false;
    if (download_verify(path, info->checksum)) {
        unlink(partial);
        return true;
    }
    PartialFile part = {.file = file, .job = job};
    part_grow(&part, (uint64_t)lseek(fileno(file), 0, SEEK_END));
    /* If a resumed file fails its checksum, the old part may be at fault: start once more. */
    for (int attempts = part.size > 0 ? 2 : 1; attempts > 0 && !part.failure; attempts--) {
        if (!fetch_rest(url, info->token, &part, error))
            return false;
        if (part.failure)
            break;
        if (download_verify(partial, info->checksum))
            return (fsync(fileno(file)) == 0 && rename(partial, path) == 0) ||
                   fail(error, "%s: %s", path, g_strerror(errno));
        part_truncate(&part);
    }
    if (part.failure)
        return fail(error, "%s: %s", partial, g_strerror(part.failure));
    return fail(error, "what was downloaded does not have the checksum that the server gave, so it "
                       "was thrown away");
}
