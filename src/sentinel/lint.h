#ifndef LAKEWALK_SENTINEL_LINT_H
#define LAKEWALK_SENTINEL_LINT_H

/* Checking the names that are there. */

#include "sentinel/report.h"

/* Lists what the rules reach within scope: a name, which may hold globs, or
 * NULL for the current MetaLake. Blocks, and can be cancelled. The findings
 * are the violations and, with all, the good names too. Namespaces that could
 * not be listed whole are gaps; it fails only if nothing could be listed.
 * Release out in either case. */
int lint_run(struct session *session, const struct naming *naming,
	     const char *scope, bool all, struct report *out,
	     struct error *err);

#endif
