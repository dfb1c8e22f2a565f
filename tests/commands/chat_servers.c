/* Summaries by an OpenAI-compatible server: a mock server that follows a script. */
#include "tests/commands/loopback.h"
#include "tests/commands/traces.h"
#include "tests/support/logs.h"

#include <sys/socket.h>
#include <unistd.h>

enum { HANG_UP = -1, SILENCE = -2, NONSENSE = -3, BLANK = -4, HOLD = -5, CUT = -6 };

typedef struct {
    int port, listener;
    const int *script; /* a status or a fault for each chat request; after its 0, all is well */
    const char *models;
    GThread *thread;
    GString *log;
} Stub;

static void reply(int client, int status, const char *body)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    g_string_printf(whole,
                    "HTTP/1.1 %d X\r\nLocation: /elsewhere\r\nContent-Length: %zu\r\nConnection: "
                    "close\r\n\r\n%s",
                    status, strlen(body), body);
    loopback_send(client, whole);
}

/* It names the offer that the prompt ends with, or else its last placeholder. */
static void complete(int client, const char *request)
{
    const char *offer = g_strrstr(request, "Offer ");
    offer = offer ? offer : g_strrstr(request, "VALUE_");
    g_autofree char *body =
        g_strdup_printf("{\"choices\":[{\"message\":{\"content\":\"%s %.7s.\"}}]}",
                        strstr(request, "Group the last") ? "- Search\\n- Open" : "Take",
                        offer ? offer : "nothing");
    reply(client, 200, body);
}

