#include "data/secrets.h"

#include "data/secret_fields.h"
#include "util/pattern.h"
#include "util/text.h"

/* Lengths in bytes. A shorter text turns up too often by chance. */
enum {
    MIN_SECRET = 3,
    MIN_SECRET_START = 5,     /* of a secret's start, to count as the secret */
    MIN_SECRET_IN_A_WORD = 6, /* of a secret, to be found inside a longer word */
    MIN_CARD_DIGITS = 14,
};

#define PATH "[^\\s\"<>?#]*+"
#define ADDRESS_AND_PATH                                                                           \
    "(?:(?:://|(?<![\\w.@-])(?:[\\w-]++\\.)++[a-zA-Z]{2,}+(?::\\d++)?/)" PATH                      \
    "|(?<!\\S)/[\\w.~%/-]*+)(?:#!?/" PATH ")?+"
#define QUERY "[^\\s\"<>]++(?:(?: [^\\s\"<>&]++){1,4}&[\\w-]++=[^\\s\"<>]*+)*+"

/* Whatever one of the next three expressions matches is deleted. \K restarts the match, so the
 * text before \K stays. */
static const char user_part_expression[] =
    "://\\K[^/?#\\s]*@"
    "|(?<!\\S)(?!mailto:)[\\w.%-]++:[^\\s/@]++@(?=[\\w-]++(?:\\.[\\w-]++)++[/:])"
    "|;(?i:[a-z_]*sess[a-z_]*|sid|[a-z_]*token)=[^/?#\\s]*+"
    "|%3[Ff](?=[\\w.-]{1,80}%3[Dd])[^\\s\"<>]*+";
static const char query_before_path_expression[] = "\\?[^\\s\"<>#?]*+(?=#!?/)";
static const char query_expression[] =
    /* A text that starts as an address is one, even if its query has spaces. */
    "^[a-zA-Z]*+" ADDRESS_AND_PATH "\\K\\?[^\\s=]*+=.*+"
    "|" ADDRESS_AND_PATH "(*SKIP)\\K[?#]" QUERY
    "|(?:\\?(?=[\\w.%-]++(?:\\[\\w*+\\])*+=)|#(?=[\\w.-]++=))" QUERY;

static const char key_expression[] =
    "(?<![\\w-])(?:[sr]k[-_](?:live|test|proj|ant)[-_][\\w-]{6,}+|sk-(?=[\\w-]*\\d)[\\w-]{24,}+"
    "|gh[pousr]_\\w{20,}+|github_pat_\\w++|glpat-[\\w-]{16,}+|xox[abprs]-[\\w-]{10,}+"
    "|AKIA[0-9A-Z]{16}|AIza[\\w-]{30,}+|hf_[a-zA-Z0-9]{30,}+"
    "|eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+)"
    "|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*+)";

static const char card_expression[] =
    "(?<![\\w-])(?<!\\d[.,])(?:\\d{14,19}+|\\d{4}([ .-])\\d{4}\\1\\d{4}\\1\\d{4}"
    "|\\d{4}([ -])\\d{6}\\2\\d{4,5}+)(?![\\w-]|[.,]\\d)";

struct SecretFilter {
    /* Each pattern is compiled when it is first needed. */
    Pattern *user_part, *query_before_path, *query, *key, *card;
    GPtrArray *texts; /* the copies that have been returned */
};

SecretFilter *secret_filter_new(void)
{
    SecretFilter *filter = g_new0(SecretFilter, 1);
    filter->texts = g_ptr_array_new_with_free_func(g_free);
    return filter;
}

void secret_filter_free(SecretFilter *filter)
{
    g_clear_pointer(&filter->user_part, pattern_free);
    g_clear_pointer(&filter->query_before_path, pattern_free);
    g_clear_pointer(&filter->query, pattern_free);
    g_clear_pointer(&filter->key, pattern_free);
    g_clear_pointer(&filter->card, pattern_free);
    g_ptr_array_unref(filter->texts);
    g_free(filter);
}

void secret_filter_reset(SecretFilter *filter)
{
    if (filter->texts->len > 0)
        g_ptr_array_set_size(filter->texts, 0);
}

static Pattern *compiled(Pattern **pattern, const char *expression)
{
    if (!*pattern)
        *pattern = pattern_new(expression, CASE_EXACT, NULL);
    return *pattern;
}

