#ifndef LAKEWALK_BACKEND_ICEBERG_METADATA_H
#define LAKEWALK_BACKEND_ICEBERG_METADATA_H

/* The protocol's load results as entries. These fill out but for its kind and
 * name. Its native is an object with "schema", the current one, and for a
 * table the ids of its current snapshot, schema, spec and sort order. */

#include "lake/entry.h"

int iceberg_read_namespace(const cJSON *reply, struct entry *out,
			   struct error *err);
int iceberg_read_table(const cJSON *reply, struct entry *out,
		       struct error *err);
int iceberg_read_view(const cJSON *reply, struct entry *out, struct error *err);
/* A table that Polaris keeps in another format; its type is "generic". */
int iceberg_read_generic(const cJSON *reply, struct entry *out,
			 struct error *err);

#endif
