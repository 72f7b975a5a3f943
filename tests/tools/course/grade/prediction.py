"""Marks a predict exercise: a share for each question, on the scenario that its seed gives."""

from course.grade import submission
from course.grade.marker import Mark, Marker
from course.grade.student import Student
from course.grade.text import in_plain_letters
from course.learn import predict, questions
from course.learn.catalog import Exercise
from course.learn.sources import is_marked_later

NOT_SHOWN = "a handout does not have the answers"


class PredictionMarker(Marker):
    def __init__(self, exercise: Exercise, assigned: list[Exercise]) -> None:
        self.exercise, self.assigned = exercise, assigned
        self.wants_own_scenario = False
        self.truths: dict[str, dict[str, str]] = {}  # by scenario, and then by question
        if not is_marked_later(exercise):
            self.truth("1")  # a broken tool had better show before any student's work

    def truth(self, seed: str) -> dict[str, str]:
        lines, asked = questions.split(questions.fresh(self.exercise, seed)[self.exercise.edit[0]])
        scenario = " ".join(questions.outline_of_seed(self.exercise, seed))
        if scenario not in self.truths:
            rows = predict.play(self.exercise, lines)
            self.truths[scenario] = {each.label: predict.truth(each, rows) for each in asked}
        return self.truths[scenario]

    def find(self, student: Student) -> submission.HandedIn:
        starter = questions.fresh(self.exercise)
        return submission.for_exercise(student, self.exercise, starter, self.assigned)

    def texts(self, student: Student) -> set[str]:
        return {ways[0][self.exercise.edit[0]] for ways in self.find(student).versions}

    def follow(self, students: list[Student]) -> None:
        """If most of the class had scenarios of their own, then everybody should have had."""
        seeds = [questions.seed_of(text) for student in students for text in self.texts(student)]
        self.wants_own_scenario = 2 * sum(map(questions.is_personal, seeds)) > len(seeds)

    def mark(self, student: Student) -> list[Mark]:
        if is_marked_later(self.exercise):
            return [Mark(None, "A prediction is marked after you hand it in.", [NOT_SHOWN])]
        handed_in = self.find(student)
        if len(self.texts(student)) > 1:  # to take the best would reward guessing
            return [Mark(None, "", handed_in.notes)]
        return self.best_of(
            handed_in, lambda ways: [self.judge(ways[0][self.exercise.edit[0]], student)]
        )

    def judge(self, text: str, student: Student) -> Mark:
        if not questions.is_as_set(self.exercise, text):
            advice = "Only the answers may change. make reset gives you a fresh file."
            return Mark(0, advice, ["has a changed scenario or question"])
        seed = questions.seed_of(text)
        right = self.truth(seed)
        mistakes = [predict.mistake(each, right[each.label]) for each in questions.split(text)[1]]
        score = f"{mistakes.count('')} of {len(mistakes)} right"
        feedback = f"{score}.\n\n{''.join(mistakes)}"
        names = {student.name, student.id, *student.known_as}
        names |= set(map(in_plain_letters, names))
        own = {questions.seed_for(part) for name in names for part in (name, name.split("@")[0])}
        if seed not in own and (self.wants_own_scenario or questions.is_personal(seed)):
            return Mark(None, feedback, ["the scenario is not that of this name or ID"])
        return Mark(mistakes.count("") / len(mistakes), feedback)
