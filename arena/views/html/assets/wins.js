"use strict";
// This script shows a tooltip for the win table's cell under the pointer. In a large table, a click leads to its matches.
(() => {
  const tip = document.getElementById("tip"), tables = new WeakMap();

  function read(box) {
    const source = box.dataset.bots + box.dataset.records; // They change while the page follows a run.
    if (tables.get(box)?.source !== source) {
      const records = box.dataset.records.split(";").map((line) => line.split(","));
      tables.set(box, { source, bots: JSON.parse(box.dataset.bots), records });
    }
    return tables.get(box);
  }

  function cellAt(event) {
    const target = event.target.closest?.(".wins svg, .wins tbody td");
    if (!target) return null;
    const { bots, records } = read(target.closest(".wins")), area = target.getBoundingClientRect();
    const [row, column] = target.matches("td")
      ? [target.parentNode.sectionRowIndex, target.cellIndex - 1]
      : [(event.clientY - area.top) / area.height, (event.clientX - area.left) / area.width]
          .map((part) => Math.floor(part * bots.length));
    const record = records[row]?.[column];
    return record ? { target, bots, row, column, record } : null;
  }

  addEventListener("pointermove", explain);
  addEventListener("pointerdown", explain);
  addEventListener("scroll", () => (tip.hidden = true), true);
  function explain(event) {
    const cell = cellAt(event);
    tip.hidden = !cell;
    for (const cross of document.querySelectorAll(".cross[d]")) cross.removeAttribute("d");
    if (!cell) return;
    const { target, bots, row, column } = cell, [won, drawn, lost] = cell.record.split("-").map(Number);
    const share = Math.round((100 * (won + drawn / 2)) / (won + drawn + lost));
    tip.textContent = `${bots[row]} against ${bots[column]}\n${share}%: won ${won}, drew ${drawn}, lost ${lost}`;
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight)}px`;
    target.querySelector(".cross")?.setAttribute("d", `M0 ${row}h${column + 1}v1H0M${column} 0v${row + 1}h1V0`);
  }

  addEventListener("click", (event) => {
    const cell = cellAt(event), data = cell?.target.dataset;
    if (!data?.keys) return;
    const keys = data.keys.split(" ");
    const which = "solo" in data ? [keys[cell.row], "all"] : [keys[cell.row], keys[cell.column]].sort();
    location.href = `matches/${data.event}-${which.join("-")}-1.html`;
  });
})();
