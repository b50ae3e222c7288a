// Each line after a @ts-expect-error must fail to compile, and every other must pass.

import { RunebusClient, RunebusError, type Match } from "runebus";
import type { Account } from "runebus/wire";
import type { Contracts } from "./contracts/typescript/index.js";

declare const id: string;
const client = new RunebusClient<Contracts>(id);
const account: Account = (await client.joinAsGuest()).account;
// @ts-expect-error
account.nmae;
// @ts-expect-error
new RunebusError({ code: "a", message: "b" }).cdoe;

client.send("profile", { type: "play_bot", game: "tcg", deck: "starter" });
// @ts-expect-error
client.send("profile", { type: "play_bot", game: "tcg", dekc: "starter" });
// @ts-expect-error
client.send("profile.0.k3f9", { type: "play_bot" });
client.send("wallet", { type: "open_wallet" });
// @ts-expect-error
client.send("walet", { type: "open_wallet" });
// @ts-expect-error It isn't for players.
client.send("wallet", { type: "grant_runes", amount: 1, reason: "please" });
client.subscribe("wallet", { onUpdate: ({ view }) => view?.held.toFixed() });
// @ts-expect-error
client.subscribe("wallet", { onUpdate: ({ view }) => view?.hled });
client.subscribe("signals", { onUpdate: ({ events }) => events[0].type });

client.send(id, { type: "move", unit: "F1", to: [2, 0] });
// @ts-expect-error
client.send(id, { type: "move", unti: "F1", to: [2, 0] });

const odd: Match<Contracts["games"]["odd-game"]> = client.match<"odd-game">(id);
odd.send({ type: "setup", at: [1, 2], suit: 2, "face-up": true });
// @ts-expect-error
odd.send({ type: "setup", at: [1, 2], siut: 2 });
// @ts-expect-error
odd.send({ type: "setup", at: [1, 2], suit: 3 });
// @ts-expect-error
odd.send({ type: "setup", at: [1] });
// @ts-expect-error It is another game's.
odd.send({ type: "end_turn" });
odd.subscribe({
  include: ["view", "moves"],
  onUpdate({ view, events, moves, match }) {
    view.trees.oak.children[0]?.children.length;
    odd.send(moves[match.seats.length]);
    // @ts-expect-error
    view.mood === "merry";
    // @ts-expect-error It is left out when it is 0.
    view.sparse.count.toFixed();
    for (const event of events) {
      if (event.type === "added") event.total.toFixed();
      // @ts-expect-error
      if (event.type === "added") event.totla;
    }
  },
});
// @ts-expect-error The view wasn't asked for.
odd.subscribe({ onUpdate: ({ view }) => view.mood });
// @ts-expect-error
client.match<"untyped">(id).subscribe({ include: ["view"], onUpdate: ({ view }) => view.total });

const untyped = new RunebusClient(id);
untyped.send("anything", { type: "at_all", field: 1 });
untyped.subscribe(id, { onUpdate: ({ view }) => view.anything });
