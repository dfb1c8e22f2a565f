/* What released versions saved (see tests/reference/released/make.py), and the versioned layout. */
#include "tests/support/test.h"

#include "analysis/prediction/predictor.h"
#include "util/random.h"

#include <sqlite3.h>
#include <yajl/yajl_tree.h>

#define RELEASES SOURCE_FOLDER "/tests/reference/released"
#define INPUT "--where \"interface = 'input'\""
#define EDITOR "--where \"interface = 'editor'\""
#define TUNE                                                                                       \
    "actlex tune adapter --where \"interface = 'shop'\" --base ./tiny --rank 1 --rate 0.02 "       \
    "--epochs 4 --hold-out 0.3"
#define TOLERANCE 1e-4 /* processors round differently */

/* Puts a release's files where its answers' commands look for them. */
static void restore(const char *release)
{
    const char *folder = format(RELEASES "/%s", release);
    ok("rm -rf actlex.db* adapter tiny && mkdir adapter && cat '%s/sweep.shard' >sweep.shard && "
       "cat '%s/checkpoint.bin' >adapter/checkpoint.bin && ln -s '" RELEASES
       "/../tiny-mistral' tiny",
       folder, folder);
    execute_sql(ok("gzip -dc '%s/workspace.sql.gz'", folder));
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
static void check_answer(const char *release, yajl_val answer)
{
    const char *command = member(answer, "command")->u.string;
    yajl_val expected = member(answer, "rows");
    /* Release 0.3.0 had other default features; this is the changelog's step for keeping them. */
    bool has_old_default = g_str_equal(release, "0.3.0") &&
                           g_str_has_prefix(command, "recognise") && strstr(command, "--save") &&
                           !strstr(command, "transformer") && !strstr(command, "--features");
    const char *json =
        ok("actlex --json %s%s", command,
           has_old_default ? " --features activities,strokes,pauses,buttons,motion,places" : "");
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
        check_answer(release, answers->u.array.values[i]);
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
    assert_has(said(), "resumed from a checkpoint, with 3 steps left");
}

static GBytes *read_model(const char *name)
{
    const char *select = format("SELECT model FROM saved_models WHERE name = '%s'", name);
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    sqlite3_open("actlex.db", &db);
    sqlite3_prepare_v2(db, select, -1, &query, NULL);
    g_assert_cmpint(sqlite3_step(query), ==, SQLITE_ROW);
    const void *blob = sqlite3_column_blob(query, 0);
    GBytes *bytes = g_bytes_new(blob, (size_t)sqlite3_column_bytes(query, 0));
    sqlite3_finalize(query);
    sqlite3_close(db);
    return bytes;
}

static void replace_model(const char *name, GBytes *model)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(model, &size);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    execute_sql(format("UPDATE saved_models SET model = x'%s' WHERE name = '%s'", hex->str, name));
}

TEST(predictors_keep_their_answers_in_the_versioned_layout)
{
    restore("0.3.0");
    g_auto(GStrv) names =
        g_strsplit(rows("SELECT name FROM saved_models WHERE maker = 'predict'"), "|", -1);
    g_assert_cmpuint(g_strv_length(names), ==, 7);
    for (char **name = names; *name; name++) {
        g_autoptr(GBytes) released = read_model(*name);
        g_autoptr(Predictor) predictor = predictor_unpack(value_bytes(released));
        g_autoptr(GBytes) versioned = predictor_pack(predictor);
        replace_model(*name, versioned);
    }
    check_answers("0.3.0", "predictors");
}

/* A recogniser and a predictor called r and p, a cached recogniser, a shard and a checkpoint. */
static void save_one_of_each(void)
{
    restore("0.3.0");
    ok("actlex recognise " INPUT " --window 30 --save r && actlex predict " EDITOR
       " --trees 2 --depth 3 --save p && actlex curve " INPUT
       " --window 30 --shard 1/9 --output s");
    /* A folder in the place of the weights stops the run once it has its first checkpoint. */
    assert_fails(1, "rm adapter/* && mkdir adapter/adapter_model.safetensors && " TUNE,
                 "adapter_model");
    ok("rmdir adapter/adapter_model.safetensors");
}

