"use strict";
// This script follows a run. It updates the page without a reload, so the reader keeps their place, and says if it cannot.
(() => {
  const PAUSE_MS = 1500, PATIENCE_MS = 60000;
  const STATES = {
    running: "Following the run.",
    finished: "The run has finished.",
    stopped: "The run has stopped before its end. Run it again to go on.",
    paused: "Following is paused while text is selected.",
    unreadable: "The results cannot be read, so following is paused. Reload to see why.",
    lost: "The server has stopped, so this page no longer follows the run.",
  };
  const main = document.querySelector("main"), status = document.getElementById("following");
  let pressed = false, trouble = null, behind = false;
  addEventListener("pointerdown", () => (pressed = true));
  for (const end of ["pointerup", "pointercancel", "blur"]) addEventListener(end, () => (pressed = false));
  const selecting = () => !getSelection().isCollapsed;
  const busy = () => document.hidden || pressed || selecting();

  function showState() {
    const paused = selecting() && (behind || main.dataset.state === "running");
    const state = trouble ?? (paused ? "paused" : main.dataset.state);
    if (state !== status.className) Object.assign(status, { className: state, textContent: STATES[state] });
  }

  function update(fresh) {
    const parts = [...main.querySelectorAll("section[id], details[id], pre.log")];
    // The page is held still at a log that is in view, or else at the first part that is.
    const inView = (part) => part.getBoundingClientRect().bottom > 0 && part.getBoundingClientRect().top < innerHeight;
    const anchors = parts.filter(inView).sort((a, b) => b.matches("pre") - a.matches("pre"));
    const tops = scrollY > 0 ? anchors.map((part) => [part, part.getBoundingClientRect().top]) : [];
    // An element that moves among its siblings loses its scroll position and the focus.
    const boxes = [...main.querySelectorAll(".scroll, pre.log")].map((box) => [box, box.scrollLeft, box.scrollTop]);
    const focused = document.activeElement;
    for (const part of [".heading", "main"]) morph(document.querySelector(part), fresh.querySelector(part));
    document.title = fresh.title;
    for (const [box, left, top] of boxes) if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo(left, top);
    focused.focus({ preventScroll: true });
    showEndsOfLogs();
    const [anchor, top] = tops.find(([part]) => part.isConnected) ?? [];
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }

  async function refresh() {
    const ask = (address) => fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const stamp = await ask("/stamp");
    trouble = stamp.ok ? null : "unreadable";
    behind = stamp.ok && (await stamp.text()) !== main.dataset.stamp;
    if (!behind || busy()) return;
    const fresh = new DOMParser().parseFromString(await (await ask(location.pathname)).text(), "text/html");
    if (busy()) return;
    // Another kind of page needs its own scripts and styles.
    const code = (page) => [...page.querySelectorAll("style, script")].map((each) => each.textContent).join();
    if (code(fresh) !== code(document)) return location.reload();
    update(fresh);
    behind = false;
  }

  async function follow() {
    const began = performance.now();
    try {
      if (!document.hidden) await refresh();
    } catch {
      trouble = "lost";
    }
    showState();
    // A page that is slow to make is asked for less often.
    setTimeout(follow, PAUSE_MS + Math.min(5 * (performance.now() - began), 30000));
  }
  document.addEventListener("selectionchange", showState);
  showState();
  setTimeout(follow, PAUSE_MS);
})();
