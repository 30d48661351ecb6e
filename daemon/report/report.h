/* A range of days on one screen, put together from the API's answers. */
#pragma once

#include "api/api.h"
#include "daemon/report/writer.h"
#include "store/day.h"

bool report_write(const ApiContext *context, Day first, Day last, const Writer *writer,
                  GError **error);
