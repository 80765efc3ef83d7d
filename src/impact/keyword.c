#include "config.h"

#include "impact/keyword.h"

#include <pthread.h>
#include <string.h>

static const struct keyword keywords[] = {
	{ "alter", WORD_DEFINE, KIND_NONE },
	{ "analyze", WORD_COMMAND, KIND_TABLE },
	{ "and", WORD_OTHER, KIND_NONE },
	{ "anti", WORD_OTHER, KIND_NONE },
	{ "as", WORD_AS, KIND_NONE },
	{ "asof", WORD_OTHER, KIND_NONE },
	{ "cache", WORD_COMMAND, KIND_TABLE },
	{ "call", WORD_COMMAND, KIND_FUNCTION },
	{ "catalog", WORD_NOUN, KIND_CATALOG },
	{ "clone", WORD_COPY_OF, KIND_TABLE },
	{ "cluster", WORD_CLAUSE, KIND_NONE },
	{ "column", WORD_NOUN, KIND_FIELD },
	{ "comment", WORD_COMMAND, KIND_TABLE },
	{ "copy", WORD_COMMAND, KIND_TABLE },
	{ "create", WORD_DEFINE, KIND_NONE },
	{ "cross", WORD_OTHER, KIND_NONE },
	{ "database", WORD_DATABASE, KIND_SCHEMA },
	{ "delete", WORD_WRITE, KIND_TABLE },
	{ "deny", WORD_GRANT, KIND_NONE },
	{ "desc", WORD_COMMAND, KIND_TABLE },
	{ "describe", WORD_COMMAND, KIND_TABLE },
	{ "detail", WORD_FILLER, KIND_NONE },
	{ "distinct", WORD_OTHER, KIND_NONE },
	{ "distribute", WORD_CLAUSE, KIND_NONE },
	{ "drop", WORD_DEFINE, KIND_NONE },
	{ "end", WORD_OTHER, KIND_NONE },
	{ "except", WORD_CLAUSE, KIND_NONE },
	{ "exists", WORD_FILLER, KIND_NONE },
	{ "extended", WORD_FILLER, KIND_NONE },
	{ "external", WORD_FILLER, KIND_NONE },
	{ "fetch", WORD_CLAUSE, KIND_NONE },
	{ "for", WORD_OTHER, KIND_NONE },
	{ "formatted", WORD_FILLER, KIND_NONE },
	{ "from", WORD_FROM, KIND_NONE },
	{ "full", WORD_OTHER, KIND_NONE },
	{ "function", WORD_NOUN, KIND_FUNCTION },
	{ "grant", WORD_GRANT, KIND_NONE },
	{ "group", WORD_CLAUSE, KIND_NONE },
	{ "having", WORD_CLAUSE, KIND_NONE },
	{ "history", WORD_FILLER, KIND_NONE },
	{ "if", WORD_FILLER, KIND_NONE },
	{ "in", WORD_IN, KIND_NONE },
	{ "inner", WORD_OTHER, KIND_NONE },
	{ "insert", WORD_WRITE, KIND_TABLE },
	{ "intersect", WORD_CLAUSE, KIND_NONE },
	{ "into", WORD_INTO, KIND_NONE },
	{ "is", WORD_OTHER, KIND_NONE },
	{ "join", WORD_JOIN, KIND_NONE },
	{ "lateral", WORD_LATERAL, KIND_NONE },
	{ "left", WORD_OTHER, KIND_NONE },
	{ "like", WORD_LIKE, KIND_NONE },
	{ "limit", WORD_CLAUSE, KIND_NONE },
	{ "match_recognize", WORD_OTHER, KIND_NONE },
	{ "materialized", WORD_FILLER, KIND_NONE },
	{ "merge", WORD_WRITE, KIND_TABLE },
	{ "minus", WORD_CLAUSE, KIND_NONE },
	{ "model", WORD_NOUN, KIND_MODEL },
	{ "namespace", WORD_NOUN, KIND_SCHEMA },
	{ "natural", WORD_OTHER, KIND_NONE },
	{ "not", WORD_FILLER, KIND_NONE },
	{ "on", WORD_ON, KIND_NONE },
	{ "only", WORD_FILLER, KIND_NONE },
	{ "optimize", WORD_COMMAND, KIND_TABLE },
	{ "or", WORD_OTHER, KIND_NONE },
	{ "order", WORD_CLAUSE, KIND_NONE },
	{ "outer", WORD_OTHER, KIND_NONE },
	{ "overwrite", WORD_FILLER, KIND_NONE },
	{ "partition", WORD_OTHER, KIND_NONE },
	{ "partitions", WORD_NOUN, KIND_TABLE },
	{ "pipe", WORD_NOUN, KIND_FUNCTION },
	{ "pivot", WORD_OTHER, KIND_NONE },
	{ "procedure", WORD_NOUN, KIND_FUNCTION },
	{ "qualify", WORD_CLAUSE, KIND_NONE },
	{ "recursive", WORD_RECURSIVE, KIND_NONE },
	{ "references", WORD_COPY_OF, KIND_TABLE },
	{ "refresh", WORD_COMMAND, KIND_TABLE },
	{ "replace", WORD_DEFINE, KIND_NONE },
	{ "restore", WORD_COMMAND, KIND_TABLE },
	{ "returning", WORD_CLAUSE, KIND_NONE },
	{ "revoke", WORD_GRANT, KIND_NONE },
	{ "right", WORD_OTHER, KIND_NONE },
	{ "schema", WORD_NOUN, KIND_SCHEMA },
	{ "select", WORD_SELECT, KIND_NONE },
	{ "semi", WORD_OTHER, KIND_NONE },
	{ "sequence", WORD_NOUN, KIND_FUNCTION },
	{ "set", WORD_SET, KIND_NONE },
	{ "show", WORD_SHOW, KIND_NONE },
	{ "stage", WORD_NOUN, KIND_VOLUME },
	{ "stream", WORD_NOUN, KIND_FUNCTION },
	{ "table", WORD_TABLE, KIND_TABLE },
	{ "tablesample", WORD_OTHER, KIND_NONE },
	{ "task", WORD_NOUN, KIND_FUNCTION },
	{ "tblproperties", WORD_NOUN, KIND_TABLE },
	{ "temp", WORD_TEMPORARY, KIND_NONE },
	{ "temporary", WORD_TEMPORARY, KIND_NONE },
	{ "then", WORD_OTHER, KIND_NONE },
	{ "to", WORD_TO, KIND_NONE },
	{ "truncate", WORD_WRITE, KIND_TABLE },
	{ "uncache", WORD_COMMAND, KIND_TABLE },
	{ "undrop", WORD_DEFINE, KIND_NONE },
	{ "union", WORD_CLAUSE, KIND_NONE },
	{ "unnest", WORD_OTHER, KIND_NONE },
	{ "unpivot", WORD_OTHER, KIND_NONE },
	{ "update", WORD_WRITE, KIND_TABLE },
	{ "use", WORD_USE, KIND_NONE },
	{ "using", WORD_USING, KIND_NONE },
	{ "vacuum", WORD_COMMAND, KIND_TABLE },
	{ "values", WORD_CLAUSE, KIND_NONE },
	{ "view", WORD_NOUN, KIND_TABLE },
	{ "volume", WORD_NOUN, KIND_VOLUME },
	{ "when", WORD_OTHER, KIND_NONE },
	{ "where", WORD_CLAUSE, KIND_NONE },
	{ "window", WORD_CLAUSE, KIND_NONE },
	{ "with", WORD_WITH, KIND_NONE },
};

