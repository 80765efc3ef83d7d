#include "config.h"

#include "backend/unity/statement.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/trace.h"
#include "base/url.h"
#include "lake/spark.h"

#define STATEMENTS "/api/2.0/sql/statements"
/* A stopped warehouse takes minutes to start. */
#define PATIENCE_MS ((int64_t)10 * 60 * 1000)
#define FIRST_PAUSE_MS 100
#define LONGEST_PAUSE_MS 3200

static const char *warehouse(const struct unity *unity)
{
	return props_get(&unity->workspace, "warehouse_id");
}

bool statement_is_possible(const struct unity *unity)
{
	return warehouse(unity) != NULL;
}

int statement_check(const struct unity *unity, const char *deed,
		    struct error *err)
{
	if (statement_is_possible(unity))
		return 0;
	return error_set(err, ERR_UNSUPPORTED,
			 "Databricks %s only by SQL: set the connection's "
			 "'warehouse_id' to a SQL warehouse",
			 deed);
}

static void add_identifier(struct buf *sql, const char *name)
{
	buf_putc(sql, '`');
	for (; *name; name++) {
		if (*name == '`')
			buf_putc(sql, '`');
		buf_putc(sql, *name);
	}
	buf_putc(sql, '`');
}

static void add_name(struct buf *sql, const struct path *path)
{
	for (size_t i = DEPTH_METALAKE; i < path->count; i++) {
		buf_putc(sql, i == DEPTH_METALAKE ? ' ' : '.');
		add_identifier(sql, path->segments[i]);
	}
}

static void add_string(struct buf *sql, const char *text)
{
	buf_putc(sql, '\'');
	for (; *text; text++) {
		if (*text == '\'' || *text == '\\')
			buf_putc(sql, '\\');
		buf_putc(sql, *text);
	}
	buf_putc(sql, '\'');
}

static void add_comment(struct buf *sql, const char *comment)
{
	if (!comment)
		return;
	buf_puts(sql, " COMMENT ");
	add_string(sql, comment);
}

static const char *state_of(const cJSON *reply)
{
	return json_str(json_get(reply, "status"), "state");
}

static bool is_running(const cJSON *reply)
{
	return str_eq(state_of(reply), "PENDING") ||
	       str_eq(state_of(reply), "RUNNING");
}

static int outcome(const cJSON *reply, struct error *err)
{
	static const struct {
		const char *words;
		enum error_code means;
	} classes[] = {
		{ "ALREADY_EXISTS", ERR_EXISTS },
		{ "TABLE_OR_VIEW_NOT_FOUND", ERR_NOT_FOUND },
		{ "SCHEMA_NOT_FOUND", ERR_NOT_FOUND },
		{ "PERMISSION_DENIED", ERR_DENIED },
		{ "INSUFFICIENT_PERMISSIONS", ERR_DENIED },
		{ "PARSE_SYNTAX_ERROR", ERR_INVALID },
	};
	const char *message = json_str(
		json_get(json_get(reply, "status"), "error"), "message");

	if (str_eq(state_of(reply), "SUCCEEDED"))
		return 0;
	if (!message)
		message = "the SQL statement did not finish";
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (strstr(message, classes[i].words))
			return error_set(err, classes[i].means, "%s", message);
	error_format(err, ERR_SERVER, "%s", message);
	err->uncertain = true;
	return -1;
}

/* Left queued, it would run later, when nobody is watching. */
static void abandon(struct unity *unity, const char *target)
{
	struct cancel *flag = cancel_bind(NULL);
	char *cancel = xasprintf("%s/cancel", target);
	struct error ignored;

	if (http_json(unity->http, "POST", cancel, NULL, NULL, &ignored) < 0)
		trace_add(TRACE_NOTICE, "a SQL statement may still run: %s",
			  ignored.message);
	free(cancel);
	cancel_bind(flag);
}

/* Replaces *reply with the statement's last state. */
static int await(struct unity *unity, cJSON **reply, struct error *err)
{
	const char *id = json_str(*reply, "statement_id");
	int64_t deadline = clock_monotonic() + PATIENCE_MS;
	int64_t pause = FIRST_PAUSE_MS;
	struct buf target = BUF_INIT;
	int rc = 0;

	trace_add(TRACE_NOTICE, "waiting for the SQL warehouse '%s'",
		  warehouse(unity));
	buf_puts(&target, STATEMENTS "/");
	url_encode(&target, id ? id : "");
	while (rc == 0 && is_running(*reply)) {
		cJSON_Delete(*reply);
		*reply = NULL;
		if (clock_monotonic() > deadline)
			rc = error_set(err, ERR_UNAVAILABLE,
				       "the SQL warehouse did not finish in %s",
				       clock_span(PATIENCE_MS).text);
		else if (cancel_sleep(pause, err) < 0)
			rc = -1;
		else
			rc = http_json(unity->http, "GET", target.data, NULL,
				       reply, err);
		if (pause < LONGEST_PAUSE_MS)
			pause *= 2;
	}
	if (rc < 0) {
		abandon(unity, target.data);
		err->uncertain = true;
	}
	buf_release(&target);
	return rc;
}

