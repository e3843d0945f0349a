/* Writes the trace of the plot on its standard input, as in tests/support/plot.h, to its output. */
#include "tests/support/plot.h"

#include "base/file.h"
#include "tests/support/require.h"

#include <unistd.h>

int main(void)
{
    struct tw_buffer plot = {0};
    REQUIRE(tw_read_to_end(STDIN_FILENO, &plot));
    plot_write((const char *)plot.bytes, STDOUT_FILENO);
    tw_buffer_free(&plot);
    return 0;
}
