// The explorer's page: the schedule so far, beside the source line that each thread is at.

const MARKS = { taken: "", unusual: "", delayed: "DELAYED before it " };
const colour = (name) => `thread-${data.threads.indexOf(name) % 4}`;

function drawRows(index) {
  const rows = data.frames.slice(0, index + 1).flatMap((frame) => [
    ...(frame.folded > 0 ? [element("hint", `… ${frame.folded} folded`)] : []),
    frame.mark === "verdict"
      ? element("verdict", frame.text)
      : element(`row ${frame.mark}`, element(`who ${colour(frame.thread)}`, frame.thread), element("", MARKS[frame.mark] + frame.text)),
  ]);
  rows.at(-1).classList.add("current");
  byId("rows").replaceChildren(...rows);
  rows.at(-1).scrollIntoView({ block: "nearest" });
}

function sourceAround(place, context) {
  const lines = data.sources[place.file];
  const first = Math.max(1, place.line - context);
  return lines.slice(first - 1, place.line + context).map((text, i) =>
    element(first + i === place.line ? "line at" : "line", element("number", first + i), text),
  );
}

function drawThreads(frame) {
  const context = [5, 4, 3, 2, 1, 0][data.threads.length - 1] ?? 0;
  const panels = data.threads.map((name) => {
    const place = frame.places[name];
    const where = !place ? "has not run yet" : place.ended ? "has ended" : place.file ? `${place.file.split("/").at(-1)}:${place.line}` : "";
    const panel = element(`panel ${colour(name)}`, element("heading", element("who", name), where));
    if (place?.file && !place.ended) panel.append(...sourceAround(place, context));
    if (name === frame.thread) panel.classList.add("moving");
    return panel;
  });
  byId("threads").replaceChildren(...panels);
  document.querySelector(".moving")?.scrollIntoView({ block: "nearest" });
}

startPlayer(data.frames.length, (index) => {
  drawRows(index);
  drawThreads(data.frames[index]);
});
