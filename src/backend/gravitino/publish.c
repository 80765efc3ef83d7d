/* Registering another catalog's tables. Neither format can be repointed, so a
 * refresh removes the entry and registers it again. */

#include "config.h"

#include "backend/gravitino/ops.h"

#include "backend/gravitino/service.h"
#include "lake/name.h"

int gravitino_publish_terms(struct backend *be, const struct path *catalog,
			    struct publish_terms *out, struct error *err)
{
	struct gravitino *g = gravitino_of(be);
	struct catalog_facts facts;

	if (gravitino_facts_below(g, catalog, &facts, err) < 0)
		return -1;
	out->iceberg = facts.provider->id == PROVIDER_ICEBERG;
	out->delta = facts.provider->id == PROVIDER_GENERIC &&
		     facts.server.version >= GRAVITINO_VERSION(1, 2, 0);
	if (out->iceberg && !g->service)
		return error_set(err, ERR_UNSUPPORTED,
				 "Gravitino registers Iceberg tables only "
				 "through its Iceberg REST service: set "
				 "iceberg_url for this connection");
	return 0;
}

static int iceberg_refresh(struct gravitino *g, const struct path *path,
			   const struct entry *present, const char *wanted,
			   struct error *err)
{
	char *before = gravitino_service_metadata_file(g, path, present, err);
	struct error ignored = { 0 };
	int rc = before ? 0 : -1;

	if (rc < 0 || str_eq(before, wanted))
		goto out;
	rc = gravitino_forget(&g->be, KIND_TABLE, path, err);
	if (rc < 0)
		goto out;
	rc = gravitino_service_register(g, path, wanted, err);
	/* A stale table serves its readers better than none. */
	if (rc < 0)
		gravitino_service_register(g, path, before, &ignored);
out:
	free(before);
	return rc;
}

/* The server never reads the Delta log, and takes the columns on trust. */
static int delta_register(struct backend *be, const struct path *path,
			  const struct entry *source, struct error *err)
{
	struct entry table = {
		.kind = KIND_TABLE,
		.format = source->format,
		.comment = source->comment,
		.location = source->location,
		.fields = source->fields,
	};

	return gravitino_create(be, path, &table, err);
}

static int delta_refresh(struct backend *be, const struct path *path,
			 const struct entry *present,
			 const struct entry *source, struct error *err)
{
	struct error ignored = { 0 };

	if (gravitino_forget(be, KIND_TABLE, path, err) < 0)
		return -1;
	if (delta_register(be, path, source, err) == 0)
		return 0;
	delta_register(be, path, present, &ignored);
	return -1;
}

static int source_check(struct backend *be, const struct path *path,
			const struct entry *source, struct error *err)
{
	struct path catalog = path_head(path, DEPTH_CATALOG);
	bool iceberg = str_eq(source->format, "iceberg");
	bool delta = str_eq(source->format, "delta");
	struct publish_terms terms = { 0 };

	if (gravitino_publish_terms(be, &catalog, &terms, err) < 0)
		return -1;
	if (!(iceberg && terms.iceberg) && !(delta && terms.delta))
		return error_set(err, ERR_UNSUPPORTED,
				 "catalog '%s' cannot register a table of "
				 "format '%s'",
				 path_last(&catalog),
				 source->format ? source->format : "unknown");
	if (!(iceberg ? source->metadata_location : source->location))
		return error_set(err, ERR_INVALID,
				 "the source of '%s' does not tell where its "
				 "files are",
				 name_text(path).text);
	return 0;
}

int gravitino_publish(struct backend *be, const struct path *path,
		      const struct entry *source, bool refresh,
		      struct error *err)
{
	struct gravitino *g = gravitino_of(be);
	const char *file = source->metadata_location;
	bool iceberg = str_eq(source->format, "iceberg");
	struct entry present = { 0 };
	int rc;

	if (source_check(be, path, source, err) < 0)
		return -1;
	if (refresh && gravitino_load(g, KIND_TABLE, path, &present, err) < 0) {
		if (err->code != ERR_NOT_FOUND)
			return -1;
		refresh = false;
	}
	if (!refresh)
		return iceberg ? gravitino_service_register(g, path, file, err)
			       : delta_register(be, path, source, err);
	rc = iceberg ? iceberg_refresh(g, path, &present, file, err)
		     : delta_refresh(be, path, &present, source, err);
	entry_release(&present);
	return rc;
}
