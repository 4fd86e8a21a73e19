"""A sentence-embedding model in a folder, run through ONNX. Nothing here uses the network."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from memviz.model.errors import Refusal
from memviz.store.home import home

# numpy is slow to import, and most processes never load a model.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

TOKENIZER = "tokenizer.json"
NETWORKS = "onnx/model.onnx", "model.onnx"

_LIBRARIES = "onnxruntime", "tokenizers", "huggingface_hub"
_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000
_THREADS = 2


def missing_libraries() -> str | None:
    """Why no model can be run here, if none can."""
    if getattr(sys, "frozen", False):
        return (
            "This installer leaves out search by meaning, for its size. "
            "To have it, install memviz with pip, with the extra “semantic”."
        )
    if missing := [name for name in _LIBRARIES if not find_spec(name)]:
        return (
            f"Search by meaning needs the extra “semantic”, and {missing[0]} is not installed. "
            "In the folder of memviz’s source, run: pip install '.[semantic]'"
        )
    return None


def is_name(model: str) -> bool:
    """Whether it is a name on the Hugging Face Hub, and not a folder."""
    return bool(_NAME.fullmatch(model))


def model_folder(model: str) -> Path:
    if is_name(model):
        return home() / "models" / model
    folder = Path(os.path.expanduser(model))
    # A relative path would let whichever repository is open supply the model.
    if not folder.is_absolute():
        raise Refusal(
            f"semantic_model is “{model}”. Give a name such as Xenova/all-MiniLM-L6-v2, "
            "or the whole path of a folder."
        )
    return folder


def model_files(model: str) -> tuple[Path, Path]:
    """Its tokenizer and its network."""
    folder = model_folder(model)
    network = next((folder / name for name in NETWORKS if os.path.isfile(folder / name)), None)
    if network and os.path.isfile(folder / TOKENIZER):
        return folder / TOKENIZER, network
    if is_name(model):
        raise Refusal(f"{model} has not been downloaded.")
    if not os.path.isdir(folder):
        raise Refusal(f"There is no folder {folder}.")
    raise Refusal(f"{folder} holds no model: it lacks {TOKENIZER if network else 'model.onnx'}.")


def fingerprint(model: str) -> str:
    """It changes when the model's files do."""
    stamps = ((path, path.stat()) for path in model_files(model))
    return " ".join(f"{str(path)!a} {s.st_size} {s.st_mtime_ns}" for path, s in stamps)


class Encoder:
    """Threads can share one."""

    def __init__(self, model: str) -> None:
        if reason := missing_libraries():
            raise Refusal(reason)
        tokenizer, network = model_files(model)
        # Unless this is set before it loads, ONNX Runtime reports its use to its maker.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = _THREADS
            options.log_severity_level = 4
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(
                str(network), options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
            self._truncation = Truncation(_MOST_TOKENS)
            self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise Refusal(f"The model in {tokenizer.parent} cannot be loaded: {error}") from error
        self._folder = tokenizer.parent
        # The longest text there can be, so that a model which cannot take it is refused now.
        self.width = len(self.encode("a " * _MOST_TOKENS))

    def encode(self, text: str) -> "Vector":
        """Of length 1. Texts go one at a time, as padding a batch would make it no quicker."""
        import numpy as np

        text = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
        try:
            tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
            given = {
                "input_ids": tokens.ids,
                "attention_mask": tokens.attention_mask,
                "token_type_ids": tokens.type_ids,
            }
            inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
            (states,) = self._session.run(None, inputs)[0]
            vector: Vector = np.atleast_2d(states).mean(axis=0).astype(np.float32)
        except Exception as error:
            raise Refusal(f"The model in {self._folder} cannot embed text: {error}") from error
        return vector / (np.linalg.norm(vector) or np.float32(1))
