"use strict";
// The system's choice of light or dark holds until the reader makes another.
const theme = (() => {
  const root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const announce = () => dispatchEvent(new Event("themechange"));
  // A browser may refuse storage to a file.
  const stored = (use) => { try { return use(localStorage); } catch { return null; } };
  const chosen = stored((storage) => storage.getItem("arena-theme"));
  if (chosen) root.dataset.theme = chosen;
  system.addEventListener("change", announce);
  addEventListener("click", (event) => {
    if (!event.target.closest?.("#theme")) return;
    root.dataset.theme = isDark() ? "light" : "dark";
    stored((storage) => storage.setItem("arena-theme", root.dataset.theme));
    announce();
  });
  return { isDark };
})();
