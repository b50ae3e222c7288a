// What test_clients.py does with the Python client, done with the JavaScript one. It prints "suspend me", and
// then what it found.

import { RunebusClient } from "../../services/runebus/web/client/runebus.js";

const { url, login, stream } = JSON.parse(process.argv[2]);
const code = (promise) => promise.then(() => "ok", (error) => error.code);
const statuses = [];
const versions = [];
let logins = 0;
const client = new RunebusClient(url, { login, onLogin: () => logins++, onStatus: (status) => statuses.push(status) });

const ended = new Promise((onError) => {
  client.subscribe(stream, { after: 0, onUpdate: ({ version }) => versions.push(version), onError });
});
const missing = await new Promise((onError) => client.subscribe("match.0.none", { onError }));
const outcomes = await Promise.all(Array.from({ length: 12 }, () => client.send(stream, { type: "add" })));
const found = {
  missing: missing.code,
  outcomes: outcomes.map(({ version }) => version).sort((a, b) => a - b),
  large: await code(client.send(stream, { type: "add", amount: "x".repeat(40_000) })),
  unserved: await client.send("wallet", { type: "open_wallet" }, { id: "late", timeout: 0.05 }).catch(({ code, id }) => [code, id]),
  forbidden: await code(client.get("/v1/operator/account", { player: "x" })),
};
while (logins < 2) await new Promise((resolve) => setTimeout(resolve, 20));
console.log("suspend me");
found.ended = (await ended).code;
console.log(JSON.stringify({ ...found, versions, closed: statuses.at(-1) }));
