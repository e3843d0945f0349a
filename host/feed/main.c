/* The helper that tdl/live/source.c starts, so that a reader needs neither ZeroMQ nor threads. */
#include "host/feed/subscriber.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("tickwire starts this helper to read a live feed; see docs/guide/feed.md\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    const struct tw_subscriber_settings settings = {
        .address = argv[1],
        .keys = *argv[2] ? argv[2] : NULL,
        .condition = *argv[3] ? argv[3] : NULL,
        .wait_ms = strtoll(argv[4], NULL, 10),
    };
    tw_subscriber_run(&settings, STDOUT_FILENO);
    return 0;
}
