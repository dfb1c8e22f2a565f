#include "data/privacy.h"

#include "data/stimulus.h"

enum {
    MIN_SECRET_KEYS = 2,
    MIN_SECRET_NUMBER = 1000, /* a smaller one equals a typed value too often by chance */
    MIN_PHRASE_LETTERS = 3,
    MAX_GAP = 3, /* bytes of punctuation between two texts that are masked as one */
};

Pattern *privacy_pattern(void)
{
    /* The second alternative skips dates and UUIDs, so that their digits do not match. */
    return pattern_new(
        "(?<![\\p{L}\\d._%+-])[\\p{L}\\d._%+-]++@[\\p{L}\\d-]++(?:\\.[\\p{L}\\d-]++)*"
        "|\\b(?:[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"
        "|(?:19|20)\\d\\d-[01]\\d-[0-3]\\d)\\b(*SKIP)(*FAIL)"
        "|\\d(?:(?:\\)? |[-.)/](?=\\d{3})|-)?\\d){6,}",
        CASE_EXACT, NULL);
}

bool privacy_is_rare(uint64_t participants)
{
    return participants < MIN_PARTICIPANTS_TO_SHARE;
}

bool privacy_typing_is_secret(Pattern *pattern, const char *typed, uint64_t participants)
{
    return (g_utf8_strlen(typed, -1) >= MIN_SECRET_KEYS && privacy_is_rare(participants)) ||
           pattern_matches(pattern, typed);
}

Masker *masker_new(bool reveal)
{
    Masker *masker = g_new(Masker, 1);
    *masker = (Masker){.reveal = reveal,
                       .typed = typed_values_new(),
                       .session_names = string_table_new(),
                       .touch_keyboard_sessions = string_table_new(),
                       .label_names = string_table_new(),
                       .private_attributes = string_table_new(),
                       .attribute_phrases = string_table_new(),
                       .common_properties = string_table_new(),
                       .masked_names = string_table_new(),
                       .contact_pattern = privacy_pattern(),
                       .secret_filter = secret_filter_new()};
    return masker;
}

void masker_free(Masker *masker)
{
    typed_values_free(masker->typed);
    string_table_free(masker->session_names);
    string_table_free(masker->touch_keyboard_sessions);
    string_table_free(masker->label_names);
    string_table_free(masker->private_attributes);
    string_table_free(masker->attribute_phrases);
    string_table_free(masker->common_properties);
    string_table_free(masker->masked_names);
    pattern_free(masker->contact_pattern);
    secret_filter_free(masker->secret_filter);
    g_free(masker);
}

/* Appends the word at `text` in lower case, and moves past it. Returns how many letters it has. */
static size_t append_word(GString *phrase, const char **text)
{
    size_t letters = 0;
    for (const char *next = *text; *next; *text = next) {
        gunichar character = text_next_char(&next);
        if (!g_unichar_isalnum(character))
            break;
        letters += g_unichar_isalpha(character) ? 1 : 0;
        g_string_append_unichar(phrase, g_unichar_tolower(character));
    }
    return letters;
}

/* The start of the next word, or the end of the text. */
static const char *next_word(const char *text)
{
    for (const char *next = text; *next && !g_unichar_isalnum(text_next_char(&next));)
        text = next;
    return text;
}

void masker_add_attribute(Masker *masker, const char *value)
{
    string_table_add(masker->private_attributes, value);
    g_autoptr(GString) phrase = g_string_new(NULL);
    size_t letters = 0;
    for (const char *at = next_word(value); *at; at = next_word(at))
        letters += append_word(phrase, &at);
    if (letters < MIN_PHRASE_LETTERS || string_table_find(masker->label_names, value) != NO_STRING)
        return;
    string_table_add(masker->attribute_phrases, phrase->str);
    masker->longest_phrase = MAX(masker->longest_phrase, phrase->len);
}

/* Replaces the runs of words that spell a private attribute, as where a title names a group. The
 * caller frees the result. */
