#include "data/secret_fields.h"

#include "util/text.h"

/* Keywords are written as words_of() writes text: in lower case, and without accents. */
typedef struct {
    const char *const *parts; /* count anywhere, even across spaces or inside a longer word */
    const char *const *words; /* count as whole words; each has a space at both ends */
    const char *alone;        /* count only as the whole text, having other meanings too */
} Keywords;

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Keywords passwords = {
    .parts = LIST("password", "passwd", "passcode", "passphrase", "pwd", "securetext", "passwort",
                  "kennwort", "geheimzahl", "motdepasse", "codesecret", "codeconfidentiel",
                  "contrasena", "contrasenya", "contrasinal", "palavrapasse", "clavedeacceso",
                  "wachtwoord", "wagwoord", "losenord", "passord", "adgangskode", "kodeord",
                  "lykilorð", "salasana", "salasona", "slaptazod", "lozink", "zaporka", "jelszo",
                  "jelszav", "fjalekalim", "pasahitz", "cyfrinair", "pasfhocal", "katasandi",
                  "katalaluan", "matkhau", "nenosiri", "pincode", "pinkod", "пароль", "пароля",
                  "парола", "лозинк", "пинкод", "κωδικοςπροσβασης", "κωδικουπροσβασης",
                  "συνθηματικο", "סיסמה", "סיסמא", "كلمةالمرور", "كلمةالسر", "كلمةمرور", "رمزعبور",
                  "گذرواژه", "پاسورڈ", "पासवर्ड", "পাসওয়ার্ড", "கடவுச்சொல்", "รหัสผ่าน", "პაროლი",
                  "գաղտնաբառ", "密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호"),
    .words = LIST(" pw ", " psw ", " pswd ", " pin ", " senha ", " mdp ", " heslo ", " hesla ",
                  " hasło ", " hasła ", " haslo ", " geslo ", " sifre ", " sifreniz ",
                  " sifrenizi ", " sifresi ", " parool ", " parolanız ", " parolei ",
                  " nueva clave ", " su clave ", " tu clave ", " clave secreta ", " yeni parola "),
    .alone = "clave parola parole parol sandi κωδικος 암호",
};

static const Keywords other_secrets = {
    .parts = LIST(
        "onetimecode", "onetimepass", "verificationcode", "authenticationcode", "authenticatorcode",
        "securitycode", "recoverycode", "backupcode", "twofactor", "securityanswer", "einmalcode",
        "bestatigungscode", "verifizierungscode", "sicherheitscode", "codedeverification",
        "codedesecurite", "codeausageunique", "codigodeverifica", "codigodesegur",
        "codicediverifica", "codicedisicurezza", "verificatiecode", "beveiligingscode",
        "engangskod", "sakerhetskod", "sikkerhedskode", "sikkerhetskode", "kodweryfikacyjny",
        "dogrulamakodu", "guvenlikkodu", "кодподтверждения", "кодизсмс", "кодизsms", "смскод",
        "одноразовыикод", "验证码", "驗證碼", "安全码", "安全碼", "認証コード", "確認コード",
        "ワンタイム", "セキュリティコード", "인증번호", "보안코드", "cardnumber", "creditcardno",
        "creditcardnum", "cardverification", "ccnumber", "kartennummer", "prufnummer", "prufziffer",
        "numerodecarte", "numerodelacarte", "cryptogramme", "numerodetarjeta", "numerodelatarjeta",
        "numerodocartao", "numerodicarta", "numerodellacarta", "kaartnummer", "kortnummer",
        "kortinnumero", "numerkarty", "cislokarty", "kartnumarası", "номеркарты", "卡号", "卡號",
        "カード番号", "카드번호", "apikey", "apitoken", "apisecret", "accesstoken", "authtoken",
        "bearertoken", "csrf", "refreshtoken", "sessiontoken", "secretkey", "secretaccesskey",
        "privatekey", "clientsecret", "seedphrase", "recoveryphrase"),
    .words =
        LIST(" otp ", " totp ", " 2 fa ", " mfa ", " sms code ", " auth code ", " login code ",
             " digit code ", " cvv ", " cvc ", " csc ", " cvn ", " ccv ", " card no ", " card num ",
             " card code ", " cc num ", " ccnum ", " type hidden ", " input hidden "),
    .alone = "token secret hidden tan creditcard",
};

