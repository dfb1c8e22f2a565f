/* The default's reading of actions: a mixture of contexts for the next one, which adapts to the
 * participant as it goes, and evidence that adds up over the session for the intent. Saving it
 * keeps the sequences that it was taught. */
#include "prediction/guesser.h"

#include "base/packing.h"
#include "learn/evidence.h"
#include "learn/probabilities.h"

enum { TEMPERATURES = 10 }; /* 1, 1.6, 2.6 and so on */

typedef struct {
    Guesser guesser;
    Aim aim;
    GArray *symbols, *lengths, *tasks; /* of uint32_t: what it was taught */
    Contexts *others, *own;            /* for the next action */
    Evidence *evidence;                /* for the intent */
    double *ledger;
    Point reached; /* all before this is in `own` or in `ledger` */
    bool walking;
} Reader;

static void rewind_reader(Guesser *guesser)
{
    ((Reader *)guesser)->walking = false;
}

static void reader_free(Guesser *guesser)
{
    Reader *reader = (Reader *)guesser;
    g_array_unref(reader->symbols);
    g_array_unref(reader->lengths);
    g_array_unref(reader->tasks);
    g_clear_pointer(&reader->others, contexts_free);
    g_clear_pointer(&reader->own, contexts_free);
    g_clear_pointer(&reader->evidence, evidence_free);
    g_free(reader->ledger);
    g_free(reader);
}

static Guesser *study_sequences(Reader taught)
{
    Reader *reader = g_memdup2(&taught, sizeof taught);
    if (reader->aim == AIM_NEXT) {
        reader->others = contexts_new(LONGEST_CONTEXT);
    } else {
        reader->evidence = evidence_new(reader->guesser.classes);
        reader->ledger = g_new0(double, EVIDENCE_ORDERS * reader->guesser.classes + 1);
    }
    const Symbol *sequence = &g_array_index(reader->symbols, Symbol, 0);
    for (size_t i = 0; i < reader->lengths->len; i++) {
        size_t length = g_array_index(reader->lengths, uint32_t, i);
        for (size_t at = 0; reader->others && at < length; at++)
            contexts_learn(reader->others, sequence, at);
        if (reader->evidence)
            evidence_learn(reader->evidence, sequence, length,
                           g_array_index(reader->tasks, uint32_t, i));
        sequence += length;
    }
    return &reader->guesser;
}

static Guesser *fit(const GuesserKind *kind, const Lessons *lessons, const Tuning *tuning,
                    Job *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    const Trails *trails = lessons->trails;
    Reader reader = {.guesser = {kind, *tuning, trails_classes(trails, lessons->aim)->count},
                     .aim = lessons->aim,
                     .symbols = g_array_sized_new(false, false, sizeof(Symbol), 1),
                     .lengths = g_array_new(false, false, sizeof(uint32_t)),
                     .tasks = g_array_new(false, false, sizeof(uint32_t))};
    for (size_t i = 0; i < trails->all->len; i++) {
        uint32_t length = (uint32_t)sequence_length(trails->sequences, i);
        uint32_t task = trail_at(trails, i)->task;
        if (!lessons->taught[i] || (lessons->aim == AIM_INTENT && task == NO_NAME))
            continue;
        g_array_append_vals(reader.symbols, sequence_at(trails->sequences, i), length);
        g_array_append_val(reader.lengths, length);
        g_array_append_val(reader.tasks, task);
    }
    return study_sequences(reader);
}

/* Whether what has been read up to one point is all part of what is known at another. */
static bool leads_to(const Reader *reader, const Trails *trails, Point point)
{
    Point from = reader->reached;
    if (!reader->walking || from.trail > point.trail)
        return false;
    return from.trail == point.trail
               ? from.at <= point.at
               : reader->aim == AIM_NEXT &&
                     trail_at(trails, from.trail)->person == trail_at(trails, point.trail)->person;
}

static void walk_to(Reader *reader, const Trails *trails, Point point)
{
    Point *at = &reader->reached;
    if (!leads_to(reader, trails, point)) {
        *at = (Point){point.trail, 0};
        reader->walking = true;
        if (reader->evidence) {
            evidence_open(reader->evidence, reader->ledger);
        } else {
            while (at->trail > 0 &&
                   trail_at(trails, at->trail - 1)->person == trail_at(trails, point.trail)->person)
                at->trail--;
            g_clear_pointer(&reader->own, contexts_free);
            reader->own = contexts_new(LONGEST_OWN_CONTEXT);
        }
    }
    while (at->trail < point.trail || at->at < point.at) {
        const Symbol *sequence = sequence_at(trails->sequences, at->trail);
        if (at->at == sequence_length(trails->sequences, at->trail))
            *at = (Point){at->trail + 1, 0};
        else if (reader->evidence)
            evidence_enter(reader->evidence, sequence, at->at++, reader->ledger);
        else
            contexts_learn(reader->own, sequence, at->at++);
    }
}

