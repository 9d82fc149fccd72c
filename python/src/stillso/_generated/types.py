"""Generated from the Rust types by `cargo run -p stillso-codegen`. Do not edit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, TypeAlias, TypedDict

from stillso._result import Printable, Requirable, Result

__all__ = [
    "AddExceptionArgs",
    "AliasArgs",
    "Alternative",
    "AlternativeArgs",
    "ApproveArgs",
    "Availability",
    "BatchArgs",
    "Batched",
    "Bundle",
    "Candidate",
    "ChallengedFact",
    "Change",
    "ChangeType",
    "Changed",
    "ChangesArgs",
    "ChangesSinceArgs",
    "CheckArgs",
    "Checked",
    "Citation",
    "CitationState",
    "ConfirmArgs",
    "ConsolidateArgs",
    "Consolidated",
    "CorrectArgs",
    "Counts",
    "CsvTable",
    "DateOrder",
    "DecideArgs",
    "DecimalMark",
    "Delta",
    "Diff",
    "DiffLine",
    "DiffPeriod",
    "Directive",
    "DraftArgs",
    "Drafted",
    "DropSpaceArgs",
    "Duration",
    "Edit",
    "EditAction",
    "EditArgs",
    "Effect",
    "EndArgs",
    "EndSessionArgs",
    "EraseArgs",
    "Erasure",
    "ErrorCode",
    "Evidence",
    "Explanation",
    "ExportArgs",
    "ExportCsvArgs",
    "ExportFormat",
    "Exported",
    "Feed",
    "FeedEntry",
    "FeedType",
    "ForgetRequests",
    "GetPolicyArgs",
    "HeldAt",
    "HistoryArgs",
    "ImportArgs",
    "ImportFormat",
    "Imported",
    "InboxArgs",
    "InboxItem",
    "InboxPage",
    "IngestArgs",
    "Ingested",
    "InspectArgs",
    "Inspection",
    "ItemType",
    "Json",
    "Kind",
    "KnownAt",
    "LeftOut",
    "ListArgs",
    "Listed",
    "Listing",
    "MemoryRecord",
    "OptionsArgs",
    "Origin",
    "Others",
    "Outcome",
    "Pattern",
    "Period",
    "Policy",
    "Precision",
    "Preset",
    "Problem",
    "ProblemCode",
    "ProposeArgs",
    "Reason",
    "RebuildArgs",
    "Rebuilt",
    "RecallArgs",
    "RecordOutcomeArgs",
    "ReembedArgs",
    "ReflectArgs",
    "Reflection",
    "RejectArgs",
    "RememberArgs",
    "RememberManyArgs",
    "Remembered",
    "RememberedMany",
    "RepairArgs",
    "Repaired",
    "ReportArgs",
    "ResolveArgs",
    "ResumeArgs",
    "Resumed",
    "RetractArgs",
    "RevokeArgs",
    "RowAction",
    "RowChange",
    "Scalar",
    "SessionEnded",
    "SetAvailabilityArgs",
    "SetPolicyArgs",
    "SetTaskArgs",
    "Similar",
    "Situation",
    "SourceChangedArgs",
    "SpaceDropped",
    "SpaceInfo",
    "SpacePage",
    "SpacesArgs",
    "Standing",
    "StandingFact",
    "Status",
    "Suggestion",
    "SummariseArgs",
    "Summarised",
    "SweepArgs",
    "SyncArgs",
    "Synced",
    "TaskState",
    "TimeInput",
    "Timeline",
    "Trace",
    "Use",
    "Values",
    "Verification",
    "VerifyStoreArgs",
    "ViewArgs",
    "Warning",
    "WarningCode",
    "WhileChallenged",
    "WhyArgs",
    "WriteCall",
    "WriteCallArgs",
    "WritePolicy",
]

Availability: TypeAlias = Literal[
    "available",
    "archived",
    "suppressed",
]
"""Which reads admit a record.

archived: Only reads with `include_history` admit it.
suppressed: No bundle admits it.
"""

ChangeType: TypeAlias = Literal[
    "stated",
    "proposed",
    "corrected",
    "confirmed",
    "ended",
    "retracted",
    "approved",
    "rejected",
    "revoked",
    "archived",
    "suppressed",
    "exception_added",
    "resolved",
    "restored",
    "doubted",
]
"""What happened to a record.

resolved: It won a conflict.
restored: It was made available again.
doubted: What had displaced it was erased, so it needs confirming.
"""

CitationState: TypeAlias = Literal[
    "holds",
    "changed",
    "gone",
    "unreadable",
]
"""Whether a source still holds a quote.

holds: The quote is there.
changed: The source is there, and the quote is not.
gone: The source is gone.
unreadable: The source could not be read.
"""

DateOrder: TypeAlias = Literal[
    "dmy",
    "mdy",
]
"""How a table writes dates such as 03/04/2026.

dmy: Day first.
mdy: Month first.
"""

DecimalMark: TypeAlias = Literal[
    "point",
    "comma",
]
"""What a table writes before the fraction of a number."""

Duration: TypeAlias = str
"""Such as 90m, 12h, 7d, 2w, 1y or forever."""

EditAction: TypeAlias = Literal[
    "add",
    "change",
    "pause",
    "end",
    "cancel",
]
"""What an edit does to a rule.

add: A new rule. If its key is taken, the value joins a list of values, or replaces a single one.
change: A new value or text. The rule keeps its end date, freshness, wording and type, its pauses and later
changes.
pause: Another value until `valid_to`, in place of any pause that is running.
end: The rule stops, with its pauses and coming changes.
cancel: Calls off the pause or the coming change that `id` names.
"""

Effect: TypeAlias = Literal[
    "added",
    "duplicate",
    "proposed",
    "conflict",
    "revised",
    "supported",
]
"""What a write did.

duplicate: Nothing was written: a retry, a rejected inference again, or a recalled bundle. For a bundle, `id` is
the first record that it quotes, or empty.
proposed: It awaits review.
conflict: It conflicts with another claim.
revised: It superseded something.
supported: It repeats a value that stands.
"""

ErrorCode: TypeAlias = Literal[
    "invalid",
    "not_found",
    "forbidden",
    "id_taken",
    "erased",
    "secret",
    "outdated",
    "too_large",
    "budget_too_small",
    "embedder_mismatch",
    "corrupt",
    "newer_format",
    "storage",
    "closed",
]
"""Why a call failed. Programs may branch on it.

invalid: The request is malformed, has an unknown field, or makes no sense for its target.
not_found: No record that this handle can read has that id.
forbidden: This handle may not do that.
id_taken: The id already holds other content.
erased: The record, or the same content, was erased.
secret: The text looks like a credential.
outdated: What the call was based on has changed since.
too_large: A stated limit was passed.
budget_too_small: The constraints and instructions alone do not fit the budget.
embedder_mismatch: The stored vectors come from another embedder.
corrupt: The store is damaged, was changed from outside, or is not a stillso store.
newer_format: A newer release wrote the store.
storage: The store could not be read or written.
closed: The handle was closed.
"""

ExportFormat: TypeAlias = Literal[
    "json",
    "text",
]
"""The form in which a person's data is written.

json: JSON Lines: one record to a line, with its status and what was done to it.
text: Plain text, for a person to read.
"""

FeedType: TypeAlias = Literal[
    "confirmed",
    "ended",
    "retracted",
    "approved",
    "rejected",
    "revoked",
    "archived",
    "suppressed",
    "exception_added",
    "policy_changed",
    "session_ended",
    "stated",
    "proposed",
    "corrected",
    "resolved",
    "settled",
    "restored",
    "doubted",
    "erased",
    "alias_changed",
    "source_changed",
]
"""What happened, in the change feed.

stated: A record was written.
proposed: A record or a draft was written, and has no effect until a person approves it.
corrected: A corrected copy of a record was written, or a task's new state.
resolved: It won a conflict.
settled: A proposal was closed by the approval of another.
restored: It was made available again.
doubted: What had displaced it was erased, so it needs confirming.
erased: Records were erased, or swept once they had expired. Remove any copies of yours.
alias_changed: Two names were joined or parted.
source_changed: A source has a new version.
"""

ForgetRequests: TypeAlias = Literal[
    "ignore",
    "hide",
    "erase",
]
"""What `ingest` does when a user asks for something to be forgotten.

ignore: Nothing: the request is a turn like any other.
hide: Suppresses the records that hold the matter.
erase: Erases them.
"""

HeldAt: TypeAlias = str | date
"""A time in ISO 8601, or `unknown`."""

ImportFormat: TypeAlias = Literal[
    "stillso",
    "records",
    "mcp",
    "mem0",
    "chat",
    "chatgpt",
    "claude",
    "letta",
    "csv",
    "markdown",
    "claude_code",
    "codex",
]
"""What a file holds.

stillso: An export of a space.
records: JSON Lines, each the arguments of `remember`.
mcp: The file of the MCP reference memory server.
mem0: Memories from mem0.
chat: Messages, each with `role` and `content`.
chatgpt: The `conversations.json` of ChatGPT's data export.
claude: The `conversations.json` or `memories.json` of Claude's data export.
letta: An agent file of Letta's.
csv: A rule table, with columns named like the fields of `remember`.
markdown: A Markdown file, such as CLAUDE.md, AGENTS.md, a Cursor rule or a handbook.
claude_code: A session log of Claude Code.
codex: A session log of Codex.
"""

ItemType: TypeAlias = Literal[
    "proposal",
    "conflict",
    "revalidate",
    "support_changed",
]
"""What an inbox item asks of a person.

proposal: Approve or reject it.
conflict: Rule with `resolve`.
revalidate: It is stale, or soon will be: `confirm` it if it still holds.
support_changed: What it rests on has changed: approve it again, or retract it.
"""

Json: TypeAlias = Any
"""Any JSON. Its keys are never converted."""

Kind: TypeAlias = Literal[
    "episode",
    "fact",
    "constraint",
    "instruction",
    "preference",
    "summary",
    "decision",
    "outcome",
    "lesson",
    "task",
    "draft",
]
"""What a record is.

