// Plays and times the race game, the same way for every peer. Each seat has a socket, each match has one move
// in flight, and a move counts when the opponent has it. Both seats check every update.
//
// Without --rate, the opponent replies at once and latency runs from the send. With it, moves come due evenly
// spaced, to the matches in rotation, and latency also counts the time that a due move waited for its match's
// previous one (no coordinated omission). The lateness of this program's own timer is never counted.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const PATIENCE_MS = 10_000;
const OPENED_AT_ONCE = 25;

export function fail(reason) {
  console.error(`load failed: ${reason}`);
  process.exit(1);
}

export async function post(url, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) }).catch((error) =>
    fail(`POST ${url}: ${error.cause?.message ?? error.message}`),
  );
  if (!response.ok) fail(`POST ${url}: ${response.status} ${await response.text()}`);
  return response.json();
}

const amountOf = (move) => (move % 9) + 1;

class Match {
  senders = [];
  seen = [0, 0];
  totals = [0, 0];
  sent = 0;
  inFlight = false;
  freeSince = 0;
  clockStart = 0;
  waiting = []; // When each move came due that has not been sent.

  constructor(onLanded) {
    this.onLanded = onLanded;
  }

  send(waited) {
    const move = this.sent++;
    this.inFlight = true;
    this.clockStart = performance.now() - waited;
    this.senders[move % 2](amountOf(move), move);
  }

  sendIfDue() {
    if (!this.inFlight && this.waiting.length) this.send(Math.max(0, this.freeSince - this.waiting.shift()));
  }

  told(listener, seat, amount, total) {
    const move = this.seen[listener]++;
    const expected = (this.totals[listener] += amountOf(move));
    if (seat !== move % 2 || amount !== amountOf(move) || total !== expected) {
      fail(
        `move ${move} came back as seat ${seat}, amount ${amount}, total ${total}; ` +
          `expected seat ${move % 2}, amount ${amountOf(move)}, total ${expected}`,
      );
    }
    if (listener === seat) return;
    this.inFlight = false;
    this.freeSince = performance.now();
    this.onLanded(this, this.freeSince - this.clockStart);
  }
}

function readOptions() {
  const names = ["url", "matches", "seconds", "warm-up", "rate"];
  const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
  const number = (name, fallback, rule, holds) => {
    if (values[name] === undefined) return fallback;
    const value = Number(values[name]);
    return Number.isFinite(value) && holds(value) ? value : fail(`--${name} must be ${rule}`);
  };
  if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(values.url)) fail("--url must be http://127.0.0.1:PORT");
  return {
    url: values.url,
    count: number("matches", 500, "a whole number above 0", (n) => Number.isInteger(n) && n > 0),
    seconds: number("seconds", 5, "a number above 0", (n) => n > 0),
    warmUp: number("warm-up", 2, "a number, 0 or more", (n) => n >= 0),
    rate: number("rate", null, "a number above 0", (n) => n > 0),
  };
}

async function openAll(matches, url, openMatch) {
  for (let first = 0; first < matches.length; first += OPENED_AT_ONCE) {
    const deadline = setTimeout(fail, PATIENCE_MS, `a match was not set up within ${PATIENCE_MS} ms`);
    const opening = matches.slice(first, first + OPENED_AT_ONCE).map(async (match) => {
      match.senders = await openMatch(url, match.told.bind(match));
    });
    await Promise.all(opening);
    clearTimeout(deadline);
  }
}

function pace(matches, rate) {
  const start = performance.now();
  let next = 0;
  return setInterval(() => {
    const now = performance.now();
    for (let due; (due = start + (next * 1000) / rate) <= now; next++) {
      const match = matches[next % matches.length];
      match.waiting.push(due);
      match.sendIfDue();
    }
  }, 1);
}

// A server may refuse a move by saying nothing, so every move that was sent must reach both seats.
async function drain(matches) {
  const deadline = performance.now() + PATIENCE_MS;
  while (matches.some(({ seen, sent }) => seen[0] < sent || seen[1] < sent)) {
    if (performance.now() > deadline) fail(`a move was refused or lost: no update within ${PATIENCE_MS} ms`);
    await sleep(10);
  }
}

// `openMatch(url, told)` seats two players and resolves to each seat's `send(amount, moveNumber)`.
// It calls `told(listener, seat, amount, total)` for each update that the seat `listener` receives.
export async function measure(openMatch) {
  process.on("uncaughtException", (error) => fail(error.message));
  const { url, count, seconds, warmUp, rate } = readOptions();
  const latencies = [];
  let phase = "warming";
  const onLanded = (match, latency) => {
    if (phase === "over") return;
    if (phase === "measuring") latencies.push(latency);
    if (rate) match.sendIfDue();
    else match.send(0);
  };
  const matches = Array.from({ length: count }, () => new Match(onLanded));
  await openAll(matches, url, openMatch);

  const pacer = rate && pace(matches, rate);
  if (!rate) for (const match of matches) match.send(0);
  await sleep(warmUp * 1000);
  console.log("measuring");
  phase = "measuring";
  const start = performance.now();
  await sleep(seconds * 1000);
  const elapsed = (performance.now() - start) / 1000;
  phase = "over";
  clearInterval(pacer);

  if (!latencies.length) fail("no move arrived in the window: the server refused them, or is stalled");
  const sorted = Float64Array.from(latencies).sort();
  const percentile = (share) => sorted[Math.ceil(share * sorted.length) - 1];
  console.log(
    JSON.stringify({ moves: sorted.length, seconds: elapsed, p50_ms: percentile(0.5), p99_ms: percentile(0.99) }),
  );
  await drain(matches);
  process.exit(0);
}
