#include "config.h"

#include "backend/iceberg/pyiceberg.h"

#include <yaml.h>

#include "base/file.h"

#define MAX_FILE ((size_t)1 << 20)
/* Aliases can make a small document deep, endless or huge. */
#define MAX_DEPTH 8
#define MAX_KEYS 10000
#define VARIABLE_STEM "pyiceberg_catalog__"

extern char **environ;

struct reader {
	yaml_document_t document;
	size_t keys;
};

static struct props *catalog_keys(struct pyiceberg *config, const char *name)
{
	struct pyiceberg_catalog *catalog;

	for (size_t i = 0; i < config->count; i++)
		if (str_case_eq(config->items[i].name, name))
			return &config->items[i].keys;
	catalog = ARRAY_ADD(config->items, config->count);
	catalog->name = str_lower(xstrdup(name));
	return &catalog->keys;
}

static size_t pair_count(const yaml_node_t *node)
{
	if (!node || node->type != YAML_MAPPING_NODE)
		return 0;
	return (size_t)(node->data.mapping.pairs.top -
			node->data.mapping.pairs.start);
}

/* Returns the value of a mapping's pair, or NULL if its key is no scalar. */
static yaml_node_t *pair_at(struct reader *reader, const yaml_node_t *mapping,
			    size_t index, const char **key)
{
	const yaml_node_pair_t *pair =
		&mapping->data.mapping.pairs.start[index];
	yaml_node_t *name =
		yaml_document_get_node(&reader->document, pair->key);

	if (!name || name->type != YAML_SCALAR_NODE)
		return NULL;
	*key = (const char *)name->data.scalar.value;
	return yaml_document_get_node(&reader->document, pair->value);
}

static void flatten(struct reader *reader, const yaml_node_t *mapping,
		    const char *stem, int depth, struct props *out)
{
	for (size_t i = 0; i < pair_count(mapping); i++) {
		const char *key = NULL;
		yaml_node_t *value = pair_at(reader, mapping, i, &key);
		char *name;

		if (++reader->keys > MAX_KEYS)
			return;
		if (!value)
			continue;
		name = str_lower(
			xasprintf("%s%s%s", stem, *stem ? "." : "", key));
		if (value->type == YAML_SCALAR_NODE)
			props_set(out, name,
				  (const char *)value->data.scalar.value);
		else if (depth < MAX_DEPTH)
			flatten(reader, value, str_eq(key, "<<") ? stem : name,
				depth + 1, out);
		free(name);
	}
}

static void read_catalogs(struct reader *reader, struct pyiceberg *out)
{
	yaml_node_t *root = yaml_document_get_root_node(&reader->document);

	for (size_t i = 0; i < pair_count(root); i++) {
		const char *key = NULL;
		yaml_node_t *catalogs = pair_at(reader, root, i, &key);

		if (!str_case_eq(key, "catalog"))
			continue;
		for (size_t j = 0; j < pair_count(catalogs); j++) {
			yaml_node_t *keys = pair_at(reader, catalogs, j, &key);

			if (keys && reader->keys++ < MAX_KEYS)
				flatten(reader, keys, "", 0,
					catalog_keys(out, key));
		}
	}
}

int pyiceberg_parse(const char *text, struct pyiceberg *out, struct error *err)
{
	struct reader reader = { .keys = 0 };
	yaml_parser_t parser;
	int rc = 0;

	if (!yaml_parser_initialize(&parser))
		abort();
	yaml_parser_set_input_string(&parser, (const unsigned char *)text,
				     strlen(text));
	if (yaml_parser_load(&parser, &reader.document)) {
		read_catalogs(&reader, out);
		yaml_document_delete(&reader.document);
	} else {
		rc = error_set(err, ERR_FILE, "line %zu: %s",
			       parser.problem_mark.line + 1,
			       parser.problem ? parser.problem : "not YAML");
	}
	yaml_parser_delete(&parser);
	if (reader.keys > MAX_KEYS)
		return error_set(err, ERR_FILE, "more than %d keys", MAX_KEYS);
	return rc;
}

/* In a variable's name, "__" stands for "." and "_" for "-". */
static void read_variable(const char *variable, struct pyiceberg *out)
{
	const char *value = strchr(variable, '=');
	struct buf key = BUF_INIT;
	char *name, *dot;

	if (!value)
		return;
	name = str_lower(xstrndup(variable, (size_t)(value - variable)));
	if (str_starts(name, VARIABLE_STEM)) {
		for (char *at = name + strlen(VARIABLE_STEM); *at; at++) {
			if (str_starts(at, "__")) {
				buf_putc(&key, '.');
				at++;
			} else {
				buf_add(&key, *at == '_' ? "-" : at, 1);
			}
		}
	}
	dot = strchr(key.data, '.');
	if (dot) {
		*dot = '\0';
		props_set(catalog_keys(out, key.data), dot + 1, value + 1);
	}
	buf_release(&key);
	free(name);
}

static char *find_file(void)
{
	const char *folders[] = { getenv("PYICEBERG_HOME"), getenv("HOME"),
				  "." };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		char *name;

		if (str_empty(folders[i]))
			continue;
		name = xasprintf("%s/.pyiceberg.yaml", folders[i]);
		if (file_exists(name))
			return name;
		free(name);
	}
	return NULL;
}

int pyiceberg_load(struct pyiceberg *out, struct error *err)
{
	struct buf text = BUF_INIT;
	char *name = find_file();
	int rc = name ? file_read_text(name, MAX_FILE, &text, err) : 0;

	if (name && rc == 0 && pyiceberg_parse(text.data, out, err) < 0)
		rc = error_prefix(err, "cannot read '%s'", name);
	for (char **variable = environ; *variable; variable++)
		read_variable(*variable, out);
	buf_release(&text);
	free(name);
	return rc;
}

const struct props *pyiceberg_find(const struct pyiceberg *config,
				   const char *name)
{
	for (size_t i = 0; i < config->count; i++)
		if (str_case_eq(config->items[i].name, name))
			return &config->items[i].keys;
	return NULL;
}

void pyiceberg_release(struct pyiceberg *config)
{
	for (size_t i = 0; i < config->count; i++) {
		free(config->items[i].name);
		props_release(&config->items[i].keys);
	}
	free(config->items);
	*config = (struct pyiceberg){ 0 };
}
