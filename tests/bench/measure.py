"""What the benchmarks share: the build, made-up names, timed runs and the table."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("LAKEWALK_BUILD", "build")).resolve()
LAKEWALK = BUILD / "lakewalk"

# The test servers are imported as `servers`.
sys.path.append(str(HERE.parent))
os.environ["no_proxy"] = "127.0.0.1"


def driver(name: str) -> Path:
    """The program built from tests/bench/NAME.c."""
    return BUILD / "tests" / "bench" / name


def peer(name: str) -> str | None:
    """A program named by its variable, such as $FZF, or else found on PATH."""
    return shutil.which(os.environ.get(name.upper()) or name)


def names_file(count: int) -> Path:
    """The output of `make-names COUNT`, kept in the build folder as it is slow to make."""
    file = BUILD / "tests" / "bench" / f"names-{count}.txt"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_suffix(".partial")
        with partial.open("wb") as out:
            subprocess.run(
                [sys.executable, HERE / "make-names", str(count)], stdout=out, check=True
            )
        partial.rename(file)
    return file


def home(folder: Path, url: str | None = None) -> dict[str, str]:
    """The environment of a lakewalk whose default is the embedded lake, or Iceberg at `url`."""
    folder.mkdir(parents=True, exist_ok=True)
    if url:
        (folder / "config.ini").write_text(
            f"[lakewalk]\ndefault = bench\n[connection bench]\ntype = iceberg\nurl = {url}\n"
        )
    kept = ("PATH", "LD_LIBRARY_PATH", "LAKEWALK_BENCH_CPU")
    env = {name: os.environ[name] for name in kept if name in os.environ}
    return {**env, "LAKEWALK_HOME": str(folder), "HOME": str(folder), "LANG": "C.UTF-8"}


@dataclass
class Run:
    seconds: float
    # Peak resident memory, mapped files included. The kernel reports at least that of the
    # script that started it, so a script that measures memory must itself stay small.
    mebibytes: float
    out: str


def run(
    command: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    stdin: Path | Iterable[str] = (),
    codes: Sequence[int] = (0,),
    keep: bool = True,
) -> Run:
    """Runs a command on a file or on lines. Without `keep`, its output is thrown away."""
    with (
        stdin.open("rb") if isinstance(stdin, Path) else tempfile.TemporaryFile() as source,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        if not isinstance(stdin, Path):
            source.write("".join(f"{line}\n" for line in stdin).encode())
            source.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            command, env=env, stdin=source, stdout=out if keep else subprocess.DEVNULL, stderr=err
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in codes:
            sys.exit(f"{command} exited with {process.returncode}: {err.read().decode()}")
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return Run(seconds, usage.ru_maxrss / unit, out.read().decode())


class Table:
    """Prints Markdown, a row at a time."""

    def __init__(self) -> None:
        print("| measure | lakewalk | peer | ratio | target | |")
        print("|---|---|---|---|---|---|", flush=True)

    def row(
        self,
        measure: str,
        ours: str,
        theirs: str = "",
        ratio: str = "",
        target: str = "",
        met: bool | None = None,
    ) -> None:
        verdict = "" if met is None else "met" if met else "MISSED"
        print(f"| {measure} | {ours} | {theirs} | {ratio} | {target} | {verdict} |", flush=True)

    def skip(self, measure: str, reason: str) -> None:
        print(f"| {measure} | | | | | skipped: {reason} |", flush=True)
