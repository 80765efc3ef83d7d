#include "config.h"

#include "publish/delta.h"

#include <dirent.h>

#include "base/file.h"
#include "lake/spark.h"

#define VERSION_DIGITS 20
#define MAX_COMMIT ((size_t)64 << 20)

static void list_commits(const char *folder, struct strlist *out)
{
	DIR *dir = opendir(folder);

	for (struct dirent *file; dir && (file = readdir(dir));)
		if (strspn(file->d_name, "0123456789") == VERSION_DIGITS &&
		    str_eq(file->d_name + VERSION_DIGITS, ".json"))
			strlist_addf(out, "%s/%s", folder, file->d_name);
	if (dir)
		closedir(dir);
	strlist_sort(out);
}

static bool add_field(const cJSON *json, const struct strlist *partitions,
		      struct fields *out)
{
	char *type = spark_type_text(json_get(json, "type"));
	const char *name = json_str(json, "name");
	bool valid = type && name;

	if (valid) {
		struct field *field = fields_add(out, name, type);

		field->comment = xstrdup(
			json_str(json_get(json, "metadata"), "comment"));
		field->spark_json = json_print(json);
		field->required = !json_bool(json, "nullable", true);
		field->partition = strlist_has(partitions, name);
	}
	free(type);
	return valid;
}

static void take_schema(const cJSON *metadata, struct entry *table)
{
	const char *text = json_str(metadata, "schemaString");
	struct strlist partitions = { 0 };
	struct fields fields = { 0 };
	struct error ignored;
	cJSON *schema = text ? json_parse(text, strlen(text), &ignored) : NULL;
	const cJSON *list = json_get(schema, "fields");
	const cJSON *field;
	bool valid = list;

	json_to_strlist(json_get(metadata, "partitionColumns"), &partitions);
	cJSON_ArrayForEach(field, list)
		valid = valid && add_field(field, &partitions, &fields);
	if (valid) {
		fields_release(&table->fields);
		table->fields = fields;
	} else {
		fields_release(&fields);
	}
	strlist_release(&partitions);
	cJSON_Delete(schema);
}

/* A commit is one action a line. Returns whether one of them is a schema. */
static bool read_commit(const char *text, struct entry *table)
{
	bool found = false;

	for (const char *at = text; !found && (at = strstr(at, "\"metaData\""));
	     at += strcspn(at, "\n")) {
		const char *line = at;
		struct error ignored;
		cJSON *action;

		while (line > text && line[-1] != '\n')
			line--;
		action = json_parse(line, strcspn(line, "\n"), &ignored);
		found = json_get(action, "metaData");
		if (found)
			take_schema(json_get(action, "metaData"), table);
		cJSON_Delete(action);
	}
	return found;
}

void delta_read_fields(struct entry *table)
{
	char *root = file_from_location(table->location);
	char *folder = root ? xasprintf("%s/_delta_log", root) : NULL;
	struct strlist commits = { 0 };
	struct buf text = BUF_INIT;
	struct error ignored;

	if (folder)
		list_commits(folder, &commits);
	for (size_t i = commits.count; i-- > 0;)
		if (file_read(commits.items[i], MAX_COMMIT, &text, &ignored) <
			    0 ||
		    read_commit(text.data, table))
			break;
	buf_release(&text);
	strlist_release(&commits);
	free(folder);
	free(root);
}
