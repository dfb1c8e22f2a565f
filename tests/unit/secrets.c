/* Secrets by their form and by their field's words. */
#include "data/secrets.h"
#include "data/secret_fields.h"
#include "tests/support/test.h"

TEST(addresses_cards_and_keys_are_taken_out_of_any_text)
{
    static const char *const cases[][2] = {
        {"https://bob:pw@a.test/x?t=1#f", "https://a.test/x"},
        {"see https://a.test/x#access_token=1 now", "see https://a.test/x now"},
        {"https://a.test/#/cart/7?code=1", "https://a.test/#/cart/7"},
        {"https://a.test/?x=1#!/cart", "https://a.test/#!/cart"},
        {"https://a.test/s?name=Jane Roe", "https://a.test/s"},
        {"go to a.test/s?name=Jane Roe&id=7 now", "go to a.test/s now"},
        {"/reset?abc123", "/reset"},
        {"myapp://login?code=1", "myapp://login"},
        {"a.test/go/b.test%2F%3Ftoken%3D1", "a.test/go/b.test%2F"},
        {"card 4539-1488-0343-6467 12/27", "card ••• 12/27"},
        {"4539\u00a01488\u00a00343\u00a06467", "•••"},
        {"3782 822463 10005", "•••"},
        {"Bearer eyJhbGciOiJI.eyJzdWIiOiIx.c2ln", "Bearer •••"},
    };
    g_autoptr(SecretFilter) filter = secret_filter_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(secret_filter_text(filter, cases[i][0]), cases[i][1]);
    static const char *const harmless[] = {
        "Where to?",          "div#main > a.btn#go",
        "input#a[name=x]",    "//a[@href='#']",
        "C# or F#?",          "ann@example.org",
        "4539148803436468",   "1700000000000000",
        "0.4539148803436467", "https://a.test/#/cart",
        "9:30@home",          "risk-assessment-for-the-second-quarter"};
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        assert_is(secret_filter_text(filter, harmless[i]), harmless[i]);
}

TEST(secret_fields_are_known_in_many_languages)
{
    static const char *const secret[] = {"Ange ditt LÖSENORD",
                                         "Şifre",
                                         "Nové heslo",
                                         "Mật khẩu",
                                         "Введите пароль",
                                         "請輸入密碼",
                                         "Κωδικός πρόσβασης",
                                         "كلمة المرور",
                                         "รหัสผ่าน",
                                         "비밀번호 확인",
                                         "パスワード",
                                         "cc-csc",
                                         "CVV2",
                                         "2FA code",
                                         "Enter the 6-digit code",
                                         "Kartennummer",
                                         "apiKey",
                                         "Clave",
                                         "Код из СМС",
                                         "Digit 1 of 6"};
    for (size_t i = 0; i < G_N_ELEMENTS(secret); i++)
        assert_is(is_secret_field(secret[i]) ? secret[i] : "not known", secret[i]);
    static const char *const harmless[] = {"Postal code",
                                           "Promo code",
                                           "Name on card",
                                           "The slow lane",
                                           "Palabra clave",
                                           "Parola chiave",
                                           "Search Victoria's Secret",
                                           "Shipping",
                                           "Passenger",
                                           "Boarding pass number"};
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        assert_is(is_secret_field(harmless[i]) ? "a secret" : harmless[i], harmless[i]);
}
