"""How well, and how fast, `refs` finds names in SQL files.

LAKEWALK_SQL_CORPUS names a folder of SET/REPOSITORY/... with .sql files. Each set is reported
apart, so that one can be held out from tuning. Without it, files are generated.

The oracle is sqlglot. A file counts if one dialect parses all of it, after its templates have
been replaced by placeholders, and it has no $$ body, which sqlglot does not look into. For a
sample of the tables that those files name in full, lakewalk's certain hits are compared with
sqlglot's, by file and line. A name without its catalog must be found as possible. --show
prints every disagreement.
"""

import argparse
import json
import logging
import os
import random
import re
import shutil
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import measure
import sqlglot
from sqlglot import exp

DIALECTS = ("bigquery", "databricks", "snowflake", "trino", "redshift")
FILES_PER_REPOSITORY = 500
NAMES_PER_REPOSITORY = 250
# sqlglot takes many seconds for a larger file.
LARGEST_FILE = 30_000
PLACEHOLDER = "zz_template"
RUNS = 9

# Catalog, schema and table, in lower case; "" where unknown.
Name = tuple[str, str, str]
Place = tuple[str, int]


def without_templates(text: str) -> str:
    """Keeps every line where it is."""

    def blank(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n")

    text = re.sub(r"\{#.*?#\}|\{%.*?%\}|\{\{\s*config\(.*?\)\s*\}\}", blank, text, flags=re.S)
    return re.sub(
        r"\{\{.*?\}\}|\$?\{\w+\}", lambda match: PLACEHOLDER + blank(match), text, flags=re.S
    )


def parse(text: str) -> list[exp.Expr] | None:
    for dialect in DIALECTS:
        try:
            statements = [s for s in sqlglot.parse(text, dialect=dialect) if s]
        except Exception:  # sqlglot fails in many ways on another dialect's text
            continue
        # A Command is a statement that it has not looked into.
        if not any(statement.find(exp.Command) for statement in statements):
            return statements
    return None


def line_of(node: exp.Expr) -> int:
    return min((n.meta["line"] for n in node.walk() if "line" in n.meta), default=0)


def is_table(table: exp.Table, statement: exp.Expr) -> bool:
    """sqlglot has the one node for tables, functions, stages, models and the like."""
    parent = table.parent.parent if isinstance(table.parent, exp.Schema) else table.parent
    if isinstance(parent, exp.Create | exp.Drop | exp.Alter | exp.Grant | exp.Comment):
        if str(parent.args.get("kind") or "TABLE").upper() not in ("TABLE", "VIEW"):
            return False
    if isinstance(parent, exp.UserDefinedFunction) or not isinstance(table.this, exp.Identifier):
        return False
    ctes = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    return bool(table.db) or table.name.lower() not in ctes


def tables_in(statements: list[exp.Expr]) -> Iterator[tuple[Name, int]]:
    catalog = schema = ""
    for statement in statements:
        if isinstance(statement, exp.Use):
            kind, used = statement.text("kind").upper(), statement.this
            if kind in ("DATABASE", "CATALOG"):
                catalog, schema = used.name, ""
            elif kind in ("", "SCHEMA"):
                catalog, schema = used.db or catalog, used.name
            continue
        names = {t.name for t in statement.find_all(exp.Table)}
        found = [
            ((t.catalog or catalog, t.db or schema, t.name), line_of(t.parts[0]) or line_of(t))
            for t in statement.find_all(exp.Table)
            if is_table(t, statement)
        ] + [
            ((c.catalog, c.db, c.table), line_of(c))
            for c in statement.find_all(exp.Column)
            if c.catalog and (isinstance(statement, exp.Comment) or c.table in names)
        ]
        for (first, second, third), line in found:
            yield (first.lower(), second.lower(), third.lower()), line


def judge(repository: Path, copy: Path, counts: Counter[str]) -> dict[Name, set[Place]]:
    """Copies the files that sqlglot can read, and returns its findings."""
    files = sorted(f for f in repository.rglob("*.sql") if f.is_file())
    random.Random(1).shuffle(files)
    files = [f for f in files if f.stat().st_size <= LARGEST_FILE][:FILES_PER_REPOSITORY]
    places: dict[Name, set[Place]] = defaultdict(set)
    for file in files:
        text = file.read_text(errors="replace")
        statements = None if "$$" in text else parse(without_templates(text))
        counts["sampled"] += 1
        if statements is None:
            continue
        counts["parsed"] += 1
        target = copy / file.relative_to(repository)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
        for name, line in tables_in(statements):
            places[name].add((str(target), line))
    return places


def refs(name: Name, folder: Path, env: Mapping[str, str]) -> dict[str, set[Place]]:
    spelled = ".".join("`" + part.replace("`", "``") + "`" for part in name)
    command = [str(measure.LAKEWALK), "refs", spelled, "--kind", "table", "--json"]
    found: dict[str, set[Place]] = defaultdict(set)
    for line in measure.run([*command, "--scan", folder], env).out.splitlines():
        ref = json.loads(line)
        if ref["kind"] == "file":
            found[ref["certainty"]].add((ref["file"], ref["line"]))
    return found


def show(what: str, name: Name, places: set[Place]) -> None:
    for file, line in sorted(places):
        text = Path(file).read_text(errors="replace").split("\n")[line - 1].strip()
        print(f"{what} {'.'.join(name)} {file}:{line}: {text[:120]}", file=sys.stderr)


def compare(
    repository: Path, copy: Path, env: Mapping[str, str], counts: Counter[str], verbose: bool
) -> None:
    places = judge(repository, copy, counts)
    names = sorted(n for n in places if n[1] and PLACEHOLDER not in "".join(n))
    random.Random(1).shuffle(names)
    for name in names[:NAMES_PER_REPOSITORY]:
        found = refs((name[0] or "any_catalog", name[1], name[2]), copy, env)
        expected = places[name]
        if name[0]:
            got = found["certain"]
            counts.update(expected=len(expected), got=len(got), both=len(expected & got))
        else:
            got = found["possible"] & expected
            counts.update(partial=len(expected), partial_found=len(got))
        if verbose:
            show("missed", name, expected - got)
            show("extra", name, got - expected)


def share(table: measure.Table, what: str, part: int, whole: int, target: int) -> None:
    if not whole:
        table.skip(what, "no such names")
        return
    percent = 100 * part / whole
    ours = f"{percent:.1f}% ({part:,} of {whole:,})"
    table.row(what, ours, "sqlglot", "", f"{target}%", percent >= target)


def accuracy(table: measure.Table, group: Path, work: Path, verbose: bool) -> None:
    counts: Counter[str] = Counter()
    env = measure.home(work / "home")
    for repository in sorted(path for path in group.iterdir() if path.is_dir()):
        compare(repository, work / "parsed" / group.name / repository.name, env, counts, verbose)
    label = f"refs, {group.name}"
    table.row(
        f"{label}: files that sqlglot reads", f"{counts['parsed']:,} of {counts['sampled']:,}"
    )
    share(table, f"{label}: recall of certain hits", counts["both"], counts["expected"], 99)
    share(table, f"{label}: precision of certain hits", counts["both"], counts["got"], 97)
    share(
        table,
        f"{label}: recall of names without a catalog",
        counts["partial_found"],
        counts["partial"],
        99,
    )


def speed(table: measure.Table, corpus: Path, work: Path, name: str) -> None:
    what = f"refs {name} in {sum(1 for _ in corpus.rglob('*.sql')):,} files"
    ripgrep = measure.peer("rg")
    if not ripgrep:
        table.skip(what, "no ripgrep")
        return
    env = measure.home(work / "home")
    commands: list[list[str | Path]] = [
        [measure.LAKEWALK, "refs", name, "--json", "--scan", corpus],
        [ripgrep, "--ignore-case", "--line-number", name.split(".")[-1], corpus],
    ]
    times = [[measure.run(c, env, codes=(0, 1)).seconds for c in commands] for _ in range(RUNS)]
    ours, theirs = (sorted(column)[RUNS // 2] for column in zip(*times, strict=True))
    table.row(
        what,
        f"{ours * 1000:.0f} ms",
        f"ripgrep {theirs * 1000:.0f} ms",
        f"{ours / theirs:.1f}x",
        "within 3x",
        ours <= 3 * theirs,
    )


def generate(folder: Path) -> None:
    rng = random.Random(1)

    def name() -> str:
        parts = [rng.choice(("main", "dev")), f"area_{rng.randrange(60)}", f"t{rng.randrange(9)}"]
        return ".".join(rng.choice(("{}", "{}", "`{}`")).format(part) for part in parts)

    for number in range(5000):
        columns = "".join(f"  sum(a.amount_{i}) AS total_{i},\n" for i in range(rng.randrange(90)))
        file = folder / f"team_{number % 50}" / f"query_{number}.sql"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f"-- Replaces {name()}\nWITH recent AS (SELECT * FROM {name()})\nSELECT\n{columns}"
            f"  'read from {name()}' AS note\nFROM recent a\nJOIN {name()} b ON a.id = b.id\n"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--only", help="one set of the corpus, or 'speed'")
    args = parser.parse_args()
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", FutureWarning)
    table = measure.Table()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if given := os.environ.get("LAKEWALK_SQL_CORPUS"):
            # A rare word, and one so common that most files must be read closely.
            corpus, names = Path(given), ["main.sales", "main.sales.date"]
        else:
            corpus, names = work / "corpus", ["main.area_7", "main.area_7.amount"]
            generate(corpus / "generated" / "queries")
        for group in sorted(path for path in corpus.iterdir() if path.is_dir()):
            if args.only in (None, group.name):
                accuracy(table, group, work, args.show)
        for name in names if args.only in (None, "speed") else []:
            speed(table, corpus, work, name)


if __name__ == "__main__":
    main()
