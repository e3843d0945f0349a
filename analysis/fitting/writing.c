#include "analysis/fitting/writing.h"

#include "analysis/fitting/forms.h"
#include "analysis/model/dot.h"
#include "analysis/model/tasks.h"
#include "analysis/model/writing.h"
#include "base/file.h"
#include "tdl/import/input.h"

#include <graphviz/cgraph.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A backslash escapes a quote or a line's end, and cannot itself be escaped. The library takes a
 * name that begins with a percent sign for one of its own. */
bool tw_dot_can_spell(const char *name)
{
    return *name && *name != '%' && name[strlen(name) - 1] != '\\' && !strstr(name, "\\\"") &&
           !strpbrk(name, "\r\n");
}

static struct tw_label spell_count(const struct tw_model_node *node)
{
    struct tw_label label = {"any"};
    if (node->count != TW_ANY_COUNT)
        snprintf(label.text, sizeof label.text, "%" PRIu64, node->count);
    return label;
}

/* It must not round to 1. */
static struct tw_label spell_chance(const struct tw_model_node *node)
{
    struct tw_label label;
    snprintf(label.text, sizeof label.text, "%.*g", node->chance > 0.9999 ? 17 : 6, node->chance);
    return label;
}

static void put_node(struct tw_buffer *out, const struct tw_model_node *node,
                     const struct tw_node_news *news)
{
    tw_dot_put_quoted(out, "  ", node->name);
    tw_buffer_print(out, " [");
    if (node->kind != TW_NODE_ELEMENTARY)
        tw_buffer_print(out, "kind=%s, ", tw_node_kind_name(node->kind));
    if (node->kind != TW_NODE_ELEMENTARY && node->kind != TW_NODE_HIERARCHY)
        tw_buffer_print(out, "n=%s, ", spell_count(node).text);
    if (node->body)
        tw_dot_put_quoted(out, "body=", news->body);
    else if (*news->time || !node->time.is_given)
        tw_dot_put_quoted(out, "time=", news->time);
    else
        tw_dot_put_quoted(
            out, "time=", tw_form_spell(&(struct tw_form){.fixed_ns = node->time.fixed_ns}).text);
    if (node->chance < 1)
        tw_dot_put_quoted(out, ", p=", spell_chance(node).text);
    if (strcmp(node->activity, node->name) != 0)
        tw_dot_put_quoted(out, ", activity=", node->activity);
    tw_buffer_print(out, "];\n");
}

static bool write_anew(const struct tw_graph_news *news, struct tw_buffer *out,
                       struct tw_error *error)
{
    const struct tw_graph *graph = news->graph;
    tw_buffer_print(out, "digraph {\n");
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct tw_model_node *node = &graph->nodes.items[i];
        if (!tw_dot_can_spell(node->name) || !tw_dot_can_spell(node->activity))
            return tw_fail(error, "node '%.200s': DOT cannot spell its name", node->name);
        put_node(out, node, &news->nodes[i]);
    }
    for (size_t i = 0; i < graph->arcs.count; i++) {
        tw_dot_put_quoted(out, "  ", graph->nodes.items[graph->arcs.items[i].tail].name);
        tw_dot_put_quoted(out, " -> ", graph->nodes.items[graph->arcs.items[i].head].name);
        tw_buffer_print(out, ";\n");
    }
    tw_buffer_print(out, "}\n");
    return true;
}

static void set(void *object, const char *name, const char *value)
{
    agsafeset(object, (char *)name, (char *)value, "");
}

static void find_folder(const char *file, char folder[PATH_MAX])
{
    char path[PATH_MAX];
    tw_path_beside(file, ".", path);
    if (!realpath(path, folder))
        *folder = '\0';
}

