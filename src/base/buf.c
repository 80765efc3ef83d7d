#include "config.h"

#include "base/buf.h"

#include <string.h>

char buf_empty[1];

static void reserve(struct buf *buf, size_t extra)
{
	size_t needed = buf->length + extra + 1;
	char *old = buf->capacity ? buf->data : NULL;

	if (needed <= buf->capacity)
		return;
	buf->capacity =
		needed > 2 * buf->capacity ? needed + 31 : 2 * buf->capacity;
	buf->data = xrealloc(old, buf->capacity);
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
	reserve(buf, length);
	if (length)
		memcpy(buf->data + buf->length, bytes, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char c)
{
	buf_add(buf, &c, 1);
}

void buf_addf(struct buf *buf, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	buf_puts(buf, text);
	free(text);
}

void buf_join(struct buf *buf, const char *separator, const char *text)
{
	if (buf->length)
		buf_puts(buf, separator);
	buf_puts(buf, text);
}

void buf_truncate(struct buf *buf, size_t length)
{
	if (length < buf->length) {
		buf->length = length;
		buf->data[length] = '\0';
	}
}

char *buf_detach(struct buf *buf)
{
	char *text = buf->capacity ? buf->data : xcalloc(1, 1);

	*buf = (struct buf)BUF_INIT;
	return text;
}

void buf_release(struct buf *buf)
{
	if (buf->capacity)
		free(buf->data);
	*buf = (struct buf)BUF_INIT;
}
