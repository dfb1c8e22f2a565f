#include "import/formats/eyelink.h"

#include "import/io/file_walker.h"
#include "import/table/coordinates.h"
#include "util/text.h"

enum { MAX_WORDS = 16 };

#define MAX_TIME_MS 1e15

typedef struct {
    EventSink *sink;
    PendingSession *session; /* of the latest recording that has a sample */
    bool recording;          /* the reader is between START and END */
    bool has_session;        /* `session` belongs to the current recording */
    size_t recordings;       /* that have had a sample */
    char *trial;             /* the latest TRIALID that no recording has taken */
    ScreenBounds screen;     /* its width is 0 while it is unknown */
    bool binocular;
    double rate;            /* in hertz */
    double last_ms;         /* the previous sample's time, as written */
    uint64_t samples, lost; /* in the whole file */
} EyelinkReader;

/* A line, which is cut into words only as far as they are asked for. */
typedef struct {
    char *words[MAX_WORDS];
    size_t count;
    char *rest; /* what follows those words */
} Line;

bool is_eyelink(const char *text)
{
    g_autoptr(Pattern) pattern =
        pattern_new("(?m)^(\\*\\* (CONVERTED FROM|TYPE: EDF|VERSION: "
                    "EYELINK)|START\\s+[\\d.,]+\\s+(LEFT|RIGHT)\\s|SAMPLES\\s+GAZE\\s)",
                    CASE_EXACT, NULL);
    return pattern_matches(pattern, text);
}

/* A word of the line; empty past the last. */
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

/* A word as a number; NaN if it is none, like the "." of a lost sample. */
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
static void read_message(EyelinkReader *reader, Line *line)
{
    size_t at = isnan(number(line, 2)) ? 2 : 3;
    if (word_in_list(word(line, at), "DISPLAY_COORDS GAZE_COORDS")) {
        at += g_str_equal(word(line, at + 1), "=");
        ScreenBounds screen = {number(line, at + 1), number(line, at + 2), 0, 0};
        screen.width = number(line, at + 3) - screen.left + 1;
        screen.height = number(line, at + 4) - screen.top + 1;
        reader->screen = screen.width > 1 && screen.height > 1 ? screen : reader->screen;
    } else if (g_str_equal(word(line, at), "TRIALID") && !reader->has_session) {
        g_free(reader->trial);
        reader->trial = g_strdup(g_strstrip(line->rest));
    } else if (g_str_equal(word(line, at), "!V") && g_str_equal(word(line, at + 1), "TRIAL_VAR") &&
               *word(line, at + 2) && reader->session && !reader->trial &&
               *g_strstrip(line->rest) && !reader->sink->options->column_map[FIELD_TRIAL]) {
        event_sink_set_attribute(reader->sink, reader->session, word(line, at + 2), line->rest);
    }
}

static bool begin_session(EyelinkReader *reader, GError **error)
{
    EventSink *sink = reader->sink;
    g_autofree char *stem = path_stem(sink->source->name);
    g_autofree char *name = g_utf8_make_valid(stem, -1);
    SmallString count = small_printf("%zu", ++reader->recordings);
    bool session_per_recording = !sink->options->column_map[FIELD_TRIAL];
    const char *labels[LABEL_FIELDS] = {[FIELD_PARTICIPANT] = name,
                                        [FIELD_SESSION] = name,
                                        [FIELD_TRIAL] = session_per_recording ? count.text : NULL};
    reader->session = event_sink_session(sink, labels, false, error);
    if (!reader->session) {
        g_prefix_error(error, "%s: ", sink->source->name);
        return false;
    }
    if (session_per_recording && reader->trial && *reader->trial)
        event_sink_set_attribute(sink, reader->session, "trial_id", reader->trial);
    g_clear_pointer(&reader->trial, g_free);
    if (session_per_recording && reader->recordings > 1)
        event_sink_note(sink, "each recording is a session (--map trial= joins them)");
    if (reader->screen.width == 0 && isnan(reader->session->screen_width))
        event_sink_note(
            sink, "no DISPLAY_COORDS or GAZE_COORDS: the screen's size is unknown (--screen WxH)");
    reader->has_session = true;
    return true;
}

