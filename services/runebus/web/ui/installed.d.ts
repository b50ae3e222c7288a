// The gateway writes installed.js, from the games and services that it runs.

export type GameFiles = {
  title: string | null;
  summary: string | null;
  goal: string | null;
  cover: string | null;
  /** The scripts at the top of its folder, such as "view.js". */
  scripts: string[];
  rules: boolean;
  /** For each earlier version of the rules, oldest first, the name under which its files are. */
  earlier: [number, string][];
};

declare const installed: {
  site: { name: string; tagline: string; logo: string; own: boolean; hidesGames: boolean; pages: { name: string; title: string }[] };
  games: Record<string, GameFiles>;
  /** By game, what it calls its bots. */
  bots: Record<string, Record<string, string>>;
  /** By service, the scripts at the top of its folder. */
  services: Record<string, string[]>;
};
export default installed;
