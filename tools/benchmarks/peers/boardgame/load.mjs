// Load for boardgame.io. It shares the processor with the server, so it speaks the socket.io protocol on bare
// WebSockets, without the client library and its reducer. Seats join through the lobby and send credentials
// with each move, as the library's do. Every update is parsed whole.
import { fail, measure, post } from "../measure.mjs";
import { connect } from "../socket.mjs";

const [OPEN, PING, PONG, CONNECT, EVENT] = ["0", "2", "3", "40/race,", "42/race,"];

async function join(url, matchID, seat, told) {
  const playerID = String(seat);
  const { playerCredentials: credentials } = await post(`${url}/games/race/${matchID}/join`, {
    playerID,
    playerName: `seat ${seat}`,
  });
  return new Promise((resolve) => {
    const emit = (...event) => write(EVENT + JSON.stringify(event));
    // The state's id is the number of moves made so far.
    const send = (amount, stateID) => {
      const action = { type: "MAKE_MOVE", payload: { type: "add", args: [amount], playerID, credentials } };
      emit("update", action, stateID, matchID, playerID);
    };
    const onEvent = ([name, , state, log]) => {
      if (name === "sync") resolve(send);
      if (name !== "update") return;
      const move = log?.[0]?.action.payload ?? fail("the server refused a move");
      told(seat, Number(move.playerID), move.args?.[0], state.G.total);
    };
    const write = connect(`${url}/socket.io/?EIO=4&transport=websocket`, (data) => {
      const packet = data.toString();
      if (packet.startsWith(EVENT)) onEvent(JSON.parse(packet.slice(EVENT.length)));
      else if (packet === PING) write(PONG);
      else if (packet.startsWith(OPEN)) write(CONNECT);
      else if (packet.startsWith(CONNECT)) emit("sync", matchID, playerID, credentials, 2);
      else fail(`the server sent ${packet}`);
    });
  });
}

await measure(async (url, told) => {
  const { matchID } = await post(`${url}/games/race/create`, { numPlayers: 2 });
  return [await join(url, matchID, 0, told), await join(url, matchID, 1, told)];
});
