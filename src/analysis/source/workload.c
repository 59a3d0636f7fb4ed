#include "analysis/source/workload.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* A Python file holds one of several DSLs, or CUDA in a string: the nearest heading above tells. */
static enum pc_language language_at(struct pc_location location)
{
    const struct pc_source_file *file = location.file;

    if (!pc_ends_with(file->path, ".py"))
        return PC_LANGUAGE_CUDA;
    for (size_t line = location.line <= file->line_count ? location.line : 0; line > 0; line--) {
        const char *text = file->lines[line - 1];

        if (strstr(text, "@triton.") || strstr(text, "@gluon."))
            return PC_LANGUAGE_TRITON;
        if (strstr(text, "@helion."))
            return PC_LANGUAGE_HELION;
        if (strstr(text, "@cute."))
            return PC_LANGUAGE_CUTE;
        if (strstr(text, "__global__") || strstr(text, "__device__"))
            return PC_LANGUAGE_CUDA;
    }
    return PC_LANGUAGE_UNKNOWN;
}

static enum pc_language language_of(const struct pc_attribution *code)
{
    const struct pc_code_site *hottest = NULL;

    for (const struct pc_code_site *site = code->sites; site < code->sites + code->site_count;
         site++)
        if (site->location.file && !site->location.file->is_library &&
            (!hottest || site->blamed > hottest->blamed))
            hottest = site;
    return hottest ? language_at(hottest->location) : PC_LANGUAGE_UNKNOWN;
}

static void add_part(struct pc_part *part, const struct pc_workload *workload,
                     const struct pc_code_site *site)
{
    part->ran += site->executed / workload->instructions;
    part->blamed += site->blamed / fmax(workload->attribution.samples, 1);
}

static void add_marked(struct pc_workload *w, const struct pc_code_site *site, unsigned marks)
{
    double samples = fmax(w->attribution.samples, 1);

    if (marks & PC_MARK_NARROW)
        add_part(&w->narrow, w, site);
    if (marks & PC_MARK_DEPENDENT)
        add_part(&w->dependent, w, site);
    if (marks & PC_MARK_DIVIDES)
        add_part(&w->divisions, w, site);
    if (marks & PC_MARK_EPILOGUE)
        add_part(&w->epilogue, w, site);
    if (marks & PC_MARK_SLOW_MATH && site->sass->op < PC_OP_GLOBAL_LOAD)
        add_part(&w->slow_math, w, site);
    if (marks & PC_MARK_TILE_LOAD)
        w->tile_waits += site->blamed_for[PC_CAUSE_MEMORY] / samples;
}

static void add_traffic(struct pc_workload *w, const struct pc_code_site *site, unsigned marks)
{
    double bytes = site->threads_executed * site->sass->bytes;

    w->loaded_bytes += pc_site_loads_global(site) ? bytes : 0;
    w->stored_bytes += pc_site_stores_global(site) ? bytes : 0;
    w->shared_loaded_bytes += site->sass->op == PC_OP_SHARED_LOAD ? bytes : 0;
    if (site->sass->bytes >= 16 && (pc_site_loads_global(site) || pc_site_stores_global(site)))
        w->wide_bytes += bytes;
    if (site->counts->wavefronts > 0 && site->counts->spaces & PC_SPACE_SHARED)
        w->widest_shared = fmax(w->widest_shared, site->sass->bytes);
    w->narrow_bytes += marks & PC_MARK_NARROW ? bytes : 0;
    w->repeated_bytes += marks & PC_MARK_REPEATED ? bytes : 0;
}

static bool is_multiply_add(const struct pc_sass *sass)
{
    return pc_equal(sass->name, "FFMA") || pc_equal(sass->name, "FFMA2") ||
           pc_equal(sass->name, "HFMA2");
}

/* From the loads of tiles in the loop that runs the most. */
static void measure_tile_loop(struct pc_workload *w)
{
    const struct pc_attribution *code = &w->attribution;
    double most = 0;

    for (size_t i = 0; i < code->site_count; i++)
        if (w->marks[i] & PC_MARK_TILE_LOAD)
            most = fmax(most, code->sites[i].executed);
    w->tile_rounds = most;
    for (size_t i = 0; i < code->site_count; i++)
        if (w->marks[i] & PC_MARK_TILE_LOAD && code->sites[i].executed > most / 2)
            w->tile_bytes_per_thread += code->sites[i].sass->bytes;
}

/* Triton's own routines of integer arithmetic, which no change of the indexing would shorten. */
static void add_routine(struct pc_workload *w, const struct pc_code_site *site)
{
    static const char *const routines[] = {"tl.histogram", "tl.sort", "tl.topk"};
    const char *text = site->location.file ? pc_location_text(site->location) : NULL;

    for (size_t i = 0; text && i < PC_COUNT(routines); i++) {
        if (strstr(text, routines[i]) && (!w->routine || w->routine == routines[i])) {
            w->routine = routines[i];
            w->in_routine += site->executed / w->instructions;
        }
    }
}