static void assert_all_fail(const char *reason)
{
    assert_fails(1, "actlex recognise --apply r", reason);
    assert_fails(1, "actlex guess bold --apply p", reason);
    assert_fails(1, "actlex recognise " INPUT " --window 30", reason);
    assert_fails(1, "actlex merge s", reason);
    assert_fails(1, TUNE, reason);
    assert_has(said(), "--replace starts afresh");
    ok(TUNE " --replace");
    assert_lacks(said(), "resumed");
}

static void change_models(const char *expression)
{
    execute_sql(
        format("UPDATE saved_models SET model = CAST(%s AS BLOB); UPDATE recognitions SET model "
               "= CAST(%s AS BLOB)",
               expression, expression));
}

TEST(a_newer_layout_is_refused)
{
    save_one_of_each();
    assert_is(ok("head -qn1 s adapter/checkpoint.bin"), "actlex shard 1\nactlex checkpoint 1");
    assert_is(rows("SELECT CAST(substr(model, 1, instr(model, x'0a') - 1) AS TEXT) FROM "
                   "saved_models WHERE name IN ('p', 'r') ORDER BY name"),
              "actlex predictor 1|actlex recogniser 1");
    change_models("substr(model, 1, instr(model, x'0a') - 1) || '2' || x'0a' || 'anything'");
    ok("LC_ALL=C sed -i '1s/$/2/' s adapter/checkpoint.bin");
    assert_all_fail("written by a newer actlex: its layout is version 12");
}

TEST(damage_to_the_versioned_layout_is_found)
{
    save_one_of_each();
    change_models("substr(model, 1, 499) || 'oops' || substr(model, 504)");
    ok("for file in s adapter/checkpoint.bin; do printf oops | dd of=$file bs=1 seek=300 "
       "conv=notrunc; done");
    assert_all_fail("is damaged");
}

TEST(released_files_that_are_cut_short_are_refused)
{
    restore("0.3.0");
    change_models("substr(model, 1, length(model) - 9)");
    assert_fails(1, "actlex recognise --apply linear-both", "\"linear-both\" is damaged");
    assert_fails(1, "actlex recognise --apply transformer-bpe", "is damaged");
    assert_fails(1, "actlex guess bold --apply blend-gaze", "is damaged");
    assert_fails(1, "truncate -s -9 sweep.shard && actlex merge sweep.shard", "is damaged");
    assert_fails(1, "truncate -s -9 adapter/checkpoint.bin && " TUNE, "is damaged");
    assert_fails(1, ": >adapter/checkpoint.bin && " TUNE, "is damaged");
}

/* With a few bytes changed: often near an end, where sizes and offsets lie. */
static GBytes *damaged_copy(GBytes *bytes, Random *random)
{
    uint32_t size = (uint32_t)g_bytes_get_size(bytes);
    uint8_t *copy = g_memdup2(g_bytes_get_data(bytes, NULL), size);
    for (uint32_t changes = 1 + random_below(random, 3); changes > 0; changes--) {
        const uint32_t places[] = {random_below(random, size), random_below(random, 48),
                                   size - 1 - random_below(random, 48)};
        copy[places[random_below(random, 3)]] = (uint8_t)random_below(random, 256);
    }
    return g_bytes_new_take(copy, size);
}

/* That layout has no checksum, so a changed weight goes unnoticed: either status may come. */
TEST(damage_to_the_unversioned_layout_never_crashes)
{
    restore("0.3.0");
    static const char *const uses[][2] = {{"linear-both", "recognise --where 'id = 1'"},
                                          {"transformer-ae-1", "recognise --where 'id = 1'"},
                                          {"blend-gaze", "guess --at p3-title:324"},
                                          {"basic-gaze", "guess --at p3-title:324"}};
    Random random = {1};
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        g_autoptr(GBytes) whole = read_model(uses[i][0]);
        for (int trial = 0; trial < 25; trial++) {
            g_autoptr(GBytes) damaged = damaged_copy(whole, &random);
            replace_model(uses[i][0], damaged);
            ok("actlex %s --apply %s; test $? -le 1", uses[i][1], uses[i][0]);
        }
    }
}
