"use strict";
// A closed <details> element opens when a link leads to it, and for printing.
(() => {
  const openTarget = () => document.querySelector("details:target")?.setAttribute("open", "");
  let unfolded = [];
  addEventListener("hashchange", openTarget);
  addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll("details:not([open])")];
    for (const part of unfolded) part.open = true;
  });
  addEventListener("afterprint", () => unfolded.forEach((part) => (part.open = false)));
  openTarget();
})();
