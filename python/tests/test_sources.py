"""A record that cites a source is as fresh as its quote."""

import asyncio
import os
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from stillso import AsyncMemory, Memory, StillsoError
from stillso.sources import FileSources

CITED = {"source": "file:app.toml", "quote": "port = 80"}


@pytest.fixture
def file(tmp_path: Path) -> Path:
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/app.toml").write_text("[web]\nport = 80\n")
    return tmp_path / "shop/app.toml"


def test_every_read_follows_the_file_and_writes_nothing(file: Path) -> None:
    now = [datetime(2026, 1, 1, tzinfo=timezone.utc)]
    memory = Memory.open(sources=FileSources(file.parent), clock=lambda: now[0])
    saved = memory.call("remember", {"subject": "web", "attribute": "port", "value": 80, **CITED})
    now[0] += timedelta(days=900)

    def statuses() -> set[str]:
        reads = memory.check("web", "port"), memory.inspect(saved["id"]), memory.recall("port").evidence[0]
        return {read.status for read in (*reads, memory.list().records[0], memory.report().facts[0])}

    file.write_bytes(b"# caf\xe9\r\n\r\n[web]\r\n\tport=80\r\n")
    assert statuses() == {"current"}
    assert memory.report().warnings == []
    file.write_text("[web]\nport = 8080\n")
    assert statuses() == {"stale"}
    assert 'now says "port = 8080"' in memory.recall("port").text
    assert [warning.ids for warning in memory.report().warnings if warning.code == "citation_broken"] == [[saved["id"]]]
    assert memory.check("web", "port", known_at=saved["position"]).status == "current"
    assert memory.check("web", "port", valid_at="2026-01-02").status == "current"
    assert memory.report().position == saved["position"]
    memory.confirm(saved["id"])
    file.unlink()
    assert statuses() == {"stale"}


def test_a_quote_that_is_not_there_is_refused_by_every_write(file: Path) -> None:
    memory = Memory.open(sources=FileSources(file.parent))
    good, bad = {"text": "The port is 80", **CITED}, {"text": "The port is 8", **CITED, "quote": "port = 8"}
    saved = memory.call("remember", good)
    writes = {
        "records[1].quote": ("remember_many", {"records": [good, bad]}),
        "calls[0].args.quote": ("propose", {"calls": [{"op": "remember", "args": bad}]}),
        "quote": ("correct", {"id": saved["id"], "changes": {"quote": "port = 8"}}),
    }
    for path, (op, args) in writes.items():
        with pytest.raises(StillsoError, match="port = 80") as refusal:
            memory.call(op, args)
        assert refusal.value.path == path
    assert memory.report().position == saved["position"]


def test_nothing_outside_the_root_is_read(file: Path) -> None:
    outside = file.parent.with_name("shop-2")
    outside.write_text("port = 80")
    file.with_name("link").symlink_to(outside)
    file.with_name("big").write_text("port = 80" + " " * (4 << 20))
    os.mkfifo(file.with_name("pipe"))
    memory = Memory.open(file.with_name("memory.db"), sources=FileSources(file.parent))
    causes = {"../shop-2": "outside", outside: "outside", "link": "outside", "big": "limit", "pipe": "plain file"}
    for path, cause in {**causes, ".": "plain file", "memory.db": "database", "none": "does not exist"}.items():
        with pytest.raises(StillsoError, match=cause):
            memory.remember("The port is 80", source=f"file:{path}", quote="port = 80")


def test_an_edit_neither_stops_a_directive_nor_shows_a_credential(file: Path) -> None:
    memory = Memory.open(sources=FileSources(file.parent))
    memory.call("remember", {"text": "Serve on port 80", "kind": "instruction", **CITED})
    memory.remember("The settings are in app.toml", source="file:app.toml")
    file.write_text(f"port = ghp_{'a1B2' * 9}\n")
    bundle = memory.recall("settings")
    assert [one.status for one in bundle.directives] == ["stale"]
    assert bundle.directives[0].citation
    assert bundle.directives[0].citation.now == "port = [redacted]"
    assert "port =" not in bundle.text
    assert bundle.evidence[0].status == "current"
    file.unlink()
    assert memory.recall("settings").evidence[0].status == "stale"


def test_each_branch_has_its_own_note(file: Path) -> None:
    memory = Memory.open(sources=FileSources(file.parent))
    old = memory.call("remember", {"text": "The web port is 80", **CITED})["id"]
    file.write_text("port = 90")
    new = memory.remember("The web port is now 90", source="file:app.toml", quote="port = 90").id
    file.write_text("port = 80")
    assert [memory.inspect(id).status for id in (old, new)] == ["current", "stale"]


def test_a_source_of_ones_own_may_be_a_coroutine_and_may_fail() -> None:
    class Pages:
        prefix = "https://wiki.example.com/"
        text: str | None = "Refunds take 5 days."

        async def read(self, source: str) -> str:
            if self.text is None:
                raise TimeoutError("no answer")
            return self.text

    async def main() -> None:
        pages = Pages()
        memory = await AsyncMemory.open(sources=[pages])
        saved = await memory.remember("Refunds take 5 days", source=f"{pages.prefix}refunds", quote="5 days")
        assert (await memory.inspect(saved.id)).status == "current"
        pages.text = None
        found = await memory.inspect(saved.id)
        assert found.citation
        assert (found.status, found.citation.problem) == ("stale", "TimeoutError: no answer")

    asyncio.run(main())


def test_a_quote_that_will_not_be_checked_is_said_to_be(file: Path) -> None:
    memory = Memory.open(sources=FileSources(file.parent))
    assert "start the source with `file:`" in memory.remember("Port 80", source=file.name, quote="port = 80").message
    assert "no `sources`" in Memory.open().call("remember", {"text": "Port 80", **CITED})["message"]
    assert "checked" not in memory.call("remember", {"text": "It is on 80", **CITED})["message"]
    assert "checked" not in memory.remember("Port 81", source="chat", quote="port = 81").message


def test_a_report_that_checks_no_record_warns(file: Path) -> None:
    memory = Memory.open(sources=FileSources(file.parent))
    memory.call("remember", {"text": "Port 80", "scope": "shop", **CITED})
    assert memory.report(scopes=["shop"]).warnings == []
    assert [warning.code for warning in memory.report(scopes=["shopp"]).warnings] == ["nothing_found"]
