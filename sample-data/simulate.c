/* Writes the sample data: `simulate input` prints input.csv, and likewise traces.csv,
 * text-formatting.csv and web-shop.csv. No person did any of this. It uses whole numbers and one
 * seed, so every machine prints the same. */
#include "sample-data/formatting.h"
#include "sample-data/shop.h"

#include <stdio.h>

enum { SEED = 2024, PEOPLE = 10 };

/* One of the words between bars. The caller frees it. */
static char *one_of(Person *person, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    return g_strdup(words[between(person, 0, (int)g_strv_length(words) - 1)]);
}

static void key_event(Person *person, const char *event, const char *key, int after_ms)
{
    person->time_ms += after_ms;
    printf("%s,%d,%s,%s,,,,%d,%d,yes\n", person->row_start, person->time_ms, event, key, WIDTH,
           HEIGHT);
}

static void mouse_event(Person *person, const char *event, int after_ms)
{
    person->time_ms += after_ms;
    char size[12] = "";
    if (person->target > 0)
        g_snprintf(size, sizeof size, "%d", person->target);
    printf("%s,%d,%s,,%d,%d,%s,%d,%d,yes\n", person->row_start, person->time_ms, event, person->x,
           person->y, size, WIDTH, HEIGHT);
}

static void stroke(Person *person, const char *key)
{
    key_event(person, "keydown", key, between(person, person->pace / 2, person->pace));
    key_event(person, "keyup", key, between(person, 45, 95));
}

static void chord(Person *person, const char *modifier, const char *key)
{
    key_event(person, "keydown", modifier, between(person, 150, 400));
    stroke(person, key);
    key_event(person, "keyup", modifier, between(person, 30, 70));
}

static void type(Person *person, const char *text)
{
    for (; *text; text++) {
        int slips = chance(person, person->clumsiness) ? between(person, 1, 3) : 0;
        for (int i = 0; i < 2 * slips; i++)
            stroke(person,
                   i < slips ? (char[]){(char)between(person, 'a', 'z'), '\0'} : "Backspace");
        char key[] = {g_ascii_tolower(*text), '\0'};
        if (g_ascii_isupper(*text))
            chord(person, "Shift", key);
        else
            stroke(person, *text == ' ' ? "Space" : key);
    }
}

/* Fast at first and slow near the end, as people point. */
static void move_near(Person *person, int x, int y, int spread)
{
    x += between(person, -spread, spread);
    y += between(person, -spread, spread);
    for (int steps = between(person, 5, 11); steps > 0; steps--) {
        person->x += (x - person->x) * 2 / 5 + between(person, -2, 2);
        person->y += (y - person->y) * 2 / 5 + between(person, -2, 2);
        mouse_event(person, "mousemove", between(person, 24, 40));
    }
}

static void click_near(Person *person, int x, int y, int spread)
{
    /* Each bit of difficulty takes a while longer, as Fitts's law has it. */
    int bits =
        (int)g_bit_storage((unsigned)(2 * (abs(x - person->x) + abs(y - person->y)) / spread));
    move_near(person, x, y, spread);
    person->target = 2 * spread;
    mouse_event(person, "mousedown", between(person, 0, 80) + bits * person->pace / 2);
    person->target = 0;
    mouse_event(person, "mouseup", between(person, 60, 110));
}

static void drag(Person *person)
{
    move_near(person, WIDTH / 2, HEIGHT / 2, 350);
    mouse_event(person, "mousedown", between(person, 60, 140));
    move_near(person, person->x, person->y, 90);
    mouse_event(person, "mouseup", between(person, 60, 140));
}

static void write_note(Person *person)
{
    click_near(person, 420, 260, 60);
    for (int sentences = between(person, 20, 28); sentences > 0; sentences--) {
        g_autofree char *start =
            one_of(person, "The team|This study|Our plan|The new menu|The test|Every interview|My "
                           "first draft|A quick survey|Your review");
        g_autofree char *middle =
            one_of(person, " shows that| suggests that| found that| means that| argues that| warns "
                           "that| cannot say if| asks whether");
        g_autofree char *end =
            one_of(person, " people read the help. | the search is slow. | nobody uses it. | the "
                           "form is too long. | experts prefer keys. | icons need labels. | undo "
                           "was hard to find. | colour helps. | we should begin again. ");
        g_autofree char *sentence = g_strconcat(start, middle, end, NULL);
        type(person, sentence);
        if (chance(person, 30))
            chord(person, "Control", "s");
        if (chance(person, 35))
            click_near(person, 520, 330, 180);
        if (chance(person, 15))
            drag(person);
        person->time_ms += between(person, 600, 4000);
    }
}

static void draw_picture(Person *person)
{
    for (int shapes = between(person, 24, 32); shapes > 0; shapes--) {
        click_near(person, 60, 240, 40);
        for (int strokes = between(person, 1, 3); strokes > 0; strokes--)
            drag(person);
        if (chance(person, 35))
            chord(person, "Control", "z");
        if (chance(person, 25)) {
            chord(person, "Control", "c");
            chord(person, "Control", "v");
        }
        if (chance(person, 15))
            type(person, "the menu");
        person->time_ms += between(person, 400, 3000);
    }
    chord(person, "Control", "s");
}

