"""The page of the Settings dialog for search by meaning."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from memviz.actions.semantic import obstacle, prepare_model
from memviz.gui.dialogs.base import Form
from memviz.gui.dialogs.files import choose_folder
from memviz.gui.dialogs.settings_pages import Controls
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import box, button, column, label, row
from memviz.recall.encoder import is_name, missing_libraries

_ABOUT = (
    "Finds an entry that is worded differently from the task. A small model does this on this "
    "computer, and your entries are sent nowhere. A model that is named is downloaded from the "
    "Hugging Face Hub when you switch this on and save; the usual one is 90 MB."
)


class MeaningPage(QWidget):
    def __init__(self, controls: Controls, jobs: JobQueue, complain: Callable[[str], None]) -> None:
        super().__init__()
        self._controls, self._jobs, self._complain = controls, jobs, complain
        self._job: Job[None] | None = None
        self._look: Job[tuple[str | None, bool]] | None = None
        self.switch = controls.switch("semantic", "Search by meaning")
        self.model = controls.text("semantic_model", "A model’s name, or a folder")
        self.state = label(tone="dim", wrap=True)
        self.state.setAccessibleName("State of the model")
        self.download = button("Download", self._fetch)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Download")
        self._running = box(row(self.bar, button("Stop", self._stop)))
        form = Form()
        form.add("Model", self.model, button("Choose a folder…", self._browse))
        self._form = box(form)
        about, offer = label(_ABOUT, tone="dim", wrap=True), row(self.download, None)
        self.setLayout(column(self.switch, about, self._form, self.state, offer, self._running))
        self._running.hide()
        self.download.hide()
        jobs.progressed.connect(self._show_progress)
        self.model.textChanged.connect(self._check)
        self._check()

    @property
    def needs_model(self) -> bool:
        """Whether saving would start to use a model."""
        changed = self._controls.changed().keys() & {"semantic", "semantic_model"}
        return self.switch.isChecked() and bool(changed)

    def prepare(self, then: Callable[[], object]) -> None:
        """Download and try the model, apart from the store's jobs, which must not wait for it."""
        model = self.model.text()

        def done(_: None) -> None:
            self._stop()
            then()

        def failed(reason: str) -> None:
            self._stop()
            self._complain(reason)

        self.abandon()
        self._complain("")
        self._set_running(True)
        self.bar.setRange(0, 0)
        job = Job("Preparing the model", lambda p: prepare_model(model, p), done, failed)
        self._job = self._jobs.start(job)

    def abandon(self) -> None:
        for job in self._job, self._look:
            if job:
                job.cancel()
        self._job = self._look = None

    def _fetch(self) -> None:
        self.prepare(then=lambda: None)

    def _stop(self) -> None:
        self.abandon()
        self._set_running(False)
        self._check()

    def _set_running(self, running: bool) -> None:
        self._running.setVisible(running)
        self._form.setEnabled(not running)
        self.switch.setEnabled(not running)
        self.download.hide()

    def _check(self) -> None:
        model = self.model.text()

        def show(found: tuple[str | None, bool]) -> None:
            reason, runnable = found
            self.state.setText(reason or "The model is on this computer.")
            self.download.setVisible(bool(reason) and runnable and is_name(model))

        self.abandon()
        job = Job(
            "Looking for the model", lambda _: (obstacle(model), not missing_libraries()), show
        )
        self._look = self._jobs.start(job)

    def _show_progress(self, text: str, done: int, total: int) -> None:
        if self._job:
            self.state.setText(f"{text}: {done} of {total} MB" if total else f"{text}…")
            self.bar.setRange(0, total)
            self.bar.setValue(done)

    def _browse(self) -> None:
        choose_folder(self, "Choose the folder of a model", self.model.setText)
