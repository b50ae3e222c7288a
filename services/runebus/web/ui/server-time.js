// Waiting for a time on the server's clock.

// Timers stand still while a device sleeps, so a long wait is made of short ones.
const LOOK_MS = 15_000;
const RETRY_MS = 2000;

/**
 * Call `refresh` once the time has come, and again until it succeeds. Returns the way to stop.
 * @param {{now(): number}} client @param {number | null | undefined} at In ms since 1970. Without it, never.
 * @param {() => Promise<unknown>} refresh
 */
export function refreshAt(client, at, refresh) {
  let [timer, isStopped] = [0, false];
  /** @param {number} due @param {number} least */
  function wait(due, least) {
    if (isStopped) return;
    const look = () => (client.now() < due ? wait(due, 0) : refresh().catch(() => wait(due, RETRY_MS)));
    timer = window.setTimeout(look, Math.max(Math.min(due - client.now(), LOOK_MS), least));
  }
  // A time that has passed was named by a server whose clock is a little behind ours.
  if (at) wait(at, at <= client.now() ? RETRY_MS : 0);
  return () => ((isStopped = true), clearTimeout(timer));
}
