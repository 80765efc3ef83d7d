#ifndef LAKEWALK_LAKE_PATH_H
#define LAKEWALK_LAKE_PATH_H

/* A path is an array of segments, never a joined string:
 *
 *	metalake, catalog, schema..., object, then a field and its members,
 *	or directories and a file, or a version number
 *
 * Names and JSON that users see start at the catalog. A path starts zeroed.
 * Since a schema and a table may share a path, a kind goes with it. */

#include "base/json.h"

enum { DEPTH_METALAKE = 1, DEPTH_CATALOG, DEPTH_SCHEMA, DEPTH_OBJECT };

#define PATH_MAX_DEPTH 64
#define PATH_MAX_SEGMENT 4096

struct path {
	char **segments;
	size_t count;
};

/* Appends a copy. */
void path_push(struct path *path, const char *segment);
/* Appends the segments of other from index first on. */
void path_append(struct path *path, const struct path *other, size_t first);
void path_pop(struct path *path);
void path_release(struct path *path);

/* These return a new path, which the caller releases. */
struct path path_copy(const struct path *path);
struct path path_child(const struct path *parent, const char *name);
struct path path_sibling(const struct path *path, const char *name);
/* What path, which lies within from, becomes when from is renamed to to. */
struct path path_rebase(const struct path *path, const struct path *from,
			const struct path *to);

/* These borrow the segments: neither change nor release the result. */
struct path path_head(const struct path *path, size_t count);
struct path path_parent(const struct path *path);

/* Both give "" for the empty path. */
const char *path_metalake(const struct path *path);
const char *path_last(const struct path *path);
bool path_eq(const struct path *a, const struct path *b);
/* Whether path is ancestor or lies below it. */
bool path_within(const struct path *path, const struct path *ancestor);
int path_compare(const struct path *a, const struct path *b);

/* The segments from index first on. */
cJSON *path_to_json(const struct path *path, size_t first);
/* Appends the segments; false unless it is an array of strings. */
bool path_add_json(struct path *path, const cJSON *array);
/* The whole path as one string (its JSON), for maps and databases. The
 * caller frees it. */
char *path_key(const struct path *path);
struct path path_from_key(const char *key);

struct paths {
	struct path *items;
	size_t count;
};

/* Adds a copy. */
void paths_add(struct paths *paths, const struct path *path);
void paths_release(struct paths *paths);

#endif
