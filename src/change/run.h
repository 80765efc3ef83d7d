#ifndef LAKEWALK_CHANGE_RUN_H
#define LAKEWALK_CHANGE_RUN_H

#include "change/journal.h"

/* Carries out what is left of a plan whose change the journal holds, and
 * records how it ended. Fails as change_run() does. */
int run_plan(struct session *session, struct journal *journal,
	     struct plan *plan, struct change_report *report,
	     struct error *err);

#endif
