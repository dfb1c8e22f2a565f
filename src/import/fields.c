#include "import/fields.h"

#include "util/text.h"

#define SECOND_NS ((int64_t)1000000000)

/* Each field's headings, folded by text_fold(). An earlier heading outranks a later one. */
static const struct {
    const char *name, *spellings;
} fields[FIELDS] = {
    [FIELD_PARTICIPANT] =
        {"participant",
         "participant participantid participantname participantcode user userid username subject "
         "subjectid subj pid uid person worker workerid respondent subjectnr subjectnumber "
         "subjectno "
         "subjid participantnumber participantno prolificpid distinctid orgresource "
         "personid useruuid userkey " CUSTOMER_HEADINGS},
    [FIELD_SESSION] =
        {"session",
         "caseconceptname session sessionid sessionname recording recordingid "
         "recordingname traceid trace caseid case sid "
         "gasessionid visitid usersession usersessionid sessionkey sessionuuid sessionguid sessid "
         "browsersession browsersessionid websession websessionid sessionnumber sessionno "
         "sessionnr visitkey visituuid visit"},
    [FIELD_TRIAL] = {"trial", "trial trialid trialnumber trialno trialnr"},
    [FIELD_TASK] = {"task", "task taskid taskname tasklabel"},
    [FIELD_INTERFACE] = {"interface", "interface website site app application appname"},
    [FIELD_DOMAIN] = {"domain", "domain"},
    [FIELD_SUBDOMAIN] = {"subdomain", "subdomain"},
    [FIELD_INTENTION] = {"intention", "intention intent goal confirmedtask"},
    [FIELD_SCREEN_WIDTH] =
        {"screen_width",
         "screenwidth resolutionx screenw displaywidth viewportwidth windowwidth innerwidth"},
    [FIELD_SCREEN_HEIGHT] =
        {"screen_height",
         "screenheight resolutiony screenh displayheight innerheight viewportheight windowheight"},
    [FIELD_ANONYMOUS_ID] = {"anonymous_id", "anonymousid anonid userpseudoid visitorid"},
    [FIELD_TIME] =
        {"time",
         "timetimestamp timestamp time datetime eventtime clienttimestamp recordingtimestamp "
         "unixtime epoch ts t elapsed elapsedtime createdat "
         "completetimestamp starttimestamp timepress presstime "
         "presstimestamp pressedat keydowntime downtime timedown press keydown "
         "eventtimestamp occurredat"},
    [FIELD_DATE] = {"date", "date day"},
    [FIELD_RELEASE] = {"release", "release timerelease releasetime releasetimestamp releasedat "
                                  "keyuptime uptime timeup keyup"},
    [FIELD_HOLD] = {"hold", "hold holdtime dwell dwelltime duration"},
    [FIELD_EVENT] = {"event", "event eventtype eventname type kind state direction"},
    [FIELD_KEY] = {"key", "key keyname keyvalue character char code keycode"},
    [FIELD_CONTROL_KEY] = {"ctrl_key", "ctrlkey controlkey ctrl"},
    [FIELD_ALT_KEY] = {"alt_key", "altkey alt"},
    [FIELD_META_KEY] = {"meta_key", "metakey cmdkey meta"},
    [FIELD_SHIFT_KEY] = {"shift_key", "shiftkey shift"},
    [FIELD_BUTTON] = {"button", "button mousebutton btn"},
    [FIELD_PRESSED] = {"pressed", "pressed ispressed isdown"},
    [FIELD_X] = {"x", "x mousex cursorx xpos posx positionx xposition xcoord xcoordinate screenx "
                      "clientx pagex " GAZE_X " " LEFT_EYE_X},
    [FIELD_Y] = {"y", "y mousey cursory ypos posy positiony yposition ycoord ycoordinate screeny "
                      "clienty pagey gazey gazepointy lefty yleft leftgazey gazelefty gazeyleft "
                      "lefteyey gazepointlefty ly yl"},
    [FIELD_SECOND_EYE_X] =
        {"other_x",
         "otherx rightx xright rightgazex gazerightx gazexright righteyex gazepointrightx rx xr"},
    [FIELD_SECOND_EYE_Y] =
        {"other_y",
         "othery righty yright rightgazey gazerighty gazeyright righteyey gazepointrighty ry yr"},
    /* Trackers disagree on what the next three columns hold, so only a dialect or the user can
     * choose them. */
    [FIELD_VALIDITY] = {"validity", NULL},
    [FIELD_SECOND_EYE_VALIDITY] = {"other_validity", NULL},
    [FIELD_EYE] = {"eye", NULL},
    [FIELD_TARGET_SIZE] = {"target_size",
                           "targetsize targetwidth targetw targetdiameter elementwidth"},
    [FIELD_TARGET_X] = {"target_x", "targetcenterx targetcentrex targetx"},
    [FIELD_TARGET_Y] = {"target_y", "targetcentery targetcentrey targety"},
    [FIELD_ACTION] = {"action",
                      "conceptname action actionname actiontype command cmd operation op activity "
                      "activityname activityid"},
    [FIELD_LIFECYCLE] = {"lifecycle", "lifecycletransition lifecycle lifecycleid"},
    [FIELD_ROLE] = {"role", "role elementrole elementtype targetrole tag tagname targettag "
                            "targettagname elementtag widget"},
    [FIELD_LABEL] = {"label",
                     "label elementlabel targetlabel elementtext targettext targetinnertext "
                     "arialabel element target field fieldname elementname targetname"},
    [FIELD_VALUE] = {"value", "value targetvalue elementvalue inputvalue input text"},
};

