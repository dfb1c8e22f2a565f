/* Summaries, search and synonyms. */
#include "tests/support/encoders.h"
#include "tests/support/logs.h"

static void import_routes(void)
{
    import_text(
        "a.csv", UI_HEADER
        "p,short,eat,Plan a birthday,type,searchbox,Search,Leeds\np,short,eat,Plan a "
        "birthday,select,combobox,Guests,2 people\np,short,eat,Plan a birthday,click,button,Book a "
        "table,\n"
        "q,again,eat,,type,searchbox,Search,Leeds\nq,again,eat,,select,combobox,Guests,2 "
        "people\nq,again,eat,,click,button,Book a table,\n"
        "p,long,eat,,click,searchbox,Search,\np,long,eat,,type,searchbox,Search,Leeds\np,long,eat,,"
        "select,combobox,Guests,2 people\np,long,eat,,click,button,Book a table,\n"
        "p,twin,dine,,type,searchbox,Find,Leeds\np,twin,dine,,select,combobox,Guests,2 "
        "people\np,twin,dine,,click,button,Book a table,\n"
        "p,shoes,shop,,type,searchbox,Search,boots\np,shoes,shop,,click,button,Add to cart,\n"
        "p,blank,shop,,click,svg,,\nq,blank2,other,,click,svg,,\n");
}

TEST(a_summary_keeps_typed_and_chosen_values)
{
    import_routes();
    const char *summary = ok("actlex summarise --where \"session = 'long'\" --json");
    assert_is(column(summary, "summary"),
              "On eat, search for \"Leeds\", set Guests to 2 people, then book a table.");
    assert_is(rows("SELECT first_step, last_step FROM subgoals"), "1,2|3,3|4,4");
}

TEST(raw_typing_is_described_and_not_quoted)
{
    import_text("a.csv", format(KEY_HEADER "%s", typing("p", "s", "t", "hunter", 2)));
    import_text("b.csv",
                "participant,session,time_ms,action\np,taps,0,h\np,taps,200,u\np,taps,400,n\n");
    assert_is(column(ok("actlex summarise --json"), "summary"),
              "Type 12 characters.|Type 3 characters.");
    assert_is(ok("actlex find hunter --json"), "[]");
}

TEST(find_ranks_and_shows_why)
{
    import_routes();
    const char *hits = ok("actlex find someone adding boots --json");
    assert_is(column(hits, "session"), "shoes");
    assert_is(column(hits, "why"), "search for \"«boots»\" … «add» to cart");
    assert_has(column(hits, "summary"), "On shop");
    g_assert_cmpfloat(number(hits, "score"), >, 0);
    assert_is(column(ok("actlex find leeds on dine --top 1 --json"), "session"), "twin");
    assert_is(column(ok("actlex find leeds --where \"participant = 'q'\" --json"), "session"),
              "again");
}

TEST(a_query_is_never_syntax)
{
    import_routes();
    assert_is(column(ok("actlex find 'boots\" OR NEAR(x* -y: ^z' --json"), "session"), "shoes");
    assert_fails(2, "actlex find '*?'", "no word to search for");
}

TEST(stated_intentions_are_searched_only_when_asked)
{
    import_routes();
    assert_is(ok("actlex find birthday --json"), "[]");
    assert_lacks(ok("actlex summarise; actlex synonyms --json"), "birthday");
    assert_is(column(ok("actlex find birthday --in intentions --json"), "session"), "short");
}

TEST(synonyms_come_in_three_kinds)
{
    import_routes();
    const char *pairs = ok("actlex synonyms --spans sessions --json");
    assert_is(column(pairs, "a"), "short|again|long|short|again");
    assert_is(column(pairs, "b"), "long|long|twin|twin|twin");
    assert_is(column(pairs, "kind"), "strategy|strategy|usability|pattern|pattern");
    assert_is(column(pairs, "shorter"), "short|again|twin|null|null");
    assert_lacks(ok("actlex synonyms --threshold 0 --json"), "blank");
}

