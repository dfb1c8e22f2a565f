#include "util/legacy_format.h"

#include "util/serialize.h"
#include "util/text.h"

static Value child_bytes(GVariant *tuple, size_t index)
{
    /* The bytes are the tuple's own, so they outlive the child. */
    g_autoptr(GVariant) child = g_variant_get_child_value(tuple, index);
    return value_blob(g_variant_get_data(child), g_variant_get_size(child));
}

static Value slice(Value bytes, size_t offset, size_t size)
{
    return value_blob((const uint8_t *)bytes.blob + offset, size);
}

static void copy_child(GVariantDict *fields, const char *key, GVariant *tuple, size_t index)
{
    g_autoptr(GVariant) child = g_variant_get_child_value(tuple, index);
    g_variant_dict_insert_value(fields, key, child);
}

/* What a child of type "v" holds, if that has the type. The caller frees it. */
static GVariant *unbox(GVariant *tuple, size_t index, const char *type)
{
    g_autoptr(GVariant) inner = NULL;
    g_variant_get_child(tuple, index, "v", &inner);
    return g_variant_is_of_type(inner, G_VARIANT_TYPE(type)) ? g_steal_pointer(&inner) : NULL;
}

static void add_numbers(GVariantDict *fields, const char *key, const char *type, Value bytes)
{
    g_autoptr(GVariant) numbers = variant_from_little_endian(type, bytes);
    g_variant_dict_insert_value(fields, key, numbers);
}

/* One member of each struct in an array, as a field of type "au" or "ad". */
static void add_members(GVariantDict *fields, const char *key, const char *type, Value structs,
                        size_t struct_size, size_t offset)
{
    size_t size = g_str_equal(type, "ad") ? 8 : 4;
    size_t count = structs.size / struct_size;
    g_autofree uint8_t *members = g_malloc(count * size + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(members + i * size, slice(structs, i * struct_size + offset, size).blob, size);
    add_numbers(fields, key, type, value_blob(members, count * size));
}

static GVariant *finish(GVariantDict *fields)
{
    return g_variant_ref_sink(g_variant_dict_end(fields));
}

/* Recognisers. */

/* A window feature (a "trait") had its group in the top 4 bits. Group 2 had up to three strokes
 * below, each an atom plus one in 20 bits, the latest lowest. The other groups had a kind in bits 8
 * to 15, and a level below.
 */
static bool add_trait(GVariantBuilder *traits, uint64_t trait)
{
    static const char *const kinds[] = {"pause",  "duration",   "no_button", "scroll",  "press",
                                        "hold",   "drag",       "step",      "heading", "width",
                                        "height", "left_strip", "top_strip"};
    if (trait >> 60 == 2) {
        uint32_t atoms[3];
        size_t count = 0;
        for (int shift = 40; shift >= 0; shift -= 20)
            if (trait >> shift & 0xfffff)
                atoms[count++] = (uint32_t)(trait >> shift & 0xfffff) - 1;
        g_variant_builder_add(traits, "(s@au)", "strokes", pack_32_bit(atoms, count));
        return true;
    }
    size_t kind = trait >> 8 & 0xff;
    if (kind >= G_N_ELEMENTS(kinds))
        return false;
    g_variant_builder_add(traits, "(s@au)", kinds[kind], pack_32_bit(&(uint32_t){trait & 0xff}, 1));
    return true;
}

/* From a bit for each group of features, the window features, the IDF and the weights. */
static bool add_linear(GVariantDict *model, GVariant *old)
{
    static const char *const groups[] = {"activities", "parts",  "strokes", "pauses",
                                         "buttons",    "motion", "places"};
    uint32_t bits = 0;
    g_autoptr(GVariantIter) old_traits = NULL;
    g_variant_get(old, "(uatadad)", &bits, &old_traits, NULL, NULL);
    g_autoptr(StringTable) features = string_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        if (bits >> i & 1)
            string_table_add(features, groups[i]);
    g_auto(GVariantBuilder) traits = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sau)"));
    for (guint64 trait = 0; g_variant_iter_next(old_traits, "t", &trait);)
        if (!add_trait(&traits, trait))
            return false;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "features", pack_names(features));
    g_variant_dict_insert_value(fields, "traits", g_variant_builder_end(&traits));
    copy_child(fields, "idf", old, 2);
    copy_child(fields, "weights", old, 3);
    g_variant_dict_insert_value(model, "linear", g_variant_dict_end(fields));
    return true;
}

