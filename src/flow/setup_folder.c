#include "flow/setup_folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/os/outfile.h"
#include "base/text.h"
#include "submission/directives.h"

enum { MOST_SUFFIXES = 1000 };

/* The build turns each file in templates/ into a list of bytes. */
static const unsigned char agents_template[] = {
#include "AGENTS.md.inc"
};
static const unsigned char workflow_template[] = {
#include "workflow.md.inc"
};
static const unsigned char native_template[] = {
#include "native.md.inc"
};

static const struct {
    const char *name;
    const unsigned char *text;
} skills[] = {
    {"popcorn-submission-workflow", workflow_template},
    {"load-inline-native-code", native_template},
};

struct builder {
    const struct pc_setup_folder *setup;
    const char *root;
    struct pc_error *err;
};

static int open_in(const struct builder *b, const char *name, struct pc_outfile *file)
{
    char path[PC_PATH_MAX];

    if (pc_path(path, b->err, "%s/%s", b->root, name) < 0)
        return -1;
    return pc_outfile_open(file, path, PC_OUTFILE_TYPED, b->err);
}

static int write_template(const struct builder *b, const char *name, const unsigned char *bytes)
{
    static const char board_mark[] = "@LEADERBOARD@", gpu_mark[] = "@GPU@";
    struct pc_outfile file;

    if (open_in(b, name, &file) < 0)
        return -1;
    for (const char *text = (const char *)bytes; *text;) {
        if (pc_starts_with(text, board_mark)) {
            fputs(b->setup->leaderboard, file.stream);
            text += strlen(board_mark);
        } else if (pc_starts_with(text, gpu_mark)) {
            fputs(b->setup->gpu, file.stream);
            text += strlen(gpu_mark);
        } else {
            putc(*text++, file.stream);
        }
    }
    return pc_outfile_commit(&file, b->err);
}

/* Our directives go first, and the starter's own are left out, since a repeated one is refused. */
static int write_starter(const struct builder *b)
{
    const struct pc_buf *starter = b->setup->starter;
    struct pc_directive_reader reader = {.text = starter};
    struct pc_directive directive;
    struct pc_outfile file;
    size_t copied = 0;

    if (open_in(b, "submission.py", &file) < 0)
        return -1;
    fprintf(file.stream, "#!POPCORN leaderboard %s\n#!POPCORN gpu %s\n", b->setup->leaderboard,
            b->setup->gpu);
    while (pc_directive_next(&reader, &directive)) {
        fwrite(pc_buf_text(starter) + copied, 1, directive.offset - copied, file.stream);
        copied = reader.offset < starter->size ? reader.offset : starter->size;
    }
    fwrite(pc_buf_text(starter) + copied, 1, starter->size - copied, file.stream);
    return pc_outfile_commit(&file, b->err);
}

static int write_description(const struct builder *b)
{
    struct pc_outfile file;

    if (open_in(b, ".popcorn/setup.json", &file) < 0)
        return -1;

    struct pc_jsonw w = {.stream = file.stream};
    pc_jsonw_document(&w, "workspace");
    pc_jsonw_text(&w, "leaderboard", b->setup->leaderboard);
    pc_jsonw_text(&w, "gpu", b->setup->gpu);
    pc_jsonw_text(&w, "competition", b->setup->competition);
    pc_jsonw_text(&w, "problem_directory", b->setup->directory);
    pc_jsonw_object_end(&w);
    return pc_outfile_commit(&file, b->err);
}

/* Each agent looks in a folder of its own. Where a link cannot be made, it gets a copy. */
static int write_skill(const struct builder *b, const char *name, const unsigned char *text)
{
    static const char *const agents[] = {".claude", ".codex"};
    char path[PC_PATH_MAX], target[PC_PATH_MAX];

    if (pc_path(path, b->err, ".popcorn/skills/%s/SKILL.md", name) < 0 ||
        write_template(b, path, text) < 0 ||
        pc_path(target, b->err, "../../.popcorn/skills/%s", name) < 0)
        return -1;
    for (size_t i = 0; i < PC_COUNT(agents); i++) {
        if (pc_path(path, b->err, "%s/%s/skills", b->root, agents[i]) < 0 ||
            pc_make_directories(path, b->err) < 0 ||
            pc_path(path, b->err, "%s/%s/skills/%s", b->root, agents[i], name) < 0)
            return -1;
        if (symlink(target, path) < 0 &&
            (pc_path(path, b->err, "%s/skills/%s/SKILL.md", agents[i], name) < 0 ||
             write_template(b, path, text) < 0))
            return -1;
    }
    return 0;
}

static int fill(const struct builder *b)
{
    if (write_starter(b) < 0 || write_template(b, "AGENTS.md", agents_template) < 0 ||
        write_description(b) < 0)
        return -1;
    for (size_t i = 0; i < PC_COUNT(skills); i++)
        if (write_skill(b, skills[i].name, skills[i].text) < 0)
            return -1;
    return 0;
}

static int claim_folder(char created[PC_PATH_MAX], const char *wanted, struct pc_error *err)
{
    char base[PC_PATH_MAX], parent[PC_PATH_MAX];

    if (pc_path(base, err, "%s", wanted) < 0)
        return -1;
    for (size_t length = strlen(base); length > 1 && base[length - 1] == '/'; length--)
        base[length - 1] = '\0';
    pc_path_parent(parent, base);
    if (pc_make_directories(parent, err) < 0)
        return -1;
    pc_copy(created, PC_PATH_MAX, base);
    for (int suffix = 1; mkdir(created, 0777) < 0; suffix++) {
        if (errno != EEXIST || suffix > MOST_SUFFIXES)
            return pc_fail_errno(err, PC_EIO, "cannot create the folder '%s'", created);
        if (pc_path(created, err, "%s-%d", base, suffix) < 0)
            return -1;
    }
    return 0;
}

int pc_setup_folder_create(char created[PC_PATH_MAX], const struct pc_setup_folder *setup,
                           struct pc_error *err)
{
    struct pc_error ignored;

    if (claim_folder(created, setup->directory, err) < 0)
        return -1;
    if (fill(&(struct builder){setup, created, err}) == 0)
        return 0;
    pc_remove_tree(created, &ignored);
    return -1;
}
