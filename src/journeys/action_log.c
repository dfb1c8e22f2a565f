#include "journeys/action_log.h"

static const char *keep_folded(GStringChunk *strings, const char *text)
{
    g_autofree char *folded = text ? g_utf8_casefold(text, -1) : NULL;
    return string_chunk_copy(strings, folded);
}

static bool read_actions(ActionLog *log)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(log->arrays[LOG_ACTIONS], &size);
    GArray *actions = g_array_new(false, false, sizeof(Action));
    bool ok = size == 0 || text[size - 1] == '\0';
    for (size_t at = 0; ok && at < size;) {
        size_t label = at + strlen(text + at) + 1;
        ok = label < size && text[at] >= '0' && text[at] < '0' + CHANNELS;
        if (!ok)
            break;
        Action action = {text + at + 1, text[label] ? text + label : NULL,
                         .channel = (Channel)(text[at] - '0')};
        g_autofree char *title = g_strjoin(" ", action.name, action.label, NULL);
        action.title = g_string_chunk_insert(log->strings, title);
        action.folded_name = keep_folded(log->strings, action.name);
        action.folded_label = keep_folded(log->strings, action.label);
        action.folded_title = keep_folded(log->strings, title);
        g_array_append_val(actions, action);
        at = label + strlen(text + label) + 1;
    }
    log->action_count = actions->len;
    log->actions = (Action *)(void *)g_array_free(actions, false);
    return ok;
}

static const void *array_of(const ActionLog *log, LogArray array, size_t item_size, size_t *count)
{
    const void *items = g_bytes_get_data(log->arrays[array], count);
    *count /= item_size;
    return items ? items : (const void *)log; /* never NULL, so that it can be offset by 0 */
}

static bool read_types(ActionLog *log)
{
    log->types = array_of(log, LOG_STEP_TYPES, sizeof(StepType), &log->type_count);
    for (size_t i = 0; i < log->type_count; i++)
        if ((log->types[i].action != NO_ACTION && log->types[i].action >= log->action_count) ||
            log->types[i].channel >= CHANNELS)
            return false;
    return true;
}

/* One more than the largest number; 0 if there are none. */
static size_t limit_of(const uint32_t *numbers, size_t count)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, numbers[i]);
    return count ? (size_t)largest + 1 : 0;
}

static bool read_variants(ActionLog *log)
{
    size_t left[LOG_ARRAYS] = {0};
    const uint32_t *sizes = array_of(log, LOG_SIZES, 2 * sizeof(uint32_t), &log->variant_count);
    Variant next = {
        .symbols = array_of(log, LOG_SYMBOLS, sizeof(Symbol), &left[LOG_SYMBOLS]),
        .session_ids = array_of(log, LOG_SESSION_IDS, sizeof(uint32_t), &log->session_count),
        .participants = array_of(log, LOG_PARTICIPANTS, sizeof(uint32_t), &left[LOG_PARTICIPANTS]),
        .times = array_of(log, LOG_TIMES, sizeof(int64_t), &left[LOG_TIMES]),
        .steps = array_of(log, LOG_STEPS, sizeof(uint32_t), &left[LOG_STEPS])};
    if (left[LOG_PARTICIPANTS] != log->session_count ||
        (left[LOG_STEPS] && left[LOG_STEPS] != left[LOG_TIMES]) ||
        limit_of(next.symbols, left[LOG_SYMBOLS]) > log->type_count)
        return false;
    next.steps = left[LOG_STEPS] ? next.steps : NULL;
    log->id_limit = limit_of(next.session_ids, log->session_count);
    log->participant_count = limit_of(next.participants, log->session_count);
    for (size_t i = 0; i < left[LOG_TIMES] && !log->has_times; i++)
        log->has_times = next.times[i] != NO_TIME;
    log->variants = g_new(Variant, log->variant_count + 1);
    uint32_t most_sessions = 0;
    for (size_t i = 0; i < log->variant_count; i++) {
        next.length = sizes[2 * i];
        next.sessions = sizes[2 * i + 1];
        size_t events = (size_t)next.length * next.sessions;
        if (next.length > left[LOG_SYMBOLS] || next.sessions > left[LOG_PARTICIPANTS] ||
            events > left[LOG_TIMES])
            return false;
        log->variants[i] = next;
        most_sessions = MAX(most_sessions, next.sessions);
        left[LOG_SYMBOLS] -= next.length;
        left[LOG_PARTICIPANTS] -= next.sessions;
        left[LOG_TIMES] -= events;
        next.symbols += next.length;
        next.session_ids += next.sessions;
        next.participants += next.sessions;
        next.times += events;
        next.steps = next.steps ? next.steps + events : NULL;
    }
    log->counting = g_new(uint32_t, most_sessions + 1);
    for (uint32_t i = 0; i < most_sessions; i++)
        log->counting[i] = i;
    return left[LOG_SYMBOLS] + left[LOG_PARTICIPANTS] + left[LOG_TIMES] == 0;
}

ActionLog *action_log_new(GBytes *arrays[LOG_ARRAYS], StringTable *atoms)
{
    g_autoptr(ActionLog) log = g_new0(ActionLog, 1);
    log->atoms = atoms;
    log->strings = g_string_chunk_new(4096);
    bool whole = true;
    for (LogArray array = 0; array < LOG_ARRAYS; array++) {
        log->arrays[array] = arrays[array];
        whole &= arrays[array] != NULL;
    }
    return whole && read_actions(log) && read_types(log) && read_variants(log)
               ? g_steal_pointer(&log)
               : NULL;
}

void action_log_free(ActionLog *log)
{
    for (LogArray array = 0; array < LOG_ARRAYS; array++)
        g_bytes_unref(log->arrays[array]);
    string_table_free(log->atoms);
    g_string_chunk_free(log->strings);
    g_free(log->actions);
    g_free(log->variants);
    g_free(log->counting);
    g_free(log);
}
