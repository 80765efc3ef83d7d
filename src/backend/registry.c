#include "config.h"

#include "backend/connection.h"

extern const struct backend_type iceberg_type;

/* clang-format off */
const struct backend_type *const backend_types[] = {
	&iceberg_type,
	NULL,
};
/* clang-format on */
