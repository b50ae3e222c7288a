// The gateway's messages. A game or a service finds them as "../../wire.js".

export * from "../client/types.js";
