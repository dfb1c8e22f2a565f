#include "models/hub.h"

#include "base/text.h"
#include "models/download.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODEL_PREFIX "models--"

/* NULL if it is empty. */
static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

char *hub_cache(void)
{
    const char *own = variable("HF_HUB_CACHE");
    const char *home = variable("HF_HOME");
    const char *given = own ? own : home;
    if (!given)
        return g_build_filename(g_get_user_cache_dir(), "huggingface", "hub", NULL);
    bool tilde = g_str_has_prefix(given, "~/");
    return g_build_filename(tilde ? g_get_home_dir() : "", given + tilde, own ? NULL : "hub", NULL);
}

static bool is_name(const char *name)
{
    return g_regex_match_simple("^(?!.*(--|\\.\\.))\\w[\\w.-]*(/\\w[\\w.-]*)?\\z", name,
                                G_REGEX_RAW, 0);
}

static char *home_of(const char *name)
{
    g_autofree char *cache = hub_cache();
    g_autoptr(GString) folder = g_string_new(name);
    g_string_replace(folder, "/", "--", 0);
    return g_build_filename(cache, g_string_prepend(folder, MODEL_PREFIX)->str, NULL);
}

typedef struct {
    const char *name;
    char *home;
    char commit[41]; /* empty until one is known */
    HubEffort effort;
    Job *job;
} Repository;

static char *place_of(const Repository *repository, const char *shelf, const char *file)
{
    return g_build_filename(repository->home, shelf, repository->commit, file, NULL);
}

