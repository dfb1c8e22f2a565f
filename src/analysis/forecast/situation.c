#include "analysis/forecast/situation.h"

struct RoleTally {
    uint32_t all;
    uint32_t peers[2][2]; /* by whether they are used, and whether they are new */
};

Situation *situation_new(const ElementLog *log)
{
    Situation *situation = g_new(Situation, 1);
    *situation = (Situation){.log = log,
                             .candidates = g_array_new(false, false, sizeof(Candidate)),
                             .slots = g_new0(uint32_t, log->elements->len),
                             .roles = g_new0(struct RoleTally, log->names->count)};
    return situation;
}

void situation_free(Situation *situation)
{
    g_array_unref(situation->candidates);
    g_free(situation->slots);
    g_free(situation->roles);
    g_free(situation);
}

void situation_clear_candidates(Situation *situation)
{
    for (size_t i = 0; i < situation->candidates->len; i++)
        situation->slots[situation_candidate(situation, i)->element] = 0;
    g_array_set_size(situation->candidates, 0);
}

static void append(Situation *situation, uint32_t element)
{
    g_array_append_vals(situation->candidates,
                        &(Candidate){.element = element, .offset = NO_OFFSET}, 1);
    if (!situation->slots[element])
        situation->slots[element] = situation->candidates->len;
}

void situation_add(Situation *situation, uint32_t element)
{
    if (!situation->slots[element])
        append(situation, element);
}

void situation_begin(Situation *situation, const ElementTrace *trace, size_t count)
{
    situation_clear_candidates(situation);
    situation->interface = trace->interface;
    situation->history = trace->steps;
    situation->count = count;
    situation->page = count < trace->count ? trace->steps[count].page : NO_PAGE;
    situation->anchor_recency = situation->new_count = 0;
    if (situation->page == NO_PAGE)
        return;
    size_t size = 0;
    const uint32_t *elements = log_page(situation->log, situation->page, &size);
    for (size_t i = 0; i < size; i++)
        append(situation, elements[i]);
}

const ElementStep *situation_step(const Situation *situation, size_t back)
{
    static const ElementStep blank = {.element = NO_STRING,
                                      .name = NO_STRING,
                                      .value = NO_STRING,
                                      .page = NO_PAGE,
                                      .chosen = NO_CANDIDATE};
    return back <= situation->count ? &situation->history[situation->count - back] : &blank;
}

static void describe_uses(Situation *situation)
{
    uint32_t last = situation_step(situation, 1)->element;
    for (uint32_t back = (uint32_t)MIN(situation->count, HISTORY_STEPS); back > 0; back--) {
        size_t index = situation_find(situation, situation_step(situation, back)->element);
        if (index == NO_CANDIDATE)
            continue;
        Candidate *candidate = situation_candidate(situation, index);
        candidate->uses++;
        candidate->recency = back;
        if (situation_step(situation, back + 1)->element == last) {
            candidate->follows_last++;
            candidate->follows_recency = back;
        }
    }
}

static void describe_earlier_pages(Situation *situation)
{
    uint32_t pages = 0;
    for (size_t back = 1; back <= MIN(situation->count, HISTORY_PAGES); back++) {
        uint32_t page = situation_step(situation, back)->page;
        if (page == NO_PAGE)
            continue;
        size_t size = 0;
        const uint32_t *elements = log_page(situation->log, page, &size);
        for (size_t i = 0; i < size; i++) {
            size_t index = situation_find(situation, elements[i]);
            if (index == NO_CANDIDATE)
                continue;
            Candidate *candidate = situation_candidate(situation, index);
            candidate->sightings += candidate->sightings <= pages;
            candidate->age += candidate->age == pages;
        }
        pages++;
    }
}

/* The index of the last used element that is on the page, or NO_CANDIDATE. Of several alike, it is
 * the one that stands where the used one stood, or else the first. */
static size_t find_anchor(Situation *situation)
{
    for (size_t back = 1; back <= MIN(situation->count, HISTORY_PAGES); back++) {
        const ElementStep *step = situation_step(situation, back);
        size_t first = situation_find(situation, step->element);
        if (first == NO_CANDIDATE)
            continue;
        situation->anchor_recency = back;
        bool is_in_place = step->chosen < situation->candidates->len &&
                           situation_candidate(situation, step->chosen)->element == step->element;
        return is_in_place ? step->chosen : first;
    }
    return NO_CANDIDATE;
}

static struct RoleTally *tally_of(const Situation *situation, size_t index)
{
    uint32_t element = situation_candidate(situation, index)->element;
    return &situation->roles[log_element(situation->log, element)->role];
}

static void describe_places(Situation *situation)
{
    size_t anchor = find_anchor(situation);
    size_t count = situation->candidates->len;
    for (size_t i = 0; i < count; i++) {
        Candidate *candidate = situation_candidate(situation, i);
        *candidate = *situation_candidate(situation, situation_find(situation, candidate->element));
        if (anchor != NO_CANDIDATE)
            candidate->offset = CLAMP((int)i - (int)anchor, -NO_OFFSET, NO_OFFSET - 1);
        struct RoleTally *tally = tally_of(situation, i);
        candidate->role_rank = tally->all++;
        candidate->peer_rank = tally->peers[candidate->uses > 0][candidate->age == 0]++;
        situation->new_count += candidate->age == 0;
    }
    for (size_t i = 0; i < count; i++)
        situation_candidate(situation, i)->role_count = tally_of(situation, i)->all;
    for (size_t i = 0; i < count; i++)
        *tally_of(situation, i) = (struct RoleTally){0};
}

void situation_describe(Situation *situation)
{
    describe_uses(situation);
    describe_earlier_pages(situation);
    if (situation->page != NO_PAGE)
        describe_places(situation);
}