episode: Something said or done: a message, a tool result, a passage.
fact: A claim about the world or the organisation.
constraint: A directive that nothing overrides.
instruction: A directive on how to act.
preference: A directive that the present request outranks.
summary: A shorter form of the records that it is based on.
decision: An action with a prediction, written by `decide`.
outcome: What came of a decision, written by `record_outcome`.
lesson: What was learnt. It awaits a person's approval.
task: Work state, written by `set_task`.
draft: A change that awaits approval, written by `propose`.
"""

KnownAt: TypeAlias = str | int | date
"""A time in ISO 8601, or the position of an earlier result."""

Origin: TypeAlias = Literal[
    "declared",
    "observed",
    "inferred",
    "imported",
]
"""How a record came about. It never changes.

declared: A person or the host said so.
observed: It was seen, or read from a source.
inferred: It was concluded. An inferred fact needs approval.
imported: It came from a file or another memory.
"""

Others: TypeAlias = Literal[
    "wrong",
    "outdated",
]
"""What the losing side of a conflict was.

wrong: Never true: it is retracted.
outdated: True once: it is replaced.
"""

Outcome: TypeAlias = Literal[
    "success",
    "failure",
    "near_miss",
    "no_action",
]
"""How a decision turned out."""

Precision: TypeAlias = Literal[
    "month",
    "year",
]
"""How coarsely a date is known, when it is not an instant."""

Preset: TypeAlias = Literal[
    "assistant",
    "coding",
]
"""Options and policy for one kind of use.

assistant: A personal assistant: one user to a scope or a space, and nobody who reads an inbox.
coding: A coding agent: a lean text, and five tools in place of the nine.
"""

ProblemCode: TypeAlias = Literal[
    "edited",
    "missing",
    "truncated",
    "replaced",
    "unerased",
]
"""What is wrong with a store.

edited: An entry's bytes are not those that were written.
missing: An entry, or content that no erasure accounts for, is gone.
truncated: The log ends before its recorded end.
replaced: The store no longer holds what this handle read from it: it was reset, or restored from a backup.
unerased: Content that was erased is in the store again.
"""

Reason: TypeAlias = Literal[
    "governs",
    "relevant",
    "erased",
    "expired",
    "out_of_scope",
    "not_yet_recorded",
    "other_session",
    "retracted",
    "rejected",
    "awaiting_review",
    "approval_ended",
    "support_changed",
    "suppressed",
    "archived",
    "context_mismatch",
    "context_unknown",
    "not_yet_valid",
    "superseded",
    "ended",
    "overridden",
    "conflicted",
    "filtered",
    "summarised",
    "echo",
    "not_relevant",
    "over_budget",
]
"""Why a record is in a bundle, or is not.

governs: It is a directive that is in force here.
relevant: It bears on the question.
erased: It was erased.
expired: It has expired.
out_of_scope: It lies outside the scopes that were read.
not_yet_recorded: It was recorded after `known_at`.
other_session: It belongs to another session.
retracted: It was retracted or corrected.
rejected: A person rejected it.
awaiting_review: It awaits a person's review.
approval_ended: Its approval was withdrawn or has lapsed.
support_changed: What it rests on has changed.
suppressed: It is suppressed.
archived: It is archived.
context_mismatch: It applies only in another context.
context_unknown: The context lacks a name that its `when` needs.
not_yet_valid: It does not hold yet at the time asked about.
superseded: Another record took over from it.
ended: It has ended.
overridden: Another record outranks it here.
conflicted: It conflicts with another directive.
filtered: The request's filters exclude it.
summarised: A summary stands in for it.
echo: Another record says the same.
not_relevant: It does not bear on the question.
over_budget: There was no room for it.
"""

RowAction: TypeAlias = Literal[
    "add",
    "revise",
    "confirm",
    "end",
]
"""What a `sync` does to one row."""

Scalar: TypeAlias = str | float | bool | int

Standing: TypeAlias = Literal[
    "proposed",
    "reported",
    "vouched",
]
"""How far a write is trusted.

proposed: It has no effect until a person approves it.
reported: Nobody with authority stands behind it. It counts until someone who has speaks.
vouched: An authority wrote or approved it.
"""

Status: TypeAlias = Literal[
    "conflicted",
    "challenged",
    "stale",
    "current",
    "ended",
    "unknown",
    "superseded",
    "historical",
]
"""Whether a thing is still so. `check` gives only the first six.

conflicted: Incompatible claims cover this time.
challenged: One value stands, and contrary evidence awaits a ruling.
stale: Last known, but not to be taken as the present.
current: One value holds at this time.
ended: It held once and has stopped.
unknown: No evidence covers this time.
superseded: Another record took over.
historical: A record of what was said or done, which claims nothing about the present.
"""

TaskState: TypeAlias = Literal[
    "pending",
    "deferred",
    "done",
    "failed",
]
"""Where a task stands."""

TimeInput: TypeAlias = str | date
"""ISO 8601, such as 2026-03-18 or 2026-03-18T14:30:00Z. Without an offset it is UTC."""

Values: TypeAlias = Scalar | Sequence[Scalar]
"""One value, or a list of them."""

WarningCode: TypeAlias = Literal[
    "stale",
    "citation_broken",
    "conflict",
    "challenged",
    "may_have_changed",
    "context_unknown",
    "nothing_found",
    "preferences_cut",
    "prediction_missed",
    "unwritten_work",
    "degraded",
    "wrong_clock",
]
"""What a warning is about.

stale: A value or a directive has gone unconfirmed for too long, or is in doubt.
citation_broken: A record's quote is no longer in its source.
conflict: Claims disagree, and nobody has ruled.
challenged: An observation against a standing value awaits review.
may_have_changed: A later statement seems to change a directive, which still governs.
context_unknown: A record may apply, but the context does not say.
nothing_found: The bundle has no evidence, or a report that checks citations has no records in its scopes.
preferences_cut: Some preferences, or instructions that govern by a quote, did not fit the budget.
prediction_missed: A decision in the bundle did not turn out as predicted.
unwritten_work: Under `write_through`, work has finished since the last fact was written.
degraded: Search by meaning was not fully available, or a shared space is empty, so relevant records may be
missing.
wrong_clock: The space holds entries that are dated more than a day ahead of the clock, or it recently did.
"""

WhileChallenged: TypeAlias = Literal[
    "warn",
    "withhold",
]
"""What `check` gives as the value of a challenged fact.

warn: The standing value.
withhold: Null.
"""

WritePolicy: TypeAlias = Literal[
    "candidate",
    "requires_review",
]
"""How much care a drafted lesson needs. Either way it awaits a person's approval.

requires_review: It rests on sensitive records, missing data or an unapproved decision.
"""


class AddExceptionArgs(TypedDict):
    exception: str
    """The id of the record that goes against it."""
    id: str
    """The consolidated claim."""


class _AliasArgs(TypedDict):
    same_as: str
    """The other name."""


class AliasArgs(_AliasArgs, total=False):
    attribute: str | None
    """A name of an attribute. Give this or `subject`."""
    scope: str | None
    """The names are joined in this scope and below it."""
    subject: str | None
    """A name of a subject. Give this or `attribute`."""
    undo: bool | None
    """Part the two names again."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Alternative(Result):
    """An option that a decision turned down."""

    reason: str | None
    """Why it lost."""
    text: str


class _AlternativeArgs(TypedDict):
    text: str


class AlternativeArgs(_AlternativeArgs, total=False):
    """An option that a decision turned down."""

    reason: str | None
    """Why it lost."""


class _ApproveArgs(TypedDict):
    id: str
    """A proposed record, a draft, a decision, or a record under review."""


class ApproveArgs(_ApproveArgs, total=False):
    changes: ChangesArgs | None
    """Edits to make to the record first."""
    dry_run: bool | None
    """Return the diff, and change nothing."""
    expires_at: TimeInput | None
    """Approve it only until this time."""
    reason: str | None
    replace_declared: bool | None
    """Let a directive also take the place of the declared ones and the constraints on its key."""
    version: int | None
    """The `version` of the inbox item that was seen. Fails with `outdated` if it has changed since."""
    when: Mapping[str, Values] | None
    """Approve it only for these contexts."""


class BatchArgs(TypedDict):
    calls: Sequence[WriteCallArgs]


@dataclass(frozen=True, repr=False, kw_only=True)
class Batched(Result):
    """What came of a batch."""

    position: int
    results: list[Json] = field(default_factory=list)
    """Each call's answer, in order."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Bundle(Printable):
    """A bounded working set, ready for a prompt."""

    directives: list[Directive] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    """Best first. Every side of a conflict is an item."""
    left_out: list[LeftOut] = field(default_factory=list)
    """The closest misses: 20 at most."""
    position: int
    profile: list[Evidence] = field(default_factory=list)
    """What is protected, lasting, coming up or presently true of the user, if `profile` was asked for. `evidence`
    does not repeat it.
    """
    receipt: str | None
    """Set when `log` was asked for."""
    stable_lines: int
    """How many lines at the start of `text` do not depend on the query: the directives and the profile."""
    text: str
    """What goes into the prompt."""
    tokens: int
    """The estimated size of `text`, never above the budget."""
    trace: Trace
    upcoming: list[Evidence] = field(default_factory=list)
    """What bears on the query and starts later: 5 at most from one space. None of it holds yet."""
    warnings: list[Warning] = field(default_factory=list)


@dataclass(frozen=True, repr=False, kw_only=True)
class Candidate(Result):
    """A value in question."""

    age_days: int | None
    ids: list[str] = field(default_factory=list)
    """The records that give it: the latest 100 at most."""
    last_confirmed_at: datetime | None
    """When it was last known to hold. Null if nobody knows."""
    observations: int
    """How many records give it."""
    sources: list[str] = field(default_factory=list)
    """Their sources, or their writers where they name none: 100 at most."""
    standing: bool
    """False for a challenger."""
    support: int
    """How many independent sources give it."""
    value: Scalar
    vouched: bool
    """False while it rests on an agent's unreviewed report, or on a proposal."""


