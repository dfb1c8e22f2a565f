#include "import/passwords.h"

#include "base/text.h"

#define BESIDE_PASS                                                                                \
    "old new current confirm repeat retype again enter your user login admin txt input"

static bool contains_any(const char *text, const char *const *parts)
{
    g_autofree char *folded = text_fold(text);
    for (; *parts; parts++)
        if (strstr(folded, *parts))
            return true;
    return false;
}

/* The runs of ASCII letters in lower case, with "userPwd" as two. The caller frees them. */
static char **split_words(const char *text)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (at > text && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(spaced, ' ');
        g_string_append_c(spaced, g_ascii_isalpha(*at) ? g_ascii_tolower(*at) : ' ');
    }
    return g_strsplit(spaced->str, " ", -1);
}

bool password_named(const char *text)
{
    if (!text || !*text)
        return false;
    static const char *const parts[] = {"password",   "passwd",     "passcode",     "passphrase",
                                        "passwort",   "kennwort",   "motdepasse",   "contraseña",
                                        "wachtwoord", "lösenord",   "salasana",     "hasło",
                                        "пароль",     "密码",       "パスワード",   "비밀번호",
                                        "pwd",        "securetext", "securitycode", NULL};
    if (contains_any(text, parts))
        return true;
    g_auto(GStrv) words = split_words(text);
    bool pass = false;
    bool other = false;
    for (char **word = words; *word; word++) {
        if (text_among(*word, "pw psw pswd pin pincode cvv cvc senha"))
            return true;
        g_autofree char *stem = g_str_has_suffix(*word, "pass")
                                    ? g_strndup(*word, strlen(*word) - strlen("pass"))
                                    : NULL;
        if (stem && *stem && text_among(stem, BESIDE_PASS))
            return true;
        pass |= g_str_equal(*word, "pass");
        other |= **word && !text_among(*word, "pass " BESIDE_PASS);
    }
    return pass && (!other || !strchr(text, ' ')); /* a rail pass is none */
}

static bool is_of_element(const char *heading)
{
    static const char *const parts[] = {"target",  "element", "field", "input",
                                        "control", "widget",  NULL};
    return contains_any(heading, parts);
}

static bool is_locator(const char *heading)
{
    static const char *const parts[] = {"xpath", "selector", "locator", NULL};
    return contains_any(heading, parts);
}

/* What a typing study asked for or got may speak of a password, and is none. */
static bool is_of_prose(const char *heading)
{
    static const char *const parts[] = {"sentence",  "phrase",    "userinput", "inputstream",
                                        "typedtext", "texttyped", NULL};
    return contains_any(heading, parts);
}

PasswordClue password_clue_of(const char *heading)
{
    g_autofree char *folded = text_fold(heading);
    bool own_name = g_str_has_suffix(folded, "name") && !strstr(folded, "tag") &&
                    !strstr(folded, "node") && !strstr(folded, "class");
    if (password_named(heading))
        return CLUE_FLAG;
    if (is_of_prose(heading))
        return CLUE_NONE;
    if (is_locator(heading) ||
        (is_of_element(heading) && (g_str_has_suffix(folded, "id") || own_name)))
        return CLUE_IDENTITY;
    static const char *const parts[] = {"placeholder", "autocomplete", "type",
                                        "name",        "class",        NULL};
    return is_of_element(heading) || contains_any(heading, parts) || g_str_equal(folded, "id")
               ? CLUE_WORDS
               : CLUE_NONE;
}

char *password_scrub(const char *text, const char *password)
{
    if (!text)
        return NULL;
    GString *result = g_string_new(text);
    if (password && strlen(password) >= SHORTEST_PASSWORD)
        g_string_replace(result, password, "•••", 0);
    return g_string_free(result, false);
}
