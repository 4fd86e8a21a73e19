"""Setting up search by meaning. Only `prepare_model` ever downloads a model."""

import logging
from typing import Any, Self

from memviz.actions.memory import Memory
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled, Progress, silent
from memviz.model.secrets import redact
from memviz.recall import encoder

_MEGABYTE = 1_000_000
_CHUNK = 256 * 1024


def obstacle(model: str) -> str | None:
    """Why the model cannot be used as things are, so far as shows without loading it."""
    try:
        encoder.model_files(model)
    except Refusal as refusal:
        return encoder.missing_libraries() or str(refusal)
    return encoder.missing_libraries()


def prepare_model(model: str, progress: Progress = silent) -> None:
    """Download the model if it is named and not yet here, and refuse one that does not run."""
    if reason := encoder.missing_libraries():
        raise Refusal(reason)
    if encoder.is_name(model) and obstacle(model):
        _download(model, progress)
    progress("Loading the model", 0, 0)
    try:
        encoder.Encoder(model)
    except Refusal as refusal:
        if not encoder.is_name(model):
            raise
        raise Refusal(f"{refusal} Delete that folder to download it again.") from refusal


def index_meanings(memory: Memory, progress: Progress = silent) -> None:
    """Embed every entry now, which would otherwise be done in the background."""
    contents = memory.store.read(progress)
    entries = {i: record.entry for i, record in contents.records.items() if not record.deleted}
    if entries:
        memory.search.vectors.space(entries, memory.store.layout().local, progress, wait=True)


def _download(model: str, progress: Progress) -> None:
    from huggingface_hub import constants, errors, hf_hub_download

    # Over Xet a download cannot be stopped, and by default it reports only every 10 MB.
    constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.DOWNLOAD_CHUNK_SIZE = _CHUNK
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    label, folder = f"Downloading {model}", encoder.model_folder(model)
    progress(label, 0, 0)
    try:
        for name in encoder.TOKENIZER, encoder.NETWORKS[0]:
            meter = _meter(label, progress)
            hf_hub_download(model, name, local_dir=folder, token=False, tqdm_class=meter)
    except Cancelled:
        raise
    except errors.RepositoryNotFoundError as error:
        raise Refusal(
            f"The Hugging Face Hub has no public model {model}. For a folder, give its whole path."
        ) from error
    except errors.RemoteEntryNotFoundError as error:
        raise Refusal(f"{model} has no {name}. Choose a model in ONNX form.") from error
    except Exception as error:  # The client lets its HTTP library's errors through.
        cause = " ".join(str(error.__cause__ or error).split())
        raise Refusal(redact(f"Cannot download {model}: {cause}")) from error


def _meter(label: str, progress: Progress) -> Any:
    """As much of a tqdm class as the client uses."""

    class Meter:
        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            self.total, self.n = total or 0, initial

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *_: object) -> None:
            pass

        def update(self, size: int) -> None:
            self.n += size
            progress(label, self.n // _MEGABYTE, self.total // _MEGABYTE)

    return Meter
