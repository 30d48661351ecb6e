#include "daemon/math/distance.h"

#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

constexpr int QUERY_GROUP = 4;
constexpr int COLUMNS_PER_CHECK = 16; /* between two looks at the limit */
constexpr int CACHE_LINE = 64;

typedef float PanelSums[QUERY_GROUP][DISTANCE_PANEL];
typedef bool Kernel(const float *panel, size_t width, const float *const *queries, float limit,
                    PanelSums out);

/* A panel holds DISTANCE_PANEL rows column by column, so that each row has a vector lane. */
struct DistanceTable {
    float *panels;
    size_t width;
    Kernel *kernel;
};

#define KERNEL measure_portable
#define TARGET
#define LANES 4
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define ALL_NEGATIVE(bits) (((bits)[0] & (bits)[1] & (bits)[2] & (bits)[3]) < 0)
#include "daemon/math/distance_kernel.inc"

#ifdef __x86_64__
#define KERNEL measure_avx2
#define TARGET [[gnu::target("avx2,fma")]]
#define LANES 8
#define MULTIPLY_ADD _mm256_fmadd_ps
#define ALL_NEGATIVE(bits) (_mm256_movemask_ps((__m256)(bits)) == 0xff)
#include "daemon/math/distance_kernel.inc"

#define KERNEL measure_avx512
#define TARGET [[gnu::target("avx512f")]]
#define LANES 16
#define MULTIPLY_ADD _mm512_fmadd_ps
#define ALL_NEGATIVE(bits) (!_mm512_cmpge_epi32_mask((__m512i)(bits), _mm512_setzero_si512()))
#include "daemon/math/distance_kernel.inc"
#endif

static Kernel *const KERNELS[] = {
    [DISTANCE_PORTABLE] = measure_portable,
#ifdef __x86_64__
    [DISTANCE_AVX2] = measure_avx2,
    [DISTANCE_AVX512] = measure_avx512,
#endif
};

DistanceKernel distance_best_kernel()
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? DISTANCE_AVX512 : DISTANCE_AVX2;
#endif
    return DISTANCE_PORTABLE;
}

void distance_table_set(DistanceTable *table, size_t index, const float *row)
{
    size_t lane = index % DISTANCE_PANEL;
    float *target = table->panels + (index - lane) * table->width + lane;
    for (size_t column = 0; column < table->width; column++)
        target[column * DISTANCE_PANEL] = row[column];
}

DistanceTable *distance_table_new(const float *rows, size_t count, size_t width,
                                  DistanceKernel kernel)
{
    size_t padded = (count + DISTANCE_PANEL - 1) / DISTANCE_PANEL * DISTANCE_PANEL;
    DistanceTable *table = g_new(DistanceTable, 1);
    table->panels = g_aligned_alloc(MAX(padded * width, CACHE_LINE), sizeof(float), CACHE_LINE);
    table->width = width;
    table->kernel = KERNELS[kernel];

    /* Spare lanes repeat the last row, so that they keep no sum going for longer than it does. */
    for (size_t row = 0; row < padded; row++)
        distance_table_set(table, row, rows + MIN(row, count - 1) * width);
    return table;
}

void distance_table_free(DistanceTable *table)
{
    if (!table)
        return;
    g_aligned_free(table->panels);
    g_free(table);
}

static void copy_sums(float *target, const float *sums, size_t count)
{
    /* A constant size compiles to a few vector moves. */
    if (count >= DISTANCE_PANEL)
        memcpy(target, sums, DISTANCE_PANEL * sizeof *sums);
    else
        memcpy(target, sums, count * sizeof *sums);
}

bool distance_block(const DistanceTable *table, size_t first, size_t count, const float *queries,
                    size_t query_count, float limit, float *squared)
{
    g_assert(first % DISTANCE_PANEL == 0);
    bool any_within = false;
    for (size_t row = 0; row < count; row += DISTANCE_PANEL) {
        const float *panel = table->panels + (first + row) * table->width;
        for (size_t query = 0; query < query_count; query += QUERY_GROUP) {
            const float *group[QUERY_GROUP];
            for (size_t i = 0; i < QUERY_GROUP; i++)
                group[i] = queries + MIN(query + i, query_count - 1) * table->width;

            alignas(CACHE_LINE) PanelSums sums;
            any_within |= table->kernel(panel, table->width, group, limit, sums);
            for (size_t i = 0; i < QUERY_GROUP && query + i < query_count; i++)
                copy_sums(squared + (query + i) * count + row, sums[i], count - row);
        }
    }
    return any_within;
}
