#include "models/download.h"

#include "base/text.h"
#include "models/http.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STALL_S = 60, MOST_FRUITLESS_ATTEMPTS = 3, LOCK_POLL_US = 100000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

const char *download_library_version(void)
{
    return curl_version_info(CURLVERSION_NOW)->version;
}

static CURL *request_new(const char *url, Job *job)
{
    CURL *request = http_request(url, g_getenv("HF_TOKEN"), job);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(request, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(request, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(request, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(request, CURLOPT_LOW_SPEED_TIME, (long)STALL_S);
    return request;
}

static bool request_failed(CURL *request, CURLcode code, const char *url, const Job *job,
                           GError **error)
{
    if (!job_check(job, error))
        return false;
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *shown =
        parsed ? g_uri_to_string_partial(parsed, G_URI_HIDE_USERINFO) : g_strdup(url);
    long status = http_status(request);
    if (code != CURLE_HTTP_RETURNED_ERROR)
        return fail(error, "%s: %s", shown, curl_easy_strerror(code));
    return fail(error, "%s: the server answered %ld%s", shown, status,
                status == 401 || status == 403
                    ? "\n  check the model's name; a private or gated one needs HF_TOKEN"
                    : "");
}

typedef struct {
    Listing *listing;
    bool linked; /* the hub has described a file that lies elsewhere, so there is no need to go
                    there */
} Answer;

/* Keeps a value that is hex digits, as many as fit or 40, with or without quotes. */
static void keep_hex(const char *value, char *to, size_t room)
{
    value += strspn(value, "W/\"");
    size_t length = strspn(value, "0123456789abcdef");
    if ((length == 40 || length == room - 1) && (value[length] == '"' || !value[length]))
        g_strlcpy(to, value, length + 1);
}

static size_t take_header(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data)
{
    Answer *answer = data;
    Listing *listing = answer->listing;
    g_autofree char *name = g_strstrip(g_strndup(bytes, count));
    char *value = strchr(name, ':');
    if (!value)
        return !*name && answer->linked && *listing->commit ? 0 : count;
    *value++ = '\0';
    g_strchug(value);
    bool links = g_ascii_strcasecmp(name, "x-linked-etag") == 0;
    answer->linked |= links;
    if (links || (!answer->linked && g_ascii_strcasecmp(name, "etag") == 0))
        keep_hex(value, listing->checksum, sizeof listing->checksum);
    else if (g_ascii_strcasecmp(name, "x-repo-commit") == 0)
        keep_hex(value, listing->commit, sizeof listing->commit);
    else if (g_ascii_strcasecmp(name, "x-linked-size") == 0)
        listing->size = g_ascii_strtoull(value, NULL, 10);
    return count;
}

bool download_ask(const char *url, Listing *listing, Job *job, GError **error)
{
    *listing = (Listing){0};
    g_autoptr(CURL) request = request_new(url, job);
    Answer answer = {listing, false};
    curl_easy_setopt(request, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(request, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(request, CURLOPT_HEADERDATA, &answer);
    CURLcode code = curl_easy_perform(request);
    if (http_status(request) == 404)
        return true;
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR)
        return request_failed(request, code, url, job, error);
    curl_off_t length = 0;
    curl_easy_getinfo(request, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    listing->size = answer.linked || length < 0 ? listing->size : (uint64_t)length;
    listing->exists = true;
    return (*listing->checksum && *listing->commit) ||
           fail(error, "the server gave no checksum or commit, so it is no Hugging Face hub\n  "
                       "check HF_ENDPOINT and the proxy");
}

bool download_is_sound(const char *path, const char *checksum)
{
    g_autoptr(FILE) file = fopen(path, "re");
    struct stat facts;
    if (!file || fstat(fileno(file), &facts) != 0)
        return false;
    bool of_git = strlen(checksum) == 40;
    g_autoptr(GChecksum) sum = g_checksum_new(of_git ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    Short opening = text_short("blob %jd", (intmax_t)facts.st_size);
    if (of_git)
        g_checksum_update(sum, (const unsigned char *)opening.text,
                          (gssize)strlen(opening.text) + 1);
    unsigned char bytes[1 << 16];
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
        g_checksum_update(sum, bytes, (gssize)count);
    return g_str_equal(g_checksum_get_string(sum), checksum);
}

typedef struct {
    FILE *file;
    Job *job;
    uint64_t size;  /* of what is in the file */
    uint64_t shown; /* to the job */
    int failure;    /* errno */
} Part;

static void part_grow(Part *part, uint64_t bytes)
{
    part->size += bytes;
    job_advance(part->job, MAX(part->size, part->shown) - part->shown);
    part->shown = MAX(part->size, part->shown);
}

static size_t take_bytes(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data)
{
    Part *part = data;
    size_t written = fwrite(bytes, 1, count, part->file);
    part->failure = written < count ? errno : 0;
    part_grow(part, written);
    return written;
}

static void part_empty(Part *part)
{
    part->failure = ftruncate(fileno(part->file), 0) == 0 ? 0 : errno;
    part->size = 0;
}

/* Asks for the rest, again and again while that gets more. */
static bool fetch_rest(const char *url, Part *part, GError **error)
{
    for (size_t fruitless = 0;;) {
        g_autoptr(CURL) request = request_new(url, part->job);
        uint64_t most = part->shown;
        curl_easy_setopt(request, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)part->size);
        curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, take_bytes);
        curl_easy_setopt(request, CURLOPT_WRITEDATA, part);
        CURLcode code = curl_easy_perform(request);
        long status = http_status(request);
        if (code == CURLE_OK || status == 416 || part->failure)
            return true;
        if (code == CURLE_RANGE_ERROR)
            part_empty(part);
        fruitless = part->shown > most ? 0 : fruitless + 1;
        if (fruitless == MOST_FRUITLESS_ATTEMPTS || job_cancelled(part->job) || status / 100 == 4)
            return request_failed(request, code, url, part->job, error);
    }
}

/* Waits for any other program that is fetching the same file. */
static bool lock(FILE *file, const Job *job, GError **error)
{
    while (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           !job_cancelled(job))
        g_usleep(LOCK_POLL_US);
    return job_check(job, error);
}

bool download_file(const char *url, const Listing *listing, const char *path, Job *job,
                   GError **error)
{
    g_autofree char *partial = g_strconcat(path, ".part", NULL);
    g_autoptr(FILE) file = fopen(partial, "ae");
    if (!file)
        return fail(error, "%s: %s", partial, g_strerror(errno));
    (void)setvbuf(file, NULL, _IONBF, 0);
    if (!lock(file, job, error))
        return false;
    if (download_is_sound(path, listing->checksum)) {
        unlink(partial);
        return true;
    }
    Part part = {.file = file, .job = job};
    part_grow(&part, (uint64_t)lseek(fileno(file), 0, SEEK_END));
    /* What an earlier attempt left may be what is wrong. */
    for (int attempts = part.size > 0 ? 2 : 1; attempts > 0 && !part.failure; attempts--) {
        if (!fetch_rest(url, &part, error))
            return false;
        if (part.failure)
            break;
        if (download_is_sound(partial, listing->checksum))
            return (fsync(fileno(file)) == 0 && rename(partial, path) == 0) ||
                   fail(error, "%s: %s", path, g_strerror(errno));
        part_empty(&part);
    }
    if (part.failure)
        return fail(error, "%s: %s", partial, g_strerror(part.failure));
    return fail(error, "what was downloaded does not have the checksum that the server gave, so it "
                       "was thrown away");
}
