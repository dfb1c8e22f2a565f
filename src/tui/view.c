#include "tui/view.h"

const View *view_for(const ViewTable *views, const Invocation *invocation)
{
    if (invocation_wants_plain_view(invocation))
        return views->fallback;
    const char *name = invocation->command->name;
    for (const View *const *view = views->others; *view; view++)
        if (word_in_list(name, (*view)->commands) &&
            (!(*view)->option || invocation_value(invocation, (*view)->option)))
            return *view;
    for (size_t i = 0; i < TABS; i++)
        if (word_in_list(name, views->tabs[i]->commands))
            return views->tabs[i];
    return views->fallback;
}
