#include "base/base64.h"

#include <pthread.h>

#define OUTSIDE_ALPHABET 0x1000000U

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* For each place in a group of four: a character's six bits, already shifted into place. */
static uint32_t shifted[4][256];

static void build_tables(void)
{
    for (unsigned place = 0; place < 4; place++) {
        uint32_t *table = shifted[place];

        for (unsigned c = 0; c < 256; c++)
            table[c] = OUTSIDE_ALPHABET;
        for (uint32_t value = 0; value < 64; value++)
            table[(unsigned char)alphabet[value]] = value << (18 - 6 * place);
        table['+'] = table['-'];
        table['/'] = table['_'];
    }
}

static size_t decode_groups(const unsigned char *in, size_t count, unsigned char *out)
{
    size_t done = 0;

    for (; done < count; done++, in += 4, out += 3) {
        uint32_t group =
            shifted[0][in[0]] | shifted[1][in[1]] | shifted[2][in[2]] | shifted[3][in[3]];

        if (group >= OUTSIDE_ALPHABET)
            break;
        out[0] = (unsigned char)(group >> 16);
        out[1] = (unsigned char)(group >> 8);
        out[2] = (unsigned char)group;
    }
    return done;
}

size_t pc_base64_decode(struct pc_base64 *state, const char *text, size_t size, unsigned char *out,
                        size_t *out_size)
{
    static pthread_once_t tables_built = PTHREAD_ONCE_INIT;
    const unsigned char *in = (const unsigned char *)text;
    size_t used = 0, made = 0;

    pthread_once(&tables_built, build_tables);
    for (;; used++) {
        if (state->bit_count == 0) {
            size_t groups = decode_groups(in + used, (size - used) / 4, out + made);

            used += 4 * groups;
            made += 3 * groups;
        }
        if (used == size || shifted[3][in[used]] == OUTSIDE_ALPHABET)
            break;
        state->bits = state->bits << 6 | shifted[3][in[used]];
        state->bit_count += 6;
        if (state->bit_count >= 8) {
            state->bit_count -= 8;
            out[made++] = (unsigned char)(state->bits >> state->bit_count);
        }
    }
    *out_size = made;
    return used;
}

void pc_base64_encode_url(struct pc_buf *out, const void *data, size_t size)
{
    uint32_t bits = 0;
    unsigned count = 0;

    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | ((const unsigned char *)data)[i];
        for (count += 8; count >= 6; count -= 6)
            pc_buf_add_char(out, alphabet[bits >> (count - 6) & 63]);
    }
    if (count > 0)
        pc_buf_add_char(out, alphabet[bits << (6 - count) & 63]);
}
