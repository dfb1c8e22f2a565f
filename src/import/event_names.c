#include "import/event_names.h"

#include "util/text.h"

/* Each key's DOM name, its virtual-key code, and its other spellings, folded by text_fold(). */
static const struct {
    const char *name;
    int code;
    const char *spellings;
} keys[] = {
    {"Space", 32, "spacebar spc"},
    {"Backspace", 8, "back bksp bs"},
    {"Enter", 13, "return ret cr"},
    {"Tab", 9, "isolefttab"},
    {"Escape", 27, "esc"},
    {"Shift", 16,
     "lshift rshift shiftl shiftr leftshift rightshift shiftleft shiftright shiftkey lshiftkey "
     "rshiftkey"},
    {"Control", 17,
     "ctrl lctrl rctrl ctrll ctrlr controll controlr leftctrl rightctrl ctrlleft ctrlright "
     "controlleft controlright leftcontrol rightcontrol lcontrol rcontrol controlkey lcontrolkey "
     "rcontrolkey"},
    {"Alt", 18, "lalt ralt altl altr leftalt rightalt altleft altright lmenu rmenu option"},
    {"AltGraph", 225, "altgr isolevel3shift"},
    {"Meta", 91,
     "win lwin rwin windows leftwindows rightwindows cmd cmdl cmdr lcmd rcmd command super superl "
     "superr os osleft osright metaleft metaright lmeta rmeta"},
    {"CapsLock", 20, "capital caps"},
    {"NumLock", 144, ""},
    {"ScrollLock", 145, "scroll"},
    {"ArrowLeft", 37, "left leftarrow arwleft"},
    {"ArrowUp", 38, "up uparrow arwup"},
    {"ArrowRight", 39, "right rightarrow arwright"},
    {"ArrowDown", 40, "down downarrow arwdown"},
    {"Delete", 46, "del"},
    {"Insert", 45, "ins"},
    {"Home", 36, ""},
    {"End", 35, ""},
    {"PageUp", 33, "pgup prior"},
    {"PageDown", 34, "pgdn pgdown next"},
    {"ContextMenu", 93, "apps"},
    {"PrintScreen", 44, "snapshot prtsc print"},
    {"Pause", 19, ""},
    {"Unidentified", 0, "nan null none unknown undefined"},
    {",", 188, "comma oemcomma"},
    {".", 190, "period dot oemperiod decimal"},
    {"-", 189, "minus dash hyphen oemminus subtract substract"},
    {"=", 187, "equal equals oemplus"},
    {"+", 107, "plus add"},
    {"*", 106, "multiply mul asterisk"},
    {"/", 191, "slash forwardslash oemquestion oem2 divide"},
    {";", 186, "semicolon oemsemicolon oem1"},
    {"'", 222, "quote apostrophe oemquotes oem7"},
    {"`", 192, "backquote grave oemtilde oem3"},
    {"[", 219, "bracketleft openbracket oemopenbrackets oem4"},
    {"]", 221, "bracketright closebracket oemclosebrackets oem6"},
    {"\\", 220, "backslash oempipe oem5 oembackslash"},
};

char *key_from_character(gunichar character)
{
    static const struct {
        gunichar character;
        const char *name;
    } controls[] = {{' ', "Space"},  {0xa0, "Space"},     {'\t', "Tab"},    {'\n', "Enter"},
                    {'\r', "Enter"}, {'\b', "Backspace"}, {0x1b, "Escape"}, {0x7f, "Delete"}};
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        if (controls[i].character == character)
            return g_strdup(controls[i].name);
    if (character >= 1 && character <= 26) /* what a letter gives while Control is held */
        character += 'a' - 1;
    char text[8] = {0};
    g_unichar_to_utf8(g_unichar_tolower(character), text);
    return g_strdup(text);
}