@dataclass(frozen=True, repr=False, kw_only=True)
class ChallengedFact(Result):
    """A fact of a shared space, which an observation in the handle's own goes against."""

    id: str
    space: str
    value: Scalar


@dataclass(frozen=True, repr=False, kw_only=True)
class Change(Result):
    """One thing that was done to a record."""

    actor: str
    at: datetime | None
    """The time that it spoke of: a start, a sighting or an end."""
    id: str
    """The record."""
    policy_version: int
    """The version of the policy under which it was done."""
    position: int
    reason: str | None
    recorded_at: datetime
    type: ChangeType
    value: Scalar | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Changed(Result):
    """What came of a change to what is stored."""

    id: str | None
    """The record that now stands for the change, if it was about one."""
    message: str
    position: int
    related: list[str] = field(default_factory=list)
    """The ids of the other records that it affected."""
    diff: Diff | None = None
    """For an approval, what it changed."""
    undo: list[WriteCall] | None = None
    """For an approval that can be taken back, the calls for a `batch` that does so."""


class ChangesArgs(TypedDict, total=False):
    """Fields of `remember` to change. `null` clears one."""

    attribute: str | None
    """Which property of the subject the claim gives."""
    based_on: Sequence[str] | None
    """The ids of the records whose content it holds. It is erased with them."""
    confidence: float | None
    """How well it is supported, from 0 to 1. It never affects authority, status or ranking."""
    derived_by: str | None
    """The recipe that derived it, so that it can be rebuilt."""
    exceptions: Sequence[str] | None
    """The ids of the records that go against it."""
    fresh_for: Duration | None
    """How long it may go unconfirmed before it is stale."""
    held_at: HeldAt | None
    """When it was seen to be true. This says nothing about earlier times."""
    keep_for: Duration | None
    """How long to keep it. After that no read shows it, and `sweep` erases it."""
    kind: Kind | None
    """`fact` by default."""
    many: bool | None
    """It stands beside the key's other values that say `many`."""
    metadata: Json | None
    """Your own JSON."""
    origin: Origin | None
    """By default it follows from the writer."""
    protected: str | None
    """Why it must not be crowded out, such as "costly failure"."""
    quote: str | None
    """The words that it was drawn from: those of a `based_on` episode, or of a `source` such as `file:PATH`."""
    replaces: Sequence[str] | None
    """The ids of the records that it takes over from."""
    scope: str | None
    """A path such as `acme/payments`. By default the handle's first scope, else `default`."""
    sensitive: bool | None
    """Hide it from agent handles that were not opened with `sensitive`."""
    session: str | None
    """Only reads that name this session see it. It expires with the session, or after 24 hours."""
    source: str | None
    """Who or what it comes from. For an episode, the speaker."""
    source_version: str | None
    """The version of the source that was read; see `source_changed`."""
    stated_at: TimeInput | None
    """When it was said. Now by default."""
    subject: str | None
    """What the claim is about. With `attribute` it forms a key, on which disagreement is noticed."""
    supported_by: Sequence[str] | None
    """The ids of the records that it cites."""
    temporary: bool | None
    """It is an exception until `valid_to`, after which the earlier value stands again."""
    text: str | None
    """What was said, in words."""
    thread: str | None
    """The conversation or document that an episode belongs to."""
    valid_from: TimeInput | None
    """When it became true. May be just a month or a year."""
    valid_to: TimeInput | None
    """When it stopped, or will stop, being true. May be just a month or a year."""
    value: Scalar | None
    """The value of that property."""
    when: Mapping[str, Values] | None
    """The contexts that it is limited to, such as `{"env": "prod"}`."""


class ChangesSinceArgs(TypedDict, total=False):
    limit: int | None
    """1,000 by default."""
    scopes: Sequence[str] | None
    """By default the handle's."""
    session: str | None
    """Also list what happened to this session's records."""
    since: KnownAt | None
    """Only what happened after this position, or at or after this time. By default, everything."""


class _CheckArgs(TypedDict):
    attribute: str
    subject: str


class CheckArgs(_CheckArgs, total=False):
    context: Mapping[str, Scalar] | None
    """The situation, matched against each record's `when`."""
    known_at: KnownAt | None
    """Use only what was recorded by this time or position."""
    max_age: Duration | None
    """Call anything stale that was last confirmed longer ago than this."""
    scope: str | None
    """By default the handle's first scope, else `default`."""
    session: str | None
    """Also read this session's records."""
    valid_at: TimeInput | None
    """The time asked about. By default the time of `known_at`, else now."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Checked(Requirable):
    """Whether a subject's attribute has a value, and on what evidence."""

    candidates: list[Candidate] = field(default_factory=list)
    """Every value in question, with its evidence."""
    message: str
    """The answer in a sentence."""
    position: int
    status: Status
    value: Values | None
    """Null unless it is safe to act on. For a `many` key, the list of current values."""
    warnings: list[Warning] = field(default_factory=list)
    space: str | None = None
    """The space that it is from, on a handle that shares others."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Citation(Result):
    """A record's `quote`, checked against its `source` by the `sources` of `open`."""

    now: str | None
    """The line that seems to stand in the quote's place, if one was found."""
    problem: str | None
    """Why the source could not be read."""
    state: CitationState


class _ConfirmArgs(TypedDict):
    id: str


class ConfirmArgs(_ConfirmArgs, total=False):
    at: TimeInput | None
    """When it was seen to hold. Now by default."""
    if_position: int | None
    """Fail with `outdated` if the key has changed since this position."""


class ConsolidateArgs(TypedDict, total=False):
    persist: bool | None
    """Store each pattern as a proposal. True by default."""
    scope: str | None
    """By default the handle's first scope, else `default`."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Consolidated(Result):
    """The patterns that a model found in a scope's episodes."""

    deferred: bool
    """Whether the model's work waits for `resume`."""
    message: str
    patterns: list[Pattern] = field(default_factory=list)
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output. No episode is changed either way."""


class _CorrectArgs(TypedDict):
    changes: ChangesArgs
    id: str


class CorrectArgs(_CorrectArgs, total=False):
    if_position: int | None
    """Fail with `outdated` if the key has changed since this position."""
    new_id: str | None
    """Your own id for the corrected copy."""
    reason: str | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Counts(Result):
    """How much is in scope."""

    challenged: int
    conflicted: int
    current: int
    facts: int
    open_tasks: int
    records: int
    stale: int


@dataclass(frozen=True, repr=False, kw_only=True)
class CsvTable(Result):
    """Rules as a table that a spreadsheet opens safely, and that `import` reads back."""

    position: int
    rows: int
    text: str


class _DecideArgs(TypedDict):
    text: str
    """The action."""


class DecideArgs(_DecideArgs, total=False):
    alternatives: Sequence[AlternativeArgs] | None
    """What was turned down, and why."""
    based_on: Sequence[str] | None
    """The ids of the records whose content it holds. It is erased with them."""
    confidence: float | None
    """How likely the prediction is, from 0 to 1."""
    id: str | None
    """Your own id, which makes a retry harmless."""
    keep_for: Duration | None
    """How long to keep it."""
    metadata: Json | None
    """Your own JSON."""
    prediction: Mapping[str, Scalar] | None
    """What is expected, as names and values that an outcome can be measured against."""
    protected: str | None
    """Why it must not be crowded out, such as "costly failure"."""
    replaces: Sequence[str] | None
    """The ids of the records that it takes over from."""
    scope: str | None
    """Where it belongs. An outcome or a lesson lies in the scope of its decision."""
    sensitive: bool | None
    """Hide it from agent handles that were not opened with `sensitive`."""
    session: str | None
    """Only reads that name this session see it."""
    source: str | None
    """Who or what it comes from."""
    stated_at: TimeInput | None
    """When it was said. Now by default."""
    supported_by: Sequence[str] | None
    """The ids of the records that informed it."""
    thread: str | None
    """The conversation that it belongs to."""
    when: Mapping[str, Values] | None
    """The contexts that it is limited to."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Delta(Result):
    """One prediction beside its result."""

    missed: bool
    """The two differ; for numbers, by over a tenth of the prediction."""
    name: str
    observed: Scalar | None
    """Null if no outcome measured it."""
    predicted: Scalar


@dataclass(frozen=True, repr=False, kw_only=True)
class Diff(Result):
    """What would change."""

    changes: list[DiffLine] = field(default_factory=list)
    problem: str | None
    """Why a draft can no longer be applied, if it cannot."""
    sentence: str
    """The changes in plain words."""


@dataclass(frozen=True, repr=False, kw_only=True)
class DiffLine(Result):
    """One change."""

    after: Scalar | None
    """The value, or else the text, that would stand."""
    attribute: str | None
    before: Scalar | None
    """The value, or else the text, that stands."""
    id: str | None
    """The record that it is about, if that is stored."""
    notes: list[str] = field(default_factory=list)
    """What else would change, such as its wording or its freshness."""
    op: str
    """The operation that makes it."""
    scope: str | None
    sentence: str
    subject: str | None
    timeline_after: list[DiffPeriod] = field(default_factory=list)
    """What it would say."""
    timeline_before: list[DiffPeriod] = field(default_factory=list)
    """What the rule says at every time, oldest first. Empty if the line is not about what a rule says."""
    when: dict[str, Values] | None