static const char *keep(SecretFilter *filter, char *text)
{
    g_ptr_array_add(filter->texts, text);
    return text;
}

static const char *replace(SecretFilter *filter, Pattern *pattern, const char *text,
                           const char *replacement)
{
    return pattern_matches(pattern, text)
               ? keep(filter, pattern_replace(pattern, text, replacement))
               : text;
}

const char *secret_filter_addresses(SecretFilter *filter, const char *text)
{
    if (text && strpbrk(text, "@;%"))
        text = replace(filter, compiled(&filter->user_part, user_part_expression), text, "");
    if (text && strchr(text, '#') && strchr(text, '?'))
        text = replace(filter, compiled(&filter->query_before_path, query_before_path_expression),
                       text, "");
    if (text && strpbrk(text, "?#"))
        text = replace(filter, compiled(&filter->query, query_expression), text, "");
    return text;
}

/* The length and first digits are those of a payment network, and the Luhn checksum holds. */
static bool is_card_number(const char *text, size_t length)
{
    char digits[20] = "";
    size_t count = 0;
    for (size_t i = 0; i < length && count < sizeof digits - 1; i++)
        if (g_ascii_isdigit(text[i]))
            digits[count++] = text[i];
    bool issued = false;
    if (count == 14) /* Diners Club */
        issued = digits[0] == '3' && strchr("0689", digits[1]);
    else if (count == 15) /* American Express */
        issued = digits[0] == '3' && strchr("47", digits[1]);
    else if (count == 16)
        issued = digits[0] >= '3' ? digits[0] <= '6' : digits[0] == '2' && digits[1] >= '2';
    else /* UnionPay */
        issued = g_str_has_prefix(digits, "62");
    int sum = 0;
    for (size_t i = 0; i < count; i++) {
        int digit = (digits[count - 1 - i] - '0') * (i % 2 ? 2 : 1);
        sum += digit / 10 + digit % 10;
    }
    return issued && sum % 10 == 0;
}

static const char *mask_cards(SecretFilter *filter, const char *text)
{
    Pattern *card = compiled(&filter->card, card_expression);
    g_autoptr(GString) masked = g_string_new(NULL);
    size_t length = strlen(text);
    size_t copied = 0;
    for (size_t start = 0, end = 0; pattern_find(card, text, length, end, &start, &end);) {
        if (!is_card_number(text + start, end - start))
            continue;
        g_string_append(g_string_append_len(masked, text + copied, (gssize)(start - copied)), MASK);
        copied = end;
    }
    return copied ? keep(filter, g_strconcat(masked->str, text + copied, NULL)) : text;
}

static const char *mask_cards_and_keys(SecretFilter *filter, const char *text)
{
    size_t length = 0;
    size_t digits = 0;
    for (; text && text[length]; length++)
        digits += g_ascii_isdigit(text[length]) != 0;
    if (length < MIN_CARD_DIGITS) /* no key is shorter either */
        return text;
    text = replace(filter, compiled(&filter->key, key_expression), text, MASK);
    if (g_str_is_ascii(text))
        return digits >= MIN_CARD_DIGITS ? mask_cards(filter, text) : text;
    /* This makes no-break spaces and full-width digits plain ones. */
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    const char *masked = plain ? mask_cards(filter, plain) : NULL;
    return masked == plain ? text : masked;
}

bool secret_is_impossible(const char *text)
{
    static const bool of_address[UCHAR_MAX + 1] = {
        ['@'] = true, [';'] = true, ['%'] = true, ['?'] = true, ['#'] = true, ['\0'] = true};
    const char *at = text;
    while (!of_address[(unsigned char)*at])
        at++;
    return !*at && at - text < MIN_CARD_DIGITS;
}

const char *secret_filter_text(SecretFilter *filter, const char *text)
{
    if (!text || secret_is_impossible(text))
        return text;
    return mask_cards_and_keys(filter, secret_filter_addresses(filter, text));
}

const char *secret_filter_attribute(SecretFilter *filter, const char *key, const char *value)
{
    bool is_secret = is_token_field(key) ? !is_token_name(value) : is_secret_field(key);
    return is_secret ? NULL : secret_filter_value(filter, key, value);
}

const char *secret_filter_value(SecretFilter *filter, const char *key, const char *value)
{
    /* One long identifier in ten passes for a card number. */
    g_autofree char *folded = text_fold(key);
    value = g_str_has_suffix(folded, "id") ? secret_filter_addresses(filter, value)
                                           : secret_filter_text(filter, value);
    return *value ? value : NULL;
}

