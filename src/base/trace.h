#ifndef LAKEWALK_BASE_TRACE_H
#define LAKEWALK_BASE_TRACE_H

/* The requests of this process, for --verbose and the browser's pane. Lines
 * are cleared of secrets. Any thread may call these. */

#include "base/str.h"

enum trace_level {
	TRACE_REQUEST,
	/* Worth telling the user even without --verbose: a back-off. */
	TRACE_NOTICE,
};

void trace_add(enum trace_level level, const char *fmt, ...) PRINTF(2, 3);
/* Sets the one listener, or NULL. It is called on the thread that adds a
 * line, one call at a time, and must not call back in here. */
void trace_listen(void (*listener)(void *context, enum trace_level level,
				   const char *line),
		  void *context);
/* Adds the latest lines to out, oldest first. */
void trace_recent(struct strlist *out);

#endif