/* The name of a Windows virtual-key code, which JavaScript's keyCode follows. */
static char *coded_key(int code)
{
    if (code < 128 && (g_ascii_isdigit(code) || g_ascii_isupper(code)))
        return key_from_character((gunichar)code);
    if (code >= 96 && code <= 105) /* the keypad's digits */
        return key_from_character((gunichar)('0' + code - 96));
    if (code >= 112 && code <= 135)
        return g_strdup_printf("F%d", code - 111);
    if (code >= 109 && code <= 111) /* the keypad's signs */
        return key_from_character((gunichar)("-./"[code - 109]));
    if (code >= 160 && code <= 165) /* left and right modifiers */
        code = 16 + (code - 160) / 2;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].code == code)
            return g_strdup(keys[i].name);
    return g_strdup_printf("Code%d", code);
}

static char *named_key(const char *spelling)
{
    if (*spelling && *g_utf8_next_char(spelling) == '\0')
        return key_from_character(g_utf8_get_char(spelling));
    g_autofree char *folded = text_fold(spelling);
    if (!*folded)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_ascii_strcasecmp(folded, keys[i].name) == 0 ||
            word_in_list(folded, keys[i].spellings))
            return g_strdup(keys[i].name);
    if (folded[0] == 'f' && g_ascii_string_to_unsigned(folded + 1, 10, 1, 24, NULL, NULL))
        return g_ascii_strup(folded, -1);
    /* .NET calls the digit keys D0 to D9. */
    return folded[0] == 'd' && g_ascii_isdigit(folded[1]) && !folded[2] ? g_strdup(folded + 1)
                                                                        : NULL;
}

int key_number(const char *spelling)
{
    const char *digits = spelling + (*spelling == '<');
    size_t length = strspn(digits, G_CSET_DIGITS);
    const char *end = digits + length;
    bool whole = digits > spelling ? g_str_equal(end, ">") : !*end || word_in_list(end, ".0 ,0");
    guint64 number =
        whole && length > 0 && length <= 3 ? g_ascii_strtoull(digits, NULL, 10) : UINT64_MAX;
    return number <= UCHAR_MAX ? (int)number : -1;
}

/* The character of an escape as Python prints it, such as '\x03' or '\t', from after the backslash.
 */
static gunichar python_escape(const char *escape)
{
    if (*escape == 'x')
        return (gunichar)g_ascii_strtoull(escape + 1, NULL, 16) & 0x7f;
    if (*escape == 't')
        return '\t';
    return strchr("nr", *escape) ? '\n' : (gunichar)(*escape & 0x7f);
}

char *key_canonical(const char *spelling, bool is_code)
{
    if (!*spelling)
        return g_strdup("Unidentified");
    int code = key_number(spelling);
    if (code >= 0)
        return is_code || code >= 10 ? coded_key(code) : key_from_character((gunichar)('0' + code));
    size_t length = strlen(spelling);
    g_autofree char *bare =
        length > 2 && strchr("'\"", spelling[0]) && spelling[length - 1] == spelling[0]
            ? g_strndup(spelling + 1, length - 2)
            : g_strdup(spelling);
    if (*spelling == '\'' && *bare == '\\' && bare[1])
        return key_from_character(python_escape(bare + 1));
    char *name = named_key(bare);
    static const char *const prefixes[] = {"key.",  "key_",    "keys.",   "key",    "vk_",
                                           "digit", "numpad_", "numpad ", "numpad", "kp_",
                                           "num_",  "num ",    "num"};
    for (size_t i = 0; !name && i < G_N_ELEMENTS(prefixes); i++)
        if (g_ascii_strncasecmp(bare, prefixes[i], strlen(prefixes[i])) == 0)
            name = named_key(bare + strlen(prefixes[i]));
    return name ? name : g_strdelimit(g_steal_pointer(&bare), " \t\r\n", '_');
}

