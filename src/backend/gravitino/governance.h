#ifndef LAKEWALK_BACKEND_GRAVITINO_GOVERNANCE_H
#define LAKEWALK_BACKEND_GRAVITINO_GOVERNANCE_H

/* Tags, owners and grants. The last two exist only with authorization on. */

#include "backend/gravitino/client.h"

/* Tags have no values, so this one marks those set on a parent. */
#define GRAVITINO_INHERITED "inherited"

int gravitino_tags_read(struct gravitino *g, enum kind kind,
			const struct path *path, struct props *out,
			struct error *err);
/* Sets those of tags that are neither inherited nor there yet. */
int gravitino_tags_add(struct gravitino *g, enum kind kind,
		       const struct path *path, const struct props *tags,
		       struct error *err);

struct gravitino_owner {
	/* NULL if there is none. The caller frees it. */
	char *name;
	bool group;
};

/* Returns 1, or 0 if the server keeps no owners or grants for it. */
int gravitino_owner_read(struct gravitino *g, enum kind kind,
			 const struct path *path, struct gravitino_owner *out,
			 struct error *err);
int gravitino_owner_set(struct gravitino *g, enum kind kind,
			const struct path *path,
			const struct gravitino_owner *owner, struct error *err);
/* Adds the roles that name it, each with its privileges. */
int gravitino_grants_read(struct gravitino *g, enum kind kind,
			  const struct path *path, struct props *out,
			  struct error *err);

/* What hangs on a table's record, and so goes when the table is deregistered.
 * Starts zeroed. */
struct trappings {
	struct props tags;
	struct gravitino_owner owner;
	/* By role: its privileges, as the server writes them. */
	cJSON *roles;
};

/* Tags and roles that the user may not see are left out without a sign; a role
 * that shows only its name is a failure. Release out in either case. */
int gravitino_trappings_read(struct gravitino *g, const struct path *table,
			     struct trappings *out, struct error *err);
int gravitino_trappings_restore(struct gravitino *g, const struct path *table,
				const struct trappings *trappings,
				struct error *err);
void gravitino_trappings_release(struct trappings *trappings);

/* The highest thing that the user owns of a path. Ownership through a group
 * cannot be seen, and so does not count. */
enum standing {
	STANDING_NONE,
	STANDING_ITSELF,
	STANDING_PARENT,
	STANDING_METALAKE,
	/* Authorization is off. */
	STANDING_UNCHECKED,
};

int gravitino_standing(struct gravitino *g, enum kind kind,
		       const struct path *path, enum standing *out,
		       struct error *err);

#endif
