/* The incremental trainer and encoder against plain, slow twins. */
#include "lexicon/bpe.h"
#include "tests/support/test.h"
#include "util/random.h"

/* Replaces a pair from left to right, in a copy if `result` is NULL. Returns how often. */
static uint64_t naive_pass(const Sequences *corpus, Merge pair, Symbol symbol, Sequences **result)
{
    g_autoptr(Sequences) merged = sequences_new(0);
    uint64_t count = 0;
    for (size_t s = 0; s < corpus->count; s++) {
        g_autoptr(GArray) out = g_array_sized_new(false, false, sizeof(Symbol), 1);
        const Symbol *in = sequence_at(corpus, s);
        for (size_t i = 0; i < sequence_length(corpus, s); i++) {
            bool match =
                i + 1 < sequence_length(corpus, s) && in[i] == pair.left && in[i + 1] == pair.right;
            g_array_append_vals(out, match ? &symbol : &in[i], 1);
            count += match;
            i += match;
        }
        sequences_append(merged, &g_array_index(out, Symbol, 0), out->len);
    }
    if (result)
        *result = g_steal_pointer(&merged);
    return count;
}

static Merge naive_best(const Sequences *corpus, size_t size)
{
    g_autofree uint64_t *counts = g_new0(uint64_t, size * size);
    for (size_t s = 0; s < corpus->count; s++) {
        const Symbol *in = sequence_at(corpus, s);
        bool overlaps = false;
        for (size_t i = 0; i + 1 < sequence_length(corpus, s); i++) {
            overlaps = !overlaps && i > 0 && in[i - 1] == in[i] && in[i] == in[i + 1];
            counts[in[i] * size + in[i + 1]] += !overlaps;
        }
    }
    Merge best = {0};
    for (size_t i = 0; i < size * size; i++)
        if (counts[i] > best.count)
            best = (Merge){(Symbol)(i / size), (Symbol)(i % size), counts[i]};
    return best;
}

static Sequences *random_corpus(Random *random, uint32_t atoms, uint32_t longest_run)
{
    Sequences *corpus = sequences_new(0);
    for (uint32_t left = 1 + random_below(random, 6); left > 0; left--) {
        size_t length = random_below(random, 150);
        Symbol *symbols = sequences_add(corpus, length);
        for (size_t i = 0; i < length;) {
            Symbol atom = random_below(random, atoms);
            for (uint32_t run = 1 + random_below(random, longest_run); run > 0 && i < length; run--)
                symbols[i++] = atom;
        }
    }
    return corpus;
}

static void assert_same(const Sequences *a, const Sequences *b)
{
    g_assert_cmpuint(a->count, ==, b->count);
    assert_same_bytes(a->starts, b->starts, (a->count + 1) * sizeof(size_t));
    assert_same_bytes(a->symbols, b->symbols,
                      MIN(sequences_total(a), sequences_total(b)) * sizeof(Symbol));
}

/* Replaces `*corpus` by itself with one merge made. */
static uint64_t naive_merge(Sequences **corpus, Merge pair, size_t symbol)
{
    g_autoptr(Sequences) before = *corpus;
    return naive_pass(before, pair, (Symbol)symbol, corpus);
}

/* Takes `given` over, and returns the number of merges. */
static size_t compare_on(Sequences *given, size_t atoms, size_t limit)
{
    g_autoptr(Job) job = job_new();
    g_autoptr(Sequences) corpus = given;
    g_autoptr(Sequences) encoded = sequences_copy(corpus);
    g_autoptr(Vocabulary) learnt = bpe_learn(encoded, atoms, limit, 1, (Progress){0}, job, NULL);
    size_t made = 0;
    for (Merge best; made < limit && (best = naive_best(corpus, atoms + made)).count >= 2; made++) {
        Merge fast = made < learnt->merge_count ? learnt->merges[made] : (Merge){0};
        assert_is(format("%u+%u x%lu", fast.left, fast.right, fast.count),
                  format("%u+%u x%lu", best.left, best.right, best.count));
        g_assert_cmpuint(naive_merge(&corpus, best, atoms + made), ==, best.count);
    }
    g_assert_cmpuint(learnt->merge_count, ==, made);
    assert_same(encoded, corpus);
    return made;
}

static size_t compare_trainers(uint64_t seed, uint32_t longest_run)
{
    Random random = {seed};
    uint32_t atoms = 1 + random_below(&random, 7);
    size_t limit = 1 + random_below(&random, 70);
    return compare_on(random_corpus(&random, atoms, longest_run), atoms, limit);
}

TEST(learns_as_a_naive_trainer_does)
{
    size_t merges = 0;
    for (uint64_t seed = 0; seed < 300; seed++)
        merges += compare_trainers(seed, 1);
    g_assert_cmpuint(merges, >, 3000);
}

TEST(learns_runs_of_one_atom_as_a_naive_trainer_does)
{
    size_t merges = 0;
    for (uint64_t seed = 0; seed < 600; seed++)
        merges += compare_trainers(seed, seed % 2 ? 4 : 23);
    g_assert_cmpuint(merges, >, 3000);
}

