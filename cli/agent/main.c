/* tickwire-agent: 'tickwire agent' alone, for computers that have none of the tools' libraries. */
#include "cli/command.h"

#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 1)
        return TW_EXIT_BAD_INPUT;
    tw_fill_standard_streams();
    tw_be_own_program();
    if (argc > 1 && strcmp(argv[1], "--version") == 0)
        return tw_print_version();
    return tw_agent_command.run(&tw_agent_command, argc, argv);
}
