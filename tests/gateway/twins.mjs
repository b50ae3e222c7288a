// Sends one command three times at once, and another under its id, and prints what each caller gets.

import { RunebusClient } from "../../services/runebus/web/client/runebus.js";

const { url, login, stream } = JSON.parse(process.argv[2]);
const client = new RunebusClient(url, { login });
const send = (amount) =>
  client.send(stream, { type: "add", amount }, { id: "twin" }).then(({ version, retry }) => [version, !!retry], ({ code }) => code);
console.log(JSON.stringify(await Promise.all([1, 1, 1, 2].map(send))));
client.close();
