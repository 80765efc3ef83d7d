#include "config.h"

#include "impact/recreate.h"

#include "base/utf8.h"
#include "impact/census.h"

static bool is_trino(const char *dialect)
{
	return str_case_eq(dialect, "trino") ||
	       str_case_eq(dialect, "presto") || str_case_eq(dialect, "athena");
}

static void add_segment(struct buf *out, const char *segment, char quote)
{
	if (!name_needs_quotes(segment)) {
		buf_puts(out, segment);
		return;
	}
	buf_putc(out, quote);
	escaping_apply(out, segment, ESCAPING_DOUBLING, quote);
	buf_putc(out, quote);
}

/* Adds a whole path as an engine will know it after the rename. */
static void add_renamed(struct buf *out, const struct subject *subject,
			const struct path *path, bool is_view, const char *name,
			char quote)
{
	struct path head = path_head(path, subject->path.count);
	bool moves = path->count >= subject->path.count &&
		     (kind_is_namespace(subject->kind)
			      ? !is_view || path->count > head.count
			      : is_view && path->count == head.count);
	const char *catalog = path->segments[1];

	for (size_t i = 1; moves && i < head.count; i++)
		moves = utf8_fold_eq(path->segments[i],
				     subject->path.segments[i]);
	if (moves && head.count == DEPTH_CATALOG)
		catalog = name;
	for (size_t i = subject->aliases.count; i > 0; i--)
		if (str_eq(subject->aliases.items[i - 1].value,
			   path->segments[1]))
			catalog = subject->aliases.items[i - 1].key;
	add_segment(out, catalog, quote);
	for (size_t i = DEPTH_CATALOG; i < path->count; i++) {
		buf_putc(out, '.');
		add_segment(out,
			    moves && i + 1 == head.count ? name
							 : path->segments[i],
			    quote);
	}
}

/* A view takes its default namespace from the session that creates it. */
static void add_use(struct buf *out, const struct scan *scan)
{
	const struct subject *subject = scan->subject;
	const char *catalog = subject_catalog(subject, scan->place.catalog);
	struct path place = { 0 };

	path_push(&place, subject->path.segments[0]);
	path_push(&place, catalog ? catalog : scan->place.catalog);
	for (size_t i = 0; i < scan->place.schema.count; i++)
		path_push(&place, scan->place.schema.segments[i]);
	buf_puts(out, "USE ");
	add_renamed(out, subject, &place, false, scan->new_name, scan->quote);
	buf_puts(out, ";\n");
	path_release(&place);
}

static void add_comment(struct buf *out, const char *comment, bool trino)
{
	if (str_empty(comment))
		return;
	buf_puts(out, " COMMENT '");
	escaping_apply(out, comment,
		       trino ? ESCAPING_DOUBLING : ESCAPING_BACKSLASH, '\'');
	buf_putc(out, '\'');
}

/* The view's columns may be named otherwise than its query's. */
static void add_columns(struct buf *out, const struct fields *fields,
			char quote)
{
	for (size_t i = 0; i < fields->count; i++) {
		buf_puts(out, i ? ", " : " (");
		add_segment(out, fields->items[i].name, quote);
		add_comment(out, fields->items[i].comment, false);
	}
	if (fields->count)
		buf_putc(out, ')');
}

char *recreate_view(const struct impact *impact, const struct ref *ref,
		    const char *name)
{
	const struct entry *view = ref->view;
	bool trino = is_trino(view->dialect);
	struct scan scan = {
		.subject = impact->subject,
		.new_name = name,
		.quote = trino || str_case_eq(view->dialect, "snowflake") ? '"'
									  : '`'
	};
	struct excerpt text = excerpt_whole(view->sql, strlen(view->sql));
	struct buf out = BUF_INIT;
	const char *last_line;

	census_scan_view(&scan, &ref->path, view, view->sql);
	scan_finish(&scan);
	add_use(&out, &scan);
	buf_puts(&out, "CREATE OR REPLACE VIEW ");
	add_renamed(&out, impact->subject, &ref->path, true, name, scan.quote);
	if (!trino)
		add_columns(&out, &view->fields, scan.quote);
	add_comment(&out, view->comment, trino);
	buf_puts(&out, " AS\n");
	scan_apply(&scan, &text, &out);
	while (strchr("; \t\r\n", out.data[out.length - 1]))
		buf_truncate(&out, out.length - 1);
	last_line = strrchr(out.data, '\n');
	buf_puts(&out, last_line && strstr(last_line, "--") ? "\n;" : ";");
	scan_release(&scan);
	return buf_detach(&out);
}
