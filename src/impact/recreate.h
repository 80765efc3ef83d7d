#ifndef LAKEWALK_IMPACT_RECREATE_H
#define LAKEWALK_IMPACT_RECREATE_H

#include "impact/impact.h"

/* The statements that define a view anew once the subject's last segment is
 * name, in the view's own dialect. The reference must hold its definition, with
 * its SQL. The caller frees the result. */
char *recreate_view(const struct impact *impact, const struct ref *ref,
		    const char *name);

#endif
