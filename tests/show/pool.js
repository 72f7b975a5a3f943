// The pool page. Each task is one element, which moves from box to box.

const chips = data.tasks.map((name) => element("task", name));
const PLACES = {
  "": "to-come",
  unsent: "to-come",
  blocked: "in-hand",
  "on-caller": "in-hand",
  ran: "finished",
  "ran-on-caller": "finished",
  refused: "refused",
  closed: "refused",
  dropped: "dropped",
  cancelled: "dropped",
};
const SLOTS_DRAWN = 12;

function drawWorkers(frame) {
  const boxes = frame.alive.map((alive, worker) => {
    const task = frame.fates.findIndex((fate, i) => fate === "running" && frame.workerOf[i] === worker);
    const doing = task >= 0 ? chips[task] : element("hint", alive ? "idle" : "ended");
    return element(alive ? "worker" : "worker ended", element("", data.workers[worker]), doing);
  });
  // Workers that have ended give way when space is short.
  byId("workers").replaceChildren(...boxes.filter((_, i) => frame.alive[i] || boxes.length <= 5));
  byId("workers").className = byId("workers").children.length > 5 ? "crowded" : "";
  byId("workers-heading").textContent = `Workers: ${frame.threads}`;
}

function drawQueue(frame) {
  const free = Math.min(Number(data.capacity) || 0, SLOTS_DRAWN) - frame.queue.length;
  const slots = Array.from({ length: Math.max(0, free) }, () => element("task slot", "\u00a0"));
  byId("queue").replaceChildren(...frame.queue.map((task) => chips[task]), ...slots);
  byId("queue-heading").textContent =
    data.capacity === "hand-off"
      ? "No queue: hand-off"
      : `Queue: ${frame.queue.length}` + (Number(data.capacity) ? ` of ${data.capacity}` : "");
}

function drawCaption(frame, next) {
  byId("action").textContent = `${frame.verb} ${frame.object}`;
  byId("next").textContent = next ? `next: ${next.verb} ${next.object}` : "the end";
  byId("status").textContent = frame.state + (data.frames.at(-1).time === "0s" ? "" : ` · ${frame.time}`);
  byId("events").replaceChildren(
    ...frame.events.map((event) =>
      element(
        "event",
        `${event.task >= 0 ? "Task " : ""}${event.who} ${event.text}`,
        element("rule", event.rule ? `rule ${event.rule}` : ""),
      ),
    ),
  );
}

// Puts each task back where it was, and lets it glide to where it is.
function glide(chip, from) {
  const to = chip.getBoundingClientRect();
  if (from.width === 0 || (from.x === to.x && from.y === to.y)) return;
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const start = `translate(${from.x - to.x}px, ${from.y - to.y}px)`;
  chip.animate({ transform: [start, "none"] }, { duration: 600, easing: "ease-in-out" });
}

function draw(index) {
  const frame = data.frames[index];
  const before = chips.map((chip) => chip.getBoundingClientRect());
  frame.fates.forEach((fate, task) => {
    chips[task].getAnimations().forEach((animation) => animation.cancel());
    chips[task].className = `task ${fate}`;
    if (fate in PLACES) byId(PLACES[fate]).append(chips[task]);
  });
  drawQueue(frame);
  drawWorkers(frame);
  drawCaption(frame, data.frames[index + 1]);
  chips.forEach((chip, task) => glide(chip, before[task]));
}

// The more tasks and workers there are, the smaller they are drawn.
const letters = data.tasks.reduce((sum, name) => sum + name.length + 3, 0);
const workers = Math.max(1, ...data.frames.map((frame) => frame.threads));
const longest = Math.max(1, ...data.tasks.map((name) => name.length));
const scale = Math.min(1, Math.sqrt(40 / letters), Math.sqrt(5 / workers), 10 / longest);
document.querySelector("main").style.setProperty("--scale", scale);
startPlayer(data.frames.length, draw);
