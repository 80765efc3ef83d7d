#include "config.h"

#include "lake/path.h"

void path_push(struct path *path, const char *segment)
{
	char *copy = xstrdup(segment);

	*ARRAY_ADD(path->segments, path->count) = copy;
}

void path_pop(struct path *path)
{
	if (path->count)
		free(path->segments[--path->count]);
}

void path_release(struct path *path)
{
	while (path->count)
		path_pop(path);
	free(path->segments);
	path->segments = NULL;
}

void path_append(struct path *path, const struct path *other, size_t first)
{
	for (size_t i = first; i < other->count; i++)
		path_push(path, other->segments[i]);
}

struct path path_copy(const struct path *path)
{
	struct path copy = { 0 };

	path_append(&copy, path, 0);
	return copy;
}

struct path path_child(const struct path *parent, const char *name)
{
	struct path child = path_copy(parent);

	path_push(&child, name);
	return child;
}

struct path path_sibling(const struct path *path, const char *name)
{
	struct path parent = path_parent(path);

	return path_child(&parent, name);
}

struct path path_rebase(const struct path *path, const struct path *from,
			const struct path *to)
{
	struct path moved = path_copy(to);

	path_append(&moved, path, from->count);
	return moved;
}

struct path path_head(const struct path *path, size_t count)
{
	return (struct path){ path->segments,
			      count < path->count ? count : path->count };
}

struct path path_parent(const struct path *path)
{
	return path_head(path, path->count ? path->count - 1 : 0);
}

const char *path_metalake(const struct path *path)
{
	return path->count ? path->segments[0] : "";
}

const char *path_last(const struct path *path)
{
	return path->count ? path->segments[path->count - 1] : "";
}

int path_compare(const struct path *a, const struct path *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++) {
		int order = strcmp(a->segments[i], b->segments[i]);

		if (order)
			return order;
	}
	return (a->count > b->count) - (a->count < b->count);
}

bool path_eq(const struct path *a, const struct path *b)
{
	return a->count == b->count && path_compare(a, b) == 0;
}

bool path_within(const struct path *path, const struct path *ancestor)
{
	struct path head = path_head(path, ancestor->count);

	return path_eq(&head, ancestor);
}

cJSON *path_to_json(const struct path *path, size_t first)
{
	return first < path->count ? json_from_strings(path->segments + first,
						       path->count - first)
				   : cJSON_CreateArray();
}

bool path_add_json(struct path *path, const cJSON *array)
{
	const cJSON *item;

	if (!cJSON_IsArray(array))
		return false;
	cJSON_ArrayForEach(item, array) {
		if (!cJSON_IsString(item))
			return false;
		path_push(path, item->valuestring);
	}
	return true;
}

char *path_key(const struct path *path)
{
	cJSON *json = path_to_json(path, 0);
	char *key = json_print(json);

	cJSON_Delete(json);
	return key;
}

struct path path_from_key(const char *key)
{
	struct path path = { 0 };
	struct error ignored;
	cJSON *json = key ? json_parse(key, strlen(key), &ignored) : NULL;

	path_add_json(&path, json);
	cJSON_Delete(json);
	return path;
}

void paths_add(struct paths *paths, const struct path *path)
{
	struct path copy = path_copy(path);

	*ARRAY_ADD(paths->items, paths->count) = copy;
}

void paths_release(struct paths *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		path_release(&paths->items[i]);
	free(paths->items);
	*paths = (struct paths){ 0 };
}
