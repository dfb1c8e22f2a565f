#include "analysis/findings/findings.h"

void findings_add(Findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(findings->sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *findings_action(const Findings *findings, const Action *action)
{
    if (action_is_typing(action) && !findings->masker->reveal)
        return g_strdup(MASK);
    return mask_text(findings->masker, action->title);
}

char *findings_route(const Findings *findings, const ActionLog *log, const uint32_t *actions,
                     size_t count)
{
    GString *route = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = findings_action(findings, &log->actions[actions[i]]);
        text_append_item(route, " → ", name);
    }
    return g_string_free(route, false);
}

SmallString prose_count(size_t count)
{
    return text_count((int64_t)count);
}

SmallString prose_percent(Proportion share)
{
    SmallString buffer;
    Value fraction = value_real((double)share.hits / (double)share.total);
    return small_printf("%s", value_display(fraction, FORMAT_PERCENT, &buffer));
}

SmallString prose_share(Proportion share)
{
    return small_printf("%s of %s (%s)", prose_count(share.hits).text,
                        prose_count(share.total).text, prose_percent(share).text);
}

SmallString prose_sessions(Proportion share)
{
    return small_printf("%s of %s (%s)", prose_count(share.hits).text,
                        text_quantity(share.total, "session").text, prose_percent(share).text);
}

SmallString prose_duration(double ms)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"days", 86400e3}, {"hours", 3600e3}, {"minutes", 60e3}, {"seconds", 1e3}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (ms >= 2 * units[i].ms)
            return small_printf("%.*f %s", ms < 100 * units[i].ms, ms / units[i].ms, units[i].name);
    return small_printf("%.0f ms", ms);
}
