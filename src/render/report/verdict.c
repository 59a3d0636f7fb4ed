#include "render/report/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ranking.h"
#include "base/quote.h"
#include "render/page/units.h"
#include "render/report/call.h"
#include "render/report/finding_text.h"
#include "render/report/words.h"

enum { INDENT = 2, NAME_COLUMNS = 48 };
/*
 * Each shape adds to the allowance, and leaves to the next what it does not use. With the closing
 * lines, one shape stays under 2 KB, and thirteen under 8 KB.
 */
enum { FIRST_BYTES = 1000, SHAPE_BYTES = 500 };

/* A kernel after the first is explained from this share of the time. */
#define NOTABLE 0.15

/* From the fullest to the barest: the first that fits is printed. */
static const struct level {
    size_t kernels, findings, lines, warnings, places;
    bool evidence, action, warning_text;
} levels[] = {
    {3, 2, 2, 4, 3, true, true, true},    {2, 2, 1, 4, 3, true, true, true},
    {1, 2, 1, 4, 3, true, true, true},    {1, 1, 1, 4, 3, true, true, true},
    {1, 1, 1, 4, 2, false, true, true},   {1, 1, 1, 4, 1, false, true, false},
    {1, 1, 1, 3, 1, false, false, false}, {1, 1, 0, 2, 0, false, false, false},
    {0, 0, 0, 2, 0, false, false, false},
};

static const char *unless_banned(const char *text)
{
    return pc_has_banned_word(text) ? NULL : text;
}

static struct pc_phrase name_of(const struct pc_kernel_diagnosis *kernel, bool as_template)
{
    const struct pc_kernel_template *family = as_template ? pc_template_led_by(kernel) : NULL;
    struct pc_phrase name = pc_clipped(family ? family->name : kernel->short_name, NAME_COLUMNS);

    if (pc_has_banned_word(name.text))
        pc_format(name.text, sizeof name.text, "launch %lld", kernel->launch_id);
    return name;
}

static void print_finding(struct pc_term *term, const struct pc_finding *whole,
                          const struct level *level)
{
    struct pc_finding finding = *whole;

    finding.line_count = 0;
    for (size_t i = 0; i < whole->line_count && finding.line_count < level->lines; i++)
        if (!pc_has_banned_word(whole->lines[i].file)) {
            finding.lines[finding.line_count] = whole->lines[i];
            finding.lines[finding.line_count++].source = unless_banned(whole->lines[i].source);
        }
    if (!level->evidence)
        finding.evidence_count = 0;
    if (!level->action)
        finding.action = NULL;
    finding.next = level->action ? unless_banned(whole->next) : NULL;
    pc_print_finding(term, INDENT + 2, &finding);
}

static void print_next_finding(struct pc_term *term, const struct pc_finding *finding)
{
    pc_print(term, "%*sthen %s (%s)\n", INDENT + 2, "", finding->id,
             pc_finding_saving(finding).text);
}

static void print_kernel(struct pc_term *term, const struct pc_kernel_diagnosis *kernel,
                         const struct level *level)
{
    struct pc_phrase family = pc_template_facts(kernel);

    if (*family.text && !pc_has_banned_word(family.text))
        pc_print_labelled(term, INDENT, PC_PLAIN, "", family.text);
    pc_print_kernel_heading(term, INDENT, name_of(kernel, false).text, kernel);
    if (kernel->library && level->lines > 0 && !pc_has_banned_word(pc_launch_places(kernel).text))
        pc_print_launch_places(term, INDENT + 2, kernel);
    for (size_t i = 0; i < kernel->finding_count && !kernel->findings[i].symptom_of; i++) {
        const struct pc_finding *finding = &kernel->findings[i];

        if (i < level->findings)
            print_finding(term, finding, level);
        else if (i == level->findings && level->action)
            print_next_finding(term, finding);
    }
    /* With nothing but a time, the warning says all there is to say. */
    if (kernel->finding_count == 0 &&
        (kernel->bound != PC_BOUND_UNKNOWN || (kernel->library && level->action)))
        pc_print_labelled(term, INDENT + 2, PC_PLAIN, "", pc_no_finding(kernel).text);
}

