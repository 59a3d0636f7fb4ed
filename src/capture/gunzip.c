#include "capture/gunzip.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/system.h"
#include "capture/size_limit.h"

/* A file that has grown past this size, by this factor, could be a bomb. Traces grow by about 20.
 */
#define TRUSTED_SIZE (64 * PC_MIB)
enum { TRUSTED_GROWTH = 100 };

enum { NO_SPOOL = -1, SUSPECT = 1 };

static gzFile open_from_start(int fd, struct pc_error *err)
{
    int copy = lseek(fd, 0, SEEK_SET) < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
    gzFile file = copy < 0 ? NULL : gzdopen(copy, "rb");

    if (!file) {
        pc_error_set_errno(err, PC_EINPUT, "it cannot be read");
        pc_close(&copy);
    }
    return file;
}

/* With NO_SPOOL it only checks the size. Unless that `was_measured`, it may stop with SUSPECT. */
static int unpack(int fd, int spool, bool was_measured, bool *whole, struct pc_error *err)
{
    gzFile file = open_from_start(fd, err);
    char piece[64 * PC_KIB];
    uint64_t total = 0;
    int result = file ? 0 : -1, code = Z_OK;

    for (int got; result == 0 && (got = gzread(file, piece, sizeof piece)) > 0;) {
        total += (uint64_t)got;
        if (pc_capture_check_size(total, err) < 0)
            result = -1;
        else if (spool == NO_SPOOL)
            continue;
        else if (pc_write_all(spool, piece, (size_t)got) < 0)
            result = pc_fail_errno(err, PC_EIO, "cannot unpack it in '%s'", pc_temp_directory());
        else if (!was_measured && total > TRUSTED_SIZE &&
                 total / TRUSTED_GROWTH > (uint64_t)gzoffset(file))
            result = SUSPECT;
    }
    if (file) {
        gzerror(file, &code);
        gzclose(file);
    }
    *whole = code == Z_OK;
    return code == Z_MEM_ERROR ? pc_fail_memory(err) : result;
}

int pc_gunzip(int fd, bool *whole, struct pc_error *err)
{
    int spool = pc_spool_open(err);
    int result = spool < 0 ? -1 : unpack(fd, spool, false, whole, err);

    if (result == SUSPECT) {
        if (unpack(fd, NO_SPOOL, false, whole, err) < 0)
            result = -1;
        else if (lseek(spool, 0, SEEK_SET) < 0)
            result = pc_fail_errno(err, PC_EIO, "cannot unpack it in '%s'", pc_temp_directory());
        else
            result = unpack(fd, spool, true, whole, err);
    }
    if (result < 0)
        pc_close(&spool);
    return spool;
}