/* Triton can give all of a histogram's instructions to the lines before and after it. */
static void find_hidden_histogram(struct pc_workload *w)
{
    const struct pc_attribution *code = &w->attribution;
    const struct pc_source_file *file = code->site_count > 0 ? code->sites->location.file : NULL;
    size_t first = SIZE_MAX, last = 0;

    for (size_t i = 0; file && i < code->site_count; i++) {
        const struct pc_location at = code->sites[i].location;

        if (at.file == file && at.line > 0 && at.line <= file->line_count) {
            first = at.line < first ? at.line : first;
            last = at.line > last ? at.line : last;
        }
    }
    for (size_t line = first; line < last; line++) {
        const char *text = file->lines[line - 1], *call = strstr(text, "tl.histogram(");

        if (call && !memchr(text, '#', (size_t)(call - text))) {
            w->routine = "tl.histogram";
            w->in_routine = w->ops[PC_OP_INTEGER].ran;
        }
    }
}

static bool asks_for_product(struct pc_location location)
{
    static const char *const calls[] = {"dot(", "matmul(", "addmm(", "bmm(", " @ "};
    const char *text = location.file ? pc_location_text(location) : NULL;

    for (size_t i = 0; text && i < PC_COUNT(calls); i++)
        if (strstr(text, calls[i]))
            return true;
    return false;
}

static void sum_up(struct pc_workload *w)
{
    const struct pc_attribution *code = &w->attribution;
    const struct pc_code_site *narrow = NULL;
    double samples = fmax(code->samples, 1), in_dots = 0;

    for (size_t i = 0; i < code->site_count; i++) {
        const struct pc_code_site *site = &code->sites[i];

        add_part(&w->ops[site->sass->op], w, site);
        add_marked(w, site, w->marks[i]);
        add_traffic(w, site, w->marks[i]);
        if (pc_is_triton_code(w))
            add_routine(w, site);
        if (w->marks[i] & PC_MARK_NARROW && (!narrow || site->blamed > narrow->blamed))
            narrow = site;
        if (site->sass->op == PC_OP_CONVERT && pc_equal(site->sass->modifier, "F64"))
            w->double_conversions += site->executed / w->instructions;
        if (!is_multiply_add(site->sass))
            continue;
        w->multiply_adds += site->executed / w->instructions;
        if (asks_for_product(site->location))
            in_dots += site->executed / w->instructions;
    }
    if (pc_is_triton_code(w) && !w->routine)
        find_hidden_histogram(w);
    w->has_dot = in_dots > w->multiply_adds / 2;
    w->has_half_data = w->ops[PC_OP_FP16].ran > 0.02;
    w->narrow_width = narrow ? narrow->sass->bytes : 0;
    w->tensor_waits = code->blamed_for[PC_CAUSE_TENSOR] / samples;
    w->barrier_waits = code->blamed_for[PC_CAUSE_BARRIER] / samples;
    w->tile_waits += code->role_samples[PC_ROLE_MATH] / samples;
    w->has_warp_roles =
        code->role_samples[PC_ROLE_LOADER] + code->role_samples[PC_ROLE_EPILOGUE] > 0.02 * samples;
}

int pc_workload_read(struct pc_workload *out, const struct pc_launch *launch, struct pc_error *err)
{
    struct pc_attribution *code = &out->attribution;

    *out = (struct pc_workload){0};
    if (launch->capture->tool == PC_TOOL_ROCPROF)
        out->language = PC_LANGUAGE_HIP;
    if (pc_attribute(code, launch, err) < 0)
        return -1;
    if (code->site_count == 0)
        return 0;
    out->language = language_of(code);
    out->marks = pc_arena_array(&code->arena, code->site_count, sizeof *out->marks);
    if (!out->marks)
        return pc_fail_memory(err);
    for (size_t i = 0; i < code->site_count; i++)
        out->instructions += code->sites[i].executed;
    out->is_decoded = code->is_decoded && out->instructions > 0;
    if (!out->is_decoded)
        return 0;
    if (pc_mark_sites(out->marks, &out->original_bytes, code, err) < 0)
        return -1;
    sum_up(out);
    measure_tile_loop(out);
    return 0;
}

void pc_workload_release(struct pc_workload *workload)
{
    pc_attribution_release(&workload->attribution);
}

bool pc_widens_to_fp64(const struct pc_workload *workload)
{
    /* A double-precision exp or log has some twenty-five instructions between two conversions. */
    return workload->double_conversions > 0.03 * workload->ops[PC_OP_FP64].ran &&
           workload->ops[PC_OP_FP64].ran > 0;
}