TEST(the_demo_has_every_kind_and_sub_goals_come_apart)
{
    ok("actlex -w actlex.db demo");
    const char *pairs = ok("actlex synonyms --json --where \"interface <> 'shop'\"");
    assert_has(column(pairs, "kind"), "strategy");
    assert_has(column(pairs, "kind"), "usability");
    assert_has(column(pairs, "kind"), "pattern");
    assert_has(column(pairs, "span"), "session|subgoal");
    assert_lacks(column(pairs, "span"), "subgoal|session");
    assert_has(column(pairs, "a"), ":1-");
}

TEST(align_pairs_like_steps)
{
    import_routes();
    assert_is(column(ok("actlex align long twin --json"), "match"), "null|≈|=|=");
    assert_is(column(ok("actlex align long:3-4 short:3 --json"), "b"), "null|click Book a table");
    assert_fails(1, "actlex align long:9-10 short", "has only 4 steps");
}

TEST(scores_by_words_are_those_of_fts5)
{
    ok("actlex -w actlex.db demo");
    static const char *const queries[][2] = {{"booking tables", "booking OR tables"},
                                             {"type click boots", "type OR click OR boots"}};
    for (size_t q = 0; q < G_N_ELEMENTS(queries); q++) {
        /* The second search of a script uses the index that the first one cached. */
        const char *ours =
            ok("printf 'find cart\\nfind %s --top 99\\n' | actlex run - --json | tail -n 1",
               queries[q][0]);
        const char *theirs = ok("actlex sql --json \"SELECT -bm25(search, 1, 0.5, 1, 2) AS score "
                                "FROM search('%s') ORDER BY 1 DESC\"",
                                queries[q][1]);
        g_auto(GStrv) a = g_strsplit(column(ours, "score"), "|", -1);
        g_auto(GStrv) b = g_strsplit(column(theirs, "score"), "|", -1);
        g_assert_cmpuint(g_strv_length(a), >, 2);
        g_assert_cmpuint(g_strv_length(a), ==, g_strv_length(b));
        for (size_t i = 0; a[i] && b[i]; i++)
            g_assert_cmpfloat_with_epsilon(g_ascii_strtod(a[i], NULL) / g_ascii_strtod(b[i], NULL),
                                           1, 1e-5);
    }
}

TEST(a_search_by_meaning_finds_a_summary_and_its_vectors_go_with_it)
{
    import_routes();
    const char *query = "'On shop, search for \"boots\", then add to cart.'";
    const char *hit = ok("actlex find %s --by meaning --top 1 --json %s", query, with_model());
    assert_is(column(hit, "session"), "shoes");
    g_assert_cmpfloat_with_epsilon(number(hit, "meaning"), 1, 1e-3);
    assert_has(column(hit, "why"), "≈ On shop");
    assert_lacks(ok("actlex find birthday --json %s", with_model()), "birthday");
    assert_has(ok("actlex find plan a birthday --in intentions --by meaning %s", with_model()),
               "≈ Plan a birthday");
    assert_lacks(ok("actlex find %s --where \"interface <> 'shop'\" %s", query, with_model()),
                 "shoes");
    assert_is(rows("SELECT count(*) FROM embeddings WHERE text LIKE '%boots%'"), "2");
    ok("actlex drop shoes && ! grep -q boots actlex.db");
}

TEST(cached_search_indexes_follow_changes_to_the_sessions)
{
    import_routes();
    put_file("b.csv", UI_HEADER "p,more,shop,,type,searchbox,Search,boots\n");
    put_file("script", format("find boots %s\nimport b.csv\ndrop shoes\nfind boots --top 1 %s\n",
                              with_model(), with_model()));
    assert_is(column(ok("actlex run script --json | tail -n 1"), "session"), "more");
}

TEST(more_like_this_leaves_the_session_itself_out)
{
    import_routes();
    assert_is(ok("actlex find --like short --top 3 --json | grep -o '\"session\":\"[a-z]*' | cut "
                 "-c 12- | sort | xargs"),
              "again long twin");
    assert_is(column(ok("actlex find --like twin:1 --top 1 --json"), "matched"), "search leeds");
    assert_fails(2, "actlex find boots --like short", "or else --like");
    assert_fails(1, "actlex find --like nobody", "no session is called");
}

