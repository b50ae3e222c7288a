// Drives the JavaScript client, as the npm package installs it. ../README.md has the protocol.

import { createInterface } from "node:readline";
import { RunebusClient } from "runebus";

const say = (line) => console.log(JSON.stringify(line));
const described = (error) => ({ code: error.code ?? String(error), id: error.id });
const endings = new Map();
let client;

const calls = {
  open({ url, ...options }) {
    client = new RunebusClient(url, { ...options, onLogin: (login) => say({ login }) });
  },
  close: () => client.close(),
  join_as_guest: () => client.joinAsGuest(),
  get: ({ path }) => client.get(path),
  send: ({ stream, command, ...options }) => client.send(stream, command, options),
  subscribe({ subscription, stream, after, include, intro }) {
    const end = client.subscribe(stream, {
      after,
      include,
      onIntro: intro ? (given) => say({ subscription, intro: given }) : undefined,
      onError: (error) => say({ subscription, error: described(error) }),
      onUpdate(update) {
        say({ subscription, update });
        for (const key in update.view) delete update.view[key];
      },
    });
    endings.set(subscription, end);
  },
  unsubscribe: ({ subscription }) => endings.get(subscription)(),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { call, do: name, ...given } = JSON.parse(line);
  try {
    say({ call, result: await calls[name](given) });
  } catch (error) {
    say({ call, error: described(error) });
  }
});
