#include "../fuzz/transcript.h"
#include "unit.h"

static const char feed[] =
    ": comment\r\nevent: status\r\ndata: {\"status\":\"processing\"}\r\n\r\n"
    "event: result\ndata: {\"results\":[{\"system\":{\"gpu\":\"G\"},\"trace\":\"QUJD\",\"runs\":{"
    "\"profile.0\":{\"run\":{\"trace\":\"}\\\"\"},\"profile\":{\"trace\":\"aGVs\\/\\u002b8=\"}},\n"
    "data: "
    "\"profile.1\":{\"profile\":{\"x\":\"trace\",\"trace\":\"d29ybGQ=\"},\"run\":null}}}]}\n\n";

TEST(decodes_only_the_traces_and_keeps_the_rest)
{
    struct transcript got = transcribe(feed, sizeof feed - 1, sizeof feed, 1);

    assert_string_equal(
        pc_buf_text(&got.events),
        "document {\"status\":\"processing\"}\n"
        "head G\n"
        "run profile.0 5 {\"run\":{\"trace\":\"}\\\"\"},\"profile\":{\"trace\":\"\"}}\n"
        "run profile.1 5 {\"profile\":{\"x\":\"trace\",\"trace\":\"\"},\"run\":null}\n"
        "document {\"results\":[{\"system\":{\"gpu\":\"G\"},\"trace\":\"QUJD\",\"runs\":{"
        "\"profile.0\":null,\"profile.1\":null}}]}\n");
    assert_string_equal(pc_buf_text(&got.traces), "hel\xff\xefworld");
    assert_int_equal(got.unreadable.size, 0);
    release_transcript(&got);
}

TEST(every_prefix_reads_alike_whole_bytewise_and_split_anywhere)
{
    for (size_t size = 1; size < sizeof feed; size++) {
        struct transcript whole = transcribe(feed, size, size, size);

        assert_true(splits_alike(&whole, feed, size, 1, 1));
        for (size_t first = size == sizeof feed - 1 ? 1 : size; first < size; first++)
            assert_true(splits_alike(&whole, feed, size, first, size));
        release_transcript(&whole);
    }
}

TEST(a_damaged_feed_reads_alike_at_seeded_splits)
{
    static const char spoilers[] = "\"\\{}[]:,\r\n =u\0\xff";
    uint64_t seed = 1;

    for (int round = 0; round < 3000; round++) {
        char damaged[sizeof feed];

        memcpy(damaged, feed, sizeof feed);
        for (size_t edits = 1 + random_below(&seed, 3); edits > 0; edits--)
            damaged[random_below(&seed, sizeof feed)] =
                spoilers[random_below(&seed, sizeof spoilers)];

        struct transcript whole = transcribe(damaged, sizeof feed, sizeof feed, 1);
        assert_true(splits_alike(&whole, damaged, sizeof feed, random_below(&seed, sizeof feed),
                                 1 + random_below(&seed, 40)));
        release_transcript(&whole);
    }
}

TEST(base64_round_trips_in_pieces_of_any_size)
{
    uint64_t seed = 2;

    for (int round = 0; round < 2000; round++) {
        unsigned char original[300], decoded[sizeof original + 8];
        size_t size = random_below(&seed, sizeof original), total = 0, made;
        struct pc_buf text = PC_BUF(PC_KIB);
        struct pc_base64 decoder = {0};

        for (size_t i = 0; i < size; i++)
            original[i] = (unsigned char)random_below(&seed, 256);
        pc_base64_encode_url(&text, original, size);
        pc_buf_add_text(&text, "=AAAA");
        for (size_t at = 0, used = 1; used > 0; at += used, total += made) {
            size_t piece = 1 + random_below(&seed, text.size - at);

            used =
                pc_base64_decode(&decoder, pc_buf_text(&text) + at, piece, decoded + total, &made);
        }
        assert_int_equal(total, size);
        assert_memory_equal(decoded, original, size);
        pc_buf_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decodes_only_the_traces_and_keeps_the_rest),
        cmocka_unit_test(every_prefix_reads_alike_whole_bytewise_and_split_anywhere),
        cmocka_unit_test(a_damaged_feed_reads_alike_at_seeded_splits),
        cmocka_unit_test(base64_round_trips_in_pieces_of_any_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
