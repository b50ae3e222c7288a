// The console's shell: its login, and a page for each hash, such as #/match/match.0.k3f9?at=12.

/** @import { Login } from "../client/types.js" */
/** @import { Page } from "./parts.js" */

import { RunebusClient } from "../client/runebus.js";
import { h, render } from "../ui/dom.js";
import { logOut } from "../ui/logout.js";
import { GATEWAY, storageKey } from "../ui/site.js";
import { loginForm } from "./login.js";
import { matchesPage } from "./pages/matches.js";
import { playerPage } from "./pages/player.js";
import { statsPage } from "./pages/stats.js";
import { systemPage } from "./pages/system.js";
import { tracePage } from "./pages/trace.js";
import { failure } from "./parts.js";
import { replayPage } from "./replay/page.js";

// Apart from the game's, so that one browser can play as one person and operate as another.
const KEPT_LOGIN = storageKey("console.login");
/** @type {{name: string, page: Page, label?: string}[]} */
const PAGES = [
  { name: "matches", page: matchesPage, label: "Matches" },
  { name: "match", page: replayPage },
  { name: "player", page: playerPage, label: "Players" },
  { name: "stats", page: statsPage, label: "Analytics" },
  { name: "system", page: systemPage, label: "System" },
  { name: "trace", page: tracePage, label: "Trace" },
];

const [main, navigation, account] = ["page", "navigation", "account"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
let leaving = new AbortController();
let client = connect(keptLogin());

/** @param {Login | null} login */
function connect(login) {
  /** @param {Login | null} latest */
  function onLogin(latest) {
    if (latest) return sessionStorage.setItem(KEPT_LOGIN, JSON.stringify(latest));
    sessionStorage.removeItem(KEPT_LOGIN);
    route();
  }
  if (login) onLogin(login);
  return new RunebusClient(GATEWAY, { login, onLogin });
}

/** @param {Login} login */
function admit(login) {
  client.close();
  client = connect(login);
  route();
}

function keptLogin() {
  try {
    const login = JSON.parse(sessionStorage.getItem(KEPT_LOGIN) ?? "null");
    return login?.account ? login : null;
  } catch {
    return null;
  }
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const root = h("div", { class: "console-page" });
  const hadKey = main.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  render(main, root);
  const user = client.login?.account;
  if (!user) {
    render(navigation);
    render(account);
    render(root, loginForm(admit));
    return root.querySelector("input")?.focus();
  }
  const [, name, subject = "", query] = /^#\/([a-z]*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  const open = PAGES.filter((each) => user.role === "operator" || each.name === "stats");
  const chosen = open.find((each) => each.name === name) ?? open[0];
  const section = chosen.label ? chosen : open[0];
  const links = open.filter((each) => each.label);
  render(
    navigation,
    links.map((each) => {
      const props = { href: `#/${each.name}`, dataset: { key: each.name } };
      return h("a", { ...props, "aria-current": each === section ? "page" : null }, each.label);
    }),
  );
  render(
    account,
    h("span", { class: "muted" }, user.name),
    h("button", { class: "button", onclick: () => logOut(client) }, "Log out"),
  );
  document.title = `${section.label} · Runebus console`;
  try {
    await chosen.page(root, {
      client,
      subject: decodeURIComponent(subject),
      query: new URLSearchParams(query),
      signal,
    });
  } catch (error) {
    root.append(failure(error));
  }
  const heir = hadKey && root.querySelector(`[data-key="${CSS.escape(hadKey)}"]`);
  if (heir instanceof HTMLElement && document.activeElement === main) heir.focus();
}

addEventListener("hashchange", route);
route();
