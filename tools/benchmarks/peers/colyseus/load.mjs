// Load for Colyseus. It shares the processor with the server, so it speaks the room protocol on bare
// WebSockets, without the client library, and encodes the nine possible moves once. Seats are reserved through
// the matchmaker, as the library's are. Every update is decoded whole.
import { pack, unpack } from "@colyseus/msgpackr";
import { fail, measure, post } from "../measure.mjs";
import { connect } from "../socket.mjs";

const [JOIN_ROOM, ROOM_DATA] = [10, 13];
const header = (type) => Buffer.from([ROOM_DATA, ...pack(type)]);
const ADDED = header("added");
const MOVES = Array.from({ length: 10 }, (_, amount) => Buffer.from([...header("add"), ...pack({ amount })]));

async function reserve(url, route) {
  const reservation = await post(`${url}/matchmake/${route}`, {});
  return reservation.error ? fail(`the matchmaker refused a seat: ${reservation.error}`) : reservation;
}

function join(url, { room, sessionId }, seat, told) {
  return new Promise((resolve) => {
    const write = connect(`${url}/${room.processId}/${room.roomId}?sessionId=${sessionId}`, (data) => {
      if (ADDED.every((byte, index) => data[index] === byte)) {
        const move = unpack(data.subarray(ADDED.length));
        told(seat, move.seat, move.amount, move.total);
      } else if (data[0] === JOIN_ROOM) {
        write(Buffer.of(JOIN_ROOM));
        resolve((amount) => write(MOVES[amount]));
      } else fail(`the server sent ${data.toString("latin1").replace(/[^ -~]+/g, " ").trim()}`);
    });
  });
}

await measure(async (url, told) => {
  const first = await reserve(url, "create/race");
  const second = await reserve(url, `joinById/${first.room.roomId}`);
  return [await join(url, first, 0, told), await join(url, second, 1, told)];
});
