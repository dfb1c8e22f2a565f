#include "import/table/secret_columns.h"

#include "util/text.h"

static bool contains_any(const char *folded, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(folded, *parts))
            return true;
    return false;
}

static bool is_of_element(const char *folded)
{
    static const char *const parts[] = {"target",  "element", "field", "input",
                                        "control", "widget",  NULL};
    return contains_any(folded, parts);
}

static bool is_locator(const char *folded)
{
    static const char *const parts[] = {"xpath", "selector", "locator", NULL};
    return contains_any(folded, parts);
}

/* What a typing study asked for or got may speak of a password, and is none. */
static bool is_of_prose(const char *folded)
{
    static const char *const parts[] = {"sentence",  "phrase",    "userinput", "inputstream",
                                        "typedtext", "texttyped", NULL};
    return contains_any(folded, parts);
}

SecretHint secret_hint_from_heading(const char *heading, bool is_usual)
{
    g_autofree char *folded = text_fold(heading);
    bool own_name = g_str_has_suffix(folded, "name") && !strstr(folded, "tag") &&
                    !strstr(folded, "node") && !strstr(folded, "class");
    if (!is_usual && is_password_field(heading))
        return SECRET_HINT_FLAG;
    if (is_of_prose(folded))
        return SECRET_HINT_NONE;
    if (is_locator(folded) ||
        (is_of_element(folded) && (g_str_has_suffix(folded, "id") || own_name)))
        return SECRET_HINT_IDENTITY;
    static const char *const parts[] = {"placeholder", "autocomplete", "type", "arialabel",
                                        "name",        "class",        NULL};
    return is_of_element(folded) || contains_any(folded, parts) || g_str_equal(folded, "id")
               ? SECRET_HINT_WORDS
               : SECRET_HINT_NONE;
}