static void add_transformer(GVariantDict *model, GVariant *old)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "layers", old, 0);
    copy_child(fields, "width", old, 1);
    copy_child(fields, "heads", old, 2);
    copy_child(fields, "code_width", old, 3);
    add_numbers(fields, "codes", "au", child_bytes(old, 4));
    add_numbers(fields, "weights", "au", child_bytes(old, 5));
    g_variant_dict_insert_value(model, "transformer", g_variant_dict_end(fields));
}

GVariant *legacy_read_recogniser(Value blob)
{
    g_autoptr(GVariant) old = variant_from_little_endian("(suasasa(uu)v)", blob);
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "modality", old, 0);
    copy_child(fields, "window", old, 1);
    copy_child(fields, "atoms", old, 2);
    copy_child(fields, "tasks", old, 3);
    copy_child(fields, "merges", old, 4);
    g_autoptr(GVariant) linear = unbox(old, 5, "(uatadad)");
    g_autoptr(GVariant) transformer = unbox(old, 5, "(uuuuayay)");
    if (transformer)
        add_transformer(fields, transformer);
    else if (!linear || !add_linear(fields, linear))
        return NULL;
    return finish(fields);
}

/* Predictors. */

static const char *const gaze_series[] = {"sample_x",          "sample_y",
                                          "sample_speed",      "sample_velocity_x",
                                          "sample_velocity_y", "sample_acceleration",
                                          "fixation_x",        "fixation_y",
                                          "fixation_duration", "fixation_dispersion",
                                          "fixation_drift",    "saccade_duration",
                                          "saccade_amplitude", "saccade_peak_speed",
                                          "saccade_dx",        "saccade_dy"};

/* A window of gaze had 124 features: 6 statistics of each series, and then 28 others. */
static SmallString gaze_feature(uint32_t index)
{
    static const char *const statistics[] = {"mean", "sd", "min", "median", "max", "last"};
    static const char *const others[] = {"trail_x_50",
                                         "trail_y_50",
                                         "trail_x_100",
                                         "trail_y_100",
                                         "trail_x_200",
                                         "trail_y_200",
                                         "trail_x_300",
                                         "trail_y_300",
                                         "trail_x_500",
                                         "trail_y_500",
                                         "trail_x_750",
                                         "trail_y_750",
                                         "shift_x",
                                         "shift_y",
                                         "straightness",
                                         "spread",
                                         "correlation",
                                         "lost_share",
                                         "fixation_rate",
                                         "fixation_share",
                                         "fixation_age",
                                         "longest_fixation_x",
                                         "longest_fixation_y",
                                         "saccade_rate",
                                         "saccade_share",
                                         "saccade_age",
                                         "landing_x",
                                         "landing_y"};
    if (index >= 96)
        return small_printf("%s", others[index - 96]);
    return small_printf("%s_%s", gaze_series[index / 6], statistics[index % 6]);
}

/* The columns that elimination kept, of 7 windows with the latest first. */
static GVariant *gaze_inputs(Value bytes)
{
    g_autoptr(GVariant) columns = variant_from_little_endian("au", bytes);
    g_auto(GVariantBuilder) inputs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(su)"));
    for (size_t i = 0; i < g_variant_n_children(columns); i++) {
        uint32_t column = 0;
        g_variant_get_child(columns, i, "u", &column);
        g_variant_builder_add(&inputs, "(su)", gaze_feature(column % 124).text, column / 124);
    }
    return g_variant_builder_end(&inputs);
}

/* The baseline read all of 7 windows, each with 4 statistics of series 8 to 13. */
static GVariant *basic_gaze_inputs(void)
{
    static const char *const statistics[] = {"mean", "sd", "max", "last"};
    g_auto(GVariantBuilder) inputs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(su)"));
    for (uint32_t column = 0; column < 7 * 24; column++)
        g_variant_builder_add(
            &inputs, "(su)",
            small_printf("%s_%s", gaze_series[8 + column % 24 / 4], statistics[column % 4]).text,
            column / 24);
    return g_variant_builder_end(&inputs);
}

