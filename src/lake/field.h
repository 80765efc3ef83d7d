#ifndef LAKEWALK_LAKE_FIELD_H
#define LAKEWALK_LAKE_FIELD_H

#include "base/str.h"

struct field {
	char *name;
	/* Nested types as Spark writes them: struct<a:int,`b c`:string>,
	 * array<T>, map<K,V>. Other names are the server's own. */
	char *type;
	char *comment;
	/* A Delta column as Spark's JSON field, where known. */
	char *spark_json;
	bool required;
	bool partition;
};

struct fields {
	struct field *items;
	size_t count;
};

/* Copies name and type. The result lives until the next addition. */
struct field *fields_add(struct fields *fields, const char *name,
			 const char *type);
void fields_add_copy(struct fields *fields, const struct field *field);
const struct field *fields_find(const struct fields *fields, const char *name);
void fields_release(struct fields *fields);

/* Adds the members of a nested type: a struct's fields, an array's "element",
 * a map's "key" and "value". Any other type has none. */
void fields_of_type(const char *type, struct fields *out);

#endif