/* Every word of a file is looked up, so there is a hash table. */
#define SLOT_COUNT 1024
static const struct keyword *slots[SLOT_COUNT];

static size_t slot_of(const char *word, size_t length)
{
	return ((size_t)(word[0] & 31) * 131 + (size_t)(word[1] & 31) * 29 +
		(size_t)(word[length - 1] & 31) * 7 + length) %
	       SLOT_COUNT;
}

static void fill_slots(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++) {
		const char *word = keywords[i].word;
		size_t slot = slot_of(word, strlen(word));

		while (slots[slot])
			slot = (slot + 1) % SLOT_COUNT;
		slots[slot] = &keywords[i];
	}
}

const struct keyword *keyword_find(const struct excerpt *text,
				   const struct sql_token *token)
{
	static const struct keyword none = { "", WORD_NONE, KIND_NONE };
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t length = token->end - token->start;

	if (token->type != SQL_WORD || length < 2)
		return &none;
	pthread_once(&once, fill_slots);
	for (size_t slot = slot_of(text->data + token->start, length);
	     slots[slot]; slot = (slot + 1) % SLOT_COUNT)
		if (sql_token_is(text, token, slots[slot]->word))
			return slots[slot];
	return &none;
}

/* Python's `with open(name) as file:` starts the same way. */
static bool starts_cte(const struct excerpt *text, struct sql_token name)
{
	struct sql_token next = sql_token_at(text, name.end);

	if (sql_token_is(text, &name, "recursive"))
		return true;
	if (sql_token_is_mark(&next, '('))
		next = sql_token_at(text,
				    excerpt_find(text, next.end, ")") + 1);
	if (!sql_token_is(text, &next, "as"))
		return false;
	next = sql_token_at(text, next.end);
	return sql_token_is_mark(&next, '(');
}

bool keyword_starts_sql(const struct excerpt *text)
{
	static const char *const others[] = { "begin",	 "declare", "explain",
					      "execute", "msck",    NULL };
	struct sql_token first = sql_token_at(text, 0), next;

	while (first.type == SQL_BLOCK || first.templated ||
	       sql_token_is_mark(&first, '('))
		first = sql_token_at(text, first.end);
	next = sql_token_at(text, first.end);
	switch (keyword_find(text, &first)->role) {
	case WORD_WITH:
		return starts_cte(text, next);
	case WORD_SELECT:
		return next.type != SQL_END && !sql_token_is_mark(&next, '=') &&
		       !sql_token_is_mark(&next, '.');
	case WORD_FROM:
	case WORD_JOIN:
	case WORD_OTHER:
		/* A piece of a query, unless it is prose or an import. */
		return text->data[first.end - 1] <= 'Z' &&
		       sql_token_is_name(&next);
	case WORD_SET:
	case WORD_WRITE:
	case WORD_DEFINE:
	case WORD_GRANT:
	case WORD_COMMAND:
	case WORD_SHOW:
	case WORD_USE:
		return sql_token_is_name(&next);
	default:
		return sql_token_among(text, &first, others) &&
		       sql_token_is_name(&next);
	}
}
