#include "config.h"

#include "search/sweep.h"

#include <time.h>

#include "base/clock.h"
#include "base/pool.h"
#include "search/pace.h"

#define REMOTE_WIDTH 24
#define EMBEDDED_WIDTH 2
/* In milliseconds: between ticks, and between looks at the clock. */
#define TICK 200
#define NAP 25
#define MAX_REFUSALS 8
/* After this many unanswered listings in a row, the server is down. */
#define MAX_SILENCES 12

struct sweep {
	const struct pass *pass;
	void (*tick)(void *context, const struct crawl_progress *progress);
	void *context;
	size_t workers;

	pthread_mutex_t lock;
	pthread_cond_t news;
	pthread_cond_t ended;
	/* Those from head on are waiting. */
	struct errands queue;
	size_t head;
	/* Errands taken from the queue, and those of them that are sent. */
	size_t active;
	size_t in_flight;
	struct pace pace;
	struct crawl_progress progress;
	/* Unanswered listings. They are gaps only if the server is up. */
	struct buf doubts;
	size_t silences;
	struct error silence;
	/* The last listing that gave nothing but an error. */
	struct error refusal;
	/* The server has shown something below the names of its catalogs. */
	bool answered;
	bool resumed;
};

static atomic_int users_waiting;

void crawl_yield_begin(void)
{
	atomic_fetch_add(&users_waiting, 1);
}

void crawl_yield_end(void)
{
	atomic_fetch_sub(&users_waiting, 1);
}

static void wait_on(struct sweep *sweep, pthread_cond_t *condition,
		    int64_t milliseconds)
{
	int64_t until = clock_now() + milliseconds;
	struct timespec deadline = { until / 1000, until % 1000 * 1000000 };

	pthread_cond_timedwait(condition, &sweep->lock, &deadline);
}

static bool has_failed(struct sweep *sweep)
{
	return sweep->progress.error.code != ERR_NONE ||
	       cancel_check(&sweep->progress.error) < 0;
}

static bool is_over(struct sweep *sweep)
{
	return has_failed(sweep) ||
	       (sweep->head == sweep->queue.count && !sweep->active);
}

/* Returns false if the sweep fails first. */
static bool await_turn(struct sweep *sweep)
{
	while (!has_failed(sweep)) {
		if ((!sweep->in_flight || atomic_load(&users_waiting) <= 0) &&
		    pace_admit(&sweep->pace, sweep->in_flight,
			       http_throttle_count(), clock_monotonic())) {
			sweep->in_flight++;
			return true;
		}
		wait_on(sweep, &sweep->news, NAP);
	}
	return false;
}

static bool is_fatal(const struct errand *errand, const struct outcome *outcome)
{
	enum error_code code = outcome->error.code;

	if (code == ERR_CANCELLED || code == ERR_LOGIN)
		return true;
	if (code == ERR_NONE || !outcome->empty)
		return false;
	return !errand->path.count || (errand->kind == KIND_METALAKE &&
				       error_is_offline(&outcome->error));
}

/* Decides what an answer means for the sweep. Returns whether the errand is
 * done with; what is to be submitted is left in the outcome. */
static bool judge(struct sweep *sweep, const struct errand *errand,
		  struct outcome *outcome)
{
	const struct error *error = &outcome->error;

	if (error->code == ERR_THROTTLED && errand->refusals < MAX_REFUSALS) {
		errands_add(&sweep->queue, errand->kind, &errand->path);
		sweep->queue.items[sweep->queue.count - 1].refusals =
			errand->refusals + 1;
		return false;
	}
	if (has_failed(sweep))
		return false;
	if (is_fatal(errand, outcome)) {
		sweep->progress.error = *error;
		return false;
	}
	if (error_is_offline(error) && outcome->empty) {
		buf_add(&sweep->doubts, outcome->records.data,
			outcome->records.length);
		buf_truncate(&outcome->records, 0);
		sweep->silence = *error;
		/* One broken catalog can answer every listing with a fault. */
		if (error->code == ERR_NETWORK &&
		    ++sweep->silences >= MAX_SILENCES)
			sweep->progress.error = *error;
		return true;
	}
	sweep->silences = 0;
	if (error->code != ERR_NONE && outcome->empty)
		sweep->refusal = *error;
	else if (errand->path.count >= DEPTH_CATALOG || outcome->empty)
		sweep->answered = true;
	pace_succeeded(&sweep->pace, clock_monotonic());
	return true;
}

