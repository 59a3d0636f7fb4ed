/* Properties of the protobuf decoder and of the line table's machine. */
#include <string.h>
#include <unistd.h>

#include "base/os/file.h"
#include "capture/wire.h"
#include "unit.h"

#ifdef PC_HAVE_NCU_REP
#include "capture/code/line_table.h"

static void add_varint(struct pc_buf *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        pc_buf_add_char(out, (char)(value | 0x80));
    pc_buf_add_char(out, (char)value);
}

static void add_fixed(struct pc_buf *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        pc_buf_add_char(out, (char)(value >> 8 * i));
}

/* For bytes, `value` is their number; some are longer than the decoder's window. */
static struct pc_field random_field(uint64_t *seed)
{
    static const enum pc_wire_type types[] = {PC_WIRE_VARINT, PC_WIRE_64, PC_WIRE_BYTES,
                                              PC_WIRE_32};
    struct pc_field field = {.number = 1 + random_below(seed, 5000)};

    field.type = types[random_below(seed, PC_COUNT(types))];
    field.value = random_bits(seed);
    field.value >>= field.type == PC_WIRE_BYTES ? 47 + random_below(seed, 17)
                    : field.type == PC_WIRE_32  ? 32
                                                : random_below(seed, 64);
    return field;
}

static void add_field(struct pc_buf *out, struct pc_field field)
{
    add_varint(out, field.number << 3 | field.type);
    if (field.type == PC_WIRE_64 || field.type == PC_WIRE_32)
        add_fixed(out, field.value, field.type == PC_WIRE_64 ? 8 : 4);
    else
        add_varint(out, field.value);
    for (uint64_t i = 0; field.type == PC_WIRE_BYTES && i < field.value; i++)
        pc_buf_add_char(out, (char)field.number);
}

TEST(fields_come_back_whole_wherever_the_message_is_cut)
{
    static struct pc_window window;
    struct pc_buf bytes = PC_BUF(64 * PC_MIB);
    struct pc_error err;
    uint64_t seed = 1, cuts = 2, ends[1000];

    for (size_t i = 0; i < PC_COUNT(ends); i++) {
        add_field(&bytes, random_field(&seed));
        ends[i] = bytes.size;
    }
    window.fd = pc_spool_open(&err);
    assert_int_equal(pc_write_all(window.fd, bytes.data, bytes.size), 0);
    for (int round = 0; round < 100; round++) {
        size_t last = random_below(&cuts, PC_COUNT(ends)), count = 0;
        bool is_cut = round % 2;
        struct pc_span span = {&window, 0, ends[last] - is_cut};
        unsigned char first;

        seed = 1;
        window.damaged = false;
        for (struct pc_field field; pc_span_next(&span, &field); count++) {
            struct pc_field written = random_field(&seed);

            assert_true(field.number == written.number && field.type == written.type);
            assert_true(field.value + (field.bytes.end - field.bytes.at) == written.value);
            if (pc_span_copy(field.bytes, 0, &first, 1))
                assert_int_equal(first, written.number & 0xff);
        }
        assert_int_equal(count, last + !is_cut);
        assert_int_equal(window.damaged, is_cut);
    }
    close(window.fd);
    pc_buf_release(&bytes);
}

enum { ROW_COUNT = 500, LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 10 };

/* Writes the step to a row as one special opcode where it fits, and as three others where not. */
static void add_step(struct pc_buf *out, size_t bytes, int lines)
{
    size_t special = bytes * LINE_RANGE + (size_t)(lines - LINE_BASE) + OPCODE_BASE;

    if (lines >= LINE_BASE && lines < LINE_BASE + LINE_RANGE && special < 256) {
        add_fixed(out, special, 1);
        return;
    }
    add_fixed(out, 2, 1);
    add_varint(out, bytes);
    add_fixed(out, 3 | ((unsigned)lines & 0x7f) << 8 | 1 << 16, 3);
}

/* Returns where the operand of its one DW_LNE_set_address lies. */
static size_t write_table(struct pc_buf *out, const struct pc_line_row *rows)
{
    static const char header[] = "\1\1\xfb\16\12\0\1\1\1\1\0\0\0\1"
                                 "dir\0\0./k.cu\0\1\0\0";

    add_fixed(out, 0, 4);
    add_fixed(out, 2, 2);
    add_fixed(out, sizeof header, 4);
    pc_buf_add(out, header, sizeof header);
    pc_buf_add(out, "\0\11\2", 3);

    size_t operand = out->size;
    add_fixed(out, 0, 8);
    for (size_t i = 1; i < ROW_COUNT; i++)
        add_step(out, rows[i].place.offset - rows[i - 1].place.offset,
                 (int)rows[i].line - (int)rows[i - 1].line);
    pc_buf_add(out, "\2\1\0\1\1", 5);
    for (size_t i = 0; i < 4; i++)
        out->data[i] = (char)((out->size - 4) >> 8 * i);
    return operand;
}

TEST(each_address_gets_the_line_that_was_written_for_it)
{
    for (uint64_t round = 0, seed = 3; round < 20; round++) {
        struct pc_line_row rows[ROW_COUNT] = {{.place = {7, 0x40}, .line = 1}};
        struct pc_buf bytes = PC_BUF(PC_MIB);
        struct pc_arena arena = {0};
        struct pc_code_lines lines = {0};
        struct pc_error err;
        size_t count;

        for (size_t i = 1; i < ROW_COUNT; i++)
            rows[i] = (struct pc_line_row){
                .place = {7, rows[i - 1].place.offset + 1 + random_below(&seed, 30)},
                .line = 1 + (uint32_t)random_below(&seed, 20)};

        struct pc_line_relocation relocation = {write_table(&bytes, rows), rows[0].place, true};
        struct pc_line_table table = {(unsigned char *)bytes.data, bytes.size, &relocation, 1};
        assert_int_equal(pc_line_table_run(&table, &lines, &arena, &err), 0);
        assert_string_equal(lines.paths.items[0].text, "dir/k.cu");
        for (size_t i = 2; i < ROW_COUNT; i++) {
            struct pc_code_place before = {7, rows[i].place.offset - 1};

            assert_int_equal(pc_code_lines_at(&lines, rows[i].place, &count)->line, rows[i].line);
            assert_int_equal(pc_code_lines_at(&lines, before, &count)->line, rows[i - 1].line);
        }
        assert_null(pc_code_lines_at(&lines, (struct pc_code_place){8, 0x100}, &count));
        pc_arena_release(&arena);
        pc_buf_release(&bytes);
    }
}
#endif

int main(void)
{
#ifdef PC_HAVE_NCU_REP
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_come_back_whole_wherever_the_message_is_cut),
        cmocka_unit_test(each_address_gets_the_line_that_was_written_for_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
#else
    return 0;
#endif
}
