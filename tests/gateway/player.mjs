// Plays one seat to the end with the JavaScript client, from legal moves and templates alone.
// It prints each version that it is given, and then the ranks.

import { RunebusClient } from "../../clients/javascript/src/runebus.js";

const { url, login, stream, patience } = JSON.parse(process.argv[2]);
const client = new RunebusClient(url, { login, timeout: 100 });
const pick = (items) => items[Math.floor(Math.random() * items.length)];
const accepted = [];
const versions = [];
let latest;
let isSending = false;

function fill({ command, field, options, most, budget }) {
  const picks = [];
  while (picks.length < most) {
    const left = (budget ?? Infinity) - picks.reduce((sum, { cost }) => sum + cost, 0);
    const open = options.filter((each) => each.cost <= left && !picks.some(({ group }) => group && group === each.group));
    if (!open.length) break;
    picks.push(pick(open));
  }
  return { ...command, [field]: picks.map(({ value }) => value) };
}

async function act() {
  const { match, moves, templates, waiting, version } = latest;
  if (isSending || version < accepted.at(-1)) return;
  if (match.finished) {
    client.close();
    console.log(JSON.stringify({ versions, accepted, ranks: match.finished.ranks }));
  } else if (waiting.includes(match.seat)) {
    const listed = moves.filter(({ type }) => !["undo", "redo", "resign"].includes(type));
    isSending = true;
    const outcome = await client.send(stream, version > patience ? { type: "resign" } : pick([...listed, ...templates.map(fill)]));
    isSending = false;
    if (!outcome.error) accepted.push(outcome.version);
    act();
  }
}

client.subscribe(stream, {
  after: 0,
  include: ["view", "moves"],
  onUpdate(update) {
    versions.push(update.version);
    latest = update;
    act();
  },
  onError(error) {
    throw error;
  },
});
