/* Sends the values 1 to COUNT to a recording's first actuator, waits until all have reached the
 * program, and prints how many were refused for lack of room.
 *
 *     commander RUN.twt KEY COUNT */
#include "tests/support/require.h"

#include <string.h>
#include <tickwire_steer.h>

enum {
    PATIENCE_MS = 60000,
    AT_ONCE = 100,
};

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    char key[256];
    snprintf(key, sizeof key, "key=%s", argv[2]);
    tickwire_controller *controller =
        tickwire_steer_open(argv[1], (const char *[]){key, "wait=60s", NULL});
    REQUIRE(controller && tickwire_steer_find(controller, "actuator") >= 0);
    const tickwire_news *news = NULL;
    REQUIRE(tickwire_steer_next(controller, PATIENCE_MS, &news) > 0);
    tickwire_instrument *actuator = news->instrument;

    const long count = strtol(argv[3], NULL, 10);
    long sent = 0;
    long pending = 0;
    long refused = 0;
    while (pending < count) {
        while (sent < count && sent < pending + AT_ONCE)
            tickwire_steer_set(controller, actuator, (double)++sent);
        REQUIRE(tickwire_steer_next(controller, PATIENCE_MS, &news) > 0);
        pending += news->kind == TICKWIRE_PENDING;
        refused += news->kind == TICKWIRE_REFUSED && strstr(news->reason, "64 later commands");
    }
    printf("%ld refused\n", refused);
    tickwire_steer_close(controller);
    return 0;
}
