"""The Python peers, each returning the ten best texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import apsw
import sqlite_vec
import tantivy

from .workload import DIMENSIONS, LIMIT, Query, RandomEmbedder, Record

# As durable as stillso.
DURABLE = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"


class Tantivy:
    def __init__(self, folder: Path, records: Iterable[Record] | None = None) -> None:
        """Builds an index of the records, or with none opens the one that is there."""
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", stored=True, tokenizer_name="en_stem", index_option="freq")
        builder.add_text_field("scope", tokenizer_name="raw", index_option="basic")
        self.schema = builder.build()
        folder.mkdir(exist_ok=True)
        self.index = tantivy.Index(self.schema, path=str(folder))
        if records is not None:
            self._add(records)
        self.searcher = self.index.searcher()

    def _add(self, records: Iterable[Record]) -> None:
        writer = self.index.writer(heap_size=1 << 30, num_threads=1)  # Large enough for one segment.
        for record in records:
            writer.add_document(tantivy.Document(text=record.text, scope=record.scope))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()

    def search(self, query: Query) -> list[str]:
        parsed = self.index.parse_query(query.text, ["text"])
        if query.scope:
            scope = tantivy.Query.term_query(self.schema, "scope", query.scope, index_option="basic")
            parsed = tantivy.Query.boolean_query([(tantivy.Occur.Must, parsed), (tantivy.Occur.Must, scope)])
        # Counting the matches would turn off its pruning.
        hits = self.searcher.search(parsed, LIMIT, count=False).hits
        return [self.searcher.doc(address)["text"][0] for _, address in hits]


class Fts5:
    def __init__(self, path: Path | str) -> None:
        # Some builds of Python's own sqlite3 cannot load sqlite-vec.
        self.db = apsw.Connection(str(path))
        self.db.execute(DURABLE).fetchall()
        self.db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(text, scope, tokenize = porter)")

    def add(self, batch: list[Record]) -> None:
        with self.db:
            self.db.executemany("INSERT INTO texts VALUES (?, ?)", [(record.text, record.scope) for record in batch])

    def ranked(self, query: Query) -> list[int]:
        match = "text: (" + " OR ".join(f'"{word}"' for word in query.text.split()) + ")"
        if query.scope:
            match += f" AND scope: {query.scope}"
        rows = self.db.execute("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?", (match, LIMIT))
        return [rowid for (rowid,) in rows]

    def search(self, query: Query) -> list[str]:
        select = "SELECT text FROM texts WHERE rowid = ?"
        return [self.db.execute(select, (rowid,)).get for rowid in self.ranked(query)]


class Fts5WithVectors(Fts5):
    """FTS5 and sqlite-vec, joined by reciprocal rank fusion. A vector takes one byte a dimension, as in stillso."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(path)
        self.embedder = RandomEmbedder()
        self.db.enable_load_extension(True)
        self.db.load_extension(sqlite_vec.loadable_path())
        columns = f"vector int8[{DIMENSIONS}] distance_metric=cosine, scope text"
        self.db.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS vectors USING vec0({columns})")

    def add(self, batch: list[Record]) -> None:
        vectors = self.embedder.embed([record.text for record in batch])
        rows = [(vector.tobytes(), record.scope) for vector, record in zip(vectors, batch, strict=True)]
        with self.db:
            self.db.executemany("INSERT INTO vectors (vector, scope) VALUES (vec_quantize_int8(?, 'unit'), ?)", rows)
            super().add(batch)

    def ranked(self, query: Query) -> list[int]:
        select = "SELECT rowid FROM vectors WHERE vector MATCH vec_quantize_int8(:vector, 'unit') AND k = :k"
        values = {"vector": self.embedder.embed([query.text])[0].tobytes(), "k": LIMIT, "scope": query.scope}
        nearest = [rowid for (rowid,) in self.db.execute(select + " AND scope = :scope" * bool(query.scope), values)]
        fused: Counter[int] = Counter()
        for ranking in (super().ranked(query), nearest):
            fused.update({rowid: 1_000_000 // (60 + rank) for rank, rowid in enumerate(ranking)})
        return [rowid for rowid, _ in fused.most_common(LIMIT)]
