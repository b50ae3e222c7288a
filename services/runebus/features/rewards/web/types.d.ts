export interface Bundle {
  currencies?: Record<string, number>;
  items?: Record<string, number>;
  packs?: Record<string, number>;
}

export interface Quest {
  id: string;
  name: string;
  text: string;
  game: string | null;
  goal: number;
  progress: number;
  earned: boolean;
  reward: Bundle;
}

export interface Quests {
  ends_at: number;
  quests: Quest[];
  matches: Record<string, string[]>;
}

export interface Reward {
  source: "streak" | "quest" | "achievement" | "gift";
  name: string;
  bundle: Bundle;
  at: number;
  match?: string;
}

export interface RewardsView {
  streak: { length: number; can_claim: boolean; today: number; rewards: Bundle[] };
  daily: Quests;
  weekly: Quests;
  latest: Reward[];
  min_moves: number;
  changes_at: number;
}
