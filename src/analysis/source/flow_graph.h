/* Which of a launch's instructions can follow which, among those that ran. */
#ifndef PC_ANALYSIS_SOURCE_FLOW_GRAPH_H
#define PC_ANALYSIS_SOURCE_FLOW_GRAPH_H

#include "analysis/source/sites.h"

enum pc_direction { PC_BACKWARD, PC_FORWARD };

/* What a walk does at a site. */
enum pc_turn { PC_GO_ON, PC_END_PATH, PC_END_WALK };

struct pc_flow_graph {
    const struct pc_code_site *sites;
    /* By direction: site i's neighbours are neighbours[first[i]] up to neighbours[first[i + 1]]. */
    uint32_t *first[2], *neighbours[2];
    uint32_t *queue, *seen_by, walks;
    size_t steps_left; /* for all walks together, so that no input takes quadratic time */
};

int pc_flow_graph_build(struct pc_flow_graph *graph, const struct pc_code_site *sites, size_t count,
                        struct pc_arena *arena, struct pc_error *err);
/* Visits each site that can be reached from `start` once, the nearest first. Walks do not nest. */
void pc_flow_graph_walk(struct pc_flow_graph *graph, uint32_t start, enum pc_direction direction,
                        enum pc_turn (*visit)(void *context, uint32_t site), void *context);

#endif
