#include "analysis/pass/team.h"

#include "base/file.h"
#include "base/process.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MESSAGE_BYTES_MAX = 1 << 30
};

static const struct launcher {
    const char *size_variable;
    const char *rank_variable;
    const char *title;
    const char *plugin;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "Open MPI", "lib/tickwire/team-openmpi.so"},
    {"PMI_SIZE", "PMI_RANK", "MPICH", "lib/tickwire/team-mpich.so"},
};

static const struct launcher *find_launcher(void)
{
    for (size_t i = 0; i < TW_COUNT(launchers); i++) {
        if (getenv(launchers[i].size_variable))
            return &launchers[i];
    }
    return NULL;
}

static bool has_parent_variable(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/environ", (int)getppid());
    struct tw_buffer variables = {0};
    struct tw_error ignored;
    bool has = false;
    const size_t size = tw_file_read(path, &variables, &ignored) ? variables.size : 0;
    for (size_t at = 0; at < size && !has; at += strlen((char *)variables.bytes + at) + 1) {
        const char *variable = (char *)variables.bytes + at;
        has = strncmp(variable, name, strlen(name)) == 0 && variable[strlen(name)] == '=';
    }
    tw_buffer_free(&variables);
    return has;
}

/* What only one rank of a job starts inherits its variables, and would wait for ever for the rest.
 */
bool tw_team_is_launched(void)
{
    const struct launcher *launcher = find_launcher();
    const char *size = launcher ? getenv(launcher->size_variable) : NULL;
    return size && strcmp(size, "1") != 0 && !has_parent_variable(launcher->size_variable);
}

bool tw_team_is_first(void)
{
    const struct launcher *launcher = find_launcher();
    const char *rank = launcher ? getenv(launcher->rank_variable) : NULL;
    return !rank || strcmp(rank, "0") == 0;
}

bool tw_team_join(struct tw_team *team, struct tw_error *error)
{
    const struct launcher *launcher = find_launcher();
    if (!launcher)
        return tw_fail(error, "no launcher of Open MPI or MPICH has started this; use mpirun");
    char path[PATH_MAX];
    if (!tw_installed_path(launcher->plugin, path, error))
        return tw_fail(error, "Tickwire was built without %s; install its headers, and build again",
                       launcher->title);
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    team->plugin = library ? dlsym(library, TW_TEAM_PLUGIN_SYMBOL) : NULL;
    if (!team->plugin)
        return tw_fail(error, "cannot load %s: %s", launcher->title, dlerror());
    team->plugin->join(&team->member, &team->size);
    return true;
}

void tw_team_leave(struct tw_team *team)
{
    team->plugin->leave();
}

void tw_team_abort(struct tw_team *team, int status)
{
    team->plugin->abort(status);
    _exit(status);
}

int tw_team_first_failed(struct tw_team *team, bool is_fine)
{
    return (int)team->plugin->least((uint64_t)(is_fine ? team->size : team->member));
}

bool tw_team_agrees(struct tw_team *team, uint64_t number)
{
    const uint64_t least = team->plugin->least(number);
    return least == ~team->plugin->least(~number);
}

void tw_team_send(struct tw_team *team, const void *bytes, size_t size)
{
    const uint64_t announced = size;
    team->plugin->send(&announced, sizeof announced);
    for (size_t at = 0; at < size; at += MESSAGE_BYTES_MAX)
        team->plugin->send((const char *)bytes + at, (int)TW_MIN(size - at, MESSAGE_BYTES_MAX));
}

bool tw_team_receive(struct tw_team *team, int member, struct tw_buffer *bytes)
{
    uint64_t size = 0;
    team->plugin->receive(member, &size, sizeof size);
    bytes->size = 0;
    if (!tw_buffer_room(bytes, (size_t)size + 1))
        return false;
    for (size_t at = 0; at < size; at += MESSAGE_BYTES_MAX)
        team->plugin->receive(member, bytes->bytes + at, (int)TW_MIN(size - at, MESSAGE_BYTES_MAX));
    bytes->size = (size_t)size;
    return true;
}