TEST(pairs_are_grouped_into_intentions_whose_routes_can_be_aligned)
{
    import_routes();
    const char *groups =
        ok("actlex export i.json 'synonyms --spans sessions' --table 2 && cat i.json");
    assert_has(groups, "\"routes\":3,\"interfaces\":2,\"fewest_steps\":3,\"most_steps\":4,\"uses\":"
                       "4,\"participants\":2,");
    assert_is(column(groups, "shortest"), "short");
    assert_is(column(ok("actlex routes long twin short:2-3 --json"), "route"),
              "short:2-3|twin|long");
    const char *by_meaning = "actlex synonyms --spans sessions --by meaning --json";
    assert_has(column(ok("%s --threshold 0 %s", by_meaning, with_model()), "b"), "long|long");
    assert_is(ok("%s --threshold 1 %s", by_meaning, with_model()), "[]");
}

TEST(windows_of_one_session_pair_only_if_they_do_not_overlap)
{
    import_text("a.csv", UI_HEADER
                "p,s,shop,,type,searchbox,Search,boots\np,s,shop,,click,button,Add to cart,\n"
                "p,s,shop,,type,searchbox,Find,boots\np,s,shop,,click,button,Add to cart,\n");
    const char *pairs = ok("actlex synonyms --windows all --threshold 0.1 --json");
    assert_is(column(pairs, "a"), "s:1-2");
    assert_is(column(pairs, "b"), "s:3-4");
    assert_has(ok("actlex report r.md && cat r.md"), "--windows all");
    assert_fails(2, "actlex synonyms --windows 1", "2 or more");
}

TEST(score_grades_summaries_and_search)
{
    import_routes();
    ok("actlex label shoes --set 'intention=On shop, search for \"boots\", then add to cart.'");
    const char *grades = ok("actlex score --where \"session = 'shoes'\" --json %s", with_model());
    static const char *const keys[] = {"cosine", "bleu", "rouge1", "rouge2", "rougeL", "meteor"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_assert_cmpfloat_with_epsilon(number(grades, keys[i]), 1, 1e-3);
    assert_is(column(ok("actlex score --json"), "cosine"), "null");
    assert_has(said(), "there is no cosine");
    assert_has(ok("actlex score retrieval --json"),
               "\"queries\":2,\"sessions\":7,\"recall1\":0.5,");
    put_file("q.csv", "My queries\n\nQuery;Session\nboots;shoes\n;\nleeds on eat;again\n");
    assert_has(ok("actlex score --queries q.csv --json"),
               "\"recall1\":0.5,\"recall5\":1,\"recall10\":1,\"mrr\":0.75}");
    put_file("q.csv", "session,query\nnobody,boots\n");
    assert_fails(1, "actlex score --queries q.csv", "q.csv:2: no session is called");
    assert_fails(1, "actlex score --where \"session = 'twin'\"", "has a stated intention");
}

TEST(matched_words_do_not_spell_out_a_masked_address)
{
    import_text("a.csv", UI_HEADER "p,one,x,,type,textbox,Email,zed@clinic.example\np,two,x,,type,"
                                   "textbox,Email,zed@clinic.example\n");
    const char *hits = ok("actlex export h.json 'find --like one' && cat h.json");
    assert_is(column(hits, "session"), "two");
    assert_lacks(hits, "clinic");
}

TEST(retrieval_is_scored_on_a_sample_of_many_intentions)
{
    /* Only the later half of the intentions share a word with their session. */
    g_autoptr(GString) log = g_string_new("participant,session,intention,event,action,label\n");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(log, "p,s%d,%s%d,action,click,item%d\n", i,
                               i < 1500 ? "other" : "item", i, i);
    import_text("a.csv", log->str);
    const char *scores = ok("actlex score retrieval --by words --json");
    assert_has(said(), "a random sample of the 3,000 intentions");
    g_assert_cmpfloat(number(scores, "queries"), ==, 2000);
    g_assert_cmpfloat(number(scores, "sessions"), ==, 3000);
    g_assert_cmpfloat_with_epsilon(number(scores, "recall1"), 0.5, 0.03);
}

TEST(one_good_match_outweighs_two_poor_ones)
{
    import_text(
        "a.csv", UI_HEADER
        "p,a,x,,type,textbox,Flight origin,New York City\np,a,x,,click,textbox,Flight "
        "destination,\n"
        "p,b,x,,click,textbox,Flight number,\np,b,x,,type,textbox,Flight origin,new york\n");
    assert_is(column(ok("actlex align a b --json"), "match"), "null|≈|null");
}
