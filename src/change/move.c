#include "config.h"

#include "change/step.h"

/* Moving one thing: by the server's rename, or by copy and removal. */

#include "lake/name.h"

/* How often a copy is redone because the original took a commit. */
#define MAX_COPIES 4

/* Keys of step->data. Each holds the revisions that a copy may have if nobody
 * has written to it: this step's own copy, and the half-made one of the step
 * that this one undoes. */
#define COPIED "copied"
#define DISCARD "discard"
/* When the original of either copy was created, which stands in for an id. */
#define ORIGINAL "original"

static bool is_ours(const struct step *step, const struct entry *entry)
{
	return entry->kind == step->kind &&
	       (!step->id || !entry->id || str_eq(step->id, entry->id));
}

static enum finding judge(struct attempt *attempt, const struct entry *source,
			  const struct entry *target, struct error *err)
{
	struct step *step = attempt->step;

	if (source && target) {
		if (json_get(step->data, COPIED) ||
		    json_get(step->data, DISCARD))
			return FOUND_PARTLY;
		/* A writer has already put a new one under the old name. */
		if (step->id && str_eq(target->id, step->id) &&
		    !is_ours(step, source))
			return FOUND_DONE;
		if (!step->id && attempt->accepted &&
		    step->action == STEP_TRANSFER)
			return FOUND_DONE;
		return error_set(
			err, ERR_EXISTS, "the name '%s' is taken by a %s",
			name_text(&step->to).text, kind_name(target->kind));
	}
	if (source) {
		if (is_ours(step, source))
			return FOUND_TODO;
		if (!json_get(step->data, STEP_CHILD))
			return error_set(err, ERR_REFUSED,
					 "'%s' is now another %s than it was",
					 name_text(&step->from).text,
					 kind_name(source->kind));
		str_set(&step->id, source->id);
		return FOUND_TODO;
	}
	if (target && (attempt->accepted || is_ours(step, target))) {
		str_set(&step->id,
			step->action == STEP_MOVE ? target->id : NULL);
		return FOUND_DONE;
	}
	return FOUND_GONE;
}

enum finding move_probe(struct attempt *attempt, struct error *err)
{
	const struct step *step = attempt->step;
	struct entry source = { 0 };
	struct entry target;
	enum finding finding = FOUND_ERROR;
	int there = step_look(attempt->be, step->kind, &step->to, &target, err);
	int here;

	if (there > 0 && attempt->accepted && step->id &&
	    str_eq(step->id, target.id))
		finding = FOUND_DONE;
	else if (there >= 0 &&
		 (here = step_look(attempt->be, step->kind, &step->from,
				   &source, err)) >= 0)
		finding = judge(attempt, here ? &source : NULL,
				there ? &target : NULL, err);
	entry_release(&source);
	entry_release(&target);
	return finding;
}

static bool is_listed(const cJSON *revisions, const char *revision)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, revisions)
		if (str_eq(item->valuestring, revision ? revision : ""))
			return true;
	return false;
}

static int refuse_fork(const struct step *step, struct error *err)
{
	return error_set(err, ERR_REFUSED,
			 "both '%s' and '%s' exist, and the copy has been "
			 "written to since it was made; both were kept: "
			 "deregister the one that is behind",
			 name_text(&step->from).text,
			 name_text(&step->to).text);
}

/* The original has been forgotten, so the copy is all that is left of it. */
static int refuse_newcomer(const struct path *name, const struct path *copy,
			   struct error *err)
{
	return error_set(err, ERR_REFUSED,
			 "'%s' has been created since its namesake was copied "
			 "to '%s'; both were kept: deregister the newcomer",
			 name_text(name).text, name_text(copy).text);
}

