#ifndef LAKEWALK_BASE_CLOCK_H
#define LAKEWALK_BASE_CLOCK_H

/* Times are milliseconds since 1970; 0 is "unknown". */

#include "base/error.h"

struct clock_text {
	char text[40];
};

int64_t clock_now(void);
/* For measuring intervals. */
int64_t clock_monotonic(void);
/* "2026-03-02T14:05:09Z", with milliseconds where there are any. */
struct clock_text clock_iso(int64_t time);
/* "2026-03-02 14:05", in the local zone. */
struct clock_text clock_local(int64_t time);
/* "40 s", "5 min", "3 h", "2 days". */
struct clock_text clock_span(int64_t milliseconds);
/* ISO 8601, with an optional fraction and offset; 0 if NULL or malformed. */
int64_t clock_parse_iso(const char *text);
/* "500ms", "30s", "5m", "2h", "1d"; a bare number is seconds. */
int clock_parse_span(const char *text, int64_t *milliseconds,
		     struct error *err);

#endif
