#include "import/formats/eyelink.h"

#include "import/io/file_walker.h"
#include "import/table/coordinates.h"
#include "util/text.h"

enum { MAX_WORDS = 16 };

#define LATEST_MS 1e15

typedef struct {
    EventSink *collector;
    PendingSession *draft; /* of the latest recording that has a sample */
    bool recording;        /* between START and END */
    bool begun;            /* and `draft` is that one's */
    size_t recordings;
    char *trial;         /* the latest TRIALID that no recording has taken */
    ScreenBounds screen; /* of no width while it is unknown */
    bool binocular;
    double rate;    /* in hertz */
    double last_ms; /* as it was written */
    uint64_t samples, lost;
} Asc;

/* A line's first words. */
typedef struct {
    char *words[MAX_WORDS];
    size_t count;
    char *rest;
} Line;

bool is_eyelink(const char *text)
{
    g_autoptr(Pattern) pattern =
        pattern_new("(?m)^(\\*\\* (CONVERTED FROM|TYPE: EDF|VERSION: "
                    "EYELINK)|START\\s+[\\d.,]+\\s+(LEFT|RIGHT)\\s|SAMPLES\\s+GAZE\\s)",
                    CASE_EXACT, NULL);
    return pattern_matches(pattern, text);
}

/* Empty past the last. */
static const char *word(Line *line, size_t index)
{
    while (line->count <= index && line->count < MAX_WORDS) {
        char *next = line->words[line->count++] = line->rest + strspn(line->rest, " \t");
        line->rest = next + strcspn(next, " \t");
        if (*line->rest)
            *line->rest++ = '\0';
    }
    return index < line->count ? line->words[index] : "";
}

/* NaN if it is none, as "." is not. */
static double number(Line *line, size_t index)
{
    const char *text = *word(line, index) ? g_strdelimit(line->words[index], ",", '.') : "";
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    return *text && !*end && isfinite(value) ? value : NAN;
}

static bool has_word(Line *line, const char *wanted)
{
    for (size_t i = 0; i < MAX_WORDS; i++)
        if (g_str_equal(word(line, i), wanted))
            return true;
    return false;
}

/* A message may have an offset in time before its text. */
static void read_message(Asc *asc, Line *line)
{
    size_t at = isnan(number(line, 2)) ? 2 : 3;
    if (word_in_list(word(line, at), "DISPLAY_COORDS GAZE_COORDS")) {
        at += g_str_equal(word(line, at + 1), "=");
        ScreenBounds screen = {number(line, at + 1), number(line, at + 2), 0, 0};
        screen.width = number(line, at + 3) - screen.left + 1;
        screen.height = number(line, at + 4) - screen.top + 1;
        asc->screen = screen.width > 1 && screen.height > 1 ? screen : asc->screen;
    } else if (g_str_equal(word(line, at), "TRIALID") && !asc->begun) {
        g_free(asc->trial);
        asc->trial = g_strdup(g_strstrip(line->rest));
    } else if (g_str_equal(word(line, at), "!V") && g_str_equal(word(line, at + 1), "TRIAL_VAR") &&
               *word(line, at + 2) && asc->draft && !asc->trial && *g_strstrip(line->rest) &&
               !asc->collector->options->column_map[FIELD_TRIAL]) {
        event_sink_set_attribute(asc->collector, asc->draft, word(line, at + 2), line->rest);
    }
}

static bool begin_session(Asc *asc, GError **error)
{
    EventSink *sink = asc->collector;
    g_autofree char *stem = path_stem(sink->source->name);
    g_autofree char *name = g_utf8_make_valid(stem, -1);
    SmallString count = small_printf("%zu", ++asc->recordings);
    bool apart = !sink->options->column_map[FIELD_TRIAL];
    const char *labels[LABEL_FIELDS] = {[FIELD_PARTICIPANT] = name,
                                        [FIELD_SESSION] = name,
                                        [FIELD_TRIAL] = apart ? count.text : NULL};
    asc->draft = event_sink_session(sink, labels, false, error);
    if (!asc->draft) {
        g_prefix_error(error, "%s: ", sink->source->name);
        return false;
    }
    if (apart && asc->trial && *asc->trial)
        event_sink_set_attribute(sink, asc->draft, "trial_id", asc->trial);
    g_clear_pointer(&asc->trial, g_free);
    if (apart && asc->recordings > 1)
        event_sink_note(sink, "each recording is a session (--map trial= joins them)");
    if (asc->screen.width == 0 && isnan(asc->draft->screen_width))
        event_sink_note(
            sink, "no DISPLAY_COORDS or GAZE_COORDS: the screen's size is unknown (--screen WxH)");
    return asc->begun = true;
}

