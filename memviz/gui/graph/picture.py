"""The graph as a PNG or SVG file: the whole of it, whatever the window shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QBuffer, QRect, QSize
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter, QTransform
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from memviz.actions.exporting import Export
from memviz.actions.memory import Memory
from memviz.exchange.exporting.formats import SIGNATURE, Format
from memviz.exchange.exporting.networks import xml_text
from memviz.exchange.exporting.rows import doubts
from memviz.gui.graph.choices import ColourBy, Links
from memviz.gui.graph.colouring import colour_entries
from memviz.gui.graph.diagram import Diagram
from memviz.gui.graph.frame import Frame, Sight
from memviz.gui.graph.geometry import bounds
from memviz.gui.graph.labels import Letterings, place_labels
from memviz.gui.graph.layout import lay_out
from memviz.gui.graph.looks import paint_look
from memviz.gui.graph.painting import paint_hull, paint_label, veil_labels
from memviz.gui.graph.places import Place
from memviz.gui.graph.strokes import paint_links
from memviz.gui.importing.naming import short_title
from memviz.gui.offscreen import draw_offscreen
from memviz.gui.saved_places import load_places
from memviz.gui.theme import theme
from memviz.model.entry import EntryId
from memviz.model.progress import Progress, silent
from memviz.recall.edges import find_edges
from memviz.recall.served import Served

_SCALE = 1.7
_MARGIN = complex(150, 110)
_LONGEST_SIDE = 3200
_PNG_DENSITY = 2


@dataclass(frozen=True, slots=True)
class Scene:
    diagram: Diagram
    links: Links


def arrange(
    export: Export, places: Mapping[EntryId, Place], links: Links, progress: Progress = silent
) -> Scene:
    """Entries keep the places that they have. This may run in a worker."""
    entries = {served.id: _marked(served) for served in export.entries}
    edges = find_edges([served.entry for served in export.entries])
    places = {entry: places[entry] for entry in entries if entry in places}
    if len(places) < len(entries):
        topics = {entry: served.entry.topic for entry, served in entries.items()}
        places |= lay_out(topics, edges, places, progress)
    return Scene(Diagram(entries, edges, places), links)


def draw(export: Export, scene: Scene) -> Export:
    """The export, with the picture as its data."""
    frame, buffer = _frame(scene), QBuffer()
    size = QSize(frame.width, frame.height)
    if export.format is Format.SVG:
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(size)
        svg.setViewBox(QRect(0, 0, frame.width, frame.height))
        svg.setTitle("Memory")
        svg.setDescription(SIGNATURE)
        with QPainter(svg) as painter:
            _paint(painter, frame)
    else:
        image = QImage(size * _PNG_DENSITY, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_DENSITY)
        with QPainter(image) as painter:
            _paint(painter, frame)
        image.setText("Comment", SIGNATURE)
        QImageWriter(buffer, b"png").write(image)
    return replace(export, data=bytes(buffer.data().data()))


def draw_without_window(memory: Memory, export: Export) -> Export:
    if not QApplication.instance():
        draw_offscreen()
        QApplication([])
        theme().choose("light")
    return draw(export, arrange(export, load_places(memory), Links.ALL))


def _marked(served: Served) -> Served:
    """A picture has neither tooltips nor an inspector, so a doubt is put in the title."""
    doubt, name = doubts(served), short_title(served.entry)
    title = xml_text(f"{doubt}: {name}" if doubt else name)
    # No longer as imported, or its label would be shortened again and lose the doubt.
    entry = replace(served.entry, title=title, topic=xml_text(served.entry.topic), imported=None)
    return replace(served, record=replace(served.record, entry=entry))


def _frame(scene: Scene) -> Frame:
    diagram = scene.diagram
    top_left, bottom_right = bounds(diagram.points)
    extent = bottom_right - top_left
    scale = min(_SCALE, _LONGEST_SIDE / max(extent.real, extent.imag, 1))
    size, origin = extent * scale + 2 * _MARGIN, _MARGIN - top_left * scale
    everything = np.ones(len(diagram.ids), bool)
    return Frame(
        diagram=diagram,
        sight=Sight(round(size.real), round(size.imag), scale, origin),
        points=diagram.points * scale + origin,
        active=everything,
        related=~everything,
        selected=~everything,
        links=scene.links,
    )


def _paint(painter: QPainter, frame: Frame) -> None:
    """In shapes throughout, where the window stamps pixmaps."""
    colours, diagram = theme().colours, frame.diagram
    letterings = Letterings.like(QApplication.font())
    labels = list(place_labels(frame, letterings))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRect(0, 0, frame.width, frame.height), QColor(colours.canvas))
    paint_links(painter, frame)
    veil_labels(painter, labels)
    for hull in frame.hulls:
        paint_hull(painter, frame, hull)
    inks, ink_of, _ = colour_entries(diagram, ColourBy.FRESHNESS)
    for row, point in enumerate(frame.points.tolist()):
        painter.setTransform(QTransform.fromTranslate(point.real, point.imag))
        look = diagram.looks[diagram.look_of[row]]._replace(pinned=False)
        paint_look(painter, look, float(frame.radii[row]), inks[ink_of[row]], colours)
    painter.resetTransform()
    for label in labels:
        paint_label(painter, frame, label, letterings)
