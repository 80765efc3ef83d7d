#include "config.h"

#include <stdlib.h>

#include "cli/cli.h"
#include "tui/tui.h"

static int run_pick(struct cli *cli)
{
	struct tui_options options = { .pick = true };
	struct error err;
	char *query;
	int code;

	if (cli_kind(cli, "type", &options.kind, &err) < 0)
		return cli_fail(&err);
	options.query = query = strlist_join(&cli->args, " ");
	code = tui_run(cli, &options);
	free(query);
	return code;
}

static const struct cli_option pick_options[] = {
	{ "type", 't', "TYPE",
	  "start with one type: table, view, volume, model, field, ..." },
	{ 0 },
};

const struct command pick_command = {
	.name = "pick",
	.arguments = "[QUERY]...",
	.summary = "choose a name on the terminal, and print it",
	.details = "Enter prints the name, quoted for SQL. Ctrl-O opens the "
		   "tree there, to\n"
		   "pick a field, a file or a version. Esc prints nothing and "
		   "exits with 1.\n"
		   "\n"
		   "  :r !lakewalk pick orders        in vim\n"
		   "  lakewalk show \"$(lakewalk pick)\"",
	.options = pick_options,
	.max_args = SIZE_MAX,
	.run = run_pick,
};
