// Follows a match with the JavaScript client, on sockets that keep dropping, as a caller who spoils what it gets.
// Then it applies the patches on its standard input. It prints all that came of both.

import { readFileSync } from "node:fs";
import { whole } from "../../clients/javascript/src/deltas.js";
import { RunebusClient } from "../../clients/javascript/src/runebus.js";

const { url, login, stream, include, last } = JSON.parse(process.argv[2]);
const seen = { sockets: 0, patches: 0, updates: [] };

class Dropping extends WebSocket {
  constructor(address) {
    super(address);
    seen.sockets += 1;
    let heard = 0;
    this.addEventListener("message", ({ data }) => {
      seen.patches += "patch" in JSON.parse(data);
      if (++heard === 15) this.onclose();
    });
  }
}

function spoil(value) {
  for (const key of Object.keys(value)) {
    if (value[key] && typeof value[key] === "object") spoil(value[key]);
    delete value[key];
  }
}

const client = new RunebusClient(url, { login, WebSocket: Dropping });
await new Promise((resolve, onError) => {
  const onUpdate = (update) => {
    seen.updates.push(structuredClone(update));
    if (update.version === last) resolve();
    spoil(update);
  };
  client.subscribe(stream, { after: 0, include, onUpdate, onError });
});
client.close();
const views = JSON.parse(readFileSync(0, "utf8")).map(([view, patch]) => whole({ view }, { patch }).view);
console.log(JSON.stringify({ ...seen, views }));
