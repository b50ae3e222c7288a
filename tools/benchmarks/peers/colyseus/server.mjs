// The race game on Colyseus. For fairness: production mode, one process with in-memory presence, the default
// `ws` transport, no compression, and native unmasking (bufferutil) and MessagePack. A move is broadcast at
// once as a message, so there is no schema state to diff and no patch timer. Nothing is logged or stored.
import { announce, GOAL, HOST, isAmount } from "../race.mjs";

process.env.NODE_ENV = "production";
const { Room, Server } = await import("@colyseus/core");
const { WebSocketTransport } = await import("@colyseus/ws-transport");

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
    this.broadcast("added", { seat, amount, total: this.total });
    if (this.total >= GOAL) this.broadcast("won", { seat });
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("race", Race);
await server.listen(0, HOST);
announce(transport.server, "@colyseus/core");
