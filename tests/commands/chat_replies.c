/* What is stored of a server's replies, in the shapes that the services document. */
#include "llm/prompts.h"
#include "tests/commands/loopback.h"
#include "tests/commands/traces.h"

#include <sys/socket.h>
#include <unistd.h>

/* The mock server gives the reply of the first rule that fits a request, or else a good answer. */
typedef struct {
    const char *if_has; /* text in the request; NULL ends a list of rules */
    const char *status; /* and any headers after it */
    const char *body;   /* with ' for " */
} Rule;

#define RULES(...) ((const Rule[]){__VA_ARGS__, {NULL, NULL, NULL}})
#define CHOICE(members) "{'choices':[{" members "}]}"
#define SAYS(text, reason) CHOICE("'message':{'content':'" text "'},'finish_reason':'" reason "'")

typedef struct {
    int listener;
    const Rule *rules;
    GString *log;
} StandIn;

static void *serve(void *data)
{
    const StandIn *server = data;
    for (int client = 0; (client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         close(client)) {
        g_autofree char *request = loopback_read(client);
        g_string_append(server->log, request);
        const Rule *rule = server->rules;
        while (rule->if_has && !strstr(request, rule->if_has))
            rule++;
        g_autofree char *body = g_strdup(rule->if_has ? rule->body : SAYS("Buy it.", "stop"));
        g_autoptr(GString) reply = g_string_new(NULL);
        g_string_printf(reply, "HTTP/1.1 %s\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
                        rule->if_has ? rule->status : "200", strlen(body),
                        g_strdelimit(body, "'", '"'));
        loopback_send(client, reply);
    }
    return NULL;
}

/* Runs a command in which $U is the mock server's URL, and returns the requests that it made. */
static const char *run_against(const Rule *rules, const char *command, int status)
{
    int port = 0;
    StandIn server = {loopback_listen(&port), rules, g_string_new(NULL)};
    GThread *thread = g_thread_new("server", serve, &server);
    check_command(__FILE__, __LINE__, format("U=http://127.0.0.1:%d; %s --model m", port, command),
                  status);
    shutdown(server.listener, SHUT_RDWR);
    g_thread_join(thread);
    close(server.listener);
    return kept(g_string_free(server.log, false));
}

#define SUMMARISE "actlex summarise --with rules >/dev/null && actlex summarise --with $U"
#define STORED "SELECT session_id, summary FROM summaries WHERE made_with <> 'rules'"

static unsigned count_of(const char *log, const char *part)
{
    g_auto(GStrv) pieces = g_strsplit(format(" %s", log), part, -1);
    return g_strv_length(pieces) - 1;
}

TEST(an_unfinished_answer_is_not_stored_and_costs_no_other_session)
{
    static const char *const cases[][2] = {
        {SAYS("Buy a", "content_filter"), "filtered, refused or broke off"},
        {SAYS("Buy a", "error"), "broke off"},
        {SAYS("Buy a", "abort"), "broke off"},
        {SAYS("Buy a", "tool_calls"), "broke off"},
        {SAYS("Buy a", "some_new_reason"), "broke off"},
        {CHOICE("'finish_reason':'content_filter'"), "broke off"},
        {CHOICE("'message':{'content':'Buy a'},'error':{'code':502}"), "broke off"},
        {CHOICE("'message':{'content':null,'refusal':'No.'},'finish_reason':'stop'"), "refused"},
        {SAYS("They typed tent.\\nThen they", "length"), "ran out of tokens"},
        {SAYS("Buy a", "model_length"), "ran out of tokens"},
        {"{'choices':[{'message':{'content':'Buy a'}}],'usage':{'completion_tokens':4096}}",
         "ran out of tokens"},
        {CHOICE("'message':{'content':null,'reasoning_content':'Hm.'}"), "wrote no summary"},
        {CHOICE("'message':{'content':'A tent?','reasoning':'A tent?'}"), "wrote no summary"},
        {SAYS("I cannot help with that.", "stop"), "wrote no summary"},
    };
    import_shopping(2);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_against(RULES({"Offer 1", "200", cases[i][0]}), SUMMARISE " --requests 1", 0);
        assert_has(said(), cases[i][1]);
        assert_is(rows(STORED), "2,Buy it.");
    }
    run_against(RULES({"Group the last", "200", SAYS("- Search\\n- Open\\n- Pa", "length")}),
                SUMMARISE " --subgoals $U", 0);
    assert_is(rows("SELECT DISTINCT subgoals_with FROM summaries"), "rules");
}

