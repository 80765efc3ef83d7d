#ifndef LAKEWALK_BASE_BUF_H
#define LAKEWALK_BASE_BUF_H

/* A growing byte string, always terminated. Starts as BUF_INIT. */

#include "base/alloc.h"

struct buf {
	char *data;
	size_t length;
	size_t capacity;
};

extern char buf_empty[1];
#define BUF_INIT                                                               \
	{                                                                      \
		buf_empty, 0, 0                                                \
	}

void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char c);
void buf_addf(struct buf *buf, const char *fmt, ...) PRINTF(2, 3);
/* Adds the separator first, unless the buffer is empty. */
void buf_join(struct buf *buf, const char *separator, const char *text);
void buf_truncate(struct buf *buf, size_t length);
/* Hands the text to the caller, who frees it, and empties the buffer. */
char *buf_detach(struct buf *buf) NEVER_NULL;
void buf_release(struct buf *buf);

#endif
