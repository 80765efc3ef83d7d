#include "config.h"

#include "backend/gravitino/service.h"

#include "backend/gravitino/ops.h"
#include "base/url.h"

static int service_get(struct gravitino *g, const char *target, cJSON **out,
		       struct error *err)
{
	return http_json(g->service, "GET", target, NULL, out, err);
}

/* "" if there is none. The caller frees it. */
static char *prefix_read(struct gravitino *g, const char *catalog,
			 struct error *err)
{
	struct buf target = BUF_INIT;
	const char *given;
	cJSON *config;
	char *prefix;
	int rc;

	buf_puts(&target, "/v1/config");
	url_add_query(&target, "warehouse", catalog);
	rc = service_get(g, target.data, &config, err);
	buf_release(&target);
	/* A service with a single catalog knows it by no name. */
	if (rc < 0 && err->status == 404)
		rc = service_get(g, "/v1/config", &config, err);
	if (rc < 0)
		return NULL;
	given = json_str(json_get(config, "overrides"), "prefix");
	if (!given)
		given = json_str(json_get(config, "defaults"), "prefix");
	prefix = xstrdup(given ? given : "");
	cJSON_Delete(config);
	return prefix;
}

/* Starts a target with the prefix under which path's catalog is served. */
static int prefix_add(struct gravitino *g, const struct path *path,
		      struct buf *target, struct error *err)
{
	const char *catalog = path->segments[1];
	char *prefix;

	if (!g->service)
		return error_set(err, ERR_UNSUPPORTED,
				 "that takes Gravitino's Iceberg REST service: "
				 "set iceberg_url for this connection, such as "
				 "http://HOST:9001/iceberg");
	pthread_mutex_lock(&g->lock);
	prefix = xstrdup(props_get(&g->prefixes, catalog));
	pthread_mutex_unlock(&g->lock);
	if (!prefix)
		prefix = prefix_read(g, catalog, err);
	if (!prefix)
		return error_prefix(err, "the Iceberg REST service");
	pthread_mutex_lock(&g->lock);
	props_set(&g->prefixes, catalog, prefix);
	pthread_mutex_unlock(&g->lock);
	buf_puts(target, *prefix ? "/v1/" : "/v1");
	url_encode(target, prefix);
	free(prefix);
	return 0;
}

/* The same, down to the namespace that holds the object at path. */
static int namespace_add(struct gravitino *g, const struct path *path,
			 struct buf *target, struct error *err)
{
	if (prefix_add(g, path, target, err) < 0)
		return -1;
	for (size_t i = DEPTH_CATALOG; i + 1 < path->count; i++) {
		buf_puts(target, i == DEPTH_CATALOG ? "/namespaces/" : "%1F");
		url_encode(target, path->segments[i]);
	}
	return 0;
}

static int other_catalog(const struct path *path, struct error *err)
{
	return error_set(err, ERR_REFUSED,
			 "the Iceberg REST service at iceberg_url does not "
			 "serve catalog '%s' of MetaLake '%s'",
			 path->segments[1], path->segments[0]);
}

/* Catalogs of one name in two MetaLakes may hold the same names, but will not
 * keep them in the same place. */
static int namespace_check(struct gravitino *g, const struct path *path,
			   const char *target, struct error *err)
{
	struct path parent = path_parent(path);
	struct entry schema = { 0 };
	const char *location;
	cJSON *reply;
	int rc;

	if (service_get(g, target, &reply, err) < 0)
		return err->code == ERR_NOT_FOUND ? other_catalog(path, err)
						  : -1;
	location = json_str(json_get(reply, "properties"), "location");
	rc = gravitino_load(g, KIND_SCHEMA, &parent, &schema, err);
	if (rc == 0 && !str_eq(location, schema.location))
		rc = other_catalog(path, err);
	entry_release(&schema);
	cJSON_Delete(reply);
	return rc;
}

