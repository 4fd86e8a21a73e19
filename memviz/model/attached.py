"""The bytes of an attachment, as a revision carries them."""

import base64
import hashlib

from memviz.model.entry import Json
from memviz.model.limits import MAX_ATTACHMENT_BYTES
from memviz.model.revision import SEALED, Kind, Revision

_SEAL_BYTES = 28
"""What encrypting adds: a nonce and a tag."""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def attachment_fields(data: bytes) -> Json:
    return {"digest": digest_of(data), "bytes": base64.b64encode(data).decode()}


def attached_digest(revision: Revision) -> str | None:
    """None for a revision of any other kind."""
    return str(revision.fields.get("digest")) if revision.kind == Kind.ATTACHMENT else None


def attached_bytes(revision: Revision) -> bytes:
    """Raises `ValueError` unless they are within the limit and match their digest."""
    try:
        data = base64.b64decode(revision.fields["bytes"], validate=True)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError("its attachment is not in Base64") from error
    if len(data) > MAX_ATTACHMENT_BYTES + _SEAL_BYTES * (SEALED in revision.fields):
        raise ValueError(
            f"its attachment is {len(data):,} bytes; the limit is {MAX_ATTACHMENT_BYTES:,}"
        )
    if digest_of(data) != attached_digest(revision):
        raise ValueError("its attachment does not match its digest")
    return data
