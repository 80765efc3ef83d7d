#include "config.h"

#include "base/trace.h"

#include <pthread.h>

#include "base/secret.h"

#define KEPT 500

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *lines[KEPT];
static size_t total;
static void (*listener_fn)(void *context, enum trace_level level,
			   const char *line);
static void *listener_context;

void trace_add(enum trace_level level, const char *fmt, ...)
{
	va_list args;
	char *raw;
	char *line;

	va_start(args, fmt);
	raw = xvasprintf(fmt, args);
	va_end(args);
	line = secret_scrub(raw);
	free(raw);
	pthread_mutex_lock(&lock);
	free(lines[total % KEPT]);
	lines[total++ % KEPT] = line;
	if (listener_fn)
		listener_fn(listener_context, level, line);
	pthread_mutex_unlock(&lock);
}

void trace_listen(void (*listener)(void *context, enum trace_level level,
				   const char *line),
		  void *context)
{
	pthread_mutex_lock(&lock);
	listener_fn = listener;
	listener_context = context;
	pthread_mutex_unlock(&lock);
}

void trace_recent(struct strlist *out)
{
	pthread_mutex_lock(&lock);
	for (size_t i = total > KEPT ? total - KEPT : 0; i < total; i++)
		strlist_add(out, lines[i % KEPT]);
	pthread_mutex_unlock(&lock);
}
