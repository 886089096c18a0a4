#include "tools/trace/hooks/gomp_shapes.h"

#include <string.h>

/* GCC's GOMP_TARGET_ARG_*. A word has a kind of device, 0 for all, an id and a value. */
enum { VALUE_FOLLOWS = 1 << 7, ID_AND_DEVICE = 0xff7f, VALUE_SHIFT = 16 };
enum { TEAMS = 1 << 8, THREADS = 2 << 8 };

/* Returns the number of words before the NULL that ends the list. */
static size_t read_list(void *const *arguments, struct shape *asked) {
    size_t count = 0;
    while (arguments && arguments[count]) {
        const intptr_t word = (intptr_t)arguments[count++];
        const intptr_t value =
            word & VALUE_FOLLOWS ? (intptr_t)arguments[count++] : word >> VALUE_SHIFT;
        asked->teams = (word & ID_AND_DEVICE) == TEAMS ? (int)value : asked->teams;
        asked->threads = (word & ID_AND_DEVICE) == THREADS ? (int)value : asked->threads;
    }
    return count;
}

struct shape gomp_shape_asked(void *const *arguments) {
    struct shape asked = {1, 1};
    read_list(arguments, &asked);
    return asked;
}

static void *word_for(intptr_t id, int value) {
    return (void *)(id | (intptr_t)value << VALUE_SHIFT); // NOLINT(performance-no-int-to-ptr)
}

/* The plugin takes the last word for each id. libgomp copies the list of a deferred region. */
void **gomp_reshaped(void **arguments, struct shape wanted, void *room[MOST_ARGUMENTS]) {
    struct shape asked = {1, 1};
    size_t count = wanted.teams ? read_list(arguments, &asked) : 0;
    if (asked.teams || count + 3 > MOST_ARGUMENTS) {
        return arguments;
    }
    memcpy((void *)room, (const void *)arguments, count * sizeof *room);
    room[count++] = word_for(TEAMS, wanted.teams);
    room[count++] = word_for(THREADS, asked.threads ? asked.threads : wanted.threads);
    room[count] = NULL;
    return room;
}
