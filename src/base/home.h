#ifndef LAKEWALK_BASE_HOME_H
#define LAKEWALK_BASE_HOME_H

/* Where lakewalk keeps its files: the XDG folders, or LAKEWALK_HOME. */

#include "base/alloc.h"

enum home_folder { HOME_CONFIG, HOME_DATA, HOME_STATE, HOME_CACHE };

/* The name of a file in that folder, which may not exist yet. The caller
 * frees it. */
char *home_file(enum home_folder folder, const char *fmt, ...) PRINTF(2, 3);
/* The login name of the user, for history and ownership; caller frees. */
char *home_user(void);

#endif