static Moment moment_at(const Reader *reader, const Trails *trails, Point point)
{
    return (Moment){reader->others, reader->own, sequence_at(trails->sequences, point.trail),
                    point.at};
}

static void guess(Guesser *guesser, const Trails *trails, const Point *points, Dense rows, Job *job)
{
    Reader *reader = (Reader *)guesser;
    const Tuning *tuning = &guesser->tuning;
    for (size_t i = 0; i < rows.rows && !job_cancelled(job); i++) {
        walk_to(reader, trails, points[i]);
        Moment moment = moment_at(reader, trails, points[i]);
        if (reader->evidence)
            probabilities_from_logs(reader->ledger + tuning->order * rows.columns, rows.columns,
                                    tuning->temperature, dense_row(rows, i));
        else
            mixture_guess(&tuning->gate, &moment, dense_row(rows, i), rows.columns);
    }
}

static double temperature_of(size_t step)
{
    return pow(1.6, (double)step);
}

static bool tune(Guesser *guesser, const Lessons *held_out, Job *job, GError **error)
{
    Reader *reader = (Reader *)guesser;
    size_t classes = guesser->classes;
    g_autoptr(GArray) record = gate_record_new();
    g_autofree float *row = g_new(float, classes);
    double errors[EVIDENCE_ORDERS * TEMPERATURES] = {0};
    for (size_t i = 0; i < held_out->points->len && !job_cancelled(job); i++) {
        Point point = g_array_index(held_out->points, Point, i);
        walk_to(reader, held_out->trails, point);
        Moment moment = moment_at(reader, held_out->trails, point);
        if (!reader->evidence)
            gate_record_add(record, &moment);
        for (size_t k = 0; reader->evidence && k < G_N_ELEMENTS(errors); k++) {
            probabilities_from_logs(reader->ledger + k / TEMPERATURES * classes, classes,
                                    temperature_of(k % TEMPERATURES), row);
            errors[k] +=
                probabilities_error(row, classes, point_truth(held_out->trails, AIM_INTENT, point));
        }
    }
    if (!reader->evidence)
        return gate_fit(&guesser->tuning.gate, record, job, error);
    size_t best = 0;
    for (size_t k = 1; k < G_N_ELEMENTS(errors); k++)
        best = errors[k] < errors[best] ? k : best;
    guesser->tuning.order = (uint32_t)(best / TEMPERATURES);
    guesser->tuning.temperature = temperature_of(best % TEMPERATURES);
    return job_check(job, error);
}

static GVariant *pack(const Guesser *guesser)
{
    const Reader *reader = (const Reader *)guesser;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "gate", gate_pack(&guesser->tuning.gate));
    g_variant_dict_insert(fields, "order", "u", guesser->tuning.order);
    g_variant_dict_insert(fields, "temperature", "d", guesser->tuning.temperature);
    g_variant_dict_insert_value(fields, "symbols",
                                pack_32_bit(reader->symbols->data, reader->symbols->len));
    g_variant_dict_insert_value(fields, "lengths",
                                pack_32_bit(reader->lengths->data, reader->lengths->len));
    g_variant_dict_insert_value(fields, "tasks",
                                pack_32_bit(reader->tasks->data, reader->tasks->len));
    return g_variant_dict_end(fields);
}

static bool unpack_tuning(GVariant *fields, Tuning *tuning)
{
    g_autoptr(GVariant) gate = g_variant_lookup_value(fields, "gate", G_VARIANT_TYPE_VARDICT);
    return gate && gate_unpack(gate, &tuning->gate) &&
           g_variant_lookup(fields, "order", "u", &tuning->order) &&
           g_variant_lookup(fields, "temperature", "d", &tuning->temperature) &&
           tuning->order < EVIDENCE_ORDERS && tuning->temperature > 0;
}

static Guesser *unpack(const GuesserKind *kind, GVariant *fields, Aim aim, size_t classes)
{
    g_autoptr(GArray) symbols = unpack_32_bit(fields, "symbols");
    g_autoptr(GArray) lengths = unpack_32_bit(fields, "lengths");
    g_autoptr(GArray) tasks = unpack_32_bit(fields, "tasks");
    Tuning tuning = {0};
    bool sound =
        symbols && lengths && tasks && tasks->len == lengths->len && unpack_tuning(fields, &tuning);
    uint64_t total = 0;
    for (size_t i = 0; sound && i < lengths->len; i++) {
        total += g_array_index(lengths, uint32_t, i);
        sound = aim == AIM_NEXT || g_array_index(tasks, uint32_t, i) < classes;
    }
    if (!sound || total != symbols->len)
        return NULL;
    return study_sequences((Reader){.guesser = {kind, tuning, classes},
                                    .aim = aim,
                                    .symbols = g_steal_pointer(&symbols),
                                    .lengths = g_steal_pointer(&lengths),
                                    .tasks = g_steal_pointer(&tasks)});
}

const GuesserKind sequence_guesser = {READS_ACTIONS, fit,         tune, guess,
                                      rewind_reader, reader_free, pack, unpack};
