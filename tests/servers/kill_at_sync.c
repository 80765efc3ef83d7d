/* Preloaded, it kills the process at its Nth flush to disk, where N is
 * $KILL_AT_SYNC. Those are the step boundaries of the embedded lake, which
 * has no requests for a proxy to stop. */

#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L /* NOLINT: the standard names it */
#endif

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static int count_sync(void)
{
	static atomic_long count;
	const char *limit = getenv("KILL_AT_SYNC");

	if (limit && ++count == strtol(limit, NULL, 10))
		kill(getpid(), SIGKILL);
	/* What was written outlives the process without a real flush. */
	return 0;
}

int fsync(int fd)
{
	(void)fd;
	return count_sync();
}

int fdatasync(int fd)
{
	(void)fd;
	return count_sync();
}
