"""Tab follows the layout.

Qt's own order is that in which widgets were made, so whatever is loaded later would come last.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSplitter, QTabWidget, QWidget

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def tab_stops(window: QWidget) -> list[QWidget]:
    return [one for one in _below(window, None) if _is_stop(one)]


def move_focus(window: QWidget, *, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`, which Qt also calls when it hides what has the focus."""
    focused = window.focusWidget()
    order = list(_below(window, focused))
    if not forward:
        order.reverse()
    start = order.index(focused) + 1 if focused in order else 0
    if heir := next(filter(_is_stop, order[start:] + order[:start]), None):
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        heir.setFocus(reason)
    return bool(heir)


def _is_stop(widget: QWidget) -> bool:
    usable = widget.isEnabled() and widget.isVisibleTo(widget.window()) and not widget.focusProxy()
    return usable and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _below(widget: QWidget, focused: QWidget | None) -> Iterator[QWidget]:
    """What is shown, and `focused` even if it is not."""
    children = widget.findChildren(QWidget, options=_DIRECT)
    if isinstance(widget, QSplitter):
        children.sort(key=widget.indexOf)
    elif isinstance(widget, QTabWidget):
        children.sort(key=lambda child: child is not widget.tabBar())
    elif layout := widget.layout():
        children.sort(key=lambda child: _place(child, layout) or (layout.count(),))
    for child in children:
        wanted = not child.isHidden() or (focused and child.isAncestorOf(focused))
        if wanted and not child.isWindow():
            yield child
            yield from _below(child, focused)


def _place(widget: QWidget, layout: QLayout) -> tuple[int, ...]:
    """Not by `itemAt`, whose Python wrappers outlive the items that Qt deletes."""
    if (at := layout.indexOf(widget)) >= 0:
        return (at,)
    for inner in layout.findChildren(QLayout, options=_DIRECT):
        if place := _place(widget, inner):
            return layout.indexOf(inner), *place
    return ()