@dataclass(frozen=True, repr=False, kw_only=True)
class DiffPeriod(Result):
    """A stretch of time over which a rule says one thing."""

    status: Status
    """`current`, even if it is stale or challenged; or else `conflicted`, `ended` or `unknown`."""
    valid_from: datetime | None
    """Null for the first."""
    valid_to: datetime | None
    """Null for the last."""
    values: list[Scalar] = field(default_factory=list)
    """The values, or else the texts, that hold or are in conflict."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Directive(Result):
    """A record that governs."""

    authorised_by: str
    """The actor who declared or approved it."""
    id: str
    kind: Kind
    origin: Origin
    recorded_at: datetime
    scope: str
    stated_at: datetime
    status: Status
    """`current`, `stale`, or `conflicted` for constraints that differ."""
    text: str
    """Its text, or else its key and value in words."""
    writer: str
    """The actor who wrote it."""
    alternatives: list[Alternative] | None = None
    """What a decision turned down."""
    attribute: str | None = None
    based_on: list[str] | None = None
    calls: Json | None = None
    """A draft's calls, in the wire form."""
    check_first: list[str] | None = None
    """What a lesson says to check next time."""
    citation: Citation | None = None
    """Whether its quote is still in its source. Absent if the `sources` of `open` do not read that."""
    confidence: float | None = None
    corrects: str | None = None
    """The id of the record that this one corrects."""
    derived_by: str | None = None
    exceptions: list[str] | None = None
    fresh_for: Duration | None = None
    held_at: datetime | None = None
    keep_for: Duration | None = None
    many: bool | None = None
    metadata: Json | None = None
    not_before: datetime | None = None
    """When a deferred task may run."""
    outcome: Outcome | None = None
    prediction: dict[str, Scalar] | None = None
    """What a decision expected."""
    protected: str | None = None
    quote: str | None = None
    replaces: list[str] | None = None
    result: dict[str, Scalar] | None = None
    """What an outcome measured."""
    sensitive: bool | None = None
    session: str | None = None
    source: str | None = None
    source_version: str | None = None
    space: str | None = None
    """The space that it is in, on a handle that shares others."""
    state: TaskState | None = None
    """A task's state."""
    subject: str | None = None
    supported_by: list[str] | None = None
    temporary: bool | None = None
    thread: str | None = None
    undated: bool | None = None
    """Nobody knows when it held."""
    valid_from: datetime | None = None
    valid_from_precision: Precision | None = None
    """Set when `valid_from` is only the start of a month or a year."""
    valid_to: datetime | None = None
    valid_to_precision: Precision | None = None
    """Set when `valid_to` is only the start of a month or a year."""
    value: Scalar | None = None
    when: dict[str, Values] | None = None


class _DraftArgs(TypedDict):
    text: str
    """The change, in plain words."""


class DraftArgs(_DraftArgs, total=False):
    dry_run: bool | None
    """Return the edits and their diff, and store no draft."""
    scope: str | None
    """Where the rules are looked for, and where a new one goes. By default the handle's."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Drafted(Result):
    """A drafted change that awaits approval."""

    diff: Diff
    id: str
    """Pass it to `approve` or `reject`. Empty after a dry run."""
    message: str
    owners: list[str] = field(default_factory=list)
    """Who can approve it. If empty, any person."""
    position: int


class DropSpaceArgs(TypedDict):
    id: str
    """The space."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Edit(Result):
    """A change to a rule, as its owner would put it."""

    action: EditAction
    attribute: str | None
    """For `add`."""
    id: str | None
    """A record of the rule. Every action but `add` needs it."""
    kind: Kind | None
    """For `add`: `fact` by default."""
    scope: str | None
    """For `add`."""
    subject: str | None
    """For `add`."""
    text: str | None
    """The new wording. By default the old, with the new value in place of the old one."""
    valid_from: TimeInput | None
    """When the edit takes effect. Now by default."""
    valid_to: TimeInput | None
    """When the new value stops."""
    value: Scalar | None


class _EditArgs(TypedDict):
    action: EditAction


class EditArgs(_EditArgs, total=False):
    """A change to a rule, as its owner would put it."""

    attribute: str | None
    """For `add`."""
    id: str | None
    """A record of the rule. Every action but `add` needs it."""
    kind: Kind | None
    """For `add`: `fact` by default."""
    scope: str | None
    """For `add`."""
    subject: str | None
    """For `add`."""
    text: str | None
    """The new wording. By default the old, with the new value in place of the old one."""
    valid_from: TimeInput | None
    """When the edit takes effect. Now by default."""
    valid_to: TimeInput | None
    """When the new value stops."""
    value: Scalar | None


class _EndArgs(TypedDict):
    id: str


class EndArgs(_EndArgs, total=False):
    at: TimeInput | None
    """When it stopped being true. Now by default. May be just a month or a year."""
    if_position: int | None
    """Fail with `outdated` if the key has changed since this position."""
    reason: str | None


class _EndSessionArgs(TypedDict):
    session: str


class EndSessionArgs(_EndSessionArgs, total=False):
    scope: str | None
    """The scope that the session worked in, and the default for `updates`."""
    updates: Sequence[RememberArgs] | None
    """What the session changed in the world, written in the same commit."""


class EraseArgs(TypedDict, total=False):
    """What to erase: give one of `ids`, `scope`, `subject`, `source` and `actor`."""

    actor: str | None
    """Every record that this actor wrote."""
    dry_run: bool | None
    """Return what would go, and change nothing."""
    ids: Sequence[str] | None
    marker: bool | None
    """Leave a salted marker that refuses the same content later. True by default."""
    scope: str | None
    """Every record in or below this scope."""
    source: str | None
    """Every record from this source."""
    subject: str | None
    """Every record with this subject."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Erasure(Result):
    """The receipt of an erasure."""

    complete: bool
    """False while another process keeps the bytes from leaving the files. They go at the next chance."""
    dry_run: bool
    erased: list[str] = field(default_factory=list)
    """The ids of what went, or would go."""
    message: str
    position: int
    review: list[str] = field(default_factory=list)
    """The ids of surviving records that it was drawn from, that cite it or that repeat it. A dry run also looks
    for those that hold most of its words.
    """
    unseen: int
    """For a person, how many more went, or would go, that this handle cannot read. Otherwise 0."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Evidence(Result):
    """A record that bears on the query."""

    age_days: int | None
    """Days since it was last known to hold, or was said."""
    changed_by: list[str] = field(default_factory=list)
    """The ids of the later statements that seem to change it, latest first. It is advice, from their words."""
    id: str
    kind: Kind
    origin: Origin
    recorded_at: datetime
    scope: str
    score: float
    """Its relevance. Scores compare within one bundle only."""
    standing: Standing
    stated_at: datetime
    status: Status
    text: str
    """Its text, or else its key and value in words."""
    writer: str
    """The actor who wrote it."""
    alternatives: list[Alternative] | None = None
    """What a decision turned down."""
    attribute: str | None = None
    based_on: list[str] | None = None
    calls: Json | None = None
    """A draft's calls, in the wire form."""
    check_first: list[str] | None = None
    """What a lesson says to check next time."""
    citation: Citation | None = None
    """Whether its quote is still in its source. Absent if the `sources` of `open` do not read that."""
    confidence: float | None = None
    corrects: str | None = None
    """The id of the record that this one corrects."""
    derived_by: str | None = None
    exceptions: list[str] | None = None
    excerpt: str | None = None
    """The passage that the bundle's text quotes, if that is not the whole."""
    fresh_for: Duration | None = None
    held_at: datetime | None = None
    keep_for: Duration | None = None
    many: bool | None = None
    metadata: Json | None = None
    not_before: datetime | None = None
    """When a deferred task may run."""
    outcome: Outcome | None = None
    prediction: dict[str, Scalar] | None = None
    """What a decision expected."""
    protected: str | None = None
    quote: str | None = None
    replaces: list[str] | None = None
    result: dict[str, Scalar] | None = None
    """What an outcome measured."""
    sensitive: bool | None = None
    session: str | None = None
    source: str | None = None
    source_version: str | None = None
    space: str | None = None
    """The space that it is in, on a handle that shares others."""
    state: TaskState | None = None
    """A task's state."""
    subject: str | None = None
    supported_by: list[str] | None = None
    temporary: bool | None = None
    thread: str | None = None
    undated: bool | None = None
    """Nobody knows when it held."""
    valid_from: datetime | None = None
    valid_from_precision: Precision | None = None
    """Set when `valid_from` is only the start of a month or a year."""
    valid_to: datetime | None = None
    valid_to_precision: Precision | None = None
    """Set when `valid_to` is only the start of a month or a year."""
    value: Scalar | None = None
    when: dict[str, Values] | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Explanation(Result):
    """Why a record appeared, or did not."""

    changed_by: list[str] = field(default_factory=list)
    """The ids of the later statements that seem to change it. `message` gives the words that decided it."""
    id: str
    included: bool
    message: str
    """The reasons in a sentence."""
    position: int
    reasons: list[Reason] = field(default_factory=list)
    space: str | None = None
    """The space that it is from, on a handle that shares others."""


class ExportArgs(TypedDict, total=False):
    """With none of these, the whole space. With one, all that `erase` would take for it, in a form to hand over."""

    actor: str | None
    """Every record that this actor wrote."""
    format: ExportFormat | None
    """`json` by default."""
    scope: str | None
    """Every record in or below this scope."""
    source: str | None
    """Every record from this source."""
    subject: str | None
    """Every record with this subject."""


class ExportCsvArgs(TypedDict, total=False):
    scope: str | None
    """Only rules in or below this scope. By default the handle's."""
    source: str | None
    """Only rules from this source, such as the name of an imported table."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Exported(Result):
    """What an export wrote."""

    position: int
    records: int
    """The records that it holds the content of."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Feed(Result):
    """One page of what happened."""

    changes: list[FeedEntry] = field(default_factory=list)
    """Oldest first."""
    more: bool
    """Whether another page is ready."""
    position: int
    """Where this page ends. Pass it as `since` to go on."""


