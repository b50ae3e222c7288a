// The parts of the duel's view and content that its pages draw. The game's model/view.py defines them.

import type { Table } from "../../helpers.js";
import type { Turn } from "./turn.js";

export type Rules = { draw: number; round_limit: number; heavy_percent: number; dodge_stamina: number; block_stamina: number };
export type Named = { id: number; name: string };
export type Stats = { [stat: string]: number | undefined };
export type Move = { name: string; kind: string; power?: number; chance?: number; stamina?: number; fp?: number };

export type Card = Named & {
  rarity: string;
  category?: string;
  text?: string;
  hp?: number;
  fp?: number;
  stamina?: number;
  stats?: Stats;
  moves?: Move[];
  effects?: Array<{ when: string; do: string }>;
  support?: boolean;
  mimic?: boolean;
  bonus?: number;
  stars?: number;
  upgrade?: number;
};

export type Status = { source: Named; until: number; effect: { do: string; stat?: string; amount?: number } };

export type Unit = {
  card: Card;
  hp: number;
  fp: number;
  stamina: number;
  stats: Stats;
  moves: Move[];
  gear: Array<{ place: string; card: Card; active?: boolean }>;
  statuses: Status[];
  charged: boolean;
  since: number;
};

export type Side = {
  life: number;
  winnings: number;
  loot: number;
  deck_size: number;
  hand_size: number;
  has_planned: boolean;
  field: Array<Unit | null>;
  support: { card: Card; until: number | null } | null;
  erdtree: Named[];
};

export type Order = { slot: number; action: string; target: number | null };

export type View = {
  seat: number | null;
  stake: number;
  round: number;
  active: number;
  summons: number;
  offerings: number;
  sides: Side[];
  own: { hand: Card[]; deck: Named[]; plan: Order[] | null; ward: { card: number } | null } | null;
  ending: object | null;
};

/** A command or an event. */
export type Message = { type: string; [field: string]: any };

export type Focus =
  | { on: "hand"; card: number }
  | { on: "unit"; seat: number; slot: number }
  | { on: "support" | "erdtree" | "deck"; seat: number };

/** One answer to a question: a button in the panel, or a slot of the board. One that isn't offered has the `refused` move. */
export type Answer = { label: string; note?: string; action?: string; at?: string; pressed?: boolean; take?: () => void; refused?: Message };
/** `moveAt` is the move that choosing a slot would be, by which the server can say why that slot is no answer. */
export type Question = { text: string; help?: string; answers: Answer[]; moveAt?: (seat: number, slot: number) => Message | false };

export type Scene = { view: View; turn: Turn; table: Table; isStaked: boolean; mats: (string | undefined)[]; act: (deed?: () => void) => () => void };