const char *button_canonical(const char *spelling)
{
    g_autofree char *folded = text_fold(spelling);
    if (word_in_list(folded, "left buttonleft leftbutton lbutton primary lmb"))
        return "left";
    if (word_in_list(folded, "right buttonright rightbutton rbutton secondary rmb"))
        return "right";
    return word_in_list(folded, "middle buttonmiddle middlebutton mbutton mmb") ? "middle" : NULL;
}

EventName event_name_parse(const char *spelling)
{
    static const struct {
        EventName word;
        const char *spellings;
    } words[] = {
        {{EVENT_NAME_INPUT, .kind = EVENT_KEY_DOWN}, "keydown keypressed keyboarddown kd"},
        {{EVENT_NAME_INPUT, .kind = EVENT_KEY_UP}, "keyup keyrelease keyreleased keyboardup ku"},
        {{EVENT_NAME_KEYSTROKE, .kind = EVENT_KEY_DOWN},
         "keypress keystroke key keyboard keyevent"},
        {{EVENT_NAME_INPUT, .kind = EVENT_MOUSE_MOVE},
         "mousemove mousemoved mousemovement mousemotion mousedrag mousedragged pointermove "
         "touchmove"},
        {{EVENT_NAME_INPUT, .kind = EVENT_MOUSE_DOWN},
         "mousedown mousepress mousepressed pointerdown buttondown buttonpress touchstart"},
        {{EVENT_NAME_INPUT, .kind = EVENT_MOUSE_UP},
         "mouseup mouserelease mousereleased pointerup buttonup buttonrelease touchend"},
        {{EVENT_NAME_INPUT, .kind = EVENT_GAZE}, "gaze gazesample gazepoint"},
        {{EVENT_NAME_INPUT, .kind = EVENT_ACTION}, "action"},
        {{EVENT_NAME_INPUT_OR_ACTION, .kind = EVENT_MOUSE_MOVE},
         "move moved movement motion drag dragged"},
        {{EVENT_NAME_INPUT_OR_ACTION, .kind = EVENT_CLICK},
         "click clicked mouseclick mouseclicked tap"},
        {{EVENT_NAME_INPUT_OR_ACTION, EVENT_CLICK, .name = "left"}, "leftclick"},
        {{EVENT_NAME_INPUT_OR_ACTION, EVENT_CLICK, .name = "right"}, "rightclick contextmenu"},
        {{EVENT_NAME_INPUT_OR_ACTION, .kind = EVENT_SCROLL},
         "scroll scrolled wheel mousewheel mousescroll"},
        {{EVENT_NAME_INPUT_OR_ACTION, EVENT_SCROLL, .name = "up"}, "scrollup wheelup"},
        {{EVENT_NAME_INPUT_OR_ACTION, EVENT_SCROLL, .name = "down"}, "scrolldown wheeldown"},
        {{EVENT_NAME_KEY_OR_BUTTON, .kind = EVENT_KEY_DOWN}, "down press pressed"},
        {{EVENT_NAME_KEY_OR_BUTTON, .kind = EVENT_KEY_UP}, "up release released"},
        {{.focus = FOCUS_ENTERS}, "focus focusin"},
        {{.focus = FOCUS_LEAVES}, "blur focusout submit"},
    };
    g_autofree char *folded = text_fold(spelling);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (word_in_list(folded, words[i].spellings))
            return words[i].word;
    return (EventName){.category = EVENT_NAME_UNKNOWN};
}

char *operation_canonical(const char *spelling)
{
    g_autofree char *folded = text_fold(spelling);
    if (word_in_list(folded, "click clicked tap leftclick clickbutton clicklink clickcheckbox "
                             "clickradiobutton clicktextfield"))
        return g_strdup("click");
    if (word_in_list(
            folded,
            "type typed input fill change editfield editcell insertvalue entertext settext"))
        return g_strdup("type");
    if (word_in_list(folded, "select selected choose selectoption"))
        return g_strdup("select");
    return word_in_list(folded, "hover mouseover") ? g_strdup("hover")
                                                   : g_utf8_strdown(spelling, -1);
}
