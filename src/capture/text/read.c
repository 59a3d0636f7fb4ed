#include "capture/text/read.h"

#include <string.h>

#include "capture/labels.h"
#include "capture/text/lines.h"
#include "capture/text/ncu_text.h"
#include "capture/text/profiler_log.h"
#include "capture/text/source_page.h"
#include "capture/text/trace_text.h"

struct text_reader {
    struct pc_lines lines;
    struct pc_values values;
    struct pc_csv_reader csv;
    struct pc_trace_text tables;
    struct pc_ncu_text report;
    struct pc_profiler_log log;
    struct pc_source_page page;
};

static void start(struct text_reader *reader, struct pc_builder *builder, int fd)
{
    *reader = (struct text_reader){.lines = pc_lines_of(fd),
                                   .values = {.builder = builder, .scratch = PC_BUF(32 * PC_MIB)},
                                   .csv = {.values = &reader->values},
                                   .page = {.values = &reader->values},
                                   .tables = {.csv = &reader->csv},
                                   .report = {.values = &reader->values}};
}

static void release(struct text_reader *reader)
{
    pc_lines_release(&reader->lines);
    pc_buf_release(&reader->values.scratch);
    pc_csv_reader_release(&reader->csv);
    pc_trace_text_release(&reader->tables);
    pc_source_page_release(&reader->page);
}

/* Returns 0 at the end of the file. */
static int read_line(struct text_reader *reader, struct pc_error *err)
{
    char *line;
    size_t size;
    int status = pc_lines_next(&reader->lines, &line, &size, err);

    if (status <= 0 || size == 0)
        return status;
    reader->values.line = reader->lines.number;

    /* No header can lie inside a table of the text report, and looking for one is slow. */
    bool in_report = reader->report.table != PC_TEXT_OUTSIDE && line[0] == ' ';
    status = in_report ? 0 : pc_source_page_feed(&reader->page, line, size, err);
    if (status == 0 && !in_report)
        status = pc_trace_text_feed(&reader->tables, line, size, reader->lines.unterminated, err);
    if (status == 0) {
        if (strstr(line, "=="))
            pc_profiler_log_feed(&reader->log, line);
        pc_ncu_text_feed(&reader->report, line, size, reader->lines.unterminated);
    }
    return status < 0 || pc_builder_check(reader->values.builder, err) < 0 ? -1 : 1;
}

/* Reads the file again into a capture that is thrown away, until a number proves the mark. */
static struct pc_decimal_evidence survey(void *context)
{
    const struct text_reader *asking = context;
    struct pc_builder builder;
    struct text_reader reader;
    struct pc_error ignored; /* the real reading will meet the same fault */

    start(&reader, &builder, asking->lines.fd);
    if (pc_builder_init(&builder, 0, &ignored) == 0) {
        while (!reader.values.evidence.proven && read_line(&reader, &ignored) > 0)
            continue;
        pc_ncu_text_finish(&reader.report, false);
    }
    release(&reader);
    pc_builder_release(&builder);
    return reader.values.evidence;
}

static void drop_nameless(struct pc_capture *capture)
{
    size_t kept = 0;

    for (size_t i = 0; i < capture->launch_count; i++)
        if (*capture->launches[i].name)
            capture->launches[kept++] = capture->launches[i];
    capture->launch_count = kept;
}

static int conclude(struct text_reader *reader, enum pc_read_failure *why, struct pc_error *err)
{
    struct pc_capture *capture = reader->values.builder->capture;
    bool recognised = reader->page.seen || reader->csv.format || reader->report.launch_end > 0;

    pc_ncu_text_finish(&reader->report, reader->lines.unterminated);
    if (reader->lines.has_hole)
        pc_capture_warn(capture, PC_WARN_TRUNCATED_CAPTURE,
                        "the file has a block of NUL bytes in place of some of its text, so "
                        "launches may be incomplete or missing");
    pc_csv_reader_finish(&reader->csv, reader->lines.unterminated);
    if (reader->report.launch_end > 0 || reader->csv.format == &pc_ncu_details_table)
        pc_ending_check(&reader->values.ending, capture);
    pc_trace_text_finish(&reader->tables);
    pc_source_page_finish(&reader->page);
    pc_values_finish(&reader->values);
    drop_nameless(capture);
    pc_resolve_busy_labels(reader->values.builder);
    if (recognised && (capture->launch_count > 0 || !reader->log.words[0])) {
        pc_profiler_log_warn(&reader->log, capture);
        return 0;
    }
    *why = recognised ? PC_READ_FAILED : PC_READ_NO_CAPTURE;
    if (reader->log.words[0] || (reader->log.seen && !reader->csv.near_header_line))
        return pc_profiler_log_fail(&reader->log, err);
    if (reader->csv.near_header_line)
        pc_error_set(
            err, PC_EINPUT,
            "the table on line %lu lacks a column of kernel names, or of their metrics or times",
            reader->csv.near_header_line);
    else
        pc_error_set(err, PC_EINPUT,
                     reader->lines.offset > 0 ? "it is not a capture" : "it is empty");
    return pc_hint(err,
                   "expected an .ncu-rep or .ncu-repz, a profile zip, ncu's CSV or text "
                   "output, a torch.profiler trace, nsys's .sqlite, the kernel, memory or GPU "
                   "trace report of 'nsys stats', or the output of rocprofv3 or rocprof-compute");
}

int pc_text_capture_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                         struct pc_error *err)
{
    struct text_reader reader;
    int status;

    start(&reader, builder, fd);
    reader.values.survey = survey;
    reader.values.context = &reader;
    while ((status = read_line(&reader, err)) > 0)
        continue;
    if (status == 0)
        status = conclude(&reader, why, err);
    release(&reader);
    return status;
}
