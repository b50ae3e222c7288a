import { lazy } from "../../helpers.js";

// A tournament's match carries the tournament's partition and token in its id.
const ITS_MATCH = /^match\.\d+\.mm-t(\d+)-(.+)-\d+-\d+-\d+$/;

/** @type {import("../../helpers.js").Play} */
export default {
  pages: {
    tournaments: {
      label: "Tournaments",
      order: 15,
      mount: (root, app) => lazy(() => (app.params[0] ? import("./tournament.js") : import("./list.js")))(root, app),
    },
  },
  slots: {
    async resultActions(root, app, { stream }) {
      const [, partition, token] = ITS_MATCH.exec(stream) ?? [];
      if (token) return (await import("./next-match.js")).leadOn(root, app, `tournament.${partition}.${token}`, stream);
    },
  },
};
