#include "import/passwords.h"

#include "base/text.h"

static bool contains_any(const char *text, const char *const *parts)
{
    g_autofree char *folded = text_fold(text);
    for (; *parts; parts++)
        if (strstr(folded, *parts))
            return true;
    return false;
}

bool password_named(const char *text)
{
    if (!text || !*text)
        return false;
    static const char *const parts[] = {"password",   "passwd",       "passcode",   "passphrase",
                                        "passwort",   "kennwort",     "motdepasse", "contraseña",
                                        "wachtwoord", "lösenord",     "salasana",   "hasło",
                                        "пароль",     "密码",         "パスワード", "비밀번호",
                                        "securetext", "securitycode", NULL};
    if (contains_any(text, parts))
        return true;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (text_among(g_strcanon(lower, G_CSET_a_2_z, ' '), "pass pw"))
        return true;
    /* In India a PIN code is a postal code. */
    return (text_among("pin", lower) && !strstr(lower, "pin code")) || text_among("pwd", lower) ||
           text_among("cvv", lower) || text_among("cvc", lower) || text_among("senha", lower);
}

bool password_may_be_named_in(const char *heading)
{
    static const char *const parts[] = {
        "target", "element",     "field",        "input", "xpath", "selector", "control",
        "widget", "placeholder", "autocomplete", "type",  "name",  "class",    NULL};
    return contains_any(heading, parts) || g_ascii_strcasecmp(heading, "id") == 0;
}

char *password_scrub(const char *text, const char *password)
{
    if (!text)
        return NULL;
    GString *result = g_string_new(text);
    if (password && strlen(password) >= 3)
        g_string_replace(result, password, "•••", 0);
    return g_string_free(result, false);
}
