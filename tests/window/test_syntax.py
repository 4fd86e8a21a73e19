from itertools import groupby

from memviz.gui.syntax import colours_of


def test_markdown_has_its_headings_and_its_code_coloured(qapp):
    text = "# Queue\nUse `BATCH` for #4, and a lone ` too.\n```sh\n# no heading\n```\nThe end."
    runs = groupby(zip(text, colours_of(text, "docs/adr/1.md"), strict=True), lambda one: one[1])
    coloured = [("".join(letter for letter, _ in run), ink) for ink, run in runs if ink]
    words, (heading, inline, fenced) = zip(*coloured, strict=True)
    assert words == ("# Queue", "`BATCH`", "```sh\n# no heading\n```")
    assert heading != inline == fenced
