#include "config.h"

#include "base/map.h"

#include "base/str.h"

/* The key's slot, or the free one where it belongs. */
static struct map_slot *probe(const struct map *map, const char *key)
{
	uint64_t hash = str_hash(key);
	size_t i = (hash ^ hash >> 32) & (map->capacity - 1);

	while (map->slots[i].key && !str_eq(map->slots[i].key, key))
		i = (i + 1) & (map->capacity - 1);
	return &map->slots[i];
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key)
			*probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

bool map_put(struct map *map, const char *key, void *value)
{
	struct map_slot *slot;

	if (2 * map->count >= map->capacity)
		grow(map);
	slot = probe(map, key);
	slot->value = value;
	if (slot->key)
		return false;
	slot->key = xstrdup(key);
	map->count++;
	return true;
}

void *map_get(const struct map *map, const char *key)
{
	return map->count ? probe(map, key)->value : NULL;
}

bool map_has(const struct map *map, const char *key)
{
	return map->count && probe(map, key)->key;
}

void map_release(struct map *map, void (*free_value)(void *))
{
	for (size_t i = 0; i < map->capacity; i++) {
		if (map->slots[i].key && free_value)
			free_value(map->slots[i].value);
		free(map->slots[i].key);
	}
	free(map->slots);
	*map = (struct map){ 0 };
}
