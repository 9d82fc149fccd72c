// The yardstick of the HTTP API: Node's own server, which parses a JSON body, makes one query and answers in JSON.

import { createServer } from "node:http";
import { createRequire } from "node:module";

const require = createRequire(new URL("../js/", import.meta.url));
const target = process.argv[2];

function onPostgres() {
  const pool = new (require("pg").Pool)({ connectionString: target });
  return async (text, ...values) => (await pool.query(text, values)).rows;
}

function onSqlite() {
  const db = new (require("better-sqlite3"))(target);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  const prepared = new Map();
  return (text, ...values) => {
    if (!prepared.has(text)) prepared.set(text, db.prepare(text.replace(/\$\d/g, "?")));
    return prepared.get(text).reader ? prepared.get(text).all(values) : prepared.get(text).run(values);
  };
}

const query = target.startsWith("postgres") ? onPostgres() : onSqlite();
await query("CREATE TABLE facts (space text, subject text, text text, PRIMARY KEY (space, subject))");
let count = 0;

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const [route, space] = request.url.split("?space=");
    const { subject = "item 1", text } = JSON.parse(Buffer.concat(chunks).toString());
    const rows = await (route === "/v1/remember"
      ? query("INSERT INTO facts VALUES ($1, $2, $3) RETURNING subject", space, `item ${count++}`, text)
      : query("SELECT subject, text FROM facts WHERE space = $1 AND subject = $2", space, subject));
    response.setHeader("content-type", "application/json").end(JSON.stringify({ rows }));
  });
});
for (let space = 0; space < Number(process.argv[3]); space++) {
  await query("INSERT INTO facts VALUES ($1, 'item 1', 'The price of item 1 is 10')", `tenant-${space}`);
}
count = 2;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
