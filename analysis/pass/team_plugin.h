/* What a team needs of MPI. There is a plug-in for each MPI, since their interfaces differ in
 * binary. A failure inside MPI ends the job. */
#ifndef TW_ANALYSIS_PASS_TEAM_PLUGIN_H
#define TW_ANALYSIS_PASS_TEAM_PLUGIN_H

#include <stdint.h>

struct tw_team_plugin {
    void (*join)(int *member, int *size);
    void (*leave)(void);
    void (*abort)(int status);
    uint64_t (*least)(uint64_t number);
    void (*send)(const void *bytes, int size);
    void (*receive)(int member, void *bytes, int size);
};

#define TW_TEAM_PLUGIN_SYMBOL "tw_team_plugin"

#endif
