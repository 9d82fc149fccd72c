"""Generated from the Rust types by `cargo run -p stillso-codegen`. Do not edit.

Each method takes `**unknown` so that a misspelt keyword reaches the core, which suggests the right one. Type checkers
still refuse it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from stillso._call import Model
from stillso._convert import from_wire, given, with_typed_results
from stillso._generated import types as t

_ANSWERS: dict[str, type] = {
    "add_exception": t.Changed,
    "alias": t.Changed,
    "approve": t.Changed,
    "batch": t.Batched,
    "changes": t.Feed,
    "check": t.Checked,
    "confirm": t.Changed,
    "consolidate": t.Consolidated,
    "correct": t.Remembered,
    "decide": t.Remembered,
    "draft": t.Suggestion,
    "drop_space": t.SpaceDropped,
    "end": t.Changed,
    "end_session": t.SessionEnded,
    "erase": t.Erasure,
    "export_csv": t.CsvTable,
    "get_policy": t.Policy,
    "history": t.Timeline,
    "inbox": t.InboxPage,
    "ingest": t.Ingested,
    "inspect": t.Inspection,
    "list": t.Listing,
    "propose": t.Drafted,
    "rebuild": t.Rebuilt,
    "recall": t.Bundle,
    "record_outcome": t.Remembered,
    "reembed": t.Resumed,
    "reflect": t.Reflection,
    "reject": t.Changed,
    "remember": t.Remembered,
    "remember_many": t.RememberedMany,
    "repair": t.Repaired,
    "report": t.Situation,
    "resolve": t.Changed,
    "resume": t.Resumed,
    "retract": t.Changed,
    "revoke": t.Changed,
    "set_availability": t.Changed,
    "set_policy": t.Policy,
    "set_task": t.Changed,
    "source_changed": t.Changed,
    "spaces": t.SpacePage,
    "summarise": t.Summarised,
    "sweep": t.Erasure,
    "sync": t.Synced,
    "verify_store": t.Verification,
    "why": t.Explanation,
}


class Operations(ABC):
    """The typed methods of a handle."""

    @abstractmethod
    def call(self, op: str, args: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Runs an operation, taking and returning the wire form."""

    @abstractmethod
    def _run(self, op: str, args: Mapping[str, Any] | None, *, model: Model | None = None) -> dict[str, Any]:
        """Runs an operation that asks the caller's model."""

    def add_exception(
        self,
        id: str,
        exception: str,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Notes a record that goes against a consolidated claim, which puts the claim up for review.

        Args:
            id: The consolidated claim.
            exception: The id of the record that goes against it.
        """
        args = given(
            unknown,
            id=id,
            exception=exception,
        )
        return from_wire(t.Changed, self.call("add_exception", args))

    def alias(
        self,
        *,
        same_as: str,
        attribute: str | None = None,
        scope: str | None = None,
        subject: str | None = None,
        undo: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Joins two names for one subject or attribute, or parts them again.

        Args:
            same_as: The other name.
            attribute: A name of an attribute. Give this or `subject`.
            scope: The names are joined in this scope and below it.
            subject: A name of a subject. Give this or `attribute`.
            undo: Part the two names again.
        """
        args = given(
            unknown,
            same_as=same_as,
            attribute=attribute,
            scope=scope,
            subject=subject,
            undo=undo,
        )
        return from_wire(t.Changed, self.call("alias", args))

    def approve(
        self,
        id: str,
        *,
        changes: t.ChangesArgs | None = None,
        dry_run: bool | None = None,
        expires_at: t.TimeInput | None = None,
        reason: str | None = None,
        replace_declared: bool | None = None,
        version: int | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Approves a proposed record, a draft or a decision, or reviews a record whose support changed.

        Args:
            id: A proposed record, a draft, a decision, or a record under review.
            changes: Edits to make to the record first.
            dry_run: Return the diff, and change nothing.
            expires_at: Approve it only until this time.
            replace_declared: Let a directive also take the place of the declared ones and the constraints on
                its key.
            version: The `version` of the inbox item that was seen. Fails with `outdated` if it has changed
                since.
            when: Approve it only for these contexts.
        """
        args = given(
            unknown,
            id=id,
            changes=changes,
            dry_run=dry_run,
            expires_at=expires_at,
            reason=reason,
            replace_declared=replace_declared,
            version=version,
            when=when,
        )
        return from_wire(t.Changed, self.call("approve", args))

    def batch(
        self,
        calls: Sequence[t.WriteCallArgs],
        **unknown: NoReturn,
    ) -> t.Batched:
        """Applies several writes in order: all of them, or none."""
        args = given(
            unknown,
            calls=calls,
        )
        return from_wire(t.Batched, with_typed_results(self.call("batch", args), calls, _ANSWERS))

    def changes(
        self,
        *,
        limit: int | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        since: t.KnownAt | None = None,
        **unknown: NoReturn,
    ) -> t.Feed:
        """Lists what has happened since a position, oldest first, with ids and no text.

        Args:
            limit: 1,000 by default.
            scopes: By default the handle's.
            session: Also list what happened to this session's records.
            since: Only what happened after this position, or at or after this time. By default, everything.
        """
        args = given(
            unknown,
            limit=limit,
            scopes=scopes,
            session=session,
            since=since,
        )
        return from_wire(t.Feed, self.call("changes", args))

    def check(
        self,
        subject: str,
        attribute: str,
        *,
        context: Mapping[str, t.Scalar] | None = None,
        known_at: t.KnownAt | None = None,
        max_age: t.Duration | None = None,
        scope: str | None = None,
        session: str | None = None,
        valid_at: t.TimeInput | None = None,
        **unknown: NoReturn,
    ) -> t.Checked:
        """Says whether a subject's attribute has a value that can be acted on, and on what evidence.

        Args:
            context: The situation, matched against each record's `when`.
            known_at: Use only what was recorded by this time or position.
            max_age: Call anything stale that was last confirmed longer ago than this.
            scope: By default the handle's first scope, else `default`.
            session: Also read this session's records.
            valid_at: The time asked about. By default the time of `known_at`, else now.
        """
        args = given(
            unknown,
            subject=subject,
            attribute=attribute,
            context=context,
            known_at=known_at,
            max_age=max_age,
            scope=scope,
            session=session,
            valid_at=valid_at,
        )
        return from_wire(t.Checked, self.call("check", args))

    def confirm(
        self,
        id: str,
        *,
        at: t.TimeInput | None = None,
        if_position: int | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Records that a claim was seen to hold, which makes it fresh again.

        Args:
            at: When it was seen to hold. Now by default.
            if_position: Fail with `outdated` if the key has changed since this position.
        """
        args = given(
            unknown,
            id=id,
            at=at,
            if_position=if_position,
        )
        return from_wire(t.Changed, self.call("confirm", args))

    def consolidate(
        self,
        scope: str | None = None,
        *,
        model: Model | None = None,
        persist: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Consolidated:
        """Has a model propose patterns that several independent episodes show.

        Args:
            scope: By default the handle's first scope, else `default`.
            persist: Store each pattern as a proposal. True by default.
        """
        args = given(
            unknown,
            scope=scope,
            persist=persist,
        )
        return from_wire(t.Consolidated, self._run("consolidate", args, model=model))

    def correct(
        self,
        id: str,
        changes: t.ChangesArgs,
        *,
        if_position: int | None = None,
        new_id: str | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Says that a record was wrong, and writes a corrected copy in its place.

        Args:
            if_position: Fail with `outdated` if the key has changed since this position.
            new_id: Your own id for the corrected copy.
        """
        args = given(
            unknown,
            id=id,
            changes=changes,
            if_position=if_position,
            new_id=new_id,
            reason=reason,
        )
        return from_wire(t.Remembered, self.call("correct", args))

    def decide(
        self,
        text: str,
        *,
        alternatives: Sequence[t.AlternativeArgs] | None = None,
        based_on: Sequence[str] | None = None,
        confidence: float | None = None,
        id: str | None = None,
        keep_for: t.Duration | None = None,
        metadata: t.Json | None = None,
        prediction: Mapping[str, t.Scalar] | None = None,
        protected: str | None = None,
        replaces: Sequence[str] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        stated_at: t.TimeInput | None = None,
        supported_by: Sequence[str] | None = None,
        thread: str | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Records an action with a prediction that can be measured.

        Args:
            text: The action.
            alternatives: What was turned down, and why.
            based_on: The ids of the records whose content it holds. It is erased with them.
            confidence: How likely the prediction is, from 0 to 1.
            id: Your own id, which makes a retry harmless.
            keep_for: How long to keep it.
            metadata: Your own JSON.
            prediction: What is expected, as names and values that an outcome can be measured against.
            protected: Why it must not be crowded out, such as "costly failure".
            replaces: The ids of the records that it takes over from.
            scope: Where it belongs. An outcome or a lesson lies in the scope of its decision.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it.
            source: Who or what it comes from.
            stated_at: When it was said. Now by default.
            supported_by: The ids of the records that informed it.
            thread: The conversation that it belongs to.
            when: The contexts that it is limited to.
        """
        args = given(
            unknown,
            text=text,
            alternatives=alternatives,
            based_on=based_on,
            confidence=confidence,
            id=id,
            keep_for=keep_for,
            metadata=metadata,
            prediction=prediction,
            protected=protected,
            replaces=replaces,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            stated_at=stated_at,
            supported_by=supported_by,
            thread=thread,
            when=when,
        )
        return from_wire(t.Remembered, self.call("decide", args))

    def draft(
        self,
        text: str,
        *,
        model: Model | None = None,
        dry_run: bool | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Suggestion:
        """Has a model turn a change in plain words into a proposal with a diff.

        Args:
            text: The change, in plain words.
            dry_run: Return the edits and their diff, and store no draft.
            scope: Where the rules are looked for, and where a new one goes. By default the handle's.
        """
        args = given(
            unknown,
            text=text,
            dry_run=dry_run,
            scope=scope,
        )
        return from_wire(t.Suggestion, self._run("draft", args, model=model))

    def drop_space(
        self,
        id: str,
        **unknown: NoReturn,
    ) -> t.SpaceDropped:
        """Erases a whole space. Handles that are open on it go on with an empty one.

        Args:
            id: The space.
        """
        args = given(
            unknown,
            id=id,
        )
        return from_wire(t.SpaceDropped, self.call("drop_space", args))

    def end(
        self,
        id: str,
        *,
        at: t.TimeInput | None = None,
        if_position: int | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Records that a value stopped being true. It stays the answer for its own period.

        Args:
            at: When it stopped being true. Now by default. May be just a month or a year.
            if_position: Fail with `outdated` if the key has changed since this position.
        """
        args = given(
            unknown,
            id=id,
            at=at,
            if_position=if_position,
            reason=reason,
        )
        return from_wire(t.Changed, self.call("end", args))

    def end_session(
        self,
        session: str,
        *,
        scope: str | None = None,
        updates: Sequence[t.RememberArgs] | None = None,
        **unknown: NoReturn,
    ) -> t.SessionEnded:
        """Closes a session, and writes what it changed in the same commit.

        Args:
            scope: The scope that the session worked in, and the default for `updates`.
            updates: What the session changed in the world, written in the same commit.
        """
        args = given(
            unknown,
            session=session,
            scope=scope,
            updates=updates,
        )
        return from_wire(t.SessionEnded, self.call("end_session", args))

    def erase(
        self,
        *,
        actor: str | None = None,
        dry_run: bool | None = None,
        ids: Sequence[str] | None = None,
        marker: bool | None = None,
        scope: str | None = None,
        source: str | None = None,
        subject: str | None = None,
        **unknown: NoReturn,
    ) -> t.Erasure:
        """Removes records, and whatever holds their content, from storage for good.

        Args:
            actor: Every record that this actor wrote.
            dry_run: Return what would go, and change nothing.
            marker: Leave a salted marker that refuses the same content later. True by default.
            scope: Every record in or below this scope.
            source: Every record from this source.
            subject: Every record with this subject.
        """
        args = given(
            unknown,
            actor=actor,
            dry_run=dry_run,
            ids=ids,
            marker=marker,
            scope=scope,
            source=source,
            subject=subject,
        )
        return from_wire(t.Erasure, self.call("erase", args))

    def export_csv(
        self,
        *,
        scope: str | None = None,
        source: str | None = None,
        **unknown: NoReturn,
    ) -> t.CsvTable:
        """Writes the keyed facts and directives that stand as a CSV table, which `import` reads back.

        Args:
            scope: Only rules in or below this scope. By default the handle's.
            source: Only rules from this source, such as the name of an imported table.
        """
        args = given(
            unknown,
            scope=scope,
            source=source,
        )
        return from_wire(t.CsvTable, self.call("export_csv", args))

    def get_policy(
        self,
        *,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Policy:
        """Returns the policy in force in a scope.

        Args:
            scope: By default the handle's first scope, else the whole space.
        """
        args = given(
            unknown,
            scope=scope,
        )
        return from_wire(t.Policy, self.call("get_policy", args))

    def history(
        self,
        subject: str,
        attribute: str,
        *,
        context: Mapping[str, t.Scalar] | None = None,
        known_at: t.KnownAt | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Timeline:
        """Returns when a subject's attribute had which value, and when each was learnt.

        Args:
            context: The situation, matched against each record's `when`.
            known_at: Use only what was recorded by this time or position.
            scope: By default the handle's first scope, else `default`.
        """
        args = given(
            unknown,
            subject=subject,
            attribute=attribute,
            context=context,
            known_at=known_at,
            scope=scope,
        )
        return from_wire(t.Timeline, self.call("history", args))

    def inbox(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        scopes: Sequence[str] | None = None,
        since: t.KnownAt | None = None,
        types: Sequence[t.ItemType] | None = None,
        **unknown: NoReturn,
    ) -> t.InboxPage:
        """Lists what awaits a person's ruling, most pressing first.

        Args:
            cursor: The `next` of the page before.
            limit: 100 by default.
            scopes: By default the handle's.
            since: Only items that arose or changed at or after this time, or after this position.
            types: Only items of these types.
        """
        args = given(
            unknown,
            cursor=cursor,
            limit=limit,
            scopes=scopes,
            since=since,
            types=types,
        )
        return from_wire(t.InboxPage, self.call("inbox", args))

    def ingest(
        self,
        messages: Sequence[t.Json],
        *,
        model: Model | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        thread: str | None = None,
        wait: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Ingested:
        """Stores each turn of a conversation once. With a model, it also extracts facts and preferences.

        Args:
            messages: Messages with `role` and `content`: the whole conversation, or its latest turns.
            scope: By default the handle's first scope, else `default`.
            sensitive: Hide the turns, and what is drawn from them, from agent handles that were not opened with
                `sensitive`.
            thread: The conversation's name.
            wait: If false, return once the turns are stored, and ask the model afterwards. `resume` waits for
                that.
        """
        args = given(
            unknown,
            messages=messages,
            scope=scope,
            sensitive=sensitive,
            thread=thread,
            wait=wait,
        )
        return from_wire(t.Ingested, self._run("ingest", args, model=model))

    def inspect(
        self,
        id: str,
        *,
        space: str | None = None,
        **unknown: NoReturn,
    ) -> t.Inspection:
        """Returns everything that is known about one record.

        Args:
            space: The space that it is in, if a shared one has the same id. By default the first that has it.
        """
        args = given(
            unknown,
            id=id,
            space=space,
        )
        return from_wire(t.Inspection, self.call("inspect", args))

    def list(
        self,
        *,
        attribute: str | None = None,
        challenges: bool | None = None,
        contains: str | None = None,
        cursor: str | None = None,
        ids: Sequence[str] | None = None,
        include_upcoming: bool | None = None,
        kind: t.Kind | None = None,
        kinds: Sequence[t.Kind] | None = None,
        limit: int | None = None,
        metadata: Mapping[str, t.Json] | None = None,
        newest_first: bool | None = None,
        origin: t.Origin | None = None,
        scope: str | None = None,
        scopes: Sequence[str] | None = None,
        search: str | None = None,
        session: str | None = None,
        since: t.TimeInput | None = None,
        source: str | None = None,
        statuses: Sequence[t.Status] | None = None,
        subject: str | None = None,
        thread: str | None = None,
        until: t.TimeInput | None = None,
        writer: str | None = None,
        **unknown: NoReturn,
    ) -> t.Listing:
        """Lists stored records, a page at a time, whether or not they still count.

        Args:
            challenges: Only the facts that challenge one of a shared space.
            contains: Only records whose text, subject, attribute or value, or a draft's calls, hold each of
                these words, in any letter case.
            cursor: The `next` of the page before.
            ids: Only the records with these ids. One that this handle cannot read is left out.
            include_upcoming: With `statuses`, also the records that count and start later.
            kind: Only records of this kind.
            kinds: Only records of these kinds. By default all, but drafts only with `ids` or `contains`.
            limit: 100 by default.
            metadata: Only records whose metadata has each of these values. A list stands for any of its items.
            newest_first: Start with the latest write, not the first.
            scope: Only records in or below this scope.
            scopes: Only records in or below these scopes. By default the handle's.
            search: As a search box would: only records whose text, key or scope holds these words, best match
                first.
            session: Also list this session's records.
            since: Only records stated at or after this time.
            statuses: Only records with one of these statuses.
            until: Only records stated before this time.
        """
        args = given(
            unknown,
            attribute=attribute,
            challenges=challenges,
            contains=contains,
            cursor=cursor,
            ids=ids,
            include_upcoming=include_upcoming,
            kind=kind,
            kinds=kinds,
            limit=limit,
            metadata=metadata,
            newest_first=newest_first,
            origin=origin,
            scope=scope,
            scopes=scopes,
            search=search,
            session=session,
            since=since,
            source=source,
            statuses=statuses,
            subject=subject,
            thread=thread,
            until=until,
            writer=writer,
        )
        return from_wire(t.Listing, self.call("list", args))

    def propose(
        self,
        calls: Sequence[t.WriteCallArgs],
        *,
        dry_run: bool | None = None,
        edits: Sequence[t.EditArgs] | None = None,
        id: str | None = None,
        if_position: int | None = None,
        reason: str | None = None,
        supported_by: Sequence[str] | None = None,
        **unknown: NoReturn,
    ) -> t.Drafted:
        """Drafts a change, which is applied when a person approves it.

        Args:
            calls: The writes to apply on approval.
            dry_run: Return the diff, and store no draft.
            edits: Changes to rules, which are turned into calls and put after those.
            id: Your own id for the draft.
            if_position: Fail with `outdated` if a rule that it changes has changed since this position.
            supported_by: The ids of the evidence for the change.
        """
        args = given(
            unknown,
            calls=calls,
            dry_run=dry_run,
            edits=edits,
            id=id,
            if_position=if_position,
            reason=reason,
            supported_by=supported_by,
        )
        return from_wire(t.Drafted, self.call("propose", args))

    def rebuild(
        self,
        *,
        model: Model | None = None,
        **unknown: NoReturn,
    ) -> t.Rebuilt:
        """Has a model derive again the summaries, patterns and extracted facts whose sources have changed."""
        args = given(
            unknown,
        )
        return from_wire(t.Rebuilt, self._run("rebuild", args, model=model))

    def recall(
        self,
        query: str | None = None,
        *,
        budget: int | None = None,
        context: Mapping[str, t.Scalar] | None = None,
        exclude_thread: str | None = None,
        include_history: bool | None = None,
        kinds: Sequence[t.Kind] | None = None,
        known_at: t.KnownAt | None = None,
        lean: bool | None = None,
        limit: int | None = None,
        log: bool | None = None,
        max_age: t.Duration | None = None,
        metadata: Mapping[str, t.Json] | None = None,
        profile: bool | None = None,
        replies: bool | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        since: t.TimeInput | None = None,
        until: t.TimeInput | None = None,
        valid_at: t.TimeInput | None = None,
        **unknown: NoReturn,
    ) -> t.Bundle:
        """Returns the governing directives and the relevant evidence, as text that fits a token budget.

        Args:
            query: What the agent needs to know. With none, the newest evidence is admitted.
            budget: The most tokens that the text may take: 2,000 by default.
            context: The situation, matched against each record's `when`.
            exclude_thread: Leave out this thread, which is already in the prompt.
            include_history: Also admit what is superseded, ended or archived.
            kinds: Only evidence of these kinds. Directives govern regardless.
            known_at: Use only the evidence that was recorded by this time or position.
            lean: Write a short text, which says of each record only what departs from the ordinary.
            limit: The most items of evidence.
            log: Keep a receipt of ids and reasons, for `inspect` and `why`.
            max_age: Call anything stale that was last confirmed longer ago than this.
            metadata: Only evidence whose metadata has each of these values. A list stands for any of its items.
            profile: Give up to a third of the budget to a profile of the user, whatever the query.
            replies: If false, the assistant's own turns come only when the query asks about them.
            scopes: By default the handle's; on an unbounded handle, all evidence and the directives of
                `default`.
            session: Also read this session's records.
            since: Only evidence stated at or after this time.
            until: Only evidence stated before this time.
            valid_at: The time asked about. By default the time of `known_at`, else now.
        """
        args = given(
            unknown,
            query=query,
            budget=budget,
            context=context,
            exclude_thread=exclude_thread,
            include_history=include_history,
            kinds=kinds,
            known_at=known_at,
            lean=lean,
            limit=limit,
            log=log,
            max_age=max_age,
            metadata=metadata,
            profile=profile,
            replies=replies,
            scopes=scopes,
            session=session,
            since=since,
            until=until,
            valid_at=valid_at,
        )
        return from_wire(t.Bundle, self.call("recall", args))

    def record_outcome(
        self,
        decision: str,
        text: str | None = None,
        *,
        based_on: Sequence[str] | None = None,
        id: str | None = None,
        keep_for: t.Duration | None = None,
        metadata: t.Json | None = None,
        outcome: t.Outcome | None = None,
        protected: str | None = None,
        replaces: Sequence[str] | None = None,
        result: Mapping[str, t.Scalar] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        stated_at: t.TimeInput | None = None,
        supported_by: Sequence[str] | None = None,
        thread: str | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Records what came of a decision.

        Args:
            decision: The id of the decision.
            text: What happened.
            based_on: The ids of the records whose content it holds. It is erased with them.
            id: Your own id, which makes a retry harmless.
            keep_for: How long to keep it.
            metadata: Your own JSON.
            protected: Why it must not be crowded out, such as "costly failure".
            replaces: The ids of the records that it takes over from.
            result: What was measured, under the names of the prediction.
            scope: Where it belongs. An outcome or a lesson lies in the scope of its decision.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it.
            source: Who or what it comes from.
            stated_at: When it was said. Now by default.
            supported_by: The ids of the records that informed it.
            thread: The conversation that it belongs to.
            when: The contexts that it is limited to.
        """
        args = given(
            unknown,
            decision=decision,
            text=text,
            based_on=based_on,
            id=id,
            keep_for=keep_for,
            metadata=metadata,
            outcome=outcome,
            protected=protected,
            replaces=replaces,
            result=result,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            stated_at=stated_at,
            supported_by=supported_by,
            thread=thread,
            when=when,
        )
        return from_wire(t.Remembered, self.call("record_outcome", args))

    def reembed(
        self,
        **unknown: NoReturn,
    ) -> t.Resumed:
        """Drops the space's vectors, and embeds every record again with this handle's embedder."""
        args = given(
            unknown,
        )
        return from_wire(t.Resumed, self.call("reembed", args))

    def reflect(
        self,
        decision: str,
        text: str | None = None,
        *,
        based_on: Sequence[str] | None = None,
        check_first: Sequence[str] | None = None,
        id: str | None = None,
        keep_for: t.Duration | None = None,
        metadata: t.Json | None = None,
        protected: str | None = None,
        replaces: Sequence[str] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        stated_at: t.TimeInput | None = None,
        supported_by: Sequence[str] | None = None,
        thread: str | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Reflection:
        """Compares a decision's prediction with its outcomes, and drafts a lesson for a person to approve.

        Args:
            decision: The id of the decision.
            text: The lesson. By default it is drafted from the differences.
            based_on: The ids of the records whose content it holds. It is erased with them.
            check_first: What to check next time. By default, whatever was missed or not measured.
            id: Your own id, which makes a retry harmless.
            keep_for: How long to keep it.
            metadata: Your own JSON.
            protected: Why it must not be crowded out, such as "costly failure".
            replaces: The ids of the records that it takes over from.
            scope: Where it belongs. An outcome or a lesson lies in the scope of its decision.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it.
            source: Who or what it comes from.
            stated_at: When it was said. Now by default.
            supported_by: The ids of the records that informed it.
            thread: The conversation that it belongs to.
            when: The contexts that it is limited to.
        """
        args = given(
            unknown,
            decision=decision,
            text=text,
            based_on=based_on,
            check_first=check_first,
            id=id,
            keep_for=keep_for,
            metadata=metadata,
            protected=protected,
            replaces=replaces,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            stated_at=stated_at,
            supported_by=supported_by,
            thread=thread,
            when=when,
        )
        return from_wire(t.Reflection, self.call("reflect", args))

    def reject(
        self,
        id: str,
        *,
        reason: str | None = None,
        version: int | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Refuses a proposal, along with those of the same value.

        Args:
            version: The `version` of the inbox item that was seen. Fails with `outdated` if it has changed
                since.
        """
        args = given(
            unknown,
            id=id,
            reason=reason,
            version=version,
        )
        return from_wire(t.Changed, self.call("reject", args))

    def remember(
        self,
        text: str | None = None,
        *,
        attribute: str | None = None,
        based_on: Sequence[str] | None = None,
        confidence: float | None = None,
        derived_by: str | None = None,
        exceptions: Sequence[str] | None = None,
        fresh_for: t.Duration | None = None,
        held_at: t.HeldAt | None = None,
        id: str | None = None,
        if_position: int | None = None,
        keep_for: t.Duration | None = None,
        kind: t.Kind | None = None,
        many: bool | None = None,
        metadata: t.Json | None = None,
        origin: t.Origin | None = None,
        protected: str | None = None,
        quote: str | None = None,
        replaces: Sequence[str] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        source_version: str | None = None,
        stated_at: t.TimeInput | None = None,
        subject: str | None = None,
        supported_by: Sequence[str] | None = None,
        temporary: bool | None = None,
        thread: str | None = None,
        valid_from: t.TimeInput | None = None,
        valid_to: t.TimeInput | None = None,
        value: t.Scalar | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Stores something that was said, and says how it bears on what was known.

        Args:
            text: What was said, in words.
            attribute: Which property of the subject the claim gives.
            based_on: The ids of the records whose content it holds. It is erased with them.
            confidence: How well it is supported, from 0 to 1. It never affects authority, status or ranking.
            derived_by: The recipe that derived it, so that it can be rebuilt.
            exceptions: The ids of the records that go against it.
            fresh_for: How long it may go unconfirmed before it is stale.
            held_at: When it was seen to be true. This says nothing about earlier times.
            id: Your own id, which makes a retry harmless. Ids survive erasure, so put nothing personal in one.
            if_position: Fail with `outdated` if the key has changed since this position.
            keep_for: How long to keep it. After that no read shows it, and `sweep` erases it.
            kind: `fact` by default.
            many: It stands beside the key's other values that say `many`.
            metadata: Your own JSON.
            origin: By default it follows from the writer.
            protected: Why it must not be crowded out, such as "costly failure".
            quote: The words that it was drawn from: those of a `based_on` episode, or of a `source` such as
                `file:PATH`.
            replaces: The ids of the records that it takes over from.
            scope: A path such as `acme/payments`. By default the handle's first scope, else `default`.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it. It expires with the session, or after 24 hours.
            source: Who or what it comes from. For an episode, the speaker.
            source_version: The version of the source that was read; see `source_changed`.
            stated_at: When it was said. Now by default.
            subject: What the claim is about. With `attribute` it forms a key, on which disagreement is noticed.
            supported_by: The ids of the records that it cites.
            temporary: It is an exception until `valid_to`, after which the earlier value stands again.
            thread: The conversation or document that an episode belongs to.
            valid_from: When it became true. May be just a month or a year.
            valid_to: When it stopped, or will stop, being true. May be just a month or a year.
            value: The value of that property.
            when: The contexts that it is limited to, such as `{"env": "prod"}`.
        """
        args = given(
            unknown,
            text=text,
            attribute=attribute,
            based_on=based_on,
            confidence=confidence,
            derived_by=derived_by,
            exceptions=exceptions,
            fresh_for=fresh_for,
            held_at=held_at,
            id=id,
            if_position=if_position,
            keep_for=keep_for,
            kind=kind,
            many=many,
            metadata=metadata,
            origin=origin,
            protected=protected,
            quote=quote,
            replaces=replaces,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            source_version=source_version,
            stated_at=stated_at,
            subject=subject,
            supported_by=supported_by,
            temporary=temporary,
            thread=thread,
            valid_from=valid_from,
            valid_to=valid_to,
            value=value,
            when=when,
        )
        return from_wire(t.Remembered, self.call("remember", args))

    def remember_many(
        self,
        records: Sequence[t.RememberArgs],
        **unknown: NoReturn,
    ) -> t.RememberedMany:
        """Stores several records in order: all of them, or none."""
        args = given(
            unknown,
            records=records,
        )
        return from_wire(t.RememberedMany, self.call("remember_many", args))

    def repair(
        self,
        **unknown: NoReturn,
    ) -> t.Repaired:
        """Salvages what it can of a damaged log, and records that it did."""
        args = given(
            unknown,
        )
        return from_wire(t.Repaired, self.call("repair", args))

    def report(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        scopes: Sequence[str] | None = None,
        **unknown: NoReturn,
    ) -> t.Situation:
        """Returns each standing fact with its age and status, the open tasks, and warnings.

        Args:
            cursor: The `next` of the page before.
            limit: The facts on one page: 1,000 by default.
            scopes: By default the handle's.
        """
        args = given(
            unknown,
            cursor=cursor,
            limit=limit,
            scopes=scopes,
        )
        return from_wire(t.Situation, self.call("report", args))

    def resolve(
        self,
        id: str,
        *,
        if_position: int | None = None,
        others: t.Others | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Rules a conflict in favour of one record.

        Args:
            id: The record that is right.
            if_position: Fail with `outdated` if the key has changed since this position.
            others: What its rivals were. `outdated` by default.
        """
        args = given(
            unknown,
            id=id,
            if_position=if_position,
            others=others,
            reason=reason,
        )
        return from_wire(t.Changed, self.call("resolve", args))

    def resume(
        self,
        *,
        model: Model | None = None,
        **unknown: NoReturn,
    ) -> t.Resumed:
        """Runs the work that was deferred while an embedder or a model was failing, or another process held the
        files.
        """
        args = given(
            unknown,
        )
        return from_wire(t.Resumed, self._run("resume", args, model=model))

    def retract(
        self,
        id: str,
        *,
        if_position: int | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Says that a record was never true. What it had superseded stands again.

        Args:
            if_position: Fail with `outdated` if the key has changed since this position.
        """
        args = given(
            unknown,
            id=id,
            if_position=if_position,
            reason=reason,
        )
        return from_wire(t.Changed, self.call("retract", args))

    def revoke(
        self,
        id: str,
        *,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Withdraws an approval. What stood before stands again."""
        args = given(
            unknown,
            id=id,
            reason=reason,
        )
        return from_wire(t.Changed, self.call("revoke", args))

    def set_availability(
        self,
        id: str,
        state: t.Availability,
        *,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Archives or suppresses a record, or makes it available again."""
        args = given(
            unknown,
            id=id,
            state=state,
            reason=reason,
        )
        return from_wire(t.Changed, self.call("set_availability", args))

    def set_policy(
        self,
        *,
        accept_quoted: bool | None = None,
        challenge_after: int | None = None,
        forget_requests: t.ForgetRequests | None = None,
        fresh_by_words: bool | None = None,
        fresh_for: Mapping[str, t.Duration] | None = None,
        keep_for: Mapping[str, t.Duration] | None = None,
        own_word: bool | None = None,
        owners: Sequence[str] | None = None,
        scope: str | None = None,
        share: bool | None = None,
        trusted: Sequence[str] | None = None,
        while_challenged: t.WhileChallenged | None = None,
        write_through: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Policy:
        """Changes the given fields of a scope's policy.

        Args:
            accept_quoted: Let an agent's preference or instruction govern at once if it quotes a person's
                episode.
            challenge_after: How many observations of one contrary value it takes to challenge a fact.
            fresh_by_words: Let a plain fact's words say how long it stays fresh, even though `fresh_for` has a
                period for facts.
            fresh_for: For each kind, how long a record may go unconfirmed.
            keep_for: For each kind, how long new records are kept.
            own_word: Make each user the authority on themselves: their quoted words change their own facts and
                preferences.
            owners: The people who can tell true from stale. Everyone else's facts and directives become
                proposals.
            scope: With none, the whole space.
            share: Lend this scope's facts to the scopes below it.
            trusted: Other actors whose writes count, such as a deploy feed.
            write_through: Warn when work has finished since the last fact was written.
        """
        args = given(
            unknown,
            accept_quoted=accept_quoted,
            challenge_after=challenge_after,
            forget_requests=forget_requests,
            fresh_by_words=fresh_by_words,
            fresh_for=fresh_for,
            keep_for=keep_for,
            own_word=own_word,
            owners=owners,
            scope=scope,
            share=share,
            trusted=trusted,
            while_challenged=while_challenged,
            write_through=write_through,
        )
        return from_wire(t.Policy, self.call("set_policy", args))

    def set_task(
        self,
        id: str | None = None,
        *,
        if_position: int | None = None,
        not_before: t.TimeInput | None = None,
        scope: str | None = None,
        state: t.TaskState | None = None,
        text: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Creates a task or changes its state. The last write wins.

        Args:
            id: The task to change, or your own id for a new one.
            if_position: Fail with `outdated` if the task has changed since this position.
            not_before: When a deferred task may run.
            state: A new task is `pending`, or `deferred` if it has `not_before`.
            text: What is to be done. A new task needs it.
        """
        args = given(
            unknown,
            id=id,
            if_position=if_position,
            not_before=not_before,
            scope=scope,
            state=state,
            text=text,
        )
        return from_wire(t.Changed, self.call("set_task", args))

    def source_changed(
        self,
        source: str,
        version: str,
        *,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Records a source's new version, which makes the facts read from other versions stale.

        Args:
            version: Its version from now on.
            scope: Only for the facts in or below this scope. By default the handle's.
        """
        args = given(
            unknown,
            source=source,
            version=version,
            scope=scope,
        )
        return from_wire(t.Changed, self.call("source_changed", args))

    def spaces(
        self,
        *,
        cursor: str | None = None,
        due: bool | None = None,
        limit: int | None = None,
        **unknown: NoReturn,
    ) -> t.SpacePage:
        """Lists the spaces of the store, a page at a time.

        Args:
            cursor: The `next` of the page before.
            due: Only spaces with work due: deferred work for `resume`, or expired records for `sweep`.
            limit: 1,000 by default.
        """
        args = given(
            unknown,
            cursor=cursor,
            due=due,
            limit=limit,
        )
        return from_wire(t.SpacePage, self.call("spaces", args))

    def summarise(
        self,
        thread: str | None = None,
        *,
        model: Model | None = None,
        ids: Sequence[str] | None = None,
        keep_recent: int | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Summarised:
        """Has a model compact a thread's older turns into summaries. The turns stay as they are.

        Args:
            ids: The ids of episodes.
            keep_recent: How many of the thread's latest turns to keep whole: 4 by default.
            scope: Only the thread's turns in or below this scope. By default the handle's.
        """
        args = given(
            unknown,
            thread=thread,
            ids=ids,
            keep_recent=keep_recent,
            scope=scope,
        )
        return from_wire(t.Summarised, self._run("summarise", args, model=model))

    def sweep(
        self,
        *,
        dry_run: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Erasure:
        """Erases what has expired.

        Args:
            dry_run: Return what would go, and change nothing.
        """
        args = given(
            unknown,
            dry_run=dry_run,
        )
        return from_wire(t.Erasure, self.call("sweep", args))

    def sync(
        self,
        source: str,
        records: Sequence[t.RememberArgs],
        *,
        dry_run: bool | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Synced:
        """Makes one source's keyed records match a table. From a non-authority it is one proposal.

        Args:
            source: The name of the table. Only records from this source are revised or ended.
            records: The rows, each with `subject`, `attribute` and `value`.
            dry_run: Return the diff and change nothing.
        """
        args = given(
            unknown,
            source=source,
            records=records,
            dry_run=dry_run,
            scope=scope,
        )
        return from_wire(t.Synced, self.call("sync", args))

    def verify_store(
        self,
        **unknown: NoReturn,
    ) -> t.Verification:
        """Reads the space's whole log from the store, and reports edited and missing entries."""
        args = given(
            unknown,
        )
        return from_wire(t.Verification, self.call("verify_store", args))

    def why(
        self,
        id: str,
        *,
        budget: int | None = None,
        context: Mapping[str, t.Scalar] | None = None,
        exclude_thread: str | None = None,
        include_history: bool | None = None,
        kinds: Sequence[t.Kind] | None = None,
        known_at: t.KnownAt | None = None,
        lean: bool | None = None,
        limit: int | None = None,
        max_age: t.Duration | None = None,
        metadata: Mapping[str, t.Json] | None = None,
        profile: bool | None = None,
        query: str | None = None,
        receipt: str | None = None,
        replies: bool | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        since: t.TimeInput | None = None,
        space: str | None = None,
        until: t.TimeInput | None = None,
        valid_at: t.TimeInput | None = None,
        **unknown: NoReturn,
    ) -> t.Explanation:
        """Explains why a record appears in a recall, or does not.

        Args:
            budget: The most tokens that the text may take: 2,000 by default.
            context: The situation, matched against each record's `when`.
            exclude_thread: Leave out this thread, which is already in the prompt.
            include_history: Also admit what is superseded, ended or archived.
            kinds: Only evidence of these kinds. Directives govern regardless.
            known_at: Use only the evidence that was recorded by this time or position.
            lean: Write a short text, which says of each record only what departs from the ordinary.
            limit: The most items of evidence.
            max_age: Call anything stale that was last confirmed longer ago than this.
            metadata: Only evidence whose metadata has each of these values. A list stands for any of its items.
            profile: Give up to a third of the budget to a profile of the user, whatever the query.
            query: What the agent needs to know. With none, the newest evidence is admitted.
            receipt: Explain the logged recall with this receipt, in place of a new one.
            replies: If false, the assistant's own turns come only when the query asks about them.
            scopes: By default the handle's; on an unbounded handle, all evidence and the directives of
                `default`.
            session: Also read this session's records.
            since: Only evidence stated at or after this time.
            space: The space that it is in, if a shared one has the same id. By default the first that has it.
            until: Only evidence stated before this time.
            valid_at: The time asked about. By default the time of `known_at`, else now.
        """
        args = given(
            unknown,
            id=id,
            budget=budget,
            context=context,
            exclude_thread=exclude_thread,
            include_history=include_history,
            kinds=kinds,
            known_at=known_at,
            lean=lean,
            limit=limit,
            max_age=max_age,
            metadata=metadata,
            profile=profile,
            query=query,
            receipt=receipt,
            replies=replies,
            scopes=scopes,
            session=session,
            since=since,
            space=space,
            until=until,
            valid_at=valid_at,
        )
        return from_wire(t.Explanation, self.call("why", args))


class AsyncOperations(ABC):
    """The typed methods of a handle."""

    @abstractmethod
    async def call(self, op: str, args: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Runs an operation, taking and returning the wire form."""

    @abstractmethod
    async def _run(self, op: str, args: Mapping[str, Any] | None, *, model: Model | None = None) -> dict[str, Any]:
        """Runs an operation that asks the caller's model."""

    async def add_exception(
        self,
        id: str,
        exception: str,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Notes a record that goes against a consolidated claim, which puts the claim up for review.

        Args:
            id: The consolidated claim.
            exception: The id of the record that goes against it.
        """
        args = given(
            unknown,
            id=id,
            exception=exception,
        )
        return from_wire(t.Changed, await self.call("add_exception", args))

    async def alias(
        self,
        *,
        same_as: str,
        attribute: str | None = None,
        scope: str | None = None,
        subject: str | None = None,
        undo: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Joins two names for one subject or attribute, or parts them again.

        Args:
            same_as: The other name.
            attribute: A name of an attribute. Give this or `subject`.
            scope: The names are joined in this scope and below it.
            subject: A name of a subject. Give this or `attribute`.
            undo: Part the two names again.
        """
        args = given(
            unknown,
            same_as=same_as,
            attribute=attribute,
            scope=scope,
            subject=subject,
            undo=undo,
        )
        return from_wire(t.Changed, await self.call("alias", args))

    async def approve(
        self,
        id: str,
        *,
        changes: t.ChangesArgs | None = None,
        dry_run: bool | None = None,
        expires_at: t.TimeInput | None = None,
        reason: str | None = None,
        replace_declared: bool | None = None,
        version: int | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Approves a proposed record, a draft or a decision, or reviews a record whose support changed.

        Args:
            id: A proposed record, a draft, a decision, or a record under review.
            changes: Edits to make to the record first.
            dry_run: Return the diff, and change nothing.
            expires_at: Approve it only until this time.
            replace_declared: Let a directive also take the place of the declared ones and the constraints on
                its key.
            version: The `version` of the inbox item that was seen. Fails with `outdated` if it has changed
                since.
            when: Approve it only for these contexts.
        """
        args = given(
            unknown,
            id=id,
            changes=changes,
            dry_run=dry_run,
            expires_at=expires_at,
            reason=reason,
            replace_declared=replace_declared,
            version=version,
            when=when,
        )
        return from_wire(t.Changed, await self.call("approve", args))

    async def batch(
        self,
        calls: Sequence[t.WriteCallArgs],
        **unknown: NoReturn,
    ) -> t.Batched:
        """Applies several writes in order: all of them, or none."""
        args = given(
            unknown,
            calls=calls,
        )
        return from_wire(t.Batched, with_typed_results(await self.call("batch", args), calls, _ANSWERS))

    async def changes(
        self,
        *,
        limit: int | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        since: t.KnownAt | None = None,
        **unknown: NoReturn,
    ) -> t.Feed:
        """Lists what has happened since a position, oldest first, with ids and no text.

        Args:
            limit: 1,000 by default.
            scopes: By default the handle's.
            session: Also list what happened to this session's records.
            since: Only what happened after this position, or at or after this time. By default, everything.
        """
        args = given(
            unknown,
            limit=limit,
            scopes=scopes,
            session=session,
            since=since,
        )
        return from_wire(t.Feed, await self.call("changes", args))

    async def check(
        self,
        subject: str,
        attribute: str,
        *,
        context: Mapping[str, t.Scalar] | None = None,
        known_at: t.KnownAt | None = None,
        max_age: t.Duration | None = None,
        scope: str | None = None,
        session: str | None = None,
        valid_at: t.TimeInput | None = None,
        **unknown: NoReturn,
    ) -> t.Checked:
        """Says whether a subject's attribute has a value that can be acted on, and on what evidence.

        Args:
            context: The situation, matched against each record's `when`.
            known_at: Use only what was recorded by this time or position.
            max_age: Call anything stale that was last confirmed longer ago than this.
            scope: By default the handle's first scope, else `default`.
            session: Also read this session's records.
            valid_at: The time asked about. By default the time of `known_at`, else now.
        """
        args = given(
            unknown,
            subject=subject,
            attribute=attribute,
            context=context,
            known_at=known_at,
            max_age=max_age,
            scope=scope,
            session=session,
            valid_at=valid_at,
        )
        return from_wire(t.Checked, await self.call("check", args))

    async def confirm(
        self,
        id: str,
        *,
        at: t.TimeInput | None = None,
        if_position: int | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Records that a claim was seen to hold, which makes it fresh again.

        Args:
            at: When it was seen to hold. Now by default.
            if_position: Fail with `outdated` if the key has changed since this position.
        """
        args = given(
            unknown,
            id=id,
            at=at,
            if_position=if_position,
        )
        return from_wire(t.Changed, await self.call("confirm", args))

    async def consolidate(
        self,
        scope: str | None = None,
        *,
        model: Model | None = None,
        persist: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Consolidated:
        """Has a model propose patterns that several independent episodes show.

        Args:
            scope: By default the handle's first scope, else `default`.
            persist: Store each pattern as a proposal. True by default.
        """
        args = given(
            unknown,
            scope=scope,
            persist=persist,
        )
        return from_wire(t.Consolidated, await self._run("consolidate", args, model=model))

    async def correct(
        self,
        id: str,
        changes: t.ChangesArgs,
        *,
        if_position: int | None = None,
        new_id: str | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Says that a record was wrong, and writes a corrected copy in its place.

        Args:
            if_position: Fail with `outdated` if the key has changed since this position.
            new_id: Your own id for the corrected copy.
        """
        args = given(
            unknown,
            id=id,
            changes=changes,
            if_position=if_position,
            new_id=new_id,
            reason=reason,
        )
        return from_wire(t.Remembered, await self.call("correct", args))

    async def decide(
        self,
        text: str,
        *,
        alternatives: Sequence[t.AlternativeArgs] | None = None,
        based_on: Sequence[str] | None = None,
        confidence: float | None = None,
        id: str | None = None,
        keep_for: t.Duration | None = None,
        metadata: t.Json | None = None,
        prediction: Mapping[str, t.Scalar] | None = None,
        protected: str | None = None,
        replaces: Sequence[str] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        stated_at: t.TimeInput | None = None,
        supported_by: Sequence[str] | None = None,
        thread: str | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Records an action with a prediction that can be measured.

        Args:
            text: The action.
            alternatives: What was turned down, and why.
            based_on: The ids of the records whose content it holds. It is erased with them.
            confidence: How likely the prediction is, from 0 to 1.
            id: Your own id, which makes a retry harmless.
            keep_for: How long to keep it.
            metadata: Your own JSON.
            prediction: What is expected, as names and values that an outcome can be measured against.
            protected: Why it must not be crowded out, such as "costly failure".
            replaces: The ids of the records that it takes over from.
            scope: Where it belongs. An outcome or a lesson lies in the scope of its decision.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it.
            source: Who or what it comes from.
            stated_at: When it was said. Now by default.
            supported_by: The ids of the records that informed it.
            thread: The conversation that it belongs to.
            when: The contexts that it is limited to.
        """
        args = given(
            unknown,
            text=text,
            alternatives=alternatives,
            based_on=based_on,
            confidence=confidence,
            id=id,
            keep_for=keep_for,
            metadata=metadata,
            prediction=prediction,
            protected=protected,
            replaces=replaces,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            stated_at=stated_at,
            supported_by=supported_by,
            thread=thread,
            when=when,
        )
        return from_wire(t.Remembered, await self.call("decide", args))

    async def draft(
        self,
        text: str,
        *,
        model: Model | None = None,
        dry_run: bool | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Suggestion:
        """Has a model turn a change in plain words into a proposal with a diff.

        Args:
            text: The change, in plain words.
            dry_run: Return the edits and their diff, and store no draft.
            scope: Where the rules are looked for, and where a new one goes. By default the handle's.
        """
        args = given(
            unknown,
            text=text,
            dry_run=dry_run,
            scope=scope,
        )
        return from_wire(t.Suggestion, await self._run("draft", args, model=model))

    async def drop_space(
        self,
        id: str,
        **unknown: NoReturn,
    ) -> t.SpaceDropped:
        """Erases a whole space. Handles that are open on it go on with an empty one.

        Args:
            id: The space.
        """
        args = given(
            unknown,
            id=id,
        )
        return from_wire(t.SpaceDropped, await self.call("drop_space", args))

    async def end(
        self,
        id: str,
        *,
        at: t.TimeInput | None = None,
        if_position: int | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Records that a value stopped being true. It stays the answer for its own period.

        Args:
            at: When it stopped being true. Now by default. May be just a month or a year.
            if_position: Fail with `outdated` if the key has changed since this position.
        """
        args = given(
            unknown,
            id=id,
            at=at,
            if_position=if_position,
            reason=reason,
        )
        return from_wire(t.Changed, await self.call("end", args))

    async def end_session(
        self,
        session: str,
        *,
        scope: str | None = None,
        updates: Sequence[t.RememberArgs] | None = None,
        **unknown: NoReturn,
    ) -> t.SessionEnded:
        """Closes a session, and writes what it changed in the same commit.

        Args:
            scope: The scope that the session worked in, and the default for `updates`.
            updates: What the session changed in the world, written in the same commit.
        """
        args = given(
            unknown,
            session=session,
            scope=scope,
            updates=updates,
        )
        return from_wire(t.SessionEnded, await self.call("end_session", args))

    async def erase(
        self,
        *,
        actor: str | None = None,
        dry_run: bool | None = None,
        ids: Sequence[str] | None = None,
        marker: bool | None = None,
        scope: str | None = None,
        source: str | None = None,
        subject: str | None = None,
        **unknown: NoReturn,
    ) -> t.Erasure:
        """Removes records, and whatever holds their content, from storage for good.

        Args:
            actor: Every record that this actor wrote.
            dry_run: Return what would go, and change nothing.
            marker: Leave a salted marker that refuses the same content later. True by default.
            scope: Every record in or below this scope.
            source: Every record from this source.
            subject: Every record with this subject.
        """
        args = given(
            unknown,
            actor=actor,
            dry_run=dry_run,
            ids=ids,
            marker=marker,
            scope=scope,
            source=source,
            subject=subject,
        )
        return from_wire(t.Erasure, await self.call("erase", args))

    async def export_csv(
        self,
        *,
        scope: str | None = None,
        source: str | None = None,
        **unknown: NoReturn,
    ) -> t.CsvTable:
        """Writes the keyed facts and directives that stand as a CSV table, which `import` reads back.

        Args:
            scope: Only rules in or below this scope. By default the handle's.
            source: Only rules from this source, such as the name of an imported table.
        """
        args = given(
            unknown,
            scope=scope,
            source=source,
        )
        return from_wire(t.CsvTable, await self.call("export_csv", args))

    async def get_policy(
        self,
        *,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Policy:
        """Returns the policy in force in a scope.

        Args:
            scope: By default the handle's first scope, else the whole space.
        """
        args = given(
            unknown,
            scope=scope,
        )
        return from_wire(t.Policy, await self.call("get_policy", args))

    async def history(
        self,
        subject: str,
        attribute: str,
        *,
        context: Mapping[str, t.Scalar] | None = None,
        known_at: t.KnownAt | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Timeline:
        """Returns when a subject's attribute had which value, and when each was learnt.

        Args:
            context: The situation, matched against each record's `when`.
            known_at: Use only what was recorded by this time or position.
            scope: By default the handle's first scope, else `default`.
        """
        args = given(
            unknown,
            subject=subject,
            attribute=attribute,
            context=context,
            known_at=known_at,
            scope=scope,
        )
        return from_wire(t.Timeline, await self.call("history", args))

    async def inbox(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        scopes: Sequence[str] | None = None,
        since: t.KnownAt | None = None,
        types: Sequence[t.ItemType] | None = None,
        **unknown: NoReturn,
    ) -> t.InboxPage:
        """Lists what awaits a person's ruling, most pressing first.

        Args:
            cursor: The `next` of the page before.
            limit: 100 by default.
            scopes: By default the handle's.
            since: Only items that arose or changed at or after this time, or after this position.
            types: Only items of these types.
        """
        args = given(
            unknown,
            cursor=cursor,
            limit=limit,
            scopes=scopes,
            since=since,
            types=types,
        )
        return from_wire(t.InboxPage, await self.call("inbox", args))

    async def ingest(
        self,
        messages: Sequence[t.Json],
        *,
        model: Model | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        thread: str | None = None,
        wait: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Ingested:
        """Stores each turn of a conversation once. With a model, it also extracts facts and preferences.

        Args:
            messages: Messages with `role` and `content`: the whole conversation, or its latest turns.
            scope: By default the handle's first scope, else `default`.
            sensitive: Hide the turns, and what is drawn from them, from agent handles that were not opened with
                `sensitive`.
            thread: The conversation's name.
            wait: If false, return once the turns are stored, and ask the model afterwards. `resume` waits for
                that.
        """
        args = given(
            unknown,
            messages=messages,
            scope=scope,
            sensitive=sensitive,
            thread=thread,
            wait=wait,
        )
        return from_wire(t.Ingested, await self._run("ingest", args, model=model))

    async def inspect(
        self,
        id: str,
        *,
        space: str | None = None,
        **unknown: NoReturn,
    ) -> t.Inspection:
        """Returns everything that is known about one record.

        Args:
            space: The space that it is in, if a shared one has the same id. By default the first that has it.
        """
        args = given(
            unknown,
            id=id,
            space=space,
        )
        return from_wire(t.Inspection, await self.call("inspect", args))

    async def list(
        self,
        *,
        attribute: str | None = None,
        challenges: bool | None = None,
        contains: str | None = None,
        cursor: str | None = None,
        ids: Sequence[str] | None = None,
        include_upcoming: bool | None = None,
        kind: t.Kind | None = None,
        kinds: Sequence[t.Kind] | None = None,
        limit: int | None = None,
        metadata: Mapping[str, t.Json] | None = None,
        newest_first: bool | None = None,
        origin: t.Origin | None = None,
        scope: str | None = None,
        scopes: Sequence[str] | None = None,
        search: str | None = None,
        session: str | None = None,
        since: t.TimeInput | None = None,
        source: str | None = None,
        statuses: Sequence[t.Status] | None = None,
        subject: str | None = None,
        thread: str | None = None,
        until: t.TimeInput | None = None,
        writer: str | None = None,
        **unknown: NoReturn,
    ) -> t.Listing:
        """Lists stored records, a page at a time, whether or not they still count.

        Args:
            challenges: Only the facts that challenge one of a shared space.
            contains: Only records whose text, subject, attribute or value, or a draft's calls, hold each of
                these words, in any letter case.
            cursor: The `next` of the page before.
            ids: Only the records with these ids. One that this handle cannot read is left out.
            include_upcoming: With `statuses`, also the records that count and start later.
            kind: Only records of this kind.
            kinds: Only records of these kinds. By default all, but drafts only with `ids` or `contains`.
            limit: 100 by default.
            metadata: Only records whose metadata has each of these values. A list stands for any of its items.
            newest_first: Start with the latest write, not the first.
            scope: Only records in or below this scope.
            scopes: Only records in or below these scopes. By default the handle's.
            search: As a search box would: only records whose text, key or scope holds these words, best match
                first.
            session: Also list this session's records.
            since: Only records stated at or after this time.
            statuses: Only records with one of these statuses.
            until: Only records stated before this time.
        """
        args = given(
            unknown,
            attribute=attribute,
            challenges=challenges,
            contains=contains,
            cursor=cursor,
            ids=ids,
            include_upcoming=include_upcoming,
            kind=kind,
            kinds=kinds,
            limit=limit,
            metadata=metadata,
            newest_first=newest_first,
            origin=origin,
            scope=scope,
            scopes=scopes,
            search=search,
            session=session,
            since=since,
            source=source,
            statuses=statuses,
            subject=subject,
            thread=thread,
            until=until,
            writer=writer,
        )
        return from_wire(t.Listing, await self.call("list", args))

    async def propose(
        self,
        calls: Sequence[t.WriteCallArgs],
        *,
        dry_run: bool | None = None,
        edits: Sequence[t.EditArgs] | None = None,
        id: str | None = None,
        if_position: int | None = None,
        reason: str | None = None,
        supported_by: Sequence[str] | None = None,
        **unknown: NoReturn,
    ) -> t.Drafted:
        """Drafts a change, which is applied when a person approves it.

        Args:
            calls: The writes to apply on approval.
            dry_run: Return the diff, and store no draft.
            edits: Changes to rules, which are turned into calls and put after those.
            id: Your own id for the draft.
            if_position: Fail with `outdated` if a rule that it changes has changed since this position.
            supported_by: The ids of the evidence for the change.
        """
        args = given(
            unknown,
            calls=calls,
            dry_run=dry_run,
            edits=edits,
            id=id,
            if_position=if_position,
            reason=reason,
            supported_by=supported_by,
        )
        return from_wire(t.Drafted, await self.call("propose", args))

    async def rebuild(
        self,
        *,
        model: Model | None = None,
        **unknown: NoReturn,
    ) -> t.Rebuilt:
        """Has a model derive again the summaries, patterns and extracted facts whose sources have changed."""
        args = given(
            unknown,
        )
        return from_wire(t.Rebuilt, await self._run("rebuild", args, model=model))

    async def recall(
        self,
        query: str | None = None,
        *,
        budget: int | None = None,
        context: Mapping[str, t.Scalar] | None = None,
        exclude_thread: str | None = None,
        include_history: bool | None = None,
        kinds: Sequence[t.Kind] | None = None,
        known_at: t.KnownAt | None = None,
        lean: bool | None = None,
        limit: int | None = None,
        log: bool | None = None,
        max_age: t.Duration | None = None,
        metadata: Mapping[str, t.Json] | None = None,
        profile: bool | None = None,
        replies: bool | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        since: t.TimeInput | None = None,
        until: t.TimeInput | None = None,
        valid_at: t.TimeInput | None = None,
        **unknown: NoReturn,
    ) -> t.Bundle:
        """Returns the governing directives and the relevant evidence, as text that fits a token budget.

        Args:
            query: What the agent needs to know. With none, the newest evidence is admitted.
            budget: The most tokens that the text may take: 2,000 by default.
            context: The situation, matched against each record's `when`.
            exclude_thread: Leave out this thread, which is already in the prompt.
            include_history: Also admit what is superseded, ended or archived.
            kinds: Only evidence of these kinds. Directives govern regardless.
            known_at: Use only the evidence that was recorded by this time or position.
            lean: Write a short text, which says of each record only what departs from the ordinary.
            limit: The most items of evidence.
            log: Keep a receipt of ids and reasons, for `inspect` and `why`.
            max_age: Call anything stale that was last confirmed longer ago than this.
            metadata: Only evidence whose metadata has each of these values. A list stands for any of its items.
            profile: Give up to a third of the budget to a profile of the user, whatever the query.
            replies: If false, the assistant's own turns come only when the query asks about them.
            scopes: By default the handle's; on an unbounded handle, all evidence and the directives of
                `default`.
            session: Also read this session's records.
            since: Only evidence stated at or after this time.
            until: Only evidence stated before this time.
            valid_at: The time asked about. By default the time of `known_at`, else now.
        """
        args = given(
            unknown,
            query=query,
            budget=budget,
            context=context,
            exclude_thread=exclude_thread,
            include_history=include_history,
            kinds=kinds,
            known_at=known_at,
            lean=lean,
            limit=limit,
            log=log,
            max_age=max_age,
            metadata=metadata,
            profile=profile,
            replies=replies,
            scopes=scopes,
            session=session,
            since=since,
            until=until,
            valid_at=valid_at,
        )
        return from_wire(t.Bundle, await self.call("recall", args))

    async def record_outcome(
        self,
        decision: str,
        text: str | None = None,
        *,
        based_on: Sequence[str] | None = None,
        id: str | None = None,
        keep_for: t.Duration | None = None,
        metadata: t.Json | None = None,
        outcome: t.Outcome | None = None,
        protected: str | None = None,
        replaces: Sequence[str] | None = None,
        result: Mapping[str, t.Scalar] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        stated_at: t.TimeInput | None = None,
        supported_by: Sequence[str] | None = None,
        thread: str | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Records what came of a decision.

        Args:
            decision: The id of the decision.
            text: What happened.
            based_on: The ids of the records whose content it holds. It is erased with them.
            id: Your own id, which makes a retry harmless.
            keep_for: How long to keep it.
            metadata: Your own JSON.
            protected: Why it must not be crowded out, such as "costly failure".
            replaces: The ids of the records that it takes over from.
            result: What was measured, under the names of the prediction.
            scope: Where it belongs. An outcome or a lesson lies in the scope of its decision.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it.
            source: Who or what it comes from.
            stated_at: When it was said. Now by default.
            supported_by: The ids of the records that informed it.
            thread: The conversation that it belongs to.
            when: The contexts that it is limited to.
        """
        args = given(
            unknown,
            decision=decision,
            text=text,
            based_on=based_on,
            id=id,
            keep_for=keep_for,
            metadata=metadata,
            outcome=outcome,
            protected=protected,
            replaces=replaces,
            result=result,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            stated_at=stated_at,
            supported_by=supported_by,
            thread=thread,
            when=when,
        )
        return from_wire(t.Remembered, await self.call("record_outcome", args))

    async def reembed(
        self,
        **unknown: NoReturn,
    ) -> t.Resumed:
        """Drops the space's vectors, and embeds every record again with this handle's embedder."""
        args = given(
            unknown,
        )
        return from_wire(t.Resumed, await self.call("reembed", args))

    async def reflect(
        self,
        decision: str,
        text: str | None = None,
        *,
        based_on: Sequence[str] | None = None,
        check_first: Sequence[str] | None = None,
        id: str | None = None,
        keep_for: t.Duration | None = None,
        metadata: t.Json | None = None,
        protected: str | None = None,
        replaces: Sequence[str] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        stated_at: t.TimeInput | None = None,
        supported_by: Sequence[str] | None = None,
        thread: str | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Reflection:
        """Compares a decision's prediction with its outcomes, and drafts a lesson for a person to approve.

        Args:
            decision: The id of the decision.
            text: The lesson. By default it is drafted from the differences.
            based_on: The ids of the records whose content it holds. It is erased with them.
            check_first: What to check next time. By default, whatever was missed or not measured.
            id: Your own id, which makes a retry harmless.
            keep_for: How long to keep it.
            metadata: Your own JSON.
            protected: Why it must not be crowded out, such as "costly failure".
            replaces: The ids of the records that it takes over from.
            scope: Where it belongs. An outcome or a lesson lies in the scope of its decision.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it.
            source: Who or what it comes from.
            stated_at: When it was said. Now by default.
            supported_by: The ids of the records that informed it.
            thread: The conversation that it belongs to.
            when: The contexts that it is limited to.
        """
        args = given(
            unknown,
            decision=decision,
            text=text,
            based_on=based_on,
            check_first=check_first,
            id=id,
            keep_for=keep_for,
            metadata=metadata,
            protected=protected,
            replaces=replaces,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            stated_at=stated_at,
            supported_by=supported_by,
            thread=thread,
            when=when,
        )
        return from_wire(t.Reflection, await self.call("reflect", args))

    async def reject(
        self,
        id: str,
        *,
        reason: str | None = None,
        version: int | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Refuses a proposal, along with those of the same value.

        Args:
            version: The `version` of the inbox item that was seen. Fails with `outdated` if it has changed
                since.
        """
        args = given(
            unknown,
            id=id,
            reason=reason,
            version=version,
        )
        return from_wire(t.Changed, await self.call("reject", args))

    async def remember(
        self,
        text: str | None = None,
        *,
        attribute: str | None = None,
        based_on: Sequence[str] | None = None,
        confidence: float | None = None,
        derived_by: str | None = None,
        exceptions: Sequence[str] | None = None,
        fresh_for: t.Duration | None = None,
        held_at: t.HeldAt | None = None,
        id: str | None = None,
        if_position: int | None = None,
        keep_for: t.Duration | None = None,
        kind: t.Kind | None = None,
        many: bool | None = None,
        metadata: t.Json | None = None,
        origin: t.Origin | None = None,
        protected: str | None = None,
        quote: str | None = None,
        replaces: Sequence[str] | None = None,
        scope: str | None = None,
        sensitive: bool | None = None,
        session: str | None = None,
        source: str | None = None,
        source_version: str | None = None,
        stated_at: t.TimeInput | None = None,
        subject: str | None = None,
        supported_by: Sequence[str] | None = None,
        temporary: bool | None = None,
        thread: str | None = None,
        valid_from: t.TimeInput | None = None,
        valid_to: t.TimeInput | None = None,
        value: t.Scalar | None = None,
        when: Mapping[str, t.Values] | None = None,
        **unknown: NoReturn,
    ) -> t.Remembered:
        """Stores something that was said, and says how it bears on what was known.

        Args:
            text: What was said, in words.
            attribute: Which property of the subject the claim gives.
            based_on: The ids of the records whose content it holds. It is erased with them.
            confidence: How well it is supported, from 0 to 1. It never affects authority, status or ranking.
            derived_by: The recipe that derived it, so that it can be rebuilt.
            exceptions: The ids of the records that go against it.
            fresh_for: How long it may go unconfirmed before it is stale.
            held_at: When it was seen to be true. This says nothing about earlier times.
            id: Your own id, which makes a retry harmless. Ids survive erasure, so put nothing personal in one.
            if_position: Fail with `outdated` if the key has changed since this position.
            keep_for: How long to keep it. After that no read shows it, and `sweep` erases it.
            kind: `fact` by default.
            many: It stands beside the key's other values that say `many`.
            metadata: Your own JSON.
            origin: By default it follows from the writer.
            protected: Why it must not be crowded out, such as "costly failure".
            quote: The words that it was drawn from: those of a `based_on` episode, or of a `source` such as
                `file:PATH`.
            replaces: The ids of the records that it takes over from.
            scope: A path such as `acme/payments`. By default the handle's first scope, else `default`.
            sensitive: Hide it from agent handles that were not opened with `sensitive`.
            session: Only reads that name this session see it. It expires with the session, or after 24 hours.
            source: Who or what it comes from. For an episode, the speaker.
            source_version: The version of the source that was read; see `source_changed`.
            stated_at: When it was said. Now by default.
            subject: What the claim is about. With `attribute` it forms a key, on which disagreement is noticed.
            supported_by: The ids of the records that it cites.
            temporary: It is an exception until `valid_to`, after which the earlier value stands again.
            thread: The conversation or document that an episode belongs to.
            valid_from: When it became true. May be just a month or a year.
            valid_to: When it stopped, or will stop, being true. May be just a month or a year.
            value: The value of that property.
            when: The contexts that it is limited to, such as `{"env": "prod"}`.
        """
        args = given(
            unknown,
            text=text,
            attribute=attribute,
            based_on=based_on,
            confidence=confidence,
            derived_by=derived_by,
            exceptions=exceptions,
            fresh_for=fresh_for,
            held_at=held_at,
            id=id,
            if_position=if_position,
            keep_for=keep_for,
            kind=kind,
            many=many,
            metadata=metadata,
            origin=origin,
            protected=protected,
            quote=quote,
            replaces=replaces,
            scope=scope,
            sensitive=sensitive,
            session=session,
            source=source,
            source_version=source_version,
            stated_at=stated_at,
            subject=subject,
            supported_by=supported_by,
            temporary=temporary,
            thread=thread,
            valid_from=valid_from,
            valid_to=valid_to,
            value=value,
            when=when,
        )
        return from_wire(t.Remembered, await self.call("remember", args))

    async def remember_many(
        self,
        records: Sequence[t.RememberArgs],
        **unknown: NoReturn,
    ) -> t.RememberedMany:
        """Stores several records in order: all of them, or none."""
        args = given(
            unknown,
            records=records,
        )
        return from_wire(t.RememberedMany, await self.call("remember_many", args))

    async def repair(
        self,
        **unknown: NoReturn,
    ) -> t.Repaired:
        """Salvages what it can of a damaged log, and records that it did."""
        args = given(
            unknown,
        )
        return from_wire(t.Repaired, await self.call("repair", args))

    async def report(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        scopes: Sequence[str] | None = None,
        **unknown: NoReturn,
    ) -> t.Situation:
        """Returns each standing fact with its age and status, the open tasks, and warnings.

        Args:
            cursor: The `next` of the page before.
            limit: The facts on one page: 1,000 by default.
            scopes: By default the handle's.
        """
        args = given(
            unknown,
            cursor=cursor,
            limit=limit,
            scopes=scopes,
        )
        return from_wire(t.Situation, await self.call("report", args))

    async def resolve(
        self,
        id: str,
        *,
        if_position: int | None = None,
        others: t.Others | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Rules a conflict in favour of one record.

        Args:
            id: The record that is right.
            if_position: Fail with `outdated` if the key has changed since this position.
            others: What its rivals were. `outdated` by default.
        """
        args = given(
            unknown,
            id=id,
            if_position=if_position,
            others=others,
            reason=reason,
        )
        return from_wire(t.Changed, await self.call("resolve", args))

    async def resume(
        self,
        *,
        model: Model | None = None,
        **unknown: NoReturn,
    ) -> t.Resumed:
        """Runs the work that was deferred while an embedder or a model was failing, or another process held the
        files.
        """
        args = given(
            unknown,
        )
        return from_wire(t.Resumed, await self._run("resume", args, model=model))

    async def retract(
        self,
        id: str,
        *,
        if_position: int | None = None,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Says that a record was never true. What it had superseded stands again.

        Args:
            if_position: Fail with `outdated` if the key has changed since this position.
        """
        args = given(
            unknown,
            id=id,
            if_position=if_position,
            reason=reason,
        )
        return from_wire(t.Changed, await self.call("retract", args))

    async def revoke(
        self,
        id: str,
        *,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Withdraws an approval. What stood before stands again."""
        args = given(
            unknown,
            id=id,
            reason=reason,
        )
        return from_wire(t.Changed, await self.call("revoke", args))

    async def set_availability(
        self,
        id: str,
        state: t.Availability,
        *,
        reason: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Archives or suppresses a record, or makes it available again."""
        args = given(
            unknown,
            id=id,
            state=state,
            reason=reason,
        )
        return from_wire(t.Changed, await self.call("set_availability", args))

    async def set_policy(
        self,
        *,
        accept_quoted: bool | None = None,
        challenge_after: int | None = None,
        forget_requests: t.ForgetRequests | None = None,
        fresh_by_words: bool | None = None,
        fresh_for: Mapping[str, t.Duration] | None = None,
        keep_for: Mapping[str, t.Duration] | None = None,
        own_word: bool | None = None,
        owners: Sequence[str] | None = None,
        scope: str | None = None,
        share: bool | None = None,
        trusted: Sequence[str] | None = None,
        while_challenged: t.WhileChallenged | None = None,
        write_through: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Policy:
        """Changes the given fields of a scope's policy.

        Args:
            accept_quoted: Let an agent's preference or instruction govern at once if it quotes a person's
                episode.
            challenge_after: How many observations of one contrary value it takes to challenge a fact.
            fresh_by_words: Let a plain fact's words say how long it stays fresh, even though `fresh_for` has a
                period for facts.
            fresh_for: For each kind, how long a record may go unconfirmed.
            keep_for: For each kind, how long new records are kept.
            own_word: Make each user the authority on themselves: their quoted words change their own facts and
                preferences.
            owners: The people who can tell true from stale. Everyone else's facts and directives become
                proposals.
            scope: With none, the whole space.
            share: Lend this scope's facts to the scopes below it.
            trusted: Other actors whose writes count, such as a deploy feed.
            write_through: Warn when work has finished since the last fact was written.
        """
        args = given(
            unknown,
            accept_quoted=accept_quoted,
            challenge_after=challenge_after,
            forget_requests=forget_requests,
            fresh_by_words=fresh_by_words,
            fresh_for=fresh_for,
            keep_for=keep_for,
            own_word=own_word,
            owners=owners,
            scope=scope,
            share=share,
            trusted=trusted,
            while_challenged=while_challenged,
            write_through=write_through,
        )
        return from_wire(t.Policy, await self.call("set_policy", args))

    async def set_task(
        self,
        id: str | None = None,
        *,
        if_position: int | None = None,
        not_before: t.TimeInput | None = None,
        scope: str | None = None,
        state: t.TaskState | None = None,
        text: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Creates a task or changes its state. The last write wins.

        Args:
            id: The task to change, or your own id for a new one.
            if_position: Fail with `outdated` if the task has changed since this position.
            not_before: When a deferred task may run.
            state: A new task is `pending`, or `deferred` if it has `not_before`.
            text: What is to be done. A new task needs it.
        """
        args = given(
            unknown,
            id=id,
            if_position=if_position,
            not_before=not_before,
            scope=scope,
            state=state,
            text=text,
        )
        return from_wire(t.Changed, await self.call("set_task", args))

    async def source_changed(
        self,
        source: str,
        version: str,
        *,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Changed:
        """Records a source's new version, which makes the facts read from other versions stale.

        Args:
            version: Its version from now on.
            scope: Only for the facts in or below this scope. By default the handle's.
        """
        args = given(
            unknown,
            source=source,
            version=version,
            scope=scope,
        )
        return from_wire(t.Changed, await self.call("source_changed", args))

    async def spaces(
        self,
        *,
        cursor: str | None = None,
        due: bool | None = None,
        limit: int | None = None,
        **unknown: NoReturn,
    ) -> t.SpacePage:
        """Lists the spaces of the store, a page at a time.

        Args:
            cursor: The `next` of the page before.
            due: Only spaces with work due: deferred work for `resume`, or expired records for `sweep`.
            limit: 1,000 by default.
        """
        args = given(
            unknown,
            cursor=cursor,
            due=due,
            limit=limit,
        )
        return from_wire(t.SpacePage, await self.call("spaces", args))

    async def summarise(
        self,
        thread: str | None = None,
        *,
        model: Model | None = None,
        ids: Sequence[str] | None = None,
        keep_recent: int | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Summarised:
        """Has a model compact a thread's older turns into summaries. The turns stay as they are.

        Args:
            ids: The ids of episodes.
            keep_recent: How many of the thread's latest turns to keep whole: 4 by default.
            scope: Only the thread's turns in or below this scope. By default the handle's.
        """
        args = given(
            unknown,
            thread=thread,
            ids=ids,
            keep_recent=keep_recent,
            scope=scope,
        )
        return from_wire(t.Summarised, await self._run("summarise", args, model=model))

    async def sweep(
        self,
        *,
        dry_run: bool | None = None,
        **unknown: NoReturn,
    ) -> t.Erasure:
        """Erases what has expired.

        Args:
            dry_run: Return what would go, and change nothing.
        """
        args = given(
            unknown,
            dry_run=dry_run,
        )
        return from_wire(t.Erasure, await self.call("sweep", args))

    async def sync(
        self,
        source: str,
        records: Sequence[t.RememberArgs],
        *,
        dry_run: bool | None = None,
        scope: str | None = None,
        **unknown: NoReturn,
    ) -> t.Synced:
        """Makes one source's keyed records match a table. From a non-authority it is one proposal.

        Args:
            source: The name of the table. Only records from this source are revised or ended.
            records: The rows, each with `subject`, `attribute` and `value`.
            dry_run: Return the diff and change nothing.
        """
        args = given(
            unknown,
            source=source,
            records=records,
            dry_run=dry_run,
            scope=scope,
        )
        return from_wire(t.Synced, await self.call("sync", args))

    async def verify_store(
        self,
        **unknown: NoReturn,
    ) -> t.Verification:
        """Reads the space's whole log from the store, and reports edited and missing entries."""
        args = given(
            unknown,
        )
        return from_wire(t.Verification, await self.call("verify_store", args))

    async def why(
        self,
        id: str,
        *,
        budget: int | None = None,
        context: Mapping[str, t.Scalar] | None = None,
        exclude_thread: str | None = None,
        include_history: bool | None = None,
        kinds: Sequence[t.Kind] | None = None,
        known_at: t.KnownAt | None = None,
        lean: bool | None = None,
        limit: int | None = None,
        max_age: t.Duration | None = None,
        metadata: Mapping[str, t.Json] | None = None,
        profile: bool | None = None,
        query: str | None = None,
        receipt: str | None = None,
        replies: bool | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        since: t.TimeInput | None = None,
        space: str | None = None,
        until: t.TimeInput | None = None,
        valid_at: t.TimeInput | None = None,
        **unknown: NoReturn,
    ) -> t.Explanation:
        """Explains why a record appears in a recall, or does not.

        Args:
            budget: The most tokens that the text may take: 2,000 by default.
            context: The situation, matched against each record's `when`.
            exclude_thread: Leave out this thread, which is already in the prompt.
            include_history: Also admit what is superseded, ended or archived.
            kinds: Only evidence of these kinds. Directives govern regardless.
            known_at: Use only the evidence that was recorded by this time or position.
            lean: Write a short text, which says of each record only what departs from the ordinary.
            limit: The most items of evidence.
            max_age: Call anything stale that was last confirmed longer ago than this.
            metadata: Only evidence whose metadata has each of these values. A list stands for any of its items.
            profile: Give up to a third of the budget to a profile of the user, whatever the query.
            query: What the agent needs to know. With none, the newest evidence is admitted.
            receipt: Explain the logged recall with this receipt, in place of a new one.
            replies: If false, the assistant's own turns come only when the query asks about them.
            scopes: By default the handle's; on an unbounded handle, all evidence and the directives of
                `default`.
            session: Also read this session's records.
            since: Only evidence stated at or after this time.
            space: The space that it is in, if a shared one has the same id. By default the first that has it.
            until: Only evidence stated before this time.
            valid_at: The time asked about. By default the time of `known_at`, else now.
        """
        args = given(
            unknown,
            id=id,
            budget=budget,
            context=context,
            exclude_thread=exclude_thread,
            include_history=include_history,
            kinds=kinds,
            known_at=known_at,
            lean=lean,
            limit=limit,
            max_age=max_age,
            metadata=metadata,
            profile=profile,
            query=query,
            receipt=receipt,
            replies=replies,
            scopes=scopes,
            session=session,
            since=since,
            space=space,
            until=until,
            valid_at=valid_at,
        )
        return from_wire(t.Explanation, await self.call("why", args))