static void answer_survey(Person *person)
{
    for (int pages = between(person, 12, 16); pages > 0; pages--) {
        for (int question = 0; question < 4; question++)
            click_near(person, 860, 220 + 150 * question, 55);
        click_near(person, 600, 720, 40);
        g_autofree char *answer =
            one_of(person, "34|27|no|Too slow|the search|not sure|Fine|the form is too long");
        type(person, answer);
        stroke(person, "Tab");
        if (chance(person, 15)) { /* a comment, which looks like the writing task */
            type(person, "This study shows that the form is too long. The search is slow and icons "
                         "need labels. ");
        }
        click_near(person, 1250, 820, 20);
        person->time_ms += between(person, 1500, 4000);
    }
}

static void print_input(Person *person)
{
    static const struct {
        const char *name;
        void (*perform)(Person *person);
    } tasks[] = {{"write", write_note}, {"draw", draw_picture}, {"survey", answer_survey}};
    puts("participant,session,task,time_ms,event,key,x,y,target_size,screen_width,screen_height,"
         "simulated");
    for (int number = 1; number <= PEOPLE; number++) {
        person->pace = between(person, 90, 220);
        person->clumsiness = between(person, 1, 6);
        for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
            g_snprintf(person->row_start, sizeof person->row_start, "p%d,p%d-%s,%s", number, number,
                       tasks[i].name, tasks[i].name);
            person->time_ms = 0;
            person->x = WIDTH / 2;
            person->y = HEIGHT / 2;
            tasks[i].perform(person);
        }
    }
}

/* Each step is "action,role,label,value". The sites are made up. */
static const struct {
    const char *site, *domain, *intention, *choices, *steps;
} routes[] = {
    {"tablefor", "Dining", "Book a table for two in {}", "Leeds|Porto",
     "type,searchbox,Search,{};click,option,{},;select,combobox,Guests,2 people;click,button,Book "
     "a table,"},
    {"tablefor", "Dining", "Book a table for two in {}", "Leeds|Porto",
     "click,link,Cities,;click,link,{},;click,combobox,Guests,;select,combobox,Guests,2 "
     "people;click,button,Next,;click,button,Book a table,"},
    {"dinewell", "Dining", "Reserve dinner for two in {}", "Leeds|Porto",
     "type,searchbox,Find a restaurant,{};click,option,{},;select,combobox,Guests,2 "
     "people;click,button,Book a table,"},
    {"railhop", "Travel", "Get the cheapest train to {}", "Ghent|Turin",
     "type,textbox,From,Lille;type,textbox,To,{};click,button,Search,;select,combobox,Sort,Lowest "
     "price;click,button,Buy ticket,"},
    {"coachline", "Travel", "Get the cheapest coach to {}", "Ghent|Turin",
     "click,button,Accept,;click,textbox,From,;type,textbox,From,Lille;click,option,Lille,;click,"
     "textbox,To,;type,textbox,To,{};click,option,{},;click,button,Search,;select,combobox,Sort,"
     "Lowest price;click,button,Buy ticket,;click,button,Confirm,"},
    {"shoebox", "Shopping", "Buy {} in size 42", "running shoes|walking boots",
     "type,searchbox,Search,{};click,button,Go,;select,combobox,Size,42;click,button,Add to "
     "basket,"},
    {"shoebox", "Shopping", "Buy {} in size 42", "running shoes|walking boots",
     "hover,link,Sport,;click,link,{},;select,combobox,Size,42;click,button,Add to basket,"},
    {"pagesbooks", "Shopping", "Keep a book on {} for later", "bees|tides",
     "type,searchbox,Search "
     "books,{};click,button,Search,;click,checkbox,Paperback,;click,button,Save to wish list,"},
};

static void print_traces(Person *person)
{
    puts(
        "participant,session,interface,domain,intention,time_ms,action,role,label,value,simulated");
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        g_auto(GStrv) choices = g_strsplit(routes[i].choices, "|", -1);
        g_auto(GStrv) steps = g_strsplit(routes[i].steps, ";", -1);
        for (char **choice = choices; *choice; choice++) {
            int number = count++ % PEOPLE + 1;
            person->time_ms = 0;
            for (char **step = steps; *step; step++) {
                g_autoptr(GString) row = g_string_new(NULL);
                g_string_printf(row, "p%d,%s-%d,%s,%s,%s,%d,%s,yes", number, routes[i].site, count,
                                routes[i].site, routes[i].domain, routes[i].intention,
                                person->time_ms, *step);
                g_string_replace(row, "{}", *choice, 0);
                puts(row->str);
                person->time_ms += between(person, 1200, 5200);
            }
        }
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*print)(Person *person);
    } files[] = {{"input", print_input},
                 {"traces", print_traces},
                 {"text-formatting", print_formatting},
                 {"web-shop", print_shop}};
    for (size_t i = 0; count == 2 && i < G_N_ELEMENTS(files); i++) {
        if (g_str_equal(words[1], files[i].name)) {
            files[i].print(&(Person){.random = {SEED}});
            return fflush(stdout) != 0;
        }
    }
    g_printerr("usage: simulate input|traces|text-formatting|web-shop\n");
    return 2;
}
