// The race game on boardgame.io. For fairness: production mode (no serialisability check, no logging),
// WebSockets only, no compression, native unmasking (bufferutil), the in-memory store and no undo stack.
// Updates carry the whole state, because `deltaState` costs the server more than it saves on one this small.
// As in any boardgame.io game, the server checks credentials and the turn, and logs each move in memory.
import { createRequire } from "node:module";
import { announce, GOAL, HOST, isAmount } from "../race.mjs";

// boardgame.io reads both as it starts; with FLATFILE_DIR it would store matches on disk.
process.env.NODE_ENV = "production";
delete process.env.FLATFILE_DIR;
const require = createRequire(import.meta.url);
const { INVALID_MOVE } = require("boardgame.io/core");
const { Server, SocketIO } = require("boardgame.io/server");

const race = {
  name: "race",
  minPlayers: 2,
  maxPlayers: 2,
  disableUndo: true,
  setup: () => ({ total: 0 }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: { add: ({ G }, amount) => (isAmount(amount) ? { total: G.total + amount } : INVALID_MOVE) },
  endIf: ({ G, ctx }) => (G.total >= GOAL ? { winner: ctx.currentPlayer } : undefined),
};

const transport = new SocketIO({ socketOpts: { transports: ["websocket"], perMessageDeflate: false } });
// `run` takes no host, but hands `port` to Node's `listen`, which does. The lobby shares this listener.
const { appServer } = await Server({ games: [race], origins: false, transport }).run({
  port: { host: HOST, port: 0 },
});
announce(appServer, "boardgame.io");