/* A time that stays may name files, which are beside the old graph. */
static bool keep_files(Agnode_t *node, const char *folder)
{
    static const char form[] = "measured";
    const char *rest = agget(node, "time");
    struct tw_buffer time = {0};
    for (const char *found; rest && (found = strcasestr(rest, form));) {
        const char *bracket = found + strlen(form) + strspn(found + strlen(form), " \t\n");
        const char *name = *bracket == '(' ? bracket + 1 + strspn(bracket + 1, " \t\n") : bracket;
        const bool is_quoted = *bracket == '(' && *name == '"';
        name += is_quoted;
        const int size = *bracket == '(' ? (int)strcspn(name, is_quoted ? "\"" : ")") : 0;
        const bool moves = size > 0 && *name != '/';
        const char *quote = moves && !is_quoted && strchr(folder, ')') ? "\"" : "";
        tw_buffer_print(&time, "%.*s%s%s%s%.*s%s", (int)(name - rest), rest, quote,
                        moves ? folder : "", moves ? "/" : "", size, name, quote);
        rest = name + size;
    }
    if (time.size > 0)
        tw_buffer_print(&time, "%s", rest);
    const bool fine = !time.failed;
    if (time.size > 0 && fine)
        set(node, "time", (char *)time.bytes);
    tw_buffer_free(&time);
    return fine;
}

/* A parameter keeps the first value that it gets. */
static bool put_settings(Agraph_t *source, const char *const *settings)
{
    struct tw_buffer text = {0};
    size_t count = 0;
    while (settings && settings[count])
        count++;
    if (count == 0)
        return true;
    while (count > 0)
        tw_buffer_print(&text, "%s ", settings[--count]);
    const char *old = agget(source, "parameters");
    tw_buffer_print(&text, "%s", old ? old : "");
    const bool fine = !text.failed;
    if (fine)
        set(source, "parameters", (char *)text.bytes);
    tw_buffer_free(&text);
    return fine;
}

static bool change(const struct tw_graph_news *news, Agraph_t *source, struct tw_error *error)
{
    char old_folder[PATH_MAX];
    char new_folder[PATH_MAX];
    find_folder(news->graph->path, old_folder);
    find_folder(news->path, new_folder);
    for (size_t i = 0; i < news->graph->nodes.count; i++) {
        const struct tw_model_node *node = &news->graph->nodes.items[i];
        Agnode_t *target = agnode(source, (char *)node->name, false);
        if (!target)
            return tw_fail(error, "node '%.200s': its name must be UTF-8", node->name);
        if (*news->nodes[i].time)
            set(target, "time", news->nodes[i].time);
        else if (strcmp(old_folder, new_folder) != 0 && !keep_files(target, old_folder))
            return tw_fail_memory(error);
        if (node->body)
            set(target, "body", news->nodes[i].body);
        if (news->nodes[i].has_count)
            set(target, "n", spell_count(node).text);
        if (news->nodes[i].has_chance)
            set(target, "p", spell_chance(node).text);
    }
    return put_settings(source, news->settings) || tw_fail_memory(error);
}

static bool put_source(Agraph_t *source, struct tw_buffer *out)
{
    FILE *file = tw_buffer_open(out);
    const bool is_written = file && agwrite(source, file) == 0;
    return file && fclose(file) == 0 && is_written;
}

bool tw_graph_write(const struct tw_graph_news *news, struct tw_buffer *out, struct tw_error *error)
{
    const char *path = news->graph->path;
    struct stat status;
    struct tw_input input;
    if (!*path)
        return write_anew(news, out, error);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return tw_fail(error, "%s is read twice, and so must be a file", path);
    if (!tw_input_open(&input, path, error))
        return tw_fail_within(error, "%s", path);
    const bool is_dot = !tw_is_task_graph(tw_input_text(&input));
    Agraph_t *source = is_dot ? tw_dot_parse(tw_input_text(&input), error) : NULL;
    tw_input_close(&input);
    if (!source)
        return (!is_dot && write_anew(news, out, error)) || tw_fail_within(error, "%s", path);
    const bool fine =
        change(news, source, error) && (put_source(source, out) || tw_fail_memory(error));
    agclose(source);
    return fine || tw_fail_within(error, "%s", path);
}
