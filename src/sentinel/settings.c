#include "config.h"

#include "sentinel/settings.h"

#include "base/clock.h"
#include "base/secret.h"

#define DEFAULT_EVERY (5 * 60 * 1000)

static const char *const watch_keys[] = {
	"scope",
	"every",
	"on",
	"slack_webhook_url",
	"slack_webhook_env",
	"slack_webhook_file",
	"slack_webhook_command",
	"ca_bundle",
	"proxy",
	NULL,
};

int watch_settings_set(struct watch_settings *settings, const char *key,
		       const char *value, struct error *err)
{
	if (str_eq(key, "scope")) {
		settings->scope = *value ? value : NULL;
	} else if (str_eq(key, "every")) {
		return clock_parse_span(value, &settings->every, err);
	} else if (str_eq(key, "on")) {
		settings->on_update = str_case_eq(value, "create-or-update") ||
				      str_case_eq(value, "create_or_update");
		if (!settings->on_update && !str_case_eq(value, "create"))
			return error_set(err, ERR_INVALID,
					 "'%s' is neither create nor "
					 "create-or-update",
					 value);
	}
	return 0;
}

int watch_settings_read(const struct ini *config, struct watch_settings *out,
			struct error *err)
{
	*out = (struct watch_settings){ .every = DEFAULT_EVERY };
	for (size_t i = 0; i < config->count; i++) {
		const struct ini_section *section = &config->sections[i];
		const char *name = ini_section_name(section, "watch");

		if (!name)
			continue;
		if (*name || out->section)
			return error_set(err, ERR_INVALID,
					 "%s:%d: there is one [watch] section, "
					 "and it has no name",
					 config->file, section->line);
		out->section = section;
		secret_register(ini_get(section, "slack_webhook_url"));
		if (ini_check_keys(config, section, watch_keys, err) < 0)
			return -1;
		for (size_t k = 0; k < section->count; k++) {
			const struct ini_key *key = &section->keys[k];

			if (watch_settings_set(out, key->name, key->value,
					       err) < 0)
				return error_prefix(err, "%s:%d: %s",
						    config->file, key->line,
						    key->name);
		}
	}
	return 0;
}
