/* The gaze detectors against two human coders, and on a slow tracker. */
#include "tests/support/logs.h"

#include "util/text.h"

#include <math.h>

/* The thresholds of saccades were chosen on these participants. Those of pursuit were chosen on
 * all, and tests/reference/pursuit_search.py cross-validates them. */
#define TUNING "TH34 TL28 UH27 UH33 UL23 UL39 UL47"

typedef enum { HALF_TUNING, HALF_HELD_OUT, BOTH_HALVES } Half;

typedef struct {
    char detected[16], coded[2][16];
    Half half;
} Judgement;

/* One for each sample that `log`, a shell command, prints. The workspace has those samples, and
 * its events come in the order of their recordings. */
static GArray *judge(const char *log, const char *detector)
{
    g_auto(GStrv) samples = g_strsplit(
        ok("%s | tr -d '\\r' | awk -F, -v OFS=, '{ print $1, $2, $(NF - 7), $(NF - 1), $NF }'",
           log),
        "\n", -1);
    g_auto(GStrv) events = g_strsplit(
        ok("actlex gaze --px-per-degree 32.3 --detector %s --csv | cut -d, -f1,3-5", detector),
        "\n", -1);
    GArray *judgements = g_array_new(false, false, sizeof(Judgement));
    char **next = events + 1;
    g_auto(GStrv) event = NULL; /* session, kind, start, end */
    for (char **line = samples + 1; *line; line++) {
        g_auto(GStrv) sample = g_strsplit(*line, ",", -1);
        double ms = g_ascii_strtod(sample[2], NULL);
        for (; *next; next++) {
            g_auto(GStrv) coming = g_strsplit(*next, ",", -1);
            if (!g_str_equal(coming[0], sample[1]) || g_ascii_strtod(coming[2], NULL) > ms + 1e-4)
                break;
            g_strfreev(event);
            event = g_steal_pointer(&coming);
        }
        Judgement judgement = {.half =
                                   word_in_list(sample[0], TUNING) ? HALF_TUNING : HALF_HELD_OUT};
        if (event && g_str_equal(event[0], sample[1]) &&
            ms <= g_ascii_strtod(event[3], NULL) + 1e-4)
            g_strlcpy(judgement.detected, event[1], sizeof judgement.detected);
        for (size_t coder = 0; coder < 2; coder++)
            g_strlcpy(judgement.coded[coder],
                      g_str_equal(sample[3 + coder], "pso") ? "wobble" : sample[3 + coder],
                      sizeof judgement.coded[coder]);
        g_array_append_val(judgements, judgement);
    }
    g_assert_null(*next);
    return judgements;
}

/* Cohen's kappa for one kind against all others, averaged over the coders. */
static double kappa(const GArray *judgements, Half half, const char *kind)
{
    double sum = 0;
    for (size_t coder = 0; coder < 2; coder++) {
        double counts[2][2] = {0};
        for (size_t i = 0; i < judgements->len; i++) {
            const Judgement *one = &g_array_index(judgements, Judgement, i);
            counts[g_str_equal(one->detected, kind)][g_str_equal(one->coded[coder], kind)] +=
                half == BOTH_HALVES || half == one->half;
        }
        sum += 2 * (counts[0][0] * counts[1][1] - counts[0][1] * counts[1][0]) /
               ((counts[1][1] + counts[1][0]) * (counts[1][0] + counts[0][0]) +
                (counts[1][1] + counts[0][1]) * (counts[0][1] + counts[0][0]));
    }
    return sum / 2;
}

