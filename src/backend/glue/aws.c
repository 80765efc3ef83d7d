#include "config.h"

#include "backend/glue/aws.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/ini.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/url.h"

#define REGION_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
/* Emulators want a region in the signature, and any will do. */
#define EMULATOR_REGION "us-east-1"

struct profile {
	/* NULL unless the connection or the environment names one. */
	const char *name;
	struct ini config;
	struct ini credentials;
	/* Its sections in those two files, or NULL. */
	const struct ini_section *settings;
	const struct ini_section *keys;
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return str_empty(value) ? NULL : value;
}

static const char *either(const char *first, const char *second)
{
	return str_empty(first) ? second : first;
}

static char *config_file(void)
{
	return file_expand(either(getenv("AWS_CONFIG_FILE"), "~/.aws/config"));
}

static char *credentials_file(void)
{
	return file_expand(either(getenv("AWS_SHARED_CREDENTIALS_FILE"),
				  "~/.aws/credentials"));
}

/* Quotes and backslashes work as in a shell, but nothing is expanded. */
static void split_words(const char *text, struct strlist *out)
{
	while (*(text += strspn(text, " \t"))) {
		struct buf word = BUF_INIT;
		char quote = 0;

		for (; *text && (quote || !strchr(" \t", *text)); text++) {
			if (*text == quote)
				quote = 0;
			else if (!quote && strchr("'\"", *text))
				quote = *text;
			else if (*text == '\\' && text[1] && quote != '\'' &&
				 (!quote || strchr("\"\\", text[1])))
				buf_putc(&word, *++text);
			else
				buf_putc(&word, *text);
		}
		strlist_add(out, word.data);
		buf_release(&word);
	}
}

/* The name of a config section's profile, or NULL; the caller frees it. The
 * AWS CLI puts one that has a space in quotes. */
static char *profile_of(const struct ini_section *section)
{
	const char *rest = ini_section_name(section, "profile");
	struct strlist words = { 0 };
	char *name;

	if (!rest)
		return str_eq(section->title, "default") ? xstrdup("default")
							 : NULL;
	split_words(rest, &words);
	name = xstrdup(words.count == 1 ? words.items[0] : rest);
	strlist_release(&words);
	return name;
}

static const struct ini_section *find_settings(const struct ini *config,
					       const char *name)
{
	const struct ini_section *found = NULL;

	for (size_t i = 0; i < config->count; i++) {
		char *own = profile_of(&config->sections[i]);

		if (str_eq(own, name))
			found = &config->sections[i];
		free(own);
	}
	return found;
}

static int profile_load(const char *name, struct profile *out,
			struct error *err)
{
	char *config = config_file(), *credentials = credentials_file();
	int rc = ini_load(config, &out->config, err);

	if (rc >= 0)
		rc = ini_load(credentials, &out->credentials, err);
	free(config);
	free(credentials);
	out->name = either(name, either(variable("AWS_PROFILE"),
					variable("AWS_DEFAULT_PROFILE")));
	name = either(out->name, "default");
	out->settings = find_settings(&out->config, name);
	out->keys = ini_find(&out->credentials, name);
	return rc;
}

static int profile_check(const struct profile *profile, struct error *err)
{
	if (!profile->name || profile->settings || profile->keys)
		return 0;
	return error_set(
		err, ERR_LOGIN, "there is no AWS profile '%s' in %s or %s",
		profile->name, profile->config.file, profile->credentials.file);
}

static void profile_release(struct profile *profile)
{
	ini_release(&profile->config);
	ini_release(&profile->credentials);
}

static const char *profile_get(const struct profile *profile, const char *key)
{
	return either(ini_get(profile->keys, key),
		      either(ini_get(profile->settings, key), NULL));
}

/* AWS nests a service's settings under a key without a value: "glue =". */
static const char *endpoint_in(const struct ini_section *section,
			       const char *service)
{
	const struct ini_key *above = NULL;

	for (size_t i = 0; section && i < section->count; i++) {
		const struct ini_key *key = &section->keys[i];

		if (above && key->indent <= above->indent)
			above = NULL;
		if (str_eq(key->name, "endpoint_url") &&
		    str_eq(above ? above->name : NULL, service))
			return key->value;
		if (!above && !*key->value)
			above = key;
	}
	return NULL;
}

static const char *configured_endpoint(const struct profile *profile)
{
	const char *services = profile_get(profile, "services");
	const char *url = either(variable("AWS_ENDPOINT_URL_GLUE"),
				 variable("AWS_ENDPOINT_URL"));

	if (str_case_eq(either(variable("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"),
			       profile_get(profile,
					   "ignore_configured_endpoint_urls")),
			"true"))
		return NULL;
	for (size_t i = 0; !url && services && i < profile->config.count; i++) {
		const struct ini_section *section =
			&profile->config.sections[i];

		if (str_eq(ini_section_name(section, "services"), services))
			url = endpoint_in(section, "glue");
	}
	return either(url, either(endpoint_in(profile->settings, NULL), NULL));
}