@dataclass(frozen=True, repr=False, kw_only=True)
class FeedEntry(Result):
    """One thing that happened. It holds no record's text or value."""

    actor: str | None
    """Null for a name that was erased."""
    ids: list[str] = field(default_factory=list)
    """The record that it happened to, or all that an erasure took or a `sync` confirmed."""
    kind: Kind | None
    """The record's kind. Null once it is erased or has expired, and for a `sync`'s confirmations."""
    position: int
    """No other change has it. Pass it as `since` to go on after this one."""
    question: ItemType | None
    """The question that now waits in the inbox about this record, or about one that rests on it."""
    recorded_at: datetime
    scope: str | None
    """Null for the whole space, for an erasure or a `sync`'s confirmations, and for a name that was erased."""
    type: FeedType


class GetPolicyArgs(TypedDict, total=False):
    scope: str | None
    """By default the handle's first scope, else the whole space."""


class _HistoryArgs(TypedDict):
    attribute: str
    subject: str


class HistoryArgs(_HistoryArgs, total=False):
    context: Mapping[str, Scalar] | None
    """The situation, matched against each record's `when`."""
    known_at: KnownAt | None
    """Use only what was recorded by this time or position."""
    scope: str | None
    """By default the handle's first scope, else `default`."""


class ImportArgs(TypedDict, total=False):
    approve: bool | None
    """Approve the rules of a Markdown file, all at once. It needs a person's handle."""
    columns: Mapping[str, str] | None
    """For a table, the field that each of your columns gives, such as `{"Product": "subject"}`."""
    date_order: DateOrder | None
    """Settles a table's dates, such as 03/04/2026, if no other date does."""
    decimal: DecimalMark | None
    """Settles a table's numbers, such as 1,234, if no other number does."""
    dry_run: bool | None
    """Return what would happen, and change nothing."""
    file_name: str | None
    """The name or path of the file. It names a table that has no other name, and Markdown's records cite it."""
    format: ImportFormat | None
    """By default it is told from the content."""
    scope: str | None
    """Where the records go. By default the handle's first scope, else `default`."""
    source: str | None
    """Where they come from. For a table, its name: only rows of that name are revised or ended."""
    thread: str | None
    """The name of a chat log's conversation."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Imported(Result):
    """What an import did, or would do."""

    added: int
    """The records that were added."""
    approved: int
    """The records that `approve` approved."""
    conflicts: int
    """The file's records that conflict with another. Neither side is taken as true until someone rules."""
    deferred: bool
    """Whether some of the model's work waits for `resume`."""
    diff: list[RowChange] = field(default_factory=list)
    """What a table does to each row."""
    draft: str | None
    """The draft that holds a table's changes, if the caller is not an authority."""
    dry_run: bool
    ended: int
    """The rows or passages that the file no longer has."""
    erased: int
    """The records here that an erasure in the file took."""
    forgotten: list[str] = field(default_factory=list)
    """The ids of the records that a user asked to have forgotten. They are now suppressed or erased."""
    format: ImportFormat
    message: str
    notes: list[str] = field(default_factory=list)
    """Anything else worth knowing about how the file was read."""
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output."""
    proposed: int
    """The added and revised records that await a person's approval."""
    redacted: int
    """The records from which a credential was removed."""
    refused: int
    """The records that stayed out because they, or what they are based on, were erased here."""
    results: list[Remembered] = field(default_factory=list)
    """What came of each fact and preference that a model found in a chat log."""
    revised: int
    """The rows of a table that have a new value, and the passages of Markdown that were reworded."""
    skipped: int
    """The messages of a chat log that are not memory, such as system prompts."""
    unchanged: int
    """The records that were here already. A table confirms them."""


class InboxArgs(TypedDict, total=False):
    cursor: str | None
    """The `next` of the page before."""
    limit: int | None
    """100 by default."""
    scopes: Sequence[str] | None
    """By default the handle's."""
    since: KnownAt | None
    """Only items that arose or changed at or after this time, or after this position."""
    types: Sequence[ItemType] | None
    """Only items of these types."""


@dataclass(frozen=True, repr=False, kw_only=True)
class InboxItem(Result):
    """One question for a person. A key has one item, however often it was observed."""

    actionable: bool
    """Whether this handle can rule."""
    attribute: str | None
    candidates: list[Candidate] = field(default_factory=list)
    """Each value in question, standing or proposed, with how often and when it was seen."""
    diff: Diff
    evidence: list[str] = field(default_factory=list)
    """The ids of the evidence that the records cite: 100 at most."""
    ids: list[str] = field(default_factory=list)
    """The records to rule on, oldest first: the latest 100 at most."""
    kind: Kind
    owners: list[str] = field(default_factory=list)
    """Who can rule. If empty, any person."""
    scope: str
    subject: str | None
    text: str
    """The text of the latest record to rule on. For a draft, its reason."""
    type: ItemType
    updated_at: datetime
    """When it arose or last changed."""
    version: int
    """Pass it to `approve` or `reject` as `version`, or to another write as `if_position`."""
    when: dict[str, Values] | None


@dataclass(frozen=True, repr=False, kw_only=True)
class InboxPage(Result):
    """One page of what awaits a person."""

    items: list[InboxItem] = field(default_factory=list)
    """Most pressing first."""
    next: str | None
    """The cursor of the next page. Null on the last."""
    position: int
    total: int
    """The items on all pages."""


class _IngestArgs(TypedDict):
    messages: Sequence[Json]
    """Messages with `role` and `content`: the whole conversation, or its latest turns."""


class IngestArgs(_IngestArgs, total=False):
    scope: str | None
    """By default the handle's first scope, else `default`."""
    sensitive: bool | None
    """Hide the turns, and what is drawn from them, from agent handles that were not opened with `sensitive`."""
    thread: str | None
    """The conversation's name."""
    wait: bool | None
    """If false, return once the turns are stored, and ask the model afterwards. `resume` waits for that."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Ingested(Result):
    """What came of storing a conversation."""

    deferred: bool
    """Whether some of the model's work waits for `resume`."""
    ended: list[str] = field(default_factory=list)
    """The ids of the claims that a speaker said had stopped."""
    episodes: list[str] = field(default_factory=list)
    """The ids of the new turns."""
    forgotten: list[str] = field(default_factory=list)
    """The ids of the records that a user asked to have forgotten. They are now suppressed or erased."""
    message: str
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output. The turns are stored all the same."""
    redacted: int
    """The new turns from which a credential was removed."""
    results: list[Remembered] = field(default_factory=list)
    """What came of each fact and preference that the model found."""
    skipped: int
    """The messages that are not memory: system prompts, reasoning, tool calls and recalled text."""
    unchanged: int
    """The turns that were stored before, or were stored and then erased."""


class _InspectArgs(TypedDict):
    id: str


class InspectArgs(_InspectArgs, total=False):
    space: str | None
    """The space that it is in, if a shared one has the same id. By default the first that has it."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Inspection(Result):
    """Everything that is known about one record."""

    age_days: int | None
    allowed: list[str] = field(default_factory=list)
    """The operations that this handle may apply to it."""
    approved_by: str | None
    """Who approved it, while that approval lasts."""
    approved_until: datetime | None
    """When the approval lapses."""
    approved_when: dict[str, Values] | None
    """The contexts that the approval is limited to."""
    availability: Availability
    changed_by: list[str] = field(default_factory=list)
    """The ids of the later statements that seem to change it, latest first. `confirm` clears them, and `replaces`
    makes a change final.
    """
    changes: list[Change] = field(default_factory=list)
    """What was done to it, oldest first."""
    conflicts: list[str] = field(default_factory=list)
    """The ids of the records that it conflicts with, or that challenge it."""
    dependents: list[str] = field(default_factory=list)
    """The ids of the records that rest on it, directly or not."""
    evidence: list[MemoryRecord] = field(default_factory=list)
    """The records that it is based on or cites."""
    expires_at: datetime | None
    """When it expires. Null if it is kept until erased."""
    last_confirmed_at: datetime | None
    message: str
    """What is kept and why, in a few sentences."""
    owners: list[str] = field(default_factory=list)
    """The owners of its scope."""
    position: int
    reasons: list[Reason] = field(default_factory=list)
    """What keeps it out of an ordinary bundle today."""
    record: MemoryRecord
    stale_at: datetime | None
    """When it goes, or went, stale. Null if never."""
    standing: Standing
    status: Status
    """For a limited record, its status where it applies."""
    superseded_by: str | None
    """The id of the record that superseded or corrected it."""
    under_review: bool
    """Whether a change in its sources, or an exception, awaits review."""
    used_in: list[Use] = field(default_factory=list)
    """The logged recalls that admitted it."""
    citation: Citation | None = None
    """Whether its quote is still in its source. Absent if the `sources` of `open` do not read that."""


@dataclass(frozen=True, repr=False, kw_only=True)
class LeftOut(Result):
    """A record that nearly came in."""

    id: str
    reasons: list[Reason] = field(default_factory=list)


