import { hasSlot, lazy } from "../../helpers.js";

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { boards: { mount: lazy(() => import("./boards.js")) } },
  slots: {
    async lobby(root, app) {
      // Matchmaking fills that slot, and its ladder's page has the link.
      if (!hasSlot("challenge")) await (await import("./boards.js")).listBoards(root, app);
    },
    ladderTabs: async (root, app) => (await import("./boards.js")).linkToBoards(root, app),
    ladderBoard: async (root, app, { game, onResult }) => (await import("./board.js")).showBoard(root, app, `ladder-${game}`, onResult),
  },
};
