// A turn in the making: what is selected, what the player is being asked, and the orders given so far.
// It only ever narrows down the legal moves and the plan's options that the server sent. The server says why the rest are refused.

/** @import { MoveOption, Update } from "../../wire.js" */
/** @import { Answer, Card, Focus, Message, Question, View } from "./types.js" */

import { words } from "../../helpers.js";

/** @type {Record<string, string>} */
const VERBS = { summon: "Summon", equip: "Equip", place_support: "Place as support", play_card: "Play", activate: "Activate" };
const COUNTER = "counter";
const STANCES = ["charge", "dodge", "block", "move"];
// What gear can give a Class.
const GEARED = ["magic", "skill", "item"];

/** @param {Card} card */
export const isUnit = (card) => !card.support && Boolean(card.hp || card.mimic);

/** @param {string} order */
const planOf = (order) => ({ type: "plan", orders: [order] });

/** Its group names the unit, so an order never passes to another in that slot. @param {MoveOption} option */
const nameOf = ({ group, value }) => `${group} ${value}`;

/** @template T @param {T[]} items @param {(item: T) => string} keyOf @returns {Array<[T, ...T[]]>} */
function groups(items, keyOf) {
  /** @type {Map<string, [T, ...T[]]>} */
  const found = new Map();
  for (const item of items) found.get(keyOf(item))?.push(item) ?? found.set(keyOf(item), [item]);
  return [...found.values()];
}

/** An order is `slot:action:target`, `slot:arm` or `hand:arm:card`. @param {MoveOption} option */
function partsOf(option) {
  const [who = "", action = "", target] = String(option.value).split(":");
  return { who, action, target };
}

export class Turn {
  /** @type {Focus | null} */ focus = null;
  /** @type {Question | null} */ question = null;
  /** By the options' group. @type {Map<string | null, MoveOption>} */ orders = new Map();
  /** @type {Message[]} */ moves = [];
  /** @type {MoveOption[]} */ options = [];
  /** @type {View} */ view;
  #send;
  #draft;

  /** @param {View} view @param {(command: Message) => void} send @param {import("../../helpers.js").Draft} draft */
  constructor(view, send, draft) {
    this.view = view;
    this.#send = send;
    this.#draft = draft;
  }

