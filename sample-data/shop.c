#include "sample-data/shop.h"

#include <stdio.h>

enum { WEEKS = 6, BAD_WEEK = 3, VISITS_A_WEEK = 80, CUSTOMERS = 300, WEEK_S = 7 * 24 * 3600 };

#define FIRST_MONDAY_S INT64_C(1709510400) /* 4 March 2024 */

typedef struct {
    Person *person; /* whose clock runs from `start_s` */
    int number, customer, week;
    int64_t start_s;
    bool mobile;
} Visit;

static void print_event(const Visit *visit, const char *event, const char *label, int after_ms)
{
    int ms = visit->person->time_ms += after_ms;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(visit->start_s + ms / 1000);
    g_autofree char *date = g_date_time_format(time, "%FT%T");
    printf("c%03d,visit-%03d,%s.%03dZ,%s,%s,shop,%s,yes\n", visit->customer, visit->number, date,
           ms % 1000, event, label, visit->mobile ? "mobile" : "desktop");
}

static void step(const Visit *visit, const char *event, int low_s, int high_s)
{
    print_event(visit, event, "", between(visit->person, 1000 * low_s, 1000 * high_s));
}

/* Returns whether something is in the cart. */
static bool choose_product(const Visit *visit)
{
    Person *person = visit->person;
    bool searches = chance(person, 35);
    do {
        step(visit, searches ? "search" : "browse_catalogue", 2, 12);
        if (chance(person, 12))
            return false;
        step(visit, "view_product", 3, 20);
    } while (chance(person, 30));
    bool reads_reviews = chance(person, 25);
    if (reads_reviews)
        step(visit, "read_reviews", 5, 25);
    if (!chance(person, reads_reviews ? 90 : 60))
        return false;
    step(visit, "add_to_cart", 4, 40);
    return true;
}

static void pay(const Visit *visit)
{
    Person *person = visit->person;
    step(visit, "submit_payment", 20, 70);
    while (chance(person, visit->week == BAD_WEEK ? 65 : 5)) {
        step(visit, "payment_error", 2, 6);
        for (int clicks = chance(person, 45) ? between(person, 3, 6) : 0; clicks > 0; clicks--)
            print_event(visit, "click", "Pay now", between(person, 180, 420));
        if (chance(person, 55))
            return;
        step(visit, "submit_payment", 10, 40);
    }
    step(visit, "purchase", 2, 6);
}

static void check_out(const Visit *visit)
{
    Person *person = visit->person;
    if (chance(person, 6)) {
        step(visit, "remove_from_cart", 5, 30);
        return;
    }
    if (!chance(person, 82))
        return;
    step(visit, "begin_checkout", 3, 25);
    if (!chance(person, visit->mobile ? 55 : 94))
        return;
    step(visit, "enter_address", visit->mobile ? 70 : 35, visit->mobile ? 190 : 90);
    if (chance(person, 8))
        step(visit, "apply_coupon", 8, 30);
    if (chance(person, 94))
        pay(visit);
}

void print_shop(Person *person)
{
    enum { SLOT_S = WEEK_S / VISITS_A_WEEK };
    puts("customer_id,visit_id,timestamp,event,label,site,device,simulated");
    for (int i = 0; i < WEEKS * VISITS_A_WEEK; i++) {
        Visit visit = {person, .number = i + 1, .week = i / VISITS_A_WEEK};
        visit.customer = between(person, 1, CUSTOMERS);
        visit.mobile = visit.customer % 5 < 2;
        visit.start_s = FIRST_MONDAY_S + (int64_t)i * SLOT_S + between(person, 0, SLOT_S / 2);
        person->time_ms = 0;
        step(&visit, "view_home", 0, 0);
        if (chance(person, 92) && choose_product(&visit))
            check_out(&visit);
    }
}
