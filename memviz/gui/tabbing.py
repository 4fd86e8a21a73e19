"""Tab follows the layout.

Qt's own order is that in which widgets were made, so whatever is loaded later would come last.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSplitter, QTabWidget, QWidget

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def tab_stops(window: QWidget) -> list[QWidget]:
    return list(filter(_is_stop, _below(window)))


def move_focus(window: QWidget, *, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`."""
    order, focused = list(_below(window)), window.focusWidget()
    if not forward:
        order.reverse()
    start = order.index(focused) + 1 if focused in order else 0
    if heir := next(filter(_is_stop, order[start:] + order[:start]), None):
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        heir.setFocus(reason)
    return bool(heir)


def _is_stop(widget: QWidget) -> bool:
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy()


def _below(widget: QWidget) -> Iterator[QWidget]:
    children = widget.findChildren(QWidget, options=_DIRECT)
    if isinstance(widget, QSplitter):
        children.sort(key=widget.indexOf)
    elif isinstance(widget, QTabWidget):
        children.sort(key=lambda child: child is not widget.tabBar())
    elif layout := widget.layout():
        children.sort(key=lambda child: _place(child, layout) or (layout.count(),))
    for child in children:
        if not child.isHidden() and child.isEnabled() and not child.isWindow():
            yield child
            yield from _below(child)


def _place(widget: QWidget, layout: QLayout) -> tuple[int, ...]:
    """Not by `itemAt`, whose Python wrappers outlive the items that Qt deletes."""
    if (at := layout.indexOf(widget)) >= 0:
        return (at,)
    for inner in layout.findChildren(QLayout, options=_DIRECT):
        if place := _place(widget, inner):
            return layout.indexOf(inner), *place
    return ()
