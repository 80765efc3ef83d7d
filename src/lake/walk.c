#include "config.h"

#include "lake/walk.h"

#include <pthread.h>

#include "base/pool.h"

struct place {
	enum kind kind;
	struct path path;
};

struct walk {
	struct backend *be;
	unsigned flags;
	walk_fn *visit;
	void *context;
	struct error *err;

	/* Guards what follows, and the calls of visit. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct place *waiting;
	size_t count;
	size_t busy;
	int rc;
};

static void take_listing(struct walk *walk, const struct place *place,
			 struct listing *listing)
{
	if (cancel_check(walk->err) < 0 ||
	    walk->visit(walk->context, place->kind, &place->path, listing,
			walk->err) < 0)
		walk->rc = -1;
	/* Backwards, so that they leave the stack in order. */
	for (size_t i = listing->count; i-- > 0;) {
		const struct entry *entry = &listing->entries[i];

		if (kind_is_namespace(entry->kind))
			*ARRAY_ADD(walk->waiting, walk->count) =
				(struct place){ entry->kind,
						path_child(&place->path,
							   entry->name) };
	}
}

static void work(void *context, size_t worker UNUSED)
{
	struct walk *walk = context;

	pthread_mutex_lock(&walk->lock);
	while (walk->rc == 0 && (walk->count || walk->busy)) {
		struct listing listing;
		struct place place;
		struct error ignored;

		if (!walk->count) {
			pthread_cond_wait(&walk->changed, &walk->lock);
			continue;
		}
		place = walk->waiting[--walk->count];
		walk->busy++;
		pthread_mutex_unlock(&walk->lock);
		backend_list(walk->be, place.kind, &place.path, walk->flags,
			     &listing, &ignored);
		pthread_mutex_lock(&walk->lock);
		walk->busy--;
		if (walk->rc == 0)
			take_listing(walk, &place, &listing);
		listing_release(&listing);
		path_release(&place.path);
		pthread_cond_broadcast(&walk->changed);
	}
	pthread_mutex_unlock(&walk->lock);
}

int walk_namespaces(struct backend *be, enum kind kind, const struct path *path,
		    unsigned flags, walk_fn *visit, void *context,
		    struct error *err)
{
	struct walk walk = { .be = be,
			     .flags = flags,
			     .visit = visit,
			     .context = context,
			     .err = err };
	size_t width = be->embedded ? 1 : WALK_WIDTH;

	pthread_mutex_init(&walk.lock, NULL);
	pthread_cond_init(&walk.changed, NULL);
	*ARRAY_ADD(walk.waiting, walk.count) =
		(struct place){ kind, path_copy(path) };
	parallel_for(width, width, work, &walk);
	while (walk.count)
		path_release(&walk.waiting[--walk.count].path);
	free(walk.waiting);
	pthread_cond_destroy(&walk.changed);
	pthread_mutex_destroy(&walk.lock);
	return walk.rc;
}
