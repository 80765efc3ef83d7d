#ifndef LAKEWALK_BACKEND_GRAVITINO_TYPES_H
#define LAKEWALK_BACKEND_GRAVITINO_TYPES_H

/* Gravitino's column types, which are strings or nested objects. */

#include "base/json.h"
#include "lake/entry.h"

/* How struct field names a type. A Delta table has Spark's names, as in its log
 * and in every other catalog. */
enum spelling { SPELLING_OWN, SPELLING_SPARK };

enum spelling gravitino_spelling(const struct entry *entry);

/* As struct field has it. The caller frees it. */
char *gravitino_type_text(const cJSON *type, enum spelling spelling);
/* Takes Spark's and Iceberg's names for a type too. */
cJSON *gravitino_type_json(const char *text);
/* An array of columns, each with its type under type_key. */
void gravitino_fields_read(const cJSON *columns, const char *type_key,
			   enum spelling spelling, struct fields *out);
cJSON *gravitino_fields_json(const struct fields *fields,
			     enum spelling spelling);

#endif