static void print_other_kernels(struct pc_term *term, const struct pc_shape_diagnosis *shape,
                                size_t shown, bool name_first)
{
    const struct pc_kernel_diagnosis *first = shape->kernels + shown;
    char text[600];
    double share;
    size_t count = pc_kernels_left(&share, shape, shown);

    /* Those that only ncu saw are no part of the call. */
    for (size_t i = shown; shape->assessment.is_traced && i < shape->kernel_count; i++)
        count -= isnan(shape->kernels[i].duration_ns) ? 1 : 0;
    if (count == 0)
        return;
    while (pc_is_covered_by_first(shape, shown, first))
        first++;
    pc_format(text, sizeof text, "%zu more kernel%s: %s", count, count == 1 ? "" : "s",
              pc_share_text(first, share).text);
    if (name_first && pc_ranked_share(first) >= NOTABLE && first->finding_count > 0)
        pc_format(text + strlen(text), sizeof text - strlen(text), ", first %s (%s, %s)",
                  name_of(first, true).text, pc_percent_text(100 * pc_ranked_share(first)).text,
                  first->findings[0].id);
    pc_print_labelled(term, INDENT, PC_PLAIN, "", text);
}

static bool warned_before(const struct pc_diagnosis *diagnosis,
                          const struct pc_shape_diagnosis *shape, enum pc_warning_id id)
{
    for (const struct pc_shape_diagnosis *other = diagnosis->first; other != shape;
         other = other->next)
        if (pc_warnings_have(&other->warnings, id))
            return true;
    return false;
}

/* The heavy kernels that have no counters differ from shape to shape, and are always named. */
static bool names_kernels(const struct pc_warning *warning)
{
    return warning->id == PC_WARN_MISSING_COUNTERS && warning->brief;
}

static void print_warning(struct pc_term *term, const struct pc_diagnosis *diagnosis,
                          const struct pc_shape_diagnosis *shape, struct pc_warning warning,
                          const struct level *level)
{
    bool is_new = !warned_before(diagnosis, shape, warning.id);

    warning.message = is_new && level->warning_text ? unless_banned(warning.message) : NULL;
    if (!warning.message && names_kernels(&warning))
        warning.message = unless_banned(warning.brief);
    warning.next = is_new && level->lines > 0 ? unless_banned(warning.next) : NULL;
    pc_print_warning(term, INDENT, &warning);
}

static void print_other_warnings(struct pc_term *term, const struct pc_diagnosis *diagnosis,
                                 const struct pc_shape_diagnosis *shape, const struct level *level)
{
    const struct pc_warning *leading = pc_leading_warning(shape);

    for (size_t i = 0; i < shape->warnings.count; i++) {
        struct pc_warning warning = shape->warnings.items[i];

        if (i >= level->warnings && !names_kernels(&warning))
            continue;
        if (leading && warning.id == PC_WARN_LAUNCH_CAP_REACHED)
            warning.message = warning.next = NULL;
        if (!leading || warning.id != leading->id)
            print_warning(term, diagnosis, shape, warning, level);
    }
}

static void print_call_findings(struct pc_term *term, const struct pc_shape_diagnosis *shape,
                                const struct level *level)
{
    for (size_t i = 0; i < shape->finding_count && !shape->findings[i].symptom_of; i++) {
        struct pc_finding finding = shape->findings[i];

        /* Its summary has the figures. */
        finding.evidence_count = 0;
        if (i == 0 && level->findings > 0)
            print_finding(term, &finding, level);
        else if (i <= 2 && level->action)
            print_next_finding(term, &finding);
    }
}

