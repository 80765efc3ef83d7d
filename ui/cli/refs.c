#include "config.h"

#include "cli/refs.h"

#include "base/file.h"

void refs_scan_folders(const struct cli *cli, struct strlist *out)
{
	const struct strlist *own = &cli->session->connection.scan;
	struct strlist given = { 0 };

	cli_values(cli, "scan", &given);
	for (size_t i = 0; i < given.count; i++) {
		char *folder = file_expand(given.items[i]);

		strlist_add_once(out, folder);
		free(folder);
	}
	for (size_t i = 0; i < own->count; i++)
		strlist_add_once(out, own->items[i]);
	strlist_release(&given);
}

static void show_progress(void *context UNUSED, size_t done, size_t total,
			  const char *stage)
{
	cli_progress(done, total, stage);
}

int refs_find(struct cli *cli, enum kind kind, const struct path *path,
	      bool forwarders, struct impact *out, struct error *err)
{
	struct session *session = cli_session(cli, err);
	struct strlist folders = { 0 };
	struct impact_request request = { .kind = kind,
					  .path = path,
					  .scan = &folders,
					  .forwarders = forwarders,
					  .progress = show_progress };
	int rc;

	*out = (struct impact){ 0 };
	if (!session)
		return -1;
	refs_scan_folders(cli, &folders);
	rc = impact_find(session, &request, out, err);
	cli_progress_end();
	strlist_release(&folders);
	return rc;
}

static void print_rows(const struct impact *impact)
{
	struct impact_rows rows = { 0 };
	struct cli_table table = { 0 };

	impact_rows(impact, &rows);
	for (size_t i = 0; i < rows.count; i++) {
		const struct impact_row *row = &rows.items[i];
		char *detail = xasprintf("%s%s%s", row->detail,
					 *row->owner ? "; " : "", row->owner);
		/* Piped, each line must make sense alone. */
		const char *cells[] = { row->first || !cli_is_terminal()
						? row->group
						: NULL,
					row->place, detail };

		cli_table_add(&table, ARRAY_SIZE(cells), cells);
		free(detail);
	}
	cli_table_print(&table, "");
	impact_rows_release(&rows);
}

void refs_print(const struct cli *cli, const struct impact *impact)
{
	char *found = impact_describe_found(impact);
	char *checked = impact_describe_checked(impact);

	if (cli->json) {
		for (size_t i = 0; i < impact->count; i++)
			cli_print_json(ref_to_json(&impact->refs[i]));
		cli_say("%s. Checked %s.", found, checked);
	} else {
		print_rows(impact);
		cli_print_labelled("Found", found);
		cli_print_labelled("Checked", checked);
	}
	free(found);
	free(checked);
}

int refs_write_patch(const struct impact *impact, const char *name,
		     const char *file, struct error *err)
{
	struct patch patch = PATCH_INIT;
	int rc = impact_patch(impact, name, &patch, err);

	/* Even if empty, so that no earlier patch is taken for this one. */
	if (rc == 0)
		rc = file_write(file, patch.diff.data, patch.diff.length, 0644,
				err);
	if (rc == 0 && patch.files)
		cli_say("Wrote %s: %zu change%s in %zu file%s.", file,
			patch.edits, str_plural(patch.edits), patch.files,
			str_plural(patch.files));
	else if (rc == 0)
		cli_say("Wrote %s, which is empty: no file has a certain "
			"reference to change.",
			file);
	for (size_t i = 0; rc == 0 && i < patch.notes.count; i++)
		cli_say("%s", patch.notes.items[i]);
	patch_release(&patch);
	return rc;
}

int refs_write_report(const struct impact *impact, const char *name,
		      bool forward, const char *file, struct error *err)
{
	char *report = impact_report(impact, name, forward);
	int rc = file_write(file, report, strlen(report), 0644, err);

	if (rc == 0)
		cli_say("Wrote the report for owners to %s.", file);
	free(report);
	return rc;
}

/* A name that is gone is still searched for, to find what was left behind. */
static int find_subject(struct cli *cli, struct target *out, struct error *err)
{
	const char *name = cli_arg(cli, 0);

	if (cli_resolve(cli, name, out, err) == 0) {
		/* What is in a volume or a model is used by way of that. */
		if (out->entry.kind > KIND_FIELD) {
			out->entry.kind = out->entry.kind == KIND_VERSION
						  ? KIND_MODEL
						  : KIND_VOLUME;
			while (out->path.count > DEPTH_OBJECT)
				path_pop(&out->path);
		}
		return 0;
	}
	if (!cli->session ||
	    (err->code != ERR_NOT_FOUND && err->code != ERR_DENIED))
		return -1;
	if (err->code == ERR_DENIED)
		cli_warn("%s", err->message);
	else
		cli_say("'%s' does not exist; looking for what still uses it.",
			name);
	if (cli_kind(cli, "kind", &out->entry.kind, err) < 0)
		return -1;
	return session_path(cli->session, name, out->entry.kind, &out->path,
			    err);
}

static int run_refs(struct cli *cli)
{
	struct target target = { 0 };
	struct impact impact = { 0 };
	struct error err;
	int code;

	if (find_subject(cli, &target, &err) < 0 ||
	    refs_find(cli, target.entry.kind, &target.path, false, &impact,
		      &err) < 0) {
		code = cli_fail(&err);
	} else {
		refs_print(cli, &impact);
		code = impact.incomplete ? EXIT_INCOMPLETE : EXIT_DONE;
	}
	impact_release(&impact);
	target_release(&target);
	return code;
}

static const struct cli_option options[] = {
	{ "scan", 0, "DIR", "also search the files in DIR; may be repeated" },
	{ "kind", 0, "KIND", "what NAME is, where it could be two things" },
	{ 0 },
};

const struct command refs_command = {
	.name = "refs",
	.arguments = "NAME",
	.summary = "show the views, files and integrations that use a name",
	.details = "NAME need not exist any more. The answer always says what "
		   "was not checked.\nExits with 4 if a schema, view or file "
		   "could not be read.",
	.options = options,
	.min_args = 1,
	.max_args = 1,
	.run = run_refs,
};