static char *replace_attributes(const Masker *masker, const char *text)
{
    GString *masked = g_string_new(NULL);
    g_autoptr(GString) phrase = g_string_new(NULL);
    for (const char *start = next_word(text); *start && masker->longest_phrase > 0;) {
        const char *end = NULL;
        g_string_truncate(phrase, 0);
        for (const char *at = start; *at && phrase->len < masker->longest_phrase;
             at = next_word(at)) {
            append_word(phrase, &at);
            if (string_table_find(masker->attribute_phrases, phrase->str) != NO_STRING)
                end = at;
        }
        if (end) {
            g_string_append(g_string_append_len(masked, text, start - text), MASK);
            start = text = end;
        } else {
            append_word(phrase, &start);
        }
        start = next_word(start);
    }
    return g_string_free(g_string_append(masked, text), false);
}

static int compare_starts(const void *a, const void *b)
{
    return ORDER(((const TextRange *)a)->start, ((const TextRange *)b)->start);
}

/* The length of the punctuation at `text` that may lie within one value. */
static size_t gap_at(const char *text)
{
    return g_str_has_prefix(text, "%20") ? strlen("%20") : MIN(strspn(text, " -_./@+'"), MAX_GAP);
}

/* The private ranges (TextRange) of a text, sorted, and joined where only the punctuation of one
 * value lies between them. */
static GArray *private_ranges(Masker *masker, const char *text, const GPtrArray *sessions)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(TextRange));
    typed_values_find(masker->typed, text, sessions, found);
    size_t length = strlen(text);
    for (TextRange range = {0};
         !masker->reveal &&
         pattern_find(masker->contact_pattern, text, length, range.end, &range.start, &range.end);)
        g_array_append_val(found, range);
    g_array_sort(found, compare_starts);
    GArray *joined = g_array_new(false, false, sizeof(TextRange));
    for (size_t i = 0; i < found->len; i++) {
        TextRange range = g_array_index(found, TextRange, i);
        TextRange *last = joined->len ? &g_array_index(joined, TextRange, joined->len - 1) : NULL;
        if (last && range.start <= last->end + gap_at(text + last->end))
            last->end = MAX(last->end, range.end);
        else
            g_array_append_val(joined, range);
    }
    return joined;
}

/* Writes placeholders if `hidden` is given, and otherwise MASK. */
static char *replace_private(Masker *masker, const char *original, const GPtrArray *sessions,
                             StringTable *hidden)
{
    secret_filter_reset(masker->secret_filter);
    const char *text = secret_filter_text(masker->secret_filter, original);
    g_autoptr(GArray) ranges = private_ranges(masker, text, sessions);
    GString *masked = g_string_new(NULL);
    size_t copied = 0;
    for (size_t i = 0; i < ranges->len; i++) {
        TextRange range = g_array_index(ranges, TextRange, i);
        g_string_append_len(masked, text + copied, (gssize)(range.start - copied));
        copied = range.end;
        g_autofree char *value = g_strndup(text + range.start, range.end - range.start);
        if (hidden)
            g_string_append_printf(masked, "VALUE_%u", string_table_add(hidden, value) + 1);
        else
            g_string_append(masked, MASK);
    }
    return g_string_free(g_string_append(masked, text + copied), false);
}

char *mask_text(Masker *masker, const char *text)
{
    g_autofree char *without_attributes = replace_attributes(masker, text);
    return replace_private(masker, without_attributes, NULL, NULL);
}

char *mask_attribute(Masker *masker, const char *value)
{
    return string_table_find(masker->private_attributes, value) != NO_STRING
               ? g_strdup(MASK)
               : mask_text(masker, value);
}

char *mask_with_placeholders(Masker *masker, const char *text, const char *session,
                             StringTable *hidden)
{
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    g_ptr_array_add(sessions, (char *)session);
    return replace_private(masker, text, sessions, hidden);
}

