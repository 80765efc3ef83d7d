#include "config.h"

#include "base/cancel.h"

#include <poll.h>

#include "base/clock.h"

#define NAP 25

static _Thread_local struct cancel *current;

struct cancel *cancel_bind(struct cancel *cancel)
{
	struct cancel *previous = current;

	current = cancel;
	return previous;
}

struct cancel *cancel_current(void)
{
	return current;
}

void cancel_request(struct cancel *cancel)
{
	atomic_store(&cancel->requested, true);
}

bool cancel_requested(void)
{
	return current && atomic_load(&current->requested);
}

int cancel_check(struct error *err)
{
	return cancel_requested() ? error_set(err, ERR_CANCELLED, "cancelled")
				  : 0;
}

int cancel_sleep(int64_t milliseconds, struct error *err)
{
	int64_t end = clock_monotonic() + milliseconds;

	for (; milliseconds > 0 && !cancel_requested();
	     milliseconds = end - clock_monotonic())
		poll(NULL, 0, milliseconds < NAP ? (int)milliseconds : NAP);
	return cancel_check(err);
}