TEST(a_finished_answer_is_read_in_each_services_shape)
{
    static const char *const bodies[] = {
        SAYS("Get a tent.", "eos"),
        SAYS("Get a tent.", "eos_token"),
        SAYS("Get a tent.", "STOP"),
        CHOICE("'message':{'content':'Get a tent.','refusal':null,'reasoning_content':'Hm.'}"),
        "{'error':null,'choices':[{'message':{'content':'Get a tent.'},'finish_reason':null}]}",
        CHOICE(
            "'message':{'content':[{'type':'thinking','thinking':[{'type':'text','text':'Hm.'}]},"
            "{'type':'text','text':'Get a '},{'type':'text','text':'tent.'}]}"),
    };
    import_shopping(1);
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        run_against(RULES({"", "200", bodies[i]}), SUMMARISE, 0);
        assert_is(rows(STORED), "1,Get a tent.");
    }
}

TEST(the_sentence_is_found_in_whatever_surrounds_it)
{
    static const char *const wrapped[] = {
        "## Summary\n\nBuy a tent.",
        "# Camping gear\nBuy a tent.",
        "Camping gear\n====\nBuy a tent.",
        "### Buy a tent.",
        "**Purchase of Camping Gear**\n\nBuy a tent.",
        "What was the user's goal?\nBuy a tent.",
        "**User's Task**\n---\nBuy a tent.",
        "```text\nBuy a tent.\n```",
        "```Buy a tent.```",
        "```json\n{\n  \"task\": \"Buy a tent.\"\n}\n```",
        "{\"user_task\": \"Buy a tent.\"}",
        "Here's the task: Buy a tent.",
        "Here’s the task:\n\n> *Buy a tent.*",
        "Sure! Here is the user's task in one sentence: \"Buy a tent.\"",
        "Certainly! Buy a tent.",
        "Okay, here is what they did.\nBuy a tent.",
        "Based on the actions, they wanted this: Buy a tent.",
        "**Task:** Buy a tent.",
        "- **Final answer**: “Buy a tent.”",
        "**Intention: Buy a tent.**\n\nThey searched for one.",
        "What was the user's task?\n'Buy a tent.'",
        "Buy a **tent**.",
        "A tent, it seems.\n</think>\nBuy a tent.",
        "[THINK]A tent.[/THINK]Buy a tent.",
        "<thinking>\nA tent.\n</thinking>\n<answer>Buy a tent.</answer>",
        "<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>Buy a tent.<|return|>",
        "Okay, let me see. They typed tent.\nThen they paid.\n\n**Answer:** Buy a tent.",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrapped); i++)
        assert_is(kept(intention_parse(wrapped[i])), "Buy a tent.");
    static const char *const empty[] = {"",
                                        "## Summary",
                                        "```\n```",
                                        "[THINK]A tent",
                                        "<think>a</think><think>b",
                                        "Okay, so the user typed tent.\nThen they",
                                        "I'm sorry, but I can't do that.\nAsk again."};
    for (size_t i = 0; i < G_N_ELEMENTS(empty); i++)
        assert_is(kept(intention_parse(empty[i])), "");
    static const char *const whole[] = {
        "Create task: Buy milk", "Set an alarm for 7:30", "Find Sure deodorant",
        "Open my_file_name",     "Compute 2 * 3 * 4",     "Type ****",
        "Find a C# book",        "'Dune' or 'Emma'",      "预订酒店。"};
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++)
        assert_is(kept(intention_parse(whole[i])), whole[i]);
    assert_is(kept(intention_parse("**Buy a tent**\nThey searched.")), "Buy a tent");
    assert_is(kept(intention_parse("\"Search for \"tent\".\"")), "Search for \"tent\".");
}

TEST(a_list_of_subgoals_loses_its_heading_and_courtesies)
{
    import_shopping(1);
    run_against(
        RULES(
            {"Group the last", "200",
             SAYS("## Steps taken\\n```\\n* Search\\n* **Pay**\\n```\\nLet me know if that helps!",
                  "stop")}),
        SUMMARISE " --subgoals $U", 0);
    assert_is(rows("SELECT subgoal FROM subgoals"), "Search|Pay");
}

