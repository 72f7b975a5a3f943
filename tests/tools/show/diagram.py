"""The pool diagram. Each step adds a part to it, and the newest part is marked."""

from show.svg import SLIDE_SIZE, Picture

WIDTH = 900
FORK = 172  # where a submit's ways part
WORKERS = 550  # the left edge of their panel
SIDE = 736  # the left edge of what stands beside them

LIBRARY = 99
NEWS = {
    1: "Tasks wait in one queue. A fixed number of workers take them, oldest first.",
    2: "Below core, a submit starts a worker and hands it the task.",
    3: "The queue has a capacity. With no room, a submit is refused.",
    4: "When the queue is full, the pool grows, up to max.",
    5: "Above core, a worker that is idle for the keep-alive time retires.",
    6: "The pool has a state, which only moves forward.",
    7: "A policy decides what happens to a task that finds the pool full.",
    8: "A factory gives each worker its name, its stack and its hooks.",
    9: "A future carries a task's result back to whoever waits for it.",
    10: "A loop is shared by its caller and by the workers that have no task.",
    11: "Each thread keeps its own loops. It takes the newest, and a thief takes the oldest.",
    LIBRARY: "Core and max can change as the pool runs. The last worker to go idle wakes first.",
}


class Diagram(Picture):
    def __init__(self, step: int) -> None:
        super().__init__(SLIDE_SIZE)
        self.step = step

    def colour(self, *steps: int, usual: str = "quiet") -> str:
        return "new" if self.step in steps else usual

    def part(self, x: int, y: int, width: int, height: int, *steps: int) -> None:
        """A box that is marked in these steps."""
        fill = "new-panel" if self.step in steps else "paper"
        self.box(x, y, width, height, fill, self.colour(*steps, usual="edge"))

    def labelled(self, x: int, y: int, width: int, step: int, name: str, *notes: str) -> None:
        self.part(x, y, width, 34 + 20 * len(notes), step)
        self.text(x + width // 2, y + 17, name, how="bold middle")
        for i, note in enumerate(notes):
            self.text(x + width // 2, y + 38 + 20 * i, note, "quiet", how="middle")

    def way(self, y: int, to: int, step: int, label: str) -> None:
        """One of the ways that a task can go. The one to the queue starts at the submitter."""
        fork = [(FORK, 215), (FORK, y)] if y != 215 else [(137, y)]
        self.arrow([*fork, (to, y)], self.colour(step))
        self.text(FORK + 8, y - 14, label, self.colour(step, usual="ink"))

    def worker(self, y: int, number: int, task: str) -> None:
        self.box(WORKERS + 12, y - 17, 136, 34, "idle")
        self.text(WORKERS + 22, y, f"worker {number}")
        self.task(WORKERS + 115, y, task, "busy")

    def workers(self) -> None:
        self.part(WORKERS, 118, 160, 222 if self.step >= 4 else 116, 1, 2, LIBRARY)
        self.text(WORKERS + 14, 135, "up to core" if self.step > 1 else "workers", "quiet")
        self.worker(166, 1, "1")
        self.worker(206, 2, "2")
        if self.step == 4:
            self.part(WORKERS + 5, 229, 150, 106, 4)
        if self.step >= 4:
            self.text(WORKERS + 14, 243, "up to max", "quiet")
            self.worker(272, 3, "5")
            self.worker(312, 4, "6")

    def queue(self) -> None:
        self.part(340, 182, 130, 66, 1, 3)
        self.text(405, 197, "queue of 2" if self.step >= 3 else "queue", how="bold middle")
        names = "43" if self.step >= 3 else "543"
        for i, name in enumerate(names):
            self.task(408 - 17 * len(names) + 34 * i, 226, name, "waiting")
        self.arrow([(472, 215), (WORKERS - 2, 215)], self.colour(1))
        self.text(506, 201, "take", self.colour(1, usual="ink"), how="middle")

    def submit(self) -> None:
        self.labelled(12, 188, 124, 0, "submitter", "tpool_submit")
        if self.step >= 3:
            y, order = (372, 4) if self.step >= 4 else (295, 3)
            self.way(y, 338, 3, f"{order}. otherwise")
            if self.step < 7:
                self.labelled(340, y - 22, 130, 3, "refused", "TPOOL_FULL")
            elif self.step > 7:
                self.labelled(340, y - 22, 150, 7, "reject policy", "one of five")
            else:
                policies = "abort · caller-runs · discard · discard-oldest · block"
                self.labelled(340, y - 22, 470, 7, "reject policy", policies)
        if self.step >= 4:
            self.way(295, WORKERS - 2, 4, "3. if below max, start an extra thread")
        if self.step >= 2:
            self.way(150, WORKERS - 2, 2, "1. if below core, start a worker")
        labels = {1: "add", 2: "2. otherwise"}
        self.way(215, 338, 1, labels.get(self.step, "2. if there is room"))

    def loops(self) -> None:
        has_deques = self.step >= 11
        self.labelled(16, 420, 120, 10, "any thread", "tpool_for")
        self.arrow([(137, 437), (338, 437)], self.colour(10))
        self.text(FORK + 12, 423, "fork", self.colour(10, usual="ink"))
        self.arrow([(338, 455), (138, 455)], self.colour(10, 11))
        back = "take the newest" if has_deques else "work as it waits"
        self.text(FORK + 12, 469, back, self.colour(10, 11, usual="ink"))
        if has_deques:
            self.labelled(340, 420, 240, 11, "each thread's deque", "each with its own lock")
        else:
            self.labelled(340, 420, 240, 10, "loops", "indexes not yet taken")
        self.arrow([(582, 445), (698, 445), (698, 342)], self.colour(10, 11))
        taken = "steal the oldest" if has_deques else "take, if free"
        self.text(590, 463, taken, self.colour(10, 11, usual="ink"))

    def later_parts(self) -> None:
        if self.step >= 5:
            self.arrow([(712, 250), (SIDE - 2, 250)], self.colour(5))
            self.labelled(SIDE, 214, 146, 5, "retires", "when idle for", "the keep-alive")
        if self.step >= 6:
            self.part(340, 56, 542, 30, 6)
            self.text(354, 71, "state", how="bold")
            self.text(645, 71, "running → draining → stopping → terminated", how="middle")
        if self.step >= 8:
            self.arrow([(SIDE, 152), (712, 152)], self.colour(8))
            self.labelled(SIDE, 118, 146, 8, "factory", "name, stack,", "hooks")
        if self.step >= 9:
            self.arrow([(630, 118), (630, 102), (138, 102)], self.colour(9))
            self.text(FORK + 12, 90, "the result", self.colour(9, usual="ink"))
            self.labelled(16, 77, 120, 9, "future", "get, cancel")
            self.arrow([(76, 132), (76, 186)], self.colour(9))
        if self.step >= 10:
            self.loops()
        if self.step == LIBRARY:
            self.arrow([(SIDE, 325), (712, 325)], "new")
            self.labelled(SIDE, 300, 146, LIBRARY, "resize", "core and max")


def pool_diagram(step: int, title: str) -> str:
    drawn = Diagram(step)
    news = NEWS.get(step, title)
    bottom = 488 if step >= 10 else 414 if step >= 4 else 338 if step == 3 else 266
    top = 46 if step >= 6 else 90
    drawn.box(150, top, WIDTH - 158 if step >= 5 else 580, bottom - top, "panel", "edge")
    drawn.text(164, top + 16, "the pool", "quiet", how="bold")
    drawn.workers()
    drawn.queue()
    drawn.submit()
    drawn.later_parts()
    drawn.text(16, top - 24, title, size=20, how="bold")
    drawn.text(16, bottom + 24, f"New: {news}", "new")
    description = (
        "A submitter on the left, a queue in the middle and workers on the right. "
        f"Marked as new: {news}"
    )
    return drawn.finish(WIDTH, bottom + 46, title, description, top - 46)


def no_pool_diagram(title: str) -> str:
    drawn = Diagram(0)
    drawn.text(16, 22, title, size=20, how="bold")
    drawn.labelled(12, 108, 132, -1, "main", "has the tasks")
    drawn.line([(145, 135), (FORK, 135)], "quiet")
    for number, y in enumerate(range(66, 250, 46), 1):
        drawn.arrow([(FORK, 135), (FORK, y), (398, y)])
        drawn.text(FORK + 40, y - 12, "pthread_create")
        drawn.part(400, y - 18, 150, 36, 0)
        drawn.text(412, y, f"thread {number}")
        drawn.task(515, y, str(number), "busy")
        drawn.arrow([(552, y), (618, y)])
        drawn.text(628, y, "ends with its task")
    drawn.text(475, 240, "and so on, with no limit", "quiet", how="middle")
    news = "No pool yet: each task gets a thread of its own, which is used once."
    drawn.text(16, 274, news, "new", how="bold")
    return drawn.finish(WIDTH, 296, title, f"Main starts four threads for four tasks. {news}")
