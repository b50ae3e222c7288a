// The drawings on cards, each in a box of 100 by 100. A layer is "paint path". The paints are classes in card.css,
// and one that ends in * is a left half, which is drawn again as a shaded right half.

const disc = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ r) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

const GRIP = ["wood* M50 70H47.5V88H50z", "gold* M50 65H37L32 61V70L50 72z", `gold ${disc(50, 90, 4)}`];
const POLE = "wood* M50 20H48V98H50z";
const FACE = ["skin* M50 22Q37 22 37 38Q38 54 50 59z", "dark* M41 38L47 39.5V41.5L42 41z"];
const SHOULDERS = "cloth* M50 54L30 62Q14 68 10 104H50z";
const RING = "ray M50 14a36 36 0 1 0 .1 0M50 21a29 29 0 1 0 .1 0";

/** @type {Record<string, string[]>} */
export const FIGURES = {
  sword: ["steel* M50 2L45 13V66H50z", ...GRIP],
  greatsword: ["steel* M50 0L41 12L43 50L38 55L44 58V66H50z", "line M50 16V60", ...GRIP],
  dagger: ["steel* M50 18Q40 42 45 66H50z", ...GRIP],
  sabre: ["steel M46 66Q42 30 62 2Q60 36 54 66z", "line M50 62Q49 34 59 12", ...GRIP],
  spear: [POLE, "steel* M50 0L42 22L48 30H50z", "cloth* M50 30H47L41 44L50 38z"],
  halberd: [POLE, "steel* M50 0L46 16L48 40H50z", "gold M52 20L64 12Q76 27 64 44L52 34zM48 22L32 20L48 32z"],
  axe: [POLE, "steel* M50 18L42 19L30 6Q16 27 30 48L42 35H50z", "gold* M50 12L46 16V38H50z"],
  club: ["wood* M50 6Q36 6 39 26L47 70V96H50z", "steel* M39 14L31 18L39 22zM41 30L34 35L43 38zM50 44H43V49H50z"],
  staff: [POLE, "gold* M50 34Q34 28 38 8Q41 24 50 27z", "glow* M50 2L44 14L50 25z"],
  bow: ["wood M58 3Q8 50 58 97Q20 50 58 3z", "ray M58 3L68 50L58 97M68 50H22", "steel M14 50L25 45V55z"],
  arrow: [POLE, "glow* M50 2L41 24L50 20z", "cloth* M48 70L39 80V97L48 88z"],

  plate: [SHOULDERS, "steel* M50 60L34 63L31 84L38 104H50z", "steel* M35 60Q14 60 11 82L30 77z",
    "gold* M11 82L30 77L31 81L10 87zM50 72L44 80L50 92z"],
  robe: [SHOULDERS, "dark* M50 58L39 60L50 92z", "gold* M39 58L35 60L47 104H50V94z"],
  hide: ["skin* M50 52L28 64Q15 70 13 104H50z", "wood M24 62L38 56L78 104H56z", "cloth M38 56L30 52L27 58L17 58L18 66L9 72L16 76L10 88L34 76z"],
  helm: ["cloth M50 18Q54 0 76 8Q64 10 66 26Q58 14 50 20z", "steel* M50 15Q34 17 34 36V52L50 62z",
    "dark* M50 35H37V40H47.5V54H50z", "gold* M50 15L47.5 16V31H34V33.5H50z"],
  hood: ["cloth* M50 10Q30 22 29 52L50 68z", "dark* M50 26Q37 32 38 48L50 60z", "glow* M41 41L47 42.5L46 44.5L42 44z"],
  hat: [...FACE, "bone* M50 48L39 46L50 72z", "cloth M20 34L38 26L52 0L68 8L58 9L63 26L80 34Q50 40 20 34z", "gold M38 25H63L65 29H35z"],
  kasa: [...FACE, "dark* M50 46H38L42 56L50 61z", "wood* M50 12L14 34Q30 38 50 37z", "line M50 13L32 35M50 13L68 35"],
  hair: ["wood* M50 16Q30 16 32 44L28 66L46 60z", ...FACE, "wood* M50 18Q34 20 35 38Q46 33 50 24z", "line M46 50H54"],
  veil: ["cloth* M50 13Q29 15 30 44L24 72L50 66z", ...FACE, "bone* M50 20Q35 21 35 44Q41 28 50 27z", "line M47 50H53"],
  crown: [...FACE, "bone* M50 47L37 42L40 60L50 74z", "gold* M50 4L45 19L39 9L37 20L30 12L36 31H50z"],
  circlet: ["cloth* M50 15Q28 16 30 46L22 74L45 62z", ...FACE, "gold* M50 8L45 23L36 16L35 32L50 29z", "line M47 50H53"],
  beard: [...FACE, "bone* M50 46L37 40L38 58L50 70z", "dark* M50 50H46V52H50z"],
  horns: ["bone* M40 30Q18 28 22 4Q28 20 44 21z", "steel* M50 17Q34 19 34 38L40 56L50 62z", "glow* M38 36L47 40L46 43L39 41z", "dark* M50 49H42L45 55H50z"],
  skull: ["bone* M50 16Q32 16 33 38L40 47V57H50z", "dark* M37 34L47 36L45 44L38 42zM50 43L47 49H50z", "line M45 52V57M50 52V57M55 52V57"],
  gourd: ["gold* M50 16Q22 10 23 38Q24 64 50 60z", "line M42 17Q30 38 42 59M58 17Q70 38 58 59", "dark* M50 36H36V41H50z"],

  wolf: ["cloth* M50 40L22 48L26 56L12 70L20 72L10 104H50z", "steel* M50 26L40 25L26 5L24 36L16 52L30 58L42 80L50 84z",
    "dark* M29 16L36 28L28 33zM50 68H43L47 76H50z", "glow* M31 44L43 49L42 53L34 51z"],
  bear: ["wood* M50 40Q8 44 4 104H50z", `wood* ${disc(27, 24, 9)}`, "wood* M50 19Q20 20 19 54L36 78L50 82z",
    "skin* M50 50Q38 52 38 70L50 78z", "dark* M50 56H43L50 66z", "glow* M30 42L41 46L40 49L32 48z"],
  bat: ["cloth* M48 44L28 20L2 34Q12 44 8 60Q20 52 24 68Q34 58 46 72z", "line* M28 20L9 58M28 20L24 66",
    "wood* M50 34L42 22L41 44L44 70L50 82z", "glow* M43 41L48 43V46L44 45z"],
  dragon: ["cloth* M46 60L20 8L0 40L10 42L4 66L18 62L22 86z", "wood* M50 50L38 60L32 104H50z", "bone* M42 30Q28 22 32 2Q38 18 47 23z",
    "steel* M50 20L38 28L31 42L39 46L44 72L50 77z", "glow* M38 38L47 44L46 47L39 43zM50 76L44 74L50 98z"],
  octopus: ["cloth* M50 52L30 54Q26 80 6 72Q20 94 38 70Q38 90 26 98Q48 98 50 72z", "cloth* M50 12Q20 12 24 46L36 66H50z", `glow* ${disc(38, 46, 4)}`, "gold* M50 52L44 56L50 68z"],
  flower: ["wood* M50 50H47L45 84Q30 66 16 76Q30 90 44 92V104H50z", "cloth* M50 44Q28 40 14 52Q34 68 50 46Q18 38 18 16Q44 16 50 42Q34 20 50 4z", `glow ${disc(50, 42, 9)}`],
  jellyfish: ["ray* M32 50Q24 66 34 76T28 98M44 50Q38 68 46 80T42 100", "glow* M50 12Q20 14 20 50Q28 44 34 52Q42 45 50 53z", "cloth* M50 24Q34 26 34 40H50z"],
  jar: ["wood* M50 22H36L38 32Q16 44 24 70L37 90H50z", "cloth* M50 15H32V25H50z", "gold* M50 50H22V56H50z", "line* M30 64L37 72L44 64L50 72"],
  drop: ["steel* M50 6Q22 48 23 66Q26 92 50 92z", "dark* M36 58L46 61L45 65L38 64z", "ray M31 70Q34 82 45 84"],

  gauntlet: ["steel M36 62L22 42L28 37L36 46V18H43V38H45V11H52V38H54V14H61V40H63V22H69V52L64 62z", "cloth* M50 64H35L29 92H50z", "gold* M50 59H33V66H50z", "line M37 45H68M37 52H67"],
  boots: ["steel* M46 14H28L31 66L14 82V89H46z", "cloth* M47 10H25L27 26H47z", "gold* M38 30L31 38L38 47L45 38zM14 85H46V90H14z"],
  shield: ["gold* M50 8L18 16Q14 70 50 94z", "cloth* M50 14L23 21Q21 66 50 87z", "bone* M50 24L45 42L30 47L45 53L50 76z"],
  buckler: [`steel ${disc(50, 50, 37)}`, `cloth ${disc(50, 50, 30)}`, "line M50 20V80M20 50H80M29 29L71 71M71 29L29 71", `gold ${disc(50, 50, 11)}`],
  amulet: ["ray* M50 34Q24 22 26 0", "gold* M50 28L42 37L28 40L31 52L23 61L34 69L37 83L50 93z", "glow* M50 44L37 59L50 79z"],
  flask: ["bone* M50 18H43V38Q22 48 26 70Q32 90 50 90z", "glow* M50 56H30Q28 84 50 86z", "gold* M50 8H44L40 22H50zM50 34H40V39H50z"],
  key: ["gold* M50 8L32 26L47 42V92H50z", "dark* M50 18L42 26L50 34z", "gold M52 70H68V76H60V82H68V89H52z"],
  bell: [`steel ${disc(50, 80, 7)}`, "gold* M50 10H46V22Q30 26 30 52Q29 66 19 77H50z", "ray* M20 30Q12 42 16 56"],
  glass: ["wood* M50 34H43V64H50z", "gold* M50 8H39V36H50zM50 64H46V92H50z", "glow* M50 4H41V9H50z"],
  seed: ["ray* M50 60V14M50 44L34 28M50 30L41 17M40 34L28 36", "gold* M50 48Q28 64 35 80Q40 90 50 92z"],
  seal: [RING, "gold* M50 22L43 43L22 50L43 57L50 78z", `glow ${disc(50, 50, 6)}`],
  crystal: [RING, "cloth* M46 70L24 56L18 34L38 44z", "glow* M50 6L38 34L42 68L50 88z"],
  comet: [RING, "cloth M24 58L96 4L44 78z", "ray M36 50L72 14M52 66L88 30", `glow ${disc(34, 68, 15)}`],
  flame: [RING, "cloth M50 90Q16 84 27 48L35 58Q32 28 54 6Q52 32 66 44L71 32Q88 82 50 90z", "glow M50 86Q32 78 50 48Q54 62 61 64Q66 82 50 86z"],
  bolt: [RING, "glow M62 2L30 54H47L36 98L72 42H54z"],
  slash: ["cloth M8 76Q26 14 90 16Q40 28 8 76z", "glow M14 88Q40 34 96 34Q50 48 14 88z", "ray M34 90Q56 62 88 56"],
  whirl: ["cloth M50 10A40 40 0 0 0 18 76A44 44 0 0 1 50 10zM50 90A40 40 0 0 0 82 24A44 44 0 0 1 50 90z", "glow M24 50A26 26 0 0 1 74 36A34 34 0 0 0 24 50zM76 50A26 26 0 0 1 26 64A34 34 0 0 0 76 50z", `gold ${disc(50, 50, 5)}`],
  swords: ["steel* M8 6L30 12L84 74L74 84L12 30z", "gold* M56 88L88 56L94 66L66 94z"],
  heart: ["cloth* M50 28Q34 2 12 20Q-4 50 50 92z"],
  castle: ["steel* M50 6L40 28V56H30V40L22 24L14 40V104H50z", "glow* M50 72Q42 74 42 86V104H50zM20 48H24V57H20zM50 34H48V45H50z"],
  tree: ["gold* M50 30H48Q48 76 38 94H50z", "ray* M49 60Q34 52 20 34M49 48Q38 36 35 16M50 34V8M33 49L14 50M40 34L25 20", `glow* ${disc(20, 33, 4)}${disc(35, 15, 4)}${disc(13, 50, 3)}${disc(24, 19, 3)}${disc(50, 7, 4)}`],
};
