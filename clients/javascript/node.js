// The client as Node imports it. Node 20 has a WebSocket of its own only behind a flag.

import WebSocket from "ws";
import { RunebusClient as Client } from "./src/runebus.js";

export { RunebusError } from "./src/runebus.js";

export class RunebusClient extends Client {
  constructor(url, options = {}) {
    super(url, { ...options, WebSocket: options.WebSocket ?? WebSocket });
  }
}
