/* Counts through time, in slots of five minutes. Only the slots that counted something take room.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr int SLOT_SECONDS = 300;
constexpr int SLOTS_PER_HOUR = 12;
constexpr int SLOTS_PER_DAY = 288;

/* Slots since 1970. As a moment, a slot stands for its start. */
typedef int32_t Slot;

constexpr int32_t SLOT_NONE = INT32_MIN;

static inline Slot slot_of(int64_t time)
{
    return (Slot)(time / SLOT_SECONDS);
}

static inline int64_t slot_time(Slot slot)
{
    return (int64_t)slot * SLOT_SECONDS;
}

typedef enum {
    MEASURE_SESSIONS, /* that began to use the subject */
    MEASURE_FAILURES, /* sessions that met their first error there */
    MEASURE_LINES,    /* of a source: above 0 in a slot that has any */
    MEASURE_COUNT,
} Measure;

typedef struct Pulse Pulse;

Pulse *pulse_new();
void pulse_free(Pulse *pulse);

/* Marks come in any order, but later than all settled ones, and count once they are settled. */
void pulse_mark(Pulse *pulse, Slot slot, Measure measure);
void pulse_settle(Pulse *pulse);

/* Forgets all from `slot` on. */
void pulse_cut(Pulse *pulse, Slot slot);

/* The count in the `length` slots before `end`. */
uint32_t pulse_sum(const Pulse *pulse, Measure measure, Slot end, Slot length);

/* The nearest slot with a count, or SLOT_NONE. */
Slot pulse_last_before(const Pulse *pulse, Slot slot);
Slot pulse_first_from(const Pulse *pulse, Slot slot);
