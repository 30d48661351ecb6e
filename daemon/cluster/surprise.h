/* How far a series of counts departs from a curve, beyond what chance explains. */
#pragma once

/* Even a steady page's demand varies by about 12% from day to day: this is its square. A count
 * with mean m has the variance m * (1 + DAILY_WOBBLE * m). */
#define DAILY_WOBBLE 0.015
