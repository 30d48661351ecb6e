/* A BLOB is the plain size (4 bytes, little-endian) and then zstd frames. In the plain bytes a
 * number is a varint; a column is its width and then one plane per byte, lowest first; texts are a
 * column of lengths and then each text with a NUL. */
#include "store/packing.h"

#define ZSTD_STATIC_LINKING_ONLY /* for the name of one parameter */
#include <zstd.h>

#include "store/store.h"

constexpr int COMPRESSION_LEVEL = 1;
constexpr int SIZE_BYTES = 4;

/* How many bytes zstd skips in its search for a repeat. A plane has few but its runs of zeros, and
 * gains from the Huffman codes instead: this packs it three times as fast, and nearly as small. */
constexpr int PLANE_STRIDE = 32;
constexpr int TEXT_STRIDE = 0;

/* A plane compresses best in a frame of its own, once it outweighs a frame's overhead. */
constexpr int SMALLEST_FRAME = 1024;

/* zstd needs 4 bytes for a block of 128 KB, so a BLOB that claims to grow more is damaged. */
constexpr int INFLATION_LIMIT = 32768;

struct Packer {
    GByteArray *plain; /* not compressed yet */
    GByteArray *packed;
    size_t plain_size;
    ZSTD_CCtx *compressor;
};

static uint8_t *extend(GByteArray *bytes, size_t size)
{
    size_t end = bytes->len;
    g_byte_array_set_size(bytes, (guint)(end + size));
    return bytes->data + end;
}

Packer *packer_new()
{
    Packer *packer = g_new0(Packer, 1);
    packer->plain = g_byte_array_sized_new(SMALLEST_FRAME);
    packer->packed = g_byte_array_new();
    extend(packer->packed, SIZE_BYTES);
    packer->compressor = ZSTD_createCCtx();
    if (!packer->compressor)
        g_error("out of memory");
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    return packer;
}

void packer_free(Packer *packer)
{
    g_byte_array_unref(packer->plain);
    g_byte_array_unref(packer->packed);
    ZSTD_freeCCtx(packer->compressor);
    g_free(packer);
}

static void end_frame(Packer *packer, size_t at_least, int stride)
{
    GByteArray *plain = packer->plain;
    if (plain->len < at_least)
        return;
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_targetLength, stride);
    size_t start = packer->packed->len;
    size_t room = ZSTD_compressBound(plain->len);
    size_t size = ZSTD_compress2(packer->compressor, extend(packer->packed, room), room,
                                 plain->data, plain->len);
    if (ZSTD_isError(size))
        g_error("cannot compress: %s", ZSTD_getErrorName(size));
    g_byte_array_set_size(packer->packed, (guint)(start + size));
    packer->plain_size += plain->len;
    g_byte_array_set_size(plain, 0);
}

void packer_add_number(Packer *packer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *extend(packer->plain, 1) = (uint8_t)(number | 0x80);
    *extend(packer->plain, 1) = (uint8_t)number;
}

static inline uint64_t value_at(const void *values, size_t size, size_t index)
{
    return size == sizeof(uint32_t) ? ((const uint32_t *)values)[index]
                                    : ((const uint64_t *)values)[index];
}

/* Inline, so that each `size` of value has its own vector loops. */
[[gnu::always_inline]]
static inline void add_column(Packer *packer, const void *values, size_t size, size_t count)
{
    uint64_t all_bits = 0;
    for (size_t i = 0; i < count; i++)
        all_bits |= value_at(values, size, i);
    /* At least 1, so that a column's length is bounded by the size of the BLOB that holds it. */
    unsigned width = (g_bit_storage(all_bits) + 7) / 8;
    packer_add_number(packer, width);
#pragma GCC unroll 8
    for (unsigned byte = 0; byte < size; byte++) {
        if (byte == width)
            return;
        uint8_t *restrict plane = extend(packer->plain, count);
        for (size_t i = 0; i < count; i++)
            plane[i] = (uint8_t)(value_at(values, size, i) >> (8 * byte));
        end_frame(packer, SMALLEST_FRAME, PLANE_STRIDE);
    }
}

void packer_add_column32(Packer *packer, const uint32_t *values, size_t count)
{
    add_column(packer, values, sizeof *values, count);
}

void packer_add_column64(Packer *packer, const uint64_t *values, size_t count)
{
    add_column(packer, values, sizeof *values, count);
}

void packer_add_texts(Packer *packer, const Span *texts, size_t count)
{
    g_autofree uint32_t *lengths = g_new(uint32_t, count);
    size_t size = count;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = (uint32_t)texts[i].length;
        size += texts[i].length;
    }
    packer_add_column32(packer, lengths, count);
    uint8_t *next = extend(packer->plain, size);
    for (size_t i = 0; i < count; i++) {
        next = mempcpy(next, texts[i].data, texts[i].length);
        *next++ = '\0';
    }
    end_frame(packer, SMALLEST_FRAME, TEXT_STRIDE);
}

GBytes *packer_finish(Packer *packer)
{
    end_frame(packer, 1, TEXT_STRIDE);
    uint32_t size = GUINT32_TO_LE((uint32_t)packer->plain_size);
    memcpy(packer->packed->data, &size, SIZE_BYTES);
    GBytes *data = g_bytes_new(packer->packed->data, packer->packed->len);
    g_byte_array_set_size(packer->packed, SIZE_BYTES);
    packer->plain_size = 0;
    return data;
}

