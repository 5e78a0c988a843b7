// This card says how to play on from the turn shown. A stored match has a command that saves the position,
// and any other carries its steps, so that the page can save the position itself.
function showPlayOn({ playOn }, at, last) {
  const card = document.getElementById("play-on");
  if (!card || (card.hidden = at >= last)) return;
  const turn = at + 1, file = `${playOn.stem}-turn-${turn}.json`, link = card.querySelector("a");
  const commands = [playOn.replay && `${playOn.replay} --turn ${turn} --save ${file}`, `${playOn.play} --from ${file}`];
  const text = commands.filter(Boolean).join("\n\n"), code = card.querySelector("pre");
  if (code.textContent !== text) code.textContent = text; // Writing it again would undo a selection.
  if (!link) return;
  link.download = link.textContent = file;
  link.onclick = () => {
    // The parts stay text, because JavaScript would round a large seed.
    const json = `${playOn.start.slice(0, -1)},"steps":[\n${playOn.steps.slice(0, at).join(",\n")}\n]}\n`;
    link.href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  };
}
