import ipywidgets as widgets
from bs4 import BeautifulSoup

from synsem.lab.widgets.shell import CAPTION, StillBox


def test_a_still_shows_each_control_as_it_stands_beside_the_live_widget():
    box = StillBox(
        [
            text := widgets.Text("old", description="Content"),
            widgets.HBox(
                [widgets.FloatSlider(0.3, max=1, readout_format=".0%"), widgets.Button(description="Go")]
            ),
            widgets.ToggleButtons(options=[("one", 1), ("two", 2)], value=2),
            widgets.SelectMultiple(options=["a", "b", "c"], value=["a", "c"]),
            widgets.Checkbox(True, description="Strict"),
            widgets.Textarea("One.\n<Two>."),
            widgets.Label("<plain>"),
            widgets.HTML("<b>An answer</b>"),
        ]
    )
    text.value = "<i>new</i>"
    bundle = box._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    still = BeautifulSoup(bundle["text/html"], "html.parser")
    shown = [CAPTION, "Content", "<i>new</i>", "●", "30%", "Go", "one", "two", "a, c ▾"]
    shown += ["Strict", "☑", "One.\n<Two>.", "<plain>", "An answer"]
    assert [*still.stripped_strings] == shown
    assert [span.text for span in still.select('span[style*="color:white"]')] == ["two"]
