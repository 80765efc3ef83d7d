#include "config.h"

#include "impact/value.h"

#include <strings.h>

#include "impact/keyword.h"

/* Whether the word, in any letter case, ends at an offset. */
static bool ends_with_word(const char *bytes, size_t at, const char *word)
{
	size_t length = strlen(word);

	return at >= length && !strncasecmp(bytes + at - length, word, length);
}

static bool opens_name(const struct excerpt *text, size_t at)
{
	const char *bytes = text->data;
	size_t before = at;

	while (before && bytes[before - 1] &&
	       strchr("$&`\"", bytes[before - 1]))
		before--;
	if (before && bytes[before - 1] == '.')
		return true;
	if (ends_with_word(bytes, before, "table(f"))
		return true;
	while (before && (unsigned char)bytes[before - 1] <= ' ')
		before--;
	return (ends_with_word(bytes, before, "from") ||
		ends_with_word(bytes, before, "join") ||
		ends_with_word(bytes, before, "into") ||
		ends_with_word(bytes, before, "table")) &&
	       !dbt_is_relation(text, at);
}

bool value_has_template(const char *bytes, size_t length)
{
	struct excerpt text = excerpt_whole(bytes, length);

	for (size_t at = 0; (at = excerpt_find(&text, at, "{")) < length; at++)
		if (opens_name(&text, at))
			return true;
	for (size_t at = 0; (at = excerpt_find(&text, at, "}")) < length;) {
		while (sql_is_word_byte(excerpt_at(&text, ++at)))
			continue;
		if (excerpt_at(&text, at) == '.')
			return true;
	}
	return false;
}

bool value_may_matter(const struct scan *scan, const struct excerpt *text,
		      size_t start, size_t end)
{
	const char *bytes = text->data + start;

	return subject_may_be_in(scan->subject, bytes, end - start) ||
	       value_has_template(bytes, end - start);
}

static bool is_path_byte(char c)
{
	return (unsigned char)c > ' ' && !strchr("/'\"`\\,;()@?", c);
}

static size_t segment_end(const struct excerpt *text, size_t at, size_t end,
			  char separator)
{
	while (at < end) {
		size_t stop = sql_template_end(text, at);

		if (stop > at && stop <= end)
			at = stop;
		else if (is_path_byte(text->data[at]) &&
			 text->data[at] != separator)
			at++;
		else
			break;
	}
	return at;
}

/* A name may hold what would otherwise end a path, such as a space. */
static size_t own_segment_end(const struct scan *scan,
			      const struct excerpt *text, size_t at, size_t end,
			      size_t index)
{
	const struct path *path = &scan->subject->path;
	size_t length;

	if (index + 1 >= path->count)
		return at;
	length = strlen(path->segments[index + 1]);
	return at + length <= end &&
			       !strncasecmp(text->data + at,
					    path->segments[index + 1], length)
		       ? at + length
		       : at;
}

struct location {
	const char *prefix;
	enum kind kind;
	char separator;
	size_t parts;
};

static const struct location locations[] = {
	{ "/Volumes/", KIND_VOLUME, '/', 3 },
	{ "gvfs://fileset/", KIND_VOLUME, '/', 3 },
	{ "models:/", KIND_MODEL, '.', 3 },
	{ "/metalakes/", KIND_METALAKE, '/', 1 },
};

static void read_location(struct scan *scan, const struct excerpt *text,
			  const struct location *location, size_t start,
			  size_t end)
{
	struct mention name = { .kind = location->kind, .start = start };
	size_t at = start + strlen(location->prefix);

	do {
		size_t stop = own_segment_end(scan, text, at, end, name.count);
		struct part part;

		stop = segment_end(text, stop, end, location->separator);
		if (stop == at)
			break;
		part = part_read(text, at, stop, PART_PATH, '\0');
		mention_add(&name, &part);
		free(part.text);
		name.end = stop;
		at = stop + 1;
	} while (name.count < location->parts && at < end &&
		 text->data[at - 1] == location->separator);
	if (name.kind == KIND_VOLUME && name.count < location->parts)
		name.kind = name.count == 1 ? KIND_CATALOG : KIND_SCHEMA;
	/* models:/name alone is of a workspace's registry. */
	if (name.count && (name.kind != KIND_MODEL || name.count == 3))
		scan_mention(scan, text, &name);
	mention_release(&name);
}

