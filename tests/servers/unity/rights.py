"""Who may do what on Unity Catalog with authorization on."""

from servers.unity.store import Entity

PRIVILEGES = (
    "CREATE CATALOG,USE CATALOG,CREATE SCHEMA,USE SCHEMA,CREATE TABLE,SELECT,MODIFY,"
    "CREATE FUNCTION,EXECUTE,CREATE VOLUME,READ VOLUME,CREATE MODEL"
).split(",")
TO_READ = {
    "table": ("SELECT", "MODIFY"),
    "volume": ("READ VOLUME",),
    "function": ("EXECUTE",),
    "model": ("EXECUTE",),
}


class Rights:
    """One user's. Grants are inherited from above; ownership is not."""

    def __init__(self, user: str):
        self.user = user

    def has(self, entity: Entity, *privileges: str) -> bool:
        granted = {p for level in entity.lineage for p in level.grants.get(self.user, ())}
        return not granted.isdisjoint(privileges)

    def owns(self, entity: Entity) -> bool:
        return entity.owner == self.user

    def uses(self, entity: Entity) -> bool:
        """Whether the catalog and schema down to `entity` are open to the user."""
        return all(
            self.owns(level) or self.has(level, f"USE {level.kind.upper()}")
            for level in entity.lineage[1:3]
        )

    def manages(self, entity: Entity) -> bool:
        return any(
            self.owns(level) and (not level.parent or self.uses(level.parent))
            for level in entity.lineage[1:]
        )

    def is_admin(self, entity: Entity) -> bool:
        return self.owns(entity.lineage[0])

    def get(self, entity: Entity) -> bool:
        if entity.kind == "version":
            entity = entity.lineage[-2]
        readable = entity.kind not in TO_READ or self.has(entity, *TO_READ[entity.kind])
        return self.is_admin(entity) or self.manages(entity) or self.uses(entity) and readable

    def list(self, entity: Entity) -> bool:
        if entity.kind == "schema" and not any(map(self.owns, entity.lineage[:2])):
            return self.uses(entity) and self.has(entity, "USE SCHEMA")
        return self.get(entity)

    def create(self, parent: Entity, kind: str) -> bool:
        needed = f"CREATE {kind.upper()}"
        return self.uses(parent) and (self.owns(parent) or self.has(parent, needed))

    def update(self, entity: Entity) -> bool:
        if entity.kind == "schema":
            return self.is_admin(entity) or self.owns(entity) or self.uses(entity)
        modifies = entity.kind == "table" and self.has(entity, "MODIFY")
        return self.uses(entity) and (self.owns(entity) or modifies)

    def rename_table(self, entity: Entity) -> bool:
        return self.manages(entity) and self.create(entity.lineage[-2], "table")

    def delete(self, entity: Entity) -> bool:
        by_admin = entity.kind not in ("table", "volume") and self.is_admin(entity)
        return by_admin or self.manages(entity)

    def grant(self, entity: Entity) -> bool:
        return self.is_admin(entity) or self.manages(entity)