class ListArgs(TypedDict, total=False):
    attribute: str | None
    challenges: bool | None
    """Only the facts that challenge one of a shared space."""
    contains: str | None
    """Only records whose text, subject, attribute or value, or a draft's calls, hold each of these words, in any
    letter case.
    """
    cursor: str | None
    """The `next` of the page before."""
    ids: Sequence[str] | None
    """Only the records with these ids. One that this handle cannot read is left out."""
    include_upcoming: bool | None
    """With `statuses`, also the records that count and start later."""
    kind: Kind | None
    """Only records of this kind."""
    kinds: Sequence[Kind] | None
    """Only records of these kinds. By default all, but drafts only with `ids` or `contains`."""
    limit: int | None
    """100 by default."""
    metadata: Mapping[str, Json] | None
    """Only records whose metadata has each of these values. A list stands for any of its items."""
    newest_first: bool | None
    """Start with the latest write, not the first."""
    origin: Origin | None
    scope: str | None
    """Only records in or below this scope."""
    scopes: Sequence[str] | None
    """Only records in or below these scopes. By default the handle's."""
    search: str | None
    """As a search box would: only records whose text, key or scope holds these words, best match first."""
    session: str | None
    """Also list this session's records."""
    since: TimeInput | None
    """Only records stated at or after this time."""
    source: str | None
    statuses: Sequence[Status] | None
    """Only records with one of these statuses."""
    subject: str | None
    thread: str | None
    until: TimeInput | None
    """Only records stated before this time."""
    writer: str | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Listed(Result):
    """A record and where it stands today."""

    age_days: int | None
    """Days since it was last known to hold."""
    changed_by: list[str] = field(default_factory=list)
    """As `inspect` gives it."""
    id: str
    kind: Kind
    origin: Origin
    reasons: list[Reason] = field(default_factory=list)
    """What keeps it out of an ordinary bundle today."""
    recorded_at: datetime
    scope: str
    standing: Standing
    stated_at: datetime
    status: Status
    """For a limited record, its status where it applies."""
    text: str
    """Its text, or else its key and value in words."""
    writer: str
    """The actor who wrote it."""
    alternatives: list[Alternative] | None = None
    """What a decision turned down."""
    attribute: str | None = None
    based_on: list[str] | None = None
    calls: Json | None = None
    """A draft's calls, in the wire form."""
    challenges: ChallengedFact | None = None
    """The fact of a shared space that it goes against."""
    check_first: list[str] | None = None
    """What a lesson says to check next time."""
    confidence: float | None = None
    corrects: str | None = None
    """The id of the record that this one corrects."""
    derived_by: str | None = None
    exceptions: list[str] | None = None
    fresh_for: Duration | None = None
    held_at: datetime | None = None
    keep_for: Duration | None = None
    many: bool | None = None
    metadata: Json | None = None
    not_before: datetime | None = None
    """When a deferred task may run."""
    outcome: Outcome | None = None
    prediction: dict[str, Scalar] | None = None
    """What a decision expected."""
    protected: str | None = None
    quote: str | None = None
    replaces: list[str] | None = None
    result: dict[str, Scalar] | None = None
    """What an outcome measured."""
    sensitive: bool | None = None
    session: str | None = None
    source: str | None = None
    source_version: str | None = None
    space: str | None = None
    """The space that it is in, on a handle that shares others."""
    state: TaskState | None = None
    """A task's state."""
    subject: str | None = None
    supported_by: list[str] | None = None
    temporary: bool | None = None
    thread: str | None = None
    undated: bool | None = None
    """Nobody knows when it held."""
    valid_from: datetime | None = None
    valid_from_precision: Precision | None = None
    """Set when `valid_from` is only the start of a month or a year."""
    valid_to: datetime | None = None
    valid_to_precision: Precision | None = None
    """Set when `valid_to` is only the start of a month or a year."""
    value: Scalar | None = None
    when: dict[str, Values] | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Listing(Result):
    """One page of records."""

    next: str | None
    """The cursor of the next page. Null on the last."""
    position: int
    records: list[Listed] = field(default_factory=list)


@dataclass(frozen=True, repr=False, kw_only=True)
class MemoryRecord(Result):
    """A stored record. Fields that it was not given are absent."""

    id: str
    kind: Kind
    origin: Origin
    recorded_at: datetime
    scope: str
    stated_at: datetime
    text: str
    """Its text, or else its key and value in words."""
    writer: str
    """The actor who wrote it."""
    alternatives: list[Alternative] | None = None
    """What a decision turned down."""
    attribute: str | None = None
    based_on: list[str] | None = None
    calls: Json | None = None
    """A draft's calls, in the wire form."""
    check_first: list[str] | None = None
    """What a lesson says to check next time."""
    confidence: float | None = None
    corrects: str | None = None
    """The id of the record that this one corrects."""
    derived_by: str | None = None
    exceptions: list[str] | None = None
    fresh_for: Duration | None = None
    held_at: datetime | None = None
    keep_for: Duration | None = None
    many: bool | None = None
    metadata: Json | None = None
    not_before: datetime | None = None
    """When a deferred task may run."""
    outcome: Outcome | None = None
    prediction: dict[str, Scalar] | None = None
    """What a decision expected."""
    protected: str | None = None
    quote: str | None = None
    replaces: list[str] | None = None
    result: dict[str, Scalar] | None = None
    """What an outcome measured."""
    sensitive: bool | None = None
    session: str | None = None
    source: str | None = None
    source_version: str | None = None
    space: str | None = None
    """The space that it is in, on a handle that shares others."""
    state: TaskState | None = None
    """A task's state."""
    subject: str | None = None
    supported_by: list[str] | None = None
    temporary: bool | None = None
    thread: str | None = None
    undated: bool | None = None
    """Nobody knows when it held."""
    valid_from: datetime | None = None
    valid_from_precision: Precision | None = None
    """Set when `valid_from` is only the start of a month or a year."""
    valid_to: datetime | None = None
    valid_to_precision: Precision | None = None
    """Set when `valid_to` is only the start of a month or a year."""
    value: Scalar | None = None
    when: dict[str, Values] | None = None


class OptionsArgs(TypedDict, total=False):
    """How the calls of one `open` behave when their own arguments do not say. None of it is stored."""

    budget: int | None
    """The default `budget` of `recall`."""
    instructions: str | None
    """Your own guidance to the model on what to extract. It cannot lift a check."""
    lean: bool | None
    """The default `lean` of `recall`."""
    own_notes: bool | None
    """A fact that a model saves with the `remember` tool counts at once, as its own report, and does not wait for
    a person as an inference does.
    """
    profile: bool | None
    """The default `profile` of `recall`."""
    reconcile: bool | None
    """Have the model say which records a message changes, ends, corrects or confirms, and how long each fact
    lasts. It is then also asked about a plain sentence that is passed to `remember`.
    """
    replies: bool | None
    """The default `replies` of `recall`."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Pattern(Result):
    """Something that several independent episodes show."""

    exceptions: list[str] = field(default_factory=list)
    """The ids of the episodes that go against it."""
    id: str | None
    """The proposal. Null if it was not stored, or was proposed or rejected before."""
    supported_by: list[str] = field(default_factory=list)
    """The ids of the episodes that show it."""
    text: str


@dataclass(frozen=True, repr=False, kw_only=True)
class Period(Result):
    """A stretch of time over which `check` gives one answer."""

    candidates: list[Candidate] = field(default_factory=list)
    status: Status
    valid_from: datetime | None
    """Null if nobody knows when it began."""
    valid_to: datetime | None
    """Null while it is open."""
    value: Values | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Policy(Result):
    """The policy in force in a scope, inherited fields and defaults included."""

    accept_quoted: bool
    challenge_after: int
    forget_requests: ForgetRequests
    fresh_by_words: bool
    fresh_for: dict[str, Duration]
    keep_for: dict[str, Duration]
    own_word: bool
    owners: list[str] = field(default_factory=list)
    position: int
    scope: str | None
    """Null for the whole space."""
    share: bool
    trusted: list[str] = field(default_factory=list)
    version: int
    """How many times the space's policy has been changed."""
    while_challenged: WhileChallenged
    write_through: bool


@dataclass(frozen=True, repr=False, kw_only=True)
class Problem(Result):
    """One piece of damage."""

    code: ProblemCode
    id: str | None
    """The record that it held, where that can be told."""
    message: str
    position: int
    """The entry at fault, or the first of several."""


class _ProposeArgs(TypedDict):
    calls: Sequence[WriteCallArgs]
    """The writes to apply on approval."""


class ProposeArgs(_ProposeArgs, total=False):
    dry_run: bool | None
    """Return the diff, and store no draft."""
    edits: Sequence[EditArgs] | None
    """Changes to rules, which are turned into calls and put after those."""
    id: str | None
    """Your own id for the draft."""
    if_position: int | None
    """Fail with `outdated` if a rule that it changes has changed since this position."""
    reason: str | None
    supported_by: Sequence[str] | None
    """The ids of the evidence for the change."""


class RebuildArgs(TypedDict):
    pass


@dataclass(frozen=True, repr=False, kw_only=True)
class Rebuilt(Result):
    """What came of deriving records again."""

    ids: list[str] = field(default_factory=list)
    """The ids of the new records."""
    left: list[str] = field(default_factory=list)
    """The ids of the records that are still up for review."""
    message: str
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output."""
    replaced: list[str] = field(default_factory=list)
    """The ids of the records that were derived again, and are now withdrawn."""


class RecallArgs(TypedDict, total=False):
    budget: int | None
    """The most tokens that the text may take: 2,000 by default."""
    context: Mapping[str, Scalar] | None
    """The situation, matched against each record's `when`."""
    exclude_thread: str | None
    """Leave out this thread, which is already in the prompt."""
    include_history: bool | None
    """Also admit what is superseded, ended or archived."""
    kinds: Sequence[Kind] | None
    """Only evidence of these kinds. Directives govern regardless."""
    known_at: KnownAt | None
    """Use only the evidence that was recorded by this time or position."""
    lean: bool | None
    """Write a short text, which says of each record only what departs from the ordinary."""
    limit: int | None
    """The most items of evidence."""
    log: bool | None
    """Keep a receipt of ids and reasons, for `inspect` and `why`."""
    max_age: Duration | None
    """Call anything stale that was last confirmed longer ago than this."""
    metadata: Mapping[str, Json] | None
    """Only evidence whose metadata has each of these values. A list stands for any of its items."""
    profile: bool | None
    """Give up to a third of the budget to a profile of the user, whatever the query."""
    query: str | None
    """What the agent needs to know. With none, the newest evidence is admitted."""
    replies: bool | None
    """If false, the assistant's own turns come only when the query asks about them."""
    scopes: Sequence[str] | None
    """By default the handle's; on an unbounded handle, all evidence and the directives of `default`."""
    session: str | None
    """Also read this session's records."""
    since: TimeInput | None
    """Only evidence stated at or after this time."""
    until: TimeInput | None
    """Only evidence stated before this time."""
    valid_at: TimeInput | None
    """The time asked about. By default the time of `known_at`, else now."""


class _RecordOutcomeArgs(TypedDict):
    decision: str
    """The id of the decision."""


