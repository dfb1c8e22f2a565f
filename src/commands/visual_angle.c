#include "commands/visual_angle.h"

const Option px_per_degree_option = {
    .name = "px-per-degree",
    OPTION_REAL,
    "N",
    "pixels per degree of visual angle (default: from the sessions' attributes, or " G_STRINGIFY(
        DEFAULT_PX_PER_DEGREE) ")",
    PX_PER_DEGREE_LIMITS};
const Option screen_mm_option = {
    .name = "screen-mm",
    OPTION_REAL,
    "N",
    "the screen's width in millimetres, from which to compute the visual angle",
    MILLIMETRE_LIMITS};
const Option distance_mm_option = {
    .name = "distance-mm",
    OPTION_REAL,
    "N",
    "the viewing distance in millimetres, from which to compute the visual angle",
    MILLIMETRE_LIMITS};

ViewingGeometry geometry_from_options(const CommandContext *context)
{
    ViewingGeometry given = {option_real(context, px_per_degree_option.name),
                             option_real(context, screen_mm_option.name),
                             option_real(context, distance_mm_option.name)};
    if (isnan(given.px_per_degree) && isnan(given.screen_mm) && isnan(given.distance_mm))
        return gaze_settings_load(context->study.workspace).geometry;
    return given;
}

bool px_per_degree_from_options(CommandContext *context, double *px_per_degree, GError **error)
{
    return study_px_per_degree(&context->study, geometry_from_options(context), px_per_degree,
                               context->result, error);
}
