// Which seats play together.

/**
 * The seats of each team, in the order of the teams' numbers. Without teams, each seat is alone.
 * @param {{seats: readonly string[], teams?: readonly number[]}} match
 */
export function seatsByTeam({ seats, teams = [] }) {
  const all = seats.map((_, seat) => seat);
  const teamOf = teams.length ? teams : all;
  return [...new Set(teamOf)].sort((a, b) => a - b).map((team) => all.filter((seat) => teamOf[seat] === team));
}

/**
 * Who plays whom: "Ann & Cat v Bob & Dan".
 * @template T
 * @param {Parameters<typeof seatsByTeam>[0]} match @param {(seat: number) => T} draw
 */
export function lineup(match, draw) {
  return seatsByTeam(match).map((team, place) => [
    place > 0 && " v ",
    team.map((seat, member) => [member > 0 && " & ", draw(seat)]),
  ]);
}
