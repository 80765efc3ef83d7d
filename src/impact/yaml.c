#include "config.h"

/* YAML: names and SQL in scalars, settings in mappings, and dbt's sources. */

#include "impact/scan.h"

#include <yaml.h>

#include "impact/settings.h"
#include "impact/value.h"

#define MAX_NESTING 128

/* An open mapping or sequence. */
struct level {
	bool mapping;
	bool flow;
	/* The key whose value is being read, or NULL while a key is due. */
	char *key;
	int key_column;
	struct settings settings;
	/* The value of "name". */
	struct part name;
	/* A source's tables, which wait for its schema. */
	struct settings *tables;
	struct strlist table_names;
	size_t table_count;
};

struct walk {
	/* One of these two is set. */
	struct scan *scan;
	struct dbt_sources *sources;
	const char *project;
	const struct excerpt *text;
	struct level *levels;
	size_t depth;
	/* libyaml counts characters: the last mark, in those and in bytes. */
	size_t characters;
	size_t bytes;
};

static size_t offset_of(struct walk *w, yaml_mark_t mark)
{
	const struct excerpt *text = w->text;

	for (; w->characters < mark.index && w->bytes < text->length;
	     w->characters++)
		do
			w->bytes++;
		while ((excerpt_at(text, w->bytes) & 0xc0) == 0x80);
	return w->bytes;
}

/* The level so many above the current one, or an empty one. */
static struct level *above(struct walk *w, size_t steps)
{
	return &w->levels[steps < w->depth ? w->depth - 1 - steps : 0];
}

static bool is_source(struct walk *w, size_t steps)
{
	return w->depth == steps + 4 && str_eq(w->levels[1].key, "sources");
}

static bool is_source_table(struct walk *w)
{
	return is_source(w, 2) && str_eq(above(w, 2)->key, "tables");
}

static struct part implied(const struct part *name, const char *key)
{
	struct part part = *name;

	part.text = xstrdup(name->text);
	part.style = PART_IMPLIED;
	part.key = key;
	return part;
}

static void keep_table(struct walk *w)
{
	struct level *table = above(w, 0), *source = above(w, 2);

	if (!table->settings.parts[SETTING_TABLE].text)
		settings_set(&table->settings, SETTING_TABLE,
			     implied(&table->name, "identifier"));
	*ARRAY_ADD(source->tables, source->table_count) = table->settings;
	strlist_add(&source->table_names, table->name.text);
	table->settings = (struct settings){ 0 };
}

static void record_source(struct walk *w, const struct level *level)
{
	const struct part *parts = level->settings.parts;
	struct dbt_source *source =
		ARRAY_ADD(w->sources->items, w->sources->count);

	source->name = xstrdup(level->name.text);
	source->database = xstrdup(parts[SETTING_CATALOG].text);
	source->schema = xstrdup(parts[SETTING_SCHEMA].text);
	source->project = xstrdup(w->project);
	for (size_t i = 0; i < level->table_count; i++)
		props_set(&source->identifiers, level->table_names.items[i],
			  level->tables[i].parts[SETTING_TABLE].text);
}

static void report_source(struct walk *w, const struct level *level)
{
	const struct part *parts = level->settings.parts;
	struct mention name = { .scattered = true, .dependent = true };

	if (parts[SETTING_CATALOG].text) {
		name.kind = KIND_CATALOG;
		mention_add(&name, &parts[SETTING_CATALOG]);
		scan_mention(w->scan, w->text, &name);
	}
	name.kind = KIND_SCHEMA;
	mention_add(&name, &parts[SETTING_SCHEMA]);
	scan_mention(w->scan, w->text, &name);
	name.kind = KIND_TABLE;
	for (size_t i = 0; i < level->table_count; i++) {
		mention_add(&name, &level->tables[i].parts[SETTING_TABLE]);
		scan_mention(w->scan, w->text, &name);
		mention_drop_last(&name);
	}
	mention_release(&name);
}

static void close_source(struct walk *w)
{
	struct level *level = above(w, 0);
	struct part *parts = level->settings.parts;

	if (parts[SETTING_DATABASE].text) {
		settings_set(&level->settings, SETTING_CATALOG,
			     parts[SETTING_DATABASE]);
		parts[SETTING_DATABASE].text = NULL;
	}
	if (!parts[SETTING_SCHEMA].text)
		settings_set(&level->settings, SETTING_SCHEMA,
			     implied(&level->name, "schema"));
	if (w->scan)
		report_source(w, level);
	else
		record_source(w, level);
}

static void close_level(struct walk *w)
{
	struct level *level = above(w, 0);

	if (level->name.text && is_source_table(w)) {
		keep_table(w);
	} else if (level->name.text && is_source(w, 0)) {
		close_source(w);
	} else if (w->scan) {
		for (size_t i = 1; i < w->depth; i++)
			settings_inherit(&level->settings,
					 &above(w, i)->settings);
		settings_report(&level->settings, w->scan, w->text);
	}
	for (size_t i = 0; i < level->table_count; i++)
		settings_release(&level->tables[i]);
	free(level->tables);
	strlist_release(&level->table_names);
	settings_release(&level->settings);
	free(level->name.text);
	str_set(&level->key, NULL);
	if (--w->depth)
		str_set(&above(w, 0)->key, NULL);
}

/* Where a scalar's own text lies: past its anchor, tag, quotes or header. */
static struct part locate(struct walk *w, const yaml_event_t *event)
{
	const struct excerpt *text = w->text;
	struct part part = { .style = PART_VALUE, .escaping = ESCAPING_PLAIN };
	char first;

