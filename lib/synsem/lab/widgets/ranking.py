"""The rater's screen, and the table of what the raters have said."""

from collections.abc import Callable

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.lab.evaluation.ranking import Ratings, rater_id, standings
from synsem.lab.studies.published import published
from synsem.lab.studies.ta_vae.tables import PUBLISHED
from synsem.lab.views.runs import TITLES
from synsem.lab.views.table import COLOURS, Table
from synsem.lab.widgets.shell import StillBox, as_text, wide

QUESTION = (
    "Which says what the content says, in the shape of the exemplar, in good English? Ties are allowed."
)
ROW_PIXELS = 38


class RankingForm(StillBox):
    """One pair at a time. No system's name reaches the page."""

    def __init__(self, ratings: Ratings) -> None:
        self.ratings, self.rater, self.position = ratings, "", 0  # the position is in this rater's order
        self.name = widgets.Text(
            description="Your name", placeholder="the same each time", continuous_update=False, **wide()
        )
        self.start = self._button("Start or resume", self._start)
        # On Enter, or on leaving the box: so no answer is saved under a name other than the one shown.
        self.name.observe(lambda _: self.start.click(), "value")
        self.back = self._button("Back", self._back)
        self.save = self._button("Save and go on", self._save, button_style="primary")
        self.page, self.notice = widgets.VBox(), widgets.HTML()
        self.choices: dict[str, widgets.ToggleButtons] = {}  # by output
        self._saved = ""  # the confirmation, if it was saving that led to this page
        super().__init__([widgets.HBox([self.name, self.start]), self.page, self.notice])

    def _button(self, label: str, action: Callable[[], None], **options: str) -> widgets.Button:
        def clicked(_button: object) -> None:
            self.notice.value = ""
            try:
                action()
            except (InputError, OSError) as error:  # an exception in a callback would go unseen
                self.notice.value = as_text(f"Not done: {error}.", "b")

        button = widgets.Button(description=label, **options)
        button.on_click(clicked)
        return button

    def _start(self) -> None:
        self.rater, self.page.children, self.choices, self._saved = "", [], {}, ""
        self.rater = rater_id(self.name.value)
        self._show(self._first_open())

    def _back(self) -> None:
        if self.rater:  # a double click may arrive before the button is disabled
            self._show(max(self.position - 1, 0))

    def _first_open(self) -> int:
        done, order = self.ratings.answers(self.rater), self.ratings.study.order(self.rater)
        return next((i for i, pair in enumerate(order) if pair not in done), len(order))

    def _save(self) -> None:
        places = {text: choice.index + 1 for text, choice in self.choices.items() if choice.index is not None}
        if self._saved and not places:  # as after a double click, whose first half has moved on
            advice = " Now give each sentence here a place." if self.choices else ""
            self.notice.value = as_text(self._saved + advice)
            return
        if not self.choices:
            raise InputError("type your name, and press Enter")
        if len(places) < len(self.choices):
            raise InputError("give each sentence a place")
        self.ratings.save(self.rater, self.ratings.study.order(self.rater)[self.position], places)
        saved = f"Your answer to pair {self.position + 1} is saved."
        self._show(self._first_open())
        self._saved, self.notice.value = saved, as_text(saved)

    def _show(self, position: int) -> None:
        study, self.position = self.ratings.study, position
        self.back.disabled, self.choices, self._saved = position == 0, {}, ""
        if position == len(study.pairs):
            self.page.children = [widgets.HTML(f"All {position} pairs are saved. Thank you."), self.back]
            return
        pair = study.order(self.rater)[position]
        lines = [as_text(f"Pair {position + 1} of {len(study.pairs)}, rated by {self.rater}", "b")]
        for heading, space, text in zip(
            ("Content", "Exemplar"), ("content", "syntax"), study.pairs[pair], strict=True
        ):
            lines.append(f'<b style="color:{COLOURS[space]}">{heading}:</b> {as_text(text)}')
        self.choices = self._choices(pair)
        rows = [widgets.HBox([choice, widgets.HTML(as_text(text))]) for text, choice in self.choices.items()]
        heading = widgets.HTML("<br>".join([*lines, as_text(QUESTION, "i")]))
        # As tall for two sentences as for three, so that a double click on Save does not hit a place.
        ranks = widgets.VBox(rows, layout={"min_height": f"{ROW_PIXELS * len(study.outputs)}px"})
        self.page.children = [heading, ranks, widgets.HBox([self.back, self.save])]

    def _choices(self, pair: int) -> dict[str, widgets.ToggleButtons]:
        """A row of places for each output, set to the earlier answer if there is one."""
        study = self.ratings.study
        texts, earlier = study.options(self.rater, pair), self.ratings.answers(self.rater).get(pair, {})
        scores = {study.outputs[system][pair]: score for system, score in earlier.items()}
        levels = sorted({*scores.values()}, reverse=True)
        labels = ["1 (best)", *map(str, range(2, len(texts) + 1))]
        look = {"style": {"button_width": "5.5em"}, "layout": {"flex": "none"}}
        return {
            text: widgets.ToggleButtons(
                options=labels, value=labels[levels.index(scores[text])] if scores else None, **look
            )
            for text in texts
        }


def ranking_table(ratings: Ratings) -> Table:
    """Table 4.13, from the answers on disk."""
    study, everyone = ratings.study, ratings.everyone()
    found, systems = standings(study, everyone), list(study.outputs)
    columns = {
        "score": [
            "{:.2f} ({:.2f} to {:.2f})".format(*found[s].score) if found else "not rated" for s in systems
        ],
        "agreement": [
            "" if not found or (rho := found[s].agreement) is None else f"{rho:.2f}" for s in systems
        ],
    }
    theirs = {TITLES[model]: scores for model, scores in published("ranking", "snli").items()}
    if theirs.keys() == {*systems}:
        columns |= {f"{PUBLISHED}: {name}": [f"{theirs[s][name]:.2f}" for s in systems] for name in columns}
    progress = ", ".join(f"{rater}: {len(answers)}" for rater, answers in everyone.items())
    note = (
        f"Pairs rated, of {len(study.pairs)}: {progress}. Scores run from 1 to {len(systems)}, the best, "
        "with 95% bootstrap intervals over the pairs. Agreement is Spearman's ρ, and needs two raters whose "
        "scores vary."
    )
    return Table.of(columns, index=systems, note=note if found else "No person has rated this study.")
