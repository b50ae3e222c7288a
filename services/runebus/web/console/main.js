// The console's shell: its login, and a page for each hash, such as #/match/match.0.k3f9?at=12.

/** @import { Login } from "../client/types.js" */
/** @import { Console } from "../ui/extensions.js" */

import { RunebusClient } from "../client/runebus.js";
import { h, render } from "../ui/dom.js";
import { allPages, loadServices, undo } from "../ui/extensions.js";
import { logOut } from "../ui/logout.js";
import { GATEWAY, SITE, storageKey } from "../ui/site.js";
import { loginForm } from "./login.js";
import { forgetNames, withNames } from "./names.js";
import { contentPage } from "./pages/content.js";
import { logPage } from "./pages/log.js";
import { matchPage } from "./pages/match.js";
import { matchesPage } from "./pages/matches.js";
import { playerPage } from "./pages/player.js";
import { statsPage } from "./pages/stats.js";
import { systemPage } from "./pages/system.js";
import { tracePage } from "./pages/trace.js";
import { failure } from "./parts.js";

// Apart from the game's, so that one browser can play as one person and operate as another.
const KEPT_LOGIN = storageKey("console.login");
/** @type {NonNullable<Console["pages"]>} */
const OWN_PAGES = {
  matches: { label: "Matches", order: 0, mount: matchesPage, support: true },
  match: { under: "matches", mount: matchPage, support: true },
  player: { label: "Players", order: 10, mount: playerPage, support: true },
  log: { label: "Actions", order: 15, mount: logPage, support: true },
  stats: { label: "Analytics", order: 20, mount: statsPage, analysts: true },
  content: { label: "Content", order: 25, mount: contentPage },
  system: { label: "System", order: 30, mount: systemPage },
  trace: { label: "Trace", order: 40, mount: tracePage },
};

const [main, navigation, account] = ["page", "navigation", "account"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const notices = document.body.appendChild(h("div", { class: "console-notices", "aria-live": "polite" }));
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

/** @param {string} notice */
async function refresh(notice) {
  const [top, drawn] = [scrollY, route()];
  const dismiss = h("button", { type: "button", class: "button", onclick: () => render(notices) }, "Dismiss");
  render(notices, h("div", { class: "panel" }, h("p", null, withNames(notice)), dismiss));
  await drawn;
  scrollTo(0, top);
}

async function route() {
  leaving.abort();
  render(notices);
  forgetNames(client);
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
  const [, name, subject = "", query] = /^#\/([a-z0-9_-]*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  const pages = [...allPages(OWN_PAGES)].map(([name, page]) => ({ ...page, name }));
  const open = pages.filter((each) => user.role === "operator" || (user.role === "support" ? each.support : each.analysts));
  const chosen = open.find((each) => each.name === name) ?? open[0];
  const links = open.filter((each) => each.label);
  const section = chosen.label ? chosen : links.find((each) => each.name === chosen.under);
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
  document.title = `${section ? `${section.label} · ` : ""}${SITE.name} console`;
  try {
    const stop = await chosen.mount(root, {
      client,
      // Unlike decodeURIComponent, this takes a stray "%".
      subject: new URLSearchParams(`=${subject.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "",
      query: new URLSearchParams(query),
      signal,
      refresh,
    });
    if (signal.aborted) undo(stop);
    else signal.addEventListener("abort", () => undo(stop));
  } catch (error) {
    root.append(failure(error));
  }
  const heir = hadKey && root.querySelector(`[data-key="${CSS.escape(hadKey)}"]`);
  if (heir instanceof HTMLElement && document.activeElement === main) heir.focus();
}

await loadServices("console.js", route);
addEventListener("hashchange", route);
route();
