#include "analysis/findings/action_tallies.h"

#include "text/event_phrases.h"

/* What the current variant has shown of an action. */
typedef struct {
    const Variant *variant;
    bool repeats, returns;
} Seen;

static void tally_variant(const ActionLog *log, VariantSessions sessions, Seen *seen,
                          ActionTally *tallies)
{
    const Variant *variant = sessions.variant;
    uint32_t previous = NO_ACTION;
    for (size_t position = 1; position <= variant->length; position++) {
        uint32_t action = variant_action(log, variant, position);
        Seen *own = &seen[action];
        if (own->variant != variant) {
            *own = (Seen){.variant = variant};
            tallies[action].with += sessions.count;
        } else {
            tallies[action].repeating += own->repeats ? 0 : sessions.count;
            tallies[action].returning += own->returns || action == previous ? 0 : sessions.count;
            *own = (Seen){variant, true, own->returns || action != previous};
        }
        previous = action;
    }
}

uint32_t variant_ending(const ActionLog *log, const Variant *variant)
{
    size_t last = variant->length;
    while (last > 1 && event_name_sense(log->actions[variant_action(log, variant, last)].name) ==
                           SENSE_BOOKKEEPING)
        last--;
    return variant_action(log, variant, last);
}

ActionTally *action_tallies(const Segment *segment)
{
    const ActionLog *log = segment->log;
    ActionTally *tallies = g_new0(ActionTally, log->action_count + 1);
    g_autofree Seen *seen = g_new0(Seen, log->action_count + 1);
    for (size_t i = 0; i < segment->variant_count; i++) {
        VariantSessions sessions = segment->variants[i];
        if (sessions.variant->length == 0)
            continue;
        tally_variant(log, sessions, seen, tallies);
        tallies[variant_action(log, sessions.variant, 1)].starting += sessions.count;
        tallies[variant_ending(log, sessions.variant)].ending += sessions.count;
    }
    return tallies;
}
