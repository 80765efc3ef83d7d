#include "config.h"

#include "backend/local/store.h"

#include <assert.h>

#include "lake/backend.h"

/* Rows are clustered by parent and hold no names of their ancestors, so a
 * listing is one range scan and a rename changes one row. Whatever is large
 * (fields, SQL, properties) lies apart, as JSON. Ids start at the time of
 * creation, so that a lake made anew repeats none that a journal remembers. */
static const char *const migrations[] = {
	"CREATE TABLE node ("
	" parent INTEGER NOT NULL, name TEXT NOT NULL, id INTEGER NOT NULL,"
	" kind TEXT NOT NULL, placeholder INTEGER NOT NULL,"
	" revision INTEGER NOT NULL, created INTEGER, updated INTEGER,"
	" type TEXT, format TEXT, owner TEXT, comment TEXT, location TEXT,"
	" PRIMARY KEY (parent, name)) WITHOUT ROWID;"
	"CREATE TABLE detail (id INTEGER PRIMARY KEY, json TEXT NOT NULL);"
	"CREATE TABLE counter (stamp INTEGER, next_id INTEGER NOT NULL);"
	"INSERT INTO counter VALUES (random() | 1,"
	" CAST((julianday('now') - 2440587.5) * 86400e3 AS INTEGER) * 1000);",
	NULL,
};

void store_init(struct store *store, const char *file)
{
	*store = (struct store){ .file = xstrdup(file) };
	pthread_mutex_init(&store->lock, NULL);
}

void store_release(struct store *store)
{
	while (store->handles) {
		struct txn *txn = store->handles;

		store->handles = txn->next;
		for (size_t i = 0; i < TXN_MAX_STATEMENTS; i++)
			sqlite3_finalize(txn->statements[i]);
		sqlite3_close(txn->db);
		path_release(&txn->recent_path);
		free(txn);
	}
	pthread_mutex_destroy(&store->lock);
	free(store->file);
}

/* These two need the lock. */
static struct txn *find_own(const struct store *store)
{
	for (struct txn *txn = store->handles; txn; txn = txn->next)
		if (txn->depth && pthread_equal(txn->thread, pthread_self()))
			return txn;
	return NULL;
}

static struct txn *find_idle(struct store *store, struct error *err)
{
	struct txn *txn;
	sqlite3 *db;

	for (txn = store->handles; txn; txn = txn->next)
		if (!txn->depth)
			return txn;
	db = db_open(store->file, migrations, err);
	if (!db)
		return NULL;
	txn = xcalloc(1, sizeof(*txn));
	txn->store = store;
	txn->db = db;
	txn->next = store->handles;
	store->handles = txn;
	return txn;
}

struct txn *txn_current(struct store *store)
{
	struct txn *txn;

	pthread_mutex_lock(&store->lock);
	txn = find_own(store);
	pthread_mutex_unlock(&store->lock);
	return txn;
}

static struct txn *txn_enter(struct store *store, struct error *err)
{
	struct txn *txn;

	pthread_mutex_lock(&store->lock);
	txn = find_own(store);
	if (!txn)
		txn = find_idle(store, err);
	if (txn) {
		txn->thread = pthread_self();
		txn->depth++;
	}
	pthread_mutex_unlock(&store->lock);
	return txn;
}

static void txn_leave(struct txn *txn)
{
	pthread_mutex_lock(&txn->store->lock);
	txn->depth--;
	pthread_mutex_unlock(&txn->store->lock);
}

int txn_read_stamp(struct txn *txn, int64_t *out, struct error *err)
{
	sqlite3_stmt *query =
		txn_statement(txn, "SELECT stamp FROM counter", err);
	int rc = db_step(query, err);

	*out = rc > 0 ? sqlite3_column_int64(query, 0) : 0;
	sqlite3_reset(query);
	return rc < 0 ? -1 : 0;
}

void txn_tell(struct txn *txn, const struct path *from, const struct path *to)
{
	txn->stamp = stamp_after(txn->stamp, from, to);
	txn->told = sqlite3_total_changes(txn->db);
}

static void check_told(struct txn *txn)
{
	if (txn->told != sqlite3_total_changes(txn->db))
		txn->stamp = 0;
}

static int begin_writing(struct txn *txn, struct error *err)
{
	if (db_begin(txn->db, err) < 0)
		return -1;
	txn->told = sqlite3_total_changes(txn->db);
	if (txn_read_stamp(txn, &txn->stamp, err) < 0)
		return db_end(txn->db, -1, err);
	return 0;
}

static struct txn *txn_start(struct store *store, bool writing,
			     struct error *err)
{
	struct txn *txn = txn_enter(store, err);
	int rc;

	if (!txn)
		return NULL;
	if (txn->depth == 1) {
		txn->writing = writing;
		rc = writing ? begin_writing(txn, err)
			     : db_run(txn->db, err, "BEGIN", "");
	} else if (sqlite3_get_autocommit(txn->db)) {
		/* SQLite gives up a transaction when the disk fills; further
		 * writes would each be committed on their own. */
		rc = error_set(err, ERR_FILE, "'%s': an earlier write failed",
			       store->file);
	} else {
		assert(txn->writing || !writing);
		rc = 0;
	}
	if (rc < 0) {
		txn_leave(txn);
		return NULL;
	}
	return txn;
}

struct txn *txn_read(struct store *store, struct error *err)
{
	return txn_start(store, false, err);
}

struct txn *txn_write(struct store *store, struct error *err)
{
	return txn_start(store, true, err);
}

int txn_end(struct txn *txn, int rc, struct error *err)
{
	check_told(txn);
	if (txn->depth == 1) {
		for (size_t i = 0; i < TXN_MAX_STATEMENTS && txn->sql[i]; i++)
			sqlite3_reset(txn->statements[i]);
		if (rc >= 0 && txn->writing &&
		    db_run(txn->db, err,
			   "UPDATE counter SET next_id = max(next_id, ?),"
			   " stamp = coalesce(nullif(?, 0), random() | 1)",
			   "ii", txn->next_id, txn->stamp) < 0)
			rc = -1;
		rc = db_end(txn->db, rc, err);
		txn->next_id = 0;
		path_release(&txn->recent_path);
	}
	txn_leave(txn);
	return rc;
}

sqlite3_stmt *txn_statement(struct txn *txn, const char *sql, struct error *err)
{
	size_t i = 0;

	while (txn->sql[i] && txn->sql[i] != sql) {
		i++;
		assert(i < TXN_MAX_STATEMENTS);
	}
	if (!txn->sql[i]) {
		txn->statements[i] = db_query(txn->db, err, sql, "");
		if (txn->statements[i])
			txn->sql[i] = sql;
	}
	return txn->statements[i];
}

int64_t txn_new_id(struct txn *txn, struct error *err)
{
	if (!txn->next_id) {
		sqlite3_stmt *query = db_query(
			txn->db, err, "SELECT next_id FROM counter", "");
		int rc = db_step(query, err);

		if (rc > 0)
			txn->next_id = sqlite3_column_int64(query, 0);
		sqlite3_finalize(query);
		if (rc < 0)
			return -1;
		if (txn->next_id <= 0 || txn->next_id > INT64_MAX / 2)
			return error_set(err, ERR_FILE, "'%s' is damaged",
					 txn->store->file);
	}
	return txn->next_id++;
}
