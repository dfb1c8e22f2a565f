#include "language/author.h"

enum {
    BYTES_IN_A_TOKEN = 3,    /* of a server's */
    LINE_MARGIN = 3,         /* tokens for the bullet and the line feed around a line */
    LEAST_TRACE_TOKENS = 12, /* that a model must have room for, the place included */
    MOST_PLACE_TOKENS = 128,
};

#define PLACEHOLDER_NOTICE "Words such as VALUE_1 stand for hidden text. Copy them as they are.\n"

Author *author_new(const char *with, Server server, size_t context, Job *job, GError **error)
{
    g_autoptr(Author) author = g_new(Author, 1);
    *author =
        (Author){.manner = {WORDING_PAPER, true},
                 .base = with,
                 .decoding = {.drafts = 1},
                 .context = context,
                 .hidden = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)names_free)};
    if (is_url(with)) {
        author->server = server;
        author->server.url = with;
        author->served =
            server.model ? g_strdup(server.model) : server_only_model(&author->server, job, error);
        if (!author->served)
            return NULL;
        author->server.model = author->served;
        g_autofree char *shown = url_to_show(with);
        author->name = g_strconcat(author->served, " at ", shown, NULL);
    } else if (adapter_exists(with)) {
        author->adapter = adapter_files_open(with, error);
        if (!author->adapter)
            return NULL;
        author->base = author->adapter->base;
        author->manner = author->adapter->manner;
        author->name = g_strdup(author->adapter->name);
    } else {
        author->name = g_strdup(with);
    }
    return g_steal_pointer(&author);
}

void author_free(Author *author)
{
    g_clear_pointer(&author->model, language_model_free);
    g_clear_pointer(&author->adapter, adapter_files_free);
    g_clear_pointer(&author->decoding.judge, encoder_free);
    g_clear_pointer(&author->masker, masker_free);
    g_hash_table_unref(author->hidden);
    g_free(author->name);
    g_free(author->served);
    g_free(author);
}

bool author_load(Author *author, Job *job, GError **error)
{
    if (author->server.url || author->model)
        return true;
    author->model = language_model_open(author->base, author->adapter, false, job, error);
    if (!author->model || author->decoding.drafts == 1)
        return author->model != NULL;
    g_autofree char *folder = encoder_fetch(DEFAULT_ENCODER, HUB_FETCH, job, error);
    author->decoding.judge = folder ? encoder_open(folder, job, error) : NULL;
    return author->decoding.judge ||
           error_hint(error, "it chooses among the drafts; --drafts 1 needs none");
}

static size_t tokens_in(const Author *author, const char *text)
{
    g_autoptr(GArray) ids = author->model ? language_model_encode(author->model, text) : NULL;
    return ids ? ids->len : strlen(text) / BYTES_IN_A_TOKEN + 1;
}

/* Returns the end of the part that starts at `first`, which has at least one line. */
static size_t part_end(const size_t *sizes, size_t count, size_t first, size_t room)
{
    size_t end = first + 1;
    for (size_t sum = sizes[first]; end < count && sum + sizes[end] <= room; end++)
        sum += sizes[end];
    return end;
}

/* Cuts characters off the end of `text` until it has at most `most` tokens. Returns how many it
 * has. */
static size_t shorten(const Author *author, char *text, size_t most)
{
    size_t tokens = tokens_in(author, text);
    for (; tokens > most && *text; tokens = tokens_in(author, text)) {
        size_t kept = (size_t)g_utf8_strlen(text, -1) * most / tokens;
        *g_utf8_offset_to_pointer(text, (glong)kept) = '\0';
    }
    return tokens;
}

/* The tokens of a prompt without any lines, and of its answer. A server's are not counted. */
static size_t overhead(const Author *author, const Account *account, Asking asking)
{
    g_autofree char *frame =
        (asking == ASK_INTENTION ? intention_prompt : subgoals_prompt)(account, (Portion){0});
    return author->model ? tokens_in(author, frame) + answer_tokens(asking) : 0;
}

GArray *author_divide(const Author *author, Account *account, Asking asking, GError **error)
{
    size_t positions = author->model ? author->model->net->shape.positions : SIZE_MAX;
    Account placeless = *account;
    placeless.place = (char[]){""};
    size_t fixed = overhead(author, &placeless, asking);
    if (fixed + LEAST_TRACE_TOKENS > positions) {
        fail(error, "%s takes %zu tokens at once, and a prompt with its answer needs %zu",
             author->base, positions, fixed + LEAST_TRACE_TOKENS);
        return NULL;
    }
    shorten(author, account->place, MIN((positions - fixed) / 3, MOST_PLACE_TOKENS));
    size_t taken = MIN(overhead(author, account, asking), positions - LINE_MARGIN - 1);
    size_t count = account->lines->len;
    g_autofree size_t *sizes = g_new(size_t, count + 1);
    size_t total = 0;
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        char *line = g_array_index(account->lines, AccountLine, i).text;
        sizes[i] = shorten(author, line, positions - taken - LINE_MARGIN) + LINE_MARGIN;
        total += sizes[i];
        largest = MAX(largest, sizes[i]);
    }
    size_t room = MIN(author->context, positions - taken);
    size_t even = (size_t)((double)total / fmax(ceil((double)total / (double)room), 1)) + largest;
    GArray *parts = g_array_new(false, false, sizeof(Portion));
    for (Portion part = {0}; part.end < count;) {
        part = (Portion){part.end, part_end(sizes, count, part.end, MIN(room, even))};
        g_array_append_val(parts, part);
    }
    return parts;
}

char *author_prompt(Author *author, const Account *account, Portion part, Asking asking,
                    const char *session)
{
    char *(*word)(const Account *, Portion) =
        asking == ASK_INTENTION ? intention_prompt : subgoals_prompt;
    if (!author->server.url)
        return word(account, part);
    Names *hidden = names_new();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(AccountLine));
    for (size_t i = part.first; i < part.end; i++) {
        AccountLine line = g_array_index(account->lines, AccountLine, i);
        line.text = mask_with_placeholders(author->masker, line.text, session, hidden);
        g_ptr_array_add(texts, line.text);
        g_array_append_val(lines, line);
    }
    g_autofree char *place = mask_with_placeholders(author->masker, account->place, "", hidden);
    g_autofree char *masked =
        word(&(Account){account->manner, place, lines, NULL}, (Portion){0, lines->len});
    char *prompt = g_strconcat(hidden->count ? PLACEHOLDER_NOTICE : "", masked, NULL);
    g_hash_table_insert(author->hidden, prompt, hidden);
    return prompt;
}

typedef struct {
    const Author *author;
    const Commission *commission;
} ServerRequest;

static bool restore_values(size_t index, const char *text, Finish finish, void *data,
                           GError **error)
{
    const ServerRequest *request = data;
    const Commission *commission = request->commission;
    const Names *hidden =
        g_hash_table_lookup(request->author->hidden, commission->prompts->pdata[index]);
    g_autofree char *restored = hidden->count ? placeholders_restore(text, hidden) : NULL;
    return commission->answered(index, restored ? restored : text, finish, commission->data, error);
}

bool author_write(Author *author, const Commission *commission, Job *job, GError **error)
{
    if (author->model)
        return drafting_run(author->model, commission, author->decoding, job, error);
    bool answered = server_ask(&author->server, commission->prompts, restore_values,
                               &(ServerRequest){author, commission}, job, error);
    g_hash_table_remove_all(author->hidden);
    return answered;
}
