#ifndef LAKEWALK_BASE_SECRET_H
#define LAKEWALK_BASE_SECRET_H

/* Secrets that the process has seen, so that no message repeats one. Errors
 * and the request trace pass through here. */

/* Register a secret as soon as it is read. NULL is ignored. */
void secret_register(const char *secret);
/* Copies text with "***" for each secret; the caller frees it. */
char *secret_scrub(const char *text);

#endif