char *placeholders_restore(const char *answer, const StringTable *hidden)
{
    /* A model may change the letter case, or escape the underscore as Markdown does. */
    g_autoptr(Pattern) placeholder =
        pattern_new("VALUE ?\\d++|(?i:value)\\\\?_\\d++", CASE_EXACT, NULL);
    GString *restored = g_string_new(NULL);
    size_t length = strlen(answer);
    size_t copied = 0;
    for (size_t start = 0, end = 0; pattern_find(placeholder, answer, length, end, &start, &end);) {
        const char *digits = answer + start + strcspn(answer + start, G_CSET_DIGITS);
        uint64_t number = g_ascii_strtoull(digits, NULL, 10);
        g_string_append_len(restored, answer + copied, (gssize)(start - copied));
        g_string_append(restored,
                        number >= 1 && number <= hidden->count ? hidden->items[number - 1] : MASK);
        copied = end;
    }
    return g_string_free(g_string_append(restored, answer + copied), false);
}

/* Adds the session that a text names, as "SESSION" or "PARTICIPANT/SESSION:FIRST-LAST". */
static void add_named_session(const Masker *masker, const char *text, GPtrArray *sessions)
{
    g_autofree char *name = g_strdup(text);
    if (string_table_find(masker->session_names, name) == NO_STRING && strrchr(name, ':'))
        *strrchr(name, ':') = '\0';
    uint32_t number = string_table_find(masker->session_names, name);
    if (number == NO_STRING && strchr(name, '/'))
        number = string_table_find(masker->session_names, strchr(name, '/') + 1);
    if (number != NO_STRING)
        g_ptr_array_add(sessions, masker->session_names->items[number]);
}

/* The sessions that the table's title, the row's cells or the command that opens the row name. */
static GPtrArray *sessions_of_row(const Masker *masker, const Table *table, size_t row)
{
    GPtrArray *sessions = g_ptr_array_new();
    if (!typed_values_any_private(masker->typed))
        return sessions;
    if (table->title)
        add_named_session(masker, table->title, sessions);
    for (size_t column = 0; column < table->column_count; column++)
        if (table_cell(table, row, column).type == VALUE_TEXT)
            add_named_session(masker, table_cell(table, row, column).text, sessions);
    const char *link = table_link(table, row, USE_OPEN);
    g_auto(GStrv) words = NULL;
    if (link && g_shell_parse_argv(link, NULL, &words, NULL))
        for (char **word = words; *word; word++)
            add_named_session(masker, *word, sessions);
    return sessions;
}

static bool is_private_number(const Masker *masker, Value cell)
{
    SmallString buffer;
    const char *text = value_display(cell, FORMAT_NUMBER, &buffer);
    return fabs(value_number(cell)) >= MIN_SECRET_NUMBER &&
           (typed_values_look_up(masker->typed, text) == TYPED_BY_FEW ||
            string_table_find(masker->private_attributes, text) != NO_STRING);
}

/* `is_name` says that the cell names a session, a participant, a task or a group. */
static bool is_masked_whole(const Masker *masker, Value cell, bool is_name)
{
    if (cell.type != VALUE_TEXT)
        return cell.typed && is_private_number(masker, cell);
    if (cell.secret && !masker->reveal)
        return true;
    if (!is_name && string_table_find(masker->private_attributes, cell.text) != NO_STRING)
        return true;
    TypedBy typed_by = cell.typed ? typed_values_look_up(masker->typed, cell.text) : TYPED_BY_MANY;
    if (typed_by != TYPED_BY_NONE)
        return typed_by == TYPED_BY_FEW;
    /* The cell was computed by SQL from keys, values or properties, so no search by words would
     * find them in it. */
    bool any_private = masker->has_keys || masker->common_properties->count > 0 ||
                       typed_values_any_private(masker->typed);
    return !masker->reveal && any_private && !is_name &&
           !typed_values_was_seen(masker->typed, cell.text) &&
           string_table_find(masker->common_properties, cell.text) == NO_STRING;
}

/* Whether a group is named after a private attribute. Several keys' values are joined by " · ". */
static bool is_private_group(const Masker *masker, const char *group)
{
    g_auto(GStrv) values = g_strsplit(group, " · ", -1);
    for (char **value = values; *value; value++)
        if (string_table_find(masker->private_attributes, *value) != NO_STRING &&
            string_table_find(masker->label_names, *value) == NO_STRING)
            return true;
    return false;
}