static bool view_has_sql(const cJSON *metadata, const char *sql)
{
	int64_t current = json_int(metadata, "current-version-id", -1);
	const cJSON *version;
	const cJSON *text;

	cJSON_ArrayForEach(version, json_get(metadata, "versions")) {
		if (json_int(version, "version-id", -1) != current)
			continue;
		cJSON_ArrayForEach(text, json_get(version, "representations"))
			if (str_eq(json_str(text, "sql"), sql))
				return true;
	}
	return false;
}

int gravitino_service_check_view(struct gravitino *g, const struct path *path,
				 const struct entry *view, struct error *err)
{
	struct buf target = BUF_INIT;
	cJSON *reply = NULL;
	int rc = -1;

	if (namespace_add(g, path, &target, err) < 0 ||
	    namespace_check(g, path, target.data, err) < 0)
		goto out;
	buf_puts(&target, "/views/");
	url_encode(&target, path_last(path));
	if (service_get(g, target.data, &reply, err) < 0 &&
	    err->code != ERR_NOT_FOUND)
		goto out;
	rc = view_has_sql(json_get(reply, "metadata"), view->sql)
		     ? 0
		     : other_catalog(path, err);
out:
	cJSON_Delete(reply);
	buf_release(&target);
	return rc;
}

static void identifier_add(cJSON *body, const char *key,
			   const struct path *path)
{
	cJSON *identifier = cJSON_AddObjectToObject(body, key);
	struct path schema = path_parent(path);

	cJSON_AddItemToObject(identifier, "namespace",
			      path_to_json(&schema, DEPTH_CATALOG));
	json_add_str(identifier, "name", path_last(path));
}

int gravitino_service_move_view(struct gravitino *g, const struct path *from,
				const struct path *to, struct error *err)
{
	struct buf target = BUF_INIT;
	int rc = prefix_add(g, from, &target, err);

	if (rc == 0) {
		cJSON *body = cJSON_CreateObject();

		identifier_add(body, "source", from);
		identifier_add(body, "destination", to);
		buf_puts(&target, "/views/rename");
		rc = http_json(g->service, "POST", target.data, body, NULL,
			       err);
	}
	buf_release(&target);
	return rc;
}

int gravitino_service_complete(struct gravitino *g, const struct path *path,
			       struct entry *table, struct error *err)
{
	struct buf target = BUF_INIT;
	const cJSON *metadata;
	const char *file;
	cJSON *reply = NULL;
	int rc = -1;

	if (namespace_add(g, path, &target, err) < 0)
		goto out;
	/* With snapshots=refs, a table that has a history comes without the
	 * name of its file. */
	buf_puts(&target, "/tables/");
	url_encode(&target, path_last(path));
	if (service_get(g, target.data, &reply, err) < 0)
		goto out;
	metadata = json_get(reply, "metadata");
	file = json_str(reply, "metadata-location");
	if (!file || !str_eq(json_str(metadata, "location"), table->location)) {
		other_catalog(path, err);
		goto out;
	}
	str_set(&table->metadata_location, file);
	props_set(&table->properties, GRAVITINO_IDENTIFIER,
		  json_str(json_get(metadata, "properties"),
			   GRAVITINO_IDENTIFIER));
	rc = 0;
out:
	cJSON_Delete(reply);
	buf_release(&target);
	return rc;
}

int gravitino_service_register(struct gravitino *g, const struct path *path,
			       const char *metadata_file, struct error *err)
{
	struct buf target = BUF_INIT;
	int rc = namespace_add(g, path, &target, err);

	if (rc == 0)
		rc = namespace_check(g, path, target.data, err);
	if (rc == 0) {
		cJSON *body = cJSON_CreateObject();

		json_add_str(body, "name", path_last(path));
		json_add_str(body, "metadata-location", metadata_file);
		buf_puts(&target, "/register");
		rc = http_json(g->service, "POST", target.data, body, NULL,
			       err);
	}
	buf_release(&target);
	return rc;
}
