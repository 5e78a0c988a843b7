"use strict";
// This makes a part of the page equal to a fresh copy. Elements that are in both stay, with all that the reader did to them.
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element)) return void (shown.nodeValue = fresh.nodeValue);
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  const candidates = Map.groupBy([...shown.childNodes].reverse(), identity);
  const pairs = [...fresh.childNodes].map((child) => [candidates.get(identity(child))?.pop(), child]);
  for (const unmatched of [...candidates.values()].flat()) unmatched.remove();
  let next = shown.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) morph(kept, child);
    if (kept === next) next = next.nextSibling;
    else shown.insertBefore(kept ?? child, next);
  }
}

// Siblings with the same identity are paired in order. A row is known by its first link, and a fault by its log.
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node.id) return `#${node.id}`;
  if (node.matches("pre, .example:has(pre)")) return `${node.nodeName} ${(node.querySelector("pre") ?? node).textContent}`;
  const link = node.matches("tr") ? node.querySelector("a") : node;
  return `${node.nodeName} ${node.classList[0]} ${link?.getAttribute("href")}`;
}