  /** This round's orders outlast a deployment and a reload, as long as they are still on offer. @param {Update} update */
  follow(update) {
    const given = update.view.round === this.view.round ? [...this.orders.values()].map(nameOf) : [];
    const kept = [this.#draft.recall(update.view.round) ?? given].flat();
    this.view = update.view;
    this.moves = update.moves ?? [];
    this.options = update.templates?.find((each) => each.command.type === "plan")?.options ?? [];
    this.orders = new Map(this.options.filter((each) => kept.includes(nameOf(each))).map((each) => [each.group, each]));
    this.select(this.isOpen || this.focus?.on === "hand" ? null : this.focus);
  }

  get isOpen() {
    return this.moves.some((move) => move.type === "plan");
  }

  /** The slots of the units that could have an order and have none. */
  get idle() {
    const waiting = this.options.filter((each) => each.group !== COUNTER && !this.orders.has(each.group));
    return [...new Set(waiting.map((each) => Number(partsOf(each).who)))];
  }

  /** @param {number} slot */
  orderOf(slot) {
    const order = [...this.orders.values()].map(partsOf).find(({ who, action }) => who === String(slot) && action !== "arm");
    return order ?? this.view.own?.plan?.find((each) => each.slot === slot);
  }

  /** In the server's words. @param {number} slot */
  orderText(slot) {
    const order = [...this.orders.values()].find((each) => each.group !== COUNTER && partsOf(each).who === String(slot));
    return order?.label.replace(`${order.group}: `, "");
  }

  /** The move that a player would try with a card, for asking the server why it isn't offered. @param {Card} card @returns {Message} */
  usualMove(card) {
    const field = this.view.sides[this.view.seat ?? 0]?.field ?? [];
    if (card.support) return { type: "place_support", card: card.id };
    if (isUnit(card)) return { type: "summon", card: card.id, slot: Math.max(field.indexOf(null), 0) };
    const isPlayed = card.effects?.some((effect) => effect.when === "play" && effect.do !== "cancel");
    return isPlayed ? { type: "play_card", card: card.id } : { type: "equip", card: card.id, slot: 0 };
  }

  /** @param {number} card */
  deploymentsOf(card) {
    return this.moves.filter((move) => move.card === card && move.holder == null);
  }

  /** @param {Focus | null} focus */
  select(focus) {
    this.focus = focus;
    this.question = null;
    if (focus?.on === "hand") {
      const arming = this.options.filter((each) => each.value === `hand:arm:${focus.card}`);
      this.#offer("Play this card", this.deploymentsOf(focus.card), arming);
    } else if (focus?.on === "unit" && focus.seat === this.view.seat) {
      const moves = this.moves.filter((move) => (move.type === "activate" ? move.slot : move.holder) === focus.slot);
      const options = this.options.filter((each) => partsOf(each).who === String(focus.slot));
      this.#offer("Give a secret order", moves, options, this.isOpen ? this.#notOffered(focus.slot, moves, options) : []);
    }
  }

  get plan() {
    return { type: "plan", orders: [...this.orders.values()].map((order) => order.value) };
  }

  /** What such a unit could do at another time. @param {number} slot @param {Message[]} moves @param {MoveOption[]} options @returns {Answer[]} */
  #notOffered(slot, moves, options) {
    const unit = this.view.sides[this.view.seat ?? 0]?.field[slot];
    if (!unit) return [];
    const known = new Set([...unit.moves.map((move) => move.kind), ...STANCES, ...(unit.card.category === "classes" ? GEARED : [])]);
    const orders = [...known].filter((action) => !options.some((each) => partsOf(each).action === action));
    const isWaiting = unit.card.effects?.some(({ when }) => when === "activate") && !moves.some(({ type }) => type === "activate");
    return [
      ...orders.map((action) => ({ ...this.#captionOf(slot, action), refused: planOf(`${slot}:${action}`) })),
      ...(isWaiting ? [{ label: VERBS.activate, action: "activate", refused: { type: "activate", slot } }] : []),
    ];
  }

  /** @param {number} slot @param {string} action */
  #captionOf(slot, action) {
    const unit = this.view.sides[this.view.seat ?? 0]?.field[slot], move = unit?.moves.find((each) => each.kind === action);
    const item = action === "item" && unit?.gear.find((each) => each.place === "item");
    const costs = move && [words(action), move.stamina && `${move.stamina} stamina`, move.fp && `${move.fp} FP`];
    return { action, label: item ? `Use ${item.card.name}` : (move?.name ?? words(action)), note: costs?.filter(Boolean).join(" · ") };
  }

  /** @param {string | null} group @param {MoveOption | null} option */
  #setOrder(group, option) {
    if (option) this.orders.set(group, option);
    else this.orders.delete(group);
    this.#draft.keep(this.view.round, [...this.orders.values()].map(nameOf));
  }

  /** @param {string} text @param {Message[]} moves @param {MoveOption[]} options @param {Answer[]} [refused] */
  #offer(text, moves, options, refused = []) {
    const [first] = moves;
    const goesToASlot = first && ["summon", "equip"].includes(first.type);
    if (goesToASlot && !options.length && moves.every((move) => move.type === first.type)) return this.#narrow(moves);
    const answers = [
      ...groups(options, (each) => partsOf(each).action).map((alike) => this.#order(alike)),
      ...groups(moves, (move) => (move.type === "cancel" ? JSON.stringify(move) : move.type)).map((alike) => ({
        label: VERBS[alike[0].type] ?? this.#cancelling(alike[0]),
        action: alike[0].type,
        take: () => this.#narrow(alike),
      })),
      ...refused,
    ];
    if (answers.length) this.question = { text, answers };
  }

  /** Ask for the tributes, the slot and the pick in turn, then send the one move that is left. @param {Message[]} moves */
  #narrow(moves, settled = /** @type {string[]} */ ([])) {
    const [first] = moves;
    if (!first) return;
    const fields = { summon: ["tributes", "slot"], equip: ["slot"] }[first.type] ?? ["pick"];
    const field = fields.find((each) => !settled.includes(each) && moves.some((move) => move[each] != null));
    if (!field) return this.#send(first);
    const text = { tributes: "Choose the tributes", pick: "Choose the card to take" }[field];
    const answers = groups(moves, (move) => String(move[field])).map((alike) => ({
      ...this.#naming(field, alike[0]),
      take: () => this.#narrow(alike, [...settled, field]),
    }));
    /** @type {Question["moveAt"]} */
    const moveAt = (seat, slot) => field === "slot" && seat === this.view.seat && { ...first, slot };
    this.question = { text: text ?? (first.type === "equip" ? "Choose who wears it" : "Choose a slot to summon to"), answers, moveAt };
  }

