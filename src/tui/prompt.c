#include "tui/prompt.h"

#include "cli/completion.h"
#include "cli/history_file.h"
#include "tui/box.h"

#include <readline/readline.h>

enum { MAX_COMPLETIONS_SHOWN = 10 };

struct Prompt {
    char *label;
    Interpreter *interpreter;
    int scroll;              /* columns of the line that are off to the left */
    GPtrArray *completions;  /* the completions in the pop-up, or NULL */
    size_t completion_start; /* the byte of the line at which a completion goes */
    size_t chosen;           /* the selected completion; SIZE_MAX until Tab is pressed again */
};

/* Readline's callbacks have no user-data argument, so the key to feed them is global. */
static int waiting_key = EOF;

static int take_key(FILE *stream G_GNUC_UNUSED)
{
    int key = waiting_key == EOF ? CTRL_KEY('g') : waiting_key;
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

void prompt_init_readline(void)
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
    history_file_load();
}

Prompt *prompt_open(const char *label, const char *text, Interpreter *interpreter)
{
    Prompt *prompt = g_new(Prompt, 1);
    *prompt = (Prompt){.label = g_strdup(label), .interpreter = interpreter};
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
    g_clear_pointer(&prompt->completions, g_ptr_array_unref);
    g_free(prompt->label);
    g_free(prompt);
}

const char *prompt_text(const Prompt *prompt G_GNUC_UNUSED)
{
    return rl_line_buffer;
}

static void put_word(const Prompt *prompt, const char *word)
{
    rl_delete_text((int)prompt->completion_start, rl_point);
    rl_point = (int)prompt->completion_start;
    rl_insert_text(word);
}

static void choose_next(Prompt *prompt, bool backwards)
{
    size_t count = prompt->completions->len;
    if (prompt->chosen == SIZE_MAX)
        prompt->chosen = backwards ? count - 1 : 0;
    else
        prompt->chosen = (prompt->chosen + (backwards ? count - 1 : 1)) % count;
    put_word(prompt, prompt->completions->pdata[prompt->chosen]);
}

static void complete(Prompt *prompt)
{
    g_autofree char *line = g_strndup(rl_line_buffer, (size_t)rl_point);
    g_autoptr(GPtrArray) completions =
        complete_line(prompt->interpreter, line, &prompt->completion_start);
    if (completions->len == 0)
        return;
    g_autofree char *shared = completions_common_prefix(completions);
    put_word(prompt, shared);
    if (completions->len == 1 && !g_str_has_suffix(shared, "/"))
        rl_insert_text(" ");
    prompt->chosen = SIZE_MAX;
    prompt->completions = completions->len > 1 ? g_steal_pointer(&completions) : NULL;
}

/* Returns whether the pop-up took the key. */
static bool handle_popup_key(Prompt *prompt, int key)
{
    if (key == INPUT_TAB || key == INPUT_DOWN || key == INPUT_BACK_TAB || key == INPUT_UP) {
        choose_next(prompt, key == INPUT_BACK_TAB || key == INPUT_UP);
        return true;
    }
    g_clear_pointer(&prompt->completions, g_ptr_array_unref);
    return key == INPUT_ESCAPE;
}

/* The Emacs key that readline knows for one of our named keys. */
static KeyEvent as_emacs_key(KeyEvent event)
{
    static const int controls[][2] = {{INPUT_UP, 'p'},    {INPUT_DOWN, 'n'}, {INPUT_LEFT, 'b'},
                                      {INPUT_RIGHT, 'f'}, {INPUT_HOME, 'a'}, {INPUT_END, 'e'},
                                      {INPUT_DELETE, 'd'}};
    if (event.key == INPUT_WORD_LEFT || event.key == INPUT_WORD_RIGHT)
        return (KeyEvent){.key = event.key == INPUT_WORD_LEFT ? 'b' : 'f', .alt = true};
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        if (event.key == controls[i][0])
            return (KeyEvent){.key = CTRL_KEY(controls[i][1]), .alt = event.alt};
    return event;
}