TEST(the_detectors_agree_with_the_coders)
{
    static const struct {
        const char *name;
        double fixations, saccades;
    } detectors[] = {
        {"peaks", 0.79, 0.84}, {"idt", 0.53, 0.51}, {"idt-paper", 0.37, 0.40}, {"ivt", 0.63, 0.54}};
    static const char *const halves[] = {"tuning", "held out", "all"};
    if (!import_real("coded-gaze.csv.gz"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(detectors); i++) {
        g_autoptr(GArray) judgements =
            judge("gzip -dc \"$ACTLEX_DATA/coded-gaze.csv.gz\"", detectors[i].name);
        g_assert_cmpuint(judgements->len, ==, 63849);
        for (Half half = HALF_TUNING; half <= BOTH_HALVES; half++) {
            double fixations = kappa(judgements, half, "fixation");
            double saccades = kappa(judgements, half, "saccade");
            g_test_message("%s, %s: fixations %.3f, saccades %.3f, wobbles %.3f, blinks %.3f",
                           detectors[i].name, halves[half], fixations, saccades,
                           kappa(judgements, half, "wobble"), kappa(judgements, half, "blink"));
            g_assert_cmpfloat(fixations, >=, detectors[i].fixations);
            g_assert_cmpfloat(saccades, >=, detectors[i].saccades);
        }
        if (i == 0) /* what it reaches with all pursuit counted as fixation, less 0.01 */
            g_assert_cmpfloat(kappa(judgements, BOTH_HALVES, "fixation"), >=, 0.826);
    }
}

TEST(pursuit_agrees_with_the_coders_on_fast_and_slow_trackers)
{
    static const struct {
        int every; /* one sample of so many is kept */
        double pursuit;
    } rates[] = {{1, 0.6}, {2, 0.6}, {8, 0.55}};
    if (!import_real("coded-pursuit.csv.gz"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        ok("gzip -dc \"$ACTLEX_DATA/coded-pursuit.csv.gz\" | awk '(NR - 1) %% %d == 0' > kept.csv "
           "&& "
           "rm actlex.db && actlex import kept.csv",
           rates[i].every);
        g_autoptr(GArray) judgements = judge("cat kept.csv", "peaks");
        g_assert_cmpint(judgements->len, ==, 40029 / rates[i].every);
        double pursuit = kappa(judgements, BOTH_HALVES, "pursuit");
        g_test_message("1 sample in %d: pursuit %.3f, fixations %.3f, saccades %.3f",
                       rates[i].every, pursuit, kappa(judgements, BOTH_HALVES, "fixation"),
                       kappa(judgements, BOTH_HALVES, "saccade"));
        g_assert_cmpfloat(pursuit, >=, rates[i].pursuit);
    }
}

TEST(at_30_hz_fixations_have_a_likely_length_and_saccades_lie_between_them)
{
    if (!import_real("taps-and-gaze.csv.gz"))
        return;
    const char *totals =
        ok("actlex gaze --csv | awk -F, '{ n[$3]++; ms[$3] += $6 } END { printf "
           "\"[{\\\"stay\\\":%%d,\\\"saccades\\\":%%d}]\", ms[\"fixation\"] / "
           "n[\"fixation\"], 100 * n[\"saccade\"] / (n[\"fixation\"] + n[\"pursuit\"]) }'");
    g_assert_cmpfloat_with_epsilon(number(totals, "stay"), 300, 75);
    g_assert_cmpfloat_with_epsilon(number(totals, "saccades"), 100, 15);
}

TEST(dwell_in_each_quarter_of_the_screen_is_close_to_a_coder_s)
{
    if (!import_real("coded-gaze.csv.gz"))
        return;
    put_file(
        "areas.csv",
        "name,x,y,w,h\n00,0,0,512,384\n01,0,384,512,384\n10,512,0,512,384\n11,512,384,512,384\n");
    ok("actlex areas --load areas.csv --px-per-degree 32.3 --by session --csv > dwell.csv");
    /* The coder's dwell is the time of the samples of fixation and pursuit that lie there. */
    const char *totals =
        ok("gzip -dc \"$ACTLEX_DATA/coded-gaze.csv.gz\" | awk -F, 'NR == FNR { if ($9 ~ "
           "/fixation|pursuit/ && $2 == name) "
           "ms[$2, ($5 >= 512) ($6 >= 384)] += $3 - time; name = $2; time = $3; next } FNR > 1 { "
           "rows++; "
           "all += ms[$1, $3]; off += sqrt(($4 - ms[$1, $3]) ^ 2) } END { printf "
           "\"[{\\\"rows\\\":%%d,\\\"error\\\":%%f}]\", rows, off / all }' - dwell.csv");
    g_test_message("%s", totals);
    g_assert_cmpfloat(number(totals, "rows"), ==, 14 * 4);
    g_assert_cmpfloat(number(totals, "error"), <, 0.1);
}
