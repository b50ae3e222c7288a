// The army battle's view, content and turns, as docs/players/army.md describes them.

export type Formation = "column" | "three_wide" | "wall";

export type Unit = {
  id: string;
  kind: string;
  name: string;
  attack: number;
  defence: number;
  hp: number;
  max_hp: number;
  ups: string[];
};

export type View = {
  terms: { formation: Formation; budget: number; archer_range: number | null; quiet_limit: number };
  armies: Unit[][];
  ready: boolean[];
  turn: number;
  quiet: number;
  fallen: number[];
};

export type UnitType = {
  name: string;
  hp: number;
  attack: number;
  defence: number;
  cost: number;
  clonable: boolean;
  healable: boolean;
  wears_ups: boolean;
  special: { type: "equip" | "shoot" | "heal" | "clone"; chance: number; attack?: number; hp?: number } | null;
};

export type Content = {
  units: Record<string, UnitType>;
  ups: Record<string, { attack: number; defence: number }>;
  rules: { defence_cap: number };
};

export type Deed = [
  what: "struck" | "shot" | "healed" | "equipped" | "broke" | "cloned",
  by: string,
  target: string,
  detail: string | number,
];

export type Turn = { turn: number; first: number; deeds: Deed[]; fallen?: [seat: number, place: number, Unit][] };

/** Units of one kind that stand one behind the other. */
export type Squad = { key: number; kind: string; count: number };
