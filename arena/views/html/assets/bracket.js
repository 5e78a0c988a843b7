"use strict";
// While a bracket is presented, keys and a presenter's clicker follow the links of the stage that is shown.
addEventListener("keydown", (event) => {
  const link = document.querySelector(`.stage:target [data-keys~="${CSS.escape(event.code)}"]`);
  if (!link || event.altKey || event.metaKey) return;
  event.preventDefault();
  link.click();
});
