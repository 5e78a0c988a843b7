"use strict";
// A log opens at its end, where a traceback names the error. After that it stays where the reader leaves it.
const showEndsOfLogs = (() => {
  const opened = new WeakSet();
  return () => {
    for (const log of document.querySelectorAll("pre.log, .log pre")) {
      if (opened.has(log) || !log.checkVisibility()) continue;
      opened.add(log);
      log.scrollTop = log.scrollHeight;
    }
  };
})();
addEventListener("toggle", showEndsOfLogs, true);
addEventListener("DOMContentLoaded", showEndsOfLogs);
