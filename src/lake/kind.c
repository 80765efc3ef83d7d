#include "config.h"

#include "lake/kind.h"

#include "base/str.h"

static const char *const names[KIND_COUNT] = {
	[KIND_NONE] = "connection",   [KIND_METALAKE] = "metalake",
	[KIND_CATALOG] = "catalog",   [KIND_SCHEMA] = "schema",
	[KIND_TABLE] = "table",	      [KIND_VIEW] = "view",
	[KIND_VOLUME] = "volume",     [KIND_MODEL] = "model",
	[KIND_FUNCTION] = "function", [KIND_TOPIC] = "topic",
	[KIND_FIELD] = "field",	      [KIND_DIRECTORY] = "directory",
	[KIND_FILE] = "file",	      [KIND_VERSION] = "version",
};

static const struct {
	const char *name;
	enum kind kind;
} synonyms[] = {
	{ "namespace", KIND_SCHEMA },
	{ "database", KIND_SCHEMA },
	{ "fileset", KIND_VOLUME },
	{ "column", KIND_FIELD },
};

const char *kind_name(enum kind kind)
{
	return names[kind];
}

static bool is_word(const char *lowered, const char *word)
{
	return str_starts(lowered, word) &&
	       (!lowered[strlen(word)] || str_eq(lowered + strlen(word), "s"));
}

enum kind kind_parse(const char *name)
{
	char *lowered = str_trim(str_lower(xstrdup(name ? name : "")));
	enum kind kind = KIND_NONE;

	for (int i = KIND_METALAKE; i < KIND_COUNT; i++)
		if (is_word(lowered, names[i]))
			kind = i;
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (is_word(lowered, synonyms[i].name))
			kind = synonyms[i].kind;
	free(lowered);
	return kind;
}

bool kind_is_namespace(enum kind kind)
{
	return kind >= KIND_METALAKE && kind <= KIND_SCHEMA;
}

bool kind_is_object(enum kind kind)
{
	return kind >= KIND_TABLE && kind <= KIND_TOPIC;
}

bool kind_is_relation(enum kind kind)
{
	return kind == KIND_TABLE || kind == KIND_VIEW;
}