/* Passes a key to readline, unless it would end the line or recall a history that is not ours. */
static void edit(const Prompt *prompt, KeyEvent event)
{
    event = as_emacs_key(event);
    int key = event.key;
    bool recalls = key == CTRL_KEY('p') || key == CTRL_KEY('n') || key == CTRL_KEY('r') ||
                   key == CTRL_KEY('s');
    bool ends = (key == CTRL_KEY('d') && rl_end == 0) || key == CTRL_KEY('o');
    if (key > UCHAR_MAX || key == INPUT_TAB || ends || (recalls && !prompt->interpreter))
        return;
    if (event.alt)
        feed(INPUT_ESCAPE);
    feed(key);
}

PromptState prompt_handle_key(Prompt *prompt, KeyEvent event)
{
    int key = event.key;
    if (key == INPUT_OTHER ||
        (prompt->completions && handle_popup_key(prompt, event.pasted ? 0 : key)))
        return PROMPT_EDITING;
    if (event.pasted) {
        if (key <= UCHAR_MAX)
            feed(key < ' ' || key == INPUT_BACKSPACE ? ' ' : key);
        return PROMPT_EDITING;
    }
    bool leaves = key == INPUT_ESCAPE || key == CTRL_KEY('c');
    if (is_searching() && (leaves || key == INPUT_ENTER || key == INPUT_TAB)) {
        feed(key == CTRL_KEY('c') ? CTRL_KEY('g') : CTRL_KEY('e'));
        if (key != INPUT_ENTER)
            return PROMPT_EDITING;
    }
    if (leaves || (key == INPUT_BACKSPACE && rl_end == 0 && !is_searching()))
        return PROMPT_CANCELLED;
    if (key == INPUT_ENTER && prompt->interpreter && rl_end > 0)
        history_file_add(rl_line_buffer);
    if (key == INPUT_ENTER)
        return PROMPT_ENTERED;
    if (key == INPUT_TAB && prompt->interpreter)
        complete(prompt);
    else
        edit(prompt, event);
    return PROMPT_EDITING;
}

static int width_before(size_t byte)
{
    g_autofree char *start = g_strndup(rl_line_buffer, byte);
    return text_width(start);
}

static void draw_completions(const Prompt *prompt, Canvas *canvas, int x, int bottom)
{
    const GPtrArray *completions = prompt->completions;
    int shown = MIN(MIN((int)completions->len, MAX_COMPLETIONS_SHOWN), bottom - 2);
    size_t first = prompt->chosen == SIZE_MAX || prompt->chosen < (size_t)shown
                       ? 0
                       : prompt->chosen + 1 - (size_t)shown;
    int width = 10;
    for (size_t i = 0; i < completions->len; i++) {
        int own = text_width(completions->pdata[i]) + 4;
        width = MIN(MAX(width, own), canvas->width);
    }
    Rect box = {CLAMP(x - 2, 0, canvas->width - width), bottom - shown - 2, width, shown + 2};
    SmallString count = text_count(completions->len);
    box_draw(canvas, box, NULL, (size_t)shown < completions->len ? count.text : NULL, true);
    for (int i = 0; i < shown; i++) {
        canvas_text(canvas, box.x + 2, box.y + 1 + i, width - 4, STYLE_PLAIN,
                    completions->pdata[first + (size_t)i]);
        if (first + (size_t)i == prompt->chosen)
            canvas_select(canvas, box.x + 1, box.y + 1 + i, width - 2);
    }
}

int prompt_draw(Prompt *prompt, Canvas *canvas, int y)
{
    canvas_fill(canvas, (Rect){0, y, canvas->width, 1}, STYLE_PLAIN, ' ');
    int start = canvas_text(canvas, 0, y, 2 * canvas->width / 3, STYLE_STRONG,
                            is_searching() ? rl_display_prompt : prompt->label);
    int available = MAX(canvas->width - start - 1, 1);
    int cursor = width_before((size_t)rl_point);
    int whole = text_width(rl_line_buffer);
    prompt->scroll = MIN(prompt->scroll, MAX(whole - available, 0));
    prompt->scroll = CLAMP(prompt->scroll, cursor - available, cursor);
    g_autoptr(Canvas) line = canvas_new(whole + 1);
    canvas_text(line, 0, 0, line->width, STYLE_PLAIN, rl_line_buffer);
    canvas_copy(canvas, (Rect){start, y, available + 1, 1}, line, prompt->scroll, 0);
    if (prompt->completions && y > 2)
        draw_completions(prompt, canvas,
                         start + width_before(prompt->completion_start) - prompt->scroll, y);
    return start + cursor - prompt->scroll;
}