char *aws_region_of_url(const char *url)
{
	char *host = url ? url_host(url) : NULL, *region = NULL;
	struct strlist labels = { 0 };

	if (str_ends(host, ".amazonaws.com") || str_ends(host, ".api.aws") ||
	    str_ends(host, ".amazonaws.com.cn"))
		strlist_split(&labels, host, ".");
	for (size_t i = 0; i + 3 < labels.count && !region; i++)
		if (str_eq(labels.items[i], "glue") ||
		    str_eq(labels.items[i], "glue-fips"))
			region = xstrdup(labels.items[i + 1]);
	strlist_release(&labels);
	free(host);
	return region;
}

static int choose_place(const struct connection *connection,
			const struct profile *profile, struct aws_place *out,
			struct error *err)
{
	const char *url = either(connection_get(connection, "url"),
				 configured_endpoint(profile));
	const char *region = either(variable("AWS_REGION"),
				    either(variable("AWS_DEFAULT_REGION"),
					   profile_get(profile, "region")));

	out->region = xstrdup(connection_get(connection, "region"));
	if (!out->region)
		out->region = aws_region_of_url(url);
	if (!out->region)
		out->region =
			xstrdup(either(region, url ? EMULATOR_REGION : 0));
	if (!out->region && profile_check(profile, err) < 0)
		return -1;
	if (!out->region)
		return error_set(
			err, ERR_INVALID,
			"no AWS region: set 'region' in the connection "
			"or the profile, or AWS_REGION");
	if (out->region[strspn(out->region, REGION_LETTERS)])
		return error_set(err, ERR_INVALID, "'%s' is not an AWS region",
				 out->region);
	out->url =
		url ? xstrdup(url)
		    : xasprintf("https://glue.%s.amazonaws.com%s", out->region,
				str_starts(out->region, "cn-") ? ".cn" : "");
	out->ca_bundle =
		xstrdup(either(connection_get(connection, "ca_bundle"),
			       either(variable("AWS_CA_BUNDLE"),
				      profile_get(profile, "ca_bundle"))));
	return 0;
}

int aws_find_place(const struct connection *connection, struct aws_place *out,
		   struct error *err)
{
	struct profile profile = { 0 };
	int rc = profile_load(connection_get(connection, "profile"), &profile,
			      err);

	if (rc >= 0)
		rc = choose_place(connection, &profile, out, err);
	profile_release(&profile);
	return rc;
}

void aws_place_release(struct aws_place *place)
{
	free(place->region);
	free(place->url);
	free(place->ca_bundle);
}

/* Returns 0 if there is no key at all. */
static int take_keys(const char *key, const char *secret, const char *token,
		     const char *source, struct http_login *out,
		     struct error *err)
{
	if (str_empty(key) && str_empty(secret))
		return 0;
	if (str_empty(key) || str_empty(secret))
		return error_set(err, ERR_LOGIN,
				 "%s gives only one of the AWS access key and "
				 "its secret",
				 source);
	out->aws_key = str_trim(xstrdup(key));
	out->aws_secret = str_trim(xstrdup(secret));
	out->aws_token = str_empty(token) ? NULL : str_trim(xstrdup(token));
	secret_register(out->aws_secret);
	secret_register(out->aws_token);
	return 1;
}

static int section_keys(const struct ini *file,
			const struct ini_section *section,
			struct http_login *out, struct error *err)
{
	return take_keys(ini_get(section, "aws_access_key_id"),
			 ini_get(section, "aws_secret_access_key"),
			 either(ini_get(section, "aws_session_token"),
				ini_get(section, "aws_security_token")),
			 file->file, out, err);
}

/* Puts the source in place of the program's name, which may be only "env". */
static void blame(const char *program, const char *source, struct error *err)
{
	size_t length = strlen(program);

	if (err->code == ERR_CANCELLED)
		return;
	if (str_starts(err->message, program) && err->message[length] == ' ')
		error_format(err, ERR_LOGIN, "%s%s", source,
			     err->message + length);
	else
		error_format(err, ERR_LOGIN, "%s failed: %s", source,
			     err->message);
}

/* What it prints is secret, so no message quotes it. */
static int program_keys(const char *const *argv, const char *source,
			struct http_login *out, struct error *err)
{
	struct buf text = BUF_INIT;
	cJSON *json = NULL;
	int rc = process_run(argv, NULL, &text, err);

	if (rc < 0) {
		blame(argv[0], source, err);
	} else {
		text_decode(&text);
		json = json_parse(text.data, text.length, err);
		if (json_int(json, "Version", 0) == 1)
			rc = take_keys(json_str(json, "AccessKeyId"),
				       json_str(json, "SecretAccessKey"),
				       json_str(json, "SessionToken"), source,
				       out, err);
		out->expires = clock_parse_iso(json_str(json, "Expiration"));
	}
	if (rc == 0)
		rc = error_set(err, ERR_LOGIN,
			       "%s did not print JSON with Version 1, "
			       "AccessKeyId and SecretAccessKey",
			       source);
	cJSON_Delete(json);
	buf_release(&text);
	return rc;
}

