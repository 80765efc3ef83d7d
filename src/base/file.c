#include "config.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "base/url.h"
#include "base/utf8.h"

static int read_all(int fd, const char *name, size_t limit, struct buf *out,
		    struct error *err)
{
	struct stat status;
	bool fits = fstat(fd, &status) < 0 ||
		    (uint64_t)status.st_size <= limit ||
		    !S_ISREG(status.st_mode);
	char chunk[65536];

	while (fits) {
		ssize_t size = read(fd, chunk, sizeof(chunk));

		if (size == 0)
			return 0;
		if (size < 0 && errno != EINTR)
			return error_errno(err, "cannot read '%s'", name);
		if (size > 0)
			buf_add(out, chunk, (size_t)size);
		fits = out->length <= limit;
	}
	return error_set(err, ERR_INVALID,
			 "'%s' is larger than the limit of %s KiB", name,
			 str_number(limit >> 10).text);
}

int file_read(const char *name, size_t limit, struct buf *out,
	      struct error *err)
{
	int fd;
	int rc;

	buf_truncate(out, 0);
	if (str_eq(name, "-"))
		return read_all(STDIN_FILENO, "standard input", limit, out,
				err);
	fd = open(name, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		bool missing = errno == ENOENT;

		error_format_errno(err, "cannot read '%s'", name);
		err->code = missing ? ERR_NOT_FOUND : ERR_FILE;
		return -1;
	}
	rc = read_all(fd, name, limit, out, err);
	close(fd);
	return rc;
}

static void replace(struct buf *text, struct buf *with)
{
	buf_release(text);
	*text = *with;
}

static bool decode_utf16(struct buf *text, size_t start, bool big)
{
	const unsigned char *bytes = (const unsigned char *)text->data;
	struct buf out = BUF_INIT;
	int32_t high = 0;
	bool valid = text->length % 2 == 0;

	for (size_t at = start; valid && at < text->length; at += 2) {
		int32_t unit = bytes[at + !big] << 8 | bytes[at + big];

		valid = unit && (high != 0) == (unit >> 10 == 0x37);
		if (high)
			utf8_add(&out, 0x10000 + ((high & 0x3ff) << 10) +
					       (unit & 0x3ff));
		else if (unit >> 10 != 0x36)
			utf8_add(&out, unit);
		high = unit >> 10 == 0x36 ? unit : 0;
	}
	if (valid && !high)
		replace(text, &out);
	else
		buf_release(&out);
	return valid && !high;
}

static void decode_cp1252(struct buf *text)
{
	/* Elsewhere it agrees with Latin-1. */
	static const uint16_t from_0x80[32] = {
		0x20ac, 0x81,	0x201a, 0x192,	0x201e, 0x2026, 0x2020, 0x2021,
		0x2c6,	0x2030, 0x160,	0x2039, 0x152,	0x8d,	0x17d,	0x8f,
		0x90,	0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
		0x2dc,	0x2122, 0x161,	0x203a, 0x153,	0x9d,	0x17e,	0x178,
	};
	struct buf out = BUF_INIT;

	for (size_t at = 0; at < text->length; at++) {
		unsigned char byte = (unsigned char)text->data[at];

		utf8_add(&out, byte >> 5 == 4 ? from_0x80[byte - 0x80] : byte);
	}
	replace(text, &out);
}

/* UTF-16 without a BOM: mostly ASCII, so every other byte is zero. */
static bool has_zeros_at(const struct buf *text, size_t first)
{
	size_t length = text->length < 512 ? text->length : 512;
	size_t zeros = 0;

	for (size_t at = first; at < length; at += 2)
		zeros += !text->data[at];
	return zeros > length / 4;
}

enum text_encoding text_decode(struct buf *text)
{
	if (str_starts(text->data, "\xff\xfe"))
		return decode_utf16(text, 2, false) ? TEXT_UTF16LE
						    : TEXT_BINARY;
	if (str_starts(text->data, "\xfe\xff"))
		return decode_utf16(text, 2, true) ? TEXT_UTF16BE : TEXT_BINARY;
	if (memchr(text->data, 0, text->length)) {
		if (has_zeros_at(text, 1) && decode_utf16(text, 0, false))
			return TEXT_UTF16LE;
		if (has_zeros_at(text, 0) && decode_utf16(text, 0, true))
			return TEXT_UTF16BE;
		return TEXT_BINARY;
	}
	if (str_starts(text->data, "\xef\xbb\xbf")) {
		memmove(text->data, text->data + 3, text->length - 3);
		buf_truncate(text, text->length - 3);
		return TEXT_UTF8_BOM;
	}
	if (utf8_valid(text->data, text->length))
		return TEXT_UTF8;
	decode_cp1252(text);
	return TEXT_CP1252;
}

int file_read_text(const char *name, size_t limit, struct buf *out,
		   struct error *err)
{
	size_t kept = 0;

