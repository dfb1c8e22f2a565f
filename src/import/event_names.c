#include "import/event_names.h"

#include "util/text.h"

/* Each key's DOM name, its virtual-key code, and its other spellings, folded by text_fold(). */
static const struct {
    const char *name;
    int code;
    const char *spellings;
} keys[] = {
    {"Space", 32, "spacebar spc"},
    {"Backspace", 8, "back bksp bs keycodedel"},
    {"Enter", 13, "return ret cr"},
    {"Tab", 9, "isolefttab backtab"},
    {"Escape", 27, "esc"},
    {"Shift", 16,
     "lshift rshift shiftl shiftr leftshift rightshift shiftleft shiftright shiftkey lshiftkey "
     "rshiftkey"},
    {"Control", 17,
     "ctrl lctrl rctrl ctrll ctrlr controll controlr leftctrl rightctrl ctrlleft ctrlright "
     "controlleft controlright leftcontrol rightcontrol lcontrol rcontrol controlkey lcontrolkey "
     "rcontrolkey"},
    {"Alt", 18, "lalt ralt altl altr leftalt rightalt altleft altright lmenu rmenu option vkmenu"},
    {"AltGraph", 225, "altgr isolevel3shift"},
    {"Meta", 91,
     "win lwin rwin windows leftwindows rightwindows cmd cmdl cmdr lcmd rcmd command super superl "
     "superr os osleft osright metaleft metaright lmeta rmeta leftmeta rightmeta metal metar"},
    {"CapsLock", 20, "capital caps"},
    {"NumLock", 144, ""},
    {"ScrollLock", 145, "scroll"},
    {"ArrowLeft", 37, "left leftarrow arwleft dpadleft"},
    {"ArrowUp", 38, "up uparrow arwup dpadup"},
    {"ArrowRight", 39, "right rightarrow arwright dpadright"},
    {"ArrowDown", 40, "down downarrow arwdown dpaddown"},
    {"Delete", 46, "del forwarddel"},
    {"Insert", 45, "ins"},
    {"Home", 36, "movehome"},
    {"End", 35, "moveend"},
    {"GoBack", -1, "keycodeback"},
    {"GoHome", -1, "keycodehome"},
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
    {"[", 219, "bracketleft openbracket oemopenbrackets oem4 leftbrace leftbracket"},
    {"]", 221, "bracketright closebracket oemclosebrackets oem6 rightbrace rightbracket"},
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
    static const char *const prefixes[] = {
        "key.",    "key_",     "keys.",           "key",        "vk_",       "digit",
        "numpad_", "numpad ",  "numpad",          "kp_",        "num_",      "num ",
        "num",     "keycode_", "keycode_numpad_", "key_kp",     "vk_numpad", "vc_",
        "xk_",     "qt::key_", "qt.key_",         "qt.key.key_"};
    for (size_t i = 0; !name && i < G_N_ELEMENTS(prefixes); i++)
        if (g_ascii_strncasecmp(bare, prefixes[i], strlen(prefixes[i])) == 0)
            name = named_key(bare + strlen(prefixes[i]));
    return name ? name : g_strdelimit(g_steal_pointer(&bare), " \t\r\n", '_');
}

const char *button_canonical(const char *spelling)
{
    g_autofree char *folded = text_fold(spelling);
    if (word_in_list(folded, "left buttonleft leftbutton lbutton primary lmb btnleft qtleftbutton"))
        return "left";
    if (word_in_list(folded,
                     "right buttonright rightbutton rbutton secondary rmb btnright qtrightbutton"))
        return "right";
    return word_in_list(folded,
                        "middle buttonmiddle middlebutton mbutton mmb btnmiddle qtmiddlebutton")
               ? "middle"
               : NULL;
}

#define INPUT(KIND, ...)                                                                           \
    {                                                                                              \
        EVENT_NAME_INPUT, .kind = (KIND), __VA_ARGS__                                              \
    }
#define INPUT_OR_ACTION(KIND, ...)                                                                 \
    {                                                                                              \
        EVENT_NAME_INPUT_OR_ACTION, .kind = (KIND), __VA_ARGS__                                    \
    }

/* The spellings are folded by text_fold(). Windows reports a double click's second press as DBLCLK,
 * and Qt as DblClick. */
