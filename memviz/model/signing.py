"""Hashing, signing and verifying revisions."""

import hashlib

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from memviz.model.attached import attached_bytes
from memviz.model.entry import Json
from memviz.model.errors import Refusal
from memviz.model.limits import check_entry
from memviz.model.revision import Kind, Revision


def canonical(fields: Json) -> bytes:
    return rfc8785.dumps(dict(fields))


def public_name(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def fingerprint(key: str) -> str:
    """Enough of a key to compare aloud: 96 bits."""
    return " ".join(key[start : start + 4] for start in range(0, 24, 4))


def sign(fields: Json, key: Ed25519PrivateKey) -> Revision:
    body = {**fields, "key": public_name(key)}
    message = canonical(body)
    return Revision.from_json(
        {**body, "id": hashlib.sha384(message).hexdigest(), "sig": key.sign(message).hex()}
    )


def verify(fields: object) -> Revision:
    """The revision, if its hash, signature, shape and limits hold. Else a `ValueError` says why."""
    if not isinstance(fields, dict):
        raise ValueError("it is not a revision")
    message = canonical(
        {name: value for name, value in fields.items() if name not in ("id", "sig")}
    )
    if fields.get("id") != hashlib.sha384(message).hexdigest():
        raise ValueError("its text does not match its hash")
    revision = Revision.from_json(fields)
    try:
        signer = Ed25519PublicKey.from_public_bytes(bytes.fromhex(revision.key))
        signer.verify(bytes.fromhex(str(fields.get("sig"))), message)
    except (InvalidSignature, ValueError) as error:
        raise ValueError("its signature is wrong") from error
    if revision.kind == Kind.ATTACHMENT:
        attached_bytes(revision)
    if revision.entry:
        try:
            check_entry(revision.entry)
        except Refusal as refusal:
            raise ValueError(str(refusal).partition(". ")[0].rstrip(".")) from refusal
    return revision