static Value mask_cell(Masker *masker, Table *masked, const Column *column, Value cell,
                       const GPtrArray *sessions)
{
    bool is_name = cell.type == VALUE_TEXT &&
                   (string_table_find(masker->label_names, cell.text) != NO_STRING ||
                    (!column->long_text && word_in_list(column->key, "group a b shorter favours")));
    if (is_masked_whole(masker, cell, is_name))
        return value_text(MASK);
    if (cell.type != VALUE_TEXT || (g_str_equal(column->key, "steps") && !cell.typed))
        return cell; /* a range of steps is a figure */
    const char *equals = g_str_equal(column->key, "driver") ? strchr(cell.text, '=') : NULL;
    if (equals && string_table_find(masker->private_attributes, equals + 1) != NO_STRING)
        return table_printf(masked, "%.*s=" MASK, (int)(equals - cell.text), cell.text);
    /* A search's «marks» can stand in the middle of a value. */
    g_autoptr(GString) plain = g_string_new(cell.text);
    if (column->format == FORMAT_MARKED) {
        g_string_replace(plain, "«", "", 0);
        g_string_replace(plain, "»", "", 0);
    }
    bool is_label = string_table_find(masker->label_names, cell.text) != NO_STRING;
    bool names_groups = !is_label && (is_name || g_str_equal(column->key, "sentence"));
    g_autofree char *text = NULL;
    if (g_str_equal(column->key, "group") && is_private_group(masker, cell.text))
        text = g_strdup(MASK);
    else if (names_groups)
        text = mask_text(masker, plain->str);
    else
        text = replace_private(masker, plain->str, is_name ? NULL : sessions, NULL);
    if (g_str_equal(text, plain->str))
        return value_text(cell.text);
    if (is_name) /* masked names are numbered, so that they can still be told apart */
        return table_printf(masked, "%s#%u", text,
                            string_table_add(masker->masked_names, cell.text) + 1);
    return table_printf(masked, "%s", text);
}

/* A heading may name a group. Masked ones are numbered like other names. */
static const char *mask_heading(Masker *masker, Table *masked, const char *heading)
{
    g_autofree char *plain = replace_attributes(masker, heading);
    bool names_value = strchr(heading, '@') || !g_str_equal(plain, heading) ||
                       string_table_find(masker->private_attributes, heading) != NO_STRING;
    if (!names_value || string_table_find(masker->label_names, heading) != NO_STRING)
        return heading;
    g_autofree char *text = mask_attribute(masker, heading);
    if (g_str_equal(text, heading))
        return heading;
    return table_printf(masked, "%s#%u", text, string_table_add(masker->masked_names, heading) + 1)
        .text;
}

Table *mask_table(Masker *masker, const Table *table, Job *job)
{
    g_autofree char *title = table->title ? mask_text(masker, table->title) : NULL;
    Table *masked = table_new(title, (Columns){table->columns, table->column_count});
    masked->no_headings = table->no_headings;
    masked->chart = table->chart;
    masked->stimulus = stimulus_ref(table->stimulus);
    const char **titles[] = {&masked->chart.label_title, &masked->chart.value_title};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        g_autofree char *text = *titles[i] ? mask_text(masker, *titles[i]) : NULL;
        if (text)
            *titles[i] = table_printf(masked, "%s", text).text;
    }
    for (size_t c = 0; c < table->column_count; c++) {
        Column *column = &masked->columns[c];
        if (strchr(column->key, '\'')) { /* the SQL of a column, which can quote a value */
            g_autofree char *key = mask_text(masker, column->key);
            column->key = table_printf(masked, "%s", key).text;
        }
        if (column->heading)
            column->heading = mask_heading(masker, masked, column->heading);
    }
    g_autofree Value *row = g_new(Value, table->column_count);
    for (size_t r = 0; r < table->row_count && !(job && job_cancelled(job)); r++) {
        if (job)
            job_advance(job, 1);
        g_autoptr(GPtrArray) sessions = sessions_of_row(masker, table, r);
        for (size_t c = 0; c < table->column_count; c++) {
            row[c] = column_is_command(&table->columns[c])
                         ? value_null()
                         : mask_cell(masker, masked, &table->columns[c], table_cell(table, r, c),
                                     sessions);
        }
        table_add(masked, (Values){row, table->column_count});
    }
    return masked;
}
