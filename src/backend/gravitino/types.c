#include "config.h"

#include "backend/gravitino/types.h"

#include "lake/name.h"

/* Deeper types are left as text, for the server to refuse. */
#define MAX_NESTING 64

static const struct {
	const char *other;
	const char *own;
} synonyms[] = {
	{ "bigint", "long" },
	{ "bool", "boolean" },
	{ "int", "integer" },
	{ "real", "float" },
	{ "smallint", "short" },
	{ "text", "string" },
	{ "timestamp_ltz", "timestamp_tz" },
	{ "timestamp_ntz", "timestamp" },
	{ "timestamptz", "timestamp_tz" },
	{ "tinyint", "byte" },
	{ "varchar", "string" },
};

static void type_print(struct buf *out, const cJSON *type);

static void members_print(struct buf *out, const cJSON *members)
{
	const cJSON *member;

	cJSON_ArrayForEach(member, members) {
		const char *name = json_str(member, "name");

		if (member != members->child)
			buf_putc(out, ',');
		if (name) {
			name_quote(out, name);
			buf_putc(out, ':');
		}
		type_print(out, name ? json_get(member, "type") : member);
	}
}

static void type_print(struct buf *out, const cJSON *type)
{
	const char *name = json_str(type, "type");

	if (str_eq(name, "struct") || str_eq(name, "union")) {
		buf_addf(out, "%s<", name);
		members_print(out,
			      json_get(type, str_eq(name, "union") ? "types"
								   : "fields"));
		buf_putc(out, '>');
	} else if (str_eq(name, "list")) {
		buf_puts(out, "array<");
		type_print(out, json_get(type, "elementType"));
		buf_putc(out, '>');
	} else if (str_eq(name, "map")) {
		buf_puts(out, "map<");
		type_print(out, json_get(type, "keyType"));
		buf_putc(out, ',');
		type_print(out, json_get(type, "valueType"));
		buf_putc(out, '>');
	} else {
		if (str_eq(name, "unparsed"))
			name = json_str(type, "unparsedType");
		else if (str_eq(name, "external"))
			name = json_str(type, "catalogString");
		else if (!name)
			name = cJSON_GetStringValue(type);
		buf_puts(out, name ? name : "unknown");
	}
}

char *gravitino_type_text(const cJSON *type)
{
	struct buf text = BUF_INIT;

	type_print(&text, type);
	return buf_detach(&text);
}

void gravitino_fields_read(const cJSON *columns, const char *type_key,
			   struct fields *out)
{
	const cJSON *column;

	cJSON_ArrayForEach(column, columns) {
		const char *name = json_str(column, "name");
		char *type = gravitino_type_text(json_get(column, type_key));
		struct field *field = fields_add(out, name ? name : "", type);

		field->comment = xstrdup(json_str(column, "comment"));
		field->required = !json_bool(column, "nullable", true);
		free(type);
	}
}

static cJSON *type_build(const char *text, int depth);

static cJSON *fields_build(const struct fields *fields, int depth)
{
	cJSON *array = cJSON_CreateArray();

	for (size_t i = 0; i < fields->count; i++) {
		const struct field *field = &fields->items[i];
		cJSON *json = json_append_object(array);

		json_add_str(json, "name", field->name);
		cJSON_AddItemToObject(json, "type",
				      type_build(field->type, depth));
		cJSON_AddBoolToObject(json, "nullable", !field->required);
		json_add_str(json, "comment", field->comment);
	}
	return array;
}

static cJSON *nested_build(const char *lowered, const struct fields *members,
			   int depth)
{
	cJSON *json = cJSON_CreateObject();

	if (str_starts(lowered, "struct")) {
		json_add_str(json, "type", "struct");
		cJSON_AddItemToObject(json, "fields",
				      fields_build(members, depth));
	} else if (members->count == 2) {
		json_add_str(json, "type", "map");
		cJSON_AddItemToObject(
			json, "keyType",
			type_build(members->items[0].type, depth));
		cJSON_AddItemToObject(
			json, "valueType",
			type_build(members->items[1].type, depth));
		cJSON_AddTrueToObject(json, "valueContainsNull");
	} else {
		json_add_str(json, "type", "list");
		cJSON_AddItemToObject(
			json, "elementType",
			type_build(members->items[0].type, depth));
		cJSON_AddTrueToObject(json, "containsNull");
	}
	return json;
}

static cJSON *primitive_build(char *name)
{
	/* Iceberg writes fixed[16]. */
	if (str_starts(name, "fixed[") && str_ends(name, "]")) {
		name[strlen("fixed")] = '(';
		name[strlen(name) - 1] = ')';
	}
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (str_eq(name, synonyms[i].other))
			return cJSON_CreateString(synonyms[i].own);
	return cJSON_CreateString(name);
}

static cJSON *type_build(const char *text, int depth)
{
	char *copy = xstrdup(text ? text : "");
	char *lowered = str_lower(str_trim(copy));
	struct fields members = { 0 };
	cJSON *json;

	if (text && depth < MAX_NESTING)
		fields_of_type(text, &members);
	json = members.count ? nested_build(lowered, &members, depth + 1)
			     : primitive_build(lowered);
	fields_release(&members);
	free(copy);
	return json;
}

cJSON *gravitino_type_json(const char *text)
{
	return type_build(text, 0);
}

cJSON *gravitino_fields_json(const struct fields *fields)
{
	return fields_build(fields, 0);
}