static int copy_once(struct attempt *attempt, const struct entry *source,
		     bool exists, struct error *err)
{
	struct step *step = attempt->step;
	cJSON *copied = json_get(step->data, COPIED);

	if (!copied)
		copied = cJSON_AddArrayToObject(step->data, COPIED);
	cJSON_AddItemToArray(
		copied,
		cJSON_CreateString(source->revision ? source->revision : ""));
	cJSON_DeleteItemFromObjectCaseSensitive(step->data, ORIGINAL);
	json_add_int(step->data, ORIGINAL, source->created);
	if (attempt->save(attempt, err) < 0)
		return -1;
	if (backend_copy(attempt->be, step->kind, &step->from, &step->to,
			 exists, err) == 0)
		return 0;
	/* What is there belongs to someone else. */
	if (!exists && err->code == ERR_EXISTS)
		cJSON_DeleteItemFromObjectCaseSensitive(step->data, COPIED);
	return -1;
}

/* A revision does not cover partitions, but completing the copy shows whether
 * it has any of its own. One that can never be completed must be able to go. */
static int check_discard(struct attempt *attempt, struct error *err)
{
	const struct step *step = attempt->step;
	bool same;

	if (backend_same(attempt->be, step->kind, &step->to, &step->from, &same,
			 err) == 0 &&
	    (same || backend_copy(attempt->be, step->kind, &step->to,
				  &step->from, true, err) == 0))
		return 1;
	return err->code != ERR_REFUSED && error_is_lasting(err) ? 1 : -1;
}

/* Returns 1 once nothing would be lost with the source. */
static int bring_up_to_date(struct attempt *attempt, const struct entry *source,
			    const struct entry *target, struct error *err)
{
	struct step *step = attempt->step;
	const cJSON *copied = json_get(step->data, COPIED);
	bool equal = target && str_eq(source->revision, target->revision);
	bool same;

	if (target && (copied ? source : target)->created !=
			      json_int(step->data, ORIGINAL, 0))
		return copied ? refuse_newcomer(&step->from, &step->to, err)
			      : refuse_newcomer(&step->to, &step->from, err);
	if (target && !copied)
		return equal || is_listed(json_get(step->data, DISCARD),
					  source->revision)
			       ? check_discard(attempt, err)
			       : refuse_fork(step, err);
	if (target && !equal && !is_listed(copied, target->revision))
		return refuse_fork(step, err);
	if (copy_once(attempt, source, target, err) < 0 ||
	    backend_same(attempt->be, step->kind, &step->from, &step->to, &same,
			 err) < 0)
		return -1;
	return same;
}

int move_by_copy(struct attempt *attempt, struct error *err)
{
	struct step *step = attempt->step;
	bool ours =
		json_get(step->data, COPIED) || json_get(step->data, DISCARD);
	int ready = 0;

	for (int copies = 0; !ready && copies < MAX_COPIES; copies++) {
		struct entry source;
		struct entry target = { 0 };
		int there = 0;

		if (backend_get(attempt->be, step->kind, &step->from, &source,
				err) < 0 ||
		    ((ours || copies) &&
		     (there = step_look(attempt->be, step->kind, &step->to,
					&target, err)) < 0))
			ready = -1;
		else
			ready = bring_up_to_date(attempt, &source,
						 there ? &target : NULL, err);
		if (ready > 0)
			ready = backend_supersede(attempt->be, &step->from,
						  &source, err);
		entry_release(&source);
		entry_release(&target);
	}
	if (!ready)
		return error_set(err, ERR_REFUSED,
				 "'%s' kept changing while it was copied; stop "
				 "its writers",
				 name_text(&step->from).text);
	if (ready < 0)
		return -1;
	/* From here on, the old name is someone else's. */
	cJSON_DeleteItemFromObjectCaseSensitive(step->data, COPIED);
	cJSON_DeleteItemFromObjectCaseSensitive(step->data, DISCARD);
	return 0;
}

void move_invert(const struct step *step, struct step *inverse)
{
	cJSON *copied =
		cJSON_DetachItemFromObjectCaseSensitive(inverse->data, COPIED);

	/* The original may still be there, and a half-made copy must never
	 * be copied back over it. */
	if (copied && step->state == STEP_SENT)
		cJSON_AddItemToObject(inverse->data, DISCARD, copied);
	else
		cJSON_Delete(copied);
}
