#include "config.h"

#include "base/clock.h"

#include <stdio.h>
#include <time.h>

#include "base/str.h"

enum {
	SECOND = 1000,
	MINUTE = 60 * SECOND,
	HOUR = 60 * MINUTE,
	DAY = 24 * HOUR
};

static int64_t read_clock(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return (int64_t)now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

int64_t clock_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

int64_t clock_monotonic(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

struct clock_text clock_iso(int64_t time)
{
	struct clock_text out = { "" };
	time_t seconds = time / SECOND;
	struct tm parts;
	size_t length;

	if (!gmtime_r(&seconds, &parts))
		return out;
	length = strftime(out.text, sizeof(out.text), "%Y-%m-%dT%H:%M:%SZ",
			  &parts);
	if (length && time % SECOND > 0)
		snprintf(out.text + length - 1, sizeof(out.text) - length,
			 ".%03dZ", (int)(time % SECOND));
	return out;
}

struct clock_text clock_local(int64_t time)
{
	struct clock_text out = { "" };
	time_t seconds = time / SECOND;
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(out.text, sizeof(out.text), "%Y-%m-%d %H:%M", &parts);
	return out;
}

struct clock_text clock_span(int64_t milliseconds)
{
	struct clock_text out;
	long long span = milliseconds < 0 ? 0 : milliseconds;

	if (span < MINUTE)
		snprintf(out.text, sizeof(out.text), "%lld s", span / SECOND);
	else if (span < HOUR)
		snprintf(out.text, sizeof(out.text), "%lld min", span / MINUTE);
	else if (span < 2 * DAY)
		snprintf(out.text, sizeof(out.text), "%lld h", span / HOUR);
	else
		snprintf(out.text, sizeof(out.text), "%lld days", span / DAY);
	return out;
}

int64_t clock_parse_iso(const char *text)
{
	struct tm parts = { 0 };
	const char *rest = text ? strptime(text, "%Y-%m-%d", &parts) : NULL;
	int64_t time;

	if (rest && (*rest == 'T' || *rest == ' '))
		rest = strptime(rest + 1, "%H:%M:%S", &parts);
	if (!rest)
		return 0;
	time = (int64_t)timegm(&parts) * SECOND;
	if (*rest == '.')
		for (int scale = 100; *++rest >= '0' && *rest <= '9';
		     scale /= 10)
			time += (*rest - '0') * scale;
	if (*rest == '+' || *rest == '-') {
		struct tm zone = { 0 };
		int sign = *rest == '+' ? 1 : -1;

		rest = strptime(rest + 1, strchr(rest, ':') ? "%H:%M" : "%H%M",
				&zone);
		time -= sign * (zone.tm_hour * HOUR + zone.tm_min * MINUTE);
	}
	return str_eq(rest, "") || str_eq(rest, "Z") || str_eq(rest, "UTC")
		       ? time
		       : 0;
}

int clock_parse_span(const char *text, int64_t *milliseconds, struct error *err)
{
	static const struct {
		const char *name;
		int64_t size;
	} units[] = {
		{ "ms", 1 },	 { "", SECOND },    { "s", SECOND },
		{ "m", MINUTE }, { "min", MINUTE }, { "h", HOUR },
		{ "d", DAY },
	};
	char *unit;
	long long count = strtoll(text, &unit, 10);

	unit += strspn(unit, " ");
	for (size_t i = 0;
	     count > 0 && count < INT32_MAX && i < ARRAY_SIZE(units); i++) {
		if (str_case_eq(unit, units[i].name)) {
			*milliseconds = count * units[i].size;
			return 0;
		}
	}
	return error_set(err, ERR_INVALID,
			 "'%s' is not a length of time such as 30s, 5m or 2h",
			 text);
}
