#include "config.h"

#include "change/change.h"

/* What can be said of a line of the history. */

void change_release(struct change *change)
{
	path_release(&change->from);
	path_release(&change->to);
	free(change->connection);
	free(change->connection_id);
	free(change->user);
	free(change->error);
	*change = (struct change){ 0 };
}

void changes_release(struct changes *changes)
{
	for (size_t i = 0; i < changes->count; i++)
		change_release(&changes->items[i]);
	free(changes->items);
	*changes = (struct changes){ 0 };
}

bool change_is_pending(const struct change *change)
{
	return change->steps && !change->active &&
	       (change->state == CHANGE_APPLYING ||
		change->state == CHANGE_UNDOING);
}

bool change_can_undo(const struct change *change)
{
	/* An integration goes back by being edited, which keeps its settings
	 * in step. */
	if (change->verb == VERB_REPUBLISH)
		return change_is_pending(change);
	return change_is_pending(change) ||
	       (change->steps && change->state == CHANGE_DONE);
}

const char *change_state_name(const struct change *change)
{
	static const char *const names[CHANGE_STATE_COUNT] = {
		"stopped", "done",   "undo stopped",
		"undone",  "failed", "abandoned"
	};

	return change->active ? "running" : names[change->state];
}

char *change_describe(const struct change *change)
{
	const char *verb = change_verb_name(change->verb);
	char *from = name_address(change->kind, &change->from);
	char *text;

	if (change->verb == VERB_IMPORT)
		text = xasprintf("import into %s", from);
	else if (change->to.count)
		text = xasprintf("%s %s %s to %s", verb,
				 kind_name(change->kind), from,
				 name_text(&change->to).text);
	else
		text = xasprintf("%s %s %s", verb, kind_name(change->kind),
				 from);
	free(from);
	return text;
}
