"""What the tests share: a clock, stores that misbehave, other processes, and a look at the raw bytes."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from stillso import StillsoError

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).with_name("programs")


class Clock:
    def __init__(self, now="2026-01-01"):
        self.set(now)

    def __call__(self):
        return self.now

    def set(self, text):
        now = datetime.fromisoformat(text.replace("Z", "+00:00"))
        self.now = now.replace(tzinfo=now.tzinfo or timezone.utc)

    def advance(self, **length):
        self.now += timedelta(**length)


class Wrapped:
    """A store with some methods replaced. Each replacement is given the real method first."""

    def __init__(self, store, **replacements):
        self.store, self.replacements = store, replacements

    def __getattr__(self, name):
        real = getattr(self.store, name)
        return (lambda *args: self.replacements[name](real, *args)) if name in self.replacements else real


@contextmanager
def refused(code, match=None):
    with pytest.raises(StillsoError, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value


def all_records(memory):
    page = memory.list(limit=10_000)
    assert page.next is None
    return page.records


def ids(memory):
    return [record.id for record in all_records(memory)]


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def raw_bytes(path):
    """Every file in the store's folder. Another process reads them, so that this one's locks are left alone."""
    return subprocess.run(["cat", *path.parent.iterdir()], capture_output=True, check=True).stdout


def python(program, *args, **options):
    command = [sys.executable, PROGRAMS / program, *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def node(program, *args, **options):
    """Starts a program where `stillso` is the npm package."""
    command = ["node", "--input-type=module", "-e", (PROGRAMS / program).read_text(), *map(str, args)]
    return subprocess.Popen(command, cwd=ROOT / "js", stdout=subprocess.PIPE, encoding="utf-8", **options)


def output(process, given=None):
    text, _ = process.communicate(given, timeout=120)
    assert process.returncode == 0
    return text


def node_calls(target, calls, now="2026-01-01T00:00:00Z"):
    """The wire answers that the npm package gives to `[op, args]` pairs."""
    return json.loads(output(node("calls.mjs", target, now, stdin=subprocess.PIPE), json.dumps(calls)))