static void print_shape(struct pc_term *term, const struct pc_diagnosis *diagnosis,
                        const struct pc_shape_diagnosis *shape, const struct level *level)
{
    /* A reader does first what is printed first. */
    bool kernel_leads =
        shape->finding_count > 0 && level->findings > 0 && pc_headline_of(shape).kernel;
    size_t shown = 0;

    if (pc_leading_warning(shape))
        print_warning(term, diagnosis, shape, *pc_leading_warning(shape), level);
    pc_print_call(term, INDENT, shape, shape->place_count > 1 ? level->places : 0, false);
    if (!kernel_leads)
        print_call_findings(term, shape, level);
    for (; shown < shape->kernel_count && shown < level->kernels; shown++) {
        if (shown > 0 && (!(pc_ranked_share(&shape->kernels[shown]) >= NOTABLE) ||
                          shape->kernels[shown].is_cache_flush))
            break;
        print_kernel(term, &shape->kernels[shown], level);
    }
    print_other_kernels(term, shape, shown, level->action);
    if (kernel_leads) {
        pc_print(term, "%*sThen, in the whole call:\n", INDENT, "");
        print_call_findings(term, shape, level);
    }
    print_other_warnings(term, diagnosis, shape, level);
}

/* Colour is left out of the count: it is never pasted or read by a program. */
static int measure(size_t *size, int width, const struct pc_diagnosis *diagnosis,
                   const struct pc_shape_diagnosis *shape, const struct level *level,
                   struct pc_error *err)
{
    char *text = NULL;
    struct pc_term scratch = {.stream = open_memstream(&text, size), .width = width};

    if (!scratch.stream)
        return pc_fail_memory(err);
    print_shape(&scratch, diagnosis, shape, level);

    int closed = fclose(scratch.stream);
    free(text);
    return closed == 0 ? 0 : pc_fail_memory(err);
}

struct pc_verdict pc_verdict_start(const struct pc_diagnosis *diagnosis, bool one_shape)
{
    return (struct pc_verdict){
        .diagnosis = diagnosis, .one_shape = one_shape, .budget = FIRST_BYTES};
}

int pc_verdict_print_shape(struct pc_term *term, struct pc_verdict *verdict,
                           const struct pc_shape_diagnosis *shape, struct pc_error *err)
{
    struct pc_term page = pc_term_for_prose(term);
    const struct level *level = levels;
    size_t size;

    verdict->budget += SHAPE_BYTES;
    while (!verdict->one_shape && level->findings > 1)
        level++;
    for (;; level++) {
        if (measure(&size, page.width, verdict->diagnosis, shape, level, err) < 0)
            return -1;
        if ((long long)size <= verdict->budget || level + 1 == levels + PC_COUNT(levels))
            break;
    }
    print_shape(&page, verdict->diagnosis, shape, level);
    verdict->budget -= (long long)size;
    return 0;
}

void pc_verdict_print_ending(struct pc_term *term, const struct pc_verdict *verdict,
                             const char *run, struct pc_arena *arena)
{
    const struct pc_diagnosis *diagnosis = verdict->diagnosis;
    const struct pc_shape_diagnosis *shape = pc_heaviest_shape(diagnosis);

    if (!shape || shape->kernel_count == 0)
        return;

    const char *kernel = pc_shell_quoted(arena, shape->kernels[0].short_name);
    if (pc_has_profiled_time(diagnosis) && diagnosis->origin.file_name)
        pc_print_styled(term, PC_DIM,
                        "Profiled time is not benchmark time; --mode benchmark measures that.\n");
    pc_print(term, "Go deeper: ");
    pc_term_mark(term, PC_LINE_COMMAND);
    pc_print(term, "popcorn report ");
    pc_print_inline(term, pc_shell_quoted(arena, pc_has_banned_word(run) ? "@last" : run));
    if (diagnosis->first->next)
        pc_print(term, " --benchmark-index %d", shape->benchmark.index);
    if (!pc_has_banned_word(kernel)) {
        pc_print(term, " --kernel%c", *kernel == '-' ? '=' : ' ');
        pc_print_inline(term, kernel);
    }
    pc_print(term, "\n");
}
