#ifndef LAKEWALK_BACKEND_UNITY_CREATE_H
#define LAKEWALK_BACKEND_UNITY_CREATE_H

/* Creating things. Functions that take a struct backend are slots of
 * backend_ops. */

#include "backend/unity/client.h"

int unity_create(struct backend *be, const struct path *path,
		 const struct entry *entry, struct error *err);
int unity_forward(struct backend *be, const struct path *path,
		  const struct path *target, const struct entry *entry,
		  struct error *err);

/* The request that creates entry at path; free it with cJSON_Delete. */
cJSON *unity_encode(const struct path *path, const struct entry *entry,
		    struct error *err);

#endif
