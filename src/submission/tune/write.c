#include "submission/tune/write.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/os/outfile.h"
#include "base/unicode.h"

enum { LARGEST_FILE_MIB = 34 };

int pc_space_probe_files(const struct pc_space *space, struct pc_error *err)
{
    for (size_t i = 0; i < space->knob_count; i++)
        if (pc_outfile_probe(space->sources->files[space->knobs[i].constant.file].path, err) < 0)
            return -1;
    return 0;
}

/* Leaves the new file open, under its temporary name. */
static int prepare(struct pc_outfile *out, const struct pc_space *space,
                   const struct pc_point *point, size_t position, struct pc_error *err)
{
    const struct pc_input_file *file = &space->sources->files[position];
    struct pc_buf now = PC_BUF(LARGEST_FILE_MIB * PC_MIB);
    struct stat info;
    size_t mark_size;
    int result = -1;

    if (pc_read_file(&now, file->path, err) < 0 ||
        pc_outfile_open(out, file->path, PC_OUTFILE_TYPED | PC_OUTFILE_SYNC, err) < 0)
        goto done;

    enum pc_encoding encoding = pc_encoding_detect(pc_buf_text(&now), now.size, &mark_size);
    fwrite(pc_buf_text(&now), 1, mark_size, out->stream);
    pc_text_decode(&now);
    if (now.size != file->size || memcmp(pc_buf_text(&now), file->text, now.size) != 0) {
        pc_error_set(err, PC_EINPUT, "'%s' was edited meanwhile, so nothing is written",
                     file->path);
        pc_error_set_hint(err, "set the values yourself, or tune the file as it is now");
        goto done;
    }
    pc_buf_clear(&now);
    pc_space_fill(&now, space, point, position, encoding);
    if (pc_buf_check(&now, PC_EIO, file->path, err) < 0)
        goto done;
    fwrite(pc_buf_text(&now), 1, now.size, out->stream);
    /* The umask may have taken permissions away. A full disk must show before any file is named. */
    if (stat(file->path, &info) < 0 || fchmod(fileno(out->stream), info.st_mode & 0777) < 0 ||
        fflush(out->stream) != 0)
        pc_error_set_errno(err, PC_EIO, "cannot write '%s'", file->path);
    else
        result = 0;
done:
    pc_buf_release(&now);
    return result;
}

static bool changes_file(const struct pc_space *space, const struct pc_point *point, size_t file)
{
    for (size_t i = 0; i < space->knob_count; i++)
        if (space->knobs[i].constant.file == file &&
            point->choices[i] != space->original.choices[i])
            return true;
    return false;
}

int pc_space_write(const struct pc_space *space, const struct pc_point *point, struct pc_error *err)
{
    struct pc_outfile *files = calloc(PC_MOST_KNOBS, sizeof *files);
    size_t count = 0;
    int result = files ? 0 : pc_fail_memory(err);

    for (size_t i = 0; result == 0 && i < space->sources->count; i++)
        if (changes_file(space, point, i))
            result = prepare(&files[count++], space, point, i, err);
    for (size_t i = 0; i < count; i++) {
        if (result == 0)
            result = pc_outfile_commit(&files[i], err);
        pc_outfile_discard(&files[i]);
    }
    free(files);
    return result;
}