  /** @param {string} field @param {Message} move */
  #naming(field, move) {
    const { seat, sides, own } = this.view, side = sides[seat ?? 0];
    if (field === "slot") return { label: VERBS[move.type] ?? "", at: `${seat}:${move.slot}` };
    if (field === "pick") {
      return { label: [...(own?.deck ?? []), ...(side?.erdtree ?? [])].find((card) => card.id === move.pick)?.name ?? "A card" };
    }
    const names = (move.tributes ?? []).map((/** @type {number} */ slot) => `${side?.field[slot]?.card.name} (slot ${slot})`);
    return { label: names.length ? `Offer ${names.join(" and ")}` : "Offer no unit" };
  }

  /** @param {Message} move */
  #cancelling(move) {
    const side = this.view.sides[move.seat], unit = side?.field[move.slot];
    if (!unit) return `Destroy ${side?.support?.card.name}`;
    const sources = [...unit.statuses.map((each) => each.source), ...unit.gear.map((each) => each.card), unit.card];
    return `Cancel ${sources.find((card) => card.id === move.source)?.name ?? "the effect"} on ${unit.card.name} (slot ${move.slot})`;
  }

  /** One action of one unit, with each of its targets. @param {[MoveOption, ...MoveOption[]]} alike @returns {Answer} */
  #order(alike) {
    const [first] = alike, { who, action, target } = partsOf(first), seat = this.view.seat ?? 0;
    const isMove = action === "move", aimedAt = isMove ? seat : 1 - seat;
    const pressed = alike.some((each) => each.value === this.orders.get(first.group)?.value);
    const give = (/** @type {MoveOption} */ option) => {
      this.#setOrder(option.group, option);
      const [next] = this.idle;
      this.select(action === "arm" ? this.focus : next === undefined ? null : { on: "unit", seat, slot: next });
    };
    const aim = (/** @type {MoveOption} */ option) => ({
      label: isMove ? "Move" : "Target",
      at: `${aimedAt}:${partsOf(option).target}`,
      take: () => give(option),
    });
    /** @type {Question} */
    const where = {
      text: isMove ? "Choose where to move" : "Choose a target",
      help: isMove ? "" : "If that slot is empty, it hits another unit in reach. If there is none, it hits your opponent's life.",
      answers: alike.map(aim),
      moveAt: (side, slot) => side === aimedAt && planOf(`${who}:${action}:${slot}`),
    };
    return {
      ...(action === "arm" ? { action, label: first.label } : this.#captionOf(Number(who), action)),
      pressed,
      take: () => {
        if (pressed) {
          this.#setOrder(first.group, null);
          this.select(this.focus);
        } else if (target === undefined || action === "arm") give(first);
        else this.question = where;
      },
    };
  }
}
