#include "capture/trace/host.h"

#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "base/os/file.h"
#include "base/text.h"

enum { DEEPEST_STACK = 256, LONGEST_TEXT = 1024 };

/* What a span's text means, worked out once. */
struct meaning {
    struct pc_site site;
    bool is_submission;
};

struct pc_host_span {
    int64_t start_ns, end_ns;
    const struct meaning *meaning;
    uint32_t thread;
};

struct pc_host_request {
    int64_t start_ns;
    uint32_t correlation;
    uint32_t thread_then_site; /* a trace can have millions of these */
};

/* Torch names an installed module by its path below site-packages, and Python's own by its name. */
static bool is_installed_code(const char *path)
{
    static const char *const starts[] = {
        "<",           "torch/",         "triton/",       "numpy/",    "cutlass/",
        "helion/",     "cupy/",          "transformers/", "einops/",   "multiprocessing/",
        "concurrent/", "importlib/",     "collections/",  "logging/",  "contextlib.py",
        "runpy.py",    "threading.py",   "functools.py",  "typing.py", "enum.py",
        "inspect.py",  "dataclasses.py", "abc.py",        "os.py",     "copy.py"};
    static const char *const parts[] = {"-packages/", "/lib/python", "torchinductor_"};

    for (size_t i = 0; i < PC_COUNT(starts); i++)
        if (pc_starts_with(path, starts[i]))
            return true;
    for (size_t i = 0; i < PC_COUNT(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

/* Reads "FILE.py:41" or "FILE.py(30): function". */
static bool read_place(struct meaning *out, struct pc_builder *builder, char *text)
{
    char *mark = strstr(text, ".py("), *end;

    if (!mark)
        mark = strstr(text, ".py:");
    if (!mark)
        return false;
    mark += strlen(".py");

    bool is_frame = *mark == '(';
    long long line = strtoll(mark + 1, &end, 10);
    *mark = '\0';
    if (line <= 0 || line > UINT32_MAX || is_installed_code(text) ||
        (is_frame ? !pc_starts_with(end, "): ") : *end != '\0'))
        return false;

    const char *file = pc_path_base(text);
    out->site.file = pc_builder_text(builder, file, strlen(file));
    out->site.line = line;
    if (is_frame)
        out->site.function = pc_builder_text(builder, end + 3, strlen(end + 3));
    out->is_submission = pc_equal(file, "submission.py");
    return true;
}

static bool read_operator(struct meaning *out, struct pc_builder *builder, const char *text)
{
    static const char *const copies[] = {"aten::copy_", "aten::cat", "aten::_cat"};

    /* The rest are autograd's and the compiler's wrappers, and not what the user called. */
    if (!strstr(text, "::") || strchr(text, ' '))
        return false;
    out->site.operation = pc_builder_text(builder, text, strlen(text));
    for (size_t i = 0; i < PC_COUNT(copies); i++)
        out->site.is_copy |= pc_equal(text, copies[i]);
    return true;
}

/* NULL for a text that says nothing about the user's code. */
static const struct meaning *meaning_of(struct pc_host_trace *host, bool is_operator,
                                        const char *text, size_t size)
{
    struct pc_arena *arena = &host->builder->capture->arena;
    uint32_t known = host->texts.count;
    char key[LONGEST_TEXT + 2] = {is_operator ? 'o' : 'p'};
    struct meaning meaning = {0};

    if (size > LONGEST_TEXT)
        return NULL;
    memcpy(key + 1, text, size);

    uint32_t id = pc_names_add(&host->texts, arena, key, size + 1);
    if (id == PC_NO_NAME)
        return NULL;
    if (id == known && (is_operator ? read_operator(&meaning, host->builder, key + 1)
                                    : read_place(&meaning, host->builder, key + 1)))
        host->texts.items[id].data = pc_arena_copy_array(arena, &meaning, 1, sizeof meaning);
    return host->texts.items[id].data;
}

static bool is_inside(struct pc_host_time inner, struct pc_host_time outer)
{
    return inner.thread == outer.thread && inner.start_ns > outer.start_ns &&
           inner.start_ns + inner.duration_ns <= outer.start_ns + outer.duration_ns;
}

void pc_host_add_span(struct pc_host_trace *host, enum pc_host_span_kind kind,
                      struct pc_host_time time, const char *text, size_t size)
{
    struct pc_error unused;

    if (host->span_count == PC_MOST_HOST_SPANS)
        return;

    const struct meaning *meaning = meaning_of(host, kind == PC_HOST_OPERATOR, text, size);
    if (!meaning)
        return;
    /* Only the outermost operator is named, and most of a trace is the ones inside it. */
    if (kind == PC_HOST_OPERATOR && !meaning->site.is_copy) {
        if (is_inside(time, host->last_operator))
            return;
        host->last_operator = time;
    }
    if (pc_array_reserve(&host->spans, &host->span_capacity, host->span_count + 1,
                         sizeof *host->spans, &unused) < 0) {
        host->builder->capture->arena.failed = true;
        return;
    }
    host->spans[host->span_count++] = (struct pc_host_span){
        time.start_ns, time.start_ns + time.duration_ns, meaning, time.thread};
}

void pc_host_add_request(struct pc_host_trace *host, struct pc_host_time time, uint32_t correlation)
{
    struct pc_error unused;

    if (host->request_count == PC_MOST_HOST_REQUESTS)
        return;
    if (pc_array_reserve(&host->requests, &host->request_capacity, host->request_count + 1,
                         sizeof *host->requests, &unused) < 0) {
        host->builder->capture->arena.failed = true;
        return;
    }
    host->requests[host->request_count++] =
        (struct pc_host_request){time.start_ns, correlation, time.thread};
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Within a thread, a span comes before those inside it. */
static int spans_in_order(const void *a, const void *b)
{
    const struct pc_host_span *x = a, *y = b;

    if (x->thread != y->thread)
        return compare(x->thread, y->thread);
    if (x->start_ns != y->start_ns)
        return compare(x->start_ns, y->start_ns);
    if (x->end_ns != y->end_ns)
        return compare(y->end_ns, x->end_ns);
    /* A call site lasts as long as the frame that it calls. */
    return compare(x->meaning->site.function != NULL, y->meaning->site.function != NULL);
}

static int requests_in_order(const void *a, const void *b)
{
    const struct pc_host_request *x = a, *y = b;

    if (x->thread_then_site != y->thread_then_site)
        return compare(x->thread_then_site, y->thread_then_site);
    return compare(x->start_ns, y->start_ns);
}

static int by_correlation(const void *a, const void *b)
{
    return compare(((const struct pc_host_request *)a)->correlation,
                   ((const struct pc_host_request *)b)->correlation);
}

/* The innermost place, of the submission if it has one, and the outermost operator. */
static uint32_t site_at(struct pc_host_trace *host, const struct pc_host_span *const *stack,
                        size_t depth, int64_t time_ns)
{
    struct pc_capture *capture = host->builder->capture;
    enum { PLACE, OPERATOR, COPY, PARTS };
    const struct meaning *key[PARTS] = {0};

    for (size_t i = 0; i < depth; i++) {
        const struct meaning *meaning = stack[i]->meaning;

        if (stack[i]->end_ns < time_ns)
            continue;
        if (meaning->site.is_copy)
            key[COPY] = meaning;
        if (meaning->site.operation && !key[OPERATOR])
            key[OPERATOR] = meaning;
        if (meaning->site.file &&
            (!key[PLACE] || meaning->is_submission || !key[PLACE]->is_submission))
            key[PLACE] = meaning;
    }
    if (!key[PLACE] && !key[OPERATOR])
        return 0;

    /* The table and the timeline's sites grow together, so an id gives the site's number. */
    uint32_t id = pc_names_add(&host->sites, &capture->arena, (const char *)key, sizeof key);
    if (id == PC_NO_NAME || capture->arena.failed)
        return 0;
    if (id < capture->timeline.site_count)
        return id + 1;

    struct pc_site site = key[PLACE] ? key[PLACE]->site : (struct pc_site){0};
    site.operation = key[OPERATOR] ? key[OPERATOR]->site.operation : NULL;
    site.is_copy = key[COPY] != NULL;
    return pc_timeline_add_site(&capture->timeline, &capture->arena, site);
}

/* Goes through each thread's spans and requests together, keeping the spans that are open. */
static void place_requests(struct pc_host_trace *host)
{
    const struct pc_host_span *stack[DEEPEST_STACK], *span = host->spans;
    const struct pc_host_span *end = span + host->span_count;
    size_t depth = 0;

    for (size_t i = 0; i < host->request_count; i++) {
        struct pc_host_request *request = &host->requests[i];
        uint32_t thread = request->thread_then_site;

        if (depth > 0 && stack[0]->thread != thread)
            depth = 0;
        while (span < end && span->thread < thread)
            span++;
        for (; span < end && span->thread == thread && span->start_ns <= request->start_ns;
             span++) {
            while (depth > 0 && stack[depth - 1]->end_ns <= span->start_ns)
                depth--;
            if (depth < DEEPEST_STACK)
                stack[depth++] = span;
        }
        request->thread_then_site = site_at(host, stack, depth, request->start_ns);
    }
}

static void sort_requests(struct pc_host_trace *host, int (*order)(const void *, const void *))
{
    for (size_t i = 1; i < host->request_count; i++) {
        if (order(&host->requests[i - 1], &host->requests[i]) > 0) {
            qsort(host->requests, host->request_count, sizeof *host->requests, order);
            return;
        }
    }
}

static void resolve_sites(const struct pc_host_trace *host, struct pc_work_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct pc_host_request key = {.correlation = list->items[i].site};
        const struct pc_host_request *request = NULL;

        if (host->request_count > 0)
            request =
                bsearch(&key, host->requests, host->request_count, sizeof key, by_correlation);
        list->items[i].site = request ? request->thread_then_site : 0;
    }
}

void pc_host_resolve_sites(struct pc_host_trace *host)
{
    if (host->span_count == 0) {
        host->request_count = 0;
    } else {
        qsort(host->spans, host->span_count, sizeof *host->spans, spans_in_order);
        sort_requests(host, requests_in_order);
        place_requests(host);
        sort_requests(host, by_correlation);
    }
    resolve_sites(host, &host->builder->capture->timeline.work);
    resolve_sites(host, &host->builder->capture->timeline.waits);
}

void pc_host_release(struct pc_host_trace *host)
{
    free(host->spans);
    free(host->requests);
}