	if (file_read(name, limit, out, err) < 0)
		return -1;
	if (text_decode(out) == TEXT_BINARY)
		return error_set(err, ERR_INVALID,
				 "'%s' is not a text file: it holds NUL bytes "
				 "or broken UTF-16",
				 name);
	/* DOS ends a text with Ctrl-Z. */
	if (out->length && out->data[out->length - 1] == '\x1a')
		buf_truncate(out, out->length - 1);
	for (size_t at = 0; at < out->length; at++) {
		char c = out->data[at];

		if (c != '\r' || out->data[at + 1] != '\n')
			out->data[kept++] = c == '\r' ? '\n' : c;
	}
	buf_truncate(out, kept);
	return 0;
}

static int write_all(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t size = write(fd, bytes, length);

		if (size < 0 && errno != EINTR)
			return -1;
		if (size > 0) {
			bytes += size;
			length -= (size_t)size;
		}
	}
	return 0;
}

static void sync_folder_of(const char *name)
{
	const char *slash = strrchr(name, '/');
	char *folder = slash ? xstrndup(name, (size_t)(slash - name) + 1)
			     : xstrdup(".");
	int fd = open(folder, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(folder);
}

/* A pipe or a device, such as /dev/stdout, cannot be replaced. */
static int write_through(const char *name, const void *bytes, size_t length,
			 struct error *err)
{
	int fd = open(name, O_WRONLY | O_CLOEXEC);
	int rc = fd < 0 || write_all(fd, bytes, length) < 0
			 ? error_errno(err, "cannot write '%s'", name)
			 : 0;

	if (fd >= 0)
		close(fd);
	return rc;
}

/* As mkstemp(), but with a mode, to which the umask applies. */
static int create_beside(const char *name, mode_t mode, char **temporary)
{
	for (unsigned number = 0;; number++) {
		int fd;

		*temporary =
			xasprintf("%s.%ld.%u", name, (long)getpid(), number);
		fd = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			  mode);
		if (fd >= 0 || errno != EEXIST)
			return fd;
		free(*temporary);
	}
}

int file_write(const char *name, const void *bytes, size_t length, int mode,
	       struct error *err)
{
	struct stat old;
	bool exists = stat(name, &old) == 0;
	char *real;
	char *temporary;
	int fd;
	int rc = 0;

	if (exists && !S_ISREG(old.st_mode))
		return write_through(name, bytes, length, err);
	real = realpath(name, NULL);
	fd = create_beside(real ? real : name, exists ? 0600 : (mode_t)mode,
			   &temporary);
	if (fd < 0 || (exists && fchmod(fd, old.st_mode & 0777) < 0) ||
	    write_all(fd, bytes, length) < 0 || fsync(fd) < 0 ||
	    rename(temporary, real ? real : name) < 0)
		rc = error_errno(err, "cannot write '%s'", name);
	if (fd >= 0) {
		close(fd);
		if (rc < 0)
			unlink(temporary);
		else
			sync_folder_of(temporary);
	}
	free(temporary);
	free(real);
	return rc;
}

bool file_exists(const char *name)
{
	return access(name, F_OK) == 0;
}

int file_make_parents(const char *name, struct error *err)
{
	char *folder = xstrdup(name);
	int rc = 0;

	for (char *slash = folder;
	     rc == 0 && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (!file_exists(folder) && mkdir(folder, 0700) < 0 &&
		    errno != EEXIST)
			rc = error_errno(err, "cannot create the folder '%s'",
					 folder);
		*slash = '/';
	}
	free(folder);
	return rc;
}

int file_lock(const char *name, bool wait, struct error *err)
{
	int fd;

	if (file_make_parents(name, err) < 0)
		return -1;
	fd = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(err, "cannot open '%s'", name);
	while (flock(fd, LOCK_EX | (wait ? 0 : LOCK_NB)) < 0) {
		if (errno == EINTR)
			continue;
		if (errno == EWOULDBLOCK)
			error_format(err, ERR_REFUSED,
				     "another process holds '%s'", name);
		else
			error_format_errno(err, "cannot lock '%s'", name);
		close(fd);
		return -1;
	}
	return fd;
}

char *file_expand(const char *name)
{
	const char *home = getenv("HOME");

	if (!str_empty(home) && (str_eq(name, "~") || str_starts(name, "~/")))
		return xasprintf("%s%s", home, name + 1);
	return xstrdup(name);
}

char *file_from_location(const char *location)
{
	if (str_starts(location, "file://localhost/"))
		return url_decode(location + strlen("file://localhost"));
	if (str_starts(location, "file:///"))
		return url_decode(location + strlen("file://"));
	if (str_starts(location, "file:/") && location[6] != '/')
		return url_decode(location + strlen("file:"));
	return str_empty(location) || strstr(location, ":/")
		       ? NULL
		       : file_expand(location);
}

char *location_normal(const char *location)
{
	char *normal = file_from_location(location);

	if (!normal && str_starts(location, "s3a://"))
		normal = xasprintf("s3%s", location + strlen("s3a"));
	if (!normal)
		normal = xstrdup(location);
	while (str_ends(normal, "/"))
		normal[strlen(normal) - 1] = '\0';
	return normal;
}

bool location_eq(const char *a, const char *b)
{
	char *normal_a = location_normal(a);
	char *normal_b = location_normal(b);
	bool equal = str_eq(normal_a, normal_b);

	free(normal_a);
	free(normal_b);
	return equal;
}