class RecordOutcomeArgs(_RecordOutcomeArgs, total=False):
    based_on: Sequence[str] | None
    """The ids of the records whose content it holds. It is erased with them."""
    id: str | None
    """Your own id, which makes a retry harmless."""
    keep_for: Duration | None
    """How long to keep it."""
    metadata: Json | None
    """Your own JSON."""
    outcome: Outcome | None
    protected: str | None
    """Why it must not be crowded out, such as "costly failure"."""
    replaces: Sequence[str] | None
    """The ids of the records that it takes over from."""
    result: Mapping[str, Scalar] | None
    """What was measured, under the names of the prediction."""
    scope: str | None
    """Where it belongs. An outcome or a lesson lies in the scope of its decision."""
    sensitive: bool | None
    """Hide it from agent handles that were not opened with `sensitive`."""
    session: str | None
    """Only reads that name this session see it."""
    source: str | None
    """Who or what it comes from."""
    stated_at: TimeInput | None
    """When it was said. Now by default."""
    supported_by: Sequence[str] | None
    """The ids of the records that informed it."""
    text: str | None
    """What happened."""
    thread: str | None
    """The conversation that it belongs to."""
    when: Mapping[str, Values] | None
    """The contexts that it is limited to."""


class ReembedArgs(TypedDict):
    pass


class _ReflectArgs(TypedDict):
    decision: str
    """The id of the decision."""


class ReflectArgs(_ReflectArgs, total=False):
    based_on: Sequence[str] | None
    """The ids of the records whose content it holds. It is erased with them."""
    check_first: Sequence[str] | None
    """What to check next time. By default, whatever was missed or not measured."""
    id: str | None
    """Your own id, which makes a retry harmless."""
    keep_for: Duration | None
    """How long to keep it."""
    metadata: Json | None
    """Your own JSON."""
    protected: str | None
    """Why it must not be crowded out, such as "costly failure"."""
    replaces: Sequence[str] | None
    """The ids of the records that it takes over from."""
    scope: str | None
    """Where it belongs. An outcome or a lesson lies in the scope of its decision."""
    sensitive: bool | None
    """Hide it from agent handles that were not opened with `sensitive`."""
    session: str | None
    """Only reads that name this session see it."""
    source: str | None
    """Who or what it comes from."""
    stated_at: TimeInput | None
    """When it was said. Now by default."""
    supported_by: Sequence[str] | None
    """The ids of the records that informed it."""
    text: str | None
    """The lesson. By default it is drafted from the differences."""
    thread: str | None
    """The conversation that it belongs to."""
    when: Mapping[str, Values] | None
    """The contexts that it is limited to."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Reflection(Result):
    """A drafted lesson, and the differences that it was drawn from."""

    confidence_after: float
    confidence_before: float
    deltas: list[Delta] = field(default_factory=list)
    effect: Effect
    id: str
    """The lesson."""
    message: str
    position: int
    write_policy: WritePolicy


class _RejectArgs(TypedDict):
    id: str


class RejectArgs(_RejectArgs, total=False):
    reason: str | None
    version: int | None
    """The `version` of the inbox item that was seen. Fails with `outdated` if it has changed since."""


class RememberArgs(TypedDict, total=False):
    """One record to store. It needs `text`, or `subject`, `attribute` and `value`, or both."""

    attribute: str | None
    """Which property of the subject the claim gives."""
    based_on: Sequence[str] | None
    """The ids of the records whose content it holds. It is erased with them."""
    confidence: float | None
    """How well it is supported, from 0 to 1. It never affects authority, status or ranking."""
    derived_by: str | None
    """The recipe that derived it, so that it can be rebuilt."""
    exceptions: Sequence[str] | None
    """The ids of the records that go against it."""
    fresh_for: Duration | None
    """How long it may go unconfirmed before it is stale."""
    held_at: HeldAt | None
    """When it was seen to be true. This says nothing about earlier times."""
    id: str | None
    """Your own id, which makes a retry harmless. Ids survive erasure, so put nothing personal in one."""
    if_position: int | None
    """Fail with `outdated` if the key has changed since this position."""
    keep_for: Duration | None
    """How long to keep it. After that no read shows it, and `sweep` erases it."""
    kind: Kind | None
    """`fact` by default."""
    many: bool | None
    """It stands beside the key's other values that say `many`."""
    metadata: Json | None
    """Your own JSON."""
    origin: Origin | None
    """By default it follows from the writer."""
    protected: str | None
    """Why it must not be crowded out, such as "costly failure"."""
    quote: str | None
    """The words that it was drawn from: those of a `based_on` episode, or of a `source` such as `file:PATH`."""
    replaces: Sequence[str] | None
    """The ids of the records that it takes over from."""
    scope: str | None
    """A path such as `acme/payments`. By default the handle's first scope, else `default`."""
    sensitive: bool | None
    """Hide it from agent handles that were not opened with `sensitive`."""
    session: str | None
    """Only reads that name this session see it. It expires with the session, or after 24 hours."""
    source: str | None
    """Who or what it comes from. For an episode, the speaker."""
    source_version: str | None
    """The version of the source that was read; see `source_changed`."""
    stated_at: TimeInput | None
    """When it was said. Now by default."""
    subject: str | None
    """What the claim is about. With `attribute` it forms a key, on which disagreement is noticed."""
    supported_by: Sequence[str] | None
    """The ids of the records that it cites."""
    temporary: bool | None
    """It is an exception until `valid_to`, after which the earlier value stands again."""
    text: str | None
    """What was said, in words."""
    thread: str | None
    """The conversation or document that an episode belongs to."""
    valid_from: TimeInput | None
    """When it became true. May be just a month or a year."""
    valid_to: TimeInput | None
    """When it stopped, or will stop, being true. May be just a month or a year."""
    value: Scalar | None
    """The value of that property."""
    when: Mapping[str, Values] | None
    """The contexts that it is limited to, such as `{"env": "prod"}`."""


class RememberManyArgs(TypedDict):
    records: Sequence[RememberArgs]


@dataclass(frozen=True, repr=False, kw_only=True)
class Remembered(Result):
    """What came of writing one record."""

    effect: Effect
    id: str
    may_change: list[Similar] = field(default_factory=list)
    """Up to three earlier statements that it may change, nearest first. Settle one with `replaces`, `end` or
    `confirm`. Left empty in a request of over 20 records.
    """
    message: str
    """What happened, and what to do next."""
    position: int
    related: list[str] = field(default_factory=list)
    """The ids that it superseded, supports or conflicts with: the latest 100 at most."""
    similar: list[Similar] = field(default_factory=list)
    """Near keys and texts, so that a key can be reused. Left empty in a request of over 20 records."""


@dataclass(frozen=True, repr=False, kw_only=True)
class RememberedMany(Result):
    """What came of writing several records."""

    position: int
    results: list[Remembered] = field(default_factory=list)


class RepairArgs(TypedDict):
    pass


@dataclass(frozen=True, repr=False, kw_only=True)
class Repaired(Result):
    """What a repair did."""

    doubted: list[str] = field(default_factory=list)
    """The ids of the claims that a lost entry may have displaced. They are stale until confirmed."""
    lost: int
    """How many entries could not be salvaged."""
    message: str
    position: int
    problems: list[Problem] = field(default_factory=list)
    """What was wrong: the first 1,000. With none, nothing was written."""


class ReportArgs(TypedDict, total=False):
    cursor: str | None
    """The `next` of the page before."""
    limit: int | None
    """The facts on one page: 1,000 by default."""
    scopes: Sequence[str] | None
    """By default the handle's."""


class _ResolveArgs(TypedDict):
    id: str
    """The record that is right."""


class ResolveArgs(_ResolveArgs, total=False):
    if_position: int | None
    """Fail with `outdated` if the key has changed since this position."""
    others: Others | None
    """What its rivals were. `outdated` by default."""
    reason: str | None


class ResumeArgs(TypedDict):
    pass


@dataclass(frozen=True, repr=False, kw_only=True)
class Resumed(Result):
    """What became of deferred work."""

    embedded: int
    """How many records were given a vector."""
    finished: int
    """How many of a model's jobs were finished."""
    forgotten: list[str] = field(default_factory=list)
    """The ids of the records that a user asked to have forgotten. They are now suppressed or erased."""
    message: str
    pending: int
    """How many pieces of work still wait."""
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output."""


class _RetractArgs(TypedDict):
    id: str


class RetractArgs(_RetractArgs, total=False):
    if_position: int | None
    """Fail with `outdated` if the key has changed since this position."""
    reason: str | None


class _RevokeArgs(TypedDict):
    id: str


class RevokeArgs(_RevokeArgs, total=False):
    reason: str | None


@dataclass(frozen=True, repr=False, kw_only=True)
class RowChange(Result):
    """One row of a `sync`."""

    action: RowAction
    after: Scalar | None
    attribute: str
    before: Scalar | None
    conflicts: list[str] = field(default_factory=list)
    """The ids of the records that it conflicts with: the latest 100 at most."""
    id: str | None
    """The record that was written, confirmed or ended. Null for one that is not written yet."""
    subject: str


@dataclass(frozen=True, repr=False, kw_only=True)
class SessionEnded(Result):
    """What came of closing a session."""

    expired: list[str] = field(default_factory=list)
    """The ids of the session's records, which are now expired."""
    position: int
    results: list[Remembered] = field(default_factory=list)
    """One for each update."""


class _SetAvailabilityArgs(TypedDict):
    id: str
    state: Availability


class SetAvailabilityArgs(_SetAvailabilityArgs, total=False):
    reason: str | None