/* Called, and returns, with the lock held. */
static bool fetch(struct sweep *sweep, const struct errand *errand,
		  struct outcome *outcome)
{
	if (!await_turn(sweep))
		return false;
	pthread_mutex_unlock(&sweep->lock);
	errand_run(sweep->pass, errand, outcome);
	pthread_mutex_lock(&sweep->lock);
	sweep->in_flight--;
	if (!judge(sweep, errand, outcome))
		return false;
	/* Parents must reach the log before their children are queued. */
	pthread_mutex_unlock(&sweep->lock);
	if (outcome->records.length)
		store_submit(sweep->pass->index, &outcome->records);
	pthread_mutex_lock(&sweep->lock);
	return true;
}

static void run_next(struct sweep *sweep)
{
	struct errand errand = sweep->queue.items[sweep->head];
	struct outcome outcome = { .records = BUF_INIT };
	bool recalled;

	sweep->queue.items[sweep->head++].path = (struct path){ 0 };
	sweep->active++;
	recalled = errand_recall(sweep->pass, &errand, &outcome);
	sweep->resumed |= recalled && errand.path.count >= DEPTH_CATALOG;
	if (recalled || fetch(sweep, &errand, &outcome)) {
		for (size_t i = 0; i < outcome.next.count; i++)
			errands_add(&sweep->queue, outcome.next.items[i].kind,
				    &outcome.next.items[i].path);
		sweep->progress.done += 1 + outcome.settled;
		sweep->progress.total += outcome.next.count + outcome.settled;
	}
	sweep->active--;
	if (outcome.next.count > 1 || is_over(sweep))
		pthread_cond_broadcast(&sweep->news);
	else
		pthread_cond_signal(&sweep->news);
	buf_release(&outcome.records);
	errands_release(&outcome.next);
	path_release(&errand.path);
}

static void report(struct sweep *sweep)
{
	struct crawl_progress progress = sweep->progress;

	progress.throttled = pace_is_throttled(&sweep->pace, clock_monotonic());
	pthread_mutex_unlock(&sweep->lock);
	sweep->tick(sweep->context, &progress);
	pthread_mutex_lock(&sweep->lock);
}

/* The last of the threads only reports. */
static void work(void *context, size_t thread)
{
	struct sweep *sweep = context;

	pthread_mutex_lock(&sweep->lock);
	while (!is_over(sweep)) {
		if (thread == sweep->workers) {
			wait_on(sweep, &sweep->ended, TICK);
			if (!is_over(sweep))
				report(sweep);
		} else if (sweep->head < sweep->queue.count) {
			run_next(sweep);
		} else {
			wait_on(sweep, &sweep->news, TICK);
		}
	}
	pthread_cond_broadcast(&sweep->news);
	pthread_cond_signal(&sweep->ended);
	pthread_mutex_unlock(&sweep->lock);
}

static struct error verdict(const struct sweep *sweep)
{
	if (sweep->progress.error.code != ERR_NONE || sweep->answered ||
	    !sweep->pass->retry)
		return sweep->progress.error;
	if (sweep->silence.code == ERR_NETWORK)
		return sweep->silence;
	if (sweep->resumed)
		return sweep->progress.error;
	return sweep->doubts.length ? sweep->silence : sweep->refusal;
}

int sweep_run(const struct pass *pass,
	      void (*tick)(void *context,
			   const struct crawl_progress *progress),
	      void *context, struct error *err)
{
	bool embedded = pass->index->session->backend->embedded;
	struct sweep sweep = { pass,
			       tick,
			       context,
			       embedded ? EMBEDDED_WIDTH : REMOTE_WIDTH,
			       .progress = { .total = 1 },
			       .doubts = BUF_INIT };
	struct path root = { 0 };

	pthread_mutex_init(&sweep.lock, NULL);
	pthread_cond_init(&sweep.news, NULL);
	pthread_cond_init(&sweep.ended, NULL);
	pace_init(&sweep.pace, sweep.workers, http_throttle_count());
	errands_add(&sweep.queue, KIND_NONE, &root);
	parallel_for(sweep.workers + 1, sweep.workers + 1, work, &sweep);

	*err = verdict(&sweep);
	if (err->code == ERR_NONE && sweep.doubts.length)
		store_submit(pass->index, &sweep.doubts);
	buf_release(&sweep.doubts);
	errands_release(&sweep.queue);
	pthread_cond_destroy(&sweep.ended);
	pthread_cond_destroy(&sweep.news);
	pthread_mutex_destroy(&sweep.lock);
	tick(context, &sweep.progress);
	return err->code == ERR_NONE ? 0 : -1;
}
