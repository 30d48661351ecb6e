/* JSON Schemas of what the routes take and give. Each function returns a new object. */
#pragma once

#include "api/arguments.h"

/* An object that has every one of the columns, and nothing else. */
json_t *schema_of_row(const Column *columns);

/* One page of a list. Takes `row`. */
json_t *schema_of_list(json_t *row);

/* `columns` are those of the route that takes it. */
json_t *schema_of_parameter(const Parameter *parameter, const Column *columns);

/* The body that posted_session_read takes, in its main spelling. */
json_t *schema_of_session();
