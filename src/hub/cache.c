#include "hub/cache.h"

#include "hub/download.h"
#include "util/string_table.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODEL_PREFIX "models--"
#define ABSENT ".no_exist"
#define NOT_FOUND ".not_found"

/* An environment variable; NULL if it is unset or empty. */
static const char *env_value(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool env_is_true(const char *name)
{
    g_autofree char *value = g_ascii_strdown(env_value(name) ? env_value(name) : "0", -1);
    return word_in_list(value, "1 true yes on");
}

/* The path in a variable, with a leading ~ expanded; NULL if it is empty. The caller frees it. */
static char *env_path(const char *name)
{
    const char *path = env_value(name);
    return path && g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 1, NULL)
                                                : g_strdup(path);
}

/* The path in the variable `name`, or else `entry` in Hugging Face's home. The caller frees it. */
static char *configured_path(const char *name, const char *entry)
{
    if (env_value(name))
        return env_path(name);
    g_autofree char *home = env_path("HF_HOME");
    return home ? g_build_filename(home, entry, NULL)
                : g_build_filename(g_get_user_cache_dir(), "huggingface", entry, NULL);
}

char *hub_cache_folder(void)
{
    return configured_path("HF_HUB_CACHE", "hub");
}

/* HF_TOKEN, or else the token that `hf auth login` saved, or NULL. The caller frees it. */
static char *read_token(void)
{
    g_autofree char *token = g_strdup(env_value("HF_TOKEN"));
    g_autofree char *path = configured_path("HF_TOKEN_PATH", "token");
    if (!token && (env_is_true("HF_HUB_DISABLE_IMPLICIT_TOKEN") ||
                   !g_file_get_contents(path, &token, NULL, NULL)))
        return NULL;
    g_strstrip(token);
    return *token ? g_strndup(token, strcspn(token, "\r\n")) : NULL;
}

bool hub_is_plain_name(const char *name)
{
    return (g_ascii_isalnum(*name) || *name == '_') &&
           !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-")];
}

/* NAME or OWNER/NAME. "--" stands for the slash in the cache, so a name may not contain it. */
static bool is_model_name(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", 2);
    return parts[0] && hub_is_plain_name(parts[0]) && (!parts[1] || hub_is_plain_name(parts[1])) &&
           !strstr(name, "--") && !strstr(name, "..");
}

static char *repository_folder(const char *name)
{
    g_autofree char *cache = hub_cache_folder();
    g_autoptr(GString) folder = g_string_new(name);
    g_string_replace(folder, "/", "--", 0);
    return g_build_filename(cache, g_string_prepend(folder, MODEL_PREFIX)->str, NULL);
}

typedef struct {
    const char *name;
    char *home;      /* its folder in the cache */
    char commit[41]; /* empty until one is known */
    FetchPolicy policy;
    Job *job;
} Repository;

static char *cache_path(const Repository *repository, const char *subfolder, const char *file)
{
    return g_build_filename(repository->home, subfolder, repository->commit, file, NULL);
}

/* Whether the cache has SUBFOLDER/COMMIT/FILE. Under FETCH_REPAIR the file must also match its
 * checksum. */
