/* Reading the embedded lake. */

#include "config.h"

#include "backend/local/local.h"

#include "backend/local/policy.h"
#include "backend/local/volume.h"
#include "lake/name.h"

/* Reads the volume that path is or lies in, and returns its depth. */
static int read_volume(struct txn *txn, const struct path *path,
		       struct entry *out, struct error *err)
{
	struct node node;
	struct path volume;
	int depth = node_descend(txn, path, &node, err);

	if (depth < 0)
		return -1;
	if (node.kind != KIND_VOLUME)
		return error_set(err, ERR_NOT_FOUND,
				 "there is no volume at '%s'",
				 name_text(path).text);
	volume = path_head(path, (size_t)depth);
	return node_read(txn, &node, &volume, out, err) < 0 ? -1 : depth;
}

static int list_files(struct backend *be, const struct path *path,
		      struct listing *out, struct error *err)
{
	struct txn *txn = txn_read(local_store(be), err);
	struct entry volume = { 0 };
	int rc;

	if (!txn)
		return -1;
	rc = txn_end(txn, read_volume(txn, path, &volume, err), err);
	if (rc >= 0)
		rc = volume_list(&volume, path, (size_t)rc, out, err);
	entry_release(&volume);
	return rc;
}

int local_list(struct backend *be, enum kind kind, const struct path *path,
	       unsigned flags, struct listing *out, struct error *err)
{
	struct txn *txn;
	struct node node;
	int rc;

	if (kind == KIND_VOLUME || kind == KIND_DIRECTORY)
		return list_files(be, path, out, err);
	txn = txn_read(local_store(be), err);
	if (!txn)
		return -1;
	rc = node_find(txn, kind, path, &node, err);
	if (rc == 0)
		rc = node_list(txn, &node, path, flags, out, err);
	return txn_end(txn, rc, err);
}

int local_get(struct backend *be, enum kind kind, const struct path *path,
	      struct entry *out, struct error *err)
{
	struct txn *txn = txn_read(local_store(be), err);
	struct node node;
	int rc;

	if (!txn)
		return -1;
	rc = node_find(txn, kind, path, &node, err);
	if (rc == 0)
		rc = node_read(txn, &node, path, out, err);
	return txn_end(txn, rc, err);
}

struct bulk {
	struct txn *txn;
	struct path path;
	backend_visit_fn *visit;
	void *context;
};

static int visit_below(struct bulk *bulk, const struct node *node,
		       struct error *err)
{
	struct listing children = { 0 };
	int rc = node_list(bulk->txn, node, &bulk->path, LIST_DETAILS,
			   &children, err);

	for (size_t i = 0; i < children.count && rc >= 0; i++) {
		const struct entry *entry = &children.entries[i];
		struct node schema;

		path_push(&bulk->path, entry->name);
		bulk->visit(bulk->context, &bulk->path, entry);
		if (entry->kind == KIND_SCHEMA &&
		    bulk->path.count < PATH_MAX_DEPTH) {
			rc = node_child(bulk->txn, node, entry->name, &schema,
					err);
			if (rc > 0)
				rc = visit_below(bulk, &schema, err);
		}
		path_pop(&bulk->path);
	}
	listing_release(&children);
	return rc < 0 ? -1 : 0;
}

int local_list_bulk(struct backend *be, const struct path *catalog,
		    unsigned *covered, backend_visit_fn *visit, void *context,
		    struct error *err)
{
	struct bulk bulk = { .visit = visit, .context = context };
	struct node node;
	int rc;

	bulk.txn = txn_read(local_store(be), err);
	if (!bulk.txn)
		return -1;
	bulk.path = path_copy(catalog);
	rc = node_find(bulk.txn, KIND_CATALOG, catalog, &node, err);
	if (rc == 0)
		rc = visit_below(&bulk, &node, err);
	if (rc == 0)
		*covered = KIND_BIT(KIND_SCHEMA) | POLICY_OBJECT_KINDS;
	path_release(&bulk.path);
	return txn_end(bulk.txn, rc, err);
}

int local_stamp(struct backend *be, int64_t *out, struct error *err)
{
	struct txn *txn = txn_read(local_store(be), err);
	sqlite3_stmt *query;
	int rc;

	if (!txn)
		return -1;
	query = txn_statement(txn, "SELECT stamp FROM counter", err);
	rc = db_step(query, err);
	*out = rc > 0 ? sqlite3_column_int64(query, 0) : 0;
	return txn_end(txn, rc < 0 ? -1 : 0, err);
}
