#ifndef LAKEWALK_PUBLISH_SYNC_H
#define LAKEWALK_PUBLISH_SYNC_H

#include "publish/publish.h"

/* integration_sync() of out->integration, whose lock the caller holds. */
int sync_locked(struct session *home, struct sync_result *out,
		struct error *err);

#endif
