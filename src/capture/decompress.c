#include "capture/decompress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/system.h"
#include "base/text.h"
#include "capture/size_limit.h"

/* Before more than this goes to the disk, a file that could be a bomb is measured. */
#define TRUSTED_SIZE (64 * PC_MIB)
/* zlib drops the piece in which it meets damage, so a smaller one saves more. */
#define GZIP_PIECE (64 * PC_KIB)

struct decoder {
    const struct codec *codec;
    int fd;
    off_t offset;   /* how much of the file has been read */
    uint64_t total; /* and how much that gave */
    bool whole;     /* the input so far ends with a member or a frame */
    gzFile gzip;
    ZSTD_DStream *zstd;
    ZSTD_inBuffer in;
    size_t output_size;
    char input[64 * PC_KIB], output[128 * PC_KIB];
};

struct codec {
    const char *magic;
    uint64_t trusted_growth; /* a file that has grown by a larger factor could be a bomb */
    int (*start)(struct decoder *decoder, struct pc_error *err);
    /* Leaves the next piece in `output`. Returns 1, or 0 when there is no more. */
    int (*decode)(struct decoder *decoder, struct pc_error *err);
};

static int start_gzip(struct decoder *decoder, struct pc_error *err)
{
    int copy = lseek(decoder->fd, 0, SEEK_SET) < 0 ? -1 : fcntl(decoder->fd, F_DUPFD_CLOEXEC, 0);

    if (copy >= 0)
        decoder->gzip = gzdopen(copy, "rb");
    if (decoder->gzip)
        return 0;
    pc_error_set_errno(err, PC_EINPUT, "it cannot be read");
    pc_close(&copy);
    return -1;
}

static int decode_gzip(struct decoder *decoder, struct pc_error *err)
{
    int got = gzread(decoder->gzip, decoder->output, GZIP_PIECE), code;

    gzerror(decoder->gzip, &code);
    if (code == Z_MEM_ERROR)
        return pc_fail_memory(err);
    decoder->whole = code == Z_OK;
    decoder->offset = gzoffset(decoder->gzip);
    decoder->output_size = got > 0 ? (size_t)got : 0;
    return got > 0;
}

static int start_zstd(struct decoder *decoder, struct pc_error *err)
{
    decoder->zstd = ZSTD_createDStream();
    return decoder->zstd ? 0 : pc_fail_memory(err);
}

static int refill_zstd(struct decoder *decoder, struct pc_error *err)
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
    decoder->in = (ZSTD_inBuffer){decoder->input, (size_t)got, 0};
    return 0;
}

static int decode_zstd(struct decoder *decoder, struct pc_error *err)
{
    ZSTD_outBuffer out = {decoder->output, sizeof decoder->output, 0};

    decoder->output_size = 0;
    if (decoder->in.pos == decoder->in.size && refill_zstd(decoder, err) < 0)
        return -1;
    if (decoder->in.size == 0 && decoder->whole)
        return 0;

    size_t code = ZSTD_decompressStream(decoder->zstd, &out, &decoder->in);
    decoder->whole = code == 0;
    decoder->output_size = out.pos;
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return pc_fail_memory(err);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge) {
        pc_error_set(err, PC_EINPUT, "it was compressed with a window of over 128 MiB");
        return pc_hint(err, "unpack it first with: zstd -d --long=31");
    }
    return !ZSTD_isError(code) && (decoder->in.size > 0 || out.pos > 0);
}

/* Traces grow by about 20. zstd is fast enough that every large file is measured. */
static const struct codec codecs[] = {
    {.magic = "\x1f\x8b", .trusted_growth = 100, .start = start_gzip, .decode = decode_gzip},
    {.magic = "\x28\xb5\x2f\xfd", .trusted_growth = 0, .start = start_zstd, .decode = decode_zstd},
};

/* NULL for a file that is not compressed. */
static const struct codec *codec_of(int fd)
{
    char head[8] = "";

    if (pread(fd, head, sizeof head - 1, 0) < 0)
        return NULL;
    for (size_t i = 0; i < PC_COUNT(codecs); i++)
        if (pc_starts_with(head, codecs[i].magic))
            return &codecs[i];
    return NULL;
}

bool pc_is_compressed(int fd)
{
    return codec_of(fd) != NULL;
}

static void decoder_free(struct decoder *decoder)
{
    if (decoder->gzip)
        gzclose(decoder->gzip);
    ZSTD_freeDStream(decoder->zstd);
    free(decoder);
}

/* On success the caller owns *out. */
static int decoder_open(struct decoder **out, const struct codec *codec, int fd,
                        struct pc_error *err)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);

    if (!decoder)
        return pc_fail_memory(err);
    decoder->codec = codec;
    decoder->fd = fd;
    if (codec->start(decoder, err) < 0) {
        decoder_free(decoder);
        return -1;
    }
    *out = decoder;
    return 0;
}

/* Returns 1, or 0 when there is no more. */
static int decode_piece(struct decoder *decoder, struct pc_error *err)
{
    int result = decoder->codec->decode(decoder, err);

    if (result < 0)
        return -1;
    decoder->total += decoder->output_size;
    return pc_capture_check_size(decoder->total, err) < 0 ? -1 : result;
}

static bool could_be_bomb(const struct decoder *decoder)
{
    return decoder->total > TRUSTED_SIZE &&
           decoder->total > decoder->codec->trusted_growth * (uint64_t)decoder->offset;
}

/* Decodes the file once more, and keeps nothing. zlib moves its position, so that is put back. */
static int check_whole_size(const struct codec *codec, int fd, struct pc_error *err)
{
    off_t position = lseek(fd, 0, SEEK_CUR);
    struct decoder *decoder = NULL;
    int result = 1;

    if (decoder_open(&decoder, codec, fd, err) < 0)
        return -1;
    while (result > 0)
        result = decode_piece(decoder, err);
    decoder_free(decoder);
    if (result == 0 && lseek(fd, position, SEEK_SET) < 0)
        return pc_fail_errno(err, PC_EINPUT, "it cannot be read");
    return result;
}

static int decode_into(struct decoder *decoder, int spool, struct pc_error *err)
{
    bool measured = false;
    int result;

    while ((result = decode_piece(decoder, err)) > 0) {
        if (!measured && could_be_bomb(decoder)) {
            if (check_whole_size(decoder->codec, decoder->fd, err) < 0)
                return -1;
            measured = true;
        }
        if (pc_write_all(spool, decoder->output, decoder->output_size) < 0)
            return pc_fail_errno(err, PC_EIO, "cannot unpack it in '%s'", pc_temp_directory());
    }
    return result;
}

int pc_decompress(int fd, bool *whole, struct pc_error *err)
{
    const struct codec *codec = codec_of(fd);
    struct decoder *decoder = NULL;

    if (!codec)
        return pc_fail(err, PC_EINPUT, "it is not compressed with gzip or zstd");
    if (decoder_open(&decoder, codec, fd, err) < 0)
        return -1;

    int spool = pc_spool_open(err);
    if (spool >= 0 && decode_into(decoder, spool, err) < 0)
        pc_close(&spool);
    *whole = decoder->whole;
    decoder_free(decoder);
    return spool;
}
