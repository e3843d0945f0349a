/* Sends the values 1 to COUNT to a recording's first actuator, waits until all have reached the
 * program, and prints how many were refused for lack of room.
 *
 *     commander RUN.twt KEY COUNT [PID]
 *
 * With the program's pid, it stops the program, sends them at once, and waits for the actuator to
 * go. */
#include "tests/support/require.h"

#include <signal.h>
#include <string.h>
#include <tickwire_steer.h>

enum {
    PATIENCE_MS = 60000,
    AT_ONCE = 100,
};

static void command(tickwire_controller *controller, tickwire_instrument *actuator, long count)
{
    const tickwire_news *news = NULL;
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
}

static void flood(tickwire_controller *controller, tickwire_instrument *actuator, long count,
                  pid_t program)
{
    REQUIRE(kill(program, SIGSTOP) == 0);
    for (long i = 1; i <= count; i++)
        tickwire_steer_set(controller, actuator, (double)i);
    for (const tickwire_news *news = NULL; !actuator->is_gone;)
        REQUIRE(tickwire_steer_next(controller, PATIENCE_MS, &news) > 0);
    REQUIRE(kill(program, SIGCONT) == 0);
    puts("it went");
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4 || argc == 5);
    char key[256];
    snprintf(key, sizeof key, "key=%s", argv[2]);
    tickwire_controller *controller =
        tickwire_steer_open(argv[1], (const char *[]){key, "wait=60s", NULL});
    REQUIRE(controller && tickwire_steer_find(controller, "actuator") >= 0);
    const tickwire_news *news = NULL;
    REQUIRE(tickwire_steer_next(controller, PATIENCE_MS, &news) > 0);

    const long count = strtol(argv[3], NULL, 10);
    if (argc == 5)
        flood(controller, news->instrument, count, (pid_t)strtol(argv[4], NULL, 10));
    else
        command(controller, news->instrument, count);
    tickwire_steer_close(controller);
    return 0;
}