/* Sends sql and releases it. */
static int run(struct unity *unity, struct buf *sql, struct error *err)
{
	cJSON *reply = NULL;
	cJSON *body;
	int rc;

	/* Spark replaces ${name} before it parses, even between quotes. */
	if (strstr(sql->data, "${")) {
		buf_release(sql);
		return error_set(err, ERR_INVALID,
				 "Databricks SQL would take '${' for the start "
				 "of a variable");
	}
	body = cJSON_CreateObject();
	json_add_str(body, "warehouse_id", warehouse(unity));
	json_add_str(body, "statement", sql->data);
	json_add_str(body, "wait_timeout", "5s");
	json_add_str(body, "on_wait_timeout", "CONTINUE");
	buf_release(sql);
	rc = http_json(unity->http, "POST", STATEMENTS, body, &reply, err);
	/* What is missing then is the warehouse, not the table. */
	if (rc < 0 && err->code == ERR_NOT_FOUND)
		rc = error_set(err, ERR_INVALID, "no SQL warehouse '%s'",
			       warehouse(unity));
	if (rc == 0 && is_running(reply))
		rc = await(unity, &reply, err);
	if (rc == 0)
		rc = outcome(reply, err);
	cJSON_Delete(reply);
	return rc;
}

int statement_rename(struct unity *unity, enum kind kind,
		     const struct path *from, const struct path *to,
		     struct error *err)
{
	struct buf sql = BUF_INIT;

	buf_puts(&sql, kind == KIND_VIEW ? "ALTER VIEW" : "ALTER TABLE");
	add_name(&sql, from);
	buf_puts(&sql, " RENAME TO");
	add_name(&sql, to);
	return run(unity, &sql, err);
}

/* By way of JSON, so that only a real type gets into the statement. */
static int add_column(struct buf *sql, const struct field *field,
		      struct error *err)
{
	cJSON *spark = spark_field_json(field, err);
	char *type = spark_type_text(json_get(spark, "type"));

	if (spark && !type)
		error_format(err, ERR_INVALID,
			     "field '%s' has a malformed type", field->name);
	cJSON_Delete(spark);
	if (!type)
		return -1;
	add_identifier(sql, field->name);
	buf_addf(sql, " %s%s", type, field->required ? " NOT NULL" : "");
	add_comment(sql, field->comment);
	free(type);
	return 0;
}

static int add_columns(struct buf *sql, const struct fields *fields,
		       struct error *err)
{
	const char *opening = ") PARTITIONED BY (";

	for (size_t i = 0; i < fields->count; i++) {
		buf_puts(sql, i ? ", " : " (");
		if (add_column(sql, &fields->items[i], err) < 0)
			return -1;
	}
	for (size_t i = 0; i < fields->count; i++) {
		if (!fields->items[i].partition)
			continue;
		buf_puts(sql, opening);
		add_identifier(sql, fields->items[i].name);
		opening = ", ";
	}
	if (fields->count)
		buf_putc(sql, ')');
	return 0;
}

int statement_create(struct unity *unity, const struct path *path,
		     const struct entry *entry, struct error *err)
{
	const struct props *properties = &entry->properties;
	bool view = entry->kind == KIND_VIEW;
	struct buf sql = BUF_INIT;

	buf_puts(&sql, view ? "CREATE VIEW" : "CREATE TABLE");
	add_name(&sql, path);
	if (!view && add_columns(&sql, &entry->fields, err) < 0) {
		buf_release(&sql);
		return -1;
	}
	add_comment(&sql, entry->comment);
	for (size_t i = 0; i < properties->count; i++) {
		buf_puts(&sql, i ? ", " : " TBLPROPERTIES (");
		add_string(&sql, properties->items[i].key);
		buf_puts(&sql, " = ");
		add_string(&sql, properties->items[i].value);
	}
	if (properties->count)
		buf_putc(&sql, ')');
	if (view)
		buf_addf(&sql, " AS %s", entry->sql);
	return run(unity, &sql, err);
}

int statement_sync(struct unity *unity, const struct path *path,
		   struct error *err)
{
	struct buf sql = BUF_INIT;

	buf_puts(&sql, "REPAIR TABLE");
	add_name(&sql, path);
	buf_puts(&sql, " SYNC METADATA");
	return run(unity, &sql, err);
}
