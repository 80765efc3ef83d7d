#ifndef LAKEWALK_BACKEND_GLUE_VIEW_H
#define LAKEWALK_BACKEND_GLUE_VIEW_H

/* Views, as Athena, Hive, Spark and Glue itself store them, and the column
 * types of Hive and Trino. */

#include "lake/entry.h"

/* Sets the SQL, which stays NULL if it cannot be decoded, the dialects and
 * where bare names resolve. */
void glue_view_read(const cJSON *table, struct entry *out);
/* Makes a TableInput the Athena view that entry describes. */
void glue_view_write(const struct path *path, const struct entry *entry,
		     cJSON *input);

/* A type as Glue's columns spell it; the caller frees it. */
char *glue_hive_type(const char *type);

#endif
