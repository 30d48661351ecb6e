/* The kernel's body. distance.c includes it once for each instruction set, having defined KERNEL
 * (its name), TARGET, LANES, MULTIPLY_ADD(a, b, c) and ALL_NEGATIVE(bits). */

TARGET static bool KERNEL(const float *panel, size_t width, const float *const *queries,
                          float limit, PanelSums out)
{
    typedef float Vector __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
    bool any_within = false;

    /* Two vectors by four queries keep eight sums in registers. */
    for (size_t lane = 0; lane < DISTANCE_PANEL; lane += 2 * LANES) {
        Vector sums[QUERY_GROUP][2] = {{{0}}};
        bool within = true;
        for (size_t column = 0; column < width && within;) {
            for (size_t end = MIN(column + COLUMNS_PER_CHECK, width); column < end; column++) {
                const Vector *values = (const Vector *)(panel + column * DISTANCE_PANEL + lane);
#pragma GCC unroll 4
                for (size_t query = 0; query < QUERY_GROUP; query++) {
                    Vector low = values[0] - queries[query][column];
                    Vector high = values[1] - queries[query][column];
                    sums[query][0] = MULTIPLY_ADD(low, low, sums[query][0]);
                    sums[query][1] = MULTIPLY_ADD(high, high, sums[query][1]);
                }
            }
            /* The sign bit of a difference survives the ANDs only where every sum is too large. */
            typedef int32_t Bits __attribute__((vector_size(sizeof(Vector))));
            Bits beyond = ~(Bits){0};
#pragma GCC unroll 4
            for (size_t query = 0; query < QUERY_GROUP; query++)
                beyond &= (Bits)(limit - sums[query][0]) & (Bits)(limit - sums[query][1]);
            within = !ALL_NEGATIVE(beyond);
        }
        any_within |= within;
#pragma GCC unroll 4
        for (size_t query = 0; query < QUERY_GROUP; query++) {
            *(Vector *)&out[query][lane] = sums[query][0];
            *(Vector *)&out[query][lane + LANES] = sums[query][1];
        }
    }
    return any_within;
}

#undef KERNEL
#undef TARGET
#undef LANES
#undef MULTIPLY_ADD
#undef ALL_NEGATIVE
