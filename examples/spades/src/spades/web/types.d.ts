// The view, as state.py and messages.py define it.

import type { MatchFacts } from "../../wire.js";

export type Card = string;
export type Trick = { leader: number; cards: Card[]; winner?: number };
export type Score = { bids: number[]; tricks: number[]; points: number; total: number; bags: number };

export type View = {
  length: { target: number; floor: number; hands: number; cards: number };
  sheet: Score[][];
  ending: { winner: number | null; reason: string } | null;
  number: number;
  hands: Card[][];
  bids: (number | null)[];
  tricks: Trick[];
  spades_broken: boolean;
  leader: number;
  trick: Card[];
  to_move: number;
};

/** Who is looking. `own` is null for a spectator, who sits behind seat 0. */
export type Viewer = { own: number | null; nameOfSeat: (seat: number) => string; brought: NonNullable<MatchFacts["brought"]> };
