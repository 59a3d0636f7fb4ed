#include "render/metrics/hotspots.h"
#include "analysis/call/library.h"
#include "analysis/source/phases.h"
#include "base/text.h"
#include "cli/reading.h"
#include "render/metrics/parts.h"
#include "render/page/html.h"
#include "render/report/finding_html.h"
#include "render/report/words.h"

enum { DEFAULT_TOP = 10 };

struct hotspots_args {
    struct pc_reading_args reading;
    struct pc_given_integer top;
    const char *by;
    bool instructions;
    struct pc_output output;
};

static const char *const formats[] = {"text", "json", "html", NULL};

static const char *const order_names[] = {[PC_HOT_SAMPLES] = "samples",
                                          [PC_HOT_SECTORS] = "sectors",
                                          [PC_HOT_CONFLICTS] = "conflicts",
                                          [PC_HOT_BLAME] = "blame",
                                          NULL};

static const struct pc_option options[] = {
    {.name = "top",
     .kind = PC_OPT_INTEGER,
     .offset = offsetof(struct hotspots_args, top),
     .placeholder = "N",
     .minimum = 1,
     .help = "how many lines to show for each kernel; the default is 10"},
    {.name = "by",
     .kind = PC_OPT_TEXT,
     .offset = offsetof(struct hotspots_args, by),
     .placeholder = "WHAT",
     .choices = order_names,
     .help = "what to rank by"},
    {.name = "instructions",
     .kind = PC_OPT_FLAG,
     .offset = offsetof(struct hotspots_args, instructions),
     .help = "also list each line's most blamed instructions"},
    {.kind = PC_OPT_GROUP,
     .offset = offsetof(struct hotspots_args, reading),
     .group = pc_reading_options},
    PC_FORMAT_OPTION(offsetof(struct hotspots_args, output), formats),
    PC_OUTPUT_OPTION(offsetof(struct hotspots_args, output)),
    {0},
};

/* The kernels of one shape that a warning is about: the first by name, the rest by number. */
struct kernel_tally {
    const char *first;
    size_t count;
};

struct listing {
    struct pc_cli *cli;
    const struct hotspots_args *args;
    struct pc_inspection inspection;
    const struct pc_page *page;
    struct kernel_tally without_lines, with_few_samples;
    size_t listed; /* kernels, in all shapes */
};

static bool is_html(const struct listing *listing)
{
    return pc_equal(listing->page->format, "html");
}

static void count_kernel(struct kernel_tally *tally, const struct pc_kernel *kernel)
{
    if (tally->count++ == 0)
        tally->first = kernel->short_name;
}

static void warn_of(struct listing *listing, struct kernel_tally *tally, enum pc_warning_id id,
                    const char *fault, const char *remedy)
{
    char others[40] = "";

    if (tally->count > 1)
        pc_format(others, sizeof others, " and %zu more", tally->count - 1);
    if (tally->count > 0)
        pc_inspection_warn(&listing->inspection, listing->inspection.facts.benchmark.index, id,
                           "%s for %s%s; %s", fault, tally->first, others, remedy);
    tally->count = 0;
}

static const struct pc_launch *longest_launch(const struct pc_kernel *kernel)
{
    const struct pc_launch *longest = kernel->launches[0];

    for (size_t i = 1; i < kernel->launch_count; i++)
        if (kernel->launches[i]->duration_ns > longest->duration_ns)
            longest = kernel->launches[i];
    return longest;
}

static int list_kernel(struct listing *listing, const struct pc_kernel *kernel,
                       struct pc_error *err)
{
    const struct hotspots_args *args = listing->args;
    const struct pc_shape_facts *facts = &listing->inspection.facts;
    unsigned long long top = args->top.given ? (unsigned long long)args->top.value : DEFAULT_TOP;
    struct pc_hot_lines hot;
    struct pc_hotspots spots = {.capture = facts->capture,
                                .kernel = kernel,
                                .benchmark = facts->benchmark.index,
                                .hot = &hot,
                                .with_instructions = args->instructions,
                                .order = (enum pc_hot_order)pc_choice_of(order_names, args->by)};
    struct pc_arena arena = {0};
    int status = 0;

    if (pc_hot_lines_collect(&hot, kernel->launches, kernel->launch_count, err) < 0)
        return -1;
    spots.shown = pc_hot_lines_sort(&hot, spots.order);
    if (spots.shown > top)
        spots.shown = (size_t)top;
    if (hot.count > 0 && !hot.has_line_info && !pc_library_of(kernel, NULL).name)
        count_kernel(&listing->without_lines, kernel);
    if (hot.total.samples < PC_ENOUGH_SAMPLES &&
        (spots.order == PC_HOT_SAMPLES || spots.order == PC_HOT_BLAME || hot.count == 0))
        count_kernel(&listing->with_few_samples, kernel);
    if (spots.order == PC_HOT_SAMPLES || spots.order == PC_HOT_BLAME)
        status = pc_phases_of_launch(&spots.phases, longest_launch(kernel), &arena, err);
    if (status == 0 && listing->page->json)
        pc_hotspots_json(&spots, listing->page->json);
    else if (status == 0 && is_html(listing))
        status = pc_hotspots_html(&spots, listing->page->term,
                                  listing->listed == 1 || args->reading.kernels.count > 0, err);
    else if (status == 0)
        status = pc_hotspots_print(&spots, listing->page->term, err);
    pc_arena_release(&arena);
    pc_hot_lines_release(&hot);
    return status;
}

