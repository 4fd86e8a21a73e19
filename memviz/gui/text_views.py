"""Read-only text that is as tall as it needs to be: Markdown, and diffs."""

import re
from collections.abc import Sequence
from itertools import groupby
from math import ceil

from PySide6.QtCore import QRectF, QRegularExpression, QSizeF, Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QFont,
    QPainter,
    QPaintEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from memviz.gui.markdown import as_html
from memviz.gui.parts import font
from memviz.gui.syntax import colours_of
from memviz.gui.theme import blend, theme
from memviz.model.diff import Line
from memviz.model.markup import Mark, Run, differing_runs

# Marks cross the Markdown parser as private-use characters, and become formats after it.
_OPENS = {Mark.OLD: "\ue0f0", Mark.NEW: "\ue0f1", Mark.STRUCK: "\ue0f2", Mark.OTHER: "\ue0f3"}
_CLOSES = "\ue0f4"
_SIGNS = "[\ue0f0-\ue0f4]"
_MOST_CHARACTERS = 400


class TextBlock(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def loadResource(self, type: int, name: QUrl | str) -> object:
        """Showing an entry fetches nothing, from disk or elsewhere."""
        return b""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(ceil(size.height()))


class MarkdownView(TextBlock):
    path_clicked = Signal(str)

    def __init__(self, text: str | Sequence[Run]) -> None:
        super().__init__("Content")
        self._text = text
        self.document().setIndentWidth(18)
        self.anchorClicked.connect(self._follow)
        theme().changed.connect(self._rewrite)
        self._write()

    def _rewrite(self) -> None:
        self._write()
        # Qt lays a long text out bit by bit, and a page that shrank meanwhile would scroll.
        self._fit(self.document().size())

    def _write(self) -> None:
        colours, fixed = theme().colours, font(0.92, fixed=True)
        shade = blend(colours.text, colours.panel, 0.07)
        self.document().setDefaultStyleSheet(f"""
            p, li {{ line-height: 122%; }}
            p, ul, ol, pre, table, blockquote {{ margin-top: 0; margin-bottom: 8px; }}
            h1, h2, h3, h4, h5, h6 {{ margin-top: 10px; margin-bottom: 4px; }}
            code {{ font-family: "{fixed.family()}"; background: {shade}; }}
            pre {{ font-family: "{fixed.family()}"; background: {shade}; white-space: pre-wrap; }}
            blockquote {{ color: {colours.dim}; margin-left: 14px; }}
            table {{ border-collapse: collapse; }}
            th, td {{ border: 1px solid {colours.line}; padding: 3px 6px; text-align: left; }}
            a {{ color: {colours.accent}; }}
        """)
        if isinstance(self._text, str):
            self.setHtml(as_html(self._text))
        else:
            self._show_runs(self._text)

    def _show_runs(self, runs: Sequence[Run]) -> None:
        signed = _signed(runs)
        markup = as_html(signed)
        if re.sub(_SIGNS, "", markup) == as_html(re.sub(_SIGNS, "", signed)):
            self.setHtml(markup)
        else:
            # The difference lies in the Markdown itself, as in a link's target, so that is shown.
            self.setPlainText(signed)
        marks = {sign: mark for mark, sign in _OPENS.items()}
        mark, start, signs = None, 0, QRegularExpression(_SIGNS)
        while not (cursor := self.document().find(signs, start)).isNull():
            sign = cursor.selectedText()
            cursor.removeSelectedText()
            end = cursor.position()
            if mark:
                cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(_mark_format(mark, 0.22))
            mark, start = marks.get(sign), end

    def _follow(self, url: QUrl) -> None:
        if url.scheme() in ("http", "https", "mailto"):
            QDesktopServices.openUrl(url)
        elif url.isRelative() and url.path():
            self.path_clicked.emit(url.path())


class DiffView(TextBlock):
    """Removed and added lines, with the words that differ in bold."""

    def __init__(self, lines: Sequence[Line], *, prose: bool = False, path: str = "") -> None:
        """Code is coloured by the language of `path`."""
        super().__init__("Difference")
        self._lines, self._prose, self._path = _trimmed(lines), prose, path
        self.setFont(font() if prose else font(0.92, fixed=True))
        theme().changed.connect(self._write)
        self._write()

    def _write(self) -> None:
        colours, lines = theme().colours, self._lines
        self.document().clear()
        tints = {"-": colours.broken, "+": colours.fresh}
        cursor = QTextCursor(self.document())
        gutter, height = 22, round(self.fontMetrics().height() * 1.35)
        texts = _dedented(lines, self._prose)
        marked, inks = _marked(lines, texts), _inks(lines, texts, self._path)
        for number, line in enumerate(lines):
            block = QTextBlockFormat()
            block.setLineHeight(height, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
            block.setLeftMargin(gutter)
            block.setTextIndent(-gutter)
            if tint := tints.get(line.sign):
                block.setBackground(QColor(blend(tint, colours.raised, 0.17)))
            if number:
                cursor.insertBlock(block)
            else:
                cursor.setBlockFormat(block)
            sign = QTextCharFormat()
            sign.setForeground(QColor(tint or colours.dim))
            cursor.insertText(f" {line.sign.replace('-', '−')}\t", sign)
            marks = (mark for text, mark in marked[number] for _ in text)
            letters = zip(texts[number], marks, inks[number], strict=True)
            for (mark, ink), run in groupby(letters, key=lambda letter: letter[1:]):
                style = _mark_format(mark, 0.34) if mark else QTextCharFormat()
                if ink and not mark:
                    style.setForeground(QColor(ink))
                cursor.insertText("".join(letter for letter, _, _ in run), style)
        self.setTabStopDistance(gutter)
        self._leading = height - self.fontMetrics().height()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt leaves the space between lines of a fixed height out of their background."""
        block, layout = self.document().begin(), self.document().documentLayout()
        with QPainter(self.viewport()) as painter:
            while block.isValid():
                rect, half = layout.blockBoundingRect(block), self._leading / 2
                band = QRectF(0, rect.top() - half, self.width(), rect.height() + 2 * half)
                painter.fillRect(band, block.blockFormat().background())
                block = block.next()
        super().paintEvent(event)


def _trimmed(lines: Sequence[Line]) -> Sequence[Line]:
    """Without blank context at either end."""
    telling = [at for at, line in enumerate(lines) if line.sign != " " or line.text.strip()]
    return lines[telling[0] : telling[-1] + 1] if telling else lines


def _dedented(lines: Sequence[Line], prose: bool) -> list[str]:
    texts = [line.text.expandtabs(4) for line in lines]
    if prose:
        return texts
    indent = min((len(text) - len(text.lstrip()) for text in texts if text.strip()), default=0)
    return [text[indent : indent + _MOST_CHARACTERS] for text in texts]


def _marked(lines: Sequence[Line], texts: Sequence[str]) -> list[list[Run]]:
    runs: list[list[Run]] = [[(text, None)] for text in texts]
    for change in re.finditer(r"(-+)(\++)", "".join(line.sign for line in lines)):
        for old, new in zip(range(*change.span(1)), range(*change.span(2)), strict=False):
            runs[old], runs[new] = differing_runs(texts[old], texts[new])
    return runs


def _inks(lines: Sequence[Line], texts: Sequence[str], path: str) -> dict[int, list[str | None]]:
    """Each character's colour, by line. The old code and the new are lexed apart."""
    inks = {}
    for left_out in "+-":
        numbers = [number for number, line in enumerate(lines) if line.sign != left_out]
        colours, at = colours_of("\n".join(texts[number] for number in numbers), path), 0
        for number in numbers:
            inks[number] = colours[at : at + len(texts[number])]
            at += len(texts[number]) + 1
    return inks


def _signed(runs: Sequence[Run]) -> str:
    def signed(text: str, mark: Mark | None) -> str:
        text = re.sub(_SIGNS, "\ufffd", text)
        return f"{_OPENS[mark]}{text}{_CLOSES}" if mark and text.strip() else text

    return "".join(signed(*run) for run in runs)


def _mark_format(mark: Mark, strength: float) -> QTextCharFormat:
    colours, style = theme().colours, QTextCharFormat()
    tint = {Mark.NEW: colours.fresh, Mark.OTHER: colours.accent}.get(mark, colours.broken)
    style.setBackground(QColor(blend(tint, colours.raised, strength)))
    if mark is Mark.STRUCK:
        style.setFontStrikeOut(True)
    else:
        style.setFontWeight(QFont.Weight.Bold)
    return style
