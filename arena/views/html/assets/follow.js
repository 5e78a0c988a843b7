"use strict";
// This script follows a run in progress. It swaps the page's content without a reload, so the reader keeps their place.
(() => {
  const PAUSE_MS = 1500;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  let pressed = false;
  addEventListener("pointerdown", () => (pressed = true));
  for (const end of ["pointerup", "pointercancel", "blur"]) addEventListener(end, () => (pressed = false));
  const busy = () => document.hidden || pressed || !getSelection().isCollapsed;

  function swap(fresh) {
    const anchor = all("main section[id]").find((part) => part.getBoundingClientRect().bottom > 0);
    const top = anchor?.getBoundingClientRect().top, scrolled = scrollY > 0;
    const folds = all("details[id]").map((part) => [part.id, part.open]);
    const boxes = all(".scroll[id]").map((box) => [box.id, box.scrollLeft, box.scrollTop]);
    const focused = document.activeElement, home = focused.closest("main [id]")?.id;
    for (const part of [".heading", "main"]) document.querySelector(part).replaceWith(fresh.querySelector(part));
    document.title = fresh.title;
    for (const [id, open] of folds) byId(id)?.toggleAttribute("open", open);
    for (const [id, left, down] of boxes) byId(id)?.scrollTo(left, down);
    [...(byId(home)?.querySelectorAll("a, summary") ?? [])]
      .find((each) => each.tagName === focused.tagName && each.href === focused.href)
      ?.focus({ preventScroll: true });
    if (scrolled && anchor && byId(anchor.id)) scrollBy(0, byId(anchor.id).getBoundingClientRect().top - top);
  }

  async function refresh() {
    const stamp = await fetch("/stamp"), shown = document.querySelector("main").dataset.stamp;
    if (!stamp.ok || (await stamp.text()) === shown) return;
    const reply = await fetch(location.pathname);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    // Another kind of page needs its own scripts and styles.
    const code = (page) => [...page.querySelectorAll("style, script")].map((each) => each.textContent).join();
    if (code(fresh) !== code(document)) location.reload();
    else if (!busy()) swap(fresh);
  }

  async function follow() {
    const began = performance.now();
    try {
      if (!busy()) await refresh();
      byId("lost").hidden = true;
    } catch {
      byId("lost").hidden = false;
    }
    // A page that is slow to make is asked for less often.
    setTimeout(follow, PAUSE_MS + Math.min(5 * (performance.now() - began), 30000));
  }
  setTimeout(follow, PAUSE_MS);
})();