static bool read_eye(Line *line, size_t first, ScreenPoint *eye, GError **problem)
{
    *eye = (ScreenPoint){number(line, first), number(line, first + 1)};
    for (size_t i = first; i < first + 2; i++)
        if (isnan(number(line, i)) && !word_in_list(word(line, i), ". nan NaN"))
            return *word(line, i)
                       ? fail(problem, "\"%s\" is not a place", text_excerpt(word(line, i)).text)
                       : fail(problem, "the sample stops short");
    return true;
}

static bool read_sample(Asc *asc, Line *line, size_t line_number, GError **error)
{
    GError *problem = NULL;
    double ms = number(line, 0);
    ScreenPoint eyes[2] = {{NAN, NAN}, {NAN, NAN}};
    if (!asc->recording)
        fail(&problem, "no START line before this sample says which eyes it is of");
    else if (!(ms < LATEST_MS))
        fail(&problem, "\"%s\" is not a time", text_excerpt(word(line, 0)).text);
    else if (read_eye(line, 1, &eyes[0], &problem) && asc->binocular)
        read_eye(line, 4, &eyes[1], &problem);
    bool good = !problem;
    event_sink_count_row(asc->collector, line_number, problem);
    if (!good || (!asc->begun && !begin_session(asc, error)))
        return !good;
    ScreenPoint gaze = eyes_mean(eyes[0], eyes[1]);
    /* At 2000 Hz each whole millisecond is written twice. */
    Event event = {llround(ms * 1000) + (ms == asc->last_ms && asc->rate > 1000 ? 500 : 0),
                   gaze.x - asc->screen.left, gaze.y - asc->screen.top, .kind = EVENT_GAZE};
    asc->last_ms = ms;
    asc->samples++;
    asc->lost += isnan(gaze.x) != 0;
    event_sink_fit_screen(asc->collector, asc->draft, asc->screen.width, asc->screen.height,
                          &event);
    event_sink_add(asc->collector, asc->draft, &event);
    return true;
}

static bool read_line(Asc *asc, Line line, size_t line_number, GError **error)
{
    /* Between recordings, a calibration has lines of numbers too, but without tabs. */
    if (g_ascii_isdigit(*line.rest) && (asc->recording || strchr(line.rest, '\t')))
        return read_sample(asc, &line, line_number, error);
    const char *first = word(&line, 0);
    if (g_str_equal(first, "MSG"))
        read_message(asc, &line);
    if (!word_in_list(first, "START SAMPLES END"))
        return true;
    asc->recording = *first == 'S';
    asc->begun &= g_str_equal(first, "SAMPLES");
    if (g_str_equal(first, "SAMPLES") && word_in_list(word(&line, 1), "HREF PUPIL"))
        return fail(error,
                    "%s:%zu: the samples are in %s units, not in pixels\n  convert the file again "
                    "with edf2asc -sg",
                    asc->collector->source->name, line_number, word(&line, 1));
    asc->binocular = has_word(&line, "LEFT") && has_word(&line, "RIGHT");
    for (size_t i = 0; i + 1 < MAX_WORDS; i++)
        asc->rate = g_str_equal(word(&line, i), "RATE") ? number(&line, i + 1) : asc->rate;
    return true;
}

bool read_eyelink(Input *input, EventSink *sink, GError **error)
{
    sink->format = "eyelink";
    Asc asc = {.collector = sink, .last_ms = NAN};
    for (char *text = NULL; (text = input_line(input, &(size_t){0}, error));)
        if (!read_line(&asc, (Line){.rest = text}, input_line_number(input), error) ||
            !job_check(sink->job, error))
            break;
    g_free(asc.trial);
    note_lost_gaze(sink, asc.lost, asc.samples, "");
    return !*error && (asc.samples > 0 || sink->first_bad ||
                       fail(error,
                            "%s: the file has no samples of gaze\n  convert it again with edf2asc, "
                            "without -e or -ns",
                            sink->source->name));
}
