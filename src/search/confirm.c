#include "config.h"

#include "search/confirm.h"

#include <poll.h>

#include "base/clock.h"
#include "base/pool.h"
#include "search/note.h"
#include "search/view.h"

#define CONFIRMED_HITS 3
/* In milliseconds. */
#define PATIENCE 2000

struct check {
	struct backend *be;
	enum kind kind;
	/* Borrowed. It is cut back to the highest thing that has vanished. */
	struct path path;
	/* As backend_find() gives it. */
	int found;
	struct error error;
};

static void run_check(void *context)
{
	struct check *check = context;

	check->found = backend_find(check->be, check->kind, &check->path, NULL,
				    &check->error);
	while (check->found == 0 && check->path.count > DEPTH_CATALOG) {
		struct path parent = path_parent(&check->path);
		enum kind kind = kind_at_depth(parent.count);

		if (backend_find(check->be, kind, &parent, NULL, &check->error))
			break;
		check->kind = kind;
		check->path = parent;
	}
}

static void run_checks(struct check *checks, size_t count)
{
	int64_t deadline = clock_monotonic() + PATIENCE, left;
	struct pool *pool = pool_new(count);

	for (size_t i = 0; i < count; i++)
		pool_submit(pool, run_check, NULL, &checks[i]);
	while (pool_pending(pool) &&
	       (left = deadline - clock_monotonic()) > 0) {
		poll(&(struct pollfd){ pool_fd(pool), POLLIN, 0 }, 1,
		     (int)left);
		pool_drain(pool);
	}
	pool_free(pool);
}

static void remove_vanished(struct session *session, const struct check *check,
			    struct paths *vanished)
{
	for (size_t i = 0; i < vanished->count; i++)
		if (path_eq(&vanished->items[i], &check->path))
			return;
	index_note_removed(&session->connection, check->kind, &check->path);
	paths_add(vanished, &check->path);
}

int search_confirm(struct session *session, const struct search_result *result,
		   struct paths *vanished, struct error *err)
{
	struct check checks[CONFIRMED_HITS];
	bool answered = false;
	size_t count = 0;

	for (; count < result->count && count < CONFIRMED_HITS; count++) {
		const struct search_hit *hit = &result->hits[count];
		bool field = hit->kind == KIND_FIELD;

		checks[count] = (struct check){
			session->backend,
			field ? KIND_TABLE : hit->kind,
			field ? path_parent(&hit->path) : hit->path,
			-1,
			{ .code = ERR_CANCELLED },
		};
	}
	if (!count)
		return 0;
	run_checks(checks, count);
	for (size_t i = 0; i < count; i++) {
		answered |= checks[i].found >= 0 ||
			    checks[i].error.code == ERR_DENIED;
		if (checks[i].found == 0)
			remove_vanished(session, &checks[i], vanished);
	}
	if (answered)
		return 0;
	*err = checks[0].error;
	if (err->code != ERR_CANCELLED)
		return -1;
	return error_set(err, ERR_NETWORK, "the server gave no answer in %s",
			 clock_span(PATIENCE).text);
}
