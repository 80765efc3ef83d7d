#ifndef LAKEWALK_BACKEND_ICEBERG_OPS_H
#define LAKEWALK_BACKEND_ICEBERG_OPS_H

/* The slots of struct backend_ops, by file, and what those files share. */

#include "backend/iceberg/client.h"

#define POLARIS_VIEW_PURGE "polaris.config.purge-view-metadata-on-drop"

/* iceberg.c */
void iceberg_rules(struct backend *be, enum kind kind,
		   const struct path *parent, struct name_rules *out);

/* catalogs.c */
int iceberg_list_catalogs(struct iceberg *ice, struct listing *out,
			  struct error *err);
int iceberg_get_catalog(struct iceberg *ice, const struct path *path,
			struct entry *out, struct error *err);
/* Adds the path of Polaris' or Lakekeeper's management API, up to "/v1". */
void iceberg_management_target(const struct iceberg *ice, struct buf *out);

/* read.c */
int iceberg_list(struct backend *be, enum kind kind, const struct path *path,
		 unsigned flags, struct listing *out, struct error *err);
int iceberg_get(struct backend *be, enum kind kind, const struct path *path,
		struct entry *out, struct error *err);
/* False only if the server is known to have none; may list the schema's. */
bool iceberg_holds_views(struct iceberg *ice, const struct warehouse *warehouse,
			 const struct path *schema);

/* write.c */
int iceberg_create(struct backend *be, const struct path *path,
		   const struct entry *entry, struct error *err);
int iceberg_create_namespace(struct iceberg *ice, const struct path *path,
			     const struct props *properties, struct error *err);
int iceberg_forward(struct backend *be, const struct path *path,
		    const struct path *target, const struct entry *entry,
		    struct error *err);
int iceberg_set_properties(struct backend *be, const struct path *path,
			   const struct props *set,
			   const struct strlist *remove, struct error *err);
int iceberg_drop_terms(struct backend *be, const struct path *path,
		       const struct entry *entry, char **effect,
		       bool *deletes_data, struct error *err);
/* Deletes no data, so it serves as forget() too. */
int iceberg_drop(struct backend *be, enum kind kind, const struct path *path,
		 struct error *err);

/* move.c */
int iceberg_move_terms(struct backend *be, const struct entry *entry,
		       const struct path *from, const struct path *to,
		       struct move_terms *out, struct error *err);
int iceberg_move(struct backend *be, enum kind kind, const struct path *from,
		 const struct path *to, struct error *err);
int iceberg_copy(struct backend *be, enum kind kind, const struct path *from,
		 const struct path *to, bool again, struct error *err);

/* publish.c */
int iceberg_publish_terms(struct backend *be, const struct path *catalog,
			  struct publish_terms *out, struct error *err);
int iceberg_publish(struct backend *be, const struct path *path,
		    const struct entry *source, bool refresh,
		    struct error *err);

/* polaris.c. Grants need the privilege to manage the catalog's access. */
int iceberg_annotate(struct backend *be, const struct path *path,
		     struct entry *entry, struct error *err);
/* Adds the catalog roles that hold a grant on it, each with its privileges. */
int polaris_grants(struct iceberg *ice, enum kind kind, const struct path *path,
		   struct props *out, struct error *err);
/* Grants on the schema what polaris_grants() gave for another. */
int polaris_grant(struct iceberg *ice, const struct path *schema,
		  const struct props *grants, struct error *err);

#endif