TEST(a_rejected_parameter_is_amended_for_all_later_requests)
{
    import_shopping(5);
    const Rule *reasoning =
        RULES({"\"max_tokens\"", "400",
               "{'error':{'message':'Unsupported parameter: max_tokens','param':'max_tokens'}}"},
              {"\"temperature\"", "400",
               "{'error':{'message':'Unsupported value','param':'temperature'}}"});
    const char *log = run_against(reasoning, SUMMARISE " --requests 1", 0);
    g_assert_cmpuint(count_of(log, "POST "), ==, 7);
    g_assert_cmpuint(count_of(log, "}],\"max_completion_tokens\":4096,"), ==, 5);
    run_against(reasoning, SUMMARISE " --requests 4", 0);
    g_assert_cmpuint(count_of(rows(STORED), "Buy it."), ==, 5);
    const char *too_large = "{'object':'error','message':'max_tokens is too large'}";
    log = run_against(RULES({":4096,", "400", too_large}, {":2048,", "400", too_large}), SUMMARISE,
                      0);
    g_assert_cmpuint(count_of(log, "\"temperature\":0,\"max_tokens\":1024,"), ==, 5);
    log = run_against(RULES({"", "400", "{'error':'unknown max_tokens and temperature'}"}),
                      SUMMARISE " --where 'id = 1'", 1);
    g_assert_cmpuint(count_of(log, "POST "), ==, 6);
}

TEST(an_error_gives_the_servers_own_cause_and_costs_no_other_session)
{
    static const char *const cases[][3] = {
        {"200", "{'error':{'code':400,'message':'no such provider'}}", "400: no such provider"},
        {"200", "{'error':'out of memory'}", "with an error: out of memory"},
        {"400", "{'object':'error','message':'too long','code':400}", "400: too long"},
        {"400", "[{'error':{'message':'bad region'}}]", "400: bad region"},
        {"422", "{'detail':[{'msg':'wrong role'}]}", "422: wrong role"},
        {"413", "too many bytes\n", "413: too many bytes"},
        {"403", "{'error':{'code':403,'message':'input was flagged'}}", "403: input was flagged"},
    };
    import_shopping(2);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_against(RULES({"Offer 1", cases[i][0], cases[i][1]}), SUMMARISE " --requests 1", 1);
        assert_has(said(), cases[i][2]);
        assert_lacks(said(), "ACTLEX_API_KEY");
        assert_is(rows(STORED), "2,Buy it.");
    }
}

TEST(a_server_is_not_asked_again_sooner_than_it_allows)
{
    static const char *const statuses[] = {"429 X\r\nRetry-After: 86400",
                                           "503 X\r\nRetry-After: Fri, 01 Jan 2100 00:00:00 GMT"};
    import_shopping(1);
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        const char *log = run_against(RULES({"", statuses[i], ""}), SUMMARISE, 1);
        g_assert_cmpuint(count_of(log, "POST "), ==, 1);
        assert_has(said(), "it asks for a wait of");
    }
}

TEST(an_answer_to_a_truncated_prompt_is_not_stored)
{
    GString *log = g_string_new("session,action,role,label\n");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(log, "long,click,link,Offer %d\n", i);
    put_file("a.csv", kept(g_string_free(log, false)));
    ok("actlex import a.csv");
    run_against(
        RULES({"", "200",
               "{'choices':[{'message':{'content':'Buy'}}],'usage':{'prompt_tokens':512}}"}),
        SUMMARISE " --context 9000", 1);
    assert_has(said(), "read only 512 tokens");
    assert_is(rows(STORED), "");
}

TEST(a_forecast_uses_only_a_finished_summary)
{
    static const char *const bodies[] = {SAYS("Buy a", "content_filter"),
                                         SAYS("Buy a\\nlot of", "length"), SAYS("<think>", "stop")};
    import_shopping(4);
    ok("actlex tune --base '" TINY_MODEL "' --for forecasts --epochs 1 --summaries rules");
    const char *command = "actlex forecast --with forecaster --at s1:5 --summaries $U";
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        run_against(RULES({"", "200", bodies[i]}), command, 0);
        assert_has(said(), "no summary was used at 1 point");
        assert_lacks(said(), "so far");
    }
    run_against(RULES({"", "200", SAYS("Buy a tent", "stop")}), command, 0);
    assert_has(said(), "so far: Buy a tent");
}
