export type Message = { type: string; [field: string]: any };

/** A card as the shop lists it, with what the game's content says of it and the player's stars and level. */
export type Face = { id: number; name: string; rarity: string; [field: string]: any };

/** What a game's cards.js exports. */
export type Faces = {
  RARITIES: string[];
  cardArt(card: Face): Element;
  cardBack(): Element;
  cardFace(card: Face): Element;
  cardLabel(card: Face): string;
  cardText(card: Face): Element;
  emblem(name: string, hue?: number): Element;
  kindName(category: string): string;
  pips(rarity: string): Element;
};
