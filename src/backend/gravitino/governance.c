#include "config.h"

#include "backend/gravitino/governance.h"

#include <ctype.h>

#include "base/url.h"

/* These calls take a name that the server splits on dots, with no escape. */
static bool is_addressable(const struct path *path)
{
	for (size_t i = 0; i < path->count; i++)
		if (strchr(path->segments[i], '.'))
			return false;
	return true;
}

static char *dotted_name(const struct catalog_facts *facts, enum kind kind,
			 const struct path *path)
{
	struct path schema = kind_is_object(kind) ? path_parent(path) : *path;
	struct buf name = BUF_INIT;
	char *levels;

	if (path->count <= DEPTH_CATALOG)
		return xstrdup(path_last(path));
	levels = gravitino_schema_name(facts, &schema);
	buf_addf(&name, "%s.%s", path->segments[1], levels);
	if (kind_is_object(kind))
		buf_addf(&name, ".%s", path_last(path));
	free(levels);
	return buf_detach(&name);
}

/* Calls METALAKE/route/KIND/NAME plus suffix. */
static int object_call(struct gravitino *g, const char *method,
		       const char *route, enum kind kind,
		       const struct path *path, const char *suffix, cJSON *body,
		       cJSON **out, struct error *err)
{
	struct path metalake = path_head(path, DEPTH_METALAKE);
	struct buf target = BUF_INIT;
	struct catalog_facts facts;
	char *name;
	int rc;

	if (gravitino_facts(g, path, &facts, err) < 0) {
		cJSON_Delete(body);
		return -1;
	}
	name = dotted_name(&facts, kind, path);
	buf_addf(&target, "/%s/%s/", route, gravitino_noun(kind));
	url_encode(&target, name);
	buf_puts(&target, suffix);
	rc = gravitino_call(g, method, KIND_METALAKE, &metalake, target.data,
			    body, out, err);
	buf_release(&target);
	free(name);
	return rc;
}

int gravitino_tags_read(struct gravitino *g, enum kind kind,
			const struct path *path, struct props *out,
			struct error *err)
{
	const cJSON *tags;
	const cJSON *tag;
	cJSON *reply;

	if (kind == KIND_METALAKE || kind == KIND_VIEW ||
	    kind == KIND_FUNCTION || !is_addressable(path))
		return 0;
	if (object_call(g, "GET", "objects", kind, path, "/tags?details=true",
			NULL, &reply, err) < 0)
		return -1;
	tags = gravitino_array(reply, "tags", err);
	cJSON_ArrayForEach(tag, tags) {
		const char *name = json_str(tag, "name");

		if (name && !json_bool(tag, "inherited", false))
			props_set(out, name, "");
		else if (name && !props_get(out, name))
			props_set(out, name, GRAVITINO_INHERITED);
	}
	cJSON_Delete(reply);
	return tags ? 0 : -1;
}

static int tags_associate(struct gravitino *g, enum kind kind,
			  const struct path *path, const struct strlist *names,
			  struct error *err)
{
	cJSON *body = cJSON_CreateObject();
	struct strlist now = { 0 };
	cJSON *reply;
	int rc = 0;

	cJSON_AddItemToObject(body, "tagsToAdd",
			      json_from_strings(names->items, names->count));
	if (object_call(g, "POST", "objects", kind, path, "/tags", body, &reply,
			err) < 0)
		return -1;
	json_to_strlist(json_get(reply, "names"), &now);
	/* The server passes over a tag that it does not know. */
	for (size_t i = 0; rc == 0 && i < names->count; i++)
		if (!strlist_has(&now, names->items[i]))
			rc = error_set(err, ERR_REFUSED,
				       "the MetaLake has no tag '%s'",
				       names->items[i]);
	strlist_release(&now);
	cJSON_Delete(reply);
	return rc;
}

int gravitino_tags_add(struct gravitino *g, enum kind kind,
		       const struct path *path, const struct props *tags,
		       struct error *err)
{
	struct strlist missing = { 0 };
	struct props present = { 0 };
	int rc;

	if (!tags->count)
		return 0;
	rc = gravitino_tags_read(g, kind, path, &present, err);
	for (size_t i = 0; i < tags->count; i++) {
		const struct prop *tag = &tags->items[i];

		if (!str_eq(tag->value, GRAVITINO_INHERITED) &&
		    !str_eq(props_get(&present, tag->key), ""))
			strlist_add(&missing, tag->key);
	}
	if (rc == 0 && missing.count)
		rc = tags_associate(g, kind, path, &missing, err);
	strlist_release(&missing);
	props_release(&present);
	return rc;
}

