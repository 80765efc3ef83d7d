#include "config.h"

#include "backend/unity/workspace.h"

#include <ctype.h>

#include "backend/login.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/ini.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/url.h"

#define SETTINGS_SECTION "__settings__"

static const char *const keys[] = {
	"host",	     "token",	     "username",
	"password",  "client_id",    "client_secret",
	"auth_type", "workspace_id", "warehouse_id",
};

/* The variable for a key of ~/.databrickscfg; NULL if unset or empty. */
static const char *environment(const char *key)
{
	char *name = xasprintf("DATABRICKS_%s", key);
	const char *value;

	for (char *c = name; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	value = getenv(name);
	free(name);
	return str_empty(value) ? NULL : value;
}

/* Without a comment after it; NULL if empty. The caller frees it. */
static char *profile_value(const struct ini_section *profile, const char *key)
{
	char *value = xstrdup(ini_get(profile, key));
	char *result;

	if (!value)
		return NULL;
	for (char *c = value; (c = strchr(c, '#')); c++) {
		if (c > value && isblank((unsigned char)c[-1])) {
			*c = '\0';
			break;
		}
	}
	result = str_trim(value);
	result = *result ? xstrdup(result) : NULL;
	free(value);
	return result;
}

static int load_profiles(struct ini *out, struct error *err)
{
	const char *named = environment("config_file");
	char *file = file_expand(named ? named : "~/.databrickscfg");
	int rc = ini_load(file, out, err);

	free(file);
	return rc;
}

char *workspace_host(const char *url)
{
	const char *scheme = strstr(url, "://");
	const char *host = scheme ? scheme + strlen("://") : url;
	int length = (int)((size_t)(host - url) + strcspn(host, "/?#"));

	return xasprintf("%s%.*s", scheme ? "" : "https://", length, url);
}

static bool same_host(const char *a, const char *b)
{
	char *first = workspace_host(a);
	char *second = workspace_host(b);
	bool same = url_same_origin(first, second);

	free(first);
	free(second);
	return same;
}

static bool profile_serves(const struct ini_section *profile, const char *url)
{
	char *host = profile_value(profile, "host");
	bool serves = host && (!url || same_host(host, url));

	free(host);
	return serves;
}

/* The default profile if it is for url (NULL: any), else the first that is. */
static const struct ini_section *choose_profile(const struct ini *ini,
						const char *url)
{
	const char *name = environment("config_profile");
	char *preset = profile_value(ini_find(ini, SETTINGS_SECTION),
				     "default_profile");
	const struct ini_section *profile;

	if (!name)
		name = preset ? preset : "DEFAULT";
	profile = ini_find(ini, name);
	free(preset);
	if (profile_serves(profile, url))
		return profile;
	for (size_t i = 0; url && i < ini->count; i++)
		if (profile_serves(&ini->sections[i], url))
			return &ini->sections[i];
	return NULL;
}

static int check_profile(const struct ini *ini, const char *name,
			 const char *url, struct error *err)
{
	const struct ini_section *profile = ini_find(ini, name);

	if (!profile)
		return error_set(err, ERR_LOGIN, "no profile '%s' in '%s'",
				 name, ini->file);
	if (!profile_serves(profile, NULL))
		return error_set(err, ERR_LOGIN,
				 "the profile '%s' in '%s' has no host", name,
				 ini->file);
	if (!profile_serves(profile, url))
		return error_set(err, ERR_LOGIN,
				 "the profile '%s' is for another host than "
				 "'%s', so its credentials are not sent there",
				 name, url);
	return 0;
}

static int read_profile(const char *name, const char *url, struct props *out,
			struct error *err)
{
	const struct ini_section *profile = NULL;
	struct ini ini = { 0 };
	int rc = load_profiles(&ini, err);

	if (rc == 0 && name)
		rc = check_profile(&ini, name, url, err);
	if (rc == 0)
		profile =
			name ? ini_find(&ini, name) : choose_profile(&ini, url);
	for (size_t i = 0; profile && i < ARRAY_SIZE(keys); i++) {
		char *value = profile_value(profile, keys[i]);

		props_set(out, keys[i], value);
		free(value);
	}
	if (profile)
		props_set(out, "profile", profile->title);
	ini_release(&ini);
	return rc;
}

static bool has_own_login(const struct connection *connection)
{
	static const char *const own[] = { "token_env", "token_file",
					   "token_command", "client_id" };

	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		if (connection_get(connection, own[i]))
			return true;
	return false;
}

/* An address copied from the browser names its workspace as ?o=ID. */
static void take_address(const char *url, struct props *out)
{
	const char *id = strstr(url, "?o=");
	char *host = workspace_host(url);

	if (!id)
		id = strstr(url, "&o=");
	if (id && !props_get(out, "workspace_id")) {
		char *digits = xstrndup(id + 3, strspn(id + 3, "0123456789"));

		props_set(out, "workspace_id", *digits ? digits : NULL);
		free(digits);
	}
	props_set(out, "host", host);
	free(host);
}

static int find_settings(const struct connection *connection, struct props *out,
			 struct error *err)
{
	const char *url = connection_get(connection, "url");
	const char *name = connection_get(connection, "profile");
	const char *host = environment("host");

	if (!name && !url)
		name = environment("config_profile");
	if (!name && url && has_own_login(connection))
		return 0;
	if (name || !host || (url && !same_host(host, url)))
		return read_profile(name, url, out, err);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		props_set(out, keys[i], environment(keys[i]));
	return 0;
}

int workspace_load(const struct connection *connection, struct props *out,
		   struct error *err)
{
	static const char *const own[] = { "workspace_id", "warehouse_id" };
	const char *url = connection_get(connection, "url");

	if (find_settings(connection, out, err) < 0)
		return -1;
	secret_register(props_get(out, "token"));
	secret_register(props_get(out, "password"));
	secret_register(props_get(out, "client_secret"));
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		if (connection_get(connection, own[i]))
			props_set(out, own[i],
				  connection_get(connection, own[i]));
	if (!url && !props_get(out, "host"))
		return error_set(err, ERR_INVALID,
				 "a Databricks connection needs 'url', "
				 "'profile' or DATABRICKS_HOST");
	if (props_get(out, "host"))
		take_address(props_get(out, "host"), out);
	if (url)
		take_address(url, out);
	return 0;
}

static int login_m2m(const struct connection *connection,
		     const struct props *workspace, const char *id,
		     const char *secret, struct http_login *out,
		     struct error *err)
{
	char *url = xasprintf("%s/oidc/v1/token", props_get(workspace, "host"));
	struct oauth_client client = { .token_url = url,
				       .id = id,
				       .secret = secret,
				       .scope = "all-apis",
				       .basic = true };
	int rc = secret ? login_oauth(connection, &client, out, err)
			: error_set(err, ERR_LOGIN,
				    "the client '%s' has no secret: name it by "
				    "'client_secret_env'",
				    id);

	free(url);
	return rc;
}

/* The CLI keeps its tokens in the system's keyring, and renews them. */
static int login_cli(const struct props *workspace, struct http_login *out,
		     struct error *err)
{
	const char *profile = props_get(workspace, "profile");
	const char *const argv[] = {
		"databricks",
		"auth",
		"token",
		profile ? "--profile" : "--host",
		profile ? profile : props_get(workspace, "host"),
		NULL,
	};
	struct buf text = BUF_INIT;
	cJSON *json = NULL;
	int rc = process_run(argv, NULL, &text, err);

	if (rc == 0)
		json = json_parse(text.data, text.length, err);
	if (json_str(json, "access_token")) {
		secret_register(json_str(json, "access_token"));
		login_set_bearer(out, json_str(json, "access_token"));
		out->expires = clock_parse_iso(json_str(json, "expiry"));
	} else if (rc == 0) {
		rc = error_set(err, ERR_LOGIN,
			       "'databricks auth token' gave no token");
	}
	if (rc < 0 && err->code != ERR_CANCELLED) {
		err->code = ERR_LOGIN;
		error_format_prefix(
			err,
			"no login for '%s' (set 'token_env' or "
			"'profile', or run 'databricks auth login')",
			props_get(workspace, "host"));
	}
	cJSON_Delete(json);
	buf_release(&text);
	return rc;
}

/* The value of key, if auth_type allows that way of logging in. */
static const char *credential(const struct props *workspace, const char *way,
			      const char *key)
{
	const char *wanted = props_get(workspace, "auth_type");

	return !wanted || str_eq(wanted, way) ? props_get(workspace, key)
					      : NULL;
}

static int login_stored(const struct connection *connection,
			const struct props *workspace, struct http_login *out,
			struct error *err)
{
	const char *token = credential(workspace, "pat", "token");
	const char *user = credential(workspace, "basic", "username");
	const char *id = credential(workspace, "oauth-m2m", "client_id");
	const char *secret = props_get(workspace, "client_secret");
	const char *password = props_get(workspace, "password");
	const char *way = props_get(workspace, "auth_type");

	if (token)
		login_set_bearer(out, token);
	else if (user && password)
		login_set_basic(out, user, password);
	else if (id && secret)
		return login_m2m(connection, workspace, id, secret, out, err);
	else if (!way || str_eq(way, "databricks-cli"))
		return login_cli(workspace, out, err);
	else
		return error_set(
			err, ERR_LOGIN,
			"cannot log in by the auth_type '%s' with these "
			"settings: 'token_command' can get a token",
			way);
	return 0;
}

/* Read anew, so that a long run picks up a token that was replaced. */
static int login_current(const struct connection *connection, const char *host,
			 struct http_login *out, struct error *err)
{
	struct props current = { 0 };
	int rc = workspace_load(connection, &current, err);

	if (rc == 0 && !same_host(props_get(&current, "host"), host))
		rc = error_set(err, ERR_LOGIN,
			       "the profile is no longer for '%s'", host);
	if (rc == 0)
		rc = login_stored(connection, &current, out, err);
	props_release(&current);
	return rc;
}

int workspace_login(const struct connection *connection,
		    const struct props *workspace, struct http_login *out,
		    struct error *err)
{
	const char *id = connection_get(connection, "client_id");
	char *secret = NULL;
	int rc = login_token(connection, out, err);

	if (rc != 0)
		return rc < 0 ? -1 : 0;
	if (!id)
		return login_current(connection, props_get(workspace, "host"),
				     out, err);
	if (login_secret(connection, "client_secret", &secret, err) < 0)
		return -1;
	rc = login_m2m(connection, workspace, id, secret, out, err);
	free(secret);
	return rc;
}

int workspace_profiles(struct connections *out, struct error *err)
{
	struct ini ini = { 0 };
	int rc = load_profiles(&ini, err);

	for (size_t i = 0; rc == 0 && i < ini.count; i++) {
		const char *title = ini.sections[i].title;
		char *given = profile_value(&ini.sections[i], "host");
		char *host = given ? workspace_host(given) : NULL;

		/* The account console has no catalogs. */
		if (host && *title && !strstr(host, "://accounts.")) {
			struct connection *connection = connections_add(
				out,
				str_eq(title, "DEFAULT") ? "databricks" : title,
				"databricks");

			props_set(&connection->settings, "url", host);
			props_set(&connection->settings, "profile", title);
		}
		free(given);
		free(host);
	}
	ini_release(&ini);
	return rc;
}
