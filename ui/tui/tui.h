#ifndef LAKEWALK_TUI_TUI_H
#define LAKEWALK_TUI_TUI_H

/* The browser. */

#include "cli/cli.h"

struct tui_options {
	/* Where the tree opens; NULL for the place in use. */
	const char *name;
	/* Choose a name and print it, starting with a search for query (may be
	 * NULL) among the names of a kind (KIND_NONE for all). */
	bool pick;
	const char *query;
	enum kind kind;
	/* Shown in the footer's place until the first key; may be NULL. */
	const char *greeting;
};

/* Runs on the terminal until the user quits, and returns the exit code. It
 * takes over cli's session, which it opens if need be. Folders given with the
 * option "scan" are searched for references, as are the connection's. */
int tui_run(struct cli *cli, const struct tui_options *options);

#endif