/* From the bytes of its nodes, 16 each, and of its classes' shares, 8 each. */
static GVariant *tree_fields(GVariant *old)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    add_members(fields, "thresholds", "au", child_bytes(old, 0), 16, 0);
    add_members(fields, "columns", "au", child_bytes(old, 0), 16, 4);
    add_members(fields, "right_children", "au", child_bytes(old, 0), 16, 8);
    add_members(fields, "first_shares", "au", child_bytes(old, 0), 16, 12);
    add_members(fields, "classes", "au", child_bytes(old, 1), 8, 0);
    add_members(fields, "shares", "au", child_bytes(old, 1), 8, 4);
    return g_variant_dict_end(fields);
}

/* From the gaze columns, and the depth with the trees. */
static bool add_forest(GVariantDict *classifier, GVariant *old, const char *method, bool of_gaze)
{
    g_autoptr(GVariant) forest = unbox(old, 1, "(ua(ayay))");
    if (!forest)
        return false;
    g_autoptr(GVariant) old_trees = g_variant_get_child_value(forest, 1);
    g_auto(GVariantBuilder) trees = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    for (size_t i = 0; i < g_variant_n_children(old_trees); i++) {
        g_autoptr(GVariant) tree = g_variant_get_child_value(old_trees, i);
        g_variant_builder_add_value(&trees, tree_fields(tree));
    }
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "depth", forest, 0);
    g_variant_dict_insert_value(fields, "trees", g_variant_builder_end(&trees));
    g_variant_dict_insert_value(classifier, "forest", g_variant_dict_end(fields));
    if (of_gaze)
        g_variant_dict_insert_value(classifier, "inputs",
                                    g_str_equal(method, "basic-gaze")
                                        ? basic_gaze_inputs()
                                        : gaze_inputs(child_bytes(old, 0)));
    return true;
}

/* The gate was 21 rows of 4 doubles: 9 rows for other people's contexts, 6 for the participant's
 * own, and 6 for their recent ones. */
static bool add_gate(GVariantDict *classifier, Value gate)
{
    const size_t row = 32;
    if (gate.size != 21 * row)
        return false;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    add_numbers(fields, "others", "ad", slice(gate, 0, 9 * row));
    add_numbers(fields, "own", "ad", slice(gate, 9 * row, 6 * row));
    add_numbers(fields, "recent", "ad", slice(gate, 15 * row, 6 * row));
    g_variant_dict_insert_value(classifier, "gate", g_variant_dict_end(fields));
    return true;
}

/* From the gate, the Markov order, the temperature, and a forest or else the training sequences. */
static bool add_classifier(GVariantDict *ensemble, GVariant *old, const char *method, bool of_gaze)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_autoptr(GVariant) forest = unbox(old, 3, "(ayv)");
    g_autoptr(GVariant) sequences = unbox(old, 3, "(ayayay)");
    if (sequences && add_gate(fields, child_bytes(old, 0))) {
        copy_child(fields, "order", old, 1);
        copy_child(fields, "temperature", old, 2);
        add_numbers(fields, "symbols", "au", child_bytes(sequences, 0));
        add_numbers(fields, "lengths", "au", child_bytes(sequences, 1));
        add_numbers(fields, "tasks", "au", child_bytes(sequences, 2));
    } else if (!forest || !add_forest(fields, forest, method, of_gaze)) {
        return false;
    }
    g_variant_dict_insert_value(ensemble, of_gaze ? "gaze" : "actions", g_variant_dict_end(fields));
    return true;
}

/* From the classes, and the ensemble: the weight of gaze, the classes' frequencies, and the
 * classifier of actions, followed by that of gaze if it has any weight. */
static bool add_target(GVariantDict *predictor, const char *key, GVariant *old, const char *method)
{
    g_autoptr(GVariant) ensemble = unbox(old, 1, "(daya(ayudv))");
    if (!ensemble)
        return false;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "classes", old, 0);
    copy_child(fields, "gaze_weight", ensemble, 0);
    add_numbers(fields, "frequencies", "au", child_bytes(ensemble, 1));
    g_autoptr(GVariant) classifiers = g_variant_get_child_value(ensemble, 2);
    for (size_t i = 0; i < g_variant_n_children(classifiers); i++) {
        g_autoptr(GVariant) classifier = g_variant_get_child_value(classifiers, i);
        if (i > 1 || !add_classifier(fields, classifier, method, i == 1))
            return false;
    }
    g_variant_dict_insert_value(predictor, key, g_variant_dict_end(fields));
    return true;
}

