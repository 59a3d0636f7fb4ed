/*
 * What the host was doing when it asked for each piece of the GPU's work. Events may come in any
 * order, so they are collected first, and matched at the end.
 */
#ifndef PC_CAPTURE_TRACE_HOST_H
#define PC_CAPTURE_TRACE_HOST_H

#include "capture/builder.h"

/* Further ones are left out, so later work may have no line or operator. */
enum { PC_MOST_HOST_SPANS = 400000, PC_MOST_HOST_REQUESTS = 4000000 };

enum pc_host_span_kind {
    PC_HOST_OPERATOR, /* "aten::linear" */
    PC_HOST_PLACE,    /* a line, "model.py:41", or a function's frame, "model.py(30): forward" */
};

struct pc_host_time {
    int64_t start_ns, duration_ns;
    uint32_t thread;
};

/* Start with {.builder = ...}. */
struct pc_host_trace {
    struct pc_builder *builder;
    struct pc_host_span *spans;
    size_t span_count, span_capacity;
    struct pc_host_request *requests;
    size_t request_count, request_capacity;
    struct pc_names texts, sites;
    struct pc_host_time last_operator;
};

/* Keeps the span only if it says something about the user's own code. */
void pc_host_add_span(struct pc_host_trace *host, enum pc_host_span_kind kind,
                      struct pc_host_time time, const char *text, size_t size);
/* A call of the runtime. The work that it starts has the same `correlation`, which is not 0. */
void pc_host_add_request(struct pc_host_trace *host, struct pc_host_time time,
                         uint32_t correlation);
/* Replaces the correlation in each activity's `site` with the site itself. */
void pc_host_resolve_sites(struct pc_host_trace *host);
void pc_host_release(struct pc_host_trace *host);

#endif
