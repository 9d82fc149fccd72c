"""Importing other systems' files: the MCP memory server's, mem0's, chat logs and plain records."""

import json

import pytest

from scripted import assistant, claim, finds, texts, user
from stillso import AsyncMemory, Memory, StillsoError
from support import Clock, refused

MCP = [
    {"type": "entity", "name": "Iris", "entityType": "person", "observations": ["Speaks Dutch", "Owns a cat"]},
    {"type": "relation", "from": "Iris", "to": "Acme", "relationType": "works_at"},
]
MEM0 = [
    {"id": "1", "memory": "Likes tea", "user_id": "john_doe", "created_at": "2024-07-26T10:29:11.982509-07:00"},
    {"id": "2", "memory": "Likes coffee", "userId": "john-doe", "createdAt": "2024-07-27T10:00:00Z", "updatedAt": None},
]
CHAT = [{"role": "system", "content": "Be brief"}, user("I moved to Berlin last week"), assistant("Welcome")]
RECORDS = [{"text": "Always use pnpm", "kind": "instruction"}, {"subject": "a", "attribute": "b", "value": 1}]
FILES = {"mcp": (MCP, 4), "mem0": (MEM0, 2), "chat": (CHAT, 2), "records": (RECORDS, 2)}
LAYOUTS = {
    "lines": lambda items: "\n".join(map(json.dumps, items)),
    "windows": lambda items: "\ufeff" + "\r\n\r\n".join(map(json.dumps, items)) + "\r\n",
    "list": json.dumps,
    "wrapped": lambda items: json.dumps({"results": items}, indent=2),
}


@pytest.fixture
def memory():
    with Memory.open(clock=Clock()) as memory:
        yield memory


def load(memory, items, **options):
    return memory.import_lines(map(json.dumps, items), **options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("format", FILES)
def test_each_format_is_recognised_and_imported_once(memory, tmp_path, format, layout):
    (items, count), file = FILES[format], tmp_path / "export.txt"
    file.write_bytes(LAYOUTS[layout](items).encode())
    dry = memory.import_file(file, dry_run=True)
    assert (dry.format, dry.added, memory.list().records) == (format, count, [])
    read = []
    assert memory.import_file(file, on_progress=read.append).added == count
    assert read[-1] == file.stat().st_size
    again = memory.import_file(file)
    assert (again.added, again.unchanged) == (0, count)
    assert {record.origin for record in memory.list().records} == {"imported"}


def test_an_undated_fact_is_stale_until_confirmed(memory):
    load(memory, MCP)
    checked = memory.check("Iris", "works at")
    assert (checked.status, checked.candidates[0].last_confirmed_at) == ("stale", None)
    memory.confirm(checked.candidates[0].ids[0])
    assert memory.check("Iris", "works at").value == ["Acme"]


def test_nothing_imported_governs_without_approval(memory):
    memory.set_policy(accept_quoted=True)
    assert load(memory, [{**RECORDS[0], "origin": "declared"}]).proposed == 1
    memory.import_lines(["subject,attribute,value,kind", "agent,tone,curt,instruction"], source="sheet")
    load(memory, [user("Answer in Latin")], model=finds(claim("in Latin", "language", "Latin", kind="preference")))
    assert memory.recall("").directives == []
    assert len(memory.inbox().items) == 3


def test_each_user_of_mem0_gets_a_scope_and_keeps_the_dates(memory):
    load(memory, MEM0)
    (tea,) = memory.view(scopes=["john_doe"]).recall("likes").evidence
    assert (tea.text, tea.stated_at.isoformat()) == ("Likes tea", "2024-07-26T17:29:11.982000+00:00")


def test_a_memory_that_was_edited_in_mem0_replaces_its_earlier_text(memory):
    for items in [MEM0[:1], [{**MEM0[0], "memory": "Likes green tea", "updated_at": "2025-01-01T00:00:00Z"}], MEM0[:1]]:
        load(memory, items)
    assert [each.text for each in memory.recall("tea").evidence] == ["Likes green tea"]


@pytest.mark.parametrize(
    ("dated", "start"),
    [({}, None), ({"timestamp": 1683709200}, "2023-05-01"), ({"time": "1683709200000"}, "2023-05-01")],
)
def test_last_week_in_a_log_is_never_read_against_today(memory, dated, start):
    model = finds(claim("I moved to Berlin", "city", "Berlin", since="last week", date="2025-12-25"))
    done = load(memory, [{**CHAT[1], **dated}], model=model)
    found = memory.inspect(done.results[0].id).record.valid_from
    assert (found and found.date().isoformat(), memory.check("user", "city").status) == (start, "stale")


def test_a_log_that_has_grown_adds_only_its_new_turns(memory):
    load(memory, CHAT)
    assert load(memory, [*CHAT, user("Thanks")]).added == 1


@pytest.mark.parametrize("format", FILES)
def test_what_was_erased_stays_out(memory, format):
    items, count = FILES[format]
    load(memory, items)
    memory.erase(ids=[memory.list().records[0].id])
    again = load(memory, items)
    assert (again.added, again.refused, len(memory.list().records)) == (0, 1, count - 1)


def test_a_credential_is_removed(memory):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    assert load(memory, [{"memory": f"Her token is {token}", "metadata": {"note": token}}]).redacted == 1
    assert token not in "".join(memory.export_lines())


@pytest.mark.parametrize(
    ("line", "path", "cause"),
    [
        (b'{"text": "cut', "line 2", "not JSON"),
        (b'{"txet": "x"}', "line 2, txet", "unknown"),
        (b'{"text": "x", "valid_from": "soon"}', "line 2, valid_from", "ISO 8601"),
        (b'{"text": "x", "based_on": ["gone"]}', "line 2, based_on[0]", "no record"),
        (b'{"text": "caf\xe9"}', "line 2", "not UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(memory, line, path, cause):
    with pytest.raises(StillsoError, match=cause) as caught:
        memory.import_lines([b'{"text": "fine"}', line])
    assert (caught.value.path, texts(memory, "fact")) == (path, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```json\n{"text": "x"}\n```', "code fence"),
        ('// from mem0\n[{"memory": "x"}]', "comment"),
        ('[{"id": "1", "user_id": "ann"}]', "`memory` is required"),
        ("Dear diary", "neither JSON nor a table"),
    ],
)
def test_a_file_of_no_known_format_is_told_why(memory, text, cause):
    with refused("invalid", cause):
        memory.import_lines([text])


def test_a_handle_imports_into_its_own_scopes_only(memory):
    with refused("forbidden"):
        load(memory.view("agent:bot", ["a"]), [{"text": "x", "scope": "b"}])


@pytest.mark.anyio
async def test_async_memory_imports_with_the_same_options(tmp_path):
    (file := tmp_path / "rules.csv").write_text("subject,attribute,value\nsale,start,03/04/2026\n")
    read = []
    async with AsyncMemory.open() as memory:
        await memory.import_file(file, date_order="dmy", on_progress=read.append)
        assert ((await memory.check("sale", "start")).value, read) == ("2026-04-03", [file.stat().st_size])