int gravitino_owner_read(struct gravitino *g, enum kind kind,
			 const struct path *path, struct gravitino_owner *out,
			 struct error *err)
{
	const cJSON *owner;
	cJSON *reply;

	*out = (struct gravitino_owner){ 0 };
	if (!is_addressable(path))
		return 0;
	if (object_call(g, "GET", "owners", kind, path, "", NULL, &reply, err) <
	    0)
		return err->code == ERR_UNSUPPORTED ? 0 : -1;
	owner = json_get(reply, "owner");
	out->name = xstrdup(json_str(owner, "name"));
	out->group = str_case_eq(json_str(owner, "type"), "group");
	cJSON_Delete(reply);
	return 1;
}

int gravitino_owner_set(struct gravitino *g, enum kind kind,
			const struct path *path,
			const struct gravitino_owner *owner, struct error *err)
{
	cJSON *body = cJSON_CreateObject();

	json_add_str(body, "name", owner->name);
	json_add_str(body, "type", owner->group ? "GROUP" : "USER");
	return object_call(g, "PUT", "owners", kind, path, "", body, NULL, err);
}

/* Sorted, since the server keeps them in no order. */
static void privileges_print(const cJSON *privileges, struct buf *out)
{
	struct strlist names = { 0 };
	const cJSON *privilege;

	cJSON_ArrayForEach(privilege, privileges) {
		const char *condition = json_str(privilege, "condition");
		const char *name = json_str(privilege, "name");

		if (name)
			strlist_addf(&names, "%s%s",
				     str_case_eq(condition, "deny") ? "deny "
								    : "",
				     name);
	}
	strlist_sort(&names);
	for (size_t i = 0; i < names.count; i++) {
		for (char *c = names.items[i]; *c; c++)
			*c = (char)toupper((unsigned char)*c);
		buf_join(out, ", ", names.items[i]);
	}
	strlist_release(&names);
}

/* Adds the privileges that a role has on the object to out, or null if the
 * role is hidden. */
static int role_read(struct gravitino *g, const char *role, enum kind kind,
		     const struct path *path, const char *full_name, cJSON *out,
		     struct error *err)
{
	struct path metalake = path_head(path, DEPTH_METALAKE);
	struct buf target = BUF_INIT;
	const cJSON *object;
	cJSON *reply;
	int rc;

	buf_puts(&target, "/roles/");
	url_encode(&target, role);
	rc = gravitino_call(g, "GET", KIND_METALAKE, &metalake, target.data,
			    NULL, &reply, err);
	if (rc < 0 && err->code == ERR_DENIED) {
		cJSON_AddNullToObject(out, role);
		rc = 0;
	}
	cJSON_ArrayForEach(
		object, json_get(json_get(reply, "role"), "securableObjects"))
		if (str_eq(json_str(object, "fullName"), full_name) &&
		    str_case_eq(json_str(object, "type"), gravitino_noun(kind)))
			json_add_copy(out, role,
				      json_get(object, "privileges"));
	cJSON_Delete(reply);
	buf_release(&target);
	return rc;
}

static int roles_read(struct gravitino *g, enum kind kind,
		      const struct path *path, cJSON *out, struct error *err)
{
	struct strlist roles = { 0 };
	struct catalog_facts facts;
	cJSON *reply;
	char *name;
	int rc = 0;

	if (!is_addressable(path))
		return 0;
	if (gravitino_facts(g, path, &facts, err) < 0 ||
	    object_call(g, "GET", "objects", kind, path, "/roles", NULL, &reply,
			err) < 0)
		return -1;
	json_to_strlist(json_get(reply, "names"), &roles);
	strlist_sort(&roles);
	name = dotted_name(&facts, kind, path);
	for (size_t i = 0; rc == 0 && i < roles.count; i++)
		rc = role_read(g, roles.items[i], kind, path, name, out, err);
	free(name);
	strlist_release(&roles);
	cJSON_Delete(reply);
	return rc;
}

int gravitino_grants_read(struct gravitino *g, enum kind kind,
			  const struct path *path, struct props *out,
			  struct error *err)
{
	cJSON *roles = cJSON_CreateObject();
	const cJSON *role;
	int rc = roles_read(g, kind, path, roles, err);

