#include "config.h"

#include "change/rename.h"

#include "cli/changes.h"
#include "cli/refs.h"

static int show(struct cli *cli, const struct plan *plan, struct error *err)
{
	size_t views = plan->counts[KIND_VIEW];
	struct impact impact;
	int rc = refs_find(cli, plan->kind, &plan->from, true, &impact, err);

	if (rc == 0) {
		if (!cli->json) {
			cli_print(
				"Retire %s forwarding view%s at %s on %s (%s)",
				str_number(views).text, str_plural(views),
				name_text(&plan->from).text,
				cli->session->connection.name,
				cli->session->backend->title);
			cli_print("Whatever still uses the old names breaks.");
			cli_print("%s", "");
		}
		refs_print(cli, &impact);
		changes_print_plan(cli, plan, cli_flag(cli, "dry-run"));
	}
	impact_release(&impact);
	return rc;
}

static int run(struct cli *cli)
{
	struct plan plan = { 0 };
	struct target target;
	struct error err;
	int code = EXIT_DONE;

	if (cli_resolve(cli, cli_arg(cli, 0), &target, &err) < 0 ||
	    retire_plan(cli->session, target.entry.kind, &target.path, &plan,
			&err) < 0 ||
	    show(cli, &plan, &err) < 0)
		code = cli_fail(&err);
	else if (!cli_flag(cli, "dry-run"))
		code = changes_confirm_and_run(cli, &plan,
					       path_last(&plan.from));
	plan_release(&plan);
	target_release(&target);
	return code;
}

static const struct cli_option options[] = {
	{ "scan", 0, "DIR",
	  "also look for references in this folder (repeatable)" },
	{ "dry-run", 'n', NULL, "show who still uses them; change nothing" },
	{ "yes", 'y', NULL, "do not ask" },
	{ "kind", 0, "KIND", "which is meant, if two kinds share the name" },
	{ 0 },
};

const struct command retire_command = {
	.name = "retire",
	.arguments = "OLD",
	.summary = "remove the forwarding views that rename --forward left",
	.options = options,
	.min_args = 1,
	.max_args = 1,
	.run = run,
};