/* One motif is common. The pairs that it then forms with the other atoms are too rare to be indexed
 * at first, and yet are the next to be merged. */
TEST(learns_rare_pairs_as_a_naive_trainer_does)
{
    enum { ATOMS = 400, MOTIFS = 4000, LIMIT = 8 };
    for (uint64_t seed = 0; seed < 5; seed++) {
        Random random = {seed};
        Sequences *corpus = sequences_new(0);
        for (size_t i = 0; i < MOTIFS; i++) {
            if (i % 100 == 0)
                sequences_add(corpus, 0);
            for (Symbol atom = 0; atom < 4; atom++)
                sequences_extend(corpus, atom < 3 ? atom : random_below(&random, ATOMS));
        }
        g_assert_cmpuint(compare_on(corpus, ATOMS, LIMIT), ==, LIMIT);
    }
}

/* With many kinds of atom, the first pairs are found by hashing rather than by a table. */
TEST(the_threads_change_nothing)
{
    g_autoptr(Job) job = job_new();
    for (uint64_t seed = 0; seed < 4; seed++) {
        Random random = {seed};
        size_t atoms = seed % 2 ? 5 : 2000;
        g_autoptr(Sequences) alone = sequences_new(0);
        while (sequences_total(alone) < 3200000) {
            g_autoptr(Sequences) more = random_corpus(&random, 5, 3);
            /* For some seeds the sequences are so long that a thread has none. */
            for (size_t i = 0; i < more->count; i++)
                if (seed % 3 || alone->count == 0 || random_below(&random, 30000) == 0)
                    sequences_append(alone, sequence_at(more, i), sequence_length(more, i));
                else
                    for (size_t k = 0; k < sequence_length(more, i); k++)
                        sequences_extend(alone, sequence_at(more, i)[k]);
        }
        g_autoptr(Sequences) shared = sequences_copy(alone);
        g_autoptr(Vocabulary) one = bpe_learn(alone, atoms, 100, 1, (Progress){0}, job, NULL);
        g_autoptr(Vocabulary) many =
            bpe_learn(shared, atoms, 100, 3 - seed % 2, (Progress){0}, job, NULL);
        g_assert_cmpuint(many->merge_count, ==, 100);
        assert_same_bytes(one->merges, many->merges, 100 * sizeof(Merge));
        assert_same(alone, shared);
    }
}

TEST(encodes_unseen_sequences_as_the_merges_in_order_do)
{
    g_autoptr(Job) job = job_new();
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = {seed};
        g_autoptr(Sequences) training = random_corpus(&random, 4, 5);
        g_autoptr(Sequences) unseen = random_corpus(&random, 4, 5);
        g_autoptr(Vocabulary) vocabulary = bpe_learn(training, 4, 40, 1, (Progress){0}, job, NULL);
        g_autoptr(Sequences) encoded = bpe_encode(vocabulary, unseen, job, NULL);
        for (size_t i = 0; i < vocabulary->merge_count; i++)
            naive_merge(&unseen, vocabulary->merges[i], 4 + i);
        assert_same(encoded, unseen);
    }
}

TEST(an_encoding_decodes_to_its_atoms)
{
    g_autoptr(Job) job = job_new();
    for (uint64_t seed = 0; seed < 50; seed++) {
        g_autoptr(Sequences) corpus = random_corpus(&(Random){seed}, 3, 3);
        g_autoptr(Sequences) encoded = sequences_copy(corpus);
        g_autoptr(Vocabulary) vocabulary = bpe_learn(encoded, 3, 30, 1, (Progress){0}, job, NULL);
        for (size_t i = 0; i < corpus->count; i++) {
            size_t length = 0;
            g_autofree Symbol *atoms = vocabulary_decode(vocabulary, sequence_at(encoded, i),
                                                         sequence_length(encoded, i), &length);
            g_assert_cmpuint(length, ==, sequence_length(corpus, i));
            assert_same_bytes(atoms, sequence_at(corpus, i), length * sizeof(Symbol));
        }
    }
}

TEST(stops_when_cancelled)
{
    g_autoptr(Job) job = job_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Sequences) corpus = random_corpus(&(Random){1}, 2, 2);
    job_cancel(job);
    g_assert_null(bpe_learn(corpus, 2, 10, 1, (Progress){0}, job, &error));
    g_assert_true(error_is(error, ERROR_CANCELLED));
}

TEST(packs_symbols_of_every_size)
{
    static const Symbol largest[] = {255, 256, 65535, 65536};
    for (size_t i = 0; i < G_N_ELEMENTS(largest); i++) {
        Symbol symbols[] = {0, largest[i], 7};
        Symbol back[3];
        g_autoptr(GBytes) bytes = symbols_pack(symbols, 3);
        g_assert_true(symbols_unpack(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 3,
                                     largest[i] + 1, back));
        assert_same_bytes(back, symbols, sizeof symbols);
        g_assert_false(symbols_unpack(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 3,
                                      largest[i], back));
    }
}