static bool is_cached(const Repository *repository, const char *subfolder, const char *file)
{
    g_autofree char *path = cache_path(repository, subfolder, file);
    if (!*repository->commit || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autofree char *blob =
        repository->policy == FETCH_REPAIR ? g_file_read_link(path, NULL) : NULL;
    g_autofree char *checksum = blob ? g_path_get_basename(blob) : NULL;
    /* A repair asks again for a file that is recorded as absent, and for a copy that is no link,
     * whose checksum is unknown. */
    return checksum ? download_verify(path, checksum) : repository->policy != FETCH_REPAIR;
}

static bool make_folder_for(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           fail(error, "%s: %s", folder, g_strerror(errno));
}

static bool write_text(const char *path, const char *text, GError **error)
{
    return make_folder_for(path, error) && g_file_set_contents(path, text, -1, error);
}

static bool link_blob(const Repository *repository, const char *file, const char *checksum,
                      GError **error)
{
    g_autofree char *path = cache_path(repository, "snapshots", file);
    g_autofree char *target =
        g_strconcat(strchr(file, '/') ? "../" : "", "../../blobs/", checksum, NULL);
    if (!make_folder_for(path, error))
        return false;
    if (!download_verify(path, checksum))
        unlink(path);
    return symlink(target, path) == 0 || errno == EEXIST ||
           fail(error, "%s: %s", path, g_strerror(errno));
}

/* Downloads one file and links it into the snapshot, or records that an optional file is
 * absent. */
static bool fetch(Repository *repository, const char *file, bool required, GError **error)
{
    const char *endpoint = env_value("HF_ENDPOINT");
    g_autofree char *url =
        g_build_path("/", endpoint ? endpoint : "https://huggingface.co", repository->name,
                     "resolve", *repository->commit ? repository->commit : "main", file, NULL);
    g_autofree char *token = read_token();
    RemoteFileInfo info;
    job_begin_stage(repository->job, 0, "asking for %s", repository->name);
    if (!download_file_info(url, token, &info, repository->job, error))
        return false;
    /* A 404 with no reason may be a passing fault, so the first one is checked. */
    if (info.presence == FILE_NOT_FOUND && *repository->commit &&
        !is_cached(repository, NOT_FOUND, file) &&
        !download_file_info(url, token, &info, repository->job, error))
        return false;
    if (info.presence != FILE_EXISTS && required)
        return fail(error,
                    *repository->commit ? "it has no %s"
                                        : "the hub has no such model, or none with a %s",
                    file);
    if (info.presence != FILE_EXISTS) {
        g_autofree char *marker =
            cache_path(repository, info.presence == FILE_ABSENT ? ABSENT : NOT_FOUND, file);
        return write_text(marker, "", error);
    }
    if (!*repository->commit) {
        g_strlcpy(repository->commit, info.commit, sizeof repository->commit);
        g_autofree char *reference = g_build_filename(repository->home, "refs", "main", NULL);
        if (!write_text(reference, repository->commit, error))
            return false;
    }
    g_autofree char *blob = g_build_filename(repository->home, "blobs", info.checksum, NULL);
    g_autofree char *size = g_format_size(info.size);
    job_begin_stage(repository->job, info.size, "downloading %s (%s)", file, size);
    return make_folder_for(blob, error) &&
           download_file(url, &info, blob, repository->job, error) &&
           link_blob(repository, file, info.checksum, error);
}

static bool fetch_missing(Repository *repository, ModelFiles files, GError **error)
{
    bool is_offline = env_is_true("HF_HUB_OFFLINE");
    bool may_fetch = repository->policy != FETCH_NEVER && !is_offline;
    for (const char *const *file = files.required; *file; file++) {
        if (is_cached(repository, "snapshots", *file))
            continue;
        if (!may_fetch)
            return fail(error, "its %s is not in the cache%s%s", *file,
                        repository->policy == FETCH_REPAIR ? " with its checksum" : "",
                        is_offline ? ", and HF_HUB_OFFLINE is set" : "");
        if (!fetch(repository, *file, true, error))
            return false;
    }
    for (const char *const *file = files.optional; may_fetch && *file; file++)
        if (!is_cached(repository, "snapshots", *file) && !is_cached(repository, ABSENT, *file) &&
            !fetch(repository, *file, false, error))
            return false;
    return true;
}

/* Sets the commit from refs/main, if that file is in the cache. */
static void read_commit(Repository *repository)
{
    g_autofree char *reference = g_build_filename(repository->home, "refs", "main", NULL);
    g_autofree char *commit = NULL;
    if (g_file_get_contents(reference, &commit, NULL, NULL) &&
        strspn(commit, "0123456789abcdef") == 40)
        g_strlcpy(repository->commit, commit, sizeof repository->commit);
}

static char *local_folder(const char *folder, ModelFiles files, GError **error)
{
    for (const char *const *file = files.required; *file; file++) {
        g_autofree char *path = g_build_filename(folder, *file, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            fail(error, "the folder %s has no %s, so it is no model", folder, *file);
            return NULL;
        }
    }
    return g_strdup(folder);
}

char *hub_model_folder(const char *model, ModelFiles files, FetchPolicy policy, Job *job,
                       GError **error)
{
    if (g_file_test(model, G_FILE_TEST_IS_DIR))
        return local_folder(model, files, error);
    if (!is_model_name(model)) {
        fail_as(error, ERROR_USAGE,
                "\"%s\" is neither a folder nor a model's name, such as OWNER/NAME", model);
        return NULL;
    }
    g_autofree char *home = repository_folder(model);
    Repository repository = {model, home, "", policy, job};
    read_commit(&repository);
    g_autoptr(GError) cause = NULL;
    if (fetch_missing(&repository, files, &cause))
        return cache_path(&repository, "snapshots", NULL);
    if (job_check(job, error))
        fail_as(error, ERROR_NO_MODEL, "the model %s cannot be had: %s", model, cause->message);
    return NULL;
}

bool hub_file_status_known(const char *model, const char *file)
{
    if (g_file_test(model, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *home = repository_folder(model);
    Repository repository = {.name = model, .home = home, .policy = FETCH_NEVER};
    read_commit(&repository);
    return is_cached(&repository, "snapshots", file) || is_cached(&repository, ABSENT, file) ||
           is_cached(&repository, NOT_FOUND, file);
}

GPtrArray *hub_cached_models(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *cache = hub_cache_folder();
    g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
    for (const char *entry = NULL; folder && (entry = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(entry, MODEL_PREFIX))
            continue;
        GString *name = g_string_new(entry + strlen(MODEL_PREFIX));
        g_string_replace(name, "--", "/", 1);
        g_ptr_array_add(names, g_string_free(name, false));
    }
    g_ptr_array_sort(names, text_compare);
    return names;
}

/* Adds the sizes of a model's files to `bytes`, and deletes them if `removing`. Follows no link.
 * Returns an errno. */
static int walk_files(const char *name, bool removing, uint64_t *bytes)
{
    g_autofree char *home = repository_folder(name);
    FTS *tree = fts_open((char *[]){home, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    int failure = tree ? 0 : errno;
    for (const FTSENT *entry = NULL; tree && (entry = fts_read(tree));) {
        *bytes += entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0;
        if (removing && entry->fts_info != FTS_D && remove(entry->fts_path) != 0 && !failure)
            failure = errno;
    }
    if (tree)
        fts_close(tree);
    return failure;
}

/* Whether `path` is "/XX/HASH", where HASH is a SHA-256 in hex that starts with XX. */
static bool is_shared_blob_name(const char *path)
{
    return strlen(path) == 68 && path[0] == '/' && path[3] == '/' &&
           strncmp(path + 1, path + 4, 2) == 0 && strspn(path + 4, "0123456789abcdef") == 64;
}

/* Adds the real paths of the files in the shared blob store that the blobs of `home` link to. */
static void add_shared_blobs(const char *home, StringTable *paths)
{
    g_autofree char *cache = hub_cache_folder();
    g_autofree char *given = g_build_filename(cache, "blobs", NULL);
    g_autofree char *store = realpath(given, NULL);
    g_autofree char *blobs = g_build_filename(home, "blobs", NULL);
    g_autoptr(GDir) folder = store ? g_dir_open(blobs, 0, NULL) : NULL;
    for (const char *entry = NULL; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *blob = g_build_filename(blobs, entry, NULL);
        g_autofree char *target = realpath(blob, NULL);
        if (target && g_str_has_prefix(target, store) &&
            is_shared_blob_name(target + strlen(store)))
            string_table_add(paths, target);
    }
}

static uint64_t file_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

uint64_t hub_model_bytes(const char *name)
{
    uint64_t bytes = 0;
    walk_files(name, false, &bytes);
    g_autofree char *home = repository_folder(name);
    g_autoptr(StringTable) shared = string_table_new();
    add_shared_blobs(home, shared);
    for (size_t i = 0; i < shared->count; i++)
        bytes += file_bytes(shared->items[i]);
    return bytes;
}

/* Whether any repository (a model, a data set or a space) links to this shared blob. One that
 * cannot be read is assumed to. */
static bool is_linked(const char *path)
{
    g_autofree char *cache = hub_cache_folder();
    g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
    g_autoptr(StringTable) linked = string_table_new();
    for (const char *entry = NULL; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *home = g_build_filename(cache, entry, NULL);
        g_autofree char *blobs = g_build_filename(home, "blobs", NULL);
        if (strstr(entry, "--") && access(blobs, R_OK | X_OK) != 0 && errno == EACCES)
            return true;
        add_shared_blobs(home, linked);
    }
    return !folder || string_table_find(linked, path) != NO_STRING;
}

/* Removes a shared blob and its list of references unless it is in use, holding the lock that the
 * hub's client takes to link to it. Returns an errno. */
static int release_shared_blob(const char *path, uint64_t *freed)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    g_autofree char *references = g_strconcat(path, ".refs", NULL);
    int lock = open(lock_path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (lock < 0)
        return errno;
    int failure = flock(lock, LOCK_EX) == 0 ? 0 : errno;
    if (!failure && !is_linked(path)) {
        *freed += file_bytes(path);
        failure = unlink(path) == 0 ? 0 : errno;
        if (!failure)
            unlink(references);
    }
    close(lock);
    return failure;
}

bool hub_remove(const char *name, uint64_t *freed, GError **error)
{
    g_autofree char *home = repository_folder(name);
    g_autoptr(StringTable) shared = string_table_new();
    add_shared_blobs(home, shared);
    *freed = 0;
    int failure = is_model_name(name) ? walk_files(name, true, freed) : ENOENT;
    for (size_t i = 0; !failure && i < shared->count; i++)
        failure = release_shared_blob(shared->items[i], freed);
    if (failure == ENOENT)
        return fail(error,
                    "the cache has no model \"%s\"\n  `models` lists those that it has; a folder "
                    "is never removed",
                    name);
    return !failure || fail(error, "%s could not be removed: %s", name, g_strerror(failure));
}
