#include "tests/commands/traces.h"

void import_shopping(int sessions)
{
    GString *log = g_string_new("session,interface,intention,action,role,label,value\n");
    for (int i = 1; i <= sessions; i++) {
        const char *thing = i % 2 ? "tent" : "lamp";
        const char *const steps[] = {format("type,searchbox,Search,%s", thing),
                                     "click,button,Go,",
                                     format("click,link,Offer %d,", i),
                                     format("click,link,%s,", thing),
                                     "click,button,Basket,",
                                     i % 2 ? "select,combobox,Berths,2" : "click,button,Bulbs,",
                                     i % 2 ? "click,button,Pay," : "type,textbox,Coupon,X"};
        for (size_t step = 0; step < G_N_ELEMENTS(steps); step++)
            g_string_append_printf(log, "s%d,shop,Buy a %s,%s\n", i, thing, steps[step]);
    }
    put_file("shop.csv", kept(g_string_free(log, false)));
    ok("actlex import shop.csv --participant p");
}
