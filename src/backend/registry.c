#include "config.h"

#include "backend/connection.h"


/* clang-format off */
const struct backend_type *const backend_types[] = {
	NULL,
};
/* clang-format on */
