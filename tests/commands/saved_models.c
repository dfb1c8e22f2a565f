/* What released versions saved (see tests/reference/released/make.py). */
#include "tests/support/test.h"

#include <sqlite3.h>
#include <yajl/yajl_tree.h>

#define RELEASES SOURCE_FOLDER "/tests/reference/released"
#define INPUT "--where \"interface = 'input'\""
#define EDITOR "--where \"interface = 'editor'\""
#define TUNE                                                                                       \
    "actlex tune adapter --where \"interface = 'shop'\" --base ./tiny --rank 1 --rate 0.02 "       \
    "--epochs 4 --hold-out 0.3"
#define TOLERANCE 1e-4 /* processors round differently */

static void execute(const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_open("actlex.db", &db);
    g_assert_cmpint(sqlite3_exec(db, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
}

/* Puts a release's files where its answers' commands look for them. */
static void restore(const char *release)
{
    const char *folder = format(RELEASES "/%s", release);
    ok("rm -rf actlex.db* adapter tiny && mkdir adapter && cat '%s/sweep.shard' >sweep.shard && "
       "cat '%s/checkpoint.bin' >adapter/checkpoint.bin && ln -s '" RELEASES
       "/../tiny-mistral' tiny",
       folder, folder);
    execute(ok("gzip -dc '%s/workspace.sql.gz'", folder));
}

static yajl_val member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

static bool agrees(yajl_val found, yajl_val expected)
{
    if (!found || found->type != expected->type)
        return false;
    if (YAJL_IS_NUMBER(expected))
        return G_APPROX_VALUE(found->u.number.d, expected->u.number.d, TOLERANCE);
    return !YAJL_IS_STRING(expected) || g_str_equal(found->u.string, expected->u.string);
}

/* Rows may have gained keys since. */
static void check_answer(yajl_val answer)
{
    const char *command = member(answer, "command")->u.string;
    yajl_val expected = member(answer, "rows");
    const char *json = ok("actlex --json %s", command);
    yajl_val found = yajl_tree_parse(json, NULL, 0);
    bool same = YAJL_IS_ARRAY(found) && found->u.array.len == expected->u.array.len;
    for (size_t i = 0; same && i < expected->u.array.len; i++) {
        yajl_val row = expected->u.array.values[i];
        for (size_t k = 0; same && k < row->u.object.len; k++)
            same = agrees(member(found->u.array.values[i], row->u.object.keys[k]),
                          row->u.object.values[k]);
    }
    if (!same)
        g_test_fail_printf("`%s` gives another answer than the release did: %s", command, json);
    yajl_tree_free(found);
}

static void check_answers(const char *release, const char *topic)
{
    yajl_val all =
        yajl_tree_parse(file_text(format(RELEASES "/%s/answers.json", release)), NULL, 0);
    yajl_val answers = member(all, topic);
    g_assert_cmpuint(answers->u.array.len, >, 0);
    for (size_t i = 0; i < answers->u.array.len; i++)
        check_answer(answers->u.array.values[i]);
    yajl_tree_free(all);
}

static void check_every_release(const char *topic)
{
    g_auto(GStrv) releases = g_strsplit(ok("cd '" RELEASES "' && ls -d [0-9]*"), "\n", -1);
    for (char **release = releases; *release; release++) {
        restore(*release);
        check_answers(*release, topic);
    }
}

TEST(released_recognisers_give_the_same_answers)
{
    check_every_release("recognisers");
}

TEST(released_predictors_give_the_same_answers)
{
    check_every_release("predictors");
}

/* The answers include the times of fitting, so a fold that was computed again would show. They also
 * save each cached recogniser in today's layout, and apply it. */
TEST(released_folds_and_cached_recognisers_are_used_as_they_are)
{
    check_every_release("stored");
}

TEST(a_released_shard_merges)
{
    check_every_release("shard");
}

TEST(a_released_checkpoint_resumes)
{
    check_every_release("checkpoint");
    assert_has(said(), "went on from a checkpoint, with 3 steps left");
}
