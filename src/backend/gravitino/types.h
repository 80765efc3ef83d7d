#ifndef LAKEWALK_BACKEND_GRAVITINO_TYPES_H
#define LAKEWALK_BACKEND_GRAVITINO_TYPES_H

/* Gravitino's column types, which are strings or nested objects. */

#include "base/json.h"
#include "lake/field.h"

/* As struct field has it. The caller frees it. */
char *gravitino_type_text(const cJSON *type);
/* Takes Spark's and Iceberg's names for a type too. */
cJSON *gravitino_type_json(const char *text);
/* An array of columns, each with its type under type_key. */
void gravitino_fields_read(const cJSON *columns, const char *type_key,
			   struct fields *out);
cJSON *gravitino_fields_json(const struct fields *fields);

#endif
