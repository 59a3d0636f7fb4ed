#include "capture/read.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/file.h"
#include "base/os/system.h"
#include "capture/amd/database.h"
#include "capture/amd/json.h"
#include "capture/decompress.h"
#include "capture/size_limit.h"
#include "capture/text/read.h"
#include "capture/trace/json_window.h"
#include "capture/trace/nsys.h"
#include "capture/trace/torch.h"

#ifdef PC_HAVE_NCU_REP
#include "capture/ncurep/report.h"
#endif

static int copy_all(int from, int to, struct pc_error *err)
{
    char piece[64 * PC_KIB];

    for (uint64_t total = 0;;) {
        ssize_t got = read(from, piece, sizeof piece);

        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return pc_fail_errno(err, PC_EINPUT, "it cannot be read");
        if (got == 0)
            return 0;
        total += (uint64_t)got;
        if (pc_capture_check_size(total, err) < 0)
            return -1;
        if (pc_write_all(to, piece, (size_t)got) < 0)
            return pc_fail_errno(err, PC_EIO, "cannot keep a copy in '%s'", pc_temp_directory());
    }
}

int pc_capture_spool(int fd, struct pc_error *err)
{
    int spool = pc_spool_open(err);

    if (spool >= 0 && copy_all(fd, spool, err) < 0) {
        close(spool);
        return -1;
    }
    return spool;
}

/* The start of a file, which tells its format. */
struct head {
    char bytes[256];
    size_t size;
};

static struct head head_of(int fd)
{
    struct head head;
    ssize_t got = pread(fd, head.bytes, sizeof head.bytes, 0);

    head.size = got > 0 ? (size_t)got : 0;
    return head;
}

static bool has_magic(const struct head *head, const char *magic, size_t size)
{
    return head->size >= size && memcmp(head->bytes, magic, size) == 0;
}

static int read_report(struct pc_builder *builder, int fd, uint64_t size, enum pc_read_failure *why,
                       struct pc_error *err)
{
#ifdef PC_HAVE_NCU_REP
    return pc_ncurep_read(builder, fd, size, why, err);
#else
    (void)builder;
    (void)fd;
    (void)size;
    *why = PC_READ_NO_READER;
    return pc_fail(err, PC_EINPUT, "this popcorn was built without the reader for reports");
#endif
}

static int read_database(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                         struct pc_error *err)
{
    int is_amd = pc_amd_database_read(builder, fd, err);

    if (is_amd == 0)
        return pc_nsys_database_read(builder, fd, why, err);
    return is_amd < 0 ? -1 : 0;
}

static int read_plain(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                      struct pc_error *err)
{
    static const char nsys_report[] = "NVIDIA Tegra Profiler Report";
    static const char database[] = "SQLite format 3";
    struct head head = head_of(fd);
    struct stat status;

    if (fstat(fd, &status) < 0)
        return pc_fail_errno(err, PC_EINPUT, "it cannot be read");
    if (has_magic(&head, nsys_report, strlen(nsys_report))) {
        *why = PC_READ_NSYS_REPORT;
        return pc_fail(err, PC_EINPUT, "it is an Nsight Systems report, which only nsys can open");
    }
    if (pc_capture_check_size((uint64_t)status.st_size, err) < 0)
        return -1;
    if (has_magic(&head, "NVR", sizeof "NVR"))
        return read_report(builder, fd, (uint64_t)status.st_size, why, err);
    if (has_magic(&head, database, sizeof database))
        return read_database(builder, fd, why, err);
    if (pc_looks_like_json(head.bytes, head.size) && pc_looks_like_amd_json(head.bytes, head.size))
        return pc_amd_json_read(builder, fd, err);
    if (!pc_looks_like_json(head.bytes, head.size))
        return pc_text_capture_read(builder, fd, why, err);

    int result = pc_torch_trace_read(builder, fd, why, err);
    if (result == 0 || *why != PC_READ_NO_CAPTURE)
        return result;

    /* A profiled program may print JSON of its own before the profiler's text. */
    struct pc_error text_error;
    *why = PC_READ_FAILED;
    result = pc_text_capture_read(builder, fd, why, &text_error);
    if (result < 0 && *why != PC_READ_NO_CAPTURE)
        *err = text_error;
    return result;
}

int pc_capture_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                    struct pc_error *err)
{
    bool whole;

    *why = PC_READ_FAILED;
    if (!pc_is_compressed(fd))
        return read_plain(builder, fd, why, err);

    int plain = pc_decompress(fd, &whole, err);
    if (plain < 0)
        return -1;

    int result = read_plain(builder, plain, why, err);
    close(plain);
    if (!whole && result < 0 && *why == PC_READ_NO_CAPTURE)
        return pc_fail(err, PC_EINPUT, "the compressed file is cut short or damaged");
    if (!whole && result == 0)
        pc_capture_warn(builder->capture, PC_WARN_TRUNCATED_CAPTURE,
                        "the compressed file is cut short or damaged, so launches may be missing");
    return result;
}
