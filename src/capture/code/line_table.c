#include "capture/code/line_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "capture/wire.h"

enum { MOST_ROWS = 4 << 20, MOST_NAMES = 1 << 16, PATH_BYTES_CEILING = 64 << 20 };
enum { MOST_ROWS_AT_ONE_PLACE = 64 };
enum { OP_EXTENDED, OP_COPY, OP_ADVANCE_PC, OP_ADVANCE_LINE, OP_SET_FILE };
enum { OP_CONST_ADD_PC = 8, OP_FIXED_ADVANCE_PC = 9 };
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2, EXTENDED_INLINED_AT = 0x90 };

/* Reading past the end gives zeros. */
struct cursor {
    const unsigned char *at, *end;
};

struct unit {
    unsigned instruction_size, line_range, opcode_base;
    int line_base;
    const unsigned char *operand_counts;
};

struct machine {
    const struct pc_line_table *table;
    struct pc_code_lines *lines;
    struct pc_arena *arena;
    const char **directories;
    uint32_t *files; /* of the unit in hand, as ids in lines->paths */
    size_t directory_count, directory_capacity, file_count, file_capacity, path_bytes;
    struct pc_line_row *rows;
    size_t row_count, row_capacity;
    struct pc_code_place place; /* section 0 until an address is known */
    uint64_t file, line;
    size_t sequence_start; /* its first row */
    uint64_t caller;       /* a row of the sequence, counted from 1; 0 outside inlined code */
};

static struct cursor take(struct cursor *cursor, uint64_t size)
{
    struct cursor part = *cursor;

    if (size < (uint64_t)(cursor->end - cursor->at))
        part.end = part.at + size;
    cursor->at = part.end;
    return part;
}

static uint64_t fixed(struct cursor *cursor, size_t size)
{
    struct cursor part = take(cursor, size);

    return pc_little_endian(part.at, (size_t)(part.end - part.at));
}