/* Words that stand beside "pass" where it means a password, and not a ticket. */
#define BESIDE_PASS                                                                                \
    "old new current confirm repeat retype again enter your user login admin txt input"

/* "userPwd2" as " user pwd 2 ". */
static GString *words_of(const char *text)
{
    g_autofree char *plain = text_without_accents(text);
    GString *words = g_string_new(" ");
    gunichar previous = ' ';
    for (const char *at = plain; *at;) {
        gunichar character = text_next_char(&at);
        bool in_word = g_unichar_isalnum(character) || g_unichar_ismark(character);
        bool breaks = !in_word || g_unichar_isdigit(character) != g_unichar_isdigit(previous) ||
                      (g_unichar_isupper(character) && g_unichar_islower(previous));
        if (breaks && words->str[words->len - 1] != ' ')
            g_string_append_c(words, ' ');
        if (in_word)
            g_string_append_unichar(words, g_unichar_tolower(character));
        previous = character;
    }
    return words->str[words->len - 1] == ' ' ? words : g_string_append_c(words, ' ');
}

static bool contains_any(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(text, *parts))
            return true;
    return false;
}

static bool has_keyword(const GString *words, const Keywords *keywords)
{
    g_autoptr(GString) joined = g_string_sized_new(words->len);
    for (const char *at = words->str; *at; at++)
        if (*at != ' ')
            g_string_append_c(joined, *at);
    return contains_any(joined->str, keywords->parts) ||
           contains_any(words->str, keywords->words) || word_in_list(joined->str, keywords->alone);
}

/* "user_pass", "oldpass" and "Old pass" name a password. "Rail pass number" does not. */
static bool says_pass(const GString *spaced, bool is_phrase)
{
    if (!strstr(spaced->str, "pass "))
        return false;
    g_auto(GStrv) words = g_strsplit(spaced->str, " ", -1);
    bool pass = false;
    bool other = false;
    for (char **word = words; *word; word++) {
        g_autofree char *stem = g_str_has_suffix(*word, "pass")
                                    ? g_strndup(*word, strlen(*word) - strlen("pass"))
                                    : NULL;
        if (stem && word_in_list(stem, BESIDE_PASS))
            return true;
        pass |= g_str_equal(*word, "pass");
        other |= g_ascii_isalpha(**word) && !word_in_list(*word, "pass " BESIDE_PASS);
    }
    return pass && !(other && is_phrase);
}

bool is_password_field(const char *text)
{
    if (!text)
        return false;
    g_autoptr(GString) words = words_of(text);
    return has_keyword(words, &passwords) || says_pass(words, strchr(text, ' '));
}

bool is_secret_field(const char *text)
{
    if (!text)
        return false;
    g_autoptr(GString) words = words_of(text);
    /* "Digit 1 of 6" is one of the boxes for a one-time code. */
    bool is_digit_box =
        g_str_has_prefix(words->str, " digit ") && g_ascii_isdigit(words->str[strlen(" digit ")]);
    return is_digit_box || has_keyword(words, &passwords) || has_keyword(words, &other_secrets) ||
           says_pass(words, strchr(text, ' '));
}

bool is_token_field(const char *heading)
{
    return g_ascii_strcasecmp(heading, "token") == 0;
}

bool is_token_name(const char *value)
{
    enum { MAX_LETTERS = 5 };
    size_t letters = strspn(value, G_CSET_A_2_Z G_CSET_a_2_z);
    return letters <= MAX_LETTERS && !value[letters];
}
