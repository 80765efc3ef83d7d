#ifndef LAKEWALK_TUI_SCREENS_H
#define LAKEWALK_TUI_SCREENS_H

/* The ways into each screen. Each copies what it is given. */

#include "tui/screen.h"

/* The tree and the detail pane. */
void browser_open(struct tui *tui);
/* Reads the server, and the index, again. */
void browser_refresh(struct tui *tui);

/* query may be NULL. With alone, leaving the search ends the program. */
void search_open(struct tui *tui, const char *query, bool alone);
void command_open(struct tui *tui);
/* Opens the tree at a name as typed; with NULL, at the place in use. */
void command_go(struct tui *tui, const char *name);
/* Shows the keys of a screen, or closes the help. */
void help_toggle(struct screen *screen);
void requests_open(struct tui *tui);

/* name is what the field starts with; NULL for the present one. */
void rename_open(struct tui *tui, enum kind kind, const struct path *path,
		 const char *name);
/* Removes the forwarding views at or below path. */
void retire_open(struct tui *tui, enum kind kind, const struct path *path);
/* Creates something in a namespace, or in the root. */
void create_open(struct tui *tui, enum kind kind, const struct path *parent);
void drop_open(struct tui *tui, enum kind kind, const struct path *path);

void history_open(struct tui *tui);
/* Opens the history if a change waits for resume or undo. */
void history_offer_pending(struct tui *tui);
void violations_open(struct tui *tui);

void integrations_open(struct tui *tui);
/* source, a schema, may be NULL. */
void publish_add_open(struct tui *tui, const struct path *source);
void publish_edit_open(struct tui *tui, const char *name);

void connections_open(struct tui *tui);
/* Takes a connection's name, or a URL. */
void connections_switch(struct tui *tui, const char *name);
/* The wizard that adds a connection, from a profile or (NULL) from a URL. */
void connect_open(struct tui *tui, const struct connection *profile);

#endif
