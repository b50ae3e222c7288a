// Teams, in menus and in lists of matches.

/**
 * A menu's entry for each team that has a free seat.
 * @param {readonly number[]} teams By seat.
 * @param {Record<string, number>} [chosen] By player. @param {(actor: string) => string} [nameOf]
 */
export function teamChoices(teams, chosen = {}, nameOf = String) {
  return [...new Set(teams)]
    .sort((a, b) => a - b)
    .flatMap((team, place) => {
      const members = Object.keys(chosen).filter((player) => chosen[player] === team);
      const label = `Team ${String.fromCharCode(65 + place)}${members.length ? `, with ${members.map(nameOf).join(", ")}` : ""}`;
      return members.length < teams.filter((each) => each === team).length ? [/** @type {const} */ ([team, label])] : [];
    });
}

/**
 * "with Ann · against Bob, Cat", as `seat` sees the table.
 * @param {{seats: readonly string[], seat: number, teams?: readonly number[]}} table
 * @param {(actor: string) => string} nameOf
 */
export function company({ seats, seat, teams = [] }, nameOf) {
  const isPartner = (/** @type {number} */ other) => teams.length > 0 && teams[other] === teams[seat];
  const sides = {
    with: seats.filter((_, other) => other !== seat && isPartner(other)),
    against: seats.filter((_, other) => other !== seat && !isPartner(other)),
  };
  return Object.entries(sides)
    .flatMap(([word, actors]) => (actors.length ? `${word} ${actors.map(nameOf).join(", ")}` : []))
    .join(" · ");
}
