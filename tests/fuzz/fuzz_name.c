/* Names, /Volumes/ paths, models:/ URIs and nested types. Whatever parses must
 * print in a form that parses to the same again, and escape to safe text. */

#include "config.h"

#include "base/utf8.h"
#include "lake/field.h"
#include "lake/name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const struct path *name)
{
	char *printed = name_join(name, 0);
	struct path again = { 0 };
	struct error err;

	if (name_parse(printed, &again, &err) < 0 || !path_eq(name, &again))
		abort();
	path_release(&again);
	free(printed);
}

static void check_escaped(const char *text)
{
	struct buf escaped = BUF_INIT;
	int32_t c;

	utf8_escape(&escaped, text, false);
	for (size_t at = 0; at < escaped.length;) {
		at += utf8_next(escaped.data + at, escaped.length - at, &c);
		if (utf8_is_unsafe(c))
			abort();
	}
	buf_release(&escaped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct fields members = { 0 };
	struct address address;
	struct error err;

	if (address_parse(text, &address, &err) == 0)
		check_round_trip(&address.name);
	else if (err.code != ERR_INVALID)
		abort();
	check_escaped(text);
	fields_of_type(text, &members);
	fields_release(&members);
	address_release(&address);
	free(text);
	return 0;
}
