"""Runs the examples of README.md, docs/ and examples/, or of the files named as arguments.

The `python` blocks of a page run in order as one program, and so do its `ts` blocks and its `sh` blocks, each language
in an empty folder of its own. After the language, `fresh` starts a new program in that folder and `skip` leaves the
block out. A `text output` block must appear in what the program before it prints; `...` there matches anything.
TypeScript must also pass strict type checking against the built package.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psycopg

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = {
    "py": [sys.executable],
    "ts": ["node", "--import", "tsx"],
    "mjs": ["node"],
    "sh": ["bash", "-eo", "pipefail"],
}
TYPE_CHECK = ["tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"]
SUFFIXES = {"python": "py", "py": "py", "ts": "ts", "typescript": "ts", "js": "ts", "sh": "sh", "bash": "sh"}
BLOCK = re.compile(r"^( *)(`{3,})([^\n`]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
TIMEOUT_SECONDS = 300


@dataclass
class Program:
    """Its source keeps each line at its number in the page, so that a traceback points there."""

    source: str = ""
    outputs: list[str] = field(default_factory=list)


def programs_of(page: Path) -> dict[str, list[Program]]:
    text = page.read_text(encoding="utf-8")
    found: dict[str, list[Program]] = {}
    last: Program | None = None
    for block in BLOCK.finditer(text):
        language, *marks = block[3].split() or [""]
        body = re.sub(f"^{block[1]}", "", block[4], flags=re.MULTILINE)
        if "output" in marks and last:
            last.outputs.append(body)
        elif language in SUFFIXES and "skip" not in marks:
            programs = found.setdefault(SUFFIXES[language], [])
            if "fresh" in marks or not programs:
                programs.append(Program())
            last = programs[-1]
            last.source += "\n" * (text.count("\n", 0, block.start(4)) - last.source.count("\n")) + body
        else:
            last = None
    return found


def furnish(folder: Path) -> None:
    """Makes a folder look like a project that has installed the npm package and its optional peers."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "package.json").write_text('{"type": "module"}')
    modules = folder / "node_modules"
    (modules / ".bin").mkdir(parents=True)
    for package in (ROOT / "js/node_modules").glob("[!.]*"):
        (modules / package.name).symlink_to(package)
    (modules / "stillso").symlink_to(ROOT / "js")
    (modules / ".bin/tsc").symlink_to(ROOT / "js/node_modules/.bin/tsc")
    (modules / ".bin/stillso").symlink_to(ROOT / "js/dist/cli/main.js")


def new_database() -> str:
    server, name = os.environ["STILLSO_TEST_POSTGRES"], f"example_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}".encode())
    return f"{server.rpartition('/')[0]}/{name}"


def appears(expected: str, printed: str) -> bool:
    parts = (re.escape(" ".join(part.split())) for part in expected.split("..."))
    return re.search(".*?".join(parts), " ".join(printed.split())) is not None


def run(file: Path, suffix: str, programs: list[Program]) -> str | None:
    """Returns what went wrong, if anything did."""
    with tempfile.TemporaryDirectory(prefix="stillso-example-") as name:
        folder = Path(name)
        furnish(folder)
        environment = {**os.environ, "PATH": f"{folder / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"}
        if any("DATABASE_URL" in program.source for program in programs):
            environment["DATABASE_URL"] = new_database()
        script = folder / (f"page.{suffix}" if file.suffix == ".md" else f"examples/{file.name}")
        for program in programs:
            script.write_text(program.source, encoding="utf-8")
            for command in [TYPE_CHECK, COMMANDS[suffix]] if suffix == "ts" else [COMMANDS[suffix]]:
                done = subprocess.run(
                    [*command, str(script)],
                    cwd=folder,
                    env=environment,
                    input="",
                    capture_output=True,
                    encoding="utf-8",
                    timeout=TIMEOUT_SECONDS,
                )
                printed = done.stdout + done.stderr
                if done.returncode:
                    return printed
            for expected in program.outputs:
                if not appears(expected, printed):
                    return f"expected:\n{expected}\nprinted:\n{printed}"
    return None


def main() -> int:
    everything = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*")]
    jobs: list[tuple[Path, str, list[Program]]] = []
    for file in [Path(name).resolve() for name in sys.argv[1:]] or sorted(everything):
        if file.suffix == ".md":
            jobs += [(file, suffix, programs) for suffix, programs in programs_of(file).items()]
        elif file.suffix[1:] in COMMANDS:
            jobs.append((file, file.suffix[1:], [Program(file.read_text(encoding="utf-8"))]))
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (file, suffix, _), fault in zip(jobs, pool.map(lambda job: run(*job), jobs), strict=True):
            print(f"{'ok  ' if fault is None else 'FAIL'} {os.path.relpath(file)} ({suffix})\n{fault or ''}", end="")
            failed += fault is not None
    return int(failed > 0 or not jobs)


if __name__ == "__main__":
    sys.exit(main())