/* The plain size of the next one is not a frame. */
GBytes *packed_take_next(GBytes *all, size_t *offset)
{
    if (!all)
        return nullptr;
    size_t size, start = *offset;
    const uint8_t *bytes = g_bytes_get_data(all, &size);
    for (*offset = MIN(start + SIZE_BYTES, size); *offset < size;) {
        size_t frame = ZSTD_findFrameCompressedSize(bytes + *offset, size - *offset);
        if (ZSTD_isError(frame))
            break;
        *offset += frame;
    }
    return g_bytes_new_from_bytes(all, start, *offset - start);
}

static void free_decompressor(void *decompressor)
{
    ZSTD_freeDCtx(decompressor);
}

/* Each thread keeps one: making it takes longer than reading a small BLOB. */
static ZSTD_DCtx *own_decompressor()
{
    static GPrivate own = G_PRIVATE_INIT(free_decompressor);
    if (!g_private_get(&own))
        g_private_set(&own, ZSTD_createDCtx());
    if (!g_private_get(&own))
        g_error("out of memory");
    return g_private_get(&own);
}

void unpacker_open(Unpacker *unpacker, GBytes *data)
{
    *unpacker = (Unpacker){.damaged = true};
    size_t packed_size = 0;
    const uint8_t *packed = data ? g_bytes_get_data(data, &packed_size) : nullptr;
    if (packed_size < SIZE_BYTES)
        return;
    uint32_t size;
    memcpy(&size, packed, SIZE_BYTES);
    size = GUINT32_FROM_LE(size);
    if (size / INFLATION_LIMIT > packed_size)
        return;
    unpacker->buffer = g_malloc((size_t)size + 1);
    unpacker->size = size;
    unpacker->damaged = size != ZSTD_decompressDCtx(own_decompressor(), unpacker->buffer, size,
                                                    packed + SIZE_BYTES, packed_size - SIZE_BYTES);
}

static const uint8_t *take(Unpacker *unpacker, size_t size)
{
    unpacker->damaged |= size > unpacker->size - unpacker->position;
    if (unpacker->damaged)
        return nullptr;
    unpacker->position += size;
    return unpacker->buffer + unpacker->position - size;
}

uint64_t unpacker_number(Unpacker *unpacker)
{
    uint64_t number = 0;
    const uint8_t *byte;
    for (unsigned shift = 0; shift < 64 && (byte = take(unpacker, 1)); shift += 7) {
        number |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80)
            return number;
    }
    unpacker->damaged = true;
    return 0;
}

uint32_t unpacker_count(Unpacker *unpacker)
{
    uint64_t count = unpacker_number(unpacker);
    unpacker->damaged |= count > unpacker->size;
    return unpacker->damaged ? 0 : (uint32_t)count;
}

/* A column's planes and their number, which is 0 after a fault. */
static const uint8_t *take_planes(Unpacker *unpacker, size_t count, size_t widest, size_t *width)
{
    *width = unpacker_number(unpacker);
    unpacker->damaged |= *width > widest;
    const uint8_t *planes = take(unpacker, *width * count);
    if (!planes)
        *width = 0;
    return planes;
}

uint32_t *unpacker_column32(Unpacker *unpacker, size_t count)
{
    size_t width;
    const uint8_t *planes = take_planes(unpacker, count, sizeof(uint32_t), &width);
    uint32_t *restrict values = g_new0(uint32_t, count + 1);
    for (size_t byte = 0; byte < width; byte++)
        for (size_t i = 0; i < count; i++)
            values[i] |= (uint32_t)planes[byte * count + i] << (8 * byte);
    return values;
}

uint64_t *unpacker_column64(Unpacker *unpacker, size_t count)
{
    size_t width;
    const uint8_t *planes = take_planes(unpacker, count, sizeof(uint64_t), &width);
    uint64_t *restrict values = g_new0(uint64_t, count + 1);
    for (size_t byte = 0; byte < width; byte++)
        for (size_t i = 0; i < count; i++)
            values[i] |= (uint64_t)planes[byte * count + i] << (8 * byte);
    return values;
}

uint32_t *unpacker_indexes(Unpacker *unpacker, size_t count, uint32_t limit)
{
    uint32_t *indexes = unpacker_column32(unpacker, count);
    uint32_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= indexes[i] >= limit;
    unpacker->damaged |= beyond != 0;
    return indexes;
}

Span *unpacker_texts(Unpacker *unpacker, size_t count)
{
    g_autofree uint32_t *lengths = unpacker_column32(unpacker, count);
    Span *texts = g_new(Span, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *text = (const char *)take(unpacker, (size_t)lengths[i] + 1);
        unpacker->damaged |= text && text[lengths[i]] != '\0';
        texts[i] = text && !unpacker->damaged ? (Span){text, lengths[i]} : span_of("");
    }
    return texts;
}

bool unpacker_close(Unpacker *unpacker, const char *what, char **keep, GError **error)
{
    if (keep)
        *keep = (char *)unpacker->buffer;
    else
        g_free(unpacker->buffer);
    if (unpacker->damaged)
        g_set_error(error, STORE_ERROR, STORE_ERROR_DAMAGED,
                    "the database holds damaged %s; restore it from a backup", what);
    return !unpacker->damaged;
}