	part.start = offset_of(w, event->start_mark);
	part.end = offset_of(w, event->end_mark);
	while ((first = excerpt_at(text, part.start)) == '&' || first == '!') {
		while ((unsigned char)excerpt_at(text, part.start) > ' ')
			part.start++;
		while (part.start < part.end &&
		       (unsigned char)text->data[part.start] <= ' ')
			part.start++;
	}
	if ((first == '"' || first == '\'') && part.start + 2 <= part.end) {
		part.quote = first;
		part.escaping =
			first == '"' ? ESCAPING_BACKSLASH : ESCAPING_DOUBLING;
		part.start++;
		part.end--;
	} else if (first == '|' || first == '>') {
		part.escaping = ESCAPING_NONE;
		part.start = excerpt_line_end(text, part.start);
	}
	if (part.start > part.end)
		part.start = part.end;
	return part;
}

static void read_text(struct walk *w, const struct part *part, bool is_table)
{
	struct value_context context = { .kind = is_table ? KIND_TABLE
							  : KIND_NONE };
	struct excerpt value =
		excerpt_begin(w->text, part->escaping, part->quote);

	if (part->quote)
		excerpt_add_escaped(&value, part->start, part->end);
	else
		excerpt_add(&value, part->start, part->end);
	scan_value(w->scan, &value, &context);
	excerpt_release(&value);
}

static char *setting_text(const yaml_event_t *event)
{
	struct excerpt value =
		excerpt_whole((const char *)event->data.scalar.value,
			      event->data.scalar.length);

	return part_read(&value, 0, value.length, PART_VALUE, '\0').text;
}

static void read_value(struct walk *w, const yaml_event_t *event)
{
	struct level *level = above(w, 0);
	const char *key = level->mapping ? level->key : above(w, 1)->key;
	enum setting setting =
		key ? setting_for_key(key, strlen(key)) : SETTING_COUNT;
	struct part part = locate(w, event);
	bool in_source = is_source(w, 0) || is_source_table(w), dotted;

	if (key && setting_is_prose(key, strlen(key)))
		return;
	part.text = setting_text(event);
	part.indent = level->flow ? -1 : level->key_column;
	dotted = strchr(part.text, '.') != NULL;
	if (level->mapping && in_source && str_eq(key, "name")) {
		free(level->name.text);
		level->name = part;
	} else if (level->mapping && setting != SETTING_COUNT && *part.text &&
		   part.escaping != ESCAPING_NONE &&
		   (in_source || !strpbrk(part.text, "./"))) {
		settings_set(&level->settings, setting, part);
		level->settings.custom_schema |=
			key[0] == '+' || str_eq(above(w, 1)->key, "config");
	} else {
		if (w->scan)
			read_text(w, &part, dotted && setting == SETTING_TABLE);
		free(part.text);
	}
}

static void read_scalar(struct walk *w, const yaml_event_t *event)
{
	struct level *level = above(w, 0);

	if (level->mapping && !level->key) {
		struct part key;

		level->key = xstrdup((const char *)event->data.scalar.value);
		level->key_column = (int)event->start_mark.column;
		/* Tables as keys, as in a list of grants. */
		key = locate(w, event);
		if (w->scan && strchr(level->key, '.'))
			read_text(w, &key, false);
		return;
	}
	read_value(w, event);
	str_set(&level->key, NULL);
}

/* Returns false if the document is nested too deeply. */
static bool read_event(struct walk *w, const yaml_event_t *event)
{
	struct level *level = above(w, 0);
	bool is_mapping = event->type == YAML_MAPPING_START_EVENT;

	switch (event->type) {
	case YAML_SCALAR_EVENT:
		read_scalar(w, event);
		break;
	case YAML_ALIAS_EVENT:
		str_set(&level->key, level->mapping && !level->key ? "" : NULL);
		break;
	case YAML_MAPPING_START_EVENT:
	case YAML_SEQUENCE_START_EVENT:
		level = ARRAY_ADD(w->levels, w->depth);
		level->mapping = is_mapping;
		level->flow = is_mapping && event->data.mapping_start.style ==
						    YAML_FLOW_MAPPING_STYLE;
		break;
	case YAML_MAPPING_END_EVENT:
	case YAML_SEQUENCE_END_EVENT:
		close_level(w);
		break;
	default:
		break;
	}
	return w->depth <= MAX_NESTING;
}

/* Returns false unless the whole text is YAML. */
static bool walk_text(struct walk *w)
{
	yaml_parser_t parser;
	yaml_event_t event;
	bool whole = false, going = true;

	if (!yaml_parser_initialize(&parser))
		abort();
	yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(
		&parser, (const unsigned char *)w->text->data, w->text->length);
	(void)ARRAY_ADD(w->levels, w->depth);
	while (going && !whole && yaml_parser_parse(&parser, &event)) {
		whole = event.type == YAML_STREAM_END_EVENT;
		going = read_event(w, &event);
		yaml_event_delete(&event);
	}
	while (w->depth)
		close_level(w);
	free(w->levels);
	yaml_parser_delete(&parser);
	return whole;
}

void scan_yaml(struct scan *scan, const struct excerpt *text)
{
	struct walk walk = { .scan = scan, .text = text };

	if (walk_text(&walk))
		return;
	/* Often a template of YAML. Each line may still show a name. */
	scan->problem = "not valid YAML, so read only as text";
	for (size_t at = walk.bytes; at < text->length;) {
		struct excerpt line =
			excerpt_slice(text, at, excerpt_line_end(text, at));

		scan_sql(scan, &line, "in a file that is not valid YAML");
		at += line.length + 1;
	}
}

void dbt_sources_read(struct dbt_sources *sources, const struct excerpt *text,
		      const char *project)
{
	struct walk walk = { .sources = sources,
			     .project = project,
			     .text = text };

	walk_text(&walk);
}
