"""The operator's key, and the signed identities of visitors."""

import hashlib
import hmac
import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile
from time import time

from itsdangerous import BadData, URLSafeSerializer

from nextstop.core.errors import GuideError, RequestError
from nextstop.core.voices import ANONYMOUS, TAG_LENGTH
from nextstop.storage.manifest import KEY_FILE

KEY_VARIABLE, SECRET_VARIABLE = "NEXTSTOP_API_KEY", "NEXTSTOP_SIGNING_SECRET"


def key_from_environment() -> str | None:
    return _usable(os.environ.get(KEY_VARIABLE, "").strip(), KEY_VARIABLE) or None


def operator_key(guide: Path) -> str:
    """From the environment, or else from the guide's folder, where it is made if need be."""
    if key := key_from_environment():
        return key
    file = guide / KEY_FILE
    try:
        if not file.exists():
            _generate(file)
        key = file.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise GuideError(f"Cannot use {file}: {error.strerror}. Grant access, or set {KEY_VARIABLE}.") from error
    if not key:
        raise GuideError(f"{file} is empty. Delete it, and a new key will be made.")
    return _usable(key, str(file))


def _usable(key: str, source: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise RequestError(f"The key in {source} cannot be sent in a header. Use one line of ASCII characters.")
    return key


def _generate(file: Path) -> None:
    """Whole and owner-only from the first instant, and of two servers that start together, one wins."""
    with NamedTemporaryFile("w", dir=file.parent, prefix=f".{file.name}") as draft:
        print(secrets.token_urlsafe(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, file)
        except FileExistsError:
            return


class SignedIds:
    """Signed and stored nowhere, so that one is valid on every replica that has the same key."""

    def __init__(self, secret: bytes, kind: str) -> None:
        self._signer = URLSafeSerializer(secret, salt=kind, signer_kwargs={"digest_method": hashlib.sha256})

    def issue(self, user: str, expires: float) -> str:
        return self._signer.dumps([user, int(expires)])

    def visitor(self, signed: str) -> str | None:
        """Whom it stands for, unless it is forged, expired, of another kind or another guide's."""
        try:
            user, expires = self._signer.loads(signed)
        except BadData:
            return None
        return user if time() < expires else None


class Keys:
    """What opens one guide."""

    def __init__(self, name: str, key: str) -> None:
        self._digest = hashlib.sha256(key.encode()).digest()
        # Every visitor holds a signature, so guessing a weak key from it must be slow.
        secret = os.fsencode(os.environ.get(SECRET_VARIABLE) or key)
        derived = hashlib.scrypt(secret, salt=b"nextstop:" + os.fsencode(name), n=2**14, r=8, p=1)
        # A cookie renews itself, so a token must not pass for one.
        self.tokens, self.sessions = SignedIds(derived, "token"), SignedIds(derived, "session")
        self._secret = derived
        self.cookie = f"nextstop-{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}"

    def new_anonymous_id(self, network: object) -> str:
        """A keyed tag of the caller's network, and random digits: no stored visitor has it, and nobody chooses it."""
        tag = hmac.new(self._secret, f"voice {network}".encode(), "sha256").hexdigest()[:TAG_LENGTH]
        return ANONYMOUS + tag + secrets.token_hex(16)[TAG_LENGTH:]

    def is_key(self, given: str) -> bool:
        return hmac.compare_digest(hashlib.sha256(given.encode()).digest(), self._digest)
