#include "analysis/charts/graph_layout.h"

#include "analysis/model/dot.h"

#include <graphviz/gvc.h>
#include <math.h>
#include <stdio.h>

static const double points_per_inch = 72;

static void put_graph(const struct tw_graph_layout *layout, bool is_sideways, struct tw_buffer *out)
{
    tw_buffer_print(out,
                    "digraph { graph [rankdir=%s ranksep=0.2 nodesep=0.14]\n"
                    "node [shape=box fixedsize=true label=\"\"] edge [arrowsize=0.7]\n",
                    is_sideways ? "LR" : "TB");
    for (size_t i = 0; i < layout->boxes.count; i++)
        tw_buffer_print(out, "n%zu [width=%.4f height=%.4f]\n", i,
                        layout->boxes.items[i].width / points_per_inch,
                        layout->boxes.items[i].height / points_per_inch);
    for (size_t i = 0; i < layout->arcs.count; i++) {
        const struct tw_laid_arc *arc = &layout->arcs.items[i];
        tw_buffer_print(
            out,
            "n%zu -> n%zu [label=<<table border=\"0\" fixedsize=\"true\" width=\"%.0f\" "
            "height=\"%.0f\"><tr><td></td></tr></table>>]\n",
            arc->tail, arc->head, ceil(arc->label.width), ceil(arc->label.height));
    }
    tw_buffer_print(out, "}\n");
}

static Agnode_t *find_node(Agraph_t *graph, size_t number)
{
    char name[32];
    snprintf(name, sizeof name, "n%zu", number);
    return agnode(graph, name, 0);
}

/* Graphviz counts upwards. Sideways it puts the first boxes lowest, so that is left upside down. */
static struct tw_spot spot_of(Agraph_t *graph, pointf point)
{
    const boxf bounds = GD_bb(graph);
    return (struct tw_spot){point.x - bounds.LL.x,
                            GD_flip(graph) ? point.y - bounds.LL.y : bounds.UR.y - point.y};
}

static void centre(cairo_rectangle_t *box, struct tw_spot middle)
{
    box->x = middle.x - box->width / 2;
    box->y = middle.y - box->height / 2;
}

static bool read_arc(struct tw_graph_layout *layout, Agraph_t *graph, struct tw_laid_arc *arc)
{
    Agedge_t *edge =
        agedge(graph, find_node(graph, arc->tail), find_node(graph, arc->head), NULL, 0);
    arc->first_spot = layout->spots.count;
    arc->spots = 0;
    if (!edge || !ED_spl(edge) || !ED_label(edge))
        return true;
    const bezier *curve = ED_spl(edge)->list;
    for (; arc->spots < (size_t)curve->size; arc->spots++) {
        if (!TW_PUSH(&layout->spots, spot_of(graph, curve->list[arc->spots])))
            return false;
    }
    arc->tip = spot_of(graph, curve->eflag ? curve->ep : curve->list[curve->size - 1]);
    centre(&arc->label, spot_of(graph, ED_label(edge)->pos));
    return true;
}

static bool read_graph(struct tw_graph_layout *layout, Agraph_t *graph, struct tw_error *error)
{
    layout->width = GD_bb(graph).UR.x - GD_bb(graph).LL.x;
    layout->height = GD_bb(graph).UR.y - GD_bb(graph).LL.y;
    layout->spots.count = 0;
    for (size_t i = 0; i < layout->boxes.count; i++)
        centre(&layout->boxes.items[i], spot_of(graph, ND_coord(find_node(graph, i))));
    for (size_t i = 0; i < layout->arcs.count; i++) {
        if (!read_arc(layout, graph, &layout->arcs.items[i]))
            return tw_fail_memory(error);
    }
    return true;
}

bool tw_graph_lay_out(struct tw_graph_layout *layout, bool is_sideways, struct tw_error *error)
{
    struct tw_buffer text = {0};
    put_graph(layout, is_sideways, &text);
    Agraph_t *graph = NULL;
    if (text.failed)
        tw_error_set(error, "out of memory");
    else
        graph = tw_dot_parse((struct tw_text){(const char *)text.bytes, text.size}, error);
    tw_buffer_free(&text);
    if (!graph)
        return false;
    GVC_t *context = gvContext();
    const bool fine =
        gvLayout(context, graph, "dot") == 0
            ? read_graph(layout, graph, error)
            : tw_fail(error, "Graphviz cannot lay out the graph; are its plug-ins installed?");
    gvFreeLayout(context, graph);
    agclose(graph);
    gvFreeContext(context);
    return fine;
}

void tw_graph_layout_free(struct tw_graph_layout *layout)
{
    TW_FREE(&layout->boxes);
    TW_FREE(&layout->arcs);
    TW_FREE(&layout->spots);
}
