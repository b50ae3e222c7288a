// The least WebSocket client that the loads need. With the `ws` package, a load costs as much as the Colyseus
// server does and holds it back. This one reads into one shared buffer and writes a frame in one call. Frames
// are masked, as a browser's are, so the server does its usual work.
import { randomBytes } from "node:crypto";
import net from "node:net";

const [FINAL, MASKED] = [0x80, 0x80];
const [TEXT, BINARY, CLOSE, PING, PONG] = [1, 2, 8, 9, 10];
const [TWO_BYTE_LENGTH, EIGHT_BYTE_LENGTH] = [126, 127];
const MASK = randomBytes(4);
const SHARED = Buffer.alloc(65536);

function frame(opcode, payload) {
  const long = payload.length >= TWO_BYTE_LENGTH;
  const start = long ? 8 : 6;
  const bytes = Buffer.allocUnsafe(start + payload.length);
  bytes[0] = FINAL | opcode;
  bytes[1] = MASKED | (long ? TWO_BYTE_LENGTH : payload.length);
  if (long) bytes.writeUInt16BE(payload.length, 2);
  bytes.set(MASK, start - 4);
  for (let i = 0; i < payload.length; i++) bytes[start + i] = payload[i] ^ MASK[i % 4];
  return bytes;
}

// Returns `send(stringOrBuffer)`. The buffer that `onMessage` gets is valid only during the call.
// A refused handshake or a closed socket is an uncaught error, which ends the load.
export function connect(url, onMessage) {
  const { host, hostname, port, pathname, search } = new URL(url);

  // Each reader returns how many bytes it used, or 0 if it needs more.
  function readHandshake(data) {
    const end = data.indexOf("\r\n\r\n");
    if (end < 0) return 0;
    const [status] = data.toString("latin1", 0, end).split("\r\n");
    if (!status.startsWith("HTTP/1.1 101")) throw new Error(`the server refused a socket: ${status}`);
    read = readFrame;
    return end + 4;
  }

  function readFrame(data) {
    if (data[1] === EIGHT_BYTE_LENGTH) throw new Error("the server sent a frame of 64 KiB or more");
    const start = data[1] === TWO_BYTE_LENGTH ? 4 : 2;
    if (data.length < start) return 0;
    const end = start + (start === 4 ? data.readUInt16BE(2) : data[1]);
    if (data.length < end) return 0;
    const opcode = data[0] ^ FINAL;
    const payload = data.subarray(start, end);
    if (opcode === TEXT || opcode === BINARY) onMessage(payload);
    else if (opcode === PING) socket.write(frame(PONG, payload));
    else throw new Error(opcode === CLOSE ? "the server closed a socket" : "the server sent a partial frame");
    return end;
  }

  let read = readHandshake;
  let rest = null;
  function callback(length) {
    let data = SHARED.subarray(0, length);
    if (rest) data = Buffer.concat([rest, data]);
    let used;
    while ((used = read(data)) && used < data.length) data = data.subarray(used);
    rest = used ? null : Buffer.from(data);
  }

  const socket = net.connect({ host: hostname, port, noDelay: true, onread: { buffer: SHARED, callback } });
  const dropped = (error) => {
    throw new Error(`a socket was disconnected: ${error?.message ?? "closed by the server"}`);
  };
  socket.on("error", dropped).on("end", dropped);
  socket.write(
    `GET ${pathname}${search} HTTP/1.1\r\nHost: ${host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n` +
      `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${randomBytes(16).toString("base64")}\r\n\r\n`,
  );
  return (data) => socket.write(typeof data === "string" ? frame(TEXT, Buffer.from(data)) : frame(BINARY, data));
}
