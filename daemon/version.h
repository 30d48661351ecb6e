/* The one place that names the release. */
#pragma once

#define CLEOPATRA_VERSION "0.1.0"
