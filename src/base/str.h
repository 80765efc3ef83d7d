#ifndef LAKEWALK_BASE_STR_H
#define LAKEWALK_BASE_STR_H

/* Strings, lists of strings and key-value lists. Lists start zeroed and own
 * their strings. */

#include <string.h>

#include "base/alloc.h"

/* These five take NULL, which equals only NULL. */
bool str_eq(const char *a, const char *b);
bool str_case_eq(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
bool str_empty(const char *text);

/* Frees *slot and stores a copy of text, which may be NULL. */
void str_set(char **slot, const char *text);
/* Cuts ASCII white space from both ends, in place. */
char *str_trim(char *text);
/* Lowers ASCII letters, in place. */
char *str_lower(char *text);
/* The whole text must be a decimal number. */
bool str_to_int(const char *text, int64_t *value);
/* true/false, yes/no, on/off or 1/0, in any letter case. */
bool str_to_bool(const char *text, bool *value);
/* FNV-1a. Its values are stored, so it never changes. */
uint64_t str_hash(const char *text);
/* The candidate that is fewest edits away; the list ends with NULL. */
const char *str_nearest(const char *word, const char *const *candidates);
/* Whether a list that ends with NULL holds the word. */
bool str_among(const char *word, const char *const *list);
/* "s" unless the count is one. */
const char *str_plural(size_t count);

struct number_text {
	char text[32];
};
/* "1,284". Use as str_number(n).text within one expression. */
struct number_text str_number(uint64_t number);
/* str_hash() as 16 hexadecimal digits, which are stored too. */
struct number_text str_digest(const char *text);

struct strlist {
	char **items;
	size_t count;
};

void strlist_add(struct strlist *list, const char *text);
void strlist_addf(struct strlist *list, const char *fmt, ...) PRINTF(2, 3);
/* Adds the text unless it is there already. */
void strlist_add_once(struct strlist *list, const char *text);
/* Adds the trimmed, non-empty pieces between any of the separators. */
void strlist_split(struct strlist *list, const char *text,
		   const char *separators);
bool strlist_has(const struct strlist *list, const char *text);
/* The caller frees the result. */
char *strlist_join(const struct strlist *list, const char *separator);
void strlist_sort(struct strlist *list);
void strlist_release(struct strlist *list);

struct prop {
	char *key;
	char *value;
};

struct props {
	struct prop *items;
	size_t count;
};

/* Copies both. A NULL value removes the key. */
void props_set(struct props *props, const char *key, const char *value);
const char *props_get(const struct props *props, const char *key);
/* Sets every key of from in props. */
void props_merge(struct props *props, const struct props *from);
void props_release(struct props *props);

#endif