const char *field_name(LogField field)
{
    return fields[field].name;
}

LogField field_from_name(const char *name)
{
    LogField field = 0;
    while (field < FIELDS && g_ascii_strcasecmp(name, fields[field].name) != 0)
        field++;
    return field;
}

int64_t time_unit_from_name(const char *name)
{
    if (!*name || !strchr("scn", name[strlen(name) - 1])) /* the last letters of all the names */
        return 0;
    if (word_in_list(name, "min minutes"))
        return 60 * SECOND_NS;
    if (word_in_list(name, "s sec secs seconds"))
        return SECOND_NS;
    if (word_in_list(name, "ms msec millis milliseconds"))
        return 1000000;
    if (word_in_list(name, "us µs μs usec micros microseconds"))
        return 1000;
    if (word_in_list(name, "ticks"))
        return 100;
    return word_in_list(name, "ns nsec nanos nanoseconds");
}

static ColumnMatch known_heading(const char *folded)
{
    /* Most headings start as their field's name does, so those fields are searched first. */
    for (int same_start = 1; same_start >= 0; same_start--) {
        for (LogField field = 0; field < FIELDS; field++) {
            if ((*fields[field].name == *folded) != same_start || !fields[field].spellings)
                continue;
            int offset = word_offset(folded, fields[field].spellings);
            if (offset >= 0)
                return (ColumnMatch){.field = field, .rank = offset};
        }
    }
    return (ColumnMatch){.field = FIELDS};
}

/* A usual name followed by a unit: "time_ms", "Timestamp [µs]", "X (px)". */
static ColumnMatch heading_with_unit(const char *folded)
{
    enum { MAX_UNIT_BYTES = sizeof "milliseconds" };
    size_t length = strlen(folded);
    for (size_t size = 1; size < MIN(length, MAX_UNIT_BYTES); size++) {
        const char *unit = folded + length - size;
        int64_t nanoseconds = time_unit_from_name(unit);
        if (!nanoseconds && !word_in_list(unit, "px pixels"))
            continue;
        g_autofree char *stem = g_strndup(folded, (size_t)(unit - folded));
        ColumnMatch heading = known_heading(stem);
        bool is_time = heading.field == FIELD_TIME || heading.field == FIELD_RELEASE ||
                       heading.field == FIELD_HOLD;
        if (nanoseconds ? is_time : heading.field != FIELDS)
            return (ColumnMatch){heading.field, heading.rank, nanoseconds};
    }
    return (ColumnMatch){.field = FIELDS};
}

/* The unit in a heading's last word, as in "onset (ms)". */
static int64_t last_word_unit(const char *text)
{
    static const char separators[] = " _-.()[]/";
    const char *word = text;
    size_t length = 0;
    for (; *(text += strspn(text, separators)); text += length) {
        word = text;
        length = strcspn(text, separators);
    }
    char lower[sizeof "milliseconds"] = {0};
    for (size_t i = 0; i < length && length < sizeof lower; i++)
        lower[i] = (char)(g_ascii_isupper(word[i]) ? word[i] | 0x20 : word[i]);
    return time_unit_from_name(lower);
}

char *heading_normalise(const char *text)
{
    size_t length = strcspn(text, "[(");
    g_autofree char *start = text[length] ? g_strndup(text, length) : NULL;
    return text_fold(start ? start : text);
}

int heading_choice_rank(const char *text, const char *chosen)
{
    if (!chosen || !*chosen)
        return 0;
    if (g_str_equal(chosen, text))
        return -2;
    g_autofree char *folded = text_fold(text);
    g_autofree char *folded_choice = text_fold(chosen);
    return g_str_equal(folded, folded_choice) ? -1 : 0;
}

ColumnMatch heading_match(const char *text, const char *const map[FIELDS])
{
    enum { MAX_KNOWN_BYTES = 40 }; /* of a folded heading with its unit */
    g_autofree char *folded = text_fold(text);
    ColumnMatch heading = {.field = FIELDS};
    if (strlen(folded) <= MAX_KNOWN_BYTES) {
        heading = known_heading(folded);
        if (heading.field == FIELDS)
            heading = heading_with_unit(folded);
    }
    if (heading.field != FIELDS && map[heading.field])
        heading.field = FIELDS;
    for (LogField field = 0; field < FIELDS; field++) {
        int rank = map[field] ? heading_choice_rank(text, map[field]) : 0;
        if (rank < 0) {
            heading = (ColumnMatch){field, rank, heading.unit_ns};
            break;
        }
    }
    /* A final "s" is seconds only as a word of its own: "timestamps" is a plural. */
    if (heading.unit_ns == 0 || heading.unit_ns == SECOND_NS)
        heading.unit_ns = last_word_unit(text);
    return heading;
}
