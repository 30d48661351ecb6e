/* The input is a byte that picks a decoder, and then a BLOB. */
#include <zstd.h>

#include "api/blueprint.h"
#include "store/cluster_parts.h"
#include "store/sequences.h"
#include "store/tally.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

constexpr size_t HEAD_SIZE = 1 + sizeof(uint32_t); /* the choice, and the BLOB's plain size */

/* `variant` stands for what a decoder is told beside the BLOB. */
typedef void Decoder(GBytes *blob, unsigned variant);

static void decode_block(GBytes *blob, [[maybe_unused]] unsigned variant)
{
    g_autoptr(Block) block = block_decode(blob, nullptr);
    if (block)
        fuzz_check_round_trip(block);
}

static void decode_sequences(GBytes *blob, [[maybe_unused]] unsigned variant)
{
    g_autoptr(Sequences) sequences = sequences_decode(blob, nullptr);
    if (!sequences)
        return;
    for (uint32_t i = 0; i < sequences->offsets[sequences->count]; i++)
        g_assert(sequences->steps[i] < sequences->page_count);
    g_autoptr(Packer) packer = packer_new();
    g_autoptr(GBytes) encoded = sequences_encode(packer, sequences);
    g_autoptr(Sequences) again = sequences_decode(encoded, nullptr);
    g_assert(again && again->count == sequences->count);
}

static void add_row(Span key, const uint64_t *row, void *context)
{
    Tally *tally = context;
    g_assert(key.data[key.length] == '\0');
    memcpy(tally_row(tally, key), row, tally->width * sizeof *row);
}

static void decode_tally(GBytes *blob, unsigned variant)
{
    g_autoptr(Tally) tally = tally_new(variant + 1);
    tally_decode(blob, tally->width, add_row, tally, nullptr);
}

static void decode_cluster(GBytes *blob, unsigned variant)
{
    const ClusterPart *parts[] = {&CLUSTER_MEMBERS, &CLUSTER_CURVE, &CLUSTER_SUBTREES};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(GArray) items = g_array_new(false, false, (guint)parts[i]->item_size);
        g_array_set_clear_func(items, parts[i]->clear_item);
        Unpacker unpacker;
        unpacker_open(&unpacker, blob);
        parts[i]->unpack(&unpacker, variant, items);
        unpacker_close(&unpacker, "clusters", nullptr, nullptr);
    }
}

static void decode_blueprint(GBytes *blob, unsigned variant)
{
    const Target *target = target_find(variant % 2 ? "bot" : "daypart");
    g_autoptr(Blueprint) blueprint = blueprint_unpack(blob, target, nullptr);
    g_assert(!blueprint || blueprint->data->example_count > 0);
}

static Decoder *const DECODERS[] = {decode_block, decode_sequences, decode_tally, decode_cluster,
                                    decode_blueprint};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(GBytes) blob = g_bytes_new_static(data + 1, size - 1);
    DECODERS[data[0] % G_N_ELEMENTS(DECODERS)](blob, data[0] / G_N_ELEMENTS(DECODERS));
    return 0;
}

/* zstd's checksum stops nearly any change to a BLOB, so most changes go to the bytes inside. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (seed % 8 == 0 || size < HEAD_SIZE || room < HEAD_SIZE)
        return LLVMFuzzerMutate(data, size, room);
    g_autofree uint8_t *plain = g_malloc0(room);
    size_t length = ZSTD_decompress(plain, room, data + HEAD_SIZE, size - HEAD_SIZE);
    length = LLVMFuzzerMutate(plain, ZSTD_isError(length) ? 1 : length, room);
    size_t packed = ZSTD_compress(data + HEAD_SIZE, room - HEAD_SIZE, plain, length, 1);
    uint32_t plain_size = GUINT32_TO_LE((uint32_t)length);
    memcpy(data + 1, &plain_size, sizeof plain_size);
    return ZSTD_isError(packed) ? size : HEAD_SIZE + packed;
}