static uint64_t leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;

    do {
        byte = fixed(cursor, 1);
        if (shift < 64) {
            value |= (byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | ~0ULL << shift : value;
}

static const char *string(struct cursor *cursor)
{
    const unsigned char *start = cursor->at, *nul = memchr(start, 0, (size_t)(cursor->end - start));

    cursor->at = nul ? nul + 1 : cursor->end;
    return nul ? (const char *)start : "";
}

void pc_normalise_source_path(char *path)
{
    char *out = path;

    for (const char *at = path; *at; at++) {
        bool after_separator = out == path || out[-1] == '/';

        if (*at == '.' && after_separator && (at[1] == '/' || at[1] == '\\'))
            at++;
        else if (*at != '/' && *at != '\\')
            *out++ = *at;
        else if (at == path || !after_separator)
            *out++ = '/';
    }
    *out = '\0';
}

static int add_file(struct machine *m, const char *name, uint64_t directory, struct pc_error *err)
{
    bool is_absolute = name[0] == '/' || name[1] == ':';
    bool joins = !is_absolute && directory >= 1 && directory <= m->directory_count;
    char path[PC_PATH_MAX];

    if (pc_array_reserve(&m->files, &m->file_capacity, m->file_count + 1, sizeof *m->files, err) <
        0)
        return -1;
    pc_format(path, sizeof path, "%.2000s%s%.2000s", joins ? m->directories[directory - 1] : "",
              joins ? "/" : "", name);
    m->path_bytes += strlen(path);
    pc_normalise_source_path(path);
    m->files[m->file_count++] = pc_names_add(&m->lines->paths, m->arena, path, strlen(path));
    return pc_arena_check(m->arena, err);
}

static int read_names(struct machine *m, struct cursor *header, struct pc_error *err)
{
    const char *name;

    m->directory_count = m->file_count = 0;
    while (*(name = string(header)) && m->directory_count < MOST_NAMES) {
        if (pc_array_reserve(&m->directories, &m->directory_capacity, m->directory_count + 1,
                             sizeof *m->directories, err) < 0)
            return -1;
        m->directories[m->directory_count++] = name;
    }
    while (*(name = string(header)) && m->file_count < MOST_NAMES &&
           m->path_bytes < PATH_BYTES_CEILING) {
        if (add_file(m, name, leb128(header, false), err) < 0)
            return -1;
        leb128(header, false); /* its time */
        leb128(header, false); /* its size */
    }
    return 0;
}

static int add_row(struct machine *m, bool ends, struct pc_error *err)
{
    bool has_file = !ends && m->file >= 1 && m->file <= m->file_count;
    bool has_caller = m->caller >= 1 && m->caller <= m->row_count - m->sequence_start;

    if (m->place.section == 0 || m->row_count == MOST_ROWS)
        return 0;
    if (pc_array_reserve(&m->rows, &m->row_capacity, m->row_count + 1, sizeof *m->rows, err) < 0)
        return -1;
    m->rows[m->row_count] = (struct pc_line_row){
        .place = m->place,
        .file = has_file ? m->files[m->file - 1] : PC_NO_NAME,
        .line = (uint32_t)m->line,
        .order = (uint32_t)m->row_count,
        .caller = has_caller ? (uint32_t)(m->sequence_start + m->caller - 1) : PC_NO_NAME};
    m->row_count++;
    return 0;
}

static void start_sequence(struct machine *m)
{
    m->place = (struct pc_code_place){0};
    m->file = m->line = 1;
    m->sequence_start = m->row_count;
    m->caller = 0;
}

static int relocation_at(const void *key, const void *element)
{
    uint64_t at = *(const uint64_t *)key, other = ((const struct pc_line_relocation *)element)->at;

    return (at > other) - (at < other);
}

static int run_extended(struct machine *m, struct cursor operation, struct pc_error *err)
{
    const struct pc_line_table *table = m->table;
    uint64_t opcode = fixed(&operation, 1), at = (uint64_t)(operation.at - table->bytes);

    if (opcode == EXTENDED_END_SEQUENCE) {
        if (add_row(m, true, err) < 0)
            return -1;
        start_sequence(m);
    } else if (opcode == EXTENDED_SET_ADDRESS) {
        const struct pc_line_relocation *found =
            bsearch(&at, table->relocations, table->relocation_count, sizeof *found, relocation_at);

        m->place = found ? found->place : (struct pc_code_place){0};
        if (found && found->adds)
            m->place.offset += fixed(&operation, 8);
    } else if (opcode == EXTENDED_INLINED_AT) {
        m->caller = leb128(&operation, false);
    }
    return 0;
}

static int run_one(struct machine *m, const struct unit *unit, struct cursor *program,
                   struct pc_error *err)
{
    unsigned opcode = (unsigned)fixed(program, 1);

    if (opcode >= unit->opcode_base) {
        opcode -= unit->opcode_base;
        m->place.offset += (uint64_t)(opcode / unit->line_range) * unit->instruction_size;
        m->line += (uint64_t)(unit->line_base + (int)(opcode % unit->line_range));
        return add_row(m, false, err);
    }
    switch (opcode) {
    case OP_EXTENDED:
        return run_extended(m, take(program, leb128(program, false)), err);
    case OP_COPY:
        return add_row(m, false, err);
    case OP_ADVANCE_PC:
        m->place.offset += leb128(program, false) * unit->instruction_size;
        break;
    case OP_ADVANCE_LINE:
        m->line += leb128(program, true);
        break;
    case OP_SET_FILE:
        m->file = leb128(program, false);
        break;
    case OP_CONST_ADD_PC:
        m->place.offset +=
            (uint64_t)((255 - unit->opcode_base) / unit->line_range) * unit->instruction_size;
        break;
    case OP_FIXED_ADVANCE_PC:
        m->place.offset += fixed(program, 2);
        break;
    default:
        for (unsigned i = 0; i < unit->operand_counts[opcode - 1]; i++)
            leb128(program, false);
    }
    return 0;
}

static int run_unit(struct machine *m, struct cursor program, struct pc_error *err)
{
    uint64_t version = fixed(&program, 2);
    struct cursor header = take(&program, fixed(&program, 4));
    struct unit unit = {.instruction_size = (unsigned)fixed(&header, 1)};

    take(&header, version >= 4 ? 2 : 1); /* operations per instruction, and default_is_stmt */
    unit.line_base = (int)(fixed(&header, 1) ^ 0x80) - 0x80;
    unit.line_range = (unsigned)fixed(&header, 1);
    unit.opcode_base = (unsigned)fixed(&header, 1);
    if (version < 2 || version > 4 || unit.line_range == 0 || unit.opcode_base == 0 ||
        unit.opcode_base > (size_t)(header.end - header.at))
        return 0;
    unit.operand_counts = take(&header, unit.opcode_base - 1).at;
    if (read_names(m, &header, err) < 0)
        return -1;
    for (start_sequence(m); program.at < program.end;)
        if (run_one(m, &unit, &program, err) < 0)
            return -1;
    return 0;
}

static int by_place(const void *a, const void *b)
{
    const struct pc_line_row *x = a, *y = b;

    if (x->place.section != y->place.section)
        return x->place.section < y->place.section ? -1 : 1;
    if (x->place.offset != y->place.offset)
        return x->place.offset < y->place.offset ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

/* Sorts the rows, and makes each `caller` a position among them instead of an order. */
static int keep_rows(struct machine *m, struct pc_error *err)
{
    struct pc_line_row *rows = pc_arena_copy_array(m->arena, m->rows, m->row_count, sizeof *rows);
    uint32_t *positions = calloc(m->row_count, sizeof *positions);

    if (!rows || !positions) {
        free(positions);
        return pc_fail_memory(err);
    }
    qsort(rows, m->row_count, sizeof *rows, by_place);
    for (uint32_t i = 0; i < m->row_count; i++)
        positions[rows[i].order] = i;
    for (size_t i = 0; i < m->row_count; i++)
        if (rows[i].caller != PC_NO_NAME)
            rows[i].caller = positions[rows[i].caller];
    free(positions);
    m->lines->rows = rows;
    m->lines->row_count = m->row_count;
    return 0;
}

int pc_line_table_run(const struct pc_line_table *table, struct pc_code_lines *lines,
                      struct pc_arena *arena, struct pc_error *err)
{
    struct machine m = {.table = table, .lines = lines, .arena = arena};
    struct cursor rest = {table->bytes, table->bytes + table->size};
    int result = 0;

    while (result == 0 && rest.at < rest.end)
        result = run_unit(&m, take(&rest, fixed(&rest, 4)), err);
    if (result == 0 && m.row_count > 0)
        result = keep_rows(&m, err);
    free(m.directories);
    free(m.files);
    free(m.rows);
    return result;
}

const struct pc_line_row *pc_code_lines_at(const struct pc_code_lines *lines,
                                           struct pc_code_place place, size_t *count)
{
    size_t end = 0;

    for (size_t high = lines->row_count; end < high;) {
        size_t middle = end + (high - end) / 2;
        struct pc_code_place row = lines->rows[middle].place;

        if (row.section < place.section ||
            (row.section == place.section && row.offset <= place.offset))
            end = middle + 1;
        else
            high = middle;
    }

    size_t start = end;
    while (start > 0 && end - start < MOST_ROWS_AT_ONE_PLACE &&
           lines->rows[start - 1].place.section == place.section &&
           lines->rows[start - 1].place.offset == lines->rows[end - 1].place.offset)
        start--;
    *count = end - start;
    return *count ? lines->rows + start : NULL;
}
