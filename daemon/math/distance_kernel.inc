/* The kernel's body. distance.c includes it once for each instruction set, having defined KERNEL
 * (its name), TARGET, LANES, MULTIPLY_ADD(a, b, c) and SIGNS(bits), a bit for each lane. */

TARGET static bool KERNEL(const float *panel, size_t width, const float *const *queries,
                          float limit, PanelSums out, uint32_t within[DISTANCE_QUERIES])
{
    typedef float Vector __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
    typedef int32_t Bits __attribute__((vector_size(sizeof(Vector))));
    constexpr uint32_t ALL_LANES = (1 << LANES) - 1;
    size_t stride = isinf(limit) ? width : COLUMNS_PER_CHECK;
    bool any_within = false;
    memset(within, 0, DISTANCE_QUERIES * sizeof *within);

    /* Two vectors by four queries keep eight sums in registers. */
    for (size_t lane = 0; lane < DISTANCE_PANEL; lane += 2 * LANES) {
        Vector sums[DISTANCE_QUERIES][2] = {{{0}}};
        bool going = true;
        for (size_t column = 0; column < width && going;) {
            for (size_t end = MIN(column + stride, width); column < end; column++) {
                const Vector *values = (const Vector *)(panel + column * DISTANCE_PANEL + lane);
#pragma GCC unroll 4
                for (size_t query = 0; query < DISTANCE_QUERIES; query++) {
                    Vector low = values[0] - queries[query][column];
                    Vector high = values[1] - queries[query][column];
                    sums[query][0] = MULTIPLY_ADD(low, low, sums[query][0]);
                    sums[query][1] = MULTIPLY_ADD(high, high, sums[query][1]);
                }
            }
            /* The sign bit of a difference survives the ANDs only where every sum is too large. */
            Bits beyond = ~(Bits){0};
#pragma GCC unroll 4
            for (size_t query = 0; query < DISTANCE_QUERIES; query++)
                beyond &= (Bits)(limit - sums[query][0]) & (Bits)(limit - sums[query][1]);
            going = (uint32_t)SIGNS(beyond) != ALL_LANES;
        }
        any_within |= going;
#pragma GCC unroll 8
        for (size_t i = 0; i < 2 * DISTANCE_QUERIES; i++) {
            size_t query = i / 2, first = lane + i % 2 * LANES;
            Vector sum = *(Vector *)&out[query][first] = sums[query][i % 2];
            if (going)
                within[query] |= ((uint32_t)SIGNS((Bits)(limit - sum)) ^ ALL_LANES) << first;
        }
    }
    return any_within;
}

#undef KERNEL
#undef TARGET
#undef LANES
#undef MULTIPLY_ADD
#undef SIGNS
