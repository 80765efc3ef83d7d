#ifndef LAKEWALK_BASE_MAP_H
#define LAKEWALK_BASE_MAP_H

/* A hash map from strings, which it copies, to pointers. Starts zeroed. To
 * walk it, visit the slots below capacity whose key is not NULL. */

#include "base/alloc.h"

struct map_slot {
	char *key;
	void *value;
};

struct map {
	struct map_slot *slots;
	size_t capacity;
	size_t count;
};

/* Returns true if the key is new; otherwise replaces its value. */
bool map_put(struct map *map, const char *key, void *value);
void *map_get(const struct map *map, const char *key);
bool map_has(const struct map *map, const char *key);
/* free_value may be NULL. */
void map_release(struct map *map, void (*free_value)(void *));

#endif
