#ifndef LAKEWALK_LAKE_KIND_H
#define LAKEWALK_LAKE_KIND_H

#include "base/alloc.h"

/* Stored and printed by name, never by number. */
enum kind {
	/* The connection itself, above its MetaLakes; in a question, "any". */
	KIND_NONE,
	KIND_METALAKE,
	KIND_CATALOG,
	KIND_SCHEMA,
	KIND_TABLE,
	KIND_VIEW,
	KIND_VOLUME,
	KIND_MODEL,
	KIND_FUNCTION,
	KIND_TOPIC,
	KIND_FIELD,
	KIND_DIRECTORY,
	KIND_FILE,
	KIND_VERSION,
	KIND_COUNT,
};

#define KIND_BIT(kind) (1U << (kind))

const char *kind_name(enum kind kind);
/* In any letter case, plurals and "namespace", "database" and "fileset" too.
 * KIND_NONE if unknown. */
enum kind kind_parse(const char *name);
/* A MetaLake, catalog or schema. */
bool kind_is_namespace(enum kind kind);
/* A table, view, volume, model, function or topic. */
bool kind_is_object(enum kind kind);
/* A table or view. */
bool kind_is_relation(enum kind kind);

#endif
