"""Arguments: FILE. Holds a read transaction open, as a backup tool would, until its input ends."""

import sqlite3
import sys

connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("BEGIN")
print(connection.execute("SELECT count(*) FROM stillso_log").fetchone(), flush=True)
sys.stdin.read()
