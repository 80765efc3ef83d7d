#ifndef LAKEWALK_BACKEND_GRAVITINO_SERVICE_H
#define LAKEWALK_BACKEND_GRAVITINO_SERVICE_H

/* Gravitino's Iceberg REST service, for what its own API cannot do. As shipped
 * it serves a catalog of its own, and at best those of one MetaLake, so what it
 * says is checked against the API. All fail with ERR_UNSUPPORTED unless the
 * connection has iceberg_url. */

#include "backend/gravitino/client.h"

/* Fails unless the service has this very view, which the API described. */
int gravitino_service_check_view(struct gravitino *g, const struct path *path,
				 const struct entry *view, struct error *err);
int gravitino_service_move_view(struct gravitino *g, const struct path *from,
				const struct path *to, struct error *err);
/* A table's current metadata file, which the caller frees. */
char *gravitino_service_metadata_file(struct gravitino *g,
				      const struct path *path,
				      const struct entry *table,
				      struct error *err);
int gravitino_service_register(struct gravitino *g, const struct path *path,
			       const char *metadata_file, struct error *err);

#endif
