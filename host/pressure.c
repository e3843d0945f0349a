#include "host/pressure.h"

#include "base/units.h"
#include "base/vector.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The first line is "some avg10=0.00 avg60=0.00 avg300=0.00 total=0". */
struct tw_pressure tw_pressure_read(void)
{
    static const char key[] = "total=";
    char text[128] = "";
    const int descriptor = open("/proc/pressure/cpu", O_RDONLY | O_CLOEXEC);
    const char *total =
        descriptor >= 0 && read(descriptor, text, sizeof text - 1) > 0 ? strstr(text, key) : NULL;
    if (descriptor >= 0)
        close(descriptor);
    return (struct tw_pressure){tw_monotonic_ms(),
                                total ? strtoll(total + strlen(key), NULL, 10) : -1};
}

double tw_pressure_since(struct tw_pressure start)
{
    const struct tw_pressure now = tw_pressure_read();
    if (start.waited_us < 0 || now.waited_us < 0 || now.monotonic_ms == start.monotonic_ms)
        return -1;
    return TW_MIN((double)(now.waited_us - start.waited_us) / 1000 /
                      (double)(now.monotonic_ms - start.monotonic_ms),
                  1);
}
