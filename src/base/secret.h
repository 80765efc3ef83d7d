#ifndef LAKEWALK_BASE_SECRET_H
#define LAKEWALK_BASE_SECRET_H

#include "base/str.h"

/* Secrets that the process has seen, so that no message repeats one. Errors
 * and the request trace pass through here. */

/* Register a secret as soon as it is read. NULL is ignored. */
void secret_register(const char *secret);
/* Copies text with "***" for each secret; the caller frees it. */
char *secret_scrub(const char *text);
/* Whether a property or parameter of that name is likely to hold one. */
bool secret_is_key(const char *key);
/* Gives each property that seems to hold one the value mask; NULL removes it.
 */
void secret_hide_props(struct props *props, const char *mask);

#endif
