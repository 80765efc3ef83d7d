#ifndef LAKEWALK_BASE_INI_H
#define LAKEWALK_BASE_INI_H

/* An INI file, however it was saved. Keys are in lower case. */

#include "base/error.h"
#include "base/str.h"

struct ini_key {
	char *name;
	char *value;
	int line;
	size_t indent;
};

struct ini_section {
	/* The text between the brackets; "" before the first section. */
	char *title;
	int line;
	struct ini_key *keys;
	size_t count;
};

struct ini {
	char *file;
	struct ini_section *sections;
	size_t count;
};

/* A missing file reads as an empty one. Release out even after a failure. */
int ini_load(const char *file, struct ini *out, struct error *err);
void ini_release(struct ini *ini);

const struct ini_section *ini_find(const struct ini *ini, const char *title);
/* For the title "rule staging" and the word "rule", in any case: "staging".
 * "" if the title is the word alone, NULL if it starts otherwise. */
const char *ini_section_name(const struct ini_section *section,
			     const char *word);
/* The last value of a key, or NULL. The section may be NULL. */
const char *ini_get(const struct ini_section *section, const char *key);
/* Fails on a key that is not in known, which ends with NULL, naming its line
 * and the nearest known one. "header.*" admits any key with that start. */
int ini_check_keys(const struct ini *ini, const struct ini_section *section,
		   const char *const *known, struct error *err);

#endif