void scan_locations(struct scan *scan, const struct excerpt *text, size_t start,
		    size_t end)
{
	struct excerpt within = excerpt_whole(text->data, end);

	if (!memchr(text->data + start, '/', end - start))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(locations); i++)
		for (size_t at = start;
		     (at = excerpt_find(&within, at, locations[i].prefix)) <
		     end;
		     at++) {
			bool nested = at > start &&
				      sql_is_word_byte(text->data[at - 1]) &&
				      !ends_with_word(text->data, at, "/dbfs");

			if (!nested || locations[i].kind == KIND_METALAKE)
				read_location(scan, text, &locations[i], at,
					      end);
		}
}

void scan_jinja(struct scan *scan, const struct excerpt *text, size_t start,
		size_t end)
{
	struct excerpt within = excerpt_whole(text->data, end);

	while ((start = excerpt_find(&within, start, "{")) < end) {
		char next = excerpt_at(&within, start + 1);
		size_t stop = next == '%'   ? excerpt_find(&within, start, "%}")
			      : next == '{' ? sql_template_end(&within, start)
					    : start;

		if (stop > start + 2) {
			struct excerpt code =
				excerpt_slice(text, start + 2, stop);

			scan_code(scan, &code, CODE_JINJA);
		}
		start = stop > start ? stop : start + 1;
	}
}

/* Reports the value if all of it is one name. */
static bool read_whole_name(struct scan *scan, const struct excerpt *value,
			    const struct value_context *context)
{
	struct mention name = { .kind = context->kind,
				.written = context->written,
				.doubt = context->doubt };
	struct sql_token first = sql_token_at(value, 0);
	bool whole;

	if (!sql_token_is_name(&first))
		return false;
	mention_read(&name, value, first, true, &scan->subject->dotted);
	whole = sql_token_at(value, name.end).type == SQL_END;
	for (size_t i = 0; context->unquoted && i < name.count; i++)
		if (name.parts[i].style == PART_BARE)
			name.parts[i].style = PART_PATH;
	if (whole && (name.kind || name.count > 1))
		scan_mention(scan, value, &name);
	if (whole && context->use)
		scan_use(scan, &name);
	mention_release(&name);
	return whole;
}

static bool starts_code(const struct excerpt *value)
{
	static const char *const calls[] = { "source", "ref", NULL };
	struct sql_token first = sql_token_at(value, 0);

	return sql_token_among(value, &first, calls) &&
	       excerpt_at(value, first.end) == '(';
}

static bool is_path(const struct excerpt *value)
{
	return memchr(value->data, '/', value->length) &&
	       !memchr(value->data, ' ', value->length);
}

void scan_value(struct scan *scan, const struct excerpt *value,
		const struct value_context *context)
{
	if (value->depth > EXCERPT_MAX_DEPTH)
		return;
	scan_locations(scan, value, 0, value->length);
	if (context->is_sql || keyword_starts_sql(value)) {
		scan_sql(scan, value, context->doubt);
	} else if (read_whole_name(scan, value, context)) {
		scan_jinja(scan, value, 0, value->length);
	} else if (starts_code(value)) {
		scan_code(scan, value, CODE_JINJA);
	} else if (context->is_body) {
		scan_code(scan, value, CODE_PYTHON);
	} else if (!context->in_sql && !is_path(value)) {
		scan_sql(scan, value, "in text that may not be SQL");
	}
}