GVariant *legacy_read_predictor(Value blob)
{
    g_autoptr(GVariant) old = variant_from_little_endian("(ssda(asv))", blob);
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "modality", old, 0);
    copy_child(fields, "method", old, 1);
    copy_child(fields, "gaze_delay_ms", old, 2);
    g_autofree char *method = NULL;
    g_variant_get_child(old, 1, "s", &method);
    g_autoptr(GVariant) targets = g_variant_get_child_value(old, 3);
    for (size_t i = 0; i < g_variant_n_children(targets); i++) {
        g_autoptr(GVariant) target = g_variant_get_child_value(targets, i);
        if (i > 1 || !add_target(fields, i == 0 ? "next" : "intent", target, method))
            return NULL;
    }
    return finish(fields);
}

/* Shard files. */

#define SHARD_MARK "actlex shard\n"

static GVariant *fold_fields(GVariant *old)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "options", old, 0);
    copy_child(fields, "tasks", old, 1);
    copy_child(fields, "fold", old, 2);
    copy_child(fields, "training_windows", old, 3);
    copy_child(fields, "seconds", old, 4);
    copy_child(fields, "losses", old, 5);
    copy_child(fields, "predictions", old, 6);
    return g_variant_dict_end(fields);
}

/* The mark, 64 digits of the SHA-256 of the rest, and a tuple that opens with the release. */
GVariant *legacy_read_shard(Value blob)
{
    const size_t mark = strlen(SHARD_MARK);
    if (blob.size < mark + 64 || memcmp(blob.blob, SHARD_MARK, mark) != 0)
        return NULL;
    Value body = slice(blob, mark + 64, blob.size - mark - 64);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, body.blob, body.size);
    if (memcmp(slice(blob, mark, 64).blob, digest, 64) != 0)
        return NULL;
    g_autoptr(GVariant) old = variant_from_little_endian("(sssa(sayuxdaya(uussday)))", body);
    g_autoptr(GVariant) old_folds = g_variant_get_child_value(old, 3);
    g_auto(GVariantBuilder) folds = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    for (size_t i = 0; i < g_variant_n_children(old_folds); i++) {
        g_autoptr(GVariant) fold = g_variant_get_child_value(old_folds, i);
        g_variant_builder_add_value(&folds, fold_fields(fold));
    }
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    copy_child(fields, "command", old, 1);
    copy_child(fields, "sessions", old, 2);
    g_variant_dict_insert_value(fields, "folds", g_variant_builder_end(&folds));
    return finish(fields);
}

/* Checkpoints: a header of 56 bytes, three blocks of floats, and three doubles for each point of
 * the loss curve. */

GVariant *legacy_read_checkpoint(Value blob, size_t weight_count)
{
    const size_t header = 56;
    if (blob.size < header)
        return NULL;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    add_numbers(fields, "run", "ay", slice(blob, 0, 32));
    size_t block = 4 * weight_count;
    size_t curve_start = header + 3 * block;
    if (blob.size < curve_start || (blob.size - curve_start) % 24 != 0)
        return finish(fields);
    add_numbers(fields, "steps", "t", slice(blob, 32, 8));
    add_numbers(fields, "unreported_steps", "t", slice(blob, 40, 8));
    add_numbers(fields, "unreported_loss", "d", slice(blob, 48, 8));
    add_numbers(fields, "weights", "au", slice(blob, header, block));
    add_numbers(fields, "first_moments", "au", slice(blob, header + block, block));
    add_numbers(fields, "second_moments", "au", slice(blob, header + 2 * block, block));
    Value curve = slice(blob, curve_start, blob.size - curve_start);
    add_members(fields, "epochs", "ad", curve, 24, 0);
    add_members(fields, "training_losses", "ad", curve, 24, 8);
    add_members(fields, "validation_losses", "ad", curve, 24, 16);
    return finish(fields);
}
