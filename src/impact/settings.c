#include "config.h"

#include "impact/settings.h"

#include <ctype.h>

#define KEY_LIMIT 64

/* In lower case and without separators: "+schema" and defaultSchema become
 * "schema" and "defaultschema". */
static void normalise(const char *key, size_t length, char out[KEY_LIMIT])
{
	size_t kept = 0;

	for (size_t i = length >= KEY_LIMIT ? length - KEY_LIMIT + 1 : 0;
	     i < length; i++)
		if (isalnum((unsigned char)key[i]))
			out[kept++] = (char)tolower((unsigned char)key[i]);
	out[kept] = '\0';
}

enum setting setting_for_key(const char *key, size_t length)
{
	static const struct {
		const char *ending;
		enum setting setting;
	} endings[] = {
		{ "metalake", SETTING_METALAKE },
		{ "catalog", SETTING_CATALOG },
		{ "database", SETTING_DATABASE },
		{ "db", SETTING_DATABASE },
		{ "schema", SETTING_SCHEMA },
		{ "namespace", SETTING_SCHEMA },
		{ "dataset", SETTING_SCHEMA },
		{ "table", SETTING_TABLE },
		{ "identifier", SETTING_TABLE },
		{ "alias", SETTING_TABLE },
	};
	char word[KEY_LIMIT];

	normalise(key, length, word);
	if (str_ends(word, "name"))
		word[strlen(word) - 4] = '\0';
	else if (str_ends(word, "id"))
		word[strlen(word) - 2] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (str_ends(word, endings[i].ending))
			return endings[i].setting;
	return SETTING_COUNT;
}

bool setting_is_prose(const char *key, size_t length)
{
	static const char *const keys[] = { "description", "comment", "doc",
					    "docmd",	   "help",    "title",
					    "summary",	   "message", NULL };
	char word[KEY_LIMIT];

	normalise(key, length, word);
	return str_among(word, keys);
}

void settings_set(struct settings *settings, enum setting setting,
		  struct part part)
{
	free(settings->parts[setting].text);
	settings->parts[setting] = part;
}

void settings_inherit(struct settings *settings, const struct settings *outer)
{
	for (int i = SETTING_CATALOG; i <= SETTING_SCHEMA; i++)
		if (!settings->parts[i].text)
			settings->parts[i].text = xstrdup(outer->parts[i].text);
}

static const struct part *given(const struct settings *settings,
				enum setting setting)
{
	return settings->parts[setting].text ? &settings->parts[setting] : NULL;
}

/* Reports the name that the parts, of which some may be NULL, make up. */
static void report(struct scan *scan, const struct excerpt *text,
		   enum kind kind, const struct part *const *parts,
		   size_t count, const char *doubt)
{
	struct mention name = { .kind = kind,
				.doubt = doubt,
				.scattered = true,
				.dependent = true };

	for (size_t i = 0; i < count; i++)
		if (parts[i])
			mention_add(&name, parts[i]);
	scan_mention(scan, text, &name);
	mention_release(&name);
}

void settings_report(const struct settings *settings, struct scan *scan,
		     const struct excerpt *text)
{
	const struct part *metalake = given(settings, SETTING_METALAKE);
	const struct part *database = given(settings, SETTING_DATABASE);
	const struct part *parts[] = { given(settings, SETTING_CATALOG),
				       given(settings, SETTING_SCHEMA),
				       given(settings, SETTING_TABLE) };
	const char *doubt = NULL;

	if (database && !parts[0] &&
	    (parts[1] || subject_catalog(scan->subject, database->text)))
		parts[0] = database;
	else if (database && !parts[1])
		parts[1] = database;
	if (!parts[0] && settings->custom_schema)
		doubt = "dbt may put the target's schema before it";
	else if (!parts[0] && !parts[2])
		doubt = "a setting without a catalog";

	if (metalake)
		report(scan, text, KIND_METALAKE, &metalake, 1, NULL);
	if (parts[0] && !strchr(parts[0]->text, TEMPLATE_MARK))
		report(scan, text, KIND_CATALOG, parts, 1, NULL);
	if (parts[1] && !strchr(parts[1]->text, TEMPLATE_MARK))
		report(scan, text, KIND_SCHEMA, parts, 2, doubt);
	if (parts[2] && !strchr(parts[2]->text, TEMPLATE_MARK)) {
		if (!parts[1])
			doubt = "schema unknown";
		report(scan, text, KIND_TABLE, parts[1] ? parts : parts + 2,
		       parts[1] ? 3 : 1, doubt);
	}
}

void settings_release(struct settings *settings)
{
	for (int i = 0; i < SETTING_COUNT; i++)
		free(settings->parts[i].text);
	*settings = (struct settings){ 0 };
}
