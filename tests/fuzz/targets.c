#include "tests/fuzz/targets.h"

#include "commands/table.h"
#include "hub/encoder_tokenizer.h"
#include "hub/safetensors.h"
#include "hub/tokenizer.h"
#include "import/io/file_walker.h"
#include "import/log_reading.h"
#include "import/table/dialect_sample.h"
#include "journeys/log_builder.h"
#include "journeys/pattern_matcher.h"
#include "lexicon/vocabulary_file.h"
#include "question/question.h"
#include "util/duration.h"

#include <unistd.h>

static GPtrArray *all_dialects(void)
{
    static GPtrArray *dialects;
    return dialects = dialects ? dialects : dialects_load(NULL, NULL);
}

static void assert_text(const char *text)
{
    g_assert_true(!text || g_utf8_validate(text, -1, NULL));
}

static void preview(Input *input, void *job)
{
    ImportOptions options = {.dialects = all_dialects(), .skip_bad_rows = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(LogPreview) read = log_preview_read(input, &options, job, &error);
    g_assert_true(!read != !error);
    for (size_t i = 0; read && i < read->count; i++) {
        const Event *event = &read->events[i];
        g_assert_true(event->name ||
                      (event->kind != EVENT_ACTION && event_channel(event->kind) != CHANNEL_KEYS));
        const char *const texts[] = {event->name, event->role, event->label, event->value};
        for (size_t k = 0; k < G_N_ELEMENTS(texts); k++)
            assert_text(texts[k]);
        for (LogField field = 0; field < LABEL_FIELDS; field++)
            assert_text(read->sessions[i]->labels[field]);
    }
}

static void pass_over(const char *name G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static void complain(const GError *error, void *data G_GNUC_UNUSED)
{
    g_assert_nonnull(error);
}

static void logs(const char *bytes, size_t size)
{
    g_autoptr(Job) job = job_new();
    walk_memory(
        &(FileWalker){
            .job = job, .data = job, .visit = preview, .on_skip = pass_over, .on_error = complain},
        "p1/017021.txt", bytes, size);
}

/* A dialect's sample is also a log in that dialect. */
static void dialects(const char *bytes, size_t size)
{
    g_autofree char *text = memcpy(g_malloc0(size + 1), bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Dialect) dialect = dialect_parse("own.dialect", false, text, size, &error);
    g_assert_true(!dialect != !error);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, dialect);
    g_autoptr(Job) job = job_new();
    if (dialect)
        dialect_check_sample(dialect, alone, job, &error);
}

static void tensors(const char *bytes, size_t size)
{
    g_autoptr(GBytes) whole = g_bytes_new(bytes, size);
    g_autoptr(Safetensors) file = safetensors_from_bytes(whole, "own", NULL);
    if (!file)
        return;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    safetensors_fingerprint(file, checksum);
    g_assert_nonnull(safetensors_metadata(file, "for", ""));
    for (const char *name = "abc"; *name; name++) {
        TensorView stored;
        float cells[2][3];
        if (safetensors_find(file, (char[]){*name, '\0'}, 2, 3, &stored, NULL))
            tensor_view_read(stored, 0, 2, cells[0]);
    }
}

static void assert_ids_below(const GArray *ids, size_t count)
{
    for (size_t i = 0; i < ids->len; i++)
        g_assert_cmpuint(g_array_index(ids, uint32_t, i), <, count);
}

static void tokenizers(const char *bytes, size_t size)
{
    enum { IDS = 1000 };
    static const char text[] = "ab  It's 12 caf\u00e9s,\n\u9152\u5e97 <s> \U0001F600";
    g_autofree char *folder = g_dir_make_tmp("actlex-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "tokenizer.json", NULL);
    g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autoptr(Tokenizer) tokenizer = tokenizer_read(folder, IDS, NULL);
    g_autoptr(EncoderTokenizer) pieces = encoder_tokenizer_read(folder, IDS, NULL);
    unlink(path);
    rmdir(folder);
    g_autoptr(GArray) ids = token_ids_new();
    if (tokenizer)
        tokenizer_encode(tokenizer, text, ids);
    if (pieces)
        encoder_tokenize(pieces, text, 32, ids);
    assert_ids_below(ids, IDS);
}

/* What is parsed must be spelt so that it parses to the same. */
static void lines(const char *bytes, size_t size)
{
    g_autofree char *line = g_strndup(bytes, size);
    command_line_has_open_quote(line);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(Invocation) of_words = command_parse_words(words, NULL);
    g_autoptr(Invocation) parsed = command_parse_line(line, NULL);
    if (!parsed || !parsed->command)
        return;
    g_autofree char *spelt = invocation_to_line(parsed);
    g_autoptr(Invocation) again = command_parse_line(spelt, NULL);
    g_autofree char *respelt = again ? invocation_to_line(again) : NULL;
    g_assert_cmpstr(spelt, ==, respelt);
}

static ActionLog *small_log(void)
{
    static const Event events[] = {{0, .kind = EVENT_ACTION, .name = "a"},
                                   {5, .kind = EVENT_ACTION, .name = "b", .label = "c d"},
                                   {9000000, .kind = EVENT_ACTION, .name = "a"},
                                   {NO_TIME, .kind = EVENT_ACTION, .name = "b"}};
    LogBuilder *builder = log_builder_new(false);
    for (uint32_t count = 0; count <= G_N_ELEMENTS(events); count++)
        log_builder_add(builder, &(LoggedSession){count, "p", events, count,
                                                  (const uint8_t[]){0, 1, 2, 4}, NULL, NULL});
    return log_builder_finish(builder);
}

/* A pattern that parses is run too, unless it names an activity. */
static void patterns(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(SequencePattern) pattern = sequence_pattern_parse(text, &error);
    g_assert_true(!pattern != !error);
    assert_text(error ? error->message : NULL);
    if (!pattern || g_regex_match_simple("@.\\+?\\d", pattern->text, 0, 0))
        return;
    g_autoptr(ActionLog) log = small_log();
    g_autoptr(Segments) segments = segments_new(log, NULL, 1);
    g_autoptr(PatternMatcher) matcher =
        pattern_matcher_new(pattern, log, size % 2 ? NO_LIMIT : 5, &error);
    g_autoptr(Job) job = job_new();
    g_autoptr(GArray) runs = matcher ? pattern_matcher_run(matcher, segments->items, job) : NULL;
    for (size_t i = 0; runs && i < runs->len; i++) {
        const MatchRun *run = &g_array_index(runs, MatchRun, i);
        g_assert_true(run->match.first <= run->match.last &&
                      run->match.last <= run->sessions.variant->length);
    }
}

static NameIndex *shop_names(void)
{
    static const Event events[] = {{.kind = EVENT_ACTION, .name = "search"},
                                   {.kind = EVENT_ACTION, .name = "add_to_cart"},
                                   {.kind = EVENT_ACTION, .name = "Step \"2\""},
                                   {.kind = EVENT_ACTION, .name = "paymentFailed"},
                                   {.kind = EVENT_ACTION, .name = "click", .label = "Next"},
                                   {.kind = EVENT_ACTION, .name = "purchase"}};
    static const uint8_t marks[G_N_ELEMENTS(events)];
    static NameIndex *index;
    if (index)
        return index;
    LogBuilder *builder = log_builder_new(false);
    log_builder_add(builder,
                    &(LoggedSession){1, "p", events, G_N_ELEMENTS(events), marks, NULL, NULL});
    g_autoptr(ActionLog) log = log_builder_finish(builder);
    g_autoptr(Job) job = job_new();
    return index = name_index_new(log, job, NULL);
}

/* Each line is a question. What it is read as must be a pattern. */
static void questions(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(size ? bytes : "", size);
    g_auto(GStrv) texts = g_strsplit(text, "\n", -1);
    for (char **line = texts; *line; line++) {
        g_auto(Reading) reading = question_read(shop_names(), *line, &(QuestionAids){0});
        g_autoptr(SequencePattern) pattern =
            reading.pattern ? sequence_pattern_parse(reading.pattern, NULL) : NULL;
        g_assert_true(!pattern == !reading.pattern);
        g_assert_true(!reading.within || duration_parse(reading.within, &(int64_t){0}, NULL));
        assert_text(reading.goal);
        assert_text(reading.ignored);
    }
}

static void vocabularies(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(size ? bytes : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(VocabularyFile) file = vocabulary_file_read(text, "v.json", &error);
    g_assert_true(!file != !error);
}

const FuzzTarget fuzz_targets[] = {
    {"patterns", patterns, ""},
    {"logs", logs, ""},
    {"dialects", dialects, "dialects/*.dialect"},
    {"tensors", tensors, ""},
    {"tokenizers", tokenizers, "tests/reference/tiny-*/tokenizer.json"},
    {"lines", lines, ""},
    {"questions", questions, ""},
    {"vocabularies", vocabularies, ""},
    {0},
};
