#include "config.h"

#include "publish/compare.h"

#include "base/file.h"
#include "base/secret.h"
#include "lake/spark.h"
#include "publish/delta.h"

static void PRINTF(3, 4)
	refuse(struct row *row, enum table_status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	row->error = xvasprintf(fmt, args);
	va_end(args);
	row->status = status;
}

/* Two catalogs may write one type as "long" and "bigint". */
static bool same_field(const struct field *a, const struct field *b)
{
	struct error ignored;
	cJSON *json_a = spark_field_json(a, &ignored);
	cJSON *json_b = spark_field_json(b, &ignored);
	bool same = str_eq(a->name, b->name) && a->required == b->required &&
		    (str_eq(a->type, b->type) ||
		     cJSON_Compare(json_get(json_a, "type"),
				   json_get(json_b, "type"), true));

	cJSON_Delete(json_a);
	cJSON_Delete(json_b);
	return same;
}

bool comparison_is_current(const struct entry *source,
			   const struct entry *published)
{
	/* An Iceberg table's metadata file says all. */
	if (!str_eq(source->format, published->format) ||
	    str_eq(source->format, "iceberg"))
		return str_eq(source->format, published->format) &&
		       location_eq(source->metadata_location,
				   published->metadata_location);
	if (!location_eq(source->location, published->location) ||
	    source->fields.count != published->fields.count)
		return false;
	for (size_t i = 0; i < source->fields.count; i++)
		if (!same_field(&source->fields.items[i],
				&published->fields.items[i]))
			return false;
	return true;
}

static bool check_source(const struct comparison *comparison, struct row *row)
{
	const struct publish_terms *terms = &comparison->terms;
	const struct entry *table = row->source;
	const struct error *fault = site_fault(&comparison->source, table);
	bool iceberg = str_eq(table->format, "iceberg");
	struct error err;

	if (fault)
		refuse(row, TABLE_FAILED, "cannot read it in the source: %s",
		       fault->message);
	else if (iceberg ? !terms->iceberg
			 : !terms->delta || !str_eq(table->format, "delta"))
		refuse(row, TABLE_SKIPPED,
		       "its format is %s, and %s takes only %s tables",
		       table->format ? table->format : "unknown",
		       comparison->target.be->title,
		       !terms->delta	? "Iceberg"
		       : terms->iceberg ? "Iceberg and Delta"
					: "Delta");
	else if (!(iceberg ? table->metadata_location : table->location))
		refuse(row, TABLE_FAILED, "the source does not tell its %s",
		       iceberg ? "metadata file" : "location");
	else if (rules_check(&comparison->target.table_rules, table->name,
			     &err) < 0)
		refuse(row, TABLE_FAILED, "%s cannot take its name: %s",
		       comparison->target.be->title, err.message);
	return !row->error;
}

static void check_target(const struct comparison *comparison, struct row *row)
{
	const struct site *target = &comparison->target;
	const struct entry *there = site_find(target, row->source->name);
	const struct row *twin = comparison_find(comparison, row->source->name);
	const char *holder = marks_holder(&target->schema.properties);
	struct path path = path_child(&target->path,
				      there ? there->name : row->source->name);
	enum tenure tenure =
		there ? site_tenure(target, comparison->integration, there)
		      : TENURE_OWNED;

	if (comparison->locked_out && there)
		refuse(row, TABLE_COLLISION,
		       "collides with the %s '%s', in a namespace that the "
		       "integration '%s' holds",
		       kind_name(there->kind), name_text(&path).text, holder);
	else if (comparison->locked_out)
		refuse(row, TABLE_COLLISION,
		       "collides with the namespace '%s', which the "
		       "integration '%s' holds",
		       name_text(&target->path).text, holder);
	else if (twin && twin->status == TABLE_PUBLISHED)
		refuse(row, TABLE_COLLISION,
		       "collides with the source's '%s', since %s ignores "
		       "letter case",
		       twin->source->name, target->be->title);
	else if (tenure == TENURE_FOREIGN)
		refuse(row, TABLE_COLLISION,
		       "collides with the %s '%s', which this integration does "
		       "not own",
		       kind_name(there->kind), name_text(&path).text);
	else if (tenure == TENURE_UNKNOWN)
		refuse(row, TABLE_FAILED, "cannot read '%s': %s",
		       name_text(&path).text,
		       site_fault(target, there)->message);
	else if ((row->published = there))
		row->action = comparison_is_current(row->source, there)
				      ? ROW_NOTHING
				      : ROW_REFRESH;
	else
		row->action = ROW_PUBLISH;
	path_release(&path);
}

static void add_row(struct comparison *comparison, struct entry *table)
{
	struct row *row = &comparison->rows[comparison->count++];
	const struct row *twin = comparison_find(comparison, table->name);
	char *key = site_key(&comparison->target, table->name);

	row->source = table;
	secret_hide_props(&table->properties, NULL);
	if (str_eq(table->format, "delta"))
		delta_read_fields(table);
	if (check_source(comparison, row))
		check_target(comparison, row);
	if (!twin || twin->status != TABLE_PUBLISHED)
		map_put(&comparison->index, key, row);
	free(key);
}