static bool holds(const Repository *repository, const char *shelf, const char *file)
{
    g_autofree char *path = place_of(repository, shelf, file);
    if (!*repository->commit || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autofree char *blob = repository->effort == HUB_REPAIR ? g_file_read_link(path, NULL) : NULL;
    g_autofree char *checksum = blob ? g_path_get_basename(blob) : NULL;
    /* A copy that is no link has lost its checksum, so mending it means fetching it again. */
    return checksum ? download_is_sound(path, checksum)
                    : repository->effort != HUB_REPAIR || !g_str_equal(shelf, "snapshots");
}

static bool make_folder_for(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           fail(error, "%s: %s", folder, g_strerror(errno));
}

static bool put_text(const char *path, const char *text, GError **error)
{
    return make_folder_for(path, error) && g_file_set_contents(path, text, -1, error);
}

static bool link_blob(const Repository *repository, const char *file, const char *checksum,
                      GError **error)
{
    g_autofree char *path = place_of(repository, "snapshots", file);
    g_autofree char *target =
        g_strconcat(strchr(file, '/') ? "../" : "", "../../blobs/", checksum, NULL);
    if (!make_folder_for(path, error))
        return false;
    if (!download_is_sound(path, checksum))
        unlink(path);
    return symlink(target, path) == 0 || errno == EEXIST ||
           fail(error, "%s: %s", path, g_strerror(errno));
}

static bool fetch(Repository *repository, const char *file, bool needed, GError **error)
{
    const char *endpoint = variable("HF_ENDPOINT");
    g_autofree char *url =
        g_build_path("/", endpoint ? endpoint : "https://huggingface.co", repository->name,
                     "resolve", *repository->commit ? repository->commit : "main", file, NULL);
    Listing listing;
    job_stage(repository->job, 0, "asking for %s", repository->name);
    if (!download_ask(url, &listing, repository->job, error))
        return false;
    if (!listing.exists && needed)
        return fail(error,
                    *repository->commit ? "it has no %s"
                                        : "the hub has no such model, or none with a %s",
                    file);
    if (!listing.exists) {
        g_autofree char *mark = place_of(repository, ".no_exist", file);
        return put_text(mark, "", error);
    }
    if (!*repository->commit) {
        g_strlcpy(repository->commit, listing.commit, sizeof repository->commit);
        g_autofree char *reference = g_build_filename(repository->home, "refs", "main", NULL);
        if (!put_text(reference, repository->commit, error))
            return false;
    }
    g_autofree char *blob = g_build_filename(repository->home, "blobs", listing.checksum, NULL);
    g_autofree char *size = g_format_size(listing.size);
    job_stage(repository->job, listing.size, "downloading %s (%s)", file, size);
    return make_folder_for(blob, error) &&
           download_file(url, &listing, blob, repository->job, error) &&
           link_blob(repository, file, listing.checksum, error);
}

static bool is_offline(void)
{
    g_autofree char *value =
        g_ascii_strdown(variable("HF_HUB_OFFLINE") ? variable("HF_HUB_OFFLINE") : "0", -1);
    return text_among(value, "1 true yes on");
}

static bool complete(Repository *repository, ModelFiles files, GError **error)
{
    bool may_fetch = repository->effort != HUB_LOOK && !is_offline();
    /* The optional files come before the large ones, so a model that has those is whole. */
    for (const char *const *file = files.needed; *file; file++) {
        if (!holds(repository, "snapshots", *file) &&
            !(may_fetch ? fetch(repository, *file, true, error)
                        : fail(error, "it is not in the cache%s%s",
                               repository->effort == HUB_REPAIR ? " with its checksums" : "",
                               is_offline() ? ", and HF_HUB_OFFLINE is set" : "")))
            return false;
        for (const char *const *other = files.optional; may_fetch && file == files.needed && *other;
             other++)
            if (!holds(repository, "snapshots", *other) &&
                !holds(repository, ".no_exist", *other) && !fetch(repository, *other, false, error))
                return false;
    }
    return true;
}

static char *local_folder(const char *folder, ModelFiles files, GError **error)
{
    for (const char *const *file = files.needed; *file; file++) {
        g_autofree char *path = g_build_filename(folder, *file, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            fail(error, "the folder %s has no %s, so it is no model", folder, *file);
            return NULL;
        }
    }
    return g_strdup(folder);
}

char *hub_folder(const char *model, ModelFiles files, HubEffort effort, Job *job, GError **error)
{
    if (g_file_test(model, G_FILE_TEST_IS_DIR))
        return local_folder(model, files, error);
    if (!is_name(model)) {
        fail_as(error, ERROR_USAGE,
                "\"%s\" is neither a folder nor a model's name, such as OWNER/NAME", model);
        return NULL;
    }
    g_autofree char *home = home_of(model);
    Repository repository = {model, home, "", effort, job};
    g_autofree char *reference = g_build_filename(home, "refs", "main", NULL);
    g_autofree char *commit = NULL;
    if (g_file_get_contents(reference, &commit, NULL, NULL) &&
        strspn(commit, "0123456789abcdef") == 40)
        g_strlcpy(repository.commit, commit, sizeof repository.commit);
    g_autoptr(GError) cause = NULL;
    if (complete(&repository, files, &cause))
        return place_of(&repository, "snapshots", NULL);
    if (job_check(job, error))
        fail_as(error, ERROR_NO_MODEL, "the model %s cannot be had: %s", model, cause->message);
    return NULL;
}

GPtrArray *hub_models(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *cache = hub_cache();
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

/* Adds up the files of a model, removing them if asked to. Follows no link. Returns an errno. */
static int walk(const char *name, bool removing, uint64_t *bytes)
{
    g_autofree char *home = home_of(name);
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

uint64_t hub_bytes(const char *name)
{
    uint64_t bytes = 0;
    walk(name, false, &bytes);
    return bytes;
}

bool hub_remove(const char *name, GError **error)
{
    int failure = is_name(name) ? walk(name, true, &(uint64_t){0}) : ENOENT;
    if (failure == ENOENT)
        return fail(error,
                    "the cache has no model \"%s\"\n  `models` lists those that it has; a folder "
                    "is never removed",
                    name);
    return !failure || fail(error, "%s could not be removed: %s", name, g_strerror(failure));
}
