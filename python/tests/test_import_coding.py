"""What a coding agent's user has already: Markdown, session logs and dated MCP files."""

import json
from pathlib import Path

import pytest

from stillso import Memory, StillsoError
from stillso.sources import FileSources

RULES = """\
# Shop

A web shop,
in TypeScript.

<!-- Not for the model. -->
## Commands

- Run the tests with `pnpm test`
  - one file with `-t`
- Deploy on Fridays only

To release:
1. Tag it
2. Push the tag

```sh
# not a heading

pnpm release
```

Layout
------
* `src/cart` holds the cart

| folder | owner |
|---|---|
| api | Ana |

**Never:**
+ force-push
"""
RECORDS = [
    ("fact", "Shop: A web shop,\nin TypeScript."),
    ("instruction", "Commands: Run the tests with `pnpm test`\n  - one file with `-t`"),
    ("instruction", "Commands: Deploy on Fridays only"),
    ("fact", "Commands: To release:\n1. Tag it\n2. Push the tag\n\n```sh\n# not a heading\n\npnpm release\n```"),
    ("fact", "Layout: `src/cart` holds the cart"),
    ("fact", "Layout: folder: api; owner: Ana"),
    ("instruction", "Layout > Never: force-push"),
]


@pytest.mark.parametrize("saved", [RULES, "\ufeff" + RULES.replace("\n", "\r\n"), RULES.replace("\n", "\r")])
def test_markdown_gives_a_record_to_each_rule_or_passage(tmp_path: Path, saved: str) -> None:
    (tmp_path / "CLAUDE.md").write_bytes(saved.encode())
    memory = Memory.open(sources=FileSources(tmp_path))
    assert memory.import_file(tmp_path / "CLAUDE.md").proposed == 3
    records = memory.list().records
    assert [(record.kind, record.text) for record in records] == RECORDS
    assert {record.source for record in records} == {"file:CLAUDE.md"}
    assert {record.status for record in records if record.kind == "fact"} == {"current"}
    assert memory.recall().directives == []


def test_importing_again_revises_and_a_person_approves_at_once(tmp_path: Path) -> None:
    file = tmp_path / "AGENTS.md"
    memory = Memory.open(sources=FileSources(tmp_path))
    ana = memory.view("person:ana")

    def governing() -> set[str]:
        return {one.text for one in memory.recall().directives}

    file.write_text("- Deploy on Fridays only\n- Use tabs\n- Write tests first\n- Sign commits\n")
    with pytest.raises(StillsoError, match="may not"):
        memory.view("agent:coder").import_file(file, approve=True)
    memory.import_file(file)
    ana.reject(memory.list(contains="Sign").records[0].id)
    file.write_text("- Deploy on Fridays only\n- Use tabs\n- Sign commits\n")
    assert (memory.import_file(file).ended, memory.inbox().total) == (1, 2)
    assert ana.import_file(file, approve=True).approved == 2

    file.write_text("- Deploy on Mondays only\n")
    done = memory.import_file(file)
    assert (done.revised, done.ended, done.proposed) == (1, 1, 1)
    assert memory.import_file(file).position == done.position
    assert governing() == {"Deploy on Fridays only"}
    ana.import_file(file, approve=True)
    assert governing() == {"Deploy on Mondays only"}
    file.write_text("- Deploy on Fridays only\n- Use tabs\n- Write tests first\n")
    ana.import_file(file, approve=True)
    assert governing() == {"Deploy on Fridays only", "Use tabs", "Write tests first"}


def test_cursor_rules_handbooks_credentials_and_files_outside_the_root(tmp_path: Path) -> None:
    (tmp_path / "root/api").mkdir(parents=True)
    memory = Memory.open(sources=FileSources(tmp_path / "root"))
    files = {
        "root/ts.mdc": "---\ndescription: Style\nglobs: *.ts\nalwaysApply: false\n---\n- No default exports\n",
        "root/api/AGENTS.md": "- Return JSON\n",
        "root/handbook.md": f"# Leave\nStaff must ask first.\n\nThe token is ghp_{'a1B2' * 9}\n",
        "home.md": "Ana prefers mornings.\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        notes = memory.import_file(tmp_path / name).notes
    assert "outside the root" in notes[0]
    assert [(one.kind, one.text, one.quote is not None) for one in memory.list().records] == [
        ("instruction", "For files matching *.ts: No default exports", True),
        ("instruction", "In api: Return JSON", True),
        ("fact", "Leave: Staff must ask first.", True),
        ("fact", "Leave: The token is [redacted]", False),
        ("fact", "Ana prefers mornings.", False),
    ]
    assert memory.report().warnings == []
    assert memory.import_lines(["# Notes", "- one", "- two"]).format == "markdown"


def claude(kind: str, content: object, **fields: object) -> dict[str, object]:
    message = {"role": kind, "content": content}
    return {"type": kind, "sessionId": "s1", "timestamp": "2025-06-01T09:00:00Z", "message": message, **fields}


def codex(role: str, text: str) -> dict[str, object]:
    message = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
    return {"type": "response_item", "timestamp": "2025-06-01T09:00:00Z", "payload": message}


LOGS = {
    "claude_code": [
        {"type": "summary", "summary": "Packages", "leafUuid": "u2"},
        claude("user", "<command-name>/clear</command-name>"),
        claude("user", "Skill text", isMeta=True),
        claude("user", "Which package manager?"),
        claude("assistant", [{"type": "text", "text": "Let me look."}, {"type": "tool_use", "name": "Read"}]),
        claude("user", [{"type": "tool_result", "content": "lockfile"}]),
        claude("user", "A subagent's task", isSidechain=True),
        claude("assistant", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "pnpm."}]),
    ],
    "codex": [
        {"type": "session_meta", "payload": {"id": "s1"}},
        codex("developer", "Be careful"),
        codex("user", "# AGENTS.md instructions for /srv/shop\n\nUse tabs"),
        codex("user", "<environment_context>\n<cwd>/srv/shop</cwd>\n</environment_context>"),
        codex("user", "Which package manager?"),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Which package manager?"}},
        codex("assistant", "Let me look."),
        codex("assistant", "pnpm."),
    ],
}


@pytest.mark.parametrize("format", LOGS)
def test_a_session_log_gives_the_users_turns_and_the_final_replies(format: str) -> None:
    memory, lines = Memory.open(), [json.dumps(line) for line in LOGS[format]]
    assert memory.import_lines([*lines, '{"type": "assis']).format == format
    assert [(one.source, one.text, one.thread, one.stated_at.year) for one in memory.list().records] == [
        ("user", "Which package manager?", "s1", 2025),
        ("assistant", "pnpm.", "s1", 2025),
    ]
    assert memory.import_lines(lines).added == 0
    with pytest.raises(StillsoError, match="line 2"):
        memory.import_lines([lines[0], "{oops", *lines[1:]])

    hooked = Memory.open()
    hooked.ingest([{"role": "user", "content": "Which package manager?"}], thread="s1")
    assert hooked.import_lines(lines).added == 1


def test_an_mcp_file_keeps_its_dates() -> None:
    observations = [{"text": "Ships on Fridays", "timestamp": "2025-05-01T09:00:00.000Z"}, "Has a cart"]
    memory = Memory.open()
    memory.import_lines([json.dumps({"name": "Shop", "createdAt": "2024-02-03", "observations": observations})])
    assert [(one.text, str(one.stated_at.date())) for one in memory.list().records] == [
        ("Shop: Ships on Fridays", "2025-05-01"),
        ("Shop: Has a cart", "2024-02-03"),
    ]