static const struct {
    EventName name;
    const char *spellings;
} events[] = {
    {INPUT(EVENT_KEY_DOWN), "keydown keypressed keyboarddown kd syskeydown keysysdown"},
    {INPUT(EVENT_KEY_UP), "keyup keyrelease keyreleased keyboardup ku syskeyup keysysup"},
    {{EVENT_NAME_KEYSTROKE, .kind = EVENT_KEY_DOWN},
     "keypress keystroke key keyboard keyevent keytyped wmchar wmsyschar"},
    {{EVENT_NAME_KEY_STATE, EVENT_KEY_DOWN, .key_coder = "Linux"}, "evkey"},
    {INPUT(EVENT_MOUSE_MOVE, .family = FAMILY_MOUSE), "mousemove"},
    {INPUT(EVENT_MOUSE_DOWN, .family = FAMILY_MOUSE), "mousedown"},
    {INPUT(EVENT_MOUSE_UP, .family = FAMILY_MOUSE), "mouseup"},
    {INPUT(EVENT_MOUSE_MOVE, .family = FAMILY_POINTER), "pointermove"},
    {INPUT(EVENT_MOUSE_DOWN, .family = FAMILY_POINTER), "pointerdown"},
    {INPUT(EVENT_MOUSE_UP, .family = FAMILY_POINTER), "pointerup"},
    {INPUT(EVENT_MOUSE_MOVE, .family = FAMILY_TOUCH), "touchmove"},
    {INPUT(EVENT_MOUSE_DOWN, .family = FAMILY_TOUCH), "touchstart touchbegin"},
    {INPUT(EVENT_MOUSE_UP, .family = FAMILY_TOUCH), "touchend"},
    {INPUT(EVENT_MOUSE_MOVE), "mousemoved mousemovement mousemotion mousedrag mousedragged "
                              "motionnotify leftmousedragged rightmousedragged"},
    {INPUT(EVENT_MOUSE_DOWN), "mousepress mousepressed buttondown buttonpress mousebuttondown "
                              "mousebuttonpress mousebuttondblclick"},
    {INPUT(EVENT_MOUSE_UP),
     "mouserelease mousereleased buttonup buttonrelease mousebuttonup mousebuttonrelease"},
    {INPUT(EVENT_MOUSE_DOWN, .name = "left"),
     "lbuttondown lbuttondblclk leftmousedown mouseleftdown"},
    {INPUT(EVENT_MOUSE_UP, .name = "left"), "lbuttonup leftmouseup mouseleftup"},
    {INPUT(EVENT_MOUSE_DOWN, .name = "right"),
     "rbuttondown rbuttondblclk rightmousedown mouserightdown"},
    {INPUT(EVENT_MOUSE_UP, .name = "right"), "rbuttonup rightmouseup mouserightup"},
    {INPUT(EVENT_MOUSE_DOWN, .name = "middle"), "mbuttondown mbuttondblclk mousemiddledown"},
    {INPUT(EVENT_MOUSE_UP, .name = "middle"), "mbuttonup mousemiddleup"},
    {INPUT(EVENT_GAZE), "gaze gazesample gazepoint"},
    {INPUT(EVENT_ACTION), "action"},
    {INPUT_OR_ACTION(EVENT_MOUSE_MOVE), "move moved movement motion drag dragged actionmove"},
    {INPUT_OR_ACTION(EVENT_CLICK), "click clicked mouseclick mouseclicked tap"},
    {INPUT_OR_ACTION(EVENT_CLICK, .name = "left"), "leftclick"},
    {INPUT_OR_ACTION(EVENT_CLICK, .name = "right"), "rightclick contextmenu"},
    {INPUT_OR_ACTION(EVENT_SCROLL), "scroll scrolled wheel mousewheel mousescroll scrollwheel"},
    {INPUT_OR_ACTION(EVENT_SCROLL, .name = "up"), "scrollup wheelup"},
    {INPUT_OR_ACTION(EVENT_SCROLL, .name = "down"), "scrolldown wheeldown"},
    {{EVENT_NAME_KEY_OR_BUTTON, .kind = EVENT_KEY_DOWN}, "down press pressed"},
    {{EVENT_NAME_KEY_OR_BUTTON, .kind = EVENT_KEY_UP}, "up release released"},
    {{EVENT_NAME_KEY_OR_BUTTON, EVENT_KEY_DOWN, .key_coder = "Android"},
     "actiondown actionpointerdown"},
    {{EVENT_NAME_KEY_OR_BUTTON, EVENT_KEY_UP, .key_coder = "Android"}, "actionup actionpointerup"},
    {{.focus = FOCUS_ENTERS}, "focus focusin"},
    {{.focus = FOCUS_LEAVES}, "blur focusout submit"},
};

/* What toolkits put before those names, folded. */
static const struct {
    const char *prefix, *key_coder;
} toolkits[] = {
    {"wm", NULL},
    {"native", "JNativeHook"},
    {"qeventtype", "Qt"},
    {"qevent", "Qt"},
    {"kcgevent", "macOS"},
    {"nseventtype", "macOS"},
    {"sdlevent", "SDL"},
    {"sdl", "SDL"},
    {"gdk", "GDK"},
    {"xiraw", "X11"},
    {"xi", "X11"},
    {"raw", "X11"},
    {"motionevent", "Android"},
    {"keyevent", "Android"},
};

static EventName known_event(const char *folded)
{
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        if (word_in_list(folded, events[i].spellings))
            return events[i].name;
    return (EventName){.category = EVENT_NAME_UNKNOWN};
}

EventName event_name_parse(const char *spelling)
{
    g_autofree char *folded = text_fold(spelling);
    EventName name = known_event(folded);
    for (size_t i = 0; name.category == EVENT_NAME_UNKNOWN && i < G_N_ELEMENTS(toolkits); i++) {
        if (*folded != *toolkits[i].prefix || !g_str_has_prefix(folded, toolkits[i].prefix))
            continue;
        EventName rest = known_event(folded + strlen(toolkits[i].prefix));
        rest.key_coder = toolkits[i].key_coder;
        if (rest.category != EVENT_NAME_UNKNOWN && rest.kind != EVENT_ACTION)
            return rest;
    }
    return name;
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
