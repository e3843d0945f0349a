#include "analysis/charts/chart_file.h"
#include "analysis/model/writing.h"
#include "base/text.h"

/* Each once, and those of a body where its node stands. */
static bool list_activities(const struct tw_sites *sites, uint32_t first, struct tw_interner *names)
{
    const struct tw_site *site = &sites->list.items[first];
    const struct tw_site *end = site + site->graph->nodes.count;
    bool fine = true;
    for (; site < end && fine; site++)
        fine = site->first_child != TW_NONE ? list_activities(sites, site->first_child, names)
                                            : tw_intern(names, site->node->activity,
                                                        strlen(site->node->activity)) != TW_NONE;
    return fine;
}

static const char *title_of(const struct tw_sites *sites)
{
    const struct tw_graph *top = sites->list.items[0].graph;
    return *top->name ? top->name : basename(top->path);
}

void tw_sites_put_description(const struct tw_sites *sites, struct tw_buffer *out)
{
    struct tw_interner names = {0};
    out->failed |= !list_activities(sites, 0, &names);
    tw_buffer_print(out,
                    "# An event is a line: TIME LOCATION KIND ACTIVITY [JOB]. The time is in\n"
                    "# nanoseconds, and the kind and the activity are the numbers below.\n"
                    "tdl 1;\ntitle ");
    tw_text_put_quoted(out, title_of(sites));
    tw_buffer_print(out,
                    ";\nclock 1 ns;\ntext comment \"#\";\n\nrecord {\n"
                    "    stamp: number;\n"
                    "    place: word;\n"
                    "    kind: int token { 1 \"begin\", 2 \"end\", 3 \"mark\" };\n"
                    "    activity: int token {");
    for (size_t i = 0; i < names.keys.count; i++) {
        tw_buffer_print(out, "%s\n        %zu ", i > 0 ? "," : "", i + 1);
        tw_text_put_quoted(out, names.keys.items[i].bytes);
    }
    tw_buffer_print(out,
                    "\n    };\n"
                    "    job: int optional;\n\n"
                    "    require activity.code >= 1 and activity.code <= %zu\n"
                    "        else \"the model has no activity \" + activity.code;\n"
                    "    time stamp;\n"
                    "    location place;\n"
                    "    switch kind {\n"
                    "        \"begin\" { begin activity with job; }\n"
                    "        \"end\" { end activity; }\n"
                    "        \"mark\" { mark activity with job; }\n"
                    "        else { reject \"a kind is 1, 2 or 3\"; }\n"
                    "    }\n}\n",
                    names.keys.count);
    tw_interner_free(&names);
}

void tw_sites_put_chart(const struct tw_sites *sites, struct tw_buffer *out)
{
    struct tw_interner names = {0};
    out->failed |= !list_activities(sites, 0, &names);
    tw_chart_file_put(title_of(sites), &names, out);
    tw_interner_free(&names);
}
