// The inventory's view, as viewer.py defines it.

import type { Item, Refusal } from "../../wire.js";

export type Amounts = Record<string, number>;
export type Bundle = { currencies?: Amounts; items?: Amounts; packs?: Amounts };
export type Held = { item: string; count: number; spares: number; sellable: number; equipped: boolean; definition: Item | null };
export type Slot = { slot: string; name: string; item: string | null; games: string[] };
export type Offer = {
  offer: string;
  name: string;
  description: string;
  price: Amounts;
  bundle: Bundle;
  closes: number | null;
  left: number | null;
  why_not: Refusal | null;
};
export type View = { items: Held[]; slots: Slot[]; offers: Offer[]; orders: { order: string; offer: string }[] };
