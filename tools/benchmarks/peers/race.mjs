// What the servers share: the game's constants, and how a server says that it is ready.
import { readFileSync } from "node:fs";

export const HOST = "127.0.0.1";
export const GOAL = 1e9;

export const isAmount = (amount) => Number.isInteger(amount) && amount >= 1 && amount <= 9;

export function announce(httpServer, packageName) {
  const manifest = new URL(`node_modules/${packageName}/package.json`, import.meta.url);
  const { address, port } = httpServer.address();
  process.on("SIGTERM", () => process.exit(0));
  console.log(`ready http://${address}:${port} ${JSON.parse(readFileSync(manifest)).version}`);
}
