#include "tui/view.h"

const View *view_for(const ViewTable *views, const Invocation *invocation)
{
    if (invocation_wants_plain_view(invocation))
        return views->fallback;
    const char *name = invocation->command->name;
    for (size_t i = 0; i < TABS; i++)
        if (word_in_list(name, views->tabs[i]->commands))
            return views->tabs[i];
    for (const View *const *view = views->others; *view; view++)
        if (word_in_list(name, (*view)->commands))
            return *view;
    return views->fallback;
}
