#include "sample-data/formatting.h"

#include <stdio.h>

enum { PEOPLE = 5, SAMPLE_MS = 40, PX_PER_DEGREE = 40, SECTIONS = 2, MAX_BLOCKS = 16 };

typedef enum { NONE, BOLD, ITALIC, UNDERLINE, SIZE, FONT, ALIGN, INDENT, ACTIONS } Action;
typedef enum { TITLE, SUBTITLE, PARAGRAPH, PARTS } Part;

static const char *const action_names[ACTIONS] = {"",     "bold", "italic", "underline",
                                                  "size", "font", "align",  "indent"};

static const Action rules[][PARTS][2] = {
    {{SIZE, BOLD}, {BOLD}, {ITALIC}},
    {{FONT, ALIGN}, {FONT}, {ITALIC}},
    {{SIZE}, {BOLD}, {FONT}},
    {{INDENT, ITALIC}, {INDENT}, {FONT}},
    {{SIZE, UNDERLINE}, {UNDERLINE}, {ALIGN}},
    {{ALIGN, UNDERLINE}, {UNDERLINE}, {INDENT}},
    {{BOLD, UNDERLINE}, {BOLD}, {INDENT}},
};

typedef struct {
    bool shortcuts; /* for bold, italic and underline, and so with no look at the toolbar */
    bool by_part;   /* all the titles first, instead of from top to bottom */
} Habits;

static void end_row(void)
{
    printf(",editor,%d,%d,%d,yes\n", WIDTH, HEIGHT, PX_PER_DEGREE);
}

static void sample(Person *person, int x, int y)
{
    printf("%s,%d,gaze,,%d,%d", person->row_start, person->time_ms, x, y);
    end_row();
    person->time_ms += SAMPLE_MS;
}

static void stay(Person *person, int ms)
{
    for (; ms > 0; ms -= SAMPLE_MS) {
        int x = person->x + between(person, -4, 4);
        sample(person, x, person->y + between(person, -4, 4));
    }
}

static void look_near(Person *person, int x, int y)
{
    x += between(person, -18, 18);
    y += between(person, -12, 12);
    if (chance(person, 6)) { /* a blink, which the tracker logs as 0,0 */
        for (int samples = between(person, 3, 5); samples > 0; samples--)
            sample(person, 0, 0);
    } else if (abs(x - person->x) + abs(y - person->y) > 6 * PX_PER_DEGREE) {
        sample(person, (x + person->x) / 2, (y + person->y) / 2);
    }
    person->x = x;
    person->y = y;
    stay(person, between(person, 120, 120 + person->pace));
}

static void act(Person *person, Habits habits, Action action)
{
    if (!habits.shortcuts || action > UNDERLINE)
        look_near(person, 240 + 110 * (int)action, 60);
    stay(person, 3 * SAMPLE_MS);
    printf("%s,%d,action,%s,,", person->row_start, person->time_ms - between(person, 1, 30),
           action_names[action]);
    end_row();
}

static void format_block(Person *person, Habits habits, const Action actions[2], Part part, int y)
{
    look_near(person, 340, y);
    look_near(person, 520 + 270 * (int)part, y);
    bool swapped = actions[1] != NONE && chance(person, 20);
    for (int i = 0; i < 2 && actions[i] != NONE; i++) {
        Action meant = actions[swapped ? 1 - i : i];
        if (chance(person, person->clumsiness)) { /* the button beside it, and that again to undo */
            Action slip = meant < INDENT ? meant + 1 : ALIGN;
            act(person, habits, slip);
            look_near(person, 420, y);
            act(person, habits, slip);
        }
        act(person, habits, meant);
    }
}

static void format_text(Person *person, Habits habits, const Action rule[PARTS][2])
{
    Part blocks[MAX_BLOCKS];
    int count = 0;
    for (int section = 0; section < SECTIONS; section++) {
        blocks[count++] = TITLE;
        for (int subtitle = 0; subtitle < 2; subtitle++) {
            blocks[count++] = SUBTITLE;
            for (int paragraphs = between(person, 1, 2); paragraphs > 0; paragraphs--)
                blocks[count++] = PARAGRAPH;
        }
    }
    for (Part pass = 0; pass < (habits.by_part ? PARTS : 1); pass++)
        for (int i = 0; i < count; i++)
            if (!habits.by_part || blocks[i] == pass)
                format_block(person, habits, rule[blocks[i]], blocks[i], 160 + 50 * i);
}

void print_formatting(Person *person)
{
    puts("participant,session,task,time_ms,event,action,x,y,interface,screen_width,screen_height,"
         "px_per_degree,simulated");
    for (int number = 1; number <= PEOPLE; number++) {
        Habits habits = {.shortcuts = number % 2 == 0, .by_part = number == 3};
        person->pace = between(person, 90, 220);
        person->clumsiness = between(person, 2, 6);
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
            g_snprintf(person->row_start, sizeof person->row_start, "p%d,p%d-rule%zu,rule%zu",
                       number, number, i + 1, i + 1);
            person->time_ms = 0;
            person->x = WIDTH / 2;
            person->y = HEIGHT / 2;
            stay(person, 200);
            format_text(person, habits, rules[i]);
        }
    }
}