static void *serve(void *data)
{
    Stub *stub = data;
    int held = -1;
    g_autofree char *held_request = NULL;
    for (int client = 0; (client = accept4(stub->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        g_autofree char *request = loopback_read(client);
        g_string_append(stub->log, request);
        bool lists = g_str_has_prefix(request, "GET /v1/models");
        int action = lists || !*stub->script ? 200 : *stub->script++;
        if (action == HOLD) { /* until another request has been answered */
            held = client;
            g_free(held_request);
            held_request = g_steal_pointer(&request);
            continue;
        }
        if (lists)
            reply(client, 200, stub->models);
        else if (action == 200)
            complete(client, request);
        else if (action == SILENCE)
            recv(client, &(char){0}, 1, 0);
        else if (action == NONSENSE || action == BLANK)
            reply(client, 200,
                  action == BLANK ? "{\"choices\":[{\"message\":{\"content\":null}}]}" : "<html>");
        else if (action == CUT)
            reply(client, 200,
                  "{\"choices\":[{\"message\":{\"content\":\"Take "
                  "the\"},\"finish_reason\":\"length\"}]}");
        else if (action != HANG_UP)
            reply(client, action, "{\"error\":{\"message\":\"past the context of key sesame\"}}");
        close(client);
        if (held >= 0) {
            complete(held, held_request);
            close(held);
            held = -1;
        }
    }
    return NULL;
}

#define SCRIPT(...) ((const int[]){__VA_ARGS__, 0})
#define ONE_MODEL "{\"data\":[{\"id\":\"only\"}]}"

/* Runs `summarise` against a fresh mock server, and returns the requests that it got. */
static const char *summarise(const int *script, const char *models, const char *options, int status)
{
    static int port; /* the URL is part of what made a summary, so a test keeps it */
    Stub stub = {.script = script, .models = models, .log = g_string_new(NULL)};
    stub.listener = loopback_listen(&port);
    stub.thread = g_thread_new("server", serve, &stub);
    check_command(__FILE__, __LINE__,
                  format("U=http://127.0.0.1:%d; http_proxy=http://127.0.0.1:%d/proxy no_proxy= "
                         "ACTLEX_API_KEY=sesame "
                         "actlex summarise --with $U %s",
                         port, port, options),
                  status);
    shutdown(stub.listener, SHUT_RDWR);
    g_thread_join(stub.thread);
    close(stub.listener);
    return kept(g_string_free(stub.log, false));
}

static unsigned chats_in(const char *log)
{
    g_auto(GStrv) parts = g_strsplit(format(" %s", log), "POST /v1/chat/completions", -1);
    return g_strv_length(parts) - 1;
}

TEST(both_steps_go_to_the_server_without_the_stated_intention)
{
    import_shopping(3);
    const char *log = summarise(SCRIPT(HOLD), ONE_MODEL, "--subgoals $U/v1/chat/completions", 0);
    g_assert_cmpuint(chats_in(log), ==, 6);
    assert_has(log, "Authorization: Bearer sesame");
    assert_has(log, "\"model\":\"only\"");
    assert_has(log, "Sub-goals:\\n- Search\\n- Open Offer 2.\\nWhat was the user's task?");
    assert_lacks(log, "Buy a");
    assert_lacks(log, "POST http"); /* as a proxy would be asked */
    assert_is(rows("SELECT summary FROM summaries"), "Take Offer 1.|Take Offer 2.|Take Offer 3.");
    assert_is(rows("SELECT first_step, last_step, subgoal FROM subgoals WHERE session_id = 1"),
              "1,1,Search|2,7,Open Offer 1.");
    ok("! grep -q sesame actlex.db");
    assert_is(column(ok("actlex find take --json"), "session"), "s1|s2|s3");
    ok("actlex summarise && actlex report r.md && grep -q 'Take Offer 3' r.md");
    ok("actlex label s1 --set intention=Wander --set participant=q --set interface=shop && actlex "
       "label s2 --set "
       "interface=mall");
    assert_is(rows("SELECT session_id FROM summaries WHERE summary LIKE 'Take%'"), "1|2|3");
    assert_is(column(ok("actlex find mall --json"), "session"), "s2");
    assert_is(column(ok("actlex find --in intentions wander --json"), "session"), "s1");
    assert_is(column(ok("actlex find --in intentions tent --json"), "session"), "s3");
    assert_has(ok("actlex summarise --with rules --top 1"), "On shop, search for");
    assert_is(rows("SELECT DISTINCT made_with, subgoals_with FROM summaries"), "rules,rules");
}

TEST(a_server_gets_placeholders_for_what_few_people_typed)
{
    const char *log = UI_HEADER;
    for (int i = 0; i < 3; i++)
        log = format("%sp%d,s%d,shop,,type,searchbox,Search,red shoes\n", log, i, i);
    import_text("a.csv",
                format("%sp0,s0,shop,,type,textbox,Age,42\np0,s0,shop,,type,textbox,Name,Zoë Quux\n"
                       "p0,s0,shop,,click,link,Sign out Zoë Quux,\n",
                       log));
    const char *requests =
        summarise(SCRIPT(200), ONE_MODEL, "--subgoals $U --where \"session = 's0'\"", 0);
    g_assert_cmpuint(chats_in(requests), ==, 2);
    assert_has(requests, "red shoes");
    assert_has(requests, "Type text \\\"VALUE_1\\\" into textbox with text \\\"Age");
    assert_has(requests, "Sign out VALUE_2");
    assert_lacks(requests, "Quux");
    assert_is(rows("SELECT summary FROM summaries WHERE session_id = 1"), "Take Zoë Quux.");
    assert_has(summarise(SCRIPT(200), "", "--model other --reveal", 0), "Zoë Quux");
}

TEST(transient_faults_are_retried)
{
    import_shopping(4);
    g_assert_cmpuint(
        chats_in(summarise(SCRIPT(429, 503, HANG_UP, SILENCE), "", "--model m --timeout 1", 0)), >=,
        8);
    assert_is(rows("SELECT count(*) FROM summaries WHERE summary LIKE 'Take Offer%'"), "4");
}

TEST(a_run_that_fails_keeps_what_it_has_and_resumes)
{
    import_shopping(4);
    summarise(SCRIPT(200, 400, 200, 400), ONE_MODEL, "--requests 1", 1);
    assert_has(said(), "answered 400: past the context of key •••");
    assert_has(said(), "smaller --context");
    assert_has(said(), "stored so far: 2 sessions");
    g_assert_cmpuint(chats_in(summarise(SCRIPT(BLANK, CUT), ONE_MODEL, "--requests 1", 0)), ==, 2);
    assert_has(said(), "wrote no summary for 1 session");
    assert_has(said(), "ran out of tokens");
    assert_is(rows("SELECT session_id FROM summaries WHERE made_with = 'rules'"), "2|4");
    g_assert_cmpuint(chats_in(summarise(SCRIPT(200), "{\"data\":[{\"id\":\"new\"}]}", "", 0)), ==,
                     4);
    g_assert_cmpuint(chats_in(summarise(SCRIPT(200), "", "--model new --wording short", 0)), ==, 4);
}

TEST(permanent_faults_say_what_to_do)
{
    import_shopping(1);
    summarise(SCRIPT(401), ONE_MODEL, "", 1);
    assert_has(said(), "ACTLEX_API_KEY");
    assert_lacks(said(), "sesame");
    assert_lacks(summarise(SCRIPT(307), ONE_MODEL, "", 1), "/elsewhere");
    summarise(SCRIPT(NONSENSE), ONE_MODEL, "", 1);
    assert_has(said(), "not an OpenAI-compatible server");
    summarise(SCRIPT(200), "{\"data\":[{\"id\":\"a\"},{\"id\":\"b\"}]}", "", 2);
    assert_has(said(), "it lists a, b");
    assert_fails(2, "actlex summarise --with 'http://[x'", "malformed");
}

TEST(a_long_trace_goes_in_parts_and_raw_keys_never_go)
{
    GString *log = g_string_new("session,time_ms,action,role,label,value\n");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(log, "long,%d,click,link,Offer %d,\n", i, i / 7);
    g_string_append_printf(log, "long,60,type,textbox,Essay,%s finis\n",
                           kept(g_strnfill(3000, 'x')));
    for (int i = 0; i < 9; i++)
        g_string_append_printf(log, "taps,%d,%c,key,%c,\n", i, "zqzqzqzqz"[i], "zqzqzqzqz"[i]);
    put_file("a.csv", kept(g_string_free(log, false)));
    ok("actlex import a.csv");
    const char *requests =
        summarise(SCRIPT(200), "", "--model m --subgoals none --context 400 --reveal", 0);
    assert_has(said(), "took several prompts");
    g_assert_cmpuint(chats_in(requests), >=, 5);
    assert_has(requests, "Offer 0");
    assert_has(requests, "finis");
    assert_lacks(requests, "\\\"q\\\"");
    assert_has(rows("SELECT summary FROM summaries WHERE session_id = 1"),
               "; then take Offer 8; then");
    assert_is(rows("SELECT made_with FROM summaries WHERE session_id = 2"), "rules");
}
