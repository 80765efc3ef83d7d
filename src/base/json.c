#include "config.h"

#include "base/json.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "base/map.h"
#include "base/utf8.h"

/* cJSON keeps numbers as doubles, so a long integer is handed to it as a
 * string that starts with this byte, which UTF-8 never holds. */
#define LONG_MARK '\xff'
#define EXACT_DIGITS 15
/* cJSON spends some 100 bytes on each value, however short its text. */
#define MAX_VALUES 4000000

/* Returns the index after the string that opens at start, or 0. */
static size_t skip_string(const char *text, size_t length, size_t start,
			  struct error *err)
{
	size_t at = start + 1;

	for (; at < length && text[at] != '"'; at++) {
		if (!text[at] || text[at] == LONG_MARK ||
		    (text[at] == '\\' && length - at > 5 &&
		     memcmp(text + at, "\\u0000", 6) == 0)) {
			error_format(err, ERR_INVALID,
				     "JSON holds a NUL or a byte that is not "
				     "text at byte %zu",
				     at + 1);
			return 0;
		}
		at += text[at] == '\\';
	}
	return at < length ? at + 1 : length;
}

/* Leaves out empty if there is no long integer. */
static int mark_integers(const char *text, size_t length, struct buf *out,
			 struct error *err)
{
	size_t copied = 0;
	size_t values = 0;

	for (size_t at = 0, end; at < length; at = end) {
		bool integer = true;

		end = at + 1;
		if (text[at] == '"' &&
		    !(end = skip_string(text, length, at, err)))
			return -1;
		if ((text[at] == ',' || text[at] == '[' || text[at] == '{') &&
		    ++values > MAX_VALUES)
			return error_set(err, ERR_INVALID,
					 "JSON holds more than %s values",
					 str_number(MAX_VALUES).text);
		if (text[at] != '-' && (text[at] < '0' || text[at] > '9'))
			continue;
		for (; end < length && text[end] &&
		       strchr("0123456789.eE+-", text[end]);
		     end++)
			integer =
				integer && text[end] >= '0' && text[end] <= '9';
		if (integer && end - at > EXACT_DIGITS) {
			buf_add(out, text + copied, at - copied);
			buf_addf(out, "\"%c%.*s\"", LONG_MARK, (int)(end - at),
				 text + at);
			copied = end;
		}
	}
	if (copied)
		buf_add(out, text + copied, length - copied);
	return 0;
}

static void restore_integers(cJSON *node)
{
	for (; node; node = node->next) {
		if (cJSON_IsString(node) && node->valuestring[0] == LONG_MARK) {
			memmove(node->valuestring, node->valuestring + 1,
				strlen(node->valuestring));
			node->type = cJSON_Raw;
		}
		restore_integers(node->child);
	}
}

cJSON *json_parse(const char *text, size_t length, struct error *err)
{
	/* Every parse writes cJSON's global error position. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct buf marked = BUF_INIT;
	const char *end = NULL;
	cJSON *json = NULL;

	if (mark_integers(text, length, &marked, err) < 0)
		goto out;
	if (marked.length) {
		text = marked.data;
		length = marked.length;
	}
	pthread_mutex_lock(&lock);
	json = cJSON_ParseWithLengthOpts(text, length, &end, false);
	pthread_mutex_unlock(&lock);
	while (json && end < text + length && *end && strchr(" \t\r\n", *end))
		end++;
	if (!json || end != text + length) {
		error_format(err, ERR_INVALID, "malformed JSON near byte %zu",
			     end ? (size_t)(end - text) + 1 : 1);
		cJSON_Delete(json);
		json = NULL;
	} else if (marked.length) {
		restore_integers(json);
	}
out:
	buf_release(&marked);
	return json;
}

cJSON *json_get(const cJSON *object, const char *key)
{
	cJSON *node = cJSON_IsObject(object)
			      ? cJSON_GetObjectItemCaseSensitive(object, key)
			      : NULL;

	return cJSON_IsNull(node) ? NULL : node;
}

const char *json_str(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(json_get(object, key));
}

int64_t json_as_int(const cJSON *node, int64_t fallback)
{
	int64_t value;

	if (!node)
		return fallback;
	if (cJSON_IsNumber(node) && node->valuedouble > -9e18 &&
	    node->valuedouble < 9e18)
		return (int64_t)node->valuedouble;
	return str_to_int(node->valuestring, &value) ? value : fallback;
}

int64_t json_int(const cJSON *object, const char *key, int64_t fallback)
{
	return json_as_int(json_get(object, key), fallback);
}

bool json_bool(const cJSON *object, const char *key, bool fallback)
{
	const cJSON *node = json_get(object, key);

	return cJSON_IsBool(node) ? cJSON_IsTrue(node) : fallback;
}

void json_to_strlist(const cJSON *array, struct strlist *out)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, array)
		if (cJSON_IsString(item))
			strlist_add(out, item->valuestring);
}

void json_to_props(const cJSON *object, struct props *out)
{
	struct map known = { 0 };
	const cJSON *item;

	if (!cJSON_IsObject(object))
		return;
	for (size_t i = 0; i < out->count; i++)
		map_put(&known, out->items[i].key, NULL);
	cJSON_ArrayForEach(item, object) {
		char *value;

		if (cJSON_IsNull(item))
			continue;
		value = cJSON_IsString(item) ? xstrdup(item->valuestring)
					     : json_print(item);
		/* props_set() alone would take quadratic time. */
		if (map_put(&known, item->string, NULL)) {
			*ARRAY_ADD(out->items, out->count) =
				(struct prop){ xstrdup(item->string), value };
		} else {
			props_set(out, item->string, value);
			free(value);
		}
	}
	map_release(&known, NULL);
}

void json_add_str(cJSON *object, const char *key, const char *value)
{
	if (value)
		cJSON_AddStringToObject(object, key, value);
}

void json_add_int(cJSON *object, const char *key, int64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, value);
	cJSON_AddRawToObject(object, key, text);
}

void json_add_copy(cJSON *object, const char *key, const cJSON *value)
{
	if (value)
		cJSON_AddItemToObject(object, key,
				      cJSON_Duplicate(value, true));
}

cJSON *json_append_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();

	cJSON_AddItemToArray(array, object);
	return object;
}

cJSON *json_from_strings(char *const *items, size_t count)
{
	cJSON *array = cJSON_CreateArray();

	for (size_t i = 0; i < count; i++)
		cJSON_AddItemToArray(array, cJSON_CreateString(items[i]));
	return array;
}

cJSON *json_from_props(const struct props *props)
{
	cJSON *object = cJSON_CreateObject();

	for (size_t i = 0; i < props->count; i++)
		json_add_str(object, props->items[i].key,
			     props->items[i].value);
	return object;
}

char *json_print(const cJSON *node)
{
	char *text = node ? cJSON_PrintUnformatted(node) : NULL;

	return text ? text : xstrdup("null");
}

char *json_print_safe(const cJSON *node)
{
	struct buf out = BUF_INIT;
	char *text = json_print(node);
	size_t length = strlen(text);
	size_t copied = 0;

	for (size_t at = 0, size; at < length; at += size) {
		int32_t c;

		size = utf8_next(text + at, length - at, &c);
		if (!utf8_is_unsafe(c))
			continue;
		buf_add(&out, text + copied, at - copied);
		buf_addf(&out, "\\u%04x", c < 0 ? 0xfffd : (unsigned)c);
		copied = at + size;
	}
	buf_puts(&out, text + copied);
	free(text);
	return buf_detach(&out);
}
