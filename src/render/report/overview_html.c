#include "render/report/overview_html.h"

#include <math.h>

#include "analysis/ranking.h"
#include "render/page/html.h"
#include "render/page/units.h"
#include "render/report/finding_html.h"
#include "render/report/words.h"

static bool shares_headline(const struct pc_shape_diagnosis *shape, const struct pc_headline *other)
{
    struct pc_headline own = pc_headline_of(shape);

    if (!own.finding || !pc_equal(own.finding->id, other->finding->id))
        return false;
    if (!own.kernel || !other->kernel)
        return own.kernel == other->kernel;
    return pc_equal(own.kernel->short_name, other->kernel->short_name);
}

/* It was cut off, and no benchmark says how much of the call it holds. */
static bool may_lack_work(const struct pc_shape_diagnosis *shape)
{
    return pc_warnings_have(&shape->warnings, PC_WARN_LAUNCH_CAP_REACHED) &&
           isnan(shape->assessment.coverage);
}

/* A capture that may lack the kernel that matters has little say. */
static double weight_of(const struct pc_shape_diagnosis *shape)
{
    return pc_headline_of(shape).saving * (may_lack_work(shape) ? PC_LEAST_SAVING : 1);
}

/*
 * Every shape counts alike, as in a geometric mean. Of those that share the winning finding, the
 * longest stands for them. NULL if none has a finding.
 */
static const struct pc_shape_diagnosis *leading_shape(const struct pc_diagnosis *diagnosis)
{
    const struct pc_shape_diagnosis *leader = NULL;
    double most = 0;

    for (const struct pc_shape_diagnosis *shape = diagnosis->first; shape; shape = shape->next) {
        struct pc_headline headline = pc_headline_of(shape);
        double sum = 0;

        if (!headline.finding)
            continue;
        for (const struct pc_shape_diagnosis *other = diagnosis->first; other; other = other->next)
            if (shares_headline(other, &headline))
                sum += weight_of(other);
        if (!leader || sum > most ||
            (sum == most && shape->assessment.measured_ns > leader->assessment.measured_ns)) {
            leader = shape;
            most = sum;
        }
    }
    return leader;
}

static void put_faults(struct pc_term *term, const struct pc_diagnosis *diagnosis)
{
    size_t count = 0, missing = 0, wrong = 0, partial = 0;

    for (const struct pc_shape_diagnosis *shape = diagnosis->first; shape; shape = shape->next) {
        count++;
        missing += shape->error != NULL;
        wrong += pc_warnings_have(&shape->warnings, PC_WARN_WRONG_OUTPUT);
        partial +=
            pc_warnings_have(&shape->warnings, PC_WARN_PARTIAL_COVERAGE) || may_lack_work(shape);
    }
    if (missing > 0)
        pc_print(term, "<p class=bad>There is no capture for %zu of %zu shapes.</p>\n", missing,
                 count);
    if (wrong > 0)
        pc_print(term, "<p class=bad>The output is wrong for %zu of %zu shapes.</p>\n", wrong,
                 count);
    if (partial > 0)
        pc_print(
            term,
            "<p class=warn>The capture may hold only part of the call for %zu of %zu shapes.</p>\n",
            partial, count);
}

/* Then the answer is why there is none. */
static void put_no_finding(struct pc_term *term, const struct pc_shape_diagnosis *shape)
{
    if (shape->kernel_count == 0)
        return;
    pc_print(term,
             "<div class=card><p><b>No shape has a finding for its heaviest kernel.</b> In "
             "benchmark %d, that is ",
             shape->benchmark.index);
    pc_html_name(term, shape->kernels->short_name);
    pc_print(term, ".</p>\n");
    pc_warnings_html(term, shape, true);
    pc_html_element(term, "p", pc_no_finding(shape->kernels).text);
    pc_print(term, "</div>\n");
}

static void put_leader(struct pc_term *term, const struct pc_diagnosis *diagnosis,
                       const struct pc_shape_diagnosis *leader)
{
    struct pc_phrase indices = {""};
    size_t count = 0;
    struct pc_headline headline = pc_headline_of(leader);
    for (const struct pc_shape_diagnosis *shape = diagnosis->first; shape; shape = shape->next) {
        if (shares_headline(shape, &headline)) {
            pc_phrase_join(&indices, ", ", "%d", shape->benchmark.index);
            count++;
        }
    }
    pc_print(term, "<div class=card><p><b>%s</b> ",
             weight_of(leader) > PC_LEAST_SAVING ? "Start with" : "The first finding is about");
    if (headline.kernel)
        pc_html_name(term, headline.kernel->short_name);
    else
        pc_print(term, "<b>the call as a whole</b>");
    pc_print(term, "</p><p class=note>This finding comes first in benchmark%s %s.",
             count > 1 ? "s" : "", indices.text);
    if (count > 1)
        pc_print(term, " The figures are those of benchmark %d.", leader->benchmark.index);
    pc_print(term, "</p>\n");
    pc_warnings_html(term, leader, true);
    pc_finding_html(term, headline.finding);
    pc_print(term, "</div>\n");
}

void pc_overview_html(struct pc_term *term, const struct pc_diagnosis *diagnosis)
{
    const struct pc_shape_diagnosis *leader = leading_shape(diagnosis);

    put_faults(term, diagnosis);
    if (leader)
        put_leader(term, diagnosis, leader);
    else
        put_no_finding(term, pc_heaviest_shape(diagnosis));
}

static void put_headline(struct pc_term *term, const struct pc_shape_diagnosis *shape)
{
    struct pc_headline headline = pc_headline_of(shape);

    if (headline.kernel)
        pc_html_name(term, headline.kernel->short_name);
    else
        pc_print(term, "the call");
    if (headline.finding)
        pc_print(term, ": %s, %s", headline.finding->id, pc_finding_saving(headline.finding).text);
    for (size_t i = 0; i < shape->warnings.count; i++)
        if (pc_warning_casts_doubt(&shape->warnings.items[i]))
            pc_print(term, " <b class=warn>%s</b>", pc_warning_name(shape->warnings.items[i].id));
}

void pc_shape_row_html(struct pc_term *term, const struct pc_shape_diagnosis *shape)
{
    const struct pc_assessment *assessment = &shape->assessment;

    pc_print(term, "<summary><span class=row>");
    pc_html_spec(term, pc_shape_title(shape).text);
    if (shape->error) {
        pc_print(term, "<b class=bad>no capture</b>");
    } else {
        pc_print(term, "<b>%s</b><span class=note>",
                 pc_duration_text(assessment->is_call_timed ? assessment->time_ns
                                                            : assessment->measured_ns)
                     .text);
        put_headline(term, shape);
        pc_print(term, "</span>");
    }
    pc_print(term, "</span></summary>\n");
}
