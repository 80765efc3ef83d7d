#ifndef LAKEWALK_PUBLISH_DELTA_H
#define LAKEWALK_PUBLISH_DELTA_H

#include "lake/entry.h"

/* A catalog's copy of a Delta table's columns is not updated by a commit. If
 * the table's log is on this machine, this replaces the entry's fields by the
 * newest schema in it. Otherwise, or if only a checkpoint has it, they stay. */
void delta_read_fields(struct entry *table);

#endif