	cJSON_ArrayForEach(role, roles) {
		struct buf text = BUF_INIT;

		privileges_print(role, &text);
		props_set(out, role->string,
			  cJSON_IsNull(role) ? "(hidden from you)" : text.data);
		buf_release(&text);
	}
	cJSON_Delete(roles);
	return rc;
}

int gravitino_trappings_read(struct gravitino *g, const struct path *table,
			     struct trappings *out, struct error *err)
{
	const cJSON *role;
	int checked;

	out->roles = cJSON_CreateObject();
	if (gravitino_tags_read(g, KIND_TABLE, table, &out->tags, err) < 0)
		return -1;
	checked = gravitino_owner_read(g, KIND_TABLE, table, &out->owner, err);
	if (checked <= 0)
		return checked;
	if (roles_read(g, KIND_TABLE, table, out->roles, err) < 0)
		return -1;
	cJSON_ArrayForEach(role, out->roles)
		if (cJSON_IsNull(role))
			return error_set(err, ERR_DENIED,
					 "the grants of role '%s' are hidden "
					 "from you and would be lost; put them "
					 "on the schema instead",
					 role->string);
	return 0;
}

static int role_grant(struct gravitino *g, const struct path *table,
		      const cJSON *role, struct error *err)
{
	struct buf route = BUF_INIT;
	cJSON *body = cJSON_CreateObject();
	int rc;

	buf_puts(&route, "permissions/roles/");
	url_encode(&route, role->string);
	json_add_copy(body, "privileges", role);
	rc = object_call(g, "PUT", route.data, KIND_TABLE, table, "/grant",
			 body, NULL, err);
	buf_release(&route);
	return rc;
}

/* The owner comes last, since the others take the rights of one. */
int gravitino_trappings_restore(struct gravitino *g, const struct path *table,
				const struct trappings *trappings,
				struct error *err)
{
	const struct gravitino_owner *owner = &trappings->owner;
	struct gravitino_owner present;
	const cJSON *role;
	bool equal;

	if (gravitino_tags_add(g, KIND_TABLE, table, &trappings->tags, err) < 0)
		return -1;
	cJSON_ArrayForEach(role, trappings->roles)
		if (role_grant(g, table, role, err) < 0)
			return -1;
	if (!owner->name)
		return 0;
	/* Even to set itself, an owner needs USE_SCHEMA. */
	if (gravitino_owner_read(g, KIND_TABLE, table, &present, err) < 0)
		return -1;
	equal = str_eq(present.name, owner->name) &&
		present.group == owner->group;
	free(present.name);
	return equal ? 0
		     : gravitino_owner_set(g, KIND_TABLE, table, owner, err);
}

void gravitino_trappings_release(struct trappings *trappings)
{
	props_release(&trappings->tags);
	free(trappings->owner.name);
	cJSON_Delete(trappings->roles);
}

/* *out stays NULL if neither the server nor the connection tells. */
static int user_read(struct gravitino *g, char **out, struct error *err)
{
	cJSON *reply;

	if (http_json(g->http, "GET", "/api/authn/me", NULL, &reply, err) < 0) {
		*out = xstrdup(connection_get(g->connection, "user"));
		return err->status == 404 ? 0 : -1;
	}
	*out = xstrdup(json_str(reply, "principal"));
	cJSON_Delete(reply);
	return 0;
}

int gravitino_standing(struct gravitino *g, enum kind kind,
		       const struct path *path, enum standing *out,
		       struct error *err)
{
	char *user = NULL;
	int rc = 0;

	*out = STANDING_NONE;
	for (size_t depth = DEPTH_METALAKE;
	     rc >= 0 && *out == STANDING_NONE && depth <= path->count;
	     depth++) {
		struct path above = path_head(path, depth);
		bool top = depth == DEPTH_METALAKE;
		bool last = depth == path->count;
		struct gravitino_owner owner;

		rc = gravitino_owner_read(
			g, last ? kind : gravitino_namespace_kind(&above),
			&above, &owner, err);
		if (top && rc == 0)
			*out = STANDING_UNCHECKED;
		else if (top && rc > 0)
			rc = user_read(g, &user, err);
		if (user && !owner.group && str_eq(owner.name, user)) {
			*out = last ? STANDING_ITSELF : STANDING_PARENT;
			if (top)
				*out = STANDING_METALAKE;
		}
		free(owner.name);
	}
	free(user);
	return rc < 0 ? -1 : 0;
}
