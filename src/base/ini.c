#include "config.h"

#include "base/ini.h"

#include <ini.h>

#include "base/file.h"

#define MAX_FILE ((size_t)1 << 20)

/* inih cuts long lines and section titles, and reports no empty section. So
 * it is given one short line at a time, for the key alone; sections and values
 * are taken from the whole line. */
static int take_key(void *user, const char *section UNUSED, const char *name,
		    const char *value UNUSED)
{
	str_set(user, name);
	return 1;
}

static char *parse_value(const char *text)
{
	char *value = xstrdup(text);
	size_t length;

	for (char *c = value; *c; c++) {
		if ((*c == ' ' || *c == '\t') &&
		    (c[1] == ';' || (c[1] == '#' && strchr(" \t", c[2])))) {
			*c = '\0';
			break;
		}
	}
	length = strlen(str_trim(value));
	if (length >= 2 && *value == '"' &&
	    strchr(value + 1, '"') == value + length - 1) {
		memmove(value, value + 1, length - 2);
		value[length - 2] = '\0';
	}
	return value;
}

static void add_section(struct ini *ini, const char *title, size_t length,
			int line)
{
	struct ini_section *section = ARRAY_ADD(ini->sections, ini->count);

	section->title = str_trim(xstrndup(title, length));
	section->line = line;
}

static int parse_line(struct ini *ini, const char *text, int line,
		      size_t indent, struct error *err)
{
	size_t split = strcspn(text, "=:");
	struct ini_section *section;
	char *name = NULL;
	char *head;

	if (!*text || *text == ';' || *text == '#')
		return 0;
	if (*text == '[') {
		if (!strchr(text, ']'))
			return error_set(
				err, ERR_INVALID,
				"%s:%d: the section's title lacks its ']'",
				ini->file, line);
		add_section(ini, text + 1, strcspn(text + 1, "]"), line);
		return 0;
	}
	head = xstrndup(text, split + 1);
	ini_parse_string(head, take_key, &name);
	free(head);
	if (str_empty(name)) {
		free(name);
		/* The line itself might be a secret. */
		return error_set(err, ERR_INVALID,
				 "%s:%d: expected 'key = value' or '[section]'",
				 ini->file, line);
	}
	if (!ini->count)
		add_section(ini, "", 0, line);
	section = &ini->sections[ini->count - 1];
	*ARRAY_ADD(section->keys, section->count) =
		(struct ini_key){ str_lower(name),
				  parse_value(text + split + 1), line, indent };
	return 0;
}

/* Text pasted from a web page brings no-break spaces along. */
static void replace_hard_spaces(char *text)
{
	while ((text = strstr(text, "\xc2\xa0"))) {
		*text++ = ' ';
		memmove(text, text + 1, strlen(text));
	}
}

int ini_load(const char *file, struct ini *out, struct error *err)
{
	struct buf text = BUF_INIT;
	int rc = 0;
	int line = 0;

	*out = (struct ini){ .file = xstrdup(file) };
	if (file_read_text(file, MAX_FILE, &text, err) < 0)
		rc = err->code == ERR_NOT_FOUND ? 0 : -1;
	for (const char *at = text.data; rc == 0 && *at;) {
		size_t length = strcspn(at, "\n");
		char *copy = xstrndup(at, length);

		replace_hard_spaces(copy);
		rc = parse_line(out, str_trim(copy), ++line, strspn(at, " \t"),
				err);
		free(copy);
		at += length + (at[length] != '\0');
	}
	buf_release(&text);
	return rc;
}

void ini_release(struct ini *ini)
{
	for (size_t i = 0; i < ini->count; i++) {
		struct ini_section *section = &ini->sections[i];

		for (size_t k = 0; k < section->count; k++) {
			free(section->keys[k].name);
			free(section->keys[k].value);
		}
		free(section->keys);
		free(section->title);
	}
	free(ini->sections);
	free(ini->file);
	*ini = (struct ini){ 0 };
}

const struct ini_section *ini_find(const struct ini *ini, const char *title)
{
	for (size_t i = 0; i < ini->count; i++)
		if (str_eq(ini->sections[i].title, title))
			return &ini->sections[i];
	return NULL;
}

const char *ini_section_name(const struct ini_section *section,
			     const char *word)
{
	size_t length = strcspn(section->title, " \t");
	char *first = xstrndup(section->title, length);
	bool matches = str_case_eq(first, word);

	free(first);
	return matches ? section->title + length +
				 strspn(section->title + length, " \t")
		       : NULL;
}

const char *ini_get(const struct ini_section *section, const char *key)
{
	for (size_t i = section ? section->count : 0; i > 0; i--)
		if (str_eq(section->keys[i - 1].name, key))
			return section->keys[i - 1].value;
	return NULL;
}

static bool is_known(const char *key, const char *const *known)
{
	for (; *known; known++)
		if (str_ends(*known, "*")
			    ? strncmp(key, *known, strlen(*known) - 1) == 0
			    : str_eq(key, *known))
			return true;
	return false;
}

int ini_check_keys(const struct ini *ini, const struct ini_section *section,
		   const char *const *known, struct error *err)
{
	for (size_t i = 0; i < section->count; i++) {
		const struct ini_key *key = &section->keys[i];

		if (!is_known(key->name, known))
			return error_set(err, ERR_INVALID,
					 "%s:%d: unknown key '%s' in [%s]; the "
					 "nearest known one is '%s'",
					 ini->file, key->line, key->name,
					 section->title,
					 str_nearest(key->name, known));
	}
	return 0;
}
