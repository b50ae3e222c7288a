// The race game on Colyseus. For fairness: production mode, one process with in-memory presence, the default
// `ws` transport, no compression, and native unmasking (bufferutil) and MessagePack. A move is broadcast at
// once as a message, so there is no schema state to diff and no patch timer. Nothing is logged.
//
// Given the path of a Redis socket, it appends each move to its room's stream, and broadcasts the move only when
// Redis has answered. The moves of one turn of the event loop share a pipeline, and so a sync.
import { Redis } from "ioredis";
import { announce, GOAL, HOST, isAmount } from "../race.mjs";

process.env.NODE_ENV = "production";
const { Room, Server } = await import("@colyseus/core");
const { WebSocketTransport } = await import("@colyseus/ws-transport");

const [, , path] = process.argv;
const store = path && new Redis({ path, enableAutoPipelining: true });

class Race extends Room {
  maxClients = 2;
  patchRate = null;
  seats = [];
  turn = 0;
  total = 0;

  onCreate() {
    this.onMessage("add", (client, move) => this.add(client, move?.amount));
  }

  onJoin(client) {
    this.seats.push(client);
  }

  add(client, amount) {
    const seat = this.turn;
    if (this.total >= GOAL) return client.send("refused", "the match is over");
    if (client !== this.seats[seat]) return client.send("refused", "it is not your turn");
    if (!isAmount(amount)) return client.send("refused", "the amount must be an integer from 1 to 9");
    this.total += amount;
    this.turn = 1 - seat;
    const move = { seat, amount, total: this.total };
    if (store) store.xadd(`race:${this.roomId}`, "*", "json", JSON.stringify(move)).then(() => this.tell(move));
    else this.tell(move);
  }

  tell(move) {
    this.broadcast("added", move);
    if (move.total >= GOAL) this.broadcast("won", { seat: move.seat });
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("race", Race);
await server.listen(0, HOST);
announce(transport.server, "@colyseus/core");
