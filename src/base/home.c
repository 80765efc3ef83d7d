#include "config.h"

#include "base/home.h"

#include <pwd.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/str.h"

static const struct {
	const char *variable;
	const char *under_home;
	const char *under_lakewalk_home;
} folders[] = {
	[HOME_CONFIG] = { "XDG_CONFIG_HOME", ".config", "" },
	[HOME_DATA] = { "XDG_DATA_HOME", ".local/share", "data/" },
	[HOME_STATE] = { "XDG_STATE_HOME", ".local/state", "state/" },
	[HOME_CACHE] = { "XDG_CACHE_HOME", ".cache", "cache/" },
};

/* The user's name or home folder in the password file, or NULL. */
static char *from_passwd(bool folder)
{
	struct passwd *found = NULL;
	struct passwd user;
	char space[4096];

	if (getpwuid_r(getuid(), &user, space, sizeof(space), &found) != 0 ||
	    !found)
		return NULL;
	return xstrdup(folder ? user.pw_dir : user.pw_name);
}

static void add_folder(struct buf *out, enum home_folder folder)
{
	const char *own = getenv("LAKEWALK_HOME");
	const char *xdg = getenv(folders[folder].variable);
	char *base = NULL;

	if (own && *own) {
		/* Stored locations must not depend on the current folder. */
		if (*own != '/' && (base = getcwd(NULL, 0)))
			buf_addf(out, "%s/", base);
		buf_addf(out, "%s/%s", own,
			 folders[folder].under_lakewalk_home);
	} else if (str_starts(xdg, "/")) {
		buf_addf(out, "%s/lakewalk/", xdg);
	} else {
		base = str_empty(getenv("HOME")) ? from_passwd(true)
						 : xstrdup(getenv("HOME"));
		buf_addf(out, "%s/%s/lakewalk/", base ? base : "",
			 folders[folder].under_home);
	}
	free(base);
}

char *home_file(enum home_folder folder, const char *fmt, ...)
{
	struct buf out = BUF_INIT;
	va_list args;
	char *name;

	va_start(args, fmt);
	name = xvasprintf(fmt, args);
	va_end(args);
	add_folder(&out, folder);
	buf_puts(&out, name);
	free(name);
	return buf_detach(&out);
}

char *home_user(void)
{
	char *name = from_passwd(false);

	return name ? name : xasprintf("uid %u", (unsigned)getuid());
}