static void introduce_on_page(struct listing *listing, bool first_of_shape)
{
    struct pc_term *term = listing->page->term;
    struct pc_phrase title = pc_shape_title(
        &(struct pc_shape_diagnosis){.benchmark = listing->inspection.facts.benchmark});

    if (listing->listed == 0)
        pc_html_begin(term, "Hot spots");
    if (first_of_shape && *title.text)
        pc_html_element(term, "h2", title.text);
}

static void end_page(const struct listing *listing)
{
    struct pc_term *term = listing->page->term;

    for (const struct pc_shape_warning *each = listing->inspection.warnings; each;
         each = each->next) {
        if (each->benchmark >= 0)
            pc_print(term, "<h3>Benchmark %d</h3>\n", each->benchmark);
        pc_warning_html(term, &each->warning);
    }
    pc_html_end(term);
}

/* Opens the JSON array or the page, or leaves room for the next kernel's text. */
static void introduce(struct listing *listing, bool first_of_shape)
{
    const struct pc_shape *shape = &listing->inspection.facts.benchmark;
    const struct pc_page *page = listing->page;

    if (page->json) {
        if (listing->listed == 0)
            pc_jsonw_array(page->json, "kernels");
    } else if (is_html(listing)) {
        introduce_on_page(listing, first_of_shape);
    } else {
        if (listing->listed > 0)
            pc_print(page->term, "\n");
        if (first_of_shape)
            pc_print_benchmark_heading(page->term, shape->index, shape->spec);
    }
    listing->listed++;
}

static int list_shape(struct listing *listing, struct pc_error *err)
{
    const struct pc_shape_facts *facts = &listing->inspection.facts;
    const struct pc_capture *capture = facts->capture;
    size_t listed = 0;

    if (!capture)
        return 0;
    if (!capture->has_samples) {
        pc_inspection_warn(&listing->inspection, facts->benchmark.index, PC_WARN_NO_LINE_INFO,
                           "the %s has no samples or source lines", capture->format);
        return 0;
    }
    for (size_t i = 0; i < capture->kernel_count; i++) {
        if (!capture->kernels[i].selected)
            continue;
        introduce(listing, listed++ == 0);
        if (list_kernel(listing, &capture->kernels[i], err) < 0)
            return -1;
    }
    warn_of(listing, &listing->without_lines, PC_WARN_NO_LINE_INFO, "there is no line information",
            "instruction offsets are shown instead. To get lines, compile with -lineinfo (with "
            "load_inline: extra_cuda_cflags=[\"-lineinfo\"]); Triton adds them by itself");
    warn_of(listing, &listing->with_few_samples, PC_WARN_FEW_SAMPLES,
            "there are too few samples to rank",
            "profile a larger shape, and with ncu's --set full");
    return 0;
}

static int render(const struct pc_page *page, void *subject, struct pc_error *err)
{
    struct listing *listing = subject;
    int status;

    listing->page = page;
    listing->listed = 0;
    pc_inspection_rewind(&listing->inspection);
    while ((status = pc_inspection_next(&listing->inspection, err)) > 0)
        if ((status = list_shape(listing, err)) < 0)
            break;
    if (listing->listed > 0 && page->json)
        pc_jsonw_array_end(page->json);
    if (status < 0)
        return -1;
    if (listing->listed > 0 && is_html(listing))
        end_page(listing);
    pc_reading_put_warnings(listing->cli, page, &listing->inspection);
    if (listing->listed > 0)
        return 0;
    pc_error_set(err, PC_EINPUT, "'%s' has no samples: only an .ncu-rep report holds them",
                 listing->inspection.input->path);
    return pc_hint(err, "name the report (a run keeps it as profile.ncu-rep), or make one with: "
                        "ncu --set full --import-source 1 -o profile COMMAND");
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct hotspots_args *args = parsed;
    struct listing listing = {.cli = cli, .args = args};
    struct pc_output to;

    if (pc_output_choose(&to, cli, &args->output, formats, err) < 0)
        return -1;

    int result = pc_reading_open(&listing.inspection, cli, &args->reading,
                                 PC_LOAD_LINES | PC_LOAD_FOLDED, err);
    if (result == 0)
        result = pc_output_write(cli, &to,
                                 &(struct pc_result){.render = render, .subject = &listing}, err);
    if (result == 0)
        pc_reading_warn_unmatched(cli, &listing.inspection);
    pc_inspection_close(&listing.inspection);
    return result;
}

const struct pc_command pc_cmd_hotspots = {
    .name = "hotspots",
    .group = PC_GROUP_READ,
    .summary = "show the source lines where each kernel spends its time",
    .operands = "[PATH]",
    .most_operands = 1,
    .description =
        "Ranks the lines of an .ncu-rep report by stall samples, by uncoalesced sectors of global "
        "memory, by bank conflicts in shared memory, or by the waiting that each causes. As in "
        "Nsight Compute, inlined code "
        "counts for its own line and for each call site. Without line information the "
        "hottest instruction offsets are shown.\n" PC_READING_PATH_HELP,
    .examples = "popcorn hotspots\n"
                "popcorn hotspots --benchmark-index 2 --by sectors\n"
                "popcorn hotspots profile.ncu-rep --kernel gemm --top 3 --json",
    .options = options,
    .args_size = sizeof(struct hotspots_args),
    .run = run,
};
