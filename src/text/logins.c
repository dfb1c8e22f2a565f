#include "text/logins.h"

#include "text/words.h"
#include "util/text.h"

/* The first word or two of a control's label, joined. */
#define LOGIN_LABELS                                                                               \
    "login logon signin anmelden einloggen connexion seconnecter iniciarsesión accedi inloggen "  \
    "войти ログイン 登录 로그인"
#define LOGOUT_LABELS                                                                              \
    "logout logoff signout signoff abmelden ausloggen déconnexion sedéconnecter cerrarsesión "  \
    "esci uitloggen выйти ログアウト 退出登录 로그아웃"

enum {
    LOGIN_REACH = 12, /* the steps of a route in which its login must come */
    MIN_OTHER_STEPS = 2,
};

static bool is_click_on(const Event *step, const char *labels)
{
    if (!step->label || step->value)
        return false;
    g_autoptr(GPtrArray) words = words_split(step->label);
    if (words->len == 0)
        return false;
    g_autofree char *two =
        g_strconcat(words->pdata[0], words->len > 1 ? words->pdata[1] : "", NULL);
    return word_in_list(words->pdata[0], labels) || word_in_list(two, labels);
}

/* A "Sign in" sends a form if typing comes just before it, or before a box such as "Remember me".
 */
static bool sends_login_form(const Route *route, size_t index)
{
    bool follows_typing = false;
    for (size_t back = 1; back <= MIN(index, 2); back++)
        follows_typing |= g_strcmp0(route->steps[index - back].name, "type") == 0;
    return follows_typing && is_click_on(&route->steps[index], LOGIN_LABELS);
}

Route route_without_login(const Route *route)
{
    size_t first = 0;
    for (size_t i = 0; i < MIN(route->count, LOGIN_REACH); i++)
        first = sends_login_form(route, i) ? i + 1 : first;
    size_t end = route->count;
    while (end > first && is_click_on(&route->steps[end - 1], LOGOUT_LABELS))
        end--;
    Route rest = {route->interface, route->steps + first, end - first};
    return rest.count >= MIN_OTHER_STEPS && route_has_label(&rest) ? rest : *route;
}