static void find_conflict(struct comparison *comparison)
{
	const struct site *target = &comparison->target;
	const struct props *marks = &target->schema.properties;
	const char *first = NULL;
	size_t foreign = 0;

	comparison->locked_out = marks_holder(marks) &&
				 !marks_held_by(marks, comparison->integration);
	for (size_t i = 0; i < target->listing.count; i++) {
		const struct entry *entry = &target->listing.entries[i];

		if (kind_is_relation(entry->kind) &&
		    site_tenure(target, comparison->integration, entry) ==
			    TENURE_FOREIGN &&
		    !foreign++)
			first = entry->name;
	}
	if (comparison->locked_out)
		comparison->conflict =
			xasprintf("the namespace '%s' is held by the "
				  "integration '%s' (%s)",
				  name_text(&target->path).text,
				  marks_holder(marks), marks_source(marks));
	else if (foreign)
		comparison->conflict =
			xasprintf("the namespace '%s' holds %zu table%s that "
				  "this integration does not own: '%s'%s",
				  name_text(&target->path).text, foreign,
				  str_plural(foreign), first,
				  foreign > 1 ? " and more" : "");
}

int comparison_make(const struct session *home,
		    const struct integration *integration,
		    struct comparison *out, struct error *err)
{
	struct site *source = &out->source;
	struct path catalog;

	out->integration = integration;
	if (site_load(home, &integration->from, false, source, err) < 0)
		return -1;
	/* That is no empty listing: it may have been renamed. */
	if (!source->exists)
		return error_set(err, ERR_SERVER,
				 "the source %s:%s does not exist",
				 integration->from.connection,
				 name_text(&source->path).text);
	if (site_load(home, &integration->to, true, &out->target, err) < 0 ||
	    site_check_whole(&out->target, err) < 0)
		return -1;
	catalog = path_head(&out->target.path, DEPTH_CATALOG);
	if (backend_publish_terms(out->target.be, &catalog, &out->terms, err) <
	    0)
		return -1;
	find_conflict(out);
	out->rows = xcalloc(source->listing.count, sizeof(*out->rows));
	for (size_t i = 0; i < source->listing.count; i++)
		if (source->listing.entries[i].kind == KIND_TABLE)
			add_row(out, &source->listing.entries[i]);
	return 0;
}

void comparison_release(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->count; i++)
		free(comparison->rows[i].error);
	free(comparison->rows);
	free(comparison->conflict);
	map_release(&comparison->index, NULL);
	site_release(&comparison->source);
	site_release(&comparison->target);
	*comparison = (struct comparison){ 0 };
}

const struct row *comparison_find(const struct comparison *comparison,
				  const char *name)
{
	char *key = site_key(&comparison->target, name);
	const struct row *row = map_get(&comparison->index, key);

	free(key);
	return row;
}

bool comparison_is_gone(const struct comparison *comparison, const char *name)
{
	const struct site *source = &comparison->source;
	const struct row *row = comparison_find(comparison, name);
	struct error err = { 0 };
	struct entry entry;
	struct path path;
	bool gone;
	int found;

	if (row)
		return row->status == TABLE_SKIPPED;
	if (source->listing.state != LISTING_COMPLETE)
		return false;
	/* A lost privilege, or a rename between two pages, hides a table from
	 * a listing that looks complete. */
	path = path_child(&source->path, name);
	found = backend_find(source->be, KIND_TABLE, &path, &entry, &err);
	gone = found ? entry.kind == KIND_VIEW : err.status != 403;
	entry_release(&entry);
	path_release(&path);
	return gone;
}

struct path comparison_path(const struct comparison *comparison,
			    const struct row *row)
{
	char *name = rules_stored(&comparison->target.table_rules,
				  row->published ? row->published->name
						 : row->source->name);
	struct path path = path_child(&comparison->target.path, name);

	free(name);
	return path;
}

void comparison_claim(const struct comparison *comparison, struct props *out)
{
	const struct site *target = &comparison->target;
	const struct props *marks = &target->schema.properties;
	struct map tokens = { 0 };

	if (comparison->locked_out)
		return;
	marks_tokens(marks, &tokens);
	for (size_t i = 0; i < comparison->count; i++) {
		const struct row *row = &comparison->rows[i];

		if (row->status == TABLE_PUBLISHED)
			map_put(&tokens, site_token(target, row->source).text,
				NULL);
	}
	/* Someone else's schema is left unmarked until a table goes there. It
	 * may even be the source itself, reached by another connection. */
	if (tokens.count || !target->exists || marks_holder(marks))
		marks_make(marks, comparison->integration, !target->exists,
			   &tokens, out);
	map_release(&tokens, NULL);
}