static bool read_eye(Line *line, size_t first, ScreenPoint *eye, GError **problem)
{
    *eye = (ScreenPoint){number(line, first), number(line, first + 1)};
    for (size_t i = first; i < first + 2; i++)
        if (isnan(number(line, i)) && !word_in_list(word(line, i), ". nan NaN"))
            return *word(line, i)
                       ? fail(problem, "\"%s\" is not a position", text_excerpt(word(line, i)).text)
                       : fail(problem, "the sample stops short");
    return true;
}

static bool read_sample(EyelinkReader *reader, Line *line, size_t line_number, GError **error)
{
    GError *problem = NULL;
    double ms = number(line, 0);
    ScreenPoint eyes[2] = {{NAN, NAN}, {NAN, NAN}};
    if (!reader->recording)
        fail(&problem, "no START line before this sample says which eyes it is of");
    else if (!(ms < MAX_TIME_MS))
        fail(&problem, "\"%s\" is not a time", text_excerpt(word(line, 0)).text);
    else if (read_eye(line, 1, &eyes[0], &problem) && reader->binocular)
        read_eye(line, 4, &eyes[1], &problem);
    bool good = !problem;
    event_sink_count_row(reader->sink, line_number, problem);
    if (!good)
        return true;
    if (!reader->has_session && !begin_session(reader, error))
        return false;
    ScreenPoint gaze = eyes_mean(eyes[0], eyes[1]);
    /* At 2000 Hz each whole millisecond is written twice. */
    Event event = {llround(ms * 1000) + (ms == reader->last_ms && reader->rate > 1000 ? 500 : 0),
                   gaze.x - reader->screen.left, gaze.y - reader->screen.top, .kind = EVENT_GAZE};
    reader->last_ms = ms;
    reader->samples++;
    reader->lost += isnan(gaze.x) != 0;
    event_sink_fit_screen(reader->sink, reader->session, reader->screen.width,
                          reader->screen.height, &event);
    event_sink_add(reader->sink, reader->session, &event);
    return true;
}

static bool read_line(EyelinkReader *reader, Line line, size_t line_number, GError **error)
{
    /* Between recordings, a calibration has lines of numbers too, but without tabs. */
    if (g_ascii_isdigit(*line.rest) && (reader->recording || strchr(line.rest, '\t')))
        return read_sample(reader, &line, line_number, error);
    const char *first = word(&line, 0);
    if (g_str_equal(first, "MSG"))
        read_message(reader, &line);
    if (!word_in_list(first, "START SAMPLES END"))
        return true;
    reader->recording = *first == 'S';
    reader->has_session &= g_str_equal(first, "SAMPLES");
    if (g_str_equal(first, "SAMPLES") && word_in_list(word(&line, 1), "HREF PUPIL"))
        return fail(error,
                    "%s:%zu: the samples are in %s units, not in pixels\n  convert the file again "
                    "with edf2asc -sg",
                    reader->sink->source->name, line_number, word(&line, 1));
    reader->binocular = has_word(&line, "LEFT") && has_word(&line, "RIGHT");
    for (size_t i = 0; i + 1 < MAX_WORDS; i++)
        reader->rate = g_str_equal(word(&line, i), "RATE") ? number(&line, i + 1) : reader->rate;
    return true;
}

bool read_eyelink(Input *input, EventSink *sink, GError **error)
{
    sink->format = "eyelink";
    EyelinkReader reader = {.sink = sink, .last_ms = NAN};
    for (char *text = NULL; (text = input_line(input, &(size_t){0}, error));)
        if (!read_line(&reader, (Line){.rest = text}, input_line_number(input), error) ||
            !job_check(sink->job, error))
            break;
    g_free(reader.trial);
    note_lost_gaze(sink, reader.lost, reader.samples, "");
    if (*error)
        return false;
    if (reader.samples == 0 && !sink->first_bad)
        return fail(error,
                    "%s: the file has no samples of gaze\n  convert it again with edf2asc, without "
                    "-e or -ns",
                    sink->source->name);
    return true;
}
