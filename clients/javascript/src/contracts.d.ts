// How the types that `runebus contracts` writes apply to the client.

import type * as Wire from "./types.js";

/** The messages of one game or kind. */
export interface Messages {
  command: unknown;
  event: unknown;
  view: unknown;
}

export interface AnyContracts {
  games: { [name: string]: Messages };
  kinds: { [name: string]: Messages };
}

export interface AnyMessages {
  command: Wire.Send["command"];
  event: Wire.Update["events"][number];
  view: any;
}

/** For a client that is given no contracts. */
export interface Untyped {
  games: { [name: string]: AnyMessages };
  kinds: { [name: string]: AnyMessages };
}

type KindOf<Address> = Address extends `${infer Kind}.${string}` ? Kind : Address;
type AnyOf<Group> = Extract<Group[keyof Group], Messages>;

/** An address that is only known to be a string may be any game's or kind's. One that is neither takes no command. */
export type MessagesAt<C extends AnyContracts, Address> =
  KindOf<Address> extends keyof C["kinds"] ? C["kinds"][KindOf<Address>]
  : string extends Address ? AnyOf<C["games"]> | AnyOf<C["kinds"]>
  : KindOf<Address> extends "match" ? AnyOf<C["games"]>
  : { command: never; event: AnyMessages["event"]; view: unknown };

export interface Update<M extends Messages = AnyMessages> extends Omit<Wire.Update, "events" | "view" | "moves"> {
  events: M["event"][];
  view?: M["view"];
  moves?: (M["command"] & { type: string })[] | null;
}

export type Part = NonNullable<Wire.Subscribe["include"]>[number];

interface FieldsOfPart {
  view: "view" | "match";
  moves: "moves" | "templates" | "waiting";
  text: "text" | "narration";
  narration: "narration";
  previews: "previews";
  side: never;
}

/** A match's updates always have the parts that were asked for. */
export type MatchUpdate<M extends Messages, P extends Part> = Update<M> & {
  [Field in FieldsOfPart[P]]: NonNullable<Update<M>[Field]>;
};

export interface Listener<U = Update, P extends Part = Part> {
  onUpdate: (update: U) => void;
  /** The subscription has ended. Without this, it is logged. */
  onError?: (error: import("./api.js").RunebusError) => void;
  /** Asks for a match's intro, which comes before any update. */
  onIntro?: (intro: Wire.MatchIntro) => void;
  after?: number;
  include?: readonly P[];
}

export interface SendOptions {
  id?: string;
  expect?: number;
  /** In seconds. */
  timeout?: number;
}

/** The client's `send` and `subscribe`, for one match. */
export interface Match<M extends Messages = AnyMessages> {
  id: string;
  send(command: M["command"], options?: SendOptions): Promise<Wire.Outcome>;
  subscribe<P extends Part = never>(listener: Listener<MatchUpdate<M, P>, P>): () => void;
}
