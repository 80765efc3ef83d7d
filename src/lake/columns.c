#include "config.h"

#include "lake/columns.h"

#include <strings.h>

#include "base/buf.h"

#define SPACES " \t\r\n"
#define MAX_TYPE_NESTING 64

static void skip_spaces(const char **at)
{
	*at += strspn(*at, SPACES);
}

/* Passes a word in any letter case, and the spaces after it. */
static bool take_word(const char **at, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(*at, word, length) != 0 ||
	    !strchr(SPACES ",'", (*at)[length]))
		return false;
	*at += length;
	skip_spaces(at);
	return true;
}

/* Passes quoted text, in which the quote is doubled; out may be NULL. */
static int take_quoted(const char **at, struct buf *out, struct error *err)
{
	const char quote = **at;

	for (const char *p = *at + 1; *p; p++) {
		if (*p == quote && *++p != quote) {
			*at = p;
			return 0;
		}
		if (out)
			buf_putc(out, *p);
	}
	return error_set(err, ERR_INVALID, "a closing %c is missing", quote);
}

static int take_name(const char **at, struct buf *name, struct error *err)
{
	skip_spaces(at);
	if (**at == '`' || **at == '"') {
		if (take_quoted(at, name, err) < 0)
			return -1;
	} else {
		buf_add(name, *at, strcspn(*at, SPACES ":,<>()"));
		*at += name->length;
	}
	skip_spaces(at);
	if (**at == ':')
		(*at)++;
	skip_spaces(at);
	return name->length ? 0
			    : error_set(err, ERR_INVALID, "a name is missing");
}

static bool ends_type(const char *at)
{
	if (!*at || *at == ',')
		return true;
	if (!strchr(SPACES, *at))
		return false;
	skip_spaces(&at);
	return take_word(&at, "not") || take_word(&at, "comment");
}

static int take_type(const char **at, struct buf *type, struct error *err)
{
	char closers[MAX_TYPE_NESTING];
	const char *start = *at;
	size_t depth = 0;

	while (**at && (depth || !ends_type(*at))) {
		char c = **at;

		if (c == '`' || c == '"' || c == '\'') {
			if (take_quoted(at, NULL, err) < 0)
				return -1;
			continue;
		}
		if (c == '<' || c == '(') {
			if (depth == MAX_TYPE_NESTING)
				return error_set(err, ERR_INVALID,
						 "types nest at most %d deep",
						 MAX_TYPE_NESTING);
			closers[depth++] = c == '<' ? '>' : ')';
		} else if ((c == '>' || c == ')') &&
			   (!depth || closers[--depth] != c)) {
			return error_set(err, ERR_INVALID,
					 "unexpected '%c' in the type", c);
		}
		(*at)++;
	}
	if (depth)
		return error_set(err, ERR_INVALID, "a closing '%c' is missing",
				 closers[depth - 1]);
	buf_add(type, start, (size_t)(*at - start));
	while (type->length && strchr(SPACES, type->data[type->length - 1]))
		buf_truncate(type, type->length - 1);
	if (!type->length)
		return error_set(err, ERR_INVALID,
				 "the type is missing: write NAME:TYPE");
	return 0;
}

static int take_options(const char **at, struct field *field, struct error *err)
{
	for (skip_spaces(at); **at && **at != ','; skip_spaces(at)) {
		struct buf comment = BUF_INIT;
		bool negated = take_word(at, "not");
		int rc;

		if (negated && take_word(at, "null")) {
			field->required = true;
			continue;
		}
		if (negated || !take_word(at, "comment") || **at != '\'')
			return error_set(err, ERR_INVALID,
					 "only NOT NULL and COMMENT 'text' may "
					 "follow the type");
		rc = take_quoted(at, &comment, err);
		str_set(&field->comment, comment.data);
		buf_release(&comment);
		if (rc < 0)
			return -1;
	}
	return 0;
}

static int take_field(const char **at, struct fields *out, struct error *err)
{
	struct buf name = BUF_INIT, type = BUF_INIT;
	int rc = take_name(at, &name, err);

	if (rc == 0 && fields_find(out, name.data))
		rc = error_set(err, ERR_INVALID, "it occurs twice");
	if (rc == 0)
		rc = take_type(at, &type, err);
	if (rc == 0)
		rc = take_options(at, fields_add(out, name.data, type.data),
				  err);
	if (rc < 0 && name.length)
		error_format_prefix(err, "field '%s'", name.data);
	else if (rc < 0)
		error_format_prefix(err, "field %zu", out->count + 1);
	buf_release(&name);
	buf_release(&type);
	return rc;
}

int columns_parse(const char *text, struct fields *out, struct error *err)
{
	do {
		if (take_field(&text, out, err) < 0)
			return -1;
	} while (*text++ == ',');
	return 0;
}
