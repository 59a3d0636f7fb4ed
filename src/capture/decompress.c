#include "capture/decompress.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/os/file.h"
#include "base/os/system.h"
#include "capture/size_limit.h"

/* Before more than this goes to the disk, the rest is measured: it could be a bomb. */
#define TRUSTED_SIZE (64 * PC_MIB)

struct decoder {
    ZSTD_DStream *stream;
    int fd;
    off_t offset;
    ZSTD_inBuffer in;
    ZSTD_outBuffer out;
    uint64_t total;
    bool whole; /* the input so far ends with a frame */
    char input[64 * PC_KIB], output[128 * PC_KIB];
};

static struct decoder *decoder_new(int fd)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);

    if (!decoder || !(decoder->stream = ZSTD_createDStream())) {
        free(decoder);
        return NULL;
    }
    decoder->fd = fd;
    decoder->in.src = decoder->input;
    decoder->out = (ZSTD_outBuffer){decoder->output, sizeof decoder->output, 0};
    return decoder;
}

static void decoder_free(struct decoder *decoder)
{
    if (decoder)
        ZSTD_freeDStream(decoder->stream);
    free(decoder);
}

static int refill(struct decoder *decoder, struct pc_error *err)
{
    ssize_t got;

    do
        got = pread(decoder->fd, decoder->input, sizeof decoder->input, decoder->offset);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return pc_fail_errno(err, PC_EINPUT, "it cannot be read");

    unsigned long long stated = ZSTD_getFrameContentSize(decoder->input, (size_t)got);
    if (decoder->offset == 0 && stated < ZSTD_CONTENTSIZE_ERROR &&
        pc_capture_check_size(stated, err) < 0)
        return -1;
    decoder->offset += got;
    decoder->in.size = (size_t)got;
    decoder->in.pos = 0;
    return 0;
}

/* Leaves the next piece in `out`. Returns 0 when there is no more. */
static int decode_piece(struct decoder *decoder, struct pc_error *err)
{
    if (decoder->in.pos == decoder->in.size && refill(decoder, err) < 0)
        return -1;
    if (decoder->in.size == 0 && decoder->whole)
        return 0;
    decoder->out.pos = 0;

    size_t code = ZSTD_decompressStream(decoder->stream, &decoder->out, &decoder->in);
    decoder->whole = code == 0;
    decoder->total += decoder->out.pos;
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return pc_fail_memory(err);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge) {
        pc_error_set(err, PC_EINPUT, "it was compressed with a window of over 128 MiB");
        return pc_hint(err, "unpack it first with: zstd -d --long=31");
    }
    if (pc_capture_check_size(decoder->total, err) < 0)
        return -1;
    return !ZSTD_isError(code) && (decoder->in.size > 0 || decoder->out.pos > 0);
}

static int check_whole_size(int fd, struct pc_error *err)
{
    struct decoder *decoder = decoder_new(fd);
    int result = decoder ? 1 : pc_fail_memory(err);

    while (result > 0)
        result = decode_piece(decoder, err);
    decoder_free(decoder);
    return result;
}

static int decode_into(struct decoder *decoder, int spool, struct pc_error *err)
{
    bool measured = false;
    int result;

    while ((result = decode_piece(decoder, err)) > 0) {
        if (!measured && decoder->total > TRUSTED_SIZE) {
            if (check_whole_size(decoder->fd, err) < 0)
                return -1;
            measured = true;
        }
        if (pc_write_all(spool, decoder->output, decoder->out.pos) < 0)
            return pc_fail_errno(err, PC_EIO, "cannot unpack it in '%s'", pc_temp_directory());
    }
    return result;
}

int pc_decompress(int fd, bool *whole, struct pc_error *err)
{
    struct decoder *decoder = decoder_new(fd);

    if (!decoder)
        return pc_fail_memory(err);

    int spool = pc_spool_open(err);
    if (spool >= 0 && decode_into(decoder, spool, err) < 0) {
        close(spool);
        spool = -1;
    }
    *whole = decoder->whole;
    decoder_free(decoder);
    return spool;
}
