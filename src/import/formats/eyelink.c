#include "import/formats/eyelink.h"

#include "import/formats/eyelink_trial.h"
#include "import/io/file_walker.h"
#include "import/table/coordinates.h"
#include "util/text.h"

enum {
    MAX_WORDS = 16,
    LEAD_IN_MS = 1000, /* a TRIALID this soon after START is that of the whole recording */
    MAX_HELD_SAMPLES = 500000,
};

#define MAX_TIME_MS 1e15

typedef struct {
    EventSink *sink;
    Trial trial;
    PendingSession *session; /* that the samples now go to, or NULL before its first */
    double session_start_ms;
    size_t sessions;         /* so far, but for the one between trials */
    bool recording;          /* the reader is between START and END */
    size_t recording_trials; /* the sessions that the current recording has begun */
    /* Of Event: the samples since TRIAL_RESULT. What follows them says whose they are. */
    GArray *held;
    bool between_trials; /* some samples since TRIAL_RESULT were too many to hold */
    ScreenBounds screen; /* its width is 0 while it is unknown */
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

/* Whether the line starts with `keyword`, any number if `has_time`, and one of `words`. */
static bool line_declares(const char *line, const char *keyword, bool has_time, const char *words)
{
    if (!g_str_has_prefix(line, keyword))
        return false;
    const char *after = line + strlen(keyword);
    const char *next = after + strspn(after, has_time ? " \t.," G_CSET_DIGITS : " \t");
    g_autofree char *found = g_strndup(next, strspn(next, G_CSET_A_2_Z));
    return next > after && g_ascii_isspace(next[-1]) && word_in_list(found, words);
}

bool is_eyelink(const char *text)
{
    for (const char *line = text; *line; line = strchrnul(line, '\n'), line += *line == '\n') {
        if (*line == '*' && (g_str_has_prefix(line, "** CONVERTED FROM") ||
                             g_str_has_prefix(line, "** TYPE: EDF") ||
                             g_str_has_prefix(line, "** VERSION: EYELINK")))
            return true;
        if (*line == 'S' && (line_declares(line, "START", true, "LEFT RIGHT") ||
                             line_declares(line, "SAMPLES", false, "GAZE")))
            return true;
    }
    return false;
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

/* Whether the user has asked for the whole file as one session. */
static bool joins_trials(const EyelinkReader *reader)
{
    return reader->sink->options->column_map[FIELD_TRIAL] != NULL;
}

static PendingSession *session_named(EyelinkReader *reader, const char *trial, GError **error)
{
    EventSink *sink = reader->sink;
    g_autofree char *stem = path_stem(sink->source->name);
    g_autofree char *name = g_utf8_make_valid(stem, -1);
    const char *labels[LABEL_FIELDS] = {
        [FIELD_PARTICIPANT] = name, [FIELD_SESSION] = name, [FIELD_TRIAL] = trial};
    PendingSession *session = event_sink_session(sink, labels, false, error);
    if (!session)
        g_prefix_error(error, "%s: ", sink->source->name);
    return session;
}

static void add_sample(EyelinkReader *reader, PendingSession *session, Event sample)
{
    event_sink_fit_screen(reader->sink, session, reader->screen.width, reader->screen.height,
                          &sample);
    event_sink_add(reader->sink, session, &sample);
}

/* Passes on the samples since TRIAL_RESULT: to that trial's session, or else to one that collects
 * all that lie between trials. */
static bool release_held(EyelinkReader *reader, bool to_trial, GError **error)
{
    if (reader->held->len == 0)
        return true;
    PendingSession *session = to_trial ? reader->session : session_named(reader, "between", error);
    if (!session)
        return false;
    if (!to_trial)
        event_sink_note(reader->sink, "the samples between trials are a session of their own, %s",
                        session->labels[FIELD_SESSION]);
    for (size_t i = 0; i < reader->held->len; i++)
        add_sample(reader, session, g_array_index(reader->held, Event, i));
    g_array_set_size(reader->held, 0);
    return true;
}

/* A recording of one trial stays whole. */
static bool end_recording(EyelinkReader *reader, GError **error)
{
    bool released =
        release_held(reader, reader->recording_trials == 1 && !reader->between_trials, error);
    reader->session = NULL;
    reader->recording_trials = 0;
    reader->between_trials = false;
    return released;
}

static void replace_trial(EyelinkReader *reader, const char *id)
{
    trial_finish(&reader->trial, reader->sink);
    reader->trial = trial_new(id);
}

static bool begin_trial(EyelinkReader *reader, const char *id, GError **error)
{
    if (!release_held(reader, false, error))
        return false;
    Trial *trial = &reader->trial;
    bool is_lead_in = reader->session && reader->recording_trials == 1 && !trial->has_result &&
                      (!trial->id || trial->sessions->len > 1) &&
                      reader->last_ms - reader->session_start_ms <= LEAD_IN_MS;
    if (is_lead_in && !trial->id) {
        trial->id = g_strdup(id);
        return true;
    }
    if (is_lead_in)
        g_ptr_array_set_size(trial->sessions, (int)trial->sessions->len - 1);
    replace_trial(reader, id);
    if (is_lead_in)
        g_ptr_array_add(trial->sessions, reader->session);
    else
        reader->session = NULL;
    reader->between_trials = false;
    return true;
}

/* A message may have an offset in time before its text. */
static bool read_message(EyelinkReader *reader, Line *line, GError **error)
{
    size_t at = isnan(number(line, 2)) ? 2 : 3;
    if (word_in_list(word(line, at), "DISPLAY_COORDS GAZE_COORDS")) {
        at += g_str_equal(word(line, at + 1), "=");
        ScreenBounds screen = {number(line, at + 1), number(line, at + 2), 0, 0};
        screen.width = number(line, at + 3) - screen.left + 1;
        screen.height = number(line, at + 4) - screen.top + 1;
        reader->screen = screen.width > 1 && screen.height > 1 ? screen : reader->screen;
        return true;
    }
    if (joins_trials(reader))
        return true;
    if (g_str_equal(word(line, at), "TRIALID"))
        return begin_trial(reader, g_strstrip(line->rest), error);
    if (g_str_equal(word(line, at), "TRIAL_RESULT"))
        reader->trial.has_result = reader->trial.id != NULL;
    else if (g_str_equal(word(line, at), "!V") && g_str_equal(word(line, at + 1), "TRIAL_VAR") &&
             *word(line, at + 2) && *g_strstrip(line->rest))
        trial_set_variable(&reader->trial, reader->sink, word(line, at + 2), line->rest);
    return true;
}

static bool begin_session(EyelinkReader *reader, double ms, GError **error)
{
    EventSink *sink = reader->sink;
    SmallString count = small_printf("%zu", ++reader->sessions);
    reader->session = session_named(reader, joins_trials(reader) ? NULL : count.text, error);
    if (!reader->session)
        return false;
    reader->session_start_ms = ms;
    if (reader->trial.has_result || (!reader->trial.id && reader->trial.sessions->len > 0))
        replace_trial(reader, NULL);
    g_ptr_array_add(reader->trial.sessions, reader->session);
    if (++reader->recording_trials > 1)
        event_sink_note(sink,
                        "each trial within a recording is a session (--map trial= joins them)");
    else if (!joins_trials(reader) && reader->sessions > 1)
        event_sink_note(sink, "each recording is a session (--map trial= joins them)");
    if (reader->screen.width == 0 && isnan(reader->session->screen_width))
        event_sink_note(
            sink, "no DISPLAY_COORDS or GAZE_COORDS: the screen's size is unknown (--screen WxH)");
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
    if (!reader->session && !begin_session(reader, ms, error))
        return false;
    ScreenPoint gaze = eyes_mean(eyes[0], eyes[1]);
    /* At 2000 Hz each whole millisecond is written twice. */
    Event event = {llround(ms * 1000) + (ms == reader->last_ms && reader->rate > 1000 ? 500 : 0),
                   gaze.x - reader->screen.left, gaze.y - reader->screen.top, .kind = EVENT_GAZE};
    reader->last_ms = ms;
    reader->samples++;
    reader->lost += isnan(gaze.x) != 0;
    if (!reader->trial.has_result) {
        add_sample(reader, reader->session, event);
        return true;
    }
    g_array_append_val(reader->held, event);
    if (reader->held->len < MAX_HELD_SAMPLES)
        return true;
    reader->between_trials = true;
    return release_held(reader, false, error);
}

static bool read_line(EyelinkReader *reader, Line line, size_t line_number, GError **error)
{
    /* Between recordings, a calibration has lines of numbers too, but without tabs. */
    if (g_ascii_isdigit(*line.rest) && (reader->recording || strchr(line.rest, '\t')))
        return read_sample(reader, &line, line_number, error);
    const char *first = word(&line, 0);
    if (g_str_equal(first, "MSG"))
        return read_message(reader, &line, error);
    if (!word_in_list(first, "START SAMPLES END"))
        return true;
    reader->recording = *first == 'S';
    if (!g_str_equal(first, "SAMPLES") && !end_recording(reader, error))
        return false;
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
    EyelinkReader reader = {.sink = sink,
                            .trial = trial_new(NULL),
                            .held = g_array_new(false, false, sizeof(Event)),
                            .last_ms = NAN};
    for (char *text = NULL; (text = input_line(input, &(size_t){0}, error));)
        if (!read_line(&reader, (Line){.rest = text}, input_line_number(input), error) ||
            !job_check(sink->job, error))
            break;
    if (!*error)
        end_recording(&reader, error);
    trial_finish(&reader.trial, sink);
    g_array_unref(reader.held);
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
