#include "shell/prompt.h"

#include "commands/complete.h"
#include "shell/frame.h"
#include "shell/typed_lines.h"

#include <readline/readline.h>

enum { MOST_OFFERS_SHOWN = 10 };

struct Prompt {
    char *label;
    Sitting *sitting;
    int scroll;         /* columns of the line that are off to the left */
    GPtrArray *offers;  /* the completions in the pop-up, or NULL */
    size_t offer_start; /* the byte at which they go in */
    size_t chosen;      /* SIZE_MAX until Tab is pressed again */
};

/* Readline's callbacks take no data of ours, so this is how a key reaches them. */
static int waiting_key = EOF;

static int take_key(FILE *stream G_GNUC_UNUSED)
{
    int key = waiting_key == EOF ? CONTROL('g') : waiting_key;
    waiting_key = EOF;
    return key;
}

static int no_more_keys(void)
{
    return 0;
}

static void draw_nothing(void)
{
}

/* Enter never reaches readline, but an ~/.inputrc can make another key accept the line. */
static void on_line(char *line)
{
    free(line);
}

void prompt_prepare(void)
{
    rl_readline_name = "actlex";
    rl_catch_signals = 0;
    rl_catch_sigwinch = 0;
    rl_change_environment = 0;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_getc_function = take_key;
    rl_input_available_hook = no_more_keys;
    rl_redisplay_function = draw_nothing;
    rl_instream = rl_outstream = fopen("/dev/null", "r+e");
    rl_initialize();
    static const char *const settings[][2] = {{"editing-mode", "emacs"}, {"convert-meta", "off"},
                                              {"input-meta", "on"},      {"output-meta", "on"},
                                              {"bell-style", "none"},    {"keyseq-timeout", "0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        rl_variable_bind(settings[i][0], settings[i][1]);
    typed_lines_load();
}

Prompt *prompt_open(const char *label, const char *text, Sitting *sitting)
{
    Prompt *prompt = g_new(Prompt, 1);
    *prompt = (Prompt){.label = g_strdup(label), .sitting = sitting};
    rl_callback_handler_install(label, on_line);
    rl_insert_text(text);
    return prompt;
}

static void feed(int key)
{
    waiting_key = key;
    rl_callback_read_char();
}

static bool is_searching(void)
{
    return RL_ISSTATE(RL_STATE_ISEARCH) != 0;
}

void prompt_close(Prompt *prompt)
{
    rl_callback_sigcleanup();
    rl_clear_message();
    rl_free_undo_list();
    rl_callback_handler_remove();
    g_clear_pointer(&prompt->offers, g_ptr_array_unref);
    g_free(prompt->label);
    g_free(prompt);
}

const char *prompt_text(const Prompt *prompt G_GNUC_UNUSED)
{
    return rl_line_buffer;
}

static void put_word(const Prompt *prompt, const char *word)
{
    rl_delete_text((int)prompt->offer_start, rl_point);
    rl_point = (int)prompt->offer_start;
    rl_insert_text(word);
}

static void choose_next(Prompt *prompt, bool backwards)
{
    size_t count = prompt->offers->len;
    prompt->chosen = prompt->chosen == SIZE_MAX
                         ? (backwards ? count - 1 : 0)
                         : (prompt->chosen + (backwards ? count - 1 : 1)) % count;
    put_word(prompt, prompt->offers->pdata[prompt->chosen]);
}

static void complete(Prompt *prompt)
{
    g_autofree char *line = g_strndup(rl_line_buffer, (size_t)rl_point);
    g_autoptr(GPtrArray) offers = complete_line(prompt->sitting, line, &prompt->offer_start);
    if (offers->len == 0)
        return;
    g_autofree char *shared = completions_share(offers);
    put_word(prompt, shared);
    if (offers->len == 1 && !g_str_has_suffix(shared, "/"))
        rl_insert_text(" ");
    prompt->chosen = SIZE_MAX;
    prompt->offers = offers->len > 1 ? g_steal_pointer(&offers) : NULL;
}

/* Returns whether the pop-up took the key. */
static bool press_offers(Prompt *prompt, int key)
{
    if (key == PRESS_TAB || key == PRESS_DOWN || key == PRESS_BACK_TAB || key == PRESS_UP) {
        choose_next(prompt, key == PRESS_BACK_TAB || key == PRESS_UP);
        return true;
    }
    g_clear_pointer(&prompt->offers, g_ptr_array_unref);
    return key == PRESS_ESCAPE;
}

static void edit(const Prompt *prompt, Press press)
{
    static const int controls[][2] = {{PRESS_UP, 'p'},    {PRESS_DOWN, 'n'}, {PRESS_LEFT, 'b'},
                                      {PRESS_RIGHT, 'f'}, {PRESS_HOME, 'a'}, {PRESS_END, 'e'},
                                      {PRESS_DELETE, 'd'}};
    int key = press.key == PRESS_WORD_LEFT ? 'b' : press.key == PRESS_WORD_RIGHT ? 'f' : press.key;
    bool alt = press.alt || key != press.key;
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        key = key == controls[i][0] ? CONTROL(controls[i][1]) : key;
    bool recalls =
        key == CONTROL('p') || key == CONTROL('n') || key == CONTROL('r') || key == CONTROL('s');
    bool ends = (key == CONTROL('d') && rl_end == 0) || key == CONTROL('o');
    if (key > UCHAR_MAX || key == PRESS_TAB || ends || (recalls && !prompt->sitting))
        return;
    if (alt)
        feed(PRESS_ESCAPE);
    feed(key);
}

PromptState prompt_press(Prompt *prompt, Press press)
{
    int key = press.key;
    if (key == PRESS_OTHER || (prompt->offers && press_offers(prompt, press.pasted ? 0 : key)))
        return PROMPT_EDITING;
    if (press.pasted) {
        if (key <= UCHAR_MAX)
            feed(key < ' ' || key == PRESS_BACKSPACE ? ' ' : key);
        return PROMPT_EDITING;
    }
    bool leaves = key == PRESS_ESCAPE || key == CONTROL('c');
    if (is_searching() && (leaves || key == PRESS_ENTER || key == PRESS_TAB)) {
        feed(key == CONTROL('c') ? CONTROL('g') : CONTROL('e'));
        if (key != PRESS_ENTER)
            return PROMPT_EDITING;
    }
    if (leaves || (key == PRESS_BACKSPACE && rl_end == 0 && !is_searching()))
        return PROMPT_ABANDONED;
    if (key == PRESS_ENTER && prompt->sitting && rl_end > 0)
        typed_lines_add(rl_line_buffer);
    if (key == PRESS_ENTER)
        return PROMPT_ENTERED;
    if (key == PRESS_TAB && prompt->sitting)
        complete(prompt);
    else
        edit(prompt, press);
    return PROMPT_EDITING;
}

static int width_before(size_t byte)
{
    g_autofree char *start = g_strndup(rl_line_buffer, byte);
    return text_width(start);
}

static void draw_offers(const Prompt *prompt, Canvas *canvas, int x, int bottom)
{
    const GPtrArray *offers = prompt->offers;
    int shown = MIN(MIN((int)offers->len, MOST_OFFERS_SHOWN), bottom - 2);
    size_t first = prompt->chosen == SIZE_MAX || prompt->chosen < (size_t)shown
                       ? 0
                       : prompt->chosen + 1 - (size_t)shown;
    int width = 10;
    for (size_t i = 0; i < offers->len; i++) {
        int own = text_width(offers->pdata[i]) + 4;
        width = MIN(MAX(width, own), canvas->width);
    }
    Rect box = {CLAMP(x - 2, 0, canvas->width - width), bottom - shown - 2, width, shown + 2};
    Short count = text_count(offers->len);
    frame_draw(canvas, box, NULL, (size_t)shown < offers->len ? count.text : NULL, true);
    for (int i = 0; i < shown; i++) {
        canvas_text(canvas, box.x + 2, box.y + 1 + i, width - 4, STYLE_PLAIN,
                    offers->pdata[first + (size_t)i]);
        if (first + (size_t)i == prompt->chosen)
            canvas_select(canvas, box.x + 1, box.y + 1 + i, width - 2);
    }
}

int prompt_draw(Prompt *prompt, Canvas *canvas, int y)
{
    canvas_fill(canvas, (Rect){0, y, canvas->width, 1}, STYLE_PLAIN, ' ');
    int start = canvas_text(canvas, 0, y, 2 * canvas->width / 3, STYLE_STRONG,
                            is_searching() ? rl_display_prompt : prompt->label);
    int room = MAX(canvas->width - start - 1, 1);
    int cursor = width_before((size_t)rl_point);
    int whole = text_width(rl_line_buffer);
    prompt->scroll = MIN(prompt->scroll, MAX(whole - room, 0));
    prompt->scroll = CLAMP(prompt->scroll, cursor - room, cursor);
    g_autoptr(Canvas) line = canvas_new(whole + 1);
    canvas_text(line, 0, 0, line->width, STYLE_PLAIN, rl_line_buffer);
    canvas_copy(canvas, (Rect){start, y, room + 1, 1}, line, prompt->scroll, 0);
    if (prompt->offers && y > 2)
        draw_offers(prompt, canvas, start + width_before(prompt->offer_start) - prompt->scroll, y);
    return start + cursor - prompt->scroll;
}