static int process_keys(const char *command, struct http_login *out,
			struct error *err)
{
	struct strlist words = { 0 };
	const char **argv;
	int rc;

	/* The INI reader drops quotes around a whole value. */
	if (file_exists(command))
		strlist_add(&words, command);
	else
		split_words(command, &words);
	argv = xcalloc(words.count + 1, sizeof(*argv));
	for (size_t i = 0; i < words.count; i++)
		argv[i] = words.items[i];
	rc = program_keys(argv, "credential_process", out, err);
	free(argv);
	strlist_release(&words);
	return rc;
}

/* Roles, web identities and single sign-on are the AWS CLI's business. */
static int cli_keys(const struct profile *profile, bool named,
		    struct http_login *out, struct error *err)
{
	const char *name = either(profile->name, "default");
	const char *const argv[] = {
		"env",
		"-u",
		"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
		"-u",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CLI_AUTO_PROMPT=off",
		"aws",
		"configure",
		"export-credentials",
		"--format",
		"process",
		/* This makes it pass over a web identity in the environment. */
		named ? "--profile" : NULL,
		name,
		NULL,
	};

	if (program_keys(argv, "'aws configure export-credentials'", out, err) >
	    0)
		return 1;
	if (err->code == ERR_CANCELLED)
		return -1;
	if (profile_get(profile, "mfa_serial"))
		return error_prefix(
			err,
			"the profile wants an MFA code: run 'aws sts "
			"get-caller-identity --profile %s' first",
			name);
	return error_prefix(err, "no AWS keys %sin profile '%s'",
			    named ? "" : "in the environment or ", name);
}

static int profile_keys(const struct profile *profile, bool named,
			struct http_login *out, struct error *err)
{
	const char *command = profile_get(profile, "credential_process");
	int rc;

	if (profile_check(profile, err) < 0)
		return -1;
	/* Keys beside a role belong to the identity that assumes it. */
	if (profile_get(profile, "role_arn") ||
	    profile_get(profile, "sso_role_name") ||
	    (!named && variable("AWS_WEB_IDENTITY_TOKEN_FILE")))
		return cli_keys(profile, named, out, err);
	rc = section_keys(&profile->credentials, profile->keys, out, err);
	if (!rc && command)
		rc = process_keys(command, out, err);
	if (!rc)
		rc = section_keys(&profile->config, profile->settings, out,
				  err);
	return rc ? rc : cli_keys(profile, named, out, err);
}

int aws_find_keys(const struct connection *connection, struct http_login *out,
		  struct error *err)
{
	const char *name = connection_get(connection, "profile");
	struct profile profile = { 0 };
	int rc = 0;

	if (!name)
		rc = take_keys(getenv("AWS_ACCESS_KEY_ID"),
			       getenv("AWS_SECRET_ACCESS_KEY"),
			       getenv("AWS_SESSION_TOKEN"), "the environment",
			       out, err);
	if (!rc && (rc = profile_load(name, &profile, err)) >= 0)
		rc = profile_keys(&profile, name != NULL, out, err);
	profile_release(&profile);
	return rc < 0 ? -1 : 0;
}

bool aws_is_configured(const struct connection *connection)
{
	char *config = config_file(), *credentials = credentials_file();
	bool found = connection_get(connection, "region") ||
		     variable("AWS_ACCESS_KEY_ID") || file_exists(config) ||
		     file_exists(credentials);

	free(config);
	free(credentials);
	return found;
}

static void add_profile(struct connections *out, const char *name,
			const struct ini *config)
{
	char *title = xasprintf("aws-%s", name);
	struct connection *connection = connections_add(out, title, "glue");

	props_set(&connection->settings, "profile", name);
	props_set(&connection->settings, "region",
		  ini_get(find_settings(config, name), "region"));
	free(title);
}

int aws_profiles(struct connections *out, struct error *err)
{
	struct profile files = { 0 };
	struct strlist names = { 0 };
	int rc = profile_load(NULL, &files, err);

	for (size_t i = 0; i < files.config.count; i++) {
		char *name = profile_of(&files.config.sections[i]);

		if (!str_empty(name))
			strlist_add_once(&names, name);
		free(name);
	}
	for (size_t i = 0; i < files.credentials.count; i++)
		if (*files.credentials.sections[i].title)
			strlist_add_once(&names,
					 files.credentials.sections[i].title);
	for (size_t i = 0; i < names.count && rc >= 0; i++)
		add_profile(out, names.items[i], &files.config);
	strlist_release(&names);
	profile_release(&files);
	return rc;
}
