#ifndef LAKEWALK_BACKEND_GLUE_PARTS_H
#define LAKEWALK_BACKEND_GLUE_PARTS_H

/* What Glue keeps beside a table's definition: partitions, partition indexes
 * and column statistics. */

#include "backend/glue/api.h"

/* Starts zeroed, but for the first four members. */
struct glue_parts {
	struct glue *glue;
	const struct path *from;
	const struct path *to;
	/* The record of from. */
	const cJSON *table;
	/* Only compare: write nothing, and set lacking. */
	bool dry;
	bool lacking;
};

/* A table's indexes as CreateTable takes them; the caller frees the array. */
cJSON *glue_read_indexes(struct glue *glue, const struct path *path,
			 const cJSON *table, struct error *err);
/* Gives the table to whatever it lacks of the parts of from. */
int glue_carry_parts(struct glue_parts *parts, struct error *err);

#endif