class SetPolicyArgs(TypedDict, total=False):
    """Fields of a policy to change. The scopes below inherit each field."""

    accept_quoted: bool | None
    """Let an agent's preference or instruction govern at once if it quotes a person's episode."""
    challenge_after: int | None
    """How many observations of one contrary value it takes to challenge a fact."""
    forget_requests: ForgetRequests | None
    fresh_by_words: bool | None
    """Let a plain fact's words say how long it stays fresh, even though `fresh_for` has a period for facts."""
    fresh_for: Mapping[str, Duration] | None
    """For each kind, how long a record may go unconfirmed."""
    keep_for: Mapping[str, Duration] | None
    """For each kind, how long new records are kept."""
    own_word: bool | None
    """Make each user the authority on themselves: their quoted words change their own facts and preferences."""
    owners: Sequence[str] | None
    """The people who can tell true from stale. Everyone else's facts and directives become proposals."""
    scope: str | None
    """With none, the whole space."""
    share: bool | None
    """Lend this scope's facts to the scopes below it."""
    trusted: Sequence[str] | None
    """Other actors whose writes count, such as a deploy feed."""
    while_challenged: WhileChallenged | None
    write_through: bool | None
    """Warn when work has finished since the last fact was written."""


class SetTaskArgs(TypedDict, total=False):
    id: str | None
    """The task to change, or your own id for a new one."""
    if_position: int | None
    """Fail with `outdated` if the task has changed since this position."""
    not_before: TimeInput | None
    """When a deferred task may run."""
    scope: str | None
    state: TaskState | None
    """A new task is `pending`, or `deferred` if it has `not_before`."""
    text: str | None
    """What is to be done. A new task needs it."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Similar(Result):
    """A stored record that resembles a new one."""

    attribute: str | None
    id: str
    subject: str | None
    text: str


@dataclass(frozen=True, repr=False, kw_only=True)
class Situation(Result):
    """How old the picture of the world is."""

    counts: Counts
    facts: list[StandingFact] = field(default_factory=list)
    head: str
    """Pass it to `open` as `expect`, to notice a store that was reset or restored."""
    next: str | None
    """The cursor of the next page of facts. Null on the last."""
    position: int
    tasks: list[MemoryRecord] = field(default_factory=list)
    """The tasks that are pending or deferred."""
    warnings: list[Warning] = field(default_factory=list)
    """For every fact in scope, not just this page."""


class _SourceChangedArgs(TypedDict):
    source: str
    version: str
    """Its version from now on."""


class SourceChangedArgs(_SourceChangedArgs, total=False):
    scope: str | None
    """Only for the facts in or below this scope. By default the handle's."""


@dataclass(frozen=True, repr=False, kw_only=True)
class SpaceDropped(Result):
    """The receipt of a dropped space."""

    complete: bool
    """False while another process keeps the bytes from leaving the files. They go at the next chance."""
    existed: bool
    """Whether it held anything."""
    id: str
    position: int


@dataclass(frozen=True, repr=False, kw_only=True)
class SpaceInfo(Result):
    """A space that holds something."""

    id: str
    position: int
    """The length of its log."""


@dataclass(frozen=True, repr=False, kw_only=True)
class SpacePage(Result):
    """One page of spaces."""

    next: str | None
    """The cursor of the next page. Null on the last."""
    position: int
    """That of the handle's own space, as last seen."""
    spaces: list[SpaceInfo] = field(default_factory=list)


class SpacesArgs(TypedDict, total=False):
    cursor: str | None
    """The `next` of the page before."""
    due: bool | None
    """Only spaces with work due: deferred work for `resume`, or expired records for `sweep`."""
    limit: int | None
    """1,000 by default."""


@dataclass(frozen=True, repr=False, kw_only=True)
class StandingFact(Result):
    """A key, or a fact without one, as it stands today."""

    age_days: int | None
    """Days since it was last known to hold. Null if nobody knows."""
    attribute: str | None
    changed_by: list[str] = field(default_factory=list)
    """As `inspect` gives it. A fact with no key is then stale."""
    fresh_for: Duration
    id: str
    """Its latest record."""
    scope: str
    status: Status
    subject: str | None
    suggested_fresh_for: Duration | None
    """Twice the usual time between its writes, once there are three."""
    text: str
    updated_at: datetime
    """When it was last written or confirmed."""
    updated_by: str
    value: Values | None
    """As `check` gives it."""
    when: dict[str, Values] | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Suggestion(Result):
    """A change that a model drafted from plain words."""

    diff: Diff | None
    edits: list[Edit] = field(default_factory=list)
    """What the model made of the words, as `propose` takes it."""
    id: str | None
    """Pass it to `approve` or `reject`. Null if nothing could be drafted, and after a dry run."""
    message: str
    model_failed: bool
    """The model gave no answer at all, so the same words may work later."""
    owners: list[str] = field(default_factory=list)
    """Who can approve it. If empty, any person."""
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output."""


class SummariseArgs(TypedDict, total=False):
    """What to summarise: give `thread` or `ids`."""

    ids: Sequence[str] | None
    """The ids of episodes."""
    keep_recent: int | None
    """How many of the thread's latest turns to keep whole: 4 by default."""
    scope: str | None
    """Only the thread's turns in or below this scope. By default the handle's."""
    thread: str | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Summarised(Result):
    """What came of summarising."""

    deferred: bool
    """Whether some of the model's work waits for `resume`."""
    episodes: list[str] = field(default_factory=list)
    """The ids of the episodes that they stand in for."""
    ids: list[str] = field(default_factory=list)
    """The ids of the new summaries. A long conversation gets several."""
    message: str
    position: int
    problems: list[str] = field(default_factory=list)
    """What went wrong with the model or its output. No episode is changed either way."""


class SweepArgs(TypedDict, total=False):
    dry_run: bool | None
    """Return what would go, and change nothing."""


class _SyncArgs(TypedDict):
    records: Sequence[RememberArgs]
    """The rows, each with `subject`, `attribute` and `value`."""
    source: str
    """The name of the table. Only records from this source are revised or ended."""


class SyncArgs(_SyncArgs, total=False):
    dry_run: bool | None
    """Return the diff and change nothing."""
    scope: str | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Synced(Result):
    """How a table differs from what was stored."""

    added: int
    applied: bool
    """False for a dry run and for a proposal."""
    confirmed: int
    conflicts: int
    """The rows that conflict with another record. A proposal's are known only once it is approved."""
    diff: list[RowChange] = field(default_factory=list)
    ended: int
    id: str | None
    """The draft that awaits approval, if the caller is not an authority."""
    message: str
    position: int
    revised: int
    warning: str | None
    """One of the conflicts in words, and what to do. `message` ends with it."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Timeline(Result):
    """When a key had which value, and when that was learnt."""

    changes: list[Change] = field(default_factory=list)
    """In recorded time, oldest first."""
    periods: list[Period] = field(default_factory=list)
    """In valid time, oldest first, with gaps and conflicts."""
    position: int


@dataclass(frozen=True, repr=False, kw_only=True)
class Trace(Result):
    """The ids that a bundle used."""

    decisions: list[str] = field(default_factory=list)
    lessons: list[str] = field(default_factory=list)
    policy_version: int
    records: list[str] = field(default_factory=list)


@dataclass(frozen=True, repr=False, kw_only=True)
class Use(Result):
    """One logged recall that admitted a record."""

    at: datetime
    receipt: str
    """Pass it to `why`."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Verification(Result):
    """What a check of the log found."""

    message: str
    ok: bool
    position: int
    problems: list[Problem] = field(default_factory=list)
    """The first 1,000."""


class VerifyStoreArgs(TypedDict):
    pass


class ViewArgs(TypedDict, total=False):
    """How to narrow a handle."""

    actor: str | None
    """`person:NAME`, `agent:NAME` or `host:NAME`. Only `host` can change actor."""
    scopes: Sequence[str] | None
    """The scopes that it is bounded to. The first is the default for writes."""
    sensitive: bool | None
    """Whether it reads sensitive records. By default an agent does not."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Warning(Result):
    """Something that the reader should not overlook."""

    code: WarningCode
    ids: list[str] = field(default_factory=list)
    message: str


class _WhyArgs(TypedDict):
    id: str


class WhyArgs(_WhyArgs, total=False):
    budget: int | None
    """The most tokens that the text may take: 2,000 by default."""
    context: Mapping[str, Scalar] | None
    """The situation, matched against each record's `when`."""
    exclude_thread: str | None
    """Leave out this thread, which is already in the prompt."""
    include_history: bool | None
    """Also admit what is superseded, ended or archived."""
    kinds: Sequence[Kind] | None
    """Only evidence of these kinds. Directives govern regardless."""
    known_at: KnownAt | None
    """Use only the evidence that was recorded by this time or position."""
    lean: bool | None
    """Write a short text, which says of each record only what departs from the ordinary."""
    limit: int | None
    """The most items of evidence."""
    max_age: Duration | None
    """Call anything stale that was last confirmed longer ago than this."""
    metadata: Mapping[str, Json] | None
    """Only evidence whose metadata has each of these values. A list stands for any of its items."""
    profile: bool | None
    """Give up to a third of the budget to a profile of the user, whatever the query."""
    query: str | None
    """What the agent needs to know. With none, the newest evidence is admitted."""
    receipt: str | None
    """Explain the logged recall with this receipt, in place of a new one."""
    replies: bool | None
    """If false, the assistant's own turns come only when the query asks about them."""
    scopes: Sequence[str] | None
    """By default the handle's; on an unbounded handle, all evidence and the directives of `default`."""
    session: str | None
    """Also read this session's records."""
    since: TimeInput | None
    """Only evidence stated at or after this time."""
    space: str | None
    """The space that it is in, if a shared one has the same id. By default the first that has it."""
    until: TimeInput | None
    """Only evidence stated before this time."""
    valid_at: TimeInput | None
    """The time asked about. By default the time of `known_at`, else now."""


@dataclass(frozen=True, repr=False, kw_only=True)
class WriteCall(Result):
    """One writing operation. `args` are the arguments of `op`."""

    args: Json
    op: str


class _WriteCallArgs(TypedDict):
    op: str


class WriteCallArgs(_WriteCallArgs, total=False):
    """One writing operation. `args` are the arguments of `op`."""

    args: Json
