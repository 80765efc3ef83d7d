#include "config.h"

#include "base/secret.h"

#include <pthread.h>

#include "base/buf.h"

/* Shorter ones would blank out parts of ordinary words. */
#define SHORTEST 5
/* A watcher renews its token for months; the oldest have long expired. */
#define MOST 128

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *secrets[MOST];
static size_t count;

void secret_register(const char *secret)
{
	size_t at = 0;
	char *entry;

	if (!secret || strlen(secret) < SHORTEST)
		return;
	pthread_mutex_lock(&lock);
	while (at < count && !str_eq(secrets[at], secret))
		at++;
	if (at == MOST)
		at--;
	else if (at == count)
		count++;
	/* The most recently used stands first. */
	entry = secrets[at];
	memmove(secrets + 1, secrets, at * sizeof(*secrets));
	secrets[0] = entry;
	str_set(&secrets[0], secret);
	pthread_mutex_unlock(&lock);
}

static size_t longest_at(const char *text)
{
	size_t longest = 0;

	for (size_t i = 0; i < count; i++)
		if (*text == *secrets[i] && str_starts(text, secrets[i]) &&
		    strlen(secrets[i]) > longest)
			longest = strlen(secrets[i]);
	return longest;
}

char *secret_scrub(const char *text)
{
	struct buf out = BUF_INIT;

	pthread_mutex_lock(&lock);
	while (*text) {
		size_t length = longest_at(text);

		if (length)
			buf_puts(&out, "***");
		else
			buf_putc(&out, *text);
		text += length ? length : 1;
	}
	pthread_mutex_unlock(&lock);
	return buf_detach(&out);
}

bool secret_is_key(const char *key)
{
	static const char *const endings[] = {
		"password",    "secret",     "token",	    "credential",
		"credentials", "access-key", "account-key", "api-key",
		"private-key", "secret-key",
	};
	char *plain = str_lower(xstrdup(key));
	bool secret = false;

	for (char *c = plain; (c = strpbrk(c, "._"));)
		*c = '-';
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		secret = secret || str_ends(plain, endings[i]);
	free(plain);
	return secret;
}

void secret_hide_props(struct props *props, const char *mask)
{
	size_t kept = 0;

	for (size_t i = 0; i < props->count; i++) {
		struct prop prop = props->items[i];
		char *value = str_lower(xstrdup(prop.value));

		if (secret_is_key(prop.key) || strstr(value, "password="))
			str_set(&prop.value, mask);
		if (prop.value)
			props->items[kept++] = prop;
		else
			free(prop.key);
		free(value);
	}
	props->count = kept;
}