/* A field called just "Code" may take a voucher or a program, but a few digits are a one-time code.
 */
static bool is_one_time_code(const Event *event)
{
    size_t digits = strspn(event->value, G_CSET_DIGITS);
    if (!event->label || event->value[digits] || digits < 4 || digits > 8)
        return false;
    g_autofree char *label = text_fold(event->label);
    return word_in_list(label, "code entercode yourcode kod kode koodi код código codice");
}

const char *secret_filter_event(SecretFilter *filter, Event *event)
{
    event->name = secret_filter_text(filter, event->name);
    event->role = secret_filter_text(filter, event->role);
    event->label = secret_filter_text(filter, event->label);
    const char *entered = event->value;
    if (!entered)
        return NULL;
    event->value = secret_filter_text(filter, entered);
    /* An action can itself name the field, as "enter password" does. */
    if (g_str_equal(event->value, MASK) || is_one_time_code(event) ||
        is_secret_field(event->label) || is_secret_field(event->role) ||
        is_secret_field(event->name)) {
        event->value = NULL;
        return entered;
    }
    event->value = *event->value ? event->value : NULL;
    return NULL;
}

struct SecretSet {
    const StringTable *all;
    GPtrArray *longest; /* of char *, sorted: the secrets that are not the start of another */
};

SecretSet *secret_set_new(const StringTable *secrets)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (uint32_t i = 0; i < secrets->count; i++)
        if (strlen(secrets->items[i]) >= MIN_SECRET)
            g_ptr_array_add(sorted, secrets->items[i]);
    g_ptr_array_sort(sorted, text_compare);
    SecretSet *set = g_new(SecretSet, 1);
    *set = (SecretSet){secrets, g_ptr_array_new()};
    for (size_t i = 0; i < sorted->len; i++)
        if (i + 1 == sorted->len || !g_str_has_prefix(sorted->pdata[i + 1], sorted->pdata[i]))
            g_ptr_array_add(set->longest, sorted->pdata[i]);
    return set;
}

void secret_set_free(SecretSet *set)
{
    g_ptr_array_unref(set->longest);
    g_free(set);
}

/* A bsearch() comparison over the length of the shorter text, so a prefix counts as equal. */
static int compare_start(const void *text, const void *secret)
{
    const unsigned char *a = text;
    const unsigned char *b = *(const unsigned char *const *)secret;
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *a && *b ? *a - *b : 0;
}

/* A secret that starts with `text`, or that `text` starts with; NULL if there is none. */
static const char *find_overlapping(const SecretSet *set, const char *text)
{
    char **found = set->longest->len == 0 ? NULL
                                          : bsearch(text, set->longest->pdata, set->longest->len,
                                                    sizeof(char *), compare_start);
    return found ? *found : NULL;
}

static bool is_secret_or_start(const SecretSet *set, const char *value)
{
    size_t length = strlen(value);
    const char *secret = length >= MIN_SECRET_START ? find_overlapping(set, value) : NULL;
    return (secret && g_str_has_prefix(secret, value)) ||
           (length >= MIN_SECRET && string_table_find(set->all, value) != NO_STRING);
}

char *secret_set_scrub(const SecretSet *set, const char *text)
{
    if (!text)
        return NULL;
    GString *clean = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const char *secret = find_overlapping(set, at);
        size_t length = secret && g_str_has_prefix(at, secret) ? strlen(secret) : 0;
        bool in_word = (at > text && g_ascii_isalnum(at[-1])) || g_ascii_isalnum(at[length]);
        if (length == 0 || (in_word && length < MIN_SECRET_IN_A_WORD)) {
            g_string_append_c(clean, *at++);
        } else {
            g_string_append(clean, MASK);
            at += length;
        }
    }
    return g_string_free(clean, false);
}

char *secret_set_scrub_value(const SecretSet *set, const char *value)
{
    return value && is_secret_or_start(set, value) ? NULL : secret_set_scrub(set, value);
}

void secret_set_scrub_event(const SecretSet *set, Event *event, GStringChunk *strings)
{
    g_autofree char *label = secret_set_scrub(set, event->label);
    g_autofree char *value = secret_set_scrub_value(set, event->value);
    event->label = string_chunk_copy(strings, label);
    event->value = string_chunk_copy(strings, value);
}
