#include "daemon/math/distance.h"

#include <math.h>
#include <string.h>

#include "daemon/math/parallel.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

constexpr int COLUMNS_PER_CHECK = 16; /* between two looks at the limit */
constexpr int PANELS_PER_TASK = 128;
constexpr int CACHE_LINE = 64;

typedef float PanelSums[DISTANCE_QUERIES][DISTANCE_PANEL];
typedef bool Kernel(const float *panel, size_t width, const float *const *queries, float limit,
                    PanelSums out, uint32_t within[DISTANCE_QUERIES]);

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
#define SIGNS(bits)                                                                                \
    (((bits)[0] < 0) | ((bits)[1] < 0) << 1 | ((bits)[2] < 0) << 2 | ((bits)[3] < 0) << 3)
#include "daemon/math/distance_kernel.inc"

#ifdef __x86_64__
#define KERNEL measure_avx2
#define TARGET [[gnu::target("avx2,fma")]]
#define LANES 8
#define MULTIPLY_ADD _mm256_fmadd_ps
#define SIGNS(bits) _mm256_movemask_ps((__m256)(bits))
#include "daemon/math/distance_kernel.inc"

#define KERNEL measure_avx512
#define TARGET [[gnu::target("avx512f")]]
#define LANES 16
#define MULTIPLY_ADD _mm512_fmadd_ps
#define SIGNS(bits) _mm512_cmplt_epi32_mask((__m512i)(bits), _mm512_setzero_si512())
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

typedef struct {
    DistanceTable *table;
    const float *rows;
    size_t count;
} Filling;

/* Spare lanes repeat the last row, so that they keep no sum going for longer than it does. */
static void fill_panel(size_t panel, unsigned, void *context)
{
    const Filling *filling = context;
    size_t first = panel * DISTANCE_PANEL, width = filling->table->width;
    const float *lanes[DISTANCE_PANEL];
    for (size_t lane = 0; lane < DISTANCE_PANEL; lane++)
        lanes[lane] = filling->rows + MIN(first + lane, filling->count - 1) * width;
    float *target = filling->table->panels + first * width;
    for (size_t column = 0; column < width; column++)
#pragma GCC unroll 32
        for (size_t lane = 0; lane < DISTANCE_PANEL; lane++)
            *target++ = lanes[lane][column];
}

DistanceTable *distance_table_new(const float *rows, size_t count, size_t width,
                                  DistanceKernel kernel)
{
    size_t padded = (count + DISTANCE_PANEL - 1) / DISTANCE_PANEL * DISTANCE_PANEL;
    DistanceTable *table = g_new(DistanceTable, 1);
    table->panels = g_aligned_alloc(MAX(padded * width, CACHE_LINE), sizeof(float), CACHE_LINE);
    table->width = width;
    table->kernel = KERNELS[kernel];

    parallel_for_small(padded / DISTANCE_PANEL, PANELS_PER_TASK, fill_panel,
                       &(Filling){table, rows, count});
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

/* The panel from the row `first` on, against the first DISTANCE_QUERIES of `count` queries. */
static inline bool measure_panel(const DistanceTable *table, size_t first, const float *queries,
                                 size_t count, float limit, PanelSums sums,
                                 uint32_t within[DISTANCE_QUERIES])
{
    g_assert(first % DISTANCE_PANEL == 0);
    const float *group[DISTANCE_QUERIES];
#pragma GCC unroll 4
    for (size_t i = 0; i < DISTANCE_QUERIES; i++)
        group[i] = queries + MIN(i, count - 1) * table->width;
    return table->kernel(table->panels + first * table->width, table->width, group, limit, sums,
                         within);
}

bool distance_block(const DistanceTable *table, size_t first, size_t count, const float *queries,
                    size_t query_count, float limit, float *squared)
{
    bool any_within = false;
    for (size_t row = 0; row < count; row += DISTANCE_PANEL) {
        for (size_t query = 0; query < query_count; query += DISTANCE_QUERIES) {
            alignas(CACHE_LINE) PanelSums sums;
            uint32_t within[DISTANCE_QUERIES];
            any_within |= measure_panel(table, first + row, queries + query * table->width,
                                        query_count - query, limit, sums, within);
            for (size_t i = 0; i < DISTANCE_QUERIES && query + i < query_count; i++)
                copy_sums(squared + (query + i) * count + row, sums[i], count - row);
        }
    }
    return any_within;
}

bool distance_within(const DistanceTable *table, size_t first, size_t count, const float *queries,
                     size_t query_count, float limit, uint32_t *within)
{
    bool any_within = false;
    uint32_t rows = UINT32_MAX >> (DISTANCE_PANEL - count);
    for (size_t query = 0; query < query_count; query += DISTANCE_QUERIES) {
        alignas(CACHE_LINE) PanelSums sums;
        uint32_t found[DISTANCE_QUERIES];
        any_within |= measure_panel(table, first, queries + query * table->width,
                                    query_count - query, limit, sums, found);
        for (size_t i = 0; i < DISTANCE_QUERIES && query + i < query_count; i++)
            within[query + i] = found[i] & rows;
    }
    return any_within;
}
